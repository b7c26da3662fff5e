/* The table is smooth in the logarithms of n.v and roughness. So some thirty rows and columns,
 * crowded toward 0, are integrated, and the rest interpolated. */
#include "light/split_sum.h"

#include "base/parallel.h"
#include "base/simd.h"
#include "base/texture.h"
#include "gpu/gpu.h"

#define MOST_KNOTS 64
#define STENCIL 6    /* knots that one polynomial passes through */
#define KNOT_RATIO 6 /* a knot's distance from 0 over the gap to the next */
#define FEWEST_GAPS 16

/* Both axes have the same knots, each on a texel's centre. */
typedef struct table {
    ibl_context *context;
    ibl_masking masking;
    uint32_t size;
    float *texels;
    size_t knot_count;
    float knots[MOST_KNOTS]; /* falling */
    float4 integrals[MOST_KNOTS][MOST_KNOTS];
    struct stencil {
        size_t first;
        float weights[STENCIL];
    } stencils[]; /* for each row or column */
} table;

static float centre_of(const table *t, size_t texel)
{
    return ((float)texel + 0.5f) / (float)t->size;
}

/* Lagrange's weights. On a knot they are exactly 0 and 1. */
static struct stencil stencil_at(const table *t, float place, size_t knot_above)
{
    const size_t count = IBL_MIN(t->knot_count, STENCIL);
    struct stencil s = {
        .first = IBL_MIN(knot_above - IBL_MIN(knot_above, STENCIL / 2 - 1), t->knot_count - count)};
    const float *knots = t->knots + s.first;
    for (size_t i = 0; i < count; i++) {
        s.weights[i] = 1;
        for (size_t j = 0; j < count; j++)
            s.weights[i] *= i == j ? 1 : (place - knots[j]) / (knots[i] - knots[j]);
    }
    return s;
}

static void place_knots(table *t)
{
    for (int32_t texel = (int32_t)t->size - 1; texel >= 0;
         texel -= IBL_MAX(IBL_MIN(texel / KNOT_RATIO, (int32_t)t->size / FEWEST_GAPS), 1))
        t->knots[t->knot_count++] = centre_of(t, (size_t)texel);
    for (size_t texel = 0, above = t->knot_count - 1; texel < t->size; texel++) {
        while (t->knots[above] < centre_of(t, texel))
            above--;
        t->stencils[texel] = stencil_at(t, centre_of(t, texel), above);
    }
}

static ibl_status integrate_row(void *data, size_t y, uint32_t worker)
{
    (void)worker;
    table *t = data;
    IBL_DISPATCH(t->context, ibl_split_sum_row)
    (t->masking, t->knots[y], t->knots, t->knot_count, (float *)t->integrals[y]);
    return IBL_OK;
}

static float4 interpolate(const struct stencil *s, const float4 *values, size_t stride)
{
    float4 sum = {0};
    for (size_t i = 0; i < STENCIL; i++)
        sum += s->weights[i] * values[(s->first + i) * stride];
    return sum;
}

static ibl_status interpolate_row(void *data, size_t y, uint32_t worker)
{
    (void)worker;
    const table *t = data;
    float4 row[MOST_KNOTS] = {0};
    for (size_t x = 0; x < t->knot_count; x++)
        row[x] = interpolate(&t->stencils[y], (const float4 *)t->integrals + x, MOST_KNOTS);
    float4 *texels = (float4 *)t->texels + y * t->size;
    for (size_t x = 0; x < t->size; x++) {
        const float4 sum = interpolate(&t->stencils[x], row, 1);
        texels[x] = (float4)((int4)sum & (sum > 0));
        texels[x][3] = 1;
    }
    return IBL_OK;
}

static ibl_status fill_table(ibl_context *context, ibl_masking masking, uint32_t size,
                             float *texels)
{
    table *t = ibl_alloc_zeroed(context, 1, sizeof *t + size * sizeof *t->stencils);
    if (!t)
        return IBL_ERROR_MEMORY;
    t->context = context;
    t->masking = masking;
    t->size = size;
    t->texels = texels;
    place_knots(t);
    ibl_status status = ibl_run_loop(
        context, &(ibl_loop){integrate_row, t, .count = t->knot_count, .stage = "integrating"});
    if (status == IBL_OK)
        status = ibl_run_loop(context, &(ibl_loop){interpolate_row, t, .count = size});
    ibl_free(context, t);
    return status;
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
    float *texels = texture->levels[0].pixels;
    const ibl_status status = context->options.device == IBL_DEVICE_GPU
                                  ? ibl_gpu_split_sum(context, masking, size, texels)
                                  : fill_table(context, masking, size, texels);
    if (status != IBL_OK)
        ibl_texture_free(context, texture);
    return status;
}
