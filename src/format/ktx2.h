/* The KTX2 container, whatever its texels are. */
#ifndef IBL_FORMAT_KTX2_H
#define IBL_FORMAT_KTX2_H

#include "base/bytes.h"
#include "base/context.h"
#include "iblkit/texture.h"

#define IBL_KTX2_MAGIC "\xabKTX 20\xbb\r\n\x1a\n"

enum { IBL_KTX2_PLAIN = 0, IBL_KTX2_BASIS_LZ = 1, IBL_KTX2_ZSTD = 2, IBL_KTX2_ZLIB = 3 };
enum { IBL_KTX2_MODEL_ETC1S = 163, IBL_KTX2_MODEL_UASTC = 166 };

typedef struct ibl_ktx2_level {
    uint64_t offset, size;
    ibl_span stored;
    uint64_t inflated_size; /* as the file claims: compare it with what the size needs */
} ibl_ktx2_level;

/* Every span lies inside the file. Counts that the file gives as 0 are 1 here. */
typedef struct ibl_ktx2 {
    uint32_t vk_format, width, height, depth, layers, faces, level_count, supercompression;
    /* From the data format descriptor. */
    uint8_t color_model, primaries, transfer;
    uint32_t sample_count;
    uint8_t channel_ids[2]; /* of the first two samples */
    ibl_span key_values, global_data;
    ibl_ktx2_level levels[IBL_MAX_LEVELS];
} ibl_ktx2;

/* Also checks the size against the image limits. */
IBL_INTERNAL ibl_status ibl_ktx2_parse(ibl_context *context, ibl_span file, ibl_ktx2 *ktx);

/* Undoes plain, zstd or zlib storage. The level must come to exactly `size` bytes. */
IBL_INTERNAL ibl_status ibl_ktx2_read_level(ibl_context *context, const ibl_ktx2 *ktx,
                                            uint32_t level, void *destination, size_t size);

/* The value of a key of either KTX version, without any final zero. Its data is NULL if absent. */
IBL_INTERNAL ibl_span ibl_ktx_value(ibl_span key_values, const char *key);

#endif
