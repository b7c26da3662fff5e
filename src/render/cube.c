#include "render/cube.h"

#include "base/parallel.h"
#include "render/distribution.h"

/* Of the guides. */
#define ROW_STEPS 4096
#define COLUMN_STEPS 32

/* A point of a face; s and t are those of sphere/grid.h. */
typedef struct face_point {
    uint32_t face;
    float s, t;
} face_point;

/* The texel up and to the left of a point, and how far the point is toward the next ones. */
typedef struct cell {
    const float4 *corner;
    float across, down;
} cell;

static ptrdiff_t row_stride(const ibl_cube *cube)
{
    return (ptrdiff_t)cube->size + 2 * IBL_CUBE_BORDER;
}

static float4 *texel_at(const ibl_cube *cube, uint32_t face, int x, int y)
{
    const ptrdiff_t stride = row_stride(cube);
    return cube->texels + ((ptrdiff_t)face * stride + y + IBL_CUBE_BORDER) * stride + x +
           IBL_CUBE_BORDER;
}

ibl_status ibl_request_cube(ibl_context *context, ibl_lobe lobe, float roughness, uint32_t size,
                            ibl_cube *cube, ibl_level_request *request)
{
    const uint32_t side = size + 2 * IBL_CUBE_BORDER;
    const ibl_grid bordered = {IBL_LAYOUT_CUBE, side, side, IBL_CUBE_BORDER};
    *cube = (ibl_cube){.texels = ibl_alloc(context, ibl_grid_texels(&bordered), sizeof(float4)),
                       .size = size,
                       .lacks_border = roughness == 0};
    /* A panorama is resampled to a plain cube several times faster. */
    const ibl_grid grid = cube->lacks_border ? ibl_grid_of_size(IBL_LAYOUT_CUBE, size) : bordered;
    *request = (ibl_level_request){
        .lobe = lobe, .roughness = roughness, .grid = grid, .texels = (float *)cube->texels};
    return cube->texels ? IBL_OK : IBL_ERROR_MEMORY;
}

void ibl_cube_free(ibl_context *context, ibl_cube *cube)
{
    ibl_free(context, cube->texels);
    ibl_free(context, cube->row_totals);
    ibl_free(context, cube->row_guide);
    *cube = (ibl_cube){0};
}

/* The faces' axes are those of ibl_cube_axes. */
IBL_INLINE face_point locate(float4 direction)
{
    const float x = direction[0], y = direction[1], z = direction[2];
    const float depth = at_least(at_least(fabsf(x), fabsf(y)), fabsf(z));
    const face_point scaled = depth == fabsf(x)   ? (face_point){x < 0, x < 0 ? z : -z, -y}
                              : depth == fabsf(y) ? (face_point){2 + (y < 0), x, y < 0 ? -z : z}
                                                  : (face_point){4 + (z < 0), z < 0 ? -x : x, -y};
    return (face_point){scaled.face, clampf(scaled.s / depth, -1, 1),
                        clampf(scaled.t / depth, -1, 1)};
}

static float to_texels(const ibl_cube *cube, float coordinate)
{
    return (coordinate + 1) * 0.5f * (float)cube->size;
}

static float to_coordinate(const ibl_cube *cube, float texels)
{
    return 2 * texels / (float)cube->size - 1;
}

static float4 direction_of(face_point point)
{
    const float(*axes)[3] = ibl_cube_axes[point.face];
    return load3(axes[0]) * point.s + load3(axes[1]) * point.t + load3(axes[2]);
}

IBL_INLINE cell find_cell(const ibl_cube *cube, face_point point)
{
    const float x = to_texels(cube, point.s) + 0.5f, y = to_texels(cube, point.t) + 0.5f;
    return (cell){texel_at(cube, point.face, (int)x - 1, (int)y - 1), x - (float)(int)x,
                  y - (float)(int)y};
}

IBL_INLINE float4 read_point(const ibl_cube *cube, face_point point)
{
    if (!cube->texels)
        return splat4(0);
    const cell c = find_cell(cube, point);
    const float4 *below = c.corner + row_stride(cube);
    return mix4(mix4(c.corner[0], c.corner[1], c.across), mix4(below[0], below[1], c.across),
                c.down);
}

static void fill_border_texel(const ibl_cube *cube, uint32_t face, int x, int y)
{
    face_point point = locate(direction_of((face_point){face, to_coordinate(cube, (float)x + 0.5f),
                                                        to_coordinate(cube, (float)y + 0.5f)}));
    const float inmost = 1 - 1.01f / (float)cube->size; /* so that no border is read */
    point.s = clampf(point.s, -inmost, inmost);
    point.t = clampf(point.t, -inmost, inmost);
    *texel_at(cube, face, x, y) = read_point(cube, point);
}

void ibl_complete_cube(ibl_cube *cube)
{
    if (!cube->lacks_border)
        return;
    cube->lacks_border = false;
    const int size = (int)cube->size, end = size + IBL_CUBE_BORDER;
    for (int row = 6 * size - 1; row >= 0; row--)
        memmove(texel_at(cube, row / size, 0, row % size), cube->texels + (ptrdiff_t)row * size,
                size * sizeof(float4));
    for (uint32_t face = 0; face < 6; face++)
        for (int y = -IBL_CUBE_BORDER; y < end; y++)
            for (int x = -IBL_CUBE_BORDER; x < end;
                 x += x == -1 && y >= 0 && y < size ? size + 1 : 1)
                fill_border_texel(cube, face, x, y);
}

