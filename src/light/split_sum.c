#include "light/split_sum.h"

#include "base/parallel.h"
#include "base/texture.h"

typedef struct table {
    ibl_context *context;
    ibl_masking masking;
    uint32_t size;
    float *texels;
} table;

static ibl_status fill_row(void *data, size_t y, uint32_t worker)
{
    (void)worker;
    const table *t = data;
    IBL_DISPATCH(t->context, ibl_split_sum_row)
    (t->masking, t->size, (uint32_t)y, t->texels + 4 * y * t->size);
    return IBL_OK;
}

ibl_status ibl_split_sum(ibl_context *context, ibl_masking masking, uint32_t size,
                         ibl_texture *texture)
{
    *texture = (ibl_texture){0};
    if ((unsigned)masking > IBL_MASKING_SCHLICK)
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "there is no masking %d", (int)masking);
    if (size == 0 || size > IBL_MAX_LUT_SIZE)
        return ibl_fail(context, IBL_ERROR_LIMIT, "a table's size must be from 1 to %d, not %u",
                        IBL_MAX_LUT_SIZE, size);
    IBL_TRY(
        ibl_texture_alloc(context, IBL_LAYOUT_FLAT, IBL_ENCODING_RGBA32F, size, size, 1, texture));
    table t = {context, masking, size, texture->levels[0].pixels};
    const ibl_status status = ibl_run_loop(
        context, &(ibl_loop){.task = fill_row, .data = &t, .count = size, .stage = "integrating"});
    if (status != IBL_OK)
        ibl_texture_free(context, texture);
    return status;
}
