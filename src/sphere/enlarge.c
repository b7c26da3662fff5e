/* Each quarter of a pixel is bilinear between four nodes: the pixel's centre, which has its value,
 * and the middles of two sides and a corner, which it shares with its neighbours. A shared node is
 * the mean of its pixels, each weighted by the solid angle that the node lights in that pixel, so
 * every pixel gives away exactly the flux that the others receive.
 *
 * That solid angle goes as the density about a third of the way from the node to the pixel's
 * centre, which makes a node about two thirds the plain mean and one third the mean by solid angle.
 */
#include "sphere/enlarge.h"

#include "base/simd.h"

#include <math.h>

#define COARSE_PIXEL 0.12 /* radians */

typedef struct enlargement enlargement;

typedef struct enlarged_rows {
    ibl_rows rows;
    const enlargement *image;
} enlarged_rows;

struct enlargement {
    ibl_sink sink;
    ibl_sink *next;
    ibl_grid source;
    uint32_t factors[2];
    /* [channel][face][row][column], with an apron of one pixel from beyond each face's edge. */
    float *pixels;
    size_t stride;
};

/* A row of nodes alternates between sides and centres of pixels. */
typedef struct node_row {
    float *sides, *centres;
} node_row;

typedef struct row_buffers {
    float *density[2], *mean, *flux, *line;
    node_row nodes[2][3]; /* through the pixels' centres, and along their nearer side */
    uint32_t held[2][3];  /* 1 + the face, and the two rows that each was made from */
    float floats[];
} row_buffers;

ibl_grid ibl_enlarged_grid(const ibl_grid *source, const uint32_t factors[2])
{
    return (ibl_grid){source->layout, source->width * factors[0], source->height * factors[1], 0};
}

/* Row 0 and column 0 are the apron's. */
static float *padded_row(const enlargement *image, int channel, uint32_t face, uint32_t row)
{
    const size_t plane = (size_t)channel * ibl_grid_faces(&image->source) + face;
    return image->pixels + (plane * (image->source.height + 2) + row) * image->stride;
}

static ibl_status keep_band(ibl_context *context, ibl_sink *sink, const ibl_scanned_band *band,
                            void *scratch)
{
    (void)context;
    (void)scratch;
    const enlargement *image = (const enlargement *)sink;
    for (int c = 0; c < 3; c++)
        for (uint32_t y = 0; y < band->pixels.row_count; y++)
            memcpy(padded_row(image, c, band->face, band->face_row + y + 1) + 1,
                   ibl_band_row(&band->pixels, c, y), band->pixels.width * sizeof(float));
    return IBL_OK;
}

/* Moves padded coordinates in the apron to the pixel that is there, and returns its face. A cube's
 * corners are not asked for. */
static uint32_t cross_edge(const ibl_grid *grid, uint32_t face, uint32_t *x, uint32_t *y)
{
    const uint32_t width = grid->width, height = grid->height;
    const uint32_t inner_x = IBL_MIN(IBL_MAX(*x, 1), width),
                   inner_y = IBL_MIN(IBL_MAX(*y, 1), height);
    if (grid->layout == IBL_LAYOUT_CUBE) {
        const double nudge = 0.501;
        double direction[3], column = 0, row = 0;
        ibl_grid_direction(grid, face, inner_x - 0.5 + nudge * ((double)*x - inner_x),
                           inner_y - 0.5 + nudge * ((double)*y - inner_y), direction);
        face = ibl_grid_locate(grid, direction, &column, &row);
        *x = (uint32_t)column + 1;
        *y = (uint32_t)row + 1;
    } else if (grid->layout == IBL_LAYOUT_PANORAMA) {
        *x = (*x + width - 1) % width + 1;
        *y = inner_y;
    } else {
        const bool crosses_x = *x != inner_x, crosses_y = *y != inner_y;
        *x = crosses_y ? width + 1 - inner_x : inner_x;
        *y = crosses_x ? height + 1 - inner_y : inner_y;
    }
    return face;
}

