/* The records of a KTX2 file, which its reader and writer share. */
#ifndef IBL_FORMAT_KTX2_LAYOUT_H
#define IBL_FORMAT_KTX2_LAYOUT_H

#include "format/container.h"

typedef struct ibl_ktx2_header {
    char magic[12];
    uint32_t vk_format, type_size, width, height, depth, layers, faces, level_count;
    uint32_t supercompression, descriptor_offset, descriptor_size, keys_offset, keys_size;
    uint64_t global_offset, global_size;
} ibl_ktx2_header;

enum { IBL_KTX2_PRIMARIES_BT709 = 1 };
enum { IBL_KTX2_TRANSFER_LINEAR = 1, IBL_KTX2_TRANSFER_SRGB = 2 };

/* The data format descriptor's size and basic block; its samples follow. */
typedef struct ibl_ktx2_descriptor {
    uint32_t total_size, vendor_and_type;
    uint16_t version, block_size;
    uint8_t color_model, primaries, transfer, flags;
    uint8_t block_sides_less_one[4], plane_bytes[8];
} ibl_ktx2_descriptor;

typedef struct ibl_ktx2_sample {
    uint16_t first_bit;
    uint8_t bits_less_one, channel;
    uint32_t position, lower, upper;
} ibl_ktx2_sample;

extern const ibl_format_table ibl_ktx2_formats;

#endif
