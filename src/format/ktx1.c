/* KTX version 1. */
#include "base/texture.h"
#include "format/container.h"
#include "format/encode.h"
#include "format/ktx2.h"
#include "format/ktx_keys.h"

#define SAME_ENDIAN 0x04030201

enum {
    GL_UNSIGNED_BYTE = 0x1401,
    GL_UNSIGNED_SHORT = 0x1403,
    GL_FLOAT = 0x1406,
    GL_HALF_FLOAT = 0x140b,
    GL_RGB = 0x1907,
    GL_RGBA = 0x1908,
    GL_UNSIGNED_INT_8_8_8_8 = 0x8035,
    GL_UNSIGNED_INT_10_10_10_2 = 0x8036,
    GL_BGR = 0x80e0,
    GL_BGRA = 0x80e1,
    GL_R11F_G11F_B10F = 0x8c3a,
    GL_UNSIGNED_INT_10F_11F_11F_REV = 0x8c3b,
    GL_UNSIGNED_INT_5_9_9_9_REV = 0x8c3e,
    GL_HALF_FLOAT_OES = 0x8d61
};

typedef struct header {
    char magic[12];
    uint32_t endianness, type, type_size, format, internal_format, base_format;
    uint32_t width, height, depth, layers, faces, level_count, key_bytes;
} header;

static const ibl_format_code codes[] = {
    {0x8814, {IBL_TEXEL_FLOAT, .channels = 4}},
    {0x8815, {IBL_TEXEL_FLOAT, .channels = 3}},
    {0x881a, {IBL_TEXEL_HALF, .channels = 4}},
    {0x881b, {IBL_TEXEL_HALF, .channels = 3}},
    {0x8c3d, {IBL_TEXEL_RGB9E5, .channels = 3}},
    {GL_R11F_G11F_B10F, {IBL_TEXEL_R11G11B10F, .channels = 3}},
    {0x8e8f, {IBL_TEXEL_BC6H, .channels = 3}},
    {0x8e8e, {IBL_TEXEL_BC6H_SIGNED, .channels = 3}},
    {0x8058, {IBL_TEXEL_UNORM8, .channels = 4}},
    {0x8051, {IBL_TEXEL_UNORM8, .channels = 3}},
    {0x8c43, {IBL_TEXEL_UNORM8, .channels = 4, .srgb = true}},
    {0x8c41, {IBL_TEXEL_UNORM8, .channels = 3, .srgb = true}},
    {0x8059, {IBL_TEXEL_RGB10A2, .channels = 4}},
};

static const ibl_format_range refused[] = {
    {0x8229, 0x823c, "one- or two-channel data"},
    {0x83f0, 0x83f3, "S3TC (DXT)"},
    {0x8c00, 0x8c03, "PVRTC"},
    {0x8c4c, 0x8c4f, "S3TC (DXT)"},
    {0x8d64, 0x8d64, "ETC1"},
    {0x8dbb, 0x8dbe, "RGTC"},
    {0x8e8c, 0x8e8d, "BC7"},
    {0x9270, 0x9279, "ETC2"},
    {0x93b0, 0x93e9, "ASTC"},
};

static const ibl_format_table formats = {"glInternalFormat", codes, IBL_COUNT(codes), refused,
                                         IBL_COUNT(refused)};

/* The type and format say what the bytes are; the internal format is only what GL should make of
 * them, except for packed and compressed texels. */
static ibl_status read_format(ibl_context *context, const header *h, ibl_texel_format *format)
{
    const bool has_alpha = h->format == GL_RGBA || h->format == GL_BGRA;
    const bool is_rgb = h->format == GL_RGB || h->format == GL_RGBA;
    *format = (ibl_texel_format){.channels = has_alpha ? 4 : 3, .blue_first = !is_rgb};
    if (h->type == GL_UNSIGNED_BYTE && (is_rgb || has_alpha || h->format == GL_BGR))
        format->kind = IBL_TEXEL_UNORM8;
    else if (h->type == GL_UNSIGNED_SHORT && is_rgb)
        format->kind = IBL_TEXEL_UNORM16;
    else if ((h->type == GL_HALF_FLOAT || h->type == GL_HALF_FLOAT_OES) && is_rgb)
        format->kind = IBL_TEXEL_HALF;
    else if (h->type == GL_FLOAT && is_rgb)
        format->kind = IBL_TEXEL_FLOAT;
    else if (h->format == GL_BGR || h->format == GL_BGRA || h->type == GL_UNSIGNED_INT_8_8_8_8 ||
             h->type == GL_UNSIGNED_INT_10_10_10_2)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                        "the order of channels in glType %u with glFormat %u is not supported",
                        h->type, h->format);
    else
        IBL_TRY(ibl_format_of_code(context, &formats, h->internal_format, format));
    format->srgb = format->kind == IBL_TEXEL_UNORM8 || format->kind == IBL_TEXEL_UNORM16;
    return IBL_OK;
}

static ibl_status place_level(ibl_context *context, ibl_image *image, uint32_t level,
                              uint64_t *offset)
{
    const uint64_t faces = ibl_image_faces(image);
    const uint32_t rows = ibl_image_stored_rows(image, level);
    const uint64_t packed = ibl_image_face_bytes(image, level);
    const uint64_t padded = IBL_ROUND_UP(packed / rows, 4) * rows;
    uint32_t stated;
    IBL_TRY(ibl_input_read(context, &image->input, *offset, sizeof stated, &stated));
    *offset += sizeof stated;
    /* Some writers leave out the rows' padding, and some count all six faces. */
    const uint64_t face_bytes = stated == packed || stated == faces * packed ? packed : padded;
    if (stated != face_bytes && stated != faces * face_bytes)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "level %u has the wrong size", level);
    for (uint32_t face = 0; face < faces; face++)
        IBL_TRY(ibl_image_place_face(context, image, level, face, face_bytes, offset));
    return IBL_OK;
}

