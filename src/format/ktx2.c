/* Reads KTX version 2. */
#include "format/ktx2.h"

#include "format/compression.h"
#include "format/container.h"
#include "format/ktx2_layout.h"
#include "format/ktx_keys.h"

static const ibl_format_code codes[] = {
    {23, {IBL_TEXEL_UNORM8, .channels = 3}},
    {29, {IBL_TEXEL_UNORM8, .channels = 3, .srgb = true}},
    {30, {IBL_TEXEL_UNORM8, .channels = 3, .blue_first = true}},
    {36, {IBL_TEXEL_UNORM8, .channels = 3, .blue_first = true, .srgb = true}},
    {37, {IBL_TEXEL_UNORM8, .channels = 4}},
    {43, {IBL_TEXEL_UNORM8, .channels = 4, .srgb = true}},
    {44, {IBL_TEXEL_UNORM8, .channels = 4, .blue_first = true}},
    {50, {IBL_TEXEL_UNORM8, .channels = 4, .blue_first = true, .srgb = true}},
    {51, {IBL_TEXEL_UNORM8, .channels = 4}},
    {57, {IBL_TEXEL_UNORM8, .channels = 4, .srgb = true}},
    {64, {IBL_TEXEL_RGB10A2, .channels = 4}},
    {84, {IBL_TEXEL_UNORM16, .channels = 3}},
    {91, {IBL_TEXEL_UNORM16, .channels = 4}},
    {90, {IBL_TEXEL_HALF, .channels = 3}},
    {97, {IBL_TEXEL_HALF, .channels = 4}},
    {106, {IBL_TEXEL_FLOAT, .channels = 3}},
    {109, {IBL_TEXEL_FLOAT, .channels = 4}},
    {122, {IBL_TEXEL_R11G11B10F, .channels = 3}},
    {123, {IBL_TEXEL_RGB9E5, .channels = 3}},
    {143, {IBL_TEXEL_BC6H, .channels = 3}},
    {144, {IBL_TEXEL_BC6H_SIGNED, .channels = 3}},
};

static const ibl_format_range refused[] = {
    {0, 0, "Basis Universal (ETC1S or UASTC)"},
    {1, 8, "16-bit packed RGB"},
    {9, 22, "one- or two-channel data"},
    {70, 83, "one- or two-channel data"},
    {98, 103, "one- or two-channel data"},
    {131, 134, "BC1"},
    {135, 136, "BC2"},
    {137, 138, "BC3"},
    {139, 140, "BC4"},
    {141, 142, "BC5"},
    {145, 146, "BC7"},
    {147, 156, "ETC2"},
    {157, 184, "ASTC"},
    {1000054000, 1000054007, "PVRTC"},
    {1000066000, 1000066013, "ASTC HDR"},
};

const ibl_format_table ibl_ktx2_formats = {"vkFormat", codes, IBL_COUNT(codes), refused,
                                           IBL_COUNT(refused)};

static void read_descriptor(ibl_span bytes, ibl_ktx2 *ktx)
{
    ibl_reader reader = {.bytes = bytes};
    ibl_ktx2_descriptor descriptor;
    ibl_read_into(&reader, &descriptor, sizeof descriptor);
    ktx->color_model = descriptor.color_model;
    ktx->primaries = descriptor.primaries;
    ktx->transfer = descriptor.transfer;
    for (size_t used = sizeof descriptor - sizeof descriptor.total_size;
         used < descriptor.block_size && ibl_reader_left(&reader) >= sizeof(ibl_ktx2_sample);
         used += sizeof(ibl_ktx2_sample)) {
        ibl_ktx2_sample sample;
        ibl_read_into(&reader, &sample, sizeof sample);
        if (ktx->sample_count < IBL_COUNT(ktx->channel_ids))
            ktx->channel_ids[ktx->sample_count] = sample.channel & 15;
        ktx->sample_count++;
    }
}

