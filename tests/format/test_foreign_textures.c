/* KTX, DDS and .env files as other programs write them, built here from the specifications. */
#include "base/bytes.h"
#include "format/container.h"
#include "format/ktx2.h"
#include "support/seeds.h"
#include "support/textures.h"

#include <stdio.h>
#include <zlib.h>

typedef struct sample {
    uint8_t bytes[2048];
    size_t size;
} sample;

static void add_bytes(sample *s, const void *bytes, size_t size)
{
    memcpy(s->bytes + s->size, bytes, size);
    s->size += size;
}

#define add_words(s, ...) add_bytes(s, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))

static sample with_word(sample s, size_t offset, uint32_t word)
{
    (void)ibl_put_u32(s.bytes + offset, word);
    return s;
}

/* Each sample is a cube of one texel to a face, in an orange of (1, 0.5, 0.25) or as near as its
 * format comes. */
typedef struct texel {
    const char *bytes;
    uint32_t size;
    float green, blue;
} texel;

#define TEXEL(bytes, green, blue) ((texel){bytes, sizeof(bytes) - 1, green, blue})
#define SRGB(bytes) TEXEL(bytes, 0.502886f, 0.250158f)
#define RGB8 SRGB("\xff\xbc\x89")
#define BGR8 SRGB("\x89\xbc\xff")
#define RGBA8 SRGB("\xff\xbc\x89\xff")
#define BGRA8 SRGB("\x89\xbc\xff\xff")
#define BGRX8 SRGB("\x89\xbc\xff\0")
#define RGBA16 SRGB("\xff\xff\xbc\xbc\x89\x89\xff\xff")
#define RGB16F TEXEL("\0\x3c\0\x38\0\x34", 0.5f, 0.25f)
#define RGBA16F TEXEL("\0\x3c\0\x38\0\x34\0\x3c", 0.5f, 0.25f)
#define RGB32F TEXEL("\0\0\x80\x3f\0\0\0\x3f\0\0\x80\x3e", 0.5f, 0.25f)
#define RGB10A2 TEXEL("\xff\x03\x08\xd0", 512 / 1023.0f, 256 / 1023.0f)
#define R11G11B10F TEXEL("\xc0\x03\x1c\x68", 0.5f, 0.25f)
#define RGB9E5 TEXEL("\0\x01\x01\x81", 0.5f, 0.25f)

static sample ktx2(uint32_t vk_format, texel t, bool with_zlib)
{
    sample s = {IBL_KTX2_MAGIC, 12}, level = {0};
    for (int face = 0; face < 6; face++)
        add_bytes(&level, t.bytes, t.size);
    uLongf size = level.size;
    if (with_zlib) {
        const sample plain = level;
        size = sizeof level.bytes;
        assert_int_equal(compress(level.bytes, &size, plain.bytes, plain.size), Z_OK);
    }
    add_words(&s, vk_format, 1, 1, 1, 0, 0, 6, 0, with_zlib ? 3 : 0, 0, 0, 0, 0, 0, 0, 0, 0);
    add_words(&s, 104, 0, (uint32_t)size, 0, 6 * t.size, 0);
    add_bytes(&s, level.bytes, size);
    return s;
}

static sample ktx1(uint32_t type, uint32_t format, uint32_t internal_format, texel t)
{
    sample s = {IBL_KTX1_MAGIC, 12};
    add_words(&s, 0x04030201, type, 1, format, internal_format, format, 1, 1, 0, 0, 6, 0, 0);
    add_words(&s, IBL_ROUND_UP(t.size, 4));
    for (int face = 0; face < 6; face++) {
        add_bytes(&s, t.bytes, t.size);
        s.size = IBL_ROUND_UP(s.size, 4);
    }
    return s;
}

/* Plain RGB has a red mask and no FourCC. */
static sample dds(uint32_t fourcc, uint32_t dxgi_format, uint32_t red_mask, texel t)
{
    sample s = {IBL_DDS_MAGIC, 4};
    add_words(&s, 124, 0x1007, 1, 1, 0, 0, 0);
    s.size = 76;
    add_words(&s, 32, red_mask ? 0x40 : 4, dxgi_format ? 0x30315844 : fourcc, 8 * t.size, red_mask,
              0xff00, red_mask ^ 0xff00ff, 0, 0x1008, 0xfe00, 0, 0, 0);
    if (dxgi_format)
        add_words(&s, dxgi_format, 3, 4, 1, 0);
    for (int face = 0; face < 6; face++)
        add_bytes(&s, t.bytes, t.size);
    return s;
}

