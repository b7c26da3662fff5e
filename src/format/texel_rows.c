#include "format/texel_rows.h"

#include "sphere/environment.h"

typedef struct texel_rows {
    ibl_rows rows;
    ibl_decoder decoder;
    void *owned;
} texel_rows;

static ibl_status read_texels(ibl_context *context, ibl_rows *rows, void **cursor,
                              const ibl_band *band)
{
    if (!*cursor && !(*cursor = ibl_alloc_zeroed(context, 1, sizeof(ibl_tile))))
        return IBL_ERROR_MEMORY;
    ibl_tile *tile = *cursor;
    const ibl_decoder *decoder = &((const texel_rows *)rows)->decoder;
    const uint32_t height = decoder->texels.height;
    for (uint32_t done = 0, count; done < band->row_count; done += count) {
        const uint32_t face = (band->first_row + done) / height;
        const uint32_t y = (band->first_row + done) % height, skipped = y % IBL_TILE_HEIGHT;
        count = IBL_MIN(IBL_TILE_HEIGHT - skipped, IBL_MIN(height - y, band->row_count - done));
        for (uint32_t x = 0; x < rows->width; x += IBL_TILE_WIDTH) {
            IBL_DISPATCH(context, ibl_decode_tile)(decoder, face, x, y - skipped, tile);
            for (uint32_t i = 0; i < count; i++) {
                float *planes[3];
                for (int c = 0; c < 3; c++)
                    planes[c] = ibl_band_row(band, c, done + i) + x;
                IBL_DISPATCH(context, ibl_split_rgb)
                (tile->rows[skipped + i], IBL_MIN(IBL_TILE_WIDTH, rows->width - x), planes);
            }
        }
    }
    return IBL_OK;
}

static void destroy_texels(ibl_context *context, ibl_rows *rows)
{
    ibl_free(context, ((texel_rows *)rows)->owned);
    ibl_free(context, rows);
}

ibl_status ibl_rows_from_texels(ibl_context *context, const ibl_texels *texels, void *owned,
                                ibl_rows **rows)
{
    texel_rows *created = ibl_alloc(context, 1, sizeof *created);
    if (!created) {
        ibl_free(context, owned);
        return IBL_ERROR_MEMORY;
    }
    created->rows = (ibl_rows){.width = texels->width,
                               .height = texels->height * texels->face_count,
                               .read = read_texels,
                               .destroy = destroy_texels};
    created->owned = owned;
    ibl_decoder_init(&created->decoder, texels);
    *rows = &created->rows;
    return IBL_OK;
}

ibl_status ibl_project_cube(ibl_context *context, const ibl_texture *cube, ibl_sh *sh)
{
    const ibl_level *level = &cube->levels[0];
    const ibl_texels texels = ibl_packed_texels(ibl_format_of_encoding(cube->encoding),
                                                level->width, level->height, 6, level->pixels);
    ibl_rows *rows;
    ibl_environment *environment;
    ibl_summary summary = {0};
    IBL_TRY(ibl_rows_from_texels(context, &texels, NULL, &rows));
    IBL_TRY(ibl_environment_from_rows(context, rows, IBL_LAYOUT_CUBE, NULL, NULL, &environment));
    const ibl_status status = ibl_environment_summarize(context, environment, &summary);
    ibl_environment_destroy(context, environment);
    *sh = summary.sh;
    return status;
}
