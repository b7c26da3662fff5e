#include "light/spectrum/globe.h"

#include "base/parallel.h"

#include <math.h>
#include <string.h>

#define MERIDIANS_PER_DEGREE 2.4f
#define POINT_DETAIL 9.5f /* radians times the degree */
/* The gains fade out from this part of the degree, which keeps their ringing short. */
#define FADE_START 0.55f
#define FLOATS_PER_TASK 64 /* of a meridian */

typedef struct convolution {
    ibl_context *context;
    const ibl_filter_job *job;
    const ibl_light_points *points;
    ibl_globe globe;
    ibl_grid point_grid;
    /* Patches go by stripes of latitude, so tall that every second one can go at the same time. */
    uint16_t *stripes;
    size_t parity;
    uint8_t *scratch;
} convolution;

static ibl_globe shape_for(float degree)
{
    uint32_t factor = 5, power = 64;
    while ((float)(factor * power) < MERIDIANS_PER_DEGREE * degree) {
        power *= factor == 8 ? 2 : 1;
        factor = factor == 8 ? 5 : factor + 1;
    }
    const uint32_t meridians = factor * power;
    return (ibl_globe){.meridians = meridians,
                       .parallels = meridians / 2,
                       .stride = 4 * ((size_t)meridians / 2 + (size_t)2 * IBL_GLOBE_MARGIN),
                       .degree = (uint32_t)((float)meridians / MERIDIANS_PER_DEGREE)};
}

float ibl_globe_detail(float degree)
{
    return POINT_DETAIL / (float)shape_for(degree).degree;
}

static void fill_tables(const convolution *c)
{
    const ibl_globe *globe = &c->globe;
    for (uint32_t i = 0; i < globe->meridians / 4 * 5; i++)
        globe->sines[i] = (float)sin(2 * IBL_PI * i / globe->meridians);
    IBL_DISPATCH(c->context, ibl_charlie_gains)(globe, c->job->lobes);
    double sectoral = 1 / (4 * IBL_PI);
    for (uint32_t l = 0; l < globe->degree; l++) {
        const double faded = fmax((double)l / globe->degree - FADE_START, 0) / (1 - FADE_START);
        const double kept = (1 + cos(IBL_PI * faded)) / 2;
        globe->gains[l][0] *= (float)kept;
        globe->gains[l][1] = globe->gains[l][0] * (float)(4 * (1 - kept));
        globe->sectorals[l] = (float)sectoral;
        sectoral *= (2.0 * l + 3) / (2.0 * l + 2);
    }
}

static size_t patch_count(const convolution *c)
{
    return ibl_square_count(&c->point_grid, IBL_GLOBE_PATCH);
}

static double stripe_height(const convolution *c)
{
    const double side = IBL_GLOBE_PATCH + 2 * IBL_MOST_BLOCK_POINTS; /* points are uneven */
    return 2 * ibl_grid_reach(&c->point_grid, side, side) + 5 * IBL_PI / c->globe.parallels;
}

static void find_stripes(const convolution *c)
{
    const ibl_grid *grid = &c->point_grid;
    const double height = stripe_height(c);
    for (size_t i = 0; i < patch_count(c); i++) {
        const ibl_square patch = ibl_square_at(grid, IBL_GLOBE_PATCH, i);
        const uint32_t corner[2] = {patch.x, patch.y};
        double middle[2], direction[3];
        for (int k = 0; k < 2; k++) {
            const ibl_point_axis *axis = &c->points->axes[k];
            const uint32_t end = IBL_MIN(corner[k] + IBL_GLOBE_PATCH, axis->count);
            middle[k] = (axis->places[(corner[k] + end) / 2] + 1.0) / 2 * axis->count;
        }
        ibl_grid_direction(grid, patch.face, middle[0], middle[1], direction);
        c->stripes[i] = (uint16_t)(acos(fmin(fmax(direction[1], -1), 1)) / height);
    }
}

static ibl_status clear_meridian(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const ibl_globe *globe = &((const convolution *)data)->globe;
    memset(ibl_meridian(globe, index), 0, globe->stride * sizeof(float));
    return IBL_OK;
}

static ibl_status deposit_stripe(void *data, size_t task, uint32_t worker)
{
    (void)worker;
    const convolution *c = data;
    for (size_t i = 0, count = patch_count(c); i < count; i++)
        if (c->stripes[i] == 2 * task + c->parity)
            IBL_DISPATCH(c->context, ibl_deposit_patch)
    (&c->globe, c->points, ibl_square_at(&c->point_grid, IBL_GLOBE_PATCH, i));
    return IBL_OK;
}