/* `front` reaches at least to the end of the descriptor and the keys. Spans past it are empty. */
static ibl_status parse_front(ibl_context *context, ibl_span front, uint64_t file_size,
                              ibl_ktx2 *ktx)
{
    ibl_reader reader = {.bytes = front};
    ibl_ktx2_header h;
    ibl_read_into(&reader, &h, sizeof h);
    if (reader.overrun)
        return ibl_truncated(context);
    if (memcmp(h.magic, IBL_KTX2_MAGIC, sizeof h.magic) != 0)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "not a KTX2 file");
    *ktx = (ibl_ktx2){.vk_format = h.vk_format,
                      .width = h.width,
                      .height = IBL_MAX(h.height, 1),
                      .depth = IBL_MAX(h.depth, 1),
                      .layers = IBL_MAX(h.layers, 1),
                      .faces = h.faces,
                      .level_count = IBL_MAX(h.level_count, 1),
                      .supercompression = h.supercompression};
    IBL_TRY(ibl_check_image_size(context, ktx->width, ktx->height));
    if (ktx->level_count > IBL_MAX_LEVELS)
        return ibl_fail(context, IBL_ERROR_LIMIT, "%u levels are more than the limit of %d",
                        ktx->level_count, IBL_MAX_LEVELS);
    ibl_span descriptor;
    bool whole = ibl_subspan(front, h.descriptor_offset, h.descriptor_size, &descriptor);
    whole &= ibl_subspan(front, h.keys_offset, h.keys_size, &ktx->key_values);
    whole &= ibl_extent_fits((ibl_extent){h.global_offset, h.global_size}, file_size);
    (void)ibl_subspan(front, h.global_offset, h.global_size, &ktx->global_data);
    for (uint32_t l = 0; l < ktx->level_count; l++) {
        ibl_ktx2_level *level = &ktx->levels[l];
        level->offset = ibl_read_u64(&reader);
        level->size = ibl_read_u64(&reader);
        level->inflated_size = ibl_read_u64(&reader);
        whole &= ibl_extent_fits((ibl_extent){level->offset, level->size}, file_size);
        (void)ibl_subspan(front, level->offset, level->size, &level->stored);
    }
    if (!whole || reader.overrun)
        return ibl_truncated(context);
    read_descriptor(descriptor, ktx);
    return IBL_OK;
}

ibl_status ibl_ktx2_parse(ibl_context *context, ibl_span file, ibl_ktx2 *ktx)
{
    return parse_front(context, file, file.size, ktx);
}

/* Whether a level can come to `size` bytes, before anything is allocated for it. */
static ibl_status check_level(ibl_context *context, const ibl_ktx2 *ktx, uint32_t level,
                              uint64_t size)
{
    const uint64_t stored = ktx->levels[level].size;
    const uint32_t scheme = ktx->supercompression;
    if (scheme != IBL_KTX2_PLAIN && scheme != IBL_KTX2_ZSTD && scheme != IBL_KTX2_ZLIB)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                        "supercompression scheme %u is not supported", scheme);
    if (scheme == IBL_KTX2_PLAIN
            ? stored != size
            : ktx->levels[level].inflated_size != size || size / IBL_ZSTD_LARGEST_RATIO > stored)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "level %u has the wrong size", level);
    return IBL_OK;
}

ibl_status ibl_ktx2_read_level(ibl_context *context, const ibl_ktx2 *ktx, uint32_t level,
                               void *destination, size_t size)
{
    IBL_TRY(check_level(context, ktx, level, size));
    const ibl_span stored = ktx->levels[level].stored;
    if (ktx->supercompression == IBL_KTX2_ZSTD)
        return ibl_zstd_decompress(context, stored, destination, size);
    if (ktx->supercompression == IBL_KTX2_ZLIB)
        return ibl_zlib_decompress(context, stored, destination, size);
    memcpy(destination, stored.data, size);
    return IBL_OK;
}

/* A supercompressed level is placed as its first face. */
static ibl_status inflate_level(ibl_context *context, const ibl_image *image, uint32_t level,
                                __typeof__(ibl_zstd_decompress) *decompress, uint8_t **pixels)
{
    const ibl_extent stored = image->stored[level][0];
    *pixels = ibl_image_alloc_level(context, image, level);
    if (!*pixels)
        return IBL_ERROR_MEMORY;
    uint8_t *bytes;
    ibl_status status = ibl_image_read_part(context, image, stored, &bytes);
    if (status == IBL_OK)
        status = decompress(context, (ibl_span){bytes, (size_t)stored.size}, *pixels,
                            ibl_image_faces(image) * (size_t)ibl_image_face_bytes(image, level));
    ibl_free(context, bytes);
    return status;
}

