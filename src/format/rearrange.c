#include "format/rearrange.h"

#include "base/texture.h"
#include "format/encode.h"

#include <string.h>

static void copy_row(uint8_t *to, const uint8_t *from, size_t count, size_t texel, bool reversed)
{
    if (!reversed)
        memcpy(to, from, count * texel);
    for (size_t x = 0; reversed && x < count; x++)
        memcpy(to + x * texel, from + (count - 1 - x) * texel, texel);
}

static void move_faces(const ibl_sheet *sheet, const ibl_level *cube, const ibl_level *image,
                       size_t texel, bool to_cube)
{
    const size_t size = cube->width;
    for (size_t face = 0; face < 6; face++) {
        for (size_t y = 0; y < size; y++) {
            const size_t row =
                sheet->cells[face].row * size + (sheet->cells[face].flip_v ? size - 1 - y : y);
            uint8_t *in_cube = (uint8_t *)cube->pixels + (face * size + y) * size * texel;
            uint8_t *in_image = (uint8_t *)image->pixels +
                                (row * image->width + sheet->cells[face].column * size) * texel;
            copy_row(to_cube ? in_cube : in_image, to_cube ? in_image : in_cube, size, texel,
                     sheet->cells[face].flip_u);
        }
    }
}

static ibl_status rearrange_level(ibl_context *context, const ibl_level *from,
                                  const ibl_sheet *sheet, size_t texel, bool to_cube, ibl_level *to)
{
    const uint32_t size = to_cube ? from->width / sheet->columns : from->width;
    if (to_cube && (from->width != size * sheet->columns || from->height != size * sheet->rows))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "%ux%u is not %u by %u square faces",
                        from->width, from->height, sheet->columns, sheet->rows);
    const size_t cells = to_cube ? 6 : sheet->columns * sheet->rows;
    *to = (ibl_level){
        .width = to_cube ? size : size * sheet->columns,
        .height = to_cube ? size : size * sheet->rows,
        .roughness = from->roughness,
        .pixels = (cells == 6 ? ibl_alloc : ibl_alloc_zeroed)(context, (size_t)size * size,
                                                              cells * texel),
        .size = cells * size * size * texel,
    };
    if (!to->pixels)
        return IBL_ERROR_MEMORY;
    move_faces(sheet, to_cube ? to : from, to_cube ? from : to, texel, to_cube);
    return IBL_OK;
}

ibl_status ibl_rearrange(ibl_context *context, const ibl_texture *source, const ibl_sheet *sheet,
                         ibl_layout layout, ibl_texture *result)
{
    const bool to_cube = source->faces == 1;
    *result = (ibl_texture){.layout = layout,
                            .encoding = source->encoding,
                            .faces = to_cube ? 6 : 1,
                            .level_count = source->level_count};
    ibl_status status = IBL_OK;
    for (uint32_t l = 0; status == IBL_OK && l < source->level_count; l++)
        status =
            rearrange_level(context, &source->levels[l], sheet,
                            ibl_face_bytes(source->encoding, 1, 1), to_cube, &result->levels[l]);
    if (status != IBL_OK)
        ibl_texture_free(context, result);
    return status;
}

ibl_status ibl_texture_rearrange(ibl_context *context, const ibl_texture *source, ibl_layout layout,
                                 ibl_texture *rearranged)
{
    *rearranged = (ibl_texture){0};
    IBL_TRY(ibl_check_texture(context, source));
    const ibl_sheet *sheet = source->layout == IBL_LAYOUT_CUBE ? ibl_sheet_of_layout(layout)
                             : layout == IBL_LAYOUT_CUBE       ? ibl_sheet_of_layout(source->layout)
                                                               : NULL;
    if (!sheet)
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "%s cannot be rearranged into %s",
                        ibl_layout_phrase(source->layout), ibl_layout_phrase(layout));
    if (source->encoding == IBL_ENCODING_BC6H)
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "BC6H blocks cannot be rearranged");
    return ibl_rearrange(context, source, sheet, layout, rearranged);
}
