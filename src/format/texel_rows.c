#include "format/texel_rows.h"

#include "sphere/environment.h"

typedef struct texel_rows {
    ibl_rows rows;
    ibl_decoder decoder;
    ibl_input input;
    ibl_extent faces[6];
} texel_rows;

/* One row of tiles. */
typedef struct strip {
    ibl_tile tile;
    ibl_decoder decoder;
    uint8_t bytes[];
} strip;

static ibl_status load_strip(ibl_context *context, const texel_rows *source, uint32_t face,
                             uint32_t y, strip *own)
{
    const ibl_texels *whole = &source->decoder.texels;
    const uint32_t height = IBL_MIN(IBL_TILE_HEIGHT, whole->height - y);
    own->decoder.texels.height = height;
    own->decoder.texels.faces[0] = own->bytes;
    return ibl_input_read(context, &source->input,
                          source->faces[face].offset +
                              (uint64_t)ibl_row_count(whole->format, y) * whole->row_bytes,
                          ibl_row_count(whole->format, height) * whole->row_bytes, own->bytes);
}

static ibl_status read_texels(ibl_context *context, ibl_rows *rows, void **cursor,
                              const ibl_band *band)
{
    const texel_rows *source = (const texel_rows *)rows;
    const ibl_texels *whole = &source->decoder.texels;
    if (!*cursor) {
        *cursor = ibl_alloc_zeroed(context, 1, sizeof(strip) + IBL_TILE_HEIGHT * whole->row_bytes);
        if (!*cursor)
            return IBL_ERROR_MEMORY;
        ((strip *)*cursor)->decoder = source->decoder;
    }
    strip *own = *cursor;
    const uint32_t height = whole->height;
    for (uint32_t done = 0, count; done < band->row_count; done += count) {
        const uint32_t face = (band->first_row + done) / height;
        const uint32_t y = (band->first_row + done) % height, skipped = y % IBL_TILE_HEIGHT;
        count = IBL_MIN(IBL_TILE_HEIGHT - skipped, IBL_MIN(height - y, band->row_count - done));
        IBL_TRY(load_strip(context, source, face, y - skipped, own));
        for (uint32_t x = 0; x < rows->width; x += IBL_TILE_WIDTH) {
            IBL_DISPATCH(context, ibl_decode_tile)(&own->decoder, 0, x, 0, &own->tile);
            for (uint32_t i = 0; i < count; i++) {
                float *planes[3];
                for (int c = 0; c < 3; c++)
                    planes[c] = ibl_band_row(band, c, done + i) + x;
                IBL_DISPATCH(context, ibl_split_rgb)
                (own->tile.rows[skipped + i], IBL_MIN(IBL_TILE_WIDTH, rows->width - x), planes);
            }
        }
    }
    return IBL_OK;
}

static void destroy_texels(ibl_context *context, ibl_rows *rows)
{
    ibl_input_close(context, &((texel_rows *)rows)->input);
    ibl_free(context, rows);
}

ibl_status ibl_rows_from_input(ibl_context *context, const ibl_texels *shape, ibl_input input,
                               const ibl_extent faces[6], ibl_rows **rows)
{
    texel_rows *created = ibl_alloc(context, 1, sizeof *created);
    if (!created) {
        ibl_input_close(context, &input);
        return IBL_ERROR_MEMORY;
    }
    created->rows = (ibl_rows){.width = shape->width,
                               .height = shape->height * shape->face_count,
                               .read = read_texels,
                               .destroy = destroy_texels};
    created->input = input;
    memcpy(created->faces, faces, sizeof created->faces);
    ibl_decoder_init(&created->decoder, shape);
    *rows = &created->rows;
    return IBL_OK;
}

ibl_status ibl_rows_from_texels(ibl_context *context, const ibl_texels *texels, void *owned,
                                ibl_rows **rows)
{
    const size_t size = texels->row_bytes * ibl_row_count(texels->format, texels->height);
    ibl_extent faces[6];
    for (size_t face = 0; face < 6; face++)
        faces[face] = (ibl_extent){face * size, size};
    ibl_input input = ibl_input_borrow(texels->faces[0], texels->face_count * size);
    input.owned = owned;
    return ibl_rows_from_input(context, texels, input, faces, rows);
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