static void check_orange(ibl_context *context, sample s, texel t)
{
    save_seed(s.bytes[0] == 'D' ? "dds" : "ktx", s.bytes, s.size);
    ibl_stored stored = load_floats(context, s.bytes, s.size);
    ibl_summary summary;
    assert_ok(context, summarize_bytes(context, s.bytes, s.size, &summary));
    const float expected[4] = {1, t.green, t.blue, 1};
    for (int c = 0; c < 4; c++) {
        const float got = level_texel(&stored.texture.levels[0], 5)[c];
        require(fabsf(got - expected[c]) < 1e-4f, "%s: channel %d is %g", stored.facts.encoding, c,
                got);
        assert_near(summary.mean[c % 3], expected[c % 3], 1e-4);
    }
    ibl_texture_free(context, &stored.texture);
}

static void ktx2_texel_formats(void **state)
{
    const struct {
        uint32_t vk_format;
        texel t;
    } cases[] = {{29, RGB8},
                 {36, BGR8},
                 {43, RGBA8},
                 {50, BGRA8},
                 {64, RGB10A2},
                 {90, RGB16F},
                 {97, RGBA16F},
                 {106, RGB32F},
                 {122, R11G11B10F},
                 {123, RGB9E5},
                 {37, TEXEL("\xff\x80\x40\xff", 128 / 255.0f, 64 / 255.0f)}};
    for (size_t i = 0; i < 2 * IBL_COUNT(cases); i++)
        check_orange(((fixture *)*state)->context,
                     ktx2(cases[i / 2].vk_format, cases[i / 2].t, i % 2), cases[i / 2].t);
}

static void ktx1_texel_formats(void **state)
{
    const struct {
        uint32_t type, format, internal_format;
        texel t;
    } cases[] = {{0x1401, 0x1907, 0x8051, RGB8},       {0x1401, 0x80e1, 0x8058, BGRA8},
                 {0x1401, 0x1908, 0x1908, RGBA8},      {0x1403, 0x1908, 0x805b, RGBA16},
                 {0x140b, 0x1907, 0x881b, RGB16F},     {0x8d61, 0x1908, 0x1908, RGBA16F},
                 {0x1406, 0x1907, 0x881b, RGB32F},     {0x8c3e, 0x1907, 0x8c3d, RGB9E5},
                 {0x8c3a, 0x1907, 0x8c3a, R11G11B10F}, {0x8368, 0x1908, 0x8059, RGB10A2}};
    for (size_t i = 0; i < IBL_COUNT(cases); i++)
        check_orange(((fixture *)*state)->context,
                     ktx1(cases[i].type, cases[i].format, cases[i].internal_format, cases[i].t),
                     cases[i].t);
}

static void dds_texel_formats(void **state)
{
    const struct {
        uint32_t fourcc, dxgi_format, red_mask;
        texel t;
    } cases[] = {{0, 0, 0xff, RGB8},  {0, 0, 0xff0000, BGR8}, {0, 0, 0xff0000, BGRX8},
                 {36, 0, 0, RGBA16},  {113, 0, 0, RGBA16F},   {0, 6, 0, RGB32F},
                 {0, 10, 0, RGBA16F}, {0, 24, 0, RGB10A2},    {0, 26, 0, R11G11B10F},
                 {0, 28, 0, RGBA8},   {0, 67, 0, RGB9E5},     {0, 87, 0, BGRA8},
                 {0, 88, 0, BGRX8}};
    for (size_t i = 0; i < IBL_COUNT(cases); i++)
        check_orange(((fixture *)*state)->context,
                     dds(cases[i].fourcc, cases[i].dxgi_format, cases[i].red_mask, cases[i].t),
                     cases[i].t);
}

/* Adds a block at the end, and its offset and size at `field`. */
static sample with_block(sample s, size_t field, const void *block, uint32_t size)
{
    s = with_word(with_word(s, field, (uint32_t)s.size), field + 4, size);
    add_bytes(&s, block, size);
    return s;
}

static sample env(const char *json)
{
    sample s = {IBL_ENV_MAGIC, 8};
    add_bytes(&s, json, strlen(json) + 1);
    return s;
}

#define SIX_FACES "\"specular\":{\"mipmaps\":[{},{},{},{},{},{}]}}"