static void fill_apron(const enlargement *image, uint32_t face)
{
    const ibl_grid *grid = &image->source;
    const uint32_t right = grid->width + 1, bottom = grid->height + 1;
    const bool is_cube = grid->layout == IBL_LAYOUT_CUBE;
    for (uint32_t y = 0; y <= bottom; y++)
        for (uint32_t x = 0; x <= right; x += y % bottom ? right : 1) {
            if (is_cube && x % right == 0 && y % bottom == 0)
                continue;
            uint32_t from_x = x, from_y = y;
            const uint32_t from_face = cross_edge(grid, face, &from_x, &from_y);
            for (int c = 0; c < 3; c++)
                padded_row(image, c, face, y)[x] = padded_row(image, c, from_face, from_y)[from_x];
        }
    /* Three pixels meet at a cube's corner; their mean as a fourth leaves the node unchanged. */
    for (uint32_t corner = 0; is_cube && corner < 4; corner++)
        for (int c = 0; c < 3; c++) {
            float *outer = padded_row(image, c, face, corner & 2 ? bottom : 0);
            const float *inner = padded_row(image, c, face, corner & 2 ? bottom - 1 : 1);
            const uint32_t x = corner & 1 ? right : 0, inner_x = corner & 1 ? right - 1 : 1;
            outer[x] = (outer[inner_x] + inner[x] + inner[inner_x]) / 3;
        }
}

/* A pole is one node, which the whole of the nearest row shares. */
static void fill_pole(const enlargement *image, uint32_t apron, uint32_t row)
{
    const uint32_t width = image->source.width;
    for (int c = 0; c < 3; c++) {
        double sum = 0;
        for (uint32_t x = 1; x <= width; x++)
            sum += padded_row(image, c, 0, row)[x];
        for (uint32_t x = 0; x <= width + 1; x++)
            padded_row(image, c, 0, apron)[x] = (float)(sum / width);
    }
}

/* Proportional to solid angle. The apron mirrors the edge, as the neighbours beyond it do. */
static void measure_row(const ibl_grid *grid, uint32_t row, float *density)
{
    const float y = (float)IBL_MIN(IBL_MAX(row, 1), grid->height) - 0.5f;
    const float t = fabsf(2 * y / (float)grid->height - 1), step = 2.0f / (float)grid->width;
    const float ring = sinf((1 - t) * (float)(IBL_PI / 2));
    const int width = (int)grid->width;
    const ibl_layout layout = grid->layout;
    for (int x = 1; x <= width; x++) {
        const float s = fabsf(((float)x - 0.5f) * step - 1), height = 1 - s - t;
        const float folded = height < 0 ? height : 0, a = s + folded, b = t + folded;
        const float square =
            layout == IBL_LAYOUT_CUBE ? 1 + s * s + t * t : a * a + b * b + height * height;
        density[x] = layout == IBL_LAYOUT_PANORAMA ? ring : 1 / (square * sqrtf(square));
    }
    density[0] = density[1];
    density[grid->width + 1] = density[grid->width];
}

/* Exactly where "a third of the way" is, given that the parts of a pixel sample their centres. */
static float weighted_part(uint32_t factor)
{
    return (1 + (factor % 2 ? 0 : 2 / ((float)factor * (float)factor))) / 3;
}

static void blend_rows(const enlargement *image, const float *restrict a, const float *restrict b,
                       const row_buffers *buffers, node_row nodes)
{
    const float *restrict density_a = buffers->density[0], *restrict density_b =
                                                               buffers->density[1];
    float *restrict mean = buffers->mean, *restrict flux = buffers->flux;
    const size_t width = image->source.width;
    const float weighted = weighted_part(image->factors[1]), plain = 1 - weighted;
    for (size_t x = 0; x < width + 2; x++) {
        mean[x] = 0.5f * (a[x] + b[x]);
        flux[x] = a[x] * density_a[x] + b[x] * density_b[x];
    }
    for (size_t x = 0; x <= width; x++) {
        const float left = density_a[x] + density_b[x];
        const float right = density_a[x + 1] + density_b[x + 1];
        nodes.sides[x] = plain / 2 * (mean[x] + mean[x + 1]) +
                         weighted * (flux[x] + flux[x + 1]) / (left + right);
        nodes.centres[x] = plain * mean[x + 1] + weighted * flux[x + 1] / right;
    }
}