static void *scratch_of(const convolution *c, uint32_t worker)
{
    return c->scratch + worker * ibl_globe_scratch(&c->globe);
}

static ibl_status transform_parallels(void *data, size_t task, uint32_t worker)
{
    const convolution *c = data;
    const size_t first = task * FLOATS_PER_TASK;
    const size_t end = IBL_MIN(first + FLOATS_PER_TASK, c->globe.stride);
    IBL_DISPATCH(c->context, ibl_transform_parallels)(&c->globe, first, end, scratch_of(c, worker));
    return IBL_OK;
}

static ibl_status filter_order(void *data, size_t order, uint32_t worker)
{
    const convolution *c = data;
    if (order < c->globe.degree) {
        IBL_DISPATCH(c->context, ibl_filter_order)(&c->globe, order, scratch_of(c, worker));
        return IBL_OK;
    }
    (void)clear_meridian(data, order, worker);
    return clear_meridian(data, c->globe.meridians - order, worker);
}

static ibl_status read_square(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const convolution *c = data;
    const ibl_square square = ibl_square_at(&c->job->requests->grid, IBL_GLOBE_PATCH, index);
    IBL_DISPATCH(c->context, ibl_read_square)(&c->globe, c->job, square);
    return IBL_OK;
}

static ibl_status deposit(convolution *c)
{
    const ibl_globe *globe = &c->globe;
    const size_t meridians = globe->meridians + 2 * IBL_GLOBE_MARGIN;
    IBL_TRY(ibl_run_loop(c->context, &(ibl_loop){clear_meridian, c, .count = meridians}));
    find_stripes(c);
    const size_t pairs = (size_t)(IBL_PI / stripe_height(c)) / 2 + 1;
    for (c->parity = 0; c->parity < 2; c->parity++)
        IBL_TRY(ibl_run_loop(c->context, &(ibl_loop){deposit_stripe, c, .count = pairs}));
    const float *repeats = ibl_meridian(globe, globe->meridians);
    for (size_t i = 0; i < globe->stride * 2 * IBL_GLOBE_MARGIN; i++)
        globe->cells[i] += repeats[i];
    return IBL_OK;
}

static ibl_status convolve(convolution *c)
{
    const ibl_globe *globe = &c->globe;
    fill_tables(c);
    IBL_TRY(deposit(c));
    const ibl_loop transform = {transform_parallels, c,
                                .count = IBL_DIV_UP(globe->stride, FLOATS_PER_TASK)};
    IBL_TRY(ibl_run_loop(c->context, &transform));
    IBL_TRY(ibl_run_loop(c->context, &(ibl_loop){filter_order, c, .count = globe->meridians / 2 + 1,
                                                 "filtering", .from = c->job->from, c->job->to}));
    IBL_TRY(ibl_run_loop(c->context, &transform));
    memcpy(ibl_meridian(globe, globe->meridians), globe->cells,
           globe->stride * 2 * IBL_GLOBE_MARGIN * sizeof(float));
    const size_t squares = ibl_square_count(&c->job->requests->grid, IBL_GLOBE_PATCH);
    return ibl_run_loop(c->context, &(ibl_loop){read_square, c, .count = squares});
}

ibl_status ibl_filter_on_globe(ibl_context *context, const ibl_filter_job *job,
                               const ibl_light_points *points, float degree)
{
    convolution c = {
        context, job, points, shape_for(degree),
        .point_grid = {points->source.layout, points->axes[0].count, points->axes[1].count, 0}};
    ibl_globe *globe = &c.globe;
    globe->cells =
        ibl_alloc(context, globe->meridians + 2 * IBL_GLOBE_MARGIN, globe->stride * sizeof(float));
    globe->sines = ibl_alloc(context, (size_t)globe->meridians / 4 * 5, sizeof *globe->sines);
    globe->gains = ibl_alloc_zeroed(context, globe->degree, sizeof *globe->gains);
    globe->sectorals = ibl_alloc(context, globe->degree, sizeof *globe->sectorals);
    c.stripes = ibl_alloc(context, patch_count(&c), sizeof *c.stripes);
    c.scratch = ibl_alloc(context, context->options.threads, ibl_globe_scratch(globe));
    void *blocks[] = {globe->cells,     globe->sines, globe->gains,
                      globe->sectorals, c.stripes,    c.scratch};
    ibl_status status = IBL_OK;
    for (size_t i = 0; i < IBL_COUNT(blocks); i++)
        status = blocks[i] ? status : IBL_ERROR_MEMORY;
    if (status == IBL_OK)
        status = convolve(&c);
    for (size_t i = 0; i < IBL_COUNT(blocks); i++)
        ibl_free(context, blocks[i]);
    return status;
}
