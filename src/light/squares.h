/* A level cut into squares of texels, which are the filters' tasks. Those at a face's right and
 * bottom edges reach past it. */
#ifndef IBL_LIGHT_SQUARES_H
#define IBL_LIGHT_SQUARES_H

#include "sphere/grid.h"

typedef struct ibl_square {
    uint32_t face, x, y;
} ibl_square;

static inline size_t ibl_square_count(const ibl_grid *grid, uint32_t side)
{
    return (size_t)ibl_grid_faces(grid) * IBL_DIV_UP(grid->width, side) *
           IBL_DIV_UP(grid->height, side);
}

static inline ibl_square ibl_square_at(const ibl_grid *grid, uint32_t side, size_t index)
{
    const size_t columns = IBL_DIV_UP(grid->width, side), rows = IBL_DIV_UP(grid->height, side);
    return (ibl_square){(uint32_t)(index / columns / rows), (uint32_t)(index % columns * side),
                        (uint32_t)(index / columns % rows * side)};
}

#endif
