/* Separable filters over the rows of a mesh. Beyond its edges a mesh is dark. */
#include "light/pyramid/stack.h"

#include "base/simd.h"

#include <math.h>

#define WIDEST_RADIUS 8
#define PADDING ((size_t)8 * IBL_MESH_MARGIN) /* floats on each side of a row in scratch */

/* From the middle outward. With a B-spline before and after, these are Gaussians whose variances
 * are 1, 2 and 4 cells squared, up to the fourth moment. */
static const float blur_1[] = {.68333333f, .15555556f, .00277778f};
static const float blur_2[] = {.347152f, .237096f, .0763509f, .0119769f, .000959812f, 4.0713e-5f};
static const float blur_4[] = {.218703f,   .188143f,   .119821f,    .056548f,   .0198087f,
                               .00516226f, .00100371f, .000146069f, 1.59632e-5f};
static const float two_scale[] = {.75f, .5f, .125f}; /* a B-spline, as five of half its width */
/* Near the inverse of a B-spline; fitted to err least, by 0.7%, on the far lobe of a point. */
static const float sharpening[] = {1.69368f, -.42819f, .09609f, -.01617f, .00143f};

#define TAPS(taps) taps, (int)IBL_COUNT(taps) - 1

/* A row of scratch, with dark padding. */
static float *padded_row(const ibl_mesh *mesh, float *scratch, size_t index)
{
    float *row = scratch + index * (ibl_row_scratch(mesh) / IBL_SCRATCH_ROWS) + PADDING;
    memset(row - PADDING, 0, PADDING * sizeof *row);
    memset(row + 4 * (size_t)mesh->width, 0, PADDING * sizeof *row);
    return row;
}

/* The rows around a few, indexed by WIDEST_RADIUS + their offset from the first. */
typedef struct row_window {
    const float *rows[2 * WIDEST_RADIUS + IBL_BLUR_ROWS];
} row_window;

/* A mesh of light is dark in its outermost rows, which stand for all beyond. */
IBL_INLINE row_window window_at(const ibl_mesh *mesh, int32_t y)
{
    row_window window;
    for (int r = -WIDEST_RADIUS; r < WIDEST_RADIUS + IBL_BLUR_ROWS; r++)
        window.rows[WIDEST_RADIUS + r] =
            ibl_mesh_row(mesh, IBL_MIN(IBL_MAX(y + r, 0), mesh->height - 1));
    return window;
}

IBL_INLINE vfloat filter_down(const float *taps, int radius, const row_window *window, int row,
                              size_t i)
{
    const float *const *middle = window->rows + WIDEST_RADIUS + row;
    vfloat sum = vload(middle[0] + i) * taps[0];
    for (int r = 1; r <= radius; r++)
        sum += (vload(middle[-r] + i) + vload(middle[r] + i)) * taps[r];
    return sum;
}

/* A padded row, in place: each vector is loaded only once, well ahead. */
IBL_INLINE void filter_across(const float *taps, int radius, float *row, int32_t width)
{
    vfloat around[2 * WIDEST_RADIUS + IBL_FOURS + 1];
    const ptrdiff_t last = 2 * (ptrdiff_t)radius;
    const float *from = row - 2 * last;
#pragma GCC unroll 20
    for (ptrdiff_t k = 0; k <= last; k++)
        around[k] = vload(from + 4 * k);
    for (ptrdiff_t x = 0; x < width; x += IBL_FOURS) {
        vfloat sum = around[radius] * taps[0];
#pragma GCC unroll 20
        for (int r = 1; r <= radius; r++)
            sum += (around[radius - r] + around[radius + r]) * taps[r];
#pragma GCC unroll 20
        for (ptrdiff_t k = 0; k <= last; k++)
            around[k] = k + IBL_FOURS <= last ? around[k + IBL_FOURS]
                                              : vload(from + 4 * (x + IBL_FOURS + k));
        vstore(row + 4 * x, sum);
    }
}

void IBL_KERNEL(ibl_sharpen)(const ibl_mesh *from, float *to, float *scratch)
{
    float *row = padded_row(from, scratch, 0);
    for (int32_t y = 0; y < from->height; y++, to += 4 * (size_t)from->width) {
        const row_window window = window_at(from, y);
        for (size_t i = 0; i < 4 * (size_t)from->width; i += IBL_LANES)
            vstore(row + i, filter_down(TAPS(sharpening), &window, 0, i));
        filter_across(TAPS(sharpening), row, from->width);
        memcpy(to, row, (size_t)from->width * sizeof(float4));
    }
}

void IBL_KERNEL(ibl_coarsen_row)(const ibl_mesh *fine, const ibl_mesh *coarse, int32_t y,
                                 float *scratch)
{
    float *row = padded_row(fine, scratch, 0);
    const row_window window = window_at(fine, 2 * y - IBL_MESH_MARGIN);
    for (size_t i = 0; i < 4 * (size_t)fine->width; i += IBL_LANES)
        vstore(row + i, filter_down(TAPS(two_scale), &window, 0, i));
    float4 *to = (float4 *)ibl_mesh_row(coarse, y);
    for (int32_t x = 0; x < coarse->width; x++) {
        const float4 *from = (const float4 *)row + 2 * x - IBL_MESH_MARGIN;
        to[x] = from[0] * two_scale[0] + (from[-1] + from[1]) * two_scale[1] +
                (from[-2] + from[2]) * two_scale[2];
    }
}

