/* The key/value data that KTX1 and KTX2 share. */
#ifndef IBL_FORMAT_KTX_KEYS_H
#define IBL_FORMAT_KTX_KEYS_H

#include "format/image.h"

typedef struct ibl_ktx_keys {
    uint8_t bytes[1536];
    uint32_t size; /* a multiple of 4 */
} ibl_ktx_keys;

/* Orientation, writer, and whatever is needed to read the texture back. */
void ibl_write_ktx_keys(const ibl_texture *texture, const ibl_save_options *options,
                        ibl_ktx_keys *keys);

/* Updates an image whose shape and format are set. */
ibl_status ibl_read_ktx_keys(ibl_context *context, ibl_span keys, ibl_image *image);

#endif
