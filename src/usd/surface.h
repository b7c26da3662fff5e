/* Polygons as USD has them, from a mesh or from an implicit shape. */
#ifndef IBL_USD_SURFACE_H
#define IBL_USD_SURFACE_H

#include "usd/import.h"

/* What a primvar has an element for. */
typedef enum ibl_usd_rate {
    IBL_USD_PER_MESH,
    IBL_USD_PER_FACE,
    IBL_USD_PER_POINT,
    IBL_USD_PER_CORNER
} ibl_usd_rate;

typedef struct ibl_usd_primvar {
    const void *values; /* of four bytes each; NULL if there is no such primvar */
    uint32_t width;
    ibl_usd_rate rate;
} ibl_usd_primvar;

/* Every index is in range. */
typedef struct ibl_usd_surface {
    const ibl_usd_object *object;
    const float (*points)[3];
    const uint32_t *face_starts; /* the first corner of each, and then the number of corners */
    const uint32_t *corner_points;
    uint32_t point_count, face_count;
    bool clockwise, double_sided;
    ibl_usd_primvar normals, uvs; /* the UVs are those to use when a material names none */
} ibl_usd_surface;

/* Has no faces if the object has nothing to draw. The arrays are scratch, or the stream's. */
ibl_status ibl_usd_read_surface(ibl_usd_importer *importer, const ibl_usd_object *object,
                                ibl_usd_surface *surface);

/* Leaves a surface whose object is not an implicit shape as it is. */
ibl_status ibl_usd_make_shape(ibl_usd_importer *importer, ibl_usd_surface *surface);

/* Leaves `primvar` as it is unless the surface has one of that name, of at least `width` values. */
ibl_status ibl_usd_find_primvar(ibl_usd_importer *importer, const ibl_usd_surface *surface,
                                const char *name, ibl_usd_record_type type, uint32_t width,
                                ibl_usd_primvar *primvar);

/* Twice the face's area, along its normal if it is anticlockwise. */
void ibl_usd_face_normal(const ibl_usd_surface *surface, uint32_t face, float normal[3]);

/* A unit normal for each point. */
void ibl_usd_smooth_normals(const ibl_usd_surface *surface, float (*normals)[3]);

/* Gives n - 2 anticlockwise triangles for a face of n >= 3 corners, as numbers from 0 to n - 1.
 * `scratch` has room for 2 n. */
void ibl_usd_triangulate(const ibl_usd_surface *surface, uint32_t face, uint32_t *scratch,
                         uint32_t *triangles);

static inline uint32_t ibl_usd_face_size(const ibl_usd_surface *surface, uint32_t face)
{
    return surface->face_starts[face + 1] - surface->face_starts[face];
}

#endif
