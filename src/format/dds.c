/* DirectDraw Surface files, with the legacy header and the DX10 one. */
#include "base/texture.h"
#include "format/container.h"
#include "format/encode.h"

#include <math.h>

#define FOURCC(a, b, c, d)                                                                         \
    ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)
#define FOURCC_DX10 FOURCC('D', 'X', '1', '0')
#define OUR_SIGNATURE FOURCC('I', 'B', 'L', 'K')
#define ROUGHNESS_STEPS 65535.0f

enum { HAS_BASICS = 0x1007, HAS_PITCH = 0x8, HAS_LEVELS = 0x20000, HAS_LINEAR_SIZE = 0x80000 };
enum { PIXELS_ALPHA = 0x1, PIXELS_FOURCC = 0x4, PIXELS_RGB = 0x40 };
enum { CAPS_COMPLEX = 0x8, CAPS_TEXTURE = 0x1000, CAPS_MIPMAP = 0x400000 };
enum { CAPS2_CUBE = 0x200, CAPS2_ALL_FACES = 0xfe00, CAPS2_VOLUME = 0x200000 };
enum { DX10_TEXTURE_2D = 3, DX10_TEXTURE_3D = 4, DX10_CUBE = 0x4 };

/* What we keep in the 44 reserved bytes. */
typedef struct notes {
    uint32_t signature;
    ibl_frame frame;
    uint8_t is_rgbd;
    uint16_t roughness[IBL_MAX_LEVELS];
    uint32_t unused;
} notes;

typedef struct header {
    char magic[4];
    uint32_t size, flags, height, width, pitch, depth, level_count;
    notes notes;
    struct {
        uint32_t size, flags, fourcc, bits, masks[4];
    } pixels;
    uint32_t caps, caps2, unused[3];
} header;
_Static_assert(sizeof(header) == 128, "the header has no padding");

typedef struct dx10_header {
    uint32_t format, dimension, flags, layers, alpha_mode;
} dx10_header;

static const ibl_format_code dxgi_codes[] = {
    {2, {IBL_TEXEL_FLOAT, .channels = 4}},
    {6, {IBL_TEXEL_FLOAT, .channels = 3}},
    {10, {IBL_TEXEL_HALF, .channels = 4}},
    {11, {IBL_TEXEL_UNORM16, .channels = 4}},
    {24, {IBL_TEXEL_RGB10A2, .channels = 4}},
    {26, {IBL_TEXEL_R11G11B10F, .channels = 3}},
    {28, {IBL_TEXEL_UNORM8, .channels = 4}},
    {29, {IBL_TEXEL_UNORM8, .channels = 4, .srgb = true}},
    {67, {IBL_TEXEL_RGB9E5, .channels = 3}},
    {87, {IBL_TEXEL_UNORM8, .channels = 4, .blue_first = true}},
    {88, {IBL_TEXEL_UNORM8, .channels = 4, .blue_first = true, .opaque = true}},
    {91, {IBL_TEXEL_UNORM8, .channels = 4, .blue_first = true}},
    {93, {IBL_TEXEL_UNORM8, .channels = 4, .blue_first = true, .opaque = true}},
    {95, {IBL_TEXEL_BC6H, .channels = 3}},
    {94, {IBL_TEXEL_BC6H, .channels = 3}},
    {96, {IBL_TEXEL_BC6H_SIGNED, .channels = 3}},
};

static const ibl_format_range dxgi_refused[] = {
    {15, 18, "one- or two-channel data"},
    {33, 65, "one- or two-channel data"},
    {70, 72, "BC1"},
    {73, 75, "BC2"},
    {76, 78, "BC3"},
    {79, 81, "BC4"},
    {82, 84, "BC5"},
    {85, 86, "16-bit packed RGB"},
    {97, 99, "BC7"},
};

static const ibl_format_table dxgi_formats = {"DXGI format", dxgi_codes, IBL_COUNT(dxgi_codes),
                                              dxgi_refused, IBL_COUNT(dxgi_refused)};

static const ibl_format_code legacy_codes[] = {
    {36, {IBL_TEXEL_UNORM16, .channels = 4}},
    {113, {IBL_TEXEL_HALF, .channels = 4}},
    {116, {IBL_TEXEL_FLOAT, .channels = 4}},
};

