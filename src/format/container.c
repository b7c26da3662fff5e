#include "format/container.h"

#include "format/encode.h"
#include "format/filesystem.h"
#include "format/ktx2.h"
#include "format/picture.h"
#include "format/radiance.h"

#include <stdio.h>
#include <strings.h>

static ibl_status read_radiance(ibl_context *context, ibl_image *image)
{
    ibl_radiance_header header;
    IBL_TRY(ibl_radiance_open(context, &image->input, &image->rows, &header));
    image->facts.exposure = header.exposure;
    (void)snprintf(image->facts.encoding, sizeof image->facts.encoding, "%s",
                   header.is_xyz ? "xyze" : "rgbe");
    IBL_TRY(ibl_image_set_shape(context, image, image->rows->width, image->rows->height, 1, 1));
    if (header.is_atlas)
        ibl_image_mark_atlas(image);
    return IBL_OK;
}

#define BIT(encoding) (1u << IBL_ENCODING_##encoding)
#define FLOATS (BIT(RGBA32F) | BIT(RGBA16F) | BIT(RGB32F))
#define FOR_GPUS (FLOATS | BIT(RGB9E5) | BIT(R11G11B10F) | BIT(RGBD) | BIT(BC6H) | BIT(RGBA8_SRGB))

const ibl_container_traits ibl_containers[IBL_CONTAINER_GLB + 1] = {
    [IBL_CONTAINER_UNKNOWN] = {.name = "unknown"},
    [IBL_CONTAINER_KTX2] = {"ktx2", "KTX2", IBL_KTX2_MAGIC, ibl_read_ktx2, ibl_write_ktx2,
                            .streams = true, .holds_levels = true, IBL_ENCODING_RGBA16F,
                            FOR_GPUS | BIT(RGBA8)},
    [IBL_CONTAINER_KTX1] = {"ktx", "KTX1", IBL_KTX1_MAGIC, ibl_read_ktx1, ibl_write_ktx1,
                            .streams = true, .holds_levels = true, IBL_ENCODING_RGBA16F, FOR_GPUS},
    [IBL_CONTAINER_DDS] = {"dds", "DDS", IBL_DDS_MAGIC, ibl_read_dds, ibl_write_dds,
                           .streams = true, .holds_levels = true, IBL_ENCODING_RGBA16F, FOR_GPUS},
    [IBL_CONTAINER_ENV] = {"env", "a .env", IBL_ENV_MAGIC, ibl_read_env, ibl_write_env,
                           .holds_levels = true, IBL_ENCODING_RGBD, BIT(RGBD)},
    [IBL_CONTAINER_EXR] = {"exr", "OpenEXR", IBL_EXR_MAGIC, ibl_read_exr, ibl_write_exr,
                           .streams = true, .usual_encoding = IBL_ENCODING_RGB32F, FLOATS},
    [IBL_CONTAINER_RADIANCE] = {"hdr", "Radiance", NULL, read_radiance, ibl_write_radiance,
                                .streams = true, .usual_encoding = IBL_ENCODING_RGBE},
    [IBL_CONTAINER_PNG] = {"png", "PNG", IBL_PNG_MAGIC, ibl_read_picture, ibl_write_png,
                           .streams = true, .usual_encoding = IBL_ENCODING_TONE_MAPPED,
                           BIT(RGBA8_SRGB) | BIT(RGBA8) | BIT(RGBD)},
    [IBL_CONTAINER_JPEG] = {"jpeg", "JPEG", "\xff\xd8\xff", .read = ibl_read_picture,
                            .streams = true},
    [IBL_CONTAINER_WEBP] = {"webp", "WebP", .read = ibl_read_picture, .streams = true},
    [IBL_CONTAINER_GLB] = {"glb", "binary glTF", "glTF", .read = ibl_read_glb},
};

const char *ibl_container_name(ibl_container container)
{
    return ibl_containers[(size_t)container < IBL_COUNT(ibl_containers) ? container : 0].name;
}

