/* zstd and zlib, through their libraries. */
#ifndef IBL_FORMAT_COMPRESSION_H
#define IBL_FORMAT_COMPRESSION_H

#include "format/image.h"

/* The most that a byte of either stream can inflate to. */
#define IBL_ZSTD_LARGEST_RATIO 65536
#define IBL_ZLIB_LARGEST_RATIO 1032

/* Room enough for ibl_zstd_compress. */
#define IBL_ZSTD_BOUND(size) ((size) + (size) / 128 + 128)

/* One frame. Safe inside parallel tasks, as the others are. The library starts `workers` threads;
 * any number but 0 gives the same bytes. */
IBL_INTERNAL ibl_status ibl_zstd_compress(ibl_context *context, ibl_span source, uint32_t workers,
                                          uint8_t *destination, size_t *size);

/* The data must come to exactly `size` bytes. */
IBL_INTERNAL ibl_status ibl_zstd_decompress(ibl_context *context, ibl_span source,
                                            void *destination, size_t size);
IBL_INTERNAL ibl_status ibl_zlib_decompress(ibl_context *context, ibl_span source,
                                            void *destination, size_t size);

/* For a level that is one zstd or zlib stream, placed as its first face. */
IBL_INTERNAL ibl_status ibl_open_compressed_level(ibl_context *context, const ibl_image *image,
                                                  uint32_t level, bool is_zstd,
                                                  ibl_stream **stream);

#endif
