/* A blend shape as offsets for every point of a surface. */
#ifndef IBL_USD_BLEND_H
#define IBL_USD_BLEND_H

#include "usd/surface.h"

typedef struct ibl_usd_blend {
    float (*offsets)[3], (*normal_offsets)[3];
    float (*rest_normals)[3], (*moved_points)[3]; /* for shapes that give no normals */
} ibl_usd_blend;

/* Makes scratch room for one shape at a time. */
ibl_status ibl_usd_blend_prepare(ibl_usd_importer *importer, const ibl_usd_surface *surface,
                                 ibl_usd_blend *blend);

ibl_status ibl_usd_blend_read(ibl_usd_importer *importer, const ibl_usd_surface *surface,
                              const ibl_usd_object *shape, const ibl_usd_blend *blend);

#endif
