#include "target/target.h"

#define BIT(name) IBL_ENCODING_BIT(IBL_ENCODING_##name)
#define GPU_ENCODINGS (BIT(RGBA16F) | BIT(RGBA32F) | BIT(RGB9E5) | BIT(R11G11B10F) | BIT(BC6H))

#ifdef __EMSCRIPTEN__
#define HAS_ZSTD false /* no engine insists on it */
#else
#define HAS_ZSTD true
#endif

/* clang-format off */
#define SPECULAR(name, ...) {name, "specular", __VA_ARGS__}
#define DIFFUSE(name, ...) {name, "diffuse", .lobe = IBL_LOBE_LAMBERT, __VA_ARGS__}
#define TABLE(name, role, style, format) \
    {name, role, IBL_OUTPUT_TABLE, IBL_ENCODING_##format, .table = &(style)}
#define ENCODED(format, others) .encoding = IBL_ENCODING_##format, .other_encodings = (others)

static const ibl_table_style gltf_table = {128, .channels = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
static const ibl_table_style sheen_table = {128, .channels = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}}};
static const ibl_table_style babylon_table = {
    256, .channels = {{0, 1, 0}, {1, 1, 0}, {0, 0, 1}}, .rgbd_png = true};
static const ibl_table_style filament_table = {
    128, .channels = {{0, 1, 0}, {1, 1, 0}, {0, 0, 1}}, .rough_row_first = true};
static const ibl_table_style three_table = {
    128, .channels = {{1, 0, 0}, {0, 1, 0}}, .transposed = true};
static const ibl_table_style opengl_table = {
    128, IBL_MASKING_SCHLICK, .channels = {{1, 0, 0}, {0, 1, 0}}};

