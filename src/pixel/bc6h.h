/* BC6H: 4x4 texels in 16 bytes, as points on one or two lines between endpoints. The lines run
 * through the bit patterns of half floats, which are close to logarithms. */
#ifndef IBL_PIXEL_BC6H_H
#define IBL_PIXEL_BC6H_H

#include "base/kernel.h"

#define IBL_BC6H_BLOCK_BYTES 16
#define IBL_BC6H_PARTITIONS 32

/* Modes with two regions come first; each kind is in order of rising precision. */
#define IBL_BC6H_FIRST_ONE_REGION_MODE 10
#define IBL_BC6H_MODES 14

/* `count` bits of endpoint `value / 3`, channel `value % 3`, from bit `first`. */
typedef struct ibl_bc6h_field {
    uint8_t value, first, count;
} ibl_bc6h_field;

typedef struct ibl_bc6h_mode {
    uint8_t code, precision;
    uint8_t delta_bits[3]; /* of the other endpoints; if equal to `precision`, they are absolute */
    ibl_bc6h_field fields[25]; /* in the block's order, up to an empty one */
} ibl_bc6h_mode;

extern const ibl_bc6h_mode ibl_bc6h_modes[IBL_BC6H_MODES];

/* Bit i is set if texel i is in the second region. */
extern const uint16_t ibl_bc6h_partitions[IBL_BC6H_PARTITIONS];

/* The second region's texel whose index lacks its top bit, as texel 0's does in the first. */
extern const uint8_t ibl_bc6h_anchors[IBL_BC6H_PARTITIONS];

typedef struct ibl_bc6h_block {
    uint32_t mode, partition;
    int32_t endpoints[4 * 3]; /* absolute, at the mode's precision */
    uint8_t indices[16];
} ibl_bc6h_block;

void ibl_bc6h_pack(const ibl_bc6h_block *block, uint8_t *bytes);

/* To RGBA halves. Reserved modes decode to black. */
void ibl_bc6h_decode(const uint8_t *bytes, bool is_signed, uint16_t texels[16][4]);

/* Encodes a block from each of the first `count` lanes of texels[16][3], an array of vectors with
 * values from 0 to the largest half. */
IBL_DECLARE_KERNEL(void, ibl_bc6h_encode, (const float *texels, size_t count, uint8_t *blocks));

#endif
