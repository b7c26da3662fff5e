/* PNG, JPEG and WebP pictures with integer channels, told apart by content. */
#ifndef IBL_FORMAT_PICTURE_H
#define IBL_FORMAT_PICTURE_H

#include "base/bytes.h"
#include "base/context.h"
#include "iblkit/file.h"

/* RGBA with straight alpha, top row first. Values are as stored: no colour profile is applied. */
typedef struct ibl_picture {
    uint32_t width, height;
    uint32_t bits;   /* in a channel: 8 or 16 */
    bool has_alpha;  /* otherwise alpha is opaque */
    uint8_t *pixels; /* release with ibl_free */
} ibl_picture;

IBL_INTERNAL ibl_container ibl_container_of_bytes(ibl_span start);

/* Reads the header alone, and checks the size against the limits. `pixels` is NULL. */
IBL_INTERNAL ibl_status ibl_picture_measure(ibl_context *context, ibl_span file,
                                            ibl_picture *picture);

/* Decodes to 8 bits. Safe inside parallel tasks. */
IBL_INTERNAL ibl_status ibl_picture_decode(ibl_context *context, ibl_span file,
                                           ibl_picture *picture);

/* Lossless, with the colour under any alpha kept exactly. The level is 8-bit RGBA. */
IBL_INTERNAL ibl_status ibl_encode_webp(ibl_context *context, const ibl_level *image,
                                        ibl_buffer *file);

#endif
