/* Every splat is projected once. Then each band of rows finds its own ellipses, sorts them, and
 * deals them in batches to its tiles, until those are opaque. So memory stays linear in the splats,
 * however large they are on screen. */
#include "render/splats.h"

#include "base/parallel.h"
#include "pixel/scalar.h"
#include "render/splat_blend.h"
#include "splat/decode.h"

#define RUN_SPLATS 32768
#define BATCH 2048
#define RADIX_BITS 11

/* Splats that one task projects. */
typedef struct run {
    const ibl_scene_node *node;
    uint32_t first_splat;
    uint32_t first_ellipse, ellipse_count;
} run;

typedef struct entry {
    uint32_t order, ellipse;
} entry;

typedef struct batch {
    ibl_ellipse ellipses[BATCH];
    ibl_ellipse_rows rows[BATCH];
    uint16_t first_tiles[BATCH], last_tiles[BATCH], chosen[BATCH];
} batch;

typedef struct drawing {
    ibl_context *context;
    const ibl_view *view;
    const ibl_canvas *canvas;
    run *runs;
    size_t run_count;
    ibl_ellipse *ellipses;
    ibl_ellipse_rows *rows;
    uint32_t tiles_across;
    ibl_splat_tile *tiles; /* a band of them for each worker */
    batch *batches;        /* one for each worker */
} drawing;

static ibl_status project_run(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const drawing *d = data;
    run *r = &d->runs[index];
    const ibl_splats splats = ibl_splats_slice(r->node->splats, r->first_splat, RUN_SPLATS);
    r->ellipse_count =
        ibl_project_splats(&splats, r->node->world, d->view, d->ellipses + r->first_ellipse,
                           d->rows + r->first_ellipse);
    return IBL_OK;
}

/* Only counts if `entries` is NULL; otherwise it needs room for one more than it finds. */
static size_t find_in_band(const drawing *d, uint16_t top, entry *entries)
{
    const uint16_t bottom = top + IBL_SPLAT_TILE - 1;
    uint32_t count = 0;
    for (const run *r = d->runs; r < d->runs + d->run_count; r++) {
        const ibl_ellipse_rows *rows = d->rows + r->first_ellipse;
        const uint32_t first = r->first_ellipse, length = r->ellipse_count;
        for (uint32_t i = 0; i < length; i++) {
            if (entries)
                entries[count] = (entry){rows[i].order, first + i};
            count += (rows[i].top <= bottom) & (rows[i].bottom >= top);
        }
    }
    return count;
}

/* A stable radix sort. Returns whichever of the two arrays holds the result. */
static const entry *sort_entries(entry *entries, entry *spare, size_t count)
{
    for (unsigned shift = 0; shift < 32; shift += RADIX_BITS) {
        uint32_t starts[1 << RADIX_BITS] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(entries[i].order >> shift) % IBL_COUNT(starts)]++;
        for (uint32_t digit = 0, total = 0; digit < IBL_COUNT(starts); digit++) {
            total += starts[digit];
            starts[digit] = total - starts[digit];
        }
        for (size_t i = 0; i < count; i++)
            spare[starts[(entries[i].order >> shift) % IBL_COUNT(starts)]++] = entries[i];
        entry *sorted = spare;
        spare = entries;
        entries = sorted;
    }
    return entries;
}

/* An edge may cover part of a pixel but miss its centre; a neighbour then knows how deep it is. */
static float surface_depth(const drawing *d, uint32_t x, uint32_t y)
{
    const size_t width = d->view->width;
    float depth = d->canvas->depth[y * width + x];
    if (depth < INFINITY || d->canvas->color[y * width + x][3] == 0)
        return depth;
    for (uint32_t row = y ? y - 1 : 0; row < IBL_MIN(y + 2, d->view->height); row++)
        for (uint32_t column = x ? x - 1 : 0; column < IBL_MIN(x + 2, width); column++)
            depth = at_most(d->canvas->depth[row * width + column], depth);
    return depth;
}

/* Pixels past the picture's edge start opaque. */
static void begin_tile(const drawing *d, ibl_splat_tile *tile, uint32_t left, uint32_t top)
{
    *tile = (ibl_splat_tile){.unfilled = UINT64_MAX, .left = (int)left, .top = (int)top};
    for (uint32_t y = 0; y < IBL_MIN(IBL_SPLAT_TILE, d->view->height - top); y++)
        for (uint32_t x = 0; x < IBL_MIN(IBL_SPLAT_TILE, d->view->width - left); x++) {
            ibl_patch *patch = &tile->patches[y / IBL_PATCH][x / IBL_PATCH];
            const uint32_t i = y % IBL_PATCH * IBL_PATCH + x % IBL_PATCH;
            patch->clear[i] = patch->clear_before[i] = 1;
            patch->depth[i] = surface_depth(d, left + x, top + y);
            patch->open[i] = 1 - d->canvas->color[(size_t)(top + y) * d->view->width + left + x][3];
        }
}

/* Splats are blended as they were trained, in sRGB; only their sum is made linear. */
static float4 composite(const ibl_patch *patch, uint32_t i, float4 surface)
{
    const float past_all = patch->clear[i] * patch->open[i];
    const float coverage = 1 - past_all - patch->clear_before[i] * surface[3];
    if (patch->clear[i] == 1)
        return surface;
    float4 color = with_alpha(surface * patch->clear_before[i], 1 - past_all);
    for (int c = 0; c < 3 && coverage > 1e-5f; c++)
        color[c] += ibl_srgb_to_linear(patch->color[c][i] / coverage) * coverage;
    return color;
}

