/* Finds where a Radiance file's scanlines start, on many threads at once. */
#ifndef IBL_FORMAT_RADIANCE_INDEX_H
#define IBL_FORMAT_RADIANCE_INDEX_H

#include "format/radiance_header.h"

/* Sets starts[1] to starts[*measured], given starts[0]. It may stop anywhere: at a damaged or an
 * uncompressed scanline, or at once if measuring them in turn is as fast. One task measures
 * `stretch_size` bytes. */
ibl_status ibl_index_scanlines(ibl_context *context, const ibl_input *input,
                               const ibl_radiance_order *order, size_t stretch_size,
                               uint64_t *starts, uint32_t *measured);

#endif