static const ibl_format_range legacy_refused[] = {
    {111, 115, "one- or two-channel data"},
    {FOURCC('D', 'X', 'T', '1'), FOURCC('D', 'X', 'T', '1'), "DXT1 (BC1)"},
    {FOURCC('D', 'X', 'T', '3'), FOURCC('D', 'X', 'T', '3'), "DXT3 (BC2)"},
    {FOURCC('D', 'X', 'T', '5'), FOURCC('D', 'X', 'T', '5'), "DXT5 (BC3)"},
    {FOURCC('A', 'T', 'I', '1'), FOURCC('A', 'T', 'I', '1'), "ATI1 (BC4)"},
    {FOURCC('A', 'T', 'I', '2'), FOURCC('A', 'T', 'I', '2'), "ATI2 (BC5)"},
    {FOURCC('B', 'C', '4', 'U'), FOURCC('B', 'C', '4', 'U'), "BC4"},
    {FOURCC('B', 'C', '5', 'U'), FOURCC('B', 'C', '5', 'U'), "BC5"},
};

static const ibl_format_table legacy_formats = {"FourCC", legacy_codes, IBL_COUNT(legacy_codes),
                                                legacy_refused, IBL_COUNT(legacy_refused)};

static ibl_status read_format(ibl_context *context, const header *h, const dx10_header *dx10,
                              ibl_texel_format *format)
{
    const uint32_t bits = h->pixels.bits, *masks = h->pixels.masks;
    if (h->pixels.flags & PIXELS_FOURCC && h->pixels.fourcc == FOURCC_DX10)
        IBL_TRY(ibl_format_of_code(context, &dxgi_formats, dx10->format, format));
    else if (h->pixels.flags & PIXELS_FOURCC)
        IBL_TRY(ibl_format_of_code(context, &legacy_formats, h->pixels.fourcc, format));
    else if (h->pixels.flags & PIXELS_RGB && (bits == 24 || bits == 32) && masks[1] == 0xff00 &&
             (masks[0] ^ masks[2]) == 0xff00ff)
        *format = (ibl_texel_format){IBL_TEXEL_UNORM8, (uint8_t)(bits / 8), masks[2] == 0xff,
                                     .opaque = !(h->pixels.flags & PIXELS_ALPHA)};
    else
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                        "%u-bit pixels with the masks %x, %x and %x are not supported", bits,
                        masks[0], masks[1], masks[2]);
    format->srgb = format->kind == IBL_TEXEL_UNORM8 || format->kind == IBL_TEXEL_UNORM16;
    if (h->notes.signature == OUR_SIGNATURE && h->notes.is_rgbd)
        *format = ibl_format_of_encoding(IBL_ENCODING_RGBD);
    return IBL_OK;
}

static ibl_status read_notes(ibl_context *context, const notes *ours, ibl_file_facts *facts)
{
    if (ours->signature != OUR_SIGNATURE) {
        /* Direct3D's left-handed cubes are the ones that Babylon loads. */
        if (facts->layout == IBL_LAYOUT_CUBE)
            facts->frame = IBL_FRAME_BABYLON;
        return IBL_OK;
    }
    if (!ibl_frame_is_valid(ours->frame))
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the frame in the header is damaged");
    facts->frame = ours->frame;
    for (uint32_t l = 0; l < facts->level_count; l++)
        facts->roughness[l] = (float)ours->roughness[l] / ROUGHNESS_STEPS;
    return IBL_OK;
}

