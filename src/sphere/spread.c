/* Each patch of texels over the ceiling pools its excess, which then fills rings of texels around
 * it. A patch that a ring meets joins the pool, so the work grows only with the area filled. */
#include "sphere/spread.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct texel {
    uint32_t face, x, y;
} texel;

typedef struct flood {
    ibl_context *context;
    const ibl_grid *grid;
    ibl_spread_faces *faces;
    float ceiling;
    uint8_t *reached; /* a bit for each texel: it is in the queue */
    texel *queue;
    size_t count, capacity;
    double pool[3]; /* flux that has no place yet */
} flood;

static size_t face_texels(const ibl_grid *grid)
{
    return (size_t)grid->width * grid->height;
}

static size_t offset_in_face(const flood *f, texel at)
{
    return (size_t)at.y * f->grid->width + at.x;
}

static const float *value_at(const flood *f, texel at)
{
    const ibl_spread_faces *faces = f->faces;
    const bool is_copied = at.y >= faces->top[at.face] && at.y < faces->bottom[at.face];
    return (is_copied ? faces->changed[at.face] : faces->original[at.face]) +
           4 * offset_in_face(f, at);
}

void ibl_spread_copy_rows(ibl_spread_faces *faces, uint32_t face, uint32_t width, uint32_t top,
                          uint32_t bottom)
{
    const size_t row = 4 * (size_t)width;
    while (faces->top[face] > top || faces->bottom[face] < bottom) {
        const size_t y = faces->top[face] > top ? --faces->top[face] : faces->bottom[face]++;
        memcpy(faces->changed[face] + y * row, faces->original[face] + y * row,
               row * sizeof(float));
    }
}

/* NULL if memory runs out. */
static float *writable_at(const flood *f, texel at)
{
    float **changed = &f->faces->changed[at.face];
    if (!*changed) {
        *changed = ibl_alloc(f->context, face_texels(f->grid), 4 * sizeof(float));
        if (!*changed)
            return NULL;
        f->faces->top[at.face] = f->faces->bottom[at.face] = at.y;
    }
    ibl_spread_copy_rows(f->faces, at.face, f->grid->width, at.y, at.y + 1);
    return *changed + 4 * offset_in_face(f, at);
}

static bool is_over(const float *rgb, float ceiling)
{
    return (rgb[0] > ceiling) | (rgb[1] > ceiling) | (rgb[2] > ceiling);
}

static float finite_light(float value)
{
    return value > 0 ? IBL_MIN(value, FLT_MAX) : 0;
}

static double solid_angle(const flood *f, texel at)
{
    return f->grid->layout == IBL_LAYOUT_FLAT ? 1 : ibl_grid_solid_angle(f->grid, at.x, at.y);
}

static bool is_inside(const ibl_grid *grid, int64_t x, int64_t y)
{
    return x >= grid->border && y >= grid->border && x < grid->width - grid->border &&
           y < grid->height - grid->border;
}

static uint32_t clamp_inside(double position, uint32_t side, uint32_t border)
{
    return (uint32_t)fmin(fmax(position, border), side - border - 1);
}

/* The texel that covers (x, y), which may lie just past an edge of the face. */
static texel wrap(const ibl_grid *grid, uint32_t face, int64_t x, int64_t y)
{
    if (is_inside(grid, x, y))
        return (texel){face, (uint32_t)x, (uint32_t)y};
    double u = (double)x + 0.5, v = (double)y + 0.5;
    if (grid->layout == IBL_LAYOUT_OCTAHEDRAL) { /* each edge meets itself, reversed */
        u = y < 0 || y >= grid->height ? grid->width - u : u;
        v = x < 0 || x >= grid->width ? grid->height - v : v;
    } else if (grid->layout != IBL_LAYOUT_FLAT) {
        double direction[3];
        ibl_grid_direction(grid, face, u, v, direction);
        face = ibl_grid_locate(grid, direction, &u, &v);
    }
    return (texel){face, clamp_inside(u, grid->width, grid->border),
                   clamp_inside(v, grid->height, grid->border)};
}

/* Flips the texel's mark if it is not already `reached`, and says whether it did. */
static bool mark(flood *f, texel at, bool reached)
{
    const size_t index = at.face * face_texels(f->grid) + offset_in_face(f, at);
    if ((f->reached[index / 8] >> index % 8 & 1) == reached)
        return false;
    f->reached[index / 8] ^= 1 << index % 8;
    return true;
}

static ibl_status enqueue(flood *f, texel at)
{
    if (!mark(f, at, true))
        return IBL_OK;
    texel *queue = ibl_grow(f->context, f->queue, &f->capacity, f->count + 1, sizeof *queue);
    if (!queue)
        return IBL_ERROR_MEMORY;
    f->queue = queue;
    queue[f->count++] = at;
    return IBL_OK;
}

static ibl_status enqueue_neighbours(flood *f, texel at, bool diagonals, bool only_over)
{
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            if (dx && dy && !diagonals)
                continue;
            const texel next = wrap(f->grid, at.face, (int64_t)at.x + dx, (int64_t)at.y + dy);
            if (!only_over || is_over(value_at(f, next), f->ceiling))
                IBL_TRY(enqueue(f, next));
        }
    }
    return IBL_OK;
}

/* Pools the excess of the queue's texels from `first` on, and of all the patches that they are in.
 */
