#include "pixel/texels.h"

#include "pixel/bc6h.h"
#include "pixel/scalar.h"

#include <stdio.h>

static const ibl_texel_format encoding_formats[] = {
    [IBL_ENCODING_RGBA32F] = {.kind = IBL_TEXEL_FLOAT, .channels = 4},
    [IBL_ENCODING_RGBA16F] = {.kind = IBL_TEXEL_HALF, .channels = 4},
    [IBL_ENCODING_RGB32F] = {.kind = IBL_TEXEL_FLOAT, .channels = 3},
    [IBL_ENCODING_RGB9E5] = {.kind = IBL_TEXEL_RGB9E5, .channels = 3},
    [IBL_ENCODING_R11G11B10F] = {.kind = IBL_TEXEL_R11G11B10F, .channels = 3},
    [IBL_ENCODING_RGBD] = {.kind = IBL_TEXEL_RGBD, .channels = 4},
    [IBL_ENCODING_BC6H] = {.kind = IBL_TEXEL_BC6H, .channels = 3},
    [IBL_ENCODING_RGBA8] = {.kind = IBL_TEXEL_UNORM8, .channels = 4},
    [IBL_ENCODING_RGBA8_SRGB] = {.kind = IBL_TEXEL_UNORM8, .channels = 4, .srgb = true},
};

static const struct {
    const char *name;
    uint8_t channel_bytes; /* 0 for packed kinds */
} kinds[] = {
    [IBL_TEXEL_FLOAT] = {"32f", 4},
    [IBL_TEXEL_HALF] = {"16f", 2},
    [IBL_TEXEL_UNORM8] = {"8", 1},
    [IBL_TEXEL_UNORM16] = {"16", 2},
    [IBL_TEXEL_RGB10A2] = {"rgb10a2", 0},
    [IBL_TEXEL_RGB9E5] = {"rgb9e5", 0},
    [IBL_TEXEL_R11G11B10F] = {"r11g11b10f", 0},
    [IBL_TEXEL_RGBD] = {"rgbd", 0},
    [IBL_TEXEL_BC6H] = {"bc6h", 0},
    [IBL_TEXEL_BC6H_SIGNED] = {"bc6h signed", 0},
};

ibl_texel_format ibl_format_of_encoding(ibl_encoding encoding)
{
    return encoding_formats[encoding];
}

ibl_encoding ibl_encoding_of_format(ibl_texel_format format)
{
    for (size_t i = IBL_ENCODING_RGBA32F; i < IBL_COUNT(encoding_formats); i++) {
        const ibl_texel_format *known = &encoding_formats[i];
        if (known->kind == format.kind && known->channels == format.channels &&
            known->srgb == format.srgb && !format.blue_first && !format.opaque)
            return (ibl_encoding)i;
    }
    return IBL_ENCODING_DEFAULT;
}

void ibl_format_name(ibl_texel_format format, char *name, size_t size)
{
    const int letters = kinds[format.kind].channel_bytes ? format.channels : 0;
    (void)snprintf(name, size, "%.*s%s%s", letters, format.blue_first ? "bgra" : "rgba",
                   kinds[format.kind].name, format.srgb ? " srgb" : "");
}

static bool is_blocks(ibl_texel_format format)
{
    return format.kind == IBL_TEXEL_BC6H || format.kind == IBL_TEXEL_BC6H_SIGNED;
}

size_t ibl_row_bytes(ibl_texel_format format, uint32_t width)
{
    if (is_blocks(format))
        return (size_t)IBL_DIV_UP(width, 4) * IBL_BC6H_BLOCK_BYTES;
    const size_t channel_bytes = kinds[format.kind].channel_bytes;
    return width * (channel_bytes ? channel_bytes * format.channels : sizeof(uint32_t));
}

uint32_t ibl_row_count(ibl_texel_format format, uint32_t height)
{
    return is_blocks(format) ? IBL_DIV_UP(height, 4) : height;
}

ibl_texels ibl_packed_texels(ibl_texel_format format, uint32_t width, uint32_t height,
                             uint32_t face_count, const void *pixels)
{
    ibl_texels texels = {format, width, height, face_count, ibl_row_bytes(format, width), {0}};
    for (size_t face = 0; face < face_count; face++)
        texels.faces[face] =
            (const uint8_t *)pixels + face * texels.row_bytes * ibl_row_count(format, height);
    return texels;
}

void ibl_decoder_init(ibl_decoder *decoder, const ibl_texels *texels)
{
    decoder->texels = *texels;
    for (size_t i = 0; i < IBL_COUNT(decoder->curve); i++) {
        const float value = (float)i / 255;
        decoder->curve[i] = texels->format.kind == IBL_TEXEL_RGBD ? powf(value, IBL_RGBD_GAMMA)
                            : texels->format.srgb                 ? ibl_srgb_to_linear(value)
                                                                  : value;
    }
}
