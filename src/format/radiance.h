/* Reads Radiance pictures (.hdr, .pic): flat, old and new run-length, RGBE and XYZE, any way up. */
#ifndef IBL_FORMAT_RADIANCE_H
#define IBL_FORMAT_RADIANCE_H

#include "base/input.h"
#include "base/rows.h"

/* A header line. By its shape alone, three.js's atlas would pass for a vertical cross. */
#define IBL_RADIANCE_ATLAS_LINE "IBLKIT_LAYOUT=cubeUV"

typedef struct ibl_radiance_header {
    double exposure; /* the product of the EXPOSURE lines; reported, not applied */
    bool is_xyz, is_atlas;
} ibl_radiance_header;

bool ibl_is_radiance(const uint8_t *start, size_t size);

/* Takes `input`, on failure too, and leaves it closed. `header` may be NULL. */
ibl_status ibl_radiance_open(ibl_context *context, ibl_input *input, ibl_rows **rows,
                             ibl_radiance_header *header);

#endif
