#include "base/texture.h"

size_t ibl_face_bytes(ibl_encoding encoding, uint32_t width, uint32_t height)
{
    const size_t texels = (size_t)width * height;
    switch (encoding) {
    case IBL_ENCODING_RGBA32F:
        return texels * 16;
    case IBL_ENCODING_RGB32F:
        return texels * 12;
    case IBL_ENCODING_RGBA16F:
        return texels * 8;
    case IBL_ENCODING_BC6H:
        return (size_t)IBL_DIV_UP(width, 4) * IBL_DIV_UP(height, 4) * 16;
    default:
        return texels * 4;
    }
}

ibl_status ibl_texture_alloc(ibl_context *context, ibl_layout layout, ibl_encoding encoding,
                             uint32_t width, uint32_t height, uint32_t level_count,
                             ibl_texture *texture)
{
    *texture = (ibl_texture){0};
    if (level_count > IBL_MAX_LEVELS)
        return ibl_fail(context, IBL_ERROR_LIMIT, "%u levels are more than the limit of %d",
                        level_count, IBL_MAX_LEVELS);
    texture->layout = layout;
    texture->encoding = encoding;
    texture->faces = layout == IBL_LAYOUT_CUBE ? 6 : 1;
    texture->level_count = level_count;
    for (uint32_t l = 0; l < level_count; l++) {
        ibl_level *level = &texture->levels[l];
        level->width = IBL_MAX(width >> l, 1);
        level->height = IBL_MAX(height >> l, 1);
        const size_t face_bytes = ibl_face_bytes(encoding, level->width, level->height);
        level->size = texture->faces * face_bytes;
        level->pixels = ibl_alloc(context, texture->faces, face_bytes);
        if (!level->pixels) {
            ibl_texture_free(context, texture);
            return IBL_ERROR_MEMORY;
        }
    }
    return IBL_OK;
}

void ibl_texture_free(ibl_context *context, ibl_texture *texture)
{
    for (uint32_t l = 0; l < texture->level_count; l++)
        ibl_free(context, texture->levels[l].pixels);
    *texture = (ibl_texture){0};
}

ibl_status ibl_texture_add_cube(ibl_context *context, ibl_texture *cubes, uint32_t size,
                                float roughness)
{
    ibl_texture one;
    IBL_TRY(ibl_texture_alloc(context, IBL_LAYOUT_CUBE, IBL_ENCODING_RGBA32F, size, size, 1, &one));
    if (cubes->level_count == 0)
        *cubes = one;
    else
        cubes->levels[cubes->level_count++] = one.levels[0];
    cubes->levels[cubes->level_count - 1].roughness = roughness;
    return IBL_OK;
}