static ibl_status unpack_zstd(ibl_context *context, const ibl_image *image, uint32_t level,
                              uint8_t **pixels)
{
    return inflate_level(context, image, level, ibl_zstd_decompress, pixels);
}

static ibl_status unpack_zlib(ibl_context *context, const ibl_image *image, uint32_t level,
                              uint8_t **pixels)
{
    return inflate_level(context, image, level, ibl_zlib_decompress, pixels);
}

/* Each would be silently wrong if taken for Rec. 709 RGB. */
static ibl_status check_colour(ibl_context *context, const ibl_ktx2 *ktx)
{
    static const char *const other_primaries[] = {
        [4] = "Rec. 2020", [5] = "CIE XYZ", [6] = "ACES",        [7] = "ACEScc",
        [8] = "NTSC 1953", [9] = "PAL 525", [10] = "Display P3", [11] = "Adobe RGB"};
    if (ktx->primaries < IBL_COUNT(other_primaries) && other_primaries[ktx->primaries])
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "%s primaries are not supported in KTX2",
                        other_primaries[ktx->primaries]);
    if (ktx->transfer > IBL_KTX2_TRANSFER_SRGB)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                        "transfer function %u is not supported; use linear or sRGB", ktx->transfer);
    const ibl_span swizzle = ibl_ktx_value(ktx->key_values, "KTXswizzle");
    if (swizzle.data && !ibl_starts_with(swizzle, "rgb", 3))
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "swizzled channels are not supported");
    return IBL_OK;
}

static ibl_status describe_image(ibl_context *context, ibl_span front, ibl_image *image)
{
    ibl_ktx2 ktx;
    IBL_TRY(parse_front(context, front, image->input.size, &ktx));
    IBL_TRY(ibl_check_one_layer(context, ktx.depth, ktx.layers));
    IBL_TRY(ibl_format_of_code(context, &ibl_ktx2_formats, ktx.vk_format, &image->format));
    IBL_TRY(check_colour(context, &ktx));
    const ibl_texel_kind kind = image->format.kind;
    if (kind == IBL_TEXEL_UNORM8 || kind == IBL_TEXEL_UNORM16 || kind == IBL_TEXEL_RGB10A2)
        image->format.srgb |= ktx.transfer == IBL_KTX2_TRANSFER_SRGB;
    IBL_TRY(ibl_image_set_shape(context, image, ktx.width, ktx.height, ktx.faces, ktx.level_count));
    if (ktx.supercompression != IBL_KTX2_PLAIN)
        image->unpack = ktx.supercompression == IBL_KTX2_ZSTD ? unpack_zstd : unpack_zlib;
    const uint32_t parts = image->unpack ? 1 : ktx.faces;
    for (uint32_t l = 0; l < ktx.level_count; l++) {
        IBL_TRY(check_level(context, &ktx, l, ktx.faces * ibl_image_face_bytes(image, l)));
        uint64_t offset = ktx.levels[l].offset;
        for (uint32_t i = 0; i < parts; i++)
            IBL_TRY(
                ibl_image_place_face(context, image, l, i, ktx.levels[l].size / parts, &offset));
    }
    return ibl_read_ktx_keys(context, ktx.key_values, image);
}

ibl_status ibl_read_ktx2(ibl_context *context, ibl_image *image)
{
    ibl_ktx2_header h;
    IBL_TRY(ibl_input_read(context, &image->input, 0, sizeof h, &h));
    const uint64_t index_end = sizeof h + IBL_MAX_LEVELS * sizeof(uint64_t[3]);
    const uint64_t descriptor_end = (uint64_t)h.descriptor_offset + h.descriptor_size;
    const uint64_t keys_end = (uint64_t)h.keys_offset + h.keys_size;
    const uint64_t size =
        IBL_MAX(IBL_MIN(index_end, image->input.size), IBL_MAX(descriptor_end, keys_end));
    uint8_t *front;
    ibl_status status = ibl_image_read_part(context, image, (ibl_extent){0, size}, &front);
    if (status == IBL_OK)
        status = describe_image(context, (ibl_span){front, (size_t)size}, image);
    ibl_free(context, front);
    return status;
}