const ibl_target_row ibl_target_rows[IBL_TARGET_COUNT] = {
    {"gltf", .frame = {{1, 2, 3}}, .world = {{3, 2, -1}}, .probe_frame = {{1, 2, 3}},
     .table = &gltf_table, {
        SPECULAR("gltf_ggx.ktx2", ENCODED(RGBA16F, GPU_ENCODINGS | BIT(RGBD)),
                 .rule = IBL_LEVELS_LINEAR, .last_size = 16),
        {"gltf_charlie.ktx2", "sheen", ENCODED(RGBA16F, GPU_ENCODINGS | BIT(RGBD)),
         .lobe = IBL_LOBE_CHARLIE, .rule = IBL_LEVELS_LINEAR, .last_size = 16},
        DIFFUSE("gltf_lambert.ktx2", ENCODED(RGBA16F, GPU_ENCODINGS | BIT(RGBD))),
        TABLE("gltf_lut.ktx2", "lut", gltf_table, RGBA16F),
        TABLE("gltf_lut_sheen_E.png", "sheen-albedo-lut", sheen_table, RGBA8)}},

    {"filament", .frame = {{3, 2, -1}}, .world = {{3, 2, -1}}, .probe_frame = {{1, 2, 3}},
     .table = &filament_table, {
        SPECULAR("filament_ibl.ktx", ENCODED(R11G11B10F, BIT(RGBA16F)),
                 .rule = IBL_LEVELS_QUADRATIC, .last_size = 16),
        {"filament_skybox.ktx", "skybox", ENCODED(R11G11B10F, BIT(RGBA16F)),
         .repeats_top = true}}},

    {"babylon", .frame = {{3, 2, 1}}, .world = {{3, 2, 1}}, .left_handed = true,
     .table = &babylon_table, {
        SPECULAR("babylon.env", ENCODED(RGBD, 0), .rule = IBL_LEVELS_BABYLON, .last_size = 1),
        SPECULAR("babylon.dds", ENCODED(RGBA16F, BIT(RGBA32F)), .on_request = true,
                 .rule = IBL_LEVELS_BABYLON, .last_size = 1),
        TABLE("babylon_brdf.png", "lut", babylon_table, RGBD)}},

    {"three", .frame = {{-1, 2, 3}}, .world = {{1, 2, 3}}, .probe_frame = {{-1, 2, 3}},
     .table = &three_table, {
        SPECULAR("three.ktx2", ENCODED(RGBA16F, BIT(RGBA32F)),
                 .rule = IBL_LEVELS_QUADRATIC, .last_size = 8),
        {"three_loader.js", "loader", .kind = IBL_OUTPUT_THREE_LOADER}}},

    {"three-atlas", .frame = {{1, 2, 3}}, .world = {{1, 2, 3}}, .probe_frame = {{1, 2, 3}},
     .table = &three_table, {
        SPECULAR("three_atlas.hdr", .kind = IBL_OUTPUT_ATLAS, .rule = IBL_LEVELS_CUBE_UV),
        SPECULAR("three_atlas.exr", .kind = IBL_OUTPUT_ATLAS, ENCODED(RGBA16F, BIT(RGBA32F)),
                 .on_request = true, .rule = IBL_LEVELS_CUBE_UV)}},

    {"bevy", .frame = {{3, 2, 1}}, .world = {{-3, 2, 1}}, .probe_frame = {{1, 2, -3}},
     .table = &gltf_table, {
        SPECULAR("bevy_specular.ktx2", ENCODED(RGB9E5, GPU_ENCODINGS), .zstd = HAS_ZSTD,
                 .rule = IBL_LEVELS_LINEAR, .last_size = 8),
        DIFFUSE("bevy_diffuse.ktx2", ENCODED(RGB9E5, GPU_ENCODINGS), .zstd = HAS_ZSTD)}},

    {"opengl", .frame = {{1, 2, 3}}, .world = {{1, 2, 3}}, .probe_frame = {{1, 2, 3}},
     .table = &opengl_table, {
        SPECULAR("opengl_specular.ktx", ENCODED(RGBA16F, GPU_ENCODINGS),
                 .rule = IBL_LEVELS_LINEAR, .level_count = 5),
        DIFFUSE("opengl_irradiance.ktx", ENCODED(RGBA16F, GPU_ENCODINGS)),
        TABLE("opengl_lut.ktx", "lut", opengl_table, RGBA16F)}},

    /* The extension's text asks for evenly spaced roughness, but the engines that load it, Babylon
     * and Babylon Lite, read it logarithmically. Its world is that of the glTF file. */
    {"gltf-ext", .frame = {{3, 2, 1}}, .world = {{3, 2, -1}}, .probe_frame = {{-1, 2, 3}},
     .table = &gltf_table, {
        SPECULAR("gltf_ext.glb", .kind = IBL_OUTPUT_GLTF_LIGHT, ENCODED(RGBD, 0),
                 .rule = IBL_LEVELS_LOGARITHMIC, .last_size = 16)}},
};
/* clang-format on */

const ibl_target_row *ibl_target_row_of(ibl_target target)
{
    for (unsigned i = 0; i < IBL_TARGET_COUNT; i++)
        if ((unsigned)target == 1U << i)
            return &ibl_target_rows[i];
    return NULL;
}

const char *ibl_target_name(ibl_target target)
{
    const ibl_target_row *row = ibl_target_row_of(target);
    return row ? row->name : NULL;
}

ibl_frame ibl_target_frame(ibl_target target)
{
    const ibl_target_row *row = ibl_target_row_of(target);
    return row ? row->frame : (ibl_frame){0};
}

bool ibl_target_loads(ibl_target target, ibl_encoding encoding)
{
    const ibl_target_row *row = ibl_target_row_of(target);
    if (!row || (unsigned)encoding > IBL_ENCODING_RGBA8_SRGB)
        return false;
    for (const ibl_output *output = row->outputs; output->name; output++)
        if (ibl_output_loads(output, encoding))
            return true;
    return false;
}
