/* A texel takes a block whole where its lobe is smooth, and otherwise the block's parts, down to
 * pixels. Its horizon is a kink, as is a crease in the grid. The worst that a block on one can cost
 * is paid from an allowance. That is earned by the light that the texel gets from the same band. */
#include "light/yardstick/walk.h"

#define KINK_TOLERANCE 1.3e-4 /* of the light received */
#define FIRST_ALLOWANCE 4e-5  /* of the least light that errors count against */
#define WIDEST_STRIP 0.56     /* radians */
#define MOST_PARTS 24         /* of a band, into strips */
#define MOST_DEPTH 16
#define MOST_BLOCKS (MOST_PARTS + 4 * MOST_DEPTH + IBL_FEW_PIXELS * IBL_FEW_PIXELS)

/* A texel that has more to take from a region. */
typedef struct visitor {
    uint32_t probe;
    uint32_t open;    /* a bit for each part that it must enter */
    double allowance; /* for each of those */
} visitor;

typedef struct tour {
    const ibl_band_walk *walk;
    ibl_block_source source;
    double (*sums)[3];
    double *savings; /* each probe's allowance that was left over in the regions behind it */
} tour;

static bool is_unlit(const ibl_exact_probe *probe, const ibl_block *block, double cosine)
{
    const double within = probe->dark - block->radius;
    return cosine < -(block->radius + probe->radius) || block->kink_error == 0 ||
           (within > 0 && 2 - 2 * cosine < within * within);
}

static bool is_smooth(const ibl_exact_probe *probe, const ibl_block *block, double cosine)
{
    const double length = probe->steepness * block->coarseness;
    const double needed = length * length - probe->core * probe->core; /* a distance, squared */
    if (!probe->texel || needed <= 0 || needed > 4)
        return 2 - 2 * cosine >= needed;
    return !ibl_outline_is_within(&probe->texel->outline, block->centre, sqrt(needed));
}

/* Where the grid folds, the slopes of both the lobe and the pixels' solid angles jump. */
static double crease_slope(const ibl_exact_probe *probe, const ibl_block *block)
{
    const double distance = ibl_distance(probe->normal, block->centre);
    const double nearest = IBL_MAX(distance - block->radius - probe->radius, 0);
    const double farthest = distance + block->radius;
    const double envelope = probe->is_charlie
                                ? pow(IBL_MIN(farthest * farthest / 2, 1), probe->sharpness)
                                : pow(1 + probe->sharpness * nearest * nearest / 2, -2);
    return probe->scale * envelope * (10 + 2 * probe->steepness / hypot(nearest, probe->core));
}

static double kink_cost(const ibl_exact_probe *probe, const ibl_block *block)
{
    /* A texel's width rounds off the ramp, and only a strip of it has the block on its horizon. */
    const double part =
        probe->texel ? block->radius * probe->radius / probe->texel->outline.area : 1;
    return block->kink_error * (probe->horizon_slope * IBL_MIN(part, 1) +
                                (block->is_creased ? crease_slope(probe, block) : 0));
}

/* Returns the allowance that the light earns. */
static double receive(const tour *t, const ibl_exact_probe *probe, const double light[3])
{
    for (int c = 0; c < 3; c++)
        t->sums[probe->index][c] += light[c];
    return KINK_TOLERANCE / 3 * (light[0] + light[1] + light[2]);
}

static double take_block(const tour *t, const ibl_exact_probe *probe, const ibl_block *block)
{
    double light[3] = {0};
    IBL_DISPATCH(t->walk->context, ibl_probe_block)(probe, block, light);
    return receive(t, probe, light);
}

/* Takes those of the parts that it can, and leaves the others open. */
static visitor take_parts(const tour *t, visitor v, const ibl_block *parts, uint32_t count)
{
    const ibl_exact_probe *probe = &t->walk->probes[v.probe];
    uint32_t kinked = 0, open_count = 0;
    v.open = 0;
    for (uint32_t i = 0; i < count; i++) {
        const double cosine = ibl_dot(probe->normal, parts[i].centre);
        if (is_unlit(probe, &parts[i], cosine))
            continue;
        const bool smooth = is_smooth(probe, &parts[i], cosine);
        if (smooth && !parts[i].is_creased && cosine > parts[i].radius + probe->radius) {
            v.allowance += take_block(t, probe, &parts[i]);
            continue;
        }
        kinked |= (uint32_t)smooth << i;
        v.open |= 1U << i;
        open_count++;
    }
    v.allowance += t->savings[v.probe];
    for (; kinked; kinked &= kinked - 1) {
        const int i = __builtin_ctz(kinked);
        const double cost = kink_cost(probe, &parts[i]);
        if (cost * open_count > v.allowance)
            continue;
        v.allowance += take_block(t, probe, &parts[i]) - cost;
        v.open &= ~(1U << i);
        open_count--;
    }
    t->savings[v.probe] = open_count ? 0 : v.allowance;
    v.allowance /= IBL_MAX(open_count, 1);
    return v;
}