static void refusals_name_their_cause(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    const sample k2 = ktx2(97, RGBA16F, false), k1 = ktx1(0x140b, 0x1908, 0x881a, RGBA16F);
    const sample d = dds(0, 10, 0, RGBA16F);
    const struct {
        sample s;
        ibl_status status;
        const char *words;
    } cases[] = {
        {with_word(k2, 12, 145), IBL_ERROR_UNSUPPORTED, "BC7"},
        {with_word(k2, 12, 157), IBL_ERROR_UNSUPPORTED, "ASTC"},
        {with_word(k2, 12, 0), IBL_ERROR_UNSUPPORTED, "Basis Universal"},
        {with_word(k2, 12, 9999), IBL_ERROR_UNSUPPORTED, "vkFormat 9999"},
        {with_word(k2, 20, 1 << 30), IBL_ERROR_LIMIT, "limit"},
        {with_word(k2, 24, 2), IBL_ERROR_MALFORMED, "not square"},
        {with_word(k2, 28, 2), IBL_ERROR_UNSUPPORTED, "volume"},
        {with_word(k2, 32, 2), IBL_ERROR_UNSUPPORTED, "array"},
        {with_word(k2, 36, 5), IBL_ERROR_MALFORMED, "5 faces"},
        {with_word(k2, 40, 99), IBL_ERROR_LIMIT, "99 levels"},
        {with_word(k2, 44, 7), IBL_ERROR_UNSUPPORTED, "supercompression scheme 7"},
        {with_word(k2, 44, 2), IBL_ERROR_MALFORMED, "zstd"},
        {with_word(k2, 84, UINT32_MAX), IBL_ERROR_MALFORMED, "truncated"},
        {with_word(with_word(k2, 20, 8192), 24, 8192), IBL_ERROR_MALFORMED, "wrong size"},
        {with_block(k2, 48, (uint32_t[7]){28, 0, 0x180002, 0x010c01}, 28), IBL_ERROR_UNSUPPORTED,
         "primaries 12"},
        {with_block(k2, 48, (uint32_t[7]){28, 0, 0x180002, 0x0a0101}, 28), IBL_ERROR_UNSUPPORTED,
         "transfer function 10"},
        {with_block(with_word(with_word(k2, 36, 1), 88, 8), 56, "\x11\0\0\0KTXorientation\0ld\0\0",
                    24),
         IBL_ERROR_UNSUPPORTED, "right to left"},
        {ktx1(0x8367, 0x80e1, 0x8058, BGRA8), IBL_ERROR_UNSUPPORTED, "order of channels"},
        {with_block(with_word(d, 140, 6), 32, (uint8_t[5 * 48]){0}, 5 * 48), IBL_ERROR_UNSUPPORTED,
         "array"},
        {with_block(k2, 56, "\x10\0\0\0KTXswizzle\0bgra", 20), IBL_ERROR_UNSUPPORTED, "swizzled"},
        {ktx1(0, 0, 0x9274, RGBA16F), IBL_ERROR_UNSUPPORTED, "ETC2"},
        {ktx1(0, 0, 0x83f1, RGBA16F), IBL_ERROR_UNSUPPORTED, "DXT"},
        {with_word(k1, 12, 0x01020304), IBL_ERROR_UNSUPPORTED, "big-endian"},
        {with_word(k1, 56, 2), IBL_ERROR_MALFORMED, "cannot have 2 levels"},
        {with_word(k1, 64, 9), IBL_ERROR_MALFORMED, "wrong size"},
        {dds(0x35545844, 0, 0, RGBA16F), IBL_ERROR_UNSUPPORTED, "DXT5"},
        {with_word(d, 128, 98), IBL_ERROR_UNSUPPORTED, "BC7"},
        {with_word(d, 140, 3), IBL_ERROR_UNSUPPORTED, "array"},
        {with_word(with_word(d, 132, 4), 24, 2), IBL_ERROR_UNSUPPORTED, "volume"},
        {with_word(with_word(d, 12, 8192), 16, 8192), IBL_ERROR_MALFORMED, "truncated"},
        {with_word(dds(113, 0, 0, RGBA16F), 112, 0x600), IBL_ERROR_UNSUPPORTED, "lacks some"},
        {env("{\"version\":3}"), IBL_ERROR_UNSUPPORTED, "version 3"},
        {env("{\"version\":2,"), IBL_ERROR_MALFORMED, "not JSON"},
        {env("{\"version\":2}"), IBL_ERROR_MALFORMED, "lacks a width"},
        {env("{\"width\":1e9," SIX_FACES), IBL_ERROR_LIMIT, "limit"},
        {env("{\"width\":1," SIX_FACES), IBL_ERROR_MALFORMED, "truncated"},
        {{"", 0}, IBL_ERROR_MALFORMED, "empty"},
        {{"Just some text.", 15}, IBL_ERROR_UNSUPPORTED, "not an image"},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++)
        assert_file_refused(context, cases[i].s.bytes, cases[i].s.size, cases[i].status,
                            cases[i].words);
}

