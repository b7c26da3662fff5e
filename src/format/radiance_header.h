/* The text at the start of a Radiance picture. */
#ifndef IBL_FORMAT_RADIANCE_HEADER_H
#define IBL_FORMAT_RADIANCE_HEADER_H

#include "format/radiance.h"

/* How the scanlines lie in the picture. */
typedef struct ibl_radiance_order {
    uint32_t scanline_count, scanline_length;
    bool scanlines_are_columns, bottom_to_top, right_to_left;
    uint64_t start; /* of the first scanline in the file */
} ibl_radiance_order;

ibl_status ibl_read_radiance_header(ibl_context *context, const ibl_input *input,
                                    ibl_radiance_header *header, ibl_radiance_order *order);

#endif