/* Returns how many parts it made. */
static uint32_t make_parts(const tour *t, ibl_region whole, ibl_block *parts)
{
    const uint32_t side = t->source.side;
    uint32_t width = side, height = side;
    if (whole.width > side) {
        const double widest = WIDEST_STRIP / ibl_grid_pitch_along(t->walk->grid, 0);
        while (2 * width < whole.width && 2 * width <= widest)
            width *= 2;
    } else {
        while (width >= IBL_MAX(whole.width, whole.height) && width > 1)
            width = height = width > IBL_FEW_PIXELS ? width / 2 : 1;
    }
    return IBL_DISPATCH(t->walk->context, ibl_make_blocks)(&t->source, whole, width, height, parts);
}

static void take_pixel(const tour *t, ibl_region pixel, const visitor *visitors, size_t count,
                       uint32_t bit)
{
    const ibl_scanned_band *band = t->source.band;
    ibl_outline outline;
    ibl_trace_outline(t->walk->grid, band->face, pixel.x, pixel.y, 0, &outline);
    for (const visitor *v = visitors; v < visitors + count; v++) {
        if (!(v->open & bit))
            continue;
        const ibl_exact_probe *probe = &t->walk->probes[v->probe];
        const double share = IBL_DISPATCH(t->walk->context, ibl_probe_pixel)(probe, &outline);
        double light[3];
        for (int c = 0; c < 3; c++)
            light[c] = share * ibl_band_row(&band->pixels, c, pixel.y - band->face_row)[pixel.x];
        t->savings[v->probe] += v->allowance + receive(t, probe, light);
    }
}

/* Those visitors that have `bit` open enter the region. There is room for more after them, and
 * after `parts`. */
static void enter(const tour *t, ibl_region region, visitor *visitors, size_t count, uint32_t bit,
                  ibl_block *parts)
{
    const uint32_t part_count = make_parts(t, region, parts);
    visitor *staying = visitors + count;
    size_t staying_count = 0;
    uint32_t open = 0;
    for (size_t i = 0; i < count; i++)
        if (visitors[i].open & bit) {
            const visitor v = staying[staying_count] =
                take_parts(t, visitors[i], parts, part_count);
            staying_count += v.open != 0;
            open |= v.open;
        }
    for (; open; open &= open - 1) {
        const int i = __builtin_ctz(open);
        const ibl_region part = parts[i].region;
        if (part.width == 1 && part.height == 1)
            take_pixel(t, part, staying, staying_count, 1U << i);
        else
            enter(t, part, staying, staying_count, 1U << i, parts + part_count);
    }
}

static size_t square_count(const ibl_grid *grid)
{
    return IBL_DIV_UP(grid->width, ibl_scan_band_rows(grid));
}

size_t ibl_band_walk_scratch(const ibl_band_walk *walk)
{
    return MOST_BLOCKS * sizeof(ibl_block) + square_count(walk->grid) * sizeof(ibl_block_weights) +
           walk->probe_count * (sizeof(double) + MOST_DEPTH * sizeof(visitor));
}

void ibl_walk_band(const ibl_band_walk *walk, const ibl_scanned_band *band, void *scratch,
                   double (*sums)[3])
{
    ibl_block *blocks = scratch;
    ibl_block_weights *squares = (ibl_block_weights *)(blocks + MOST_BLOCKS);
    double *savings = (double *)(squares + square_count(walk->grid));
    visitor *visitors = (visitor *)(savings + walk->probe_count);
    const ibl_block_source source = {walk->grid, band, walk->tables, ibl_scan_band_rows(walk->grid),
                                     squares};
    const tour t = {walk, source, sums, savings};
    IBL_DISPATCH(walk->context, ibl_weigh_squares)(&t.source);
    const double least = 0.01 * band->flux / (3 * 4 * IBL_PI); /* from this band */
    for (uint32_t p = 0; p < walk->probe_count; p++) {
        visitors[p] = (visitor){p, 1, 0};
        savings[p] = FIRST_ALLOWANCE * least;
    }
    enter(&t, (ibl_region){0, band->face_row, walk->grid->width, band->pixels.row_count}, visitors,
          walk->probe_count, 1, blocks);
}