static void end_tile(const drawing *d, const ibl_splat_tile *tile)
{
    const uint32_t left = (uint32_t)tile->left, top = (uint32_t)tile->top;
    for (uint32_t y = 0; y < IBL_MIN(IBL_SPLAT_TILE, d->view->height - top); y++) {
        float4 *row = d->canvas->color + (size_t)(top + y) * d->view->width + left;
        for (uint32_t x = 0; x < IBL_MIN(IBL_SPLAT_TILE, d->view->width - left); x++)
            row[x] = composite(&tile->patches[y / IBL_PATCH][x / IBL_PATCH],
                               y % IBL_PATCH * IBL_PATCH + x % IBL_PATCH, row[x]);
    }
}

/* Returns whether any tile is still unfilled. */
static bool blend_batch(const drawing *d, const entry *entries, size_t count, batch *b,
                        ibl_splat_tile *tiles)
{
    for (size_t i = 0; i < count; i++) {
        b->ellipses[i] = d->ellipses[entries[i].ellipse];
        b->rows[i] = d->rows[entries[i].ellipse];
        b->first_tiles[i] = b->ellipses[i].left / IBL_SPLAT_TILE;
        b->last_tiles[i] = b->ellipses[i].right / IBL_SPLAT_TILE;
    }
    bool unfilled = false;
    for (uint32_t t = 0; t < d->tiles_across; t++) {
        size_t chosen = 0;
        for (size_t i = 0; i < count && tiles[t].unfilled; i++) {
            b->chosen[chosen] = (uint16_t)i;
            chosen += (b->first_tiles[i] <= t) & (b->last_tiles[i] >= t);
        }
        IBL_DISPATCH(d->context, ibl_blend_ellipses)
        (&tiles[t], b->ellipses, b->rows, b->chosen, chosen);
        unfilled |= tiles[t].unfilled != 0;
    }
    return unfilled;
}

static ibl_status draw_band(void *data, size_t index, uint32_t worker)
{
    const drawing *d = data;
    const uint16_t top = (uint16_t)(index * IBL_SPLAT_TILE);
    const size_t count = find_in_band(d, top, NULL);
    if (count == 0)
        return IBL_OK;
    entry *entries = ibl_alloc(d->context, count, 2 * sizeof *entries);
    if (!entries)
        return IBL_ERROR_MEMORY;
    (void)find_in_band(d, top, entries);
    const entry *sorted = sort_entries(entries, entries + count, count);

    ibl_splat_tile *tiles = d->tiles + (size_t)worker * d->tiles_across;
    for (uint32_t t = 0; t < d->tiles_across; t++)
        begin_tile(d, &tiles[t], t * IBL_SPLAT_TILE, top);
    for (size_t first = 0; first < count; first += BATCH)
        if (!blend_batch(d, sorted + first, IBL_MIN(BATCH, count - first), &d->batches[worker],
                         tiles))
            break;
    for (uint32_t t = 0; t < d->tiles_across; t++)
        end_tile(d, &tiles[t]);
    ibl_free(d->context, entries);
    return IBL_OK;
}

/* Only counts while there is no room for the runs. Returns the number of splats. */
static uint64_t list_runs(const ibl_scene *scene, drawing *d)
{
    uint64_t total = 0;
    d->run_count = 0;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const ibl_scene_node *node = scene->nodes[i];
        const uint32_t count = node->splats ? node->splats->count : 0;
        for (uint32_t first = 0; first < count; first += RUN_SPLATS, d->run_count++)
            if (d->runs)
                d->runs[d->run_count] = (run){node, first, (uint32_t)total + first, 0};
        total += count;
    }
    return total;
}

ibl_status ibl_draw_splats(ibl_context *context, const ibl_scene *scene, const ibl_view *view,
                           const ibl_canvas *canvas)
{
    drawing d = {context, view, canvas, .tiles_across = IBL_DIV_UP(view->width, IBL_SPLAT_TILE)};
    const uint64_t total = list_runs(scene, &d);
    if (total > UINT32_MAX)
        return ibl_fail(context, IBL_ERROR_LIMIT, "the scene draws more than 2^32 splats");
    const ibl_loop projecting = {project_run, &d, .count = d.run_count};
    const ibl_loop blending = {draw_band, &d, IBL_DIV_UP(view->height, IBL_SPLAT_TILE),
                               .stage = "splats"};
    const size_t workers = ibl_loop_workers(context, &blending);
    d.runs = ibl_alloc(context, d.run_count, sizeof *d.runs);
    d.ellipses = ibl_alloc(context, (size_t)total, sizeof *d.ellipses);
    d.rows = ibl_alloc(context, (size_t)total, sizeof *d.rows);
    d.tiles = ibl_alloc(context, workers * d.tiles_across, sizeof *d.tiles);
    d.batches = ibl_alloc(context, workers, sizeof *d.batches);
    ibl_status status = IBL_ERROR_MEMORY;
    if (d.runs && d.ellipses && d.rows && d.tiles && d.batches) {
        (void)list_runs(scene, &d);
        status = ibl_run_loop(context, &projecting);
    }
    if (status == IBL_OK)
        status = ibl_run_loop(context, &blending);
    ibl_free(context, d.runs);
    ibl_free(context, d.ellipses);
    ibl_free(context, d.rows);
    ibl_free(context, d.tiles);
    ibl_free(context, d.batches);
    return status;
}