float4 ibl_read_cube(const ibl_cube *cube, float4 direction)
{
    return read_point(cube, locate(direction));
}

float4 ibl_read_between_cubes(const ibl_cube cubes[2], float4 direction, float blend)
{
    const face_point point = locate(direction);
    return mix4(read_point(&cubes[0], point), read_point(&cubes[1], point), blend);
}

static float4 spline_weights(float t)
{
    const float4 cubic = {-1, 3, -3, 1}, quadratic = {3, -6, 3, 0}, linear = {-3, 0, 3, 0};
    return (((cubic * t + quadratic) * t + linear) * t + (float4){1, 4, 1, 0}) * (1.0f / 6);
}

/* Of the texels from x - 1 and y - 1 on. */
IBL_INLINE float4 weighted_sum(const ibl_cube *cube, const float4 *texel, float4 across,
                               float4 down)
{
    float4 sum = {0};
    for (int y = 0; y < 4; y++) {
        const float4 *row = texel + (y - 1) * row_stride(cube);
        sum +=
            (row[-1] * across[0] + row[0] * across[1] + row[1] * across[2] + row[2] * across[3]) *
            down[y];
    }
    return sum;
}

float4 ibl_read_cube_smoothly(const ibl_cube *cube, float4 direction)
{
    const cell c = find_cell(cube, locate(direction));
    return weighted_sum(cube, c.corner, spline_weights(c.across), spline_weights(c.down));
}

/* Area on the face per steradian. */
static float stretch(float s, float t)
{
    const float squared = 1 + s * s + t * t;
    return squared * sqrtf(squared);
}

static uint16_t *column_guide(const ibl_cube *cube, size_t row)
{
    return cube->row_guide + ROW_STEPS + 1 + row * (COLUMN_STEPS + 1);
}

/* A texel's weight is the mean of bilinear lookups within it, so a sun's fringe is sampled too. */
static ibl_status weigh_row(void *data, size_t row, uint32_t worker)
{
    (void)worker;
    const ibl_cube *cube = data;
    const float4 tent = {0.125f, 0.75f, 0.125f, 0};
    const int y = (int)(row % cube->size);
    const float4 *texels = texel_at(cube, (uint32_t)(row / cube->size), 0, y);
    const float t = to_coordinate(cube, (float)y + 0.5f);
    float *weights = cube->column_totals + row * cube->size;
    for (uint32_t x = 0; x < cube->size; x++)
        weights[x] = largest3(weighted_sum(cube, texels + x, tent, tent)) /
                     stretch(to_coordinate(cube, (float)x + 0.5f), t);
    cube->row_totals[row] = (float)(ibl_accumulate_weights(weights, cube->size) / cube->size);
    ibl_make_guide(weights, cube->size, COLUMN_STEPS, column_guide(cube, row));
    return IBL_OK;
}

ibl_status ibl_prepare_cube_sampling(ibl_context *context, ibl_cube *cube)
{
    if (!cube->texels)
        return IBL_OK;
    const size_t rows = 6 * (size_t)cube->size;
    cube->row_totals = ibl_alloc(context, rows * (1 + cube->size), sizeof(float));
    cube->row_guide =
        ibl_alloc(context, ROW_STEPS + 1 + rows * (COLUMN_STEPS + 1), sizeof(uint16_t));
    if (!cube->row_totals || !cube->row_guide)
        return IBL_ERROR_MEMORY;
    cube->column_totals = cube->row_totals + rows;
    IBL_TRY(ibl_run_loop(context, &(ibl_loop){.task = weigh_row, .data = cube, .count = rows}));
    if (ibl_accumulate_weights(cube->row_totals, rows) == 0)
        ibl_cube_free(context, cube);
    else
        ibl_make_guide(cube->row_totals, (uint32_t)rows, ROW_STEPS, cube->row_guide);
    return IBL_OK;
}

static float density_in_texel(const ibl_cube *cube, uint32_t row, uint32_t column, float s, float t)
{
    const float chance = ibl_item_chance(cube->row_totals, row) *
                         ibl_item_chance(cube->column_totals + (size_t)row * cube->size, column);
    return chance * square(0.5f * (float)cube->size) * stretch(s, t);
}

float4 ibl_sample_cube(const ibl_cube *cube, ibl_pair pair, float *density)
{
    const uint32_t row = ibl_choose_guided(cube->row_totals, cube->row_guide, ROW_STEPS, &pair.v);
    const uint32_t face = row / IBL_MAX(cube->size, 1);
    const float *totals = cube->column_totals + (size_t)row * cube->size;
    const uint32_t column =
        ibl_choose_guided(totals, column_guide(cube, row), COLUMN_STEPS, &pair.u);
    const float s = to_coordinate(cube, (float)column + pair.u);
    const float t = to_coordinate(cube, (float)(row - face * cube->size) + pair.v);
    *density = density_in_texel(cube, row, column, s, t);
    return normalize3(direction_of((face_point){face, s, t}));
}

float ibl_cube_density(const ibl_cube *cube, float4 direction)
{
    if (!cube->row_totals)
        return 0;
    const face_point point = locate(direction);
    const uint32_t x = IBL_MIN((uint32_t)to_texels(cube, point.s), cube->size - 1);
    const uint32_t y = IBL_MIN((uint32_t)to_texels(cube, point.t), cube->size - 1);
    return density_in_texel(cube, point.face * cube->size + y, x, point.s, point.t);
}
