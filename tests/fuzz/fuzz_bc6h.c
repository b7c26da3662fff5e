/* Any block decodes to finite values, and whatever it decodes to can be encoded again. */
#include "fuzz/fuzz.h"
#include "pixel/bc6h.h"

#include <math.h>
#include <stdlib.h>

#define MOST_BLOCKS 20

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint32_t blocks = (uint32_t)IBL_MIN(size / IBL_BC6H_BLOCK_BYTES, MOST_BLOCKS);
    if (blocks == 0)
        return 0;
    uint16_t halves[16][4];
    for (size_t i = 0; i < blocks; i++)
        ibl_bc6h_decode(data + i * IBL_BC6H_BLOCK_BYTES, true, halves);

    /* The bytes left over trim the image, so that its last block is partly used. */
    const ibl_level level = {4 * blocks - size % 4, 4 - size / 4 % 4, 0, (void *)data, size};
    const ibl_texture source = {IBL_LAYOUT_FLAT, IBL_ENCODING_BC6H, 1, 1, {level}};
    ibl_context *context = fuzz_context();
    ibl_texture decoded, encoded;
    if (ibl_texture_decode(context, &source, (ibl_frame){0}, &decoded) != IBL_OK ||
        ibl_texture_encode(context, &decoded, IBL_ENCODING_BC6H, (ibl_frame){0}, &encoded) !=
            IBL_OK)
        abort();
    for (size_t i = 0; i < decoded.levels[0].size / sizeof(float); i++)
        if (!isfinite(((const float *)decoded.levels[0].pixels)[i]))
            abort();
    ibl_texture_free(context, &decoded);
    ibl_texture_free(context, &encoded);
    ibl_context_destroy(context);
    return 0;
}
