/* antimatter15's .splat: 32 bytes for each splat, and no header. */
#include "splat/decode.h"
#include "splat/formats.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

typedef struct record {
    float position[3], scale[3];
    uint8_t color[4];
    uint8_t rotation[4]; /* w x y z */
} record;
_Static_assert(sizeof(record) == 32, "as in the file");

static float rotation_component(uint8_t byte)
{
    return (float)byte * (2.0f / 255) - 1;
}

static bool is_plausible(const record *splat)
{
    float squared = 0;
    for (int k = 0; k < 4; k++)
        squared += rotation_component(splat->rotation[k]) * rotation_component(splat->rotation[k]);
    bool plausible = fabsf(squared - 1) < 0.05f;
    for (int axis = 0; axis < 3; axis++)
        plausible &= fabsf(splat->position[axis]) < 1e7f && splat->scale[axis] >= 0 &&
                     splat->scale[axis] < 1e5f;
    return plausible;
}

static bool has_extension(const ibl_scene_builder *builder)
{
    const char *extension = builder->path ? strrchr(builder->path, '.') : NULL;
    return extension && strcasecmp(extension, ".splat") == 0;
}

static bool starts_plausibly(const ibl_scene_builder *builder)
{
    record records[IBL_SCENE_HEAD_SIZE / sizeof(record)];
    memcpy(records, builder->head, sizeof records);
    const uint64_t count = IBL_MIN(builder->input->size / sizeof(record), IBL_COUNT(records));
    for (uint64_t i = 0; i < count; i++)
        if (!is_plausible(&records[i]))
            return false;
    return count > 0;
}

static bool recognizes(const ibl_scene_builder *builder)
{
    return has_extension(builder) || starts_plausibly(builder);
}

bool ibl_is_surely_dot_splat(const ibl_scene_builder *builder)
{
    return has_extension(builder) && starts_plausibly(builder);
}

static ibl_status unpack(ibl_context *context, const void *input, uint32_t first,
                         const ibl_splats *block, void *scratch)
{
    const record *records = scratch;
    IBL_TRY(ibl_input_read(context, input, (uint64_t)first * sizeof(record),
                           block->count * sizeof(record), scratch));
    for (uint32_t i = 0; i < block->count; i++) {
        const record splat = records[i];
        for (int axis = 0; axis < 3; axis++) {
            block->positions[i][axis] = splat.position[axis];
            block->scales[i][axis] = fabsf(splat.scale[axis]);
        }
        for (int k = 0; k < 4; k++) {
            block->colors[i][k] = (float)splat.color[k] / 255;
            block->rotations[i][k] = rotation_component(splat.rotation[(k + 1) % 4]);
        }
    }
    return IBL_OK;
}

static ibl_status load(ibl_scene_builder *builder)
{
    const uint64_t size = builder->input->size;
    if (size == 0 || size % sizeof(record))
        return ibl_fail(builder->context, IBL_ERROR_MALFORMED,
                        "the file is truncated: a .splat has 32 bytes for each splat, and this has "
                        "%" PRIu64 " bytes",
                        size);
    const ibl_splat_source source = {.count = size / sizeof(record),
                                     .axes = IBL_SPLAT_AXES_OF_TRAINING,
                                     .stored_size = size,
                                     .scratch_size = IBL_SPLAT_BLOCK * sizeof(record),
                                     .unpack = unpack,
                                     .file = builder->input};
    return ibl_scene_add_splats(builder, &source);
}

const ibl_scene_format ibl_dot_splat_format = {".splat", recognizes, load};
