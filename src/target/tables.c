#include "target/tables.h"

#include "base/texture.h"

static void arrange(const ibl_table_style *style, size_t size, const float *terms, float *texel)
{
    for (size_t y = 0; y < size; y++) {
        for (size_t x = 0; x < size; x++, texel += 4) {
            const size_t row = style->rough_row_first ? size - 1 - y : y;
            const float *term = terms + 4 * (style->transposed ? x * size + row : row * size + x);
            for (int c = 0; c < 3; c++) {
                const uint8_t *sum = style->channels[c];
                texel[c] = sum[0] * term[0] + sum[1] * term[1] + sum[2] * term[2];
            }
            texel[3] = 1;
        }
    }
}

static ibl_status integrate(ibl_context *context, const ibl_table_style *style, uint32_t size,
                            ibl_texture *table)
{
    ibl_texture terms;
    IBL_TRY(ibl_split_sum(context, style->masking, size, &terms));
    const ibl_status status =
        ibl_texture_alloc(context, IBL_LAYOUT_FLAT, IBL_ENCODING_RGBA32F, size, size, 1, table);
    if (status == IBL_OK)
        arrange(style, size, terms.levels[0].pixels, table->levels[0].pixels);
    ibl_texture_free(context, &terms);
    return status;
}

ibl_status ibl_encode_table(ibl_context *context, const ibl_output *output, ibl_buffer *bytes)
{
    ibl_texture table;
    IBL_TRY(integrate(context, output->table, output->table->size, &table));
    const ibl_save_options options = {ibl_container_of_name(output->name),
                                      .encoding = output->encoding};
    const ibl_status status = ibl_texture_save_to_buffer(context, &table, &options, bytes);
    ibl_texture_free(context, &table);
    return status;
}

static ibl_status style_of(ibl_context *context, ibl_target target, const ibl_table_style **style)
{
    const ibl_target_row *row = ibl_target_row_of(target);
    if (!row)
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "a table is for exactly one target");
    *style = row->table;
    return IBL_OK;
}

ibl_status ibl_target_lut(ibl_context *context, ibl_target target, uint32_t size,
                          ibl_texture *texture)
{
    *texture = (ibl_texture){0};
    const ibl_table_style *style;
    IBL_TRY(style_of(context, target, &style));
    return integrate(context, style, size ? size : style->size, texture);
}

ibl_status ibl_target_save_lut(ibl_context *context, ibl_target target, uint32_t size,
                               ibl_encoding encoding, const char *path)
{
    const ibl_table_style *style;
    IBL_TRY(style_of(context, target, &style));
    if (!encoding && ibl_container_of_name(path) == IBL_CONTAINER_PNG)
        encoding = style->rgbd_png ? IBL_ENCODING_RGBD : IBL_ENCODING_RGBA8;
    const ibl_save_options options = {.encoding = encoding};
    IBL_TRY(ibl_check_save(context, IBL_LAYOUT_FLAT, path, &options));
    ibl_texture table;
    IBL_TRY(ibl_target_lut(context, target, size, &table));
    const ibl_status status = ibl_texture_save(context, &table, path, &options);
    ibl_texture_free(context, &table);
    return status;
}
