#include "format/texel_rows.h"

#include "format/row_cache.h"
#include "sphere/scan.h"

typedef struct texel_rows {
    ibl_rows rows;
    ibl_decoder decoder;
    bool converts;
    ibl_matrix to_rec709;
    ibl_row_cache *cache; /* of a stream; otherwise the faces lie in the input */
    ibl_input input;
    ibl_extent faces[6];
    uint32_t strip_rows;
} texel_rows;

/* The stored rows that one thread is decoding. */
typedef struct strip {
    ibl_tile tile;
    ibl_decoder decoder;
    ibl_row_cache *cache;
    uint8_t bytes[];
} strip;

static ibl_status load_strip(ibl_context *context, const texel_rows *source, uint32_t face,
                             uint32_t y, uint32_t height, strip *own)
{
    const ibl_texels *whole = &source->decoder.texels;
    const uint32_t first = ibl_row_count(whole->format, y);
    const uint32_t count = ibl_row_count(whole->format, height);
    own->decoder.texels.height = height;
    own->decoder.texels.faces[0] = own->bytes;
    if (source->cache)
        return ibl_row_cache_read(context, source->cache,
                                  face * ibl_row_count(whole->format, whole->height) + first, count,
                                  own->bytes);
    return ibl_input_read(context, &source->input,
                          source->faces[face].offset + (uint64_t)first * whole->row_bytes,
                          count * whole->row_bytes, own->bytes);
}

/* The strip's rows from `skipped` on go to the band's from `done` on. */
static void decode_strip(const ibl_context *context, strip *own, uint32_t skipped,
                         const ibl_band *band, uint32_t done)
{
    const uint32_t width = own->decoder.texels.width, height = own->decoder.texels.height;
    for (uint32_t top = 0; top < height; top += IBL_TILE_HEIGHT) {
        for (uint32_t x = 0; x < width; x += IBL_TILE_WIDTH) {
            IBL_DISPATCH(context, ibl_decode_tile)(&own->decoder, 0, x, top, &own->tile);
            for (uint32_t y = IBL_MAX(top, skipped); y < IBL_MIN(top + IBL_TILE_HEIGHT, height);
                 y++) {
                float *planes[3];
                for (int c = 0; c < 3; c++)
                    planes[c] = ibl_band_row(band, c, done + y - skipped) + x;
                IBL_DISPATCH(context, ibl_split_rgb)
                (own->tile.rows[y - top], IBL_MIN(IBL_TILE_WIDTH, width - x), planes);
            }
        }
    }
}

static ibl_status read_texels(ibl_context *context, ibl_rows *rows, void **cursor,
                              const ibl_band *band)
{
    const texel_rows *source = (const texel_rows *)rows;
    const ibl_texels *whole = &source->decoder.texels;
    if (!*cursor) {
        const size_t size = ibl_row_count(whole->format, source->strip_rows) * whole->row_bytes;
        if (!(*cursor = ibl_alloc(context, 1, sizeof(strip) + size)))
            return IBL_ERROR_MEMORY;
        *(strip *)*cursor = (strip){.decoder = source->decoder, .cache = source->cache};
    }
    const uint32_t height = whole->height, block = 4 / ibl_row_count(whole->format, 4);
    for (uint32_t done = 0, count; done < band->row_count; done += count) {
        const uint32_t face = (band->first_row + done) / height;
        const uint32_t y = (band->first_row + done) % height, skipped = y % block;
        count = IBL_MIN(source->strip_rows - skipped, IBL_MIN(height - y, band->row_count - done));
        IBL_TRY(load_strip(context, source, face, y - skipped, skipped + count, *cursor));
        decode_strip(context, *cursor, skipped, band, done);
    }
    if (source->converts)
        ibl_convert_band(&source->to_rec709, band);
    return IBL_OK;
}

static void drop_strip(ibl_context *context, void *cursor)
{
    const strip *own = cursor;
    if (own->cache)
        ibl_row_cache_end_pass(own->cache);
    ibl_free(context, cursor);
}

static void destroy_texels(ibl_context *context, ibl_rows *rows)
{
    texel_rows *source = (texel_rows *)rows;
    if (source->cache)
        ibl_row_cache_destroy(context, source->cache);
    ibl_input_close(context, &source->input);
    ibl_free(context, rows);
}

ibl_status ibl_rows_from_image(ibl_context *context, ibl_image *image, ibl_rows **rows)
{
    texel_rows *created = ibl_alloc_zeroed(context, 1, sizeof *created);
    if (!created ||
        (image->open_stream && ibl_row_cache_create(context, image, &created->cache) != IBL_OK)) {
        ibl_free(context, created);
        return IBL_ERROR_MEMORY;
    }
    ibl_texels shape = {image->format, image->facts.width, image->facts.height,
                        .face_count = ibl_image_faces(image)};
    shape.row_bytes = created->cache
                          ? ibl_row_bytes(shape.format, shape.width)
                          : (size_t)(image->stored[0][0].size / ibl_image_stored_rows(image, 0));
    ibl_decoder_init(&created->decoder, &shape);
    created->rows = (ibl_rows){.width = shape.width,
                               .height = shape.height * shape.face_count,
                               .read = read_texels,
                               .drop_cursor = drop_strip,
                               .destroy = destroy_texels};
    created->converts = image->converts;
    created->to_rec709 = image->to_rec709;
    /* A band is taken from a stream in one go, so that the next thread can have its turn. */
    created->strip_rows = created->cache ? IBL_MAX_BAND_ROWS : IBL_TILE_HEIGHT;
    memcpy(created->faces, image->stored[0], sizeof created->faces);
    created->input = image->input;
    image->input = ibl_input_borrow(NULL, 0);
    *rows = &created->rows;
    return IBL_OK;
}

ibl_status ibl_project_cube(ibl_context *context, const ibl_texture *cube, ibl_sh *sh)
{
    const ibl_level *level = &cube->levels[0];
    ibl_image image = {
        .facts = {.layout = IBL_LAYOUT_CUBE, .width = level->width, .height = level->height},
        .format = ibl_format_of_encoding(cube->encoding)};
    ibl_image_use_texels(&image, level->pixels);
    ibl_rows *rows;
    ibl_environment *environment;
    ibl_summary summary = {0};
    IBL_TRY(ibl_rows_from_image(context, &image, &rows));
    IBL_TRY(ibl_environment_from_rows(context, rows, IBL_LAYOUT_CUBE, NULL, NULL, &environment));
    const ibl_status status = ibl_environment_summarize(context, environment, &summary);
    ibl_environment_destroy(context, environment);
    *sh = summary.sh;
    return status;
}
