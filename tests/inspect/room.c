#include "inspect/room.h"

#include "base/texture.h"
#include "sphere/grid.h"

void write_room(const fixture *f, const char *name, bool mirrored)
{
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, 64);
    ibl_texture texture;
    assert_ok(f->context, ibl_texture_alloc(f->context, grid.layout, IBL_ENCODING_RGBA32F,
                                            grid.width, grid.height, 1, &texture));
    float *texel = texture.levels[0].pixels;
    for (uint32_t y = 0; y < grid.height; y++) {
        for (uint32_t x = 0; x < grid.width; x++, texel += 4) {
            double d[3];
            ibl_grid_direction(&grid, 0, (mirrored ? grid.width - 1 - x : x) + 0.5, y + 0.5, d);
            const double lamp = 40 * exp(30 * (0.8 * d[0] + 0.48 * d[1] + 0.36 * d[2] - 1));
            for (int c = 0; c < 3; c++)
                texel[c] = (float)(0.5 + 0.2 * d[c] + lamp);
            texel[3] = 1;
        }
    }
    assert_ok(f->context, ibl_texture_save(f->context, &texture, scratch_path(f, name).text, NULL));
    ibl_texture_free(f->context, &texture);
}