ibl_status ibl_read_dds(ibl_context *context, ibl_image *image)
{
    header h;
    dx10_header dx10 = {0};
    uint64_t start = sizeof h;
    IBL_TRY(ibl_input_read(context, &image->input, 0, sizeof h, &h));
    if (h.pixels.flags & PIXELS_FOURCC && h.pixels.fourcc == FOURCC_DX10) {
        IBL_TRY(ibl_input_read(context, &image->input, start, sizeof dx10, &dx10));
        start += sizeof dx10;
    }
    const bool is_cube = h.caps2 & CAPS2_CUBE || dx10.flags & DX10_CUBE;
    if (is_cube && !(dx10.flags & DX10_CUBE) && (h.caps2 & CAPS2_ALL_FACES) != CAPS2_ALL_FACES)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "the cube lacks some of its faces");
    const uint32_t faces = is_cube ? 6 : 1;
    const bool is_volume = h.caps2 & CAPS2_VOLUME || dx10.dimension == DX10_TEXTURE_3D;
    IBL_TRY(ibl_check_one_layer(context, is_volume ? h.depth : 1,
                                dx10.layers == faces ? 1 : dx10.layers));
    IBL_TRY(read_format(context, &h, &dx10, &image->format));
    IBL_TRY(
        ibl_image_set_shape(context, image, h.width, h.height, faces, IBL_MAX(h.level_count, 1)));
    uint64_t end = start;
    for (uint32_t face = 0; face < faces; face++)
        for (uint32_t l = 0; l < image->facts.level_count; l++)
            IBL_TRY(ibl_image_place_face(context, image, l, face, ibl_image_face_bytes(image, l),
                                         &end));
    /* The layers count cubes, but some writers count faces. The file's size tells which. */
    if (image->input.size - end >= end - start)
        IBL_TRY(ibl_check_one_layer(context, 1, dx10.layers));
    return read_notes(context, &h.notes, &image->facts);
}

static header header_of(const ibl_texture *texture, const ibl_save_options *options)
{
    const ibl_level *top = &texture->levels[0];
    const bool in_blocks = options->encoding == IBL_ENCODING_BC6H, is_cube = texture->faces == 6;
    const bool has_levels = texture->level_count > 1;
    /* Babylon Lite reads only the legacy header, so use it where it can name the encoding. */
    const uint32_t fourcc = ibl_code_of_encoding(&legacy_formats, options->encoding);
    header h = {
        .magic = IBL_DDS_MAGIC,
        .size = sizeof h - sizeof h.magic,
        .flags = HAS_BASICS | HAS_LEVELS | (in_blocks ? HAS_LINEAR_SIZE : HAS_PITCH),
        .height = top->height,
        .width = top->width,
        .pitch =
            (uint32_t)ibl_face_bytes(options->encoding, top->width, in_blocks ? top->height : 1),
        .level_count = texture->level_count,
        .notes = {.signature = OUR_SIGNATURE,
                  .frame = is_cube ? options->frame : (ibl_frame){{0}},
                  .is_rgbd = options->encoding == IBL_ENCODING_RGBD},
        .pixels = {sizeof h.pixels, PIXELS_FOURCC, .fourcc = fourcc ? fourcc : FOURCC_DX10},
        .caps = CAPS_TEXTURE | (has_levels ? CAPS_MIPMAP : 0) |
                (has_levels || is_cube ? CAPS_COMPLEX : 0),
        .caps2 = is_cube ? CAPS2_ALL_FACES : 0,
    };
    for (uint32_t l = 0; l < texture->level_count; l++)
        h.notes.roughness[l] =
            (uint16_t)lrintf(fminf(fmaxf(texture->levels[l].roughness, 0), 1) * ROUGHNESS_STEPS);
    return h;
}

ibl_status ibl_write_dds(ibl_context *context, const ibl_texture *texture,
                         const ibl_save_options *options, ibl_buffer *file)
{
    const header h = header_of(texture, options);
    const dx10_header dx10 = {ibl_code_of_encoding(&dxgi_formats, options->encoding),
                              DX10_TEXTURE_2D, texture->faces == 6 ? DX10_CUBE : 0, .layers = 1};
    const size_t dx10_size = h.pixels.fourcc == FOURCC_DX10 ? sizeof dx10 : 0;
    IBL_TRY(ibl_allocate_file(
        context, sizeof h + dx10_size + ibl_encoded_size(texture, options->encoding), 0, file));
    uint8_t *next = ibl_put_bytes(ibl_put_bytes(file->data, &h, sizeof h), &dx10, dx10_size);
    ibl_destination destination = {.encoding = options->encoding, .frame = options->frame};
    for (uint32_t face = 0; face < texture->faces; face++) {
        for (uint32_t l = 0; l < texture->level_count; l++) {
            destination.faces[l][face] = next;
            next += ibl_encoded_face_size(texture, l, options->encoding);
        }
    }
    return ibl_encode_into(context, texture, &destination);
}