/* The same function, in B-splines of half the width. */
static void refine_row(const ibl_mesh *coarse, const ibl_mesh *fine, int32_t y, float *row)
{
    const float *middle = ibl_mesh_row(coarse, (y + IBL_MESH_MARGIN) / 2);
    const size_t stride = 4 * (size_t)coarse->width;
    const float weights[3] = {y % 2 ? 0 : two_scale[2], two_scale[y % 2], two_scale[2 - y % 2]};
    for (size_t i = 0; i < stride; i += IBL_LANES)
        vstore(row + i, vload(middle - stride + i) * weights[0] + vload(middle + i) * weights[1] +
                            vload(middle + stride + i) * weights[2]);
    const float4 *from = (const float4 *)row + IBL_MESH_MARGIN / 2;
    float4 *to = (float4 *)ibl_mesh_row(fine, y);
    for (int32_t x = 0; x < fine->width; x += 2, from++) {
        to[x] = from[0] * two_scale[0] + (from[-1] + from[1]) * two_scale[2];
        to[x + 1] = (from[0] + from[1]) * two_scale[1];
    }
}

/* A Gaussian exp(-s r^2) has the weight s^2 exp(-s z^2) in 1 / (r^2 + z^2)^2, and s exp(-s z^2) in
 * 1 / (r^2 + z^2), which is how the lobe's cosine falls. z is the lobe's width on the plane. */
IBL_INLINE void add_gaussians(const ibl_pyramid_level *level, const ibl_mesh *mesh, int32_t y,
                              bool is_finest, float *const blurred[3])
{
    const float h = mesh->spacing, s = 1 / (8 * h * h), depth = level->depth;
    const float width = 2 * level->alpha, decay = -s * width * width / IBL_LOG_STEP;
    const float gain =
        (float)IBL_PI * level->scale * IBL_LOG_STEP * (width * width) * (width * width / (h * h));
    const float peak = gain * s * (1 + depth * depth) / (2 * depth);
    const float down = mesh->origin[1] + (float)y * h;
    const vfloat columns = vto_float(vtruncate(vlane_indices()) >> 2);
    float *row = ibl_mesh_row(mesh, y);
    for (int32_t x = 0; x < mesh->width; x += IBL_FOURS) {
        const size_t i = 4 * (size_t)x;
        const vfloat across = mesh->origin[0] + (columns + (float)x) * h;
        const vfloat stretch = 1 + 0.25f * (across * across + down * down);
        const vfloat squared = stretch * stretch, fall = 0.5f * gain * vrough_reciprocal(squared);
        const vfloat part_4 = vexp2(decay * squared), part_2 = part_4 * part_4;
        vfloat sum = vload(row + i) + part_4 * (peak - fall) * vload(blurred[2] + i) +
                     part_2 * (2 * peak - fall) * vload(blurred[1] + i);
        if (is_finest && level->mirror_part > 0) { /* which takes all that no other does */
            const vfloat u = squared * (sqrtf(8) * s * width * width);
            const vfloat wider = 1 - vexp2(u * (-1 / IBL_LOG_STEP)) *
                                         (1 + IBL_LOG_STEP * IBL_LOG_STEP / 24 * (1 - u) * u);
            sum += (1 - level->mirror_part - wider) / (squared * (h * h)) * vload(blurred[0] + i);
        } else if (is_finest) { /* which stands in for the next Gaussian too */
            const vfloat part_1 = part_2 * part_2;
            sum += part_1 * (4 * peak * (1 + 2 * part_1) - fall) * vload(blurred[0] + i);
        }
        vstore(row + i, sum);
    }
}

static void sum_row(const ibl_pyramid_level *level, const ibl_mesh *mesh, bool is_top,
                    bool is_finest, int32_t y, float *const blurred[3], float *scratch)
{
    if (is_top)
        memset(ibl_mesh_row(mesh, y), 0, (size_t)mesh->width * sizeof(float4));
    else
        refine_row(mesh + 1, mesh, y, scratch);
    if (is_finest)
        add_gaussians(level, mesh, y, true, blurred);
    else
        add_gaussians(level, mesh, y, false, blurred);
}

void IBL_KERNEL(ibl_blur_rows)(const ibl_pyramid_plan *plan, const ibl_stack *stack, uint32_t tier,
                               int32_t y, float *scratch)
{
    const ibl_mesh *light = &stack->light[tier];
    float *blurred[IBL_BLUR_ROWS][3];
    for (size_t i = 0; i < (size_t)3 * IBL_BLUR_ROWS; i++)
        blurred[i / 3][i % 3] = padded_row(light, scratch, 1 + i);
    const row_window window = window_at(light, y);
    for (size_t i = 0; i < 4 * (size_t)light->width; i += IBL_LANES)
        for (int row = 0; row < IBL_BLUR_ROWS; row++) {
            const vfloat sums[3] = {filter_down(TAPS(blur_1), &window, row, i),
                                    filter_down(TAPS(blur_2), &window, row, i),
                                    filter_down(TAPS(blur_4), &window, row, i)};
            for (int k = 0; k < 3; k++)
                vstore(blurred[row][k] + i, sums[k]);
        }
    for (int row = 0; row < IBL_BLUR_ROWS; row++) {
        float *const *rows = blurred[row];
        filter_across(TAPS(blur_1), rows[0], light->width);
        filter_across(TAPS(blur_2), rows[1], light->width);
        filter_across(TAPS(blur_4), rows[2], light->width);
        for (size_t l = 0; l < plan->level_count; l++)
            if (plan->levels[l].finest <= tier)
                sum_row(&plan->levels[l], &stack->sums[l][tier], tier + 1 == plan->tier_count,
                        plan->levels[l].finest == tier, y + row, rows, scratch);
    }
}