static ibl_status describe_image(ibl_context *context, const header *h, ibl_span keys,
                                 ibl_image *image)
{
    IBL_TRY(ibl_check_one_layer(context, h->depth, h->layers));
    IBL_TRY(read_format(context, h, &image->format));
    IBL_TRY(ibl_image_set_shape(context, image, h->width, IBL_MAX(h->height, 1), h->faces,
                                IBL_MAX(h->level_count, 1)));
    uint64_t offset = sizeof *h + (uint64_t)keys.size;
    for (uint32_t l = 0; l < image->facts.level_count; l++)
        IBL_TRY(place_level(context, image, l, &offset));
    /* Only cmgen writes any of these. */
    if (h->faces == 6 && (h->base_format == GL_R11F_G11F_B10F || h->type == GL_R11F_G11F_B10F ||
                          ibl_ktx_value(keys, "sh").data))
        image->facts.frame = IBL_FRAME_FILAMENT;
    return ibl_read_ktx_keys(context, keys, image);
}

ibl_status ibl_read_ktx1(ibl_context *context, ibl_image *image)
{
    header h;
    IBL_TRY(ibl_input_read(context, &image->input, 0, sizeof h, &h));
    if (h.endianness == __builtin_bswap32(SAME_ENDIAN))
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "big-endian KTX is not supported");
    uint8_t *keys;
    ibl_status status =
        ibl_image_read_part(context, image, (ibl_extent){sizeof h, h.key_bytes}, &keys);
    if (status == IBL_OK)
        status = describe_image(context, &h, (ibl_span){keys, h.key_bytes}, image);
    ibl_free(context, keys);
    return status;
}

static void describe_texels(const ibl_save_options *options, header *h)
{
    static const uint32_t types[][2] = {
        [IBL_TEXEL_FLOAT] = {GL_FLOAT, 4},
        [IBL_TEXEL_HALF] = {GL_HALF_FLOAT, 2},
        [IBL_TEXEL_UNORM8] = {GL_UNSIGNED_BYTE, 1},
        [IBL_TEXEL_RGB9E5] = {GL_UNSIGNED_INT_5_9_9_9_REV, 4},
        [IBL_TEXEL_R11G11B10F] = {GL_UNSIGNED_INT_10F_11F_11F_REV, 4},
        [IBL_TEXEL_RGBD] = {GL_UNSIGNED_BYTE, 1},
        [IBL_TEXEL_BC6H] = {0, 1},
    };
    const ibl_texel_format format = ibl_format_of_encoding(options->encoding);
    h->type = types[format.kind][0];
    h->type_size = types[format.kind][1];
    h->internal_format = ibl_code_of_encoding(&formats, options->encoding);
    h->base_format = format.channels == 4 ? GL_RGBA : GL_RGB;
    h->format = h->type ? h->base_format : 0;
    if (options->filament_header && format.kind == IBL_TEXEL_R11G11B10F) {
        h->type = h->base_format = GL_R11F_G11F_B10F;
        h->type_size = 1;
    }
}

/* `turn` is what the texels still lack of the file's frame. */
static ibl_status write_turned(ibl_context *context, const ibl_texture *texture,
                               const ibl_save_options *options, ibl_frame turn, ibl_buffer *file)
{
    ibl_ktx_keys keys;
    ibl_write_ktx_keys(texture, options, &keys);
    header h = {.endianness = SAME_ENDIAN,
                .width = texture->levels[0].width,
                .height = texture->levels[0].height,
                .faces = texture->faces,
                .level_count = texture->level_count,
                .key_bytes = keys.size};
    memcpy(h.magic, IBL_KTX1_MAGIC, sizeof h.magic);
    describe_texels(options, &h);
    if (ibl_face_bytes(options->encoding, h.width, h.height) >> 31 > 1)
        return ibl_fail(context, IBL_ERROR_LIMIT, "KTX1 cannot hold an image of 4 GiB or more");
    IBL_TRY(ibl_allocate_file(context,
                              sizeof h + keys.size + 4 * h.level_count +
                                  ibl_encoded_size(texture, options->encoding),
                              0, file));
    uint8_t *next = ibl_put_bytes(ibl_put_bytes(file->data, &h, sizeof h), keys.bytes, keys.size);
    ibl_destination destination = {.encoding = options->encoding, .frame = turn};
    for (uint32_t l = 0; l < h.level_count; l++) {
        const size_t face_bytes = ibl_encoded_face_size(texture, l, options->encoding);
        next = ibl_put_u32(next, (uint32_t)face_bytes);
        ibl_place_level(&destination, texture, l, next);
        next += h.faces * face_bytes;
    }
    return ibl_encode_into(context, texture, &destination);
}

ibl_status ibl_write_ktx1(ibl_context *context, const ibl_texture *texture,
                          const ibl_save_options *options, ibl_buffer *file)
{
    return write_turned(context, texture, options, options->frame, file);
}

ibl_status ibl_write_ktx1_top(ibl_context *context, const void *chain,
                              const ibl_save_options *options, ibl_buffer *file)
{
    header h;
    memcpy(&h, chain, sizeof h);
    uint8_t *texels = (uint8_t *)chain + sizeof h + h.key_bytes + sizeof(uint32_t);
    const ibl_texture top = {IBL_LAYOUT_CUBE, options->encoding, 6, 1,
                             .levels = {{h.width, h.height, .pixels = texels}}};
    return write_turned(context, &top, options, (ibl_frame){0}, file);
}