static void ten_bit_ktx2_may_be_srgb(void **state)
{
    const texel t = TEXEL("\xff\x03\x08\xd0", 0.214494f, 0.050968f);
    check_orange(((fixture *)*state)->context,
                 with_block(ktx2(64, t, false), 48, (uint32_t[7]){28, 0, 0x180002, 0x020101}, 28),
                 t);
}

static void other_ktx2_primaries_become_rec709(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    /* Each with the published matrix from it to Rec. 709. */
    const struct {
        uint32_t primaries;
        float matrix[3][3];
    } spaces[] = {
        {2, {{1.044f, -0.044f, 0}, {0, 1, 0}, {0, 0.0118f, 0.9882f}}},
        {3,
         {{0.9395f, 0.0502f, 0.0103f}, {0.0178f, 0.9658f, 0.0164f}, {-0.0016f, -0.0044f, 1.006f}}},
        {4,
         {{1.6605f, -0.5876f, -0.0728f},
          {-0.1246f, 1.1329f, -0.0083f},
          {-0.0182f, -0.1006f, 1.1187f}}},
        {7,
         {{1.7051f, -0.6218f, -0.0833f},
          {-0.1303f, 1.1408f, -0.0105f},
          {-0.024f, -0.129f, 1.153f}}},
        {10, {{1.2249f, -0.2249f, 0}, {-0.0421f, 1.0421f, 0}, {-0.0196f, -0.0786f, 1.0983f}}},
        {11, {{1.3984f, -0.3984f, 0}, {0, 1, 0}, {0, -0.0429f, 1.0429f}}},
    };
    for (size_t i = 0; i < IBL_COUNT(spaces); i++) {
        const uint32_t descriptor[7] = {28, 0, 0x180002, 0x010001 | spaces[i].primaries << 8};
        const sample s = with_block(ktx2(97, RGBA16F, i % 2), 48, descriptor, 28);
        save_seed("ktx", s.bytes, s.size);
        ibl_stored stored;
        ibl_summary summary;
        assert_ok(context, ibl_stored_from_bytes(context, s.bytes, s.size, NULL, &stored));
        assert_ok(context, summarize_bytes(context, s.bytes, s.size, &summary));
        for (int c = 0; c < 3; c++) {
            const float *row = spaces[i].matrix[c];
            const float expected = row[0] + 0.5f * row[1] + 0.25f * row[2];
            assert_near(level_texel(&stored.texture.levels[0], 5)[c], expected, 3e-4);
            assert_near(summary.mean[c], expected, 3e-4);
        }
        ibl_texture_free(context, &stored.texture);
    }
}

static void a_dds_may_count_its_faces_as_layers(void **state)
{
    check_orange(((fixture *)*state)->context, with_word(dds(0, 10, 0, RGBA16F), 140, 6), RGBA16F);
}

static void a_bottom_up_image_is_turned_over(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    sample s = {IBL_KTX1_MAGIC, 12};
    add_words(&s, 0x04030201, 0x1401, 1, 0x1908, 0x8058, 0x1908, 1, 2, 0, 0, 1, 1, 28, 23);
    add_bytes(&s, "KTXorientation\0S=r,T=u\0", 24);
    add_words(&s, 8, 0xff000000, 0xffffffff);
    save_seed("ktx", s.bytes, s.size);
    ibl_stored stored = load_floats(context, s.bytes, s.size);
    assert_near(level_texel(&stored.texture.levels[0], 0)[0], 1, 1e-6);
    assert_near(level_texel(&stored.texture.levels[0], 1)[0], 0, 0);
    ibl_texture_free(context, &stored.texture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(ktx2_texel_formats),
        FIXTURE_TEST(ktx1_texel_formats),
        FIXTURE_TEST(dds_texel_formats),
        FIXTURE_TEST(refusals_name_their_cause),
        FIXTURE_TEST(ten_bit_ktx2_may_be_srgb),
        FIXTURE_TEST(other_ktx2_primaries_become_rec709),
        FIXTURE_TEST(a_dds_may_count_its_faces_as_layers),
        FIXTURE_TEST(a_bottom_up_image_is_turned_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