/* The nodes between two padded rows, which may be the same. */
static void find_nodes(const enlargement *image, row_buffers *buffers, int slot, uint32_t face,
                       uint32_t a, uint32_t b)
{
    const uint32_t wanted[3] = {face + 1, IBL_MIN(a, b), IBL_MAX(a, b)};
    if (memcmp(buffers->held[slot], wanted, sizeof wanted) == 0)
        return;
    memcpy(buffers->held[slot], wanted, sizeof wanted);
    for (int i = 0; i < 2; i++)
        measure_row(&image->source, wanted[1 + i], buffers->density[i]);
    for (int c = 0; c < 3; c++)
        blend_rows(image, padded_row(image, c, face, wanted[1]),
                   padded_row(image, c, face, wanted[2]), buffers, buffers->nodes[slot][c]);
}

/* From -1 to 1 across a pixel, at the centre of each part. */
static float part_offset(uint32_t part, uint32_t factor)
{
    return (float)(2 * part + 1) / (float)factor - 1;
}

/* Whole vectors are stored, and the parts are taken from last to first, so that a store's excess
 * is later overwritten. */
static void expand_line(const enlargement *image, const row_buffers *buffers, int channel,
                        float toward_side)
{
    const size_t width = image->source.width, factor = image->factors[0];
    const node_row middle = buffers->nodes[0][channel], side = buffers->nodes[1][channel];
    float *restrict sides = buffers->mean, *restrict centres = buffers->flux;
    for (size_t x = 0; x <= width; x++) {
        sides[x] = (1 - toward_side) * middle.sides[x] + toward_side * side.sides[x];
        centres[x] = (1 - toward_side) * middle.centres[x] + toward_side * side.centres[x];
    }
    for (size_t part = IBL_ROUND_UP(factor, IBL_LANES); part > 0;) {
        part -= IBL_LANES;
        const vfloat offset = (2 * (vlane_indices() + (float)part) + 1) / (float)factor - 1;
        const vfloat left = vmax(-offset, vsplat(0)), right = vmax(offset, vsplat(0));
        const vfloat centre = 1.0f - left - right;
        for (size_t x = 0; x < width; x++)
            vstore(buffers->line + x * factor + part,
                   left * sides[x] + centre * centres[x] + right * sides[x + 1]);
    }
}

static row_buffers *alloc_buffers(ibl_context *context, const enlargement *image)
{
    const size_t stride = image->stride, line = stride * image->factors[0] + IBL_LANES;
    row_buffers *buffers =
        ibl_alloc_zeroed(context, 1, sizeof *buffers + (16 * stride + line) * sizeof(float));
    if (!buffers)
        return NULL;
    float *next = buffers->floats;
    for (int slot = 0; slot < 2; slot++) {
        buffers->density[slot] = next;
        next += stride;
        for (int c = 0; c < 3; c++, next += 2 * stride)
            buffers->nodes[slot][c] = (node_row){next, next + stride};
    }
    buffers->mean = next;
    buffers->flux = next + stride;
    buffers->line = next + 2 * stride;
    return buffers;
}

static ibl_status read_rows(ibl_context *context, ibl_rows *rows, void **cursor,
                            const ibl_band *band)
{
    const enlargement *image = ((const enlarged_rows *)rows)->image;
    if (!*cursor)
        *cursor = alloc_buffers(context, image);
    row_buffers *buffers = *cursor;
    if (!buffers)
        return IBL_ERROR_MEMORY;
    const uint32_t factor = image->factors[1], height = image->source.height;
    for (uint32_t y = 0; y < band->row_count; y++) {
        const uint32_t source_row = (band->first_row + y) / factor;
        const uint32_t face = source_row / height, row = source_row % height + 1;
        const float offset = part_offset((band->first_row + y) % factor, factor);
        find_nodes(image, buffers, 0, face, row, row);
        const uint32_t other = offset < 0 ? row - 1 : row + 1;
        const bool is_pole =
            image->source.layout == IBL_LAYOUT_PANORAMA && other % (height + 1) == 0;
        find_nodes(image, buffers, 1, face, is_pole ? other : row, other);
        for (int c = 0; c < 3; c++) {
            expand_line(image, buffers, c, fabsf(offset));
            memcpy(ibl_band_row(band, c, y), buffers->line, rows->width * sizeof(float));
        }
    }
    return IBL_OK;
}