static ibl_status drain_patches(flood *f, size_t first)
{
    for (size_t i = first; i < f->count; i++) {
        const texel at = f->queue[i];
        if (!is_over(value_at(f, at), f->ceiling))
            continue;
        float *rgb = writable_at(f, at);
        if (!rgb)
            return IBL_ERROR_MEMORY;
        const double largest = finite_light(fmaxf(rgb[0], fmaxf(rgb[1], rgb[2])));
        const double weight = solid_angle(f, at);
        for (int c = 0; c < 3; c++) {
            const double value = finite_light(rgb[c]);
            rgb[c] = (float)(value / largest * f->ceiling);
            f->pool[c] += (value - rgb[c]) * weight;
        }
        IBL_TRY(enqueue_neighbours(f, at, true, true));
    }
    return IBL_OK;
}

/* How many times the pool's flux, taken as a radiance, fits on top of a texel. */
static double room_at(const flood *f, texel at)
{
    double room = DBL_MAX;
    for (int c = 0; c < 3; c++)
        if (f->pool[c] > 0)
            room = fmin(room, (f->ceiling - finite_light(value_at(f, at)[c])) / f->pool[c]);
    return room;
}

static bool has_excess(const flood *f)
{
    return f->pool[0] + f->pool[1] + f->pool[2] > 0;
}

/* Fills the ring that starts at `first` in the queue, evenly if it has more room than is needed. */
static ibl_status pour(flood *f, size_t first)
{
    double share = 0; /* of the pool that the ring can take */
    for (size_t i = first; i < f->count; i++)
        share += room_at(f, f->queue[i]) * solid_angle(f, f->queue[i]);
    for (size_t i = first; i < f->count; i++) {
        const double added = room_at(f, f->queue[i]) / fmax(share, 1);
        float *rgb = writable_at(f, f->queue[i]);
        if (!rgb)
            return IBL_ERROR_MEMORY;
        for (int c = 0; c < 3; c++)
            rgb[c] = fminf((float)(finite_light(rgb[c]) + added * f->pool[c]), f->ceiling);
    }
    for (int c = 0; c < 3; c++)
        f->pool[c] *= fmax(1 - share, 0);
    return IBL_OK;
}

static ibl_status spread_from(flood *f, texel start)
{
    IBL_TRY(enqueue(f, start));
    IBL_TRY(drain_patches(f, 0));
    /* Taking diagonals in every other ring grows an octagon, which is close to a disc. */
    bool diagonals = false;
    for (size_t inner = 0; inner < f->count && has_excess(f); diagonals = !diagonals) {
        const size_t ring = f->count;
        for (; inner < ring; inner++)
            IBL_TRY(enqueue_neighbours(f, f->queue[inner], diagonals, false));
        IBL_TRY(drain_patches(f, ring));
        IBL_TRY(pour(f, ring));
    }
    for (; f->count > 0; f->count--)
        (void)mark(f, f->queue[f->count - 1], false);
    return IBL_OK;
}

bool ibl_any_over(const float *values, size_t count, float ceiling)
{
    int over = 0;
    for (size_t i = 0; i < count; i++)
        over |= values[i] > ceiling;
    return over;
}

static ibl_status spread_all(flood *f)
{
    const ibl_grid *grid = f->grid;
    for (texel at = {0}; at.face < ibl_grid_faces(grid); at.face++) {
        for (at.y = 0; at.y < grid->height; at.y++) {
            at.x = 0;
            if (!ibl_any_over(value_at(f, at), 4 * (size_t)grid->width, f->ceiling))
                continue;
            for (; at.x < grid->width; at.x++)
                if (is_inside(grid, at.x, at.y) && is_over(value_at(f, at), f->ceiling))
                    IBL_TRY(spread_from(f, at));
        }
    }
    return IBL_OK;
}

/* A border shows the next face, so near a filled patch it must show what is there now. */
static ibl_status refresh_borders(const flood *f)
{
    const ibl_grid *grid = f->grid;
    for (texel at = {0}; at.face < ibl_grid_faces(grid); at.face++) {
        for (at.y = 0; at.y < grid->height; at.y++) {
            for (at.x = 0; at.x < grid->width; at.x++) {
                if (is_inside(grid, at.x, at.y))
                    continue;
                const float *shown = value_at(f, wrap(grid, at.face, at.x, at.y));
                if (!is_over(value_at(f, at), f->ceiling) && !is_over(shown, f->ceiling / 2))
                    continue;
                float *rgb = writable_at(f, at);
                if (!rgb)
                    return IBL_ERROR_MEMORY;
                memcpy(rgb, shown, 3 * sizeof *rgb);
            }
        }
    }
    return IBL_OK;
}

ibl_status ibl_spread_excess(ibl_context *context, const ibl_grid *grid, float ceiling,
                             ibl_spread_faces *faces)
{
    flood f = {.context = context, .grid = grid, .faces = faces, .ceiling = ceiling};
    f.reached = ibl_alloc_zeroed(context, IBL_DIV_UP(ibl_grid_texels(grid), 8), 1);
    ibl_status status = f.reached ? spread_all(&f) : IBL_ERROR_MEMORY;
    if (status == IBL_OK && grid->border && f.queue)
        status = refresh_borders(&f);
    ibl_free(context, f.reached);
    ibl_free(context, f.queue);
    return status;
}

ibl_status ibl_spread_excess_in_place(ibl_context *context, const ibl_grid *grid, float ceiling,
                                      float *texels)
{
    ibl_spread_faces faces = {0};
    for (size_t face = 0; face < ibl_grid_faces(grid); face++) {
        faces.original[face] = faces.changed[face] = texels + 4 * face * face_texels(grid);
        faces.bottom[face] = grid->height;
    }
    return ibl_spread_excess(context, grid, ceiling, &faces);
}