ibl_container ibl_container_of_name(const char *path)
{
    static const struct {
        const char *name;
        ibl_container container;
    } aliases[] = {{"jpg", IBL_CONTAINER_JPEG},
                   {"ktx1", IBL_CONTAINER_KTX1},
                   {"pic", IBL_CONTAINER_RADIANCE},
                   {"rgbe", IBL_CONTAINER_RADIANCE}};
    const char *dot = ibl_path_extension(path);
    for (size_t i = 0; *dot && i < IBL_COUNT(ibl_containers); i++)
        if (strcasecmp(dot + 1, ibl_containers[i].name) == 0)
            return (ibl_container)i;
    for (size_t i = 0; *dot && i < IBL_COUNT(aliases); i++)
        if (strcasecmp(dot + 1, aliases[i].name) == 0)
            return aliases[i].container;
    return IBL_CONTAINER_UNKNOWN;
}

ibl_container ibl_container_of_bytes(ibl_span start)
{
    for (size_t i = 0; i < IBL_COUNT(ibl_containers); i++) {
        const char *magic = ibl_containers[i].magic;
        if (magic && ibl_starts_with(start, magic, strlen(magic)))
            return (ibl_container)i;
    }
    if (start.size >= 12 && ibl_starts_with(start, "RIFF", 4) && !memcmp(start.data + 8, "WEBP", 4))
        return IBL_CONTAINER_WEBP;
    return ibl_is_radiance(start.data, start.size) ? IBL_CONTAINER_RADIANCE : IBL_CONTAINER_UNKNOWN;
}

ibl_container ibl_container_of_file(ibl_context *context, const char *path)
{
    ibl_input input;
    if (ibl_path_status(path).kind != IBL_PATH_FILE ||
        ibl_input_open(context, path, &input) != IBL_OK)
        return IBL_CONTAINER_UNKNOWN;
    uint8_t start[IBL_SIGNATURE_BYTES];
    const size_t size = (size_t)IBL_MIN(input.size, sizeof start);
    const ibl_status status = ibl_input_read(context, &input, 0, size, start);
    ibl_input_close(context, &input);
    return status == IBL_OK ? ibl_container_of_bytes((ibl_span){start, size})
                            : IBL_CONTAINER_UNKNOWN;
}

ibl_status ibl_allocate_file(ibl_context *context, uint64_t size, size_t zeroed, ibl_buffer *file)
{
    *file = (ibl_buffer){ibl_alloc(context, (size_t)IBL_MIN(size, SIZE_MAX), 1), (size_t)size};
    if (!file->data)
        return IBL_ERROR_MEMORY;
    memset(file->data, 0, zeroed);
    return IBL_OK;
}

ibl_status ibl_format_of_code(ibl_context *context, const ibl_format_table *table, uint32_t code,
                              ibl_texel_format *format)
{
    for (size_t i = 0; i < table->code_count; i++) {
        if (table->codes[i].code == code) {
            *format = table->codes[i].format;
            return IBL_OK;
        }
    }
    const char *name = "this kind of texel";
    for (size_t i = 0; i < table->refused_count; i++)
        if (code >= table->refused[i].first && code <= table->refused[i].last)
            name = table->refused[i].name;
    return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                    "%s (%s %u) is not supported; use 8-bit, float or packed float RGB, or BC6H",
                    name, table->term, code);
}

uint32_t ibl_code_of_encoding(const ibl_format_table *table, ibl_encoding encoding)
{
    const bool is_rgbd = encoding == IBL_ENCODING_RGBD;
    for (size_t i = 0; i < table->code_count; i++) {
        const ibl_encoding listed = ibl_encoding_of_format(table->codes[i].format);
        if (listed == (is_rgbd ? IBL_ENCODING_RGBA8 : encoding))
            return table->codes[i].code;
    }
    return 0;
}