/* The weights of the nodes take solid angle to be linear across a pixel, which loses up to 1% of
 * a very coarse image's energy. A gain gives it back. */
static ibl_status restore_energy(ibl_context *context, const enlargement *image,
                                 const ibl_environment *enlarged)
{
    const ibl_grid *grid = &image->source;
    const uint32_t faces = ibl_grid_faces(grid);
    ibl_summary summary;
    IBL_TRY(ibl_scan(context, enlarged, NULL, 0, &summary));
    for (int c = 0; c < 3; c++) {
        double mean = 0;
        for (uint32_t row = 0; row < faces * grid->height; row++)
            for (uint32_t x = 0, y = row % grid->height; x < grid->width; x++)
                mean += padded_row(image, c, row / grid->height, y + 1)[x + 1] *
                        ibl_grid_solid_angle(grid, x, y) / (4 * IBL_PI);
        const double gain = summary.mean[c] > 0 ? mean / summary.mean[c] : 1;
        float *plane = padded_row(image, c, 0, 0);
        for (size_t i = 0; i < (size_t)faces * (grid->height + 2) * image->stride; i++)
            plane[i] = (float)(plane[i] * gain);
    }
    return IBL_OK;
}

static ibl_status finish(ibl_context *context, ibl_sink *sink)
{
    const enlargement *image = (const enlargement *)sink;
    const ibl_grid grid = ibl_enlarged_grid(&image->source, image->factors);
    for (uint32_t face = 0; face < ibl_grid_faces(&grid); face++)
        fill_apron(image, face);
    if (grid.layout == IBL_LAYOUT_PANORAMA) {
        fill_pole(image, 0, 1);
        fill_pole(image, image->source.height + 1, image->source.height);
    }
    enlarged_rows rows = {
        {.width = grid.width, .height = grid.height * ibl_grid_faces(&grid), .read = read_rows},
        image};
    const ibl_environment enlarged = {.rows = &rows.rows, .grid = grid, .gain = 1};
    if (ibl_grid_pitch(&image->source) > COARSE_PIXEL)
        IBL_TRY(restore_energy(context, image, &enlarged));
    return ibl_scan(context, &enlarged, &image->next, 1, NULL);
}

static void destroy(ibl_context *context, ibl_sink *sink)
{
    enlargement *image = (enlargement *)sink;
    image->next->destroy(context, image->next);
    ibl_free(context, image->pixels);
    ibl_free(context, image);
}

ibl_status ibl_enlarge_sink(ibl_context *context, const ibl_grid *source, const uint32_t factors[2],
                            ibl_sink *next, ibl_sink **sink)
{
    enlargement *image = ibl_alloc(context, 1, sizeof *image);
    if (!image) {
        next->destroy(context, next);
        return IBL_ERROR_MEMORY;
    }
    const size_t stride = (size_t)source->width + 2;
    const size_t rows = (size_t)ibl_grid_faces(source) * (source->height + 2);
    *image = (enlargement){
        .sink = {.consume = keep_band, .finish = finish, .destroy = destroy},
        .next = next,
        .source = *source,
        .factors = {factors[0], factors[1]},
        .pixels = ibl_alloc(context, 3 * rows, stride * sizeof(float)),
        .stride = stride,
    };
    if (!image->pixels) {
        destroy(context, &image->sink);
        return IBL_ERROR_MEMORY;
    }
    *sink = &image->sink;
    return IBL_OK;
}
