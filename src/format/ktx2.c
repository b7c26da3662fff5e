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

static ibl_status open_zstd(ibl_context *context, const ibl_image *image, uint32_t level,
                            ibl_stream **stream)
{
    return ibl_open_compressed_level(context, image, level, true, stream);
}

static ibl_status open_zlib(ibl_context *context, const ibl_image *image, uint32_t level,
                            ibl_stream **stream)
{
    return ibl_open_compressed_level(context, image, level, false, stream);
}

#define LAST_PRIMARIES 11
#define D65 0.3127f, 0.329f
#define ACES_WHITE 0.32168f, 0.33767f

/* Returns whether the primaries are other than Rec. 709's. */
static bool find_conversion(uint8_t primaries, ibl_matrix *to_rec709)
{
    static const float chromaticities[LAST_PRIMARIES + 1][4][2] = {
        [2] = {{0.64f, 0.33f}, {0.29f, 0.6f}, {0.15f, 0.06f}, {D65}},           /* BT.601, EBU */
        {{0.63f, 0.34f}, {0.31f, 0.595f}, {0.155f, 0.07f}, {D65}},              /* BT.601, SMPTE */
        {{0.708f, 0.292f}, {0.17f, 0.797f}, {0.131f, 0.046f}, {D65}},           /* BT.2020 */
        {{1, 0}, {0, 1}, {0, 0}, {1 / 3.0f, 1 / 3.0f}},                         /* CIE XYZ */
        {{0.7347f, 0.2653f}, {0, 1}, {0.0001f, -0.077f}, {ACES_WHITE}},         /* ACES */
        {{0.713f, 0.293f}, {0.165f, 0.83f}, {0.128f, 0.044f}, {ACES_WHITE}},    /* ACEScc */
        {{0.67f, 0.33f}, {0.21f, 0.71f}, {0.14f, 0.08f}, {0.31f, 0.316f}},      /* NTSC 1953 */
        {{0.63f, 0.34f}, {0.31f, 0.595f}, {0.155f, 0.07f}, {0.3101f, 0.3162f}}, /* PAL 525 */
        {{0.68f, 0.32f}, {0.265f, 0.69f}, {0.15f, 0.06f}, {D65}},               /* Display P3 */
        {{0.64f, 0.33f}, {0.21f, 0.71f}, {0.15f, 0.06f}, {D65}},                /* Adobe RGB */
    };
    return primaries > IBL_KTX2_PRIMARIES_BT709 &&
           ibl_matrix_to_rec709(chromaticities[primaries], to_rec709);
}

/* Each would be silently wrong if it were ignored. */
static ibl_status check_colour(ibl_context *context, const ibl_ktx2 *ktx)
{
    if (ktx->primaries > LAST_PRIMARIES)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "colour primaries %u are not supported",
                        ktx->primaries);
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
    image->converts = find_conversion(ktx.primaries, &image->to_rec709);
    const ibl_texel_kind kind = image->format.kind;
    if (kind == IBL_TEXEL_UNORM8 || kind == IBL_TEXEL_UNORM16 || kind == IBL_TEXEL_RGB10A2)
        image->format.srgb |= ktx.transfer == IBL_KTX2_TRANSFER_SRGB;
    IBL_TRY(ibl_image_set_shape(context, image, ktx.width, ktx.height, ktx.faces, ktx.level_count));
    if (ktx.supercompression != IBL_KTX2_PLAIN)
        image->open_stream = ktx.supercompression == IBL_KTX2_ZSTD ? open_zstd : open_zlib;
    const uint32_t parts = image->open_stream ? 1 : ktx.faces;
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
