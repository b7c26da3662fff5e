/* Nodes straight from square blocks of a panorama's or a cube's pixels, for blocks far smaller than
 * any lobe, or too dim to matter. Flux and each channel's mean are exact; the spread is taken as
 * even. That is twenty times less work than merging the pixels four at a time. */
#ifndef IBL_LIGHT_PIXEL_BLOCKS_H
#define IBL_LIGHT_PIXEL_BLOCKS_H

#include "light/node_vector.h"

/* Of radiance times the row's weight; x and y are in pixels from the middle. */
typedef struct block_sums {
    vfloat light[3], x[3], y[3];
    vfloat peak; /* of red + green + blue radiance */
} block_sums;

typedef struct block_rows {
    const ibl_band *band;
    uint32_t first, count;  /* within the band */
    const float *sin_polar; /* of each, as its weight; NULL for a cube */
} block_rows;

IBL_INLINE block_sums sum_columns(const block_rows *rows, uint32_t x)
{
    block_sums sums = {0};
    for (uint32_t i = 0; i < rows->count; i++) {
        const float weight = rows->sin_polar ? rows->sin_polar[i] : 1;
        const float lever = weight * ((float)i - (float)(rows->count - 1) / 2);
        vfloat total = {0};
        for (int c = 0; c < 3; c++) {
            const vfloat value = vload(ibl_band_row(rows->band, c, rows->first + i) + x);
            sums.light[c] += value * weight;
            sums.y[c] += value * lever;
            total += value;
        }
        sums.peak = vmax(sums.peak, total);
    }
    return sums;
}

/* Each lane gets `width` columns, which is a power of two. */
static void sum_blocks(const block_rows *rows, uint32_t x, uint32_t width, block_sums *sums)
{
    block_sums left, right;
    if (width == 2) {
        left = sum_columns(rows, x);
        right = sum_columns(rows, x + IBL_LANES);
    } else {
        sum_blocks(rows, x, width / 2, &left);
        sum_blocks(rows, x + width / 2 * IBL_LANES, width / 2, &right);
    }
    for (int c = 0; c < 3; c++) {
        const vfloat west = veven(left.light[c], right.light[c]);
        const vfloat east = vodd(left.light[c], right.light[c]);
        sums->light[c] = west + east;
        sums->x[c] = veven(left.x[c], right.x[c]) + vodd(left.x[c], right.x[c]) +
                     (east - west) * ((float)width / 4);
        sums->y[c] = veven(left.y[c], right.y[c]) + vodd(left.y[c], right.y[c]);
    }
    sums->peak = vmax(veven(left.peak, right.peak), vodd(left.peak, right.peak));
}

/* The vector of blocks whose first pixel is (x, y) of the face. `is_large`: beside the lobe, so
 * that an uneven spread counts as an error. */
static void nodes_of_blocks(const ibl_grid *grid, const block_rows *rows, uint32_t face, uint32_t x,
                            uint32_t y, bool is_large, node_vector *nodes)
{
    block_sums sums;
    sum_blocks(rows, x, rows->count, &sums);
    const float side = (float)rows->count;
    const float ds = 2.0f / (float)grid->width, dt = 2.0f / (float)grid->height;
    const vfloat s = vface_coordinate((vlane_indices() + 0.5f) * side + (float)x, grid->width, 0);
    const vfloat t = vface_coordinate(vsplat((float)y + side / 2), grid->height, 0);
    const grid_point centre = vgrid_point(grid->layout, face, s, t);
    cell_shape shape = shape_of_cell(grid->layout, centre, vsplat(side * ds), vsplat(side * dt));
    vfloat pixel_area = vsplat((float)(IBL_PI * IBL_PI / 2) * ds * dt); /* on the equator */
    if (grid->layout == IBL_LAYOUT_CUBE) {
        /* Pixels shrink away from a face's middle, within a block too. */
        const vfloat slope = -3 * ds / (1 + s * s + t * t);
        for (int c = 0; c < 3; c++)
            sums.light[c] += slope * (s * sums.x[c] + t * sums.y[c]);
        pixel_area = centre.density * (ds * dt);
    }
    vfloat radiance[3];
    vector3 moments[3], moment = {{0}, {0}, {0}};
    for (int c = 0; c < 3; c++) {
        radiance[c] = sums.light[c] * pixel_area / shape.area;
        moments[c] =
            vector3_add_scaled(vector3_scale(centre.along_s, sums.x[c] * (ds * pixel_area)),
                               centre.along_t, sums.y[c] * (dt * pixel_area));
        moment = vector3_add_scaled(moment, moments[c], vsplat(1));
    }
    const vfloat total = radiance[0] + radiance[1] + radiance[2];
    const vector3 shift = vector3_scale(moment, 1 / (total * shape.area + 1e-37f));
    shape.mean = vector3_add_scaled(shift, centre.direction, 1 - 0.5f * shape.variance);
    *nodes = node_of_cell(&shape, radiance);

    vfloat *fields = nodes->fields;
    vector3_put(fields + IBL_NODE_RED_DIPOLE, vector3_add_scaled(moments[0], shift, -fields[0]));
    vector3_put(fields + IBL_NODE_BLUE_DIPOLE, vector3_add_scaled(moments[2], shift, -fields[2]));
    fields[IBL_NODE_RADIUS] += vrough_sqrt(vector3_dot(shift, shift));
    /* A point of light has none of the spread that it is given, which shows on a horizon. */
    const vfloat emptiness = 1 - total * vrough_reciprocal(sums.peak + 1e-30f);
    fields[IBL_NODE_HORIZON_ERROR] += 0.3f * emptiness * emptiness * vrough_sqrt(shape.variance);
    if (is_large)
        fields[IBL_NODE_COLOUR_ERROR] = 0.05f * emptiness * shape.variance;
    fields[NODE_AREA] = shape.area;
    fields[NODE_PEAK] = total;
}

#endif
