/* Writing zlib streams, for PNG and EXR.
 *
 * Both formats predict each byte first, which leaves little for a search of earlier data to find.
 * This coder uses Huffman codes and runs alone, so it is several times faster than a general one,
 * and it is there in builds with no libraries. */
#ifndef IBL_FORMAT_DEFLATE_H
#define IBL_FORMAT_DEFLATE_H

#include "base/bytes.h"

#define IBL_ZLIB_HEADER "\x78\x01"

/* Room enough for ibl_deflate, with a stream's header and checksum. */
#define IBL_DEFLATE_BOUND(size) ((size) + (size) / 4096 + 32)

/* Writes blocks that end on a whole byte, so that pieces coded apart can be joined. Returns their
 * end. */
uint8_t *ibl_deflate(ibl_span piece, bool is_last, uint8_t *out);

uint32_t ibl_adler32(ibl_span bytes);

/* The checksum of two pieces together, from each one's own. */
uint32_t ibl_adler32_join(uint32_t first, uint32_t second, size_t second_size);

#endif
