/* Materials, images and their mips. */
#include "scene/gltf_file.h"

#include <string.h>
#include <turbojpeg.h>
#include <webp/encode.h>

static const uint8_t checker[] = {0, 0, 0, 0, 255, 255, 255, 255, 255, 255, 255, 255, 0, 0, 0, 0};

static const ibl_scene *load_decoded(gltf_file *file)
{
    assert_ok(file->context, ibl_scene_decode_images(file->context, load(file)));
    return file->scene;
}

static const uint8_t *texel(const ibl_texture *texture, uint32_t level, uint32_t x, uint32_t y)
{
    require(level < texture->level_count, "there is no level %u", level);
    return (const uint8_t *)texture->levels[level].pixels +
           (y * texture->levels[level].width + x) * 4;
}

#define assert_texel(got, ...) assert_memory_equal(got, ((uint8_t[]){__VA_ARGS__}), 4)

static void the_default_material_is_gltfs(void **state)
{
    gltf_file *file = *state;
    const ibl_material *m = load(file)->meshes[0]->primitives->material;
    assert_floats(m->base_color, 1, 1, 1, 1);
    assert_floats(((float[]){m->metallic, m->roughness, m->ior, m->specular, m->clearcoat}), 1, 1,
                  1.5f, 1, 0);
    assert_true(m->shading == IBL_SHADING_PBR && m->alpha_mode == IBL_ALPHA_OPAQUE);
    assert_false(m->double_sided);
}

static void factors_of_the_core_and_each_extension_load(void **state)
{
    gltf_file *file = *state;
    set(file, "materials",
        "[{'name':'all','alphaMode':'MASK','alphaCutoff':0.3,'doubleSided':true,"
        "'emissiveFactor':[1,0.5,0],'pbrMetallicRoughness':{'baseColorFactor':[0.1,0.2,0.3,0.4],"
        "'metallicFactor':0.25,'roughnessFactor':0.75},'extensions':{"
        "'KHR_materials_emissive_strength':{'emissiveStrength':8},'KHR_materials_ior':{'ior':1.33},"
        "'KHR_materials_specular':{'specularFactor':0.6,'specularColorFactor':[2,1,0]},"
        "'KHR_materials_sheen':{'sheenColorFactor':[0,1,0.5],'sheenRoughnessFactor':0.7},"
        "'KHR_materials_clearcoat':{'clearcoatFactor':0.8,'clearcoatRoughnessFactor':0.9}}},"
        "{'alphaMode':'BLEND','extensions':{'KHR_materials_unlit':{}}}]");
    const ibl_material *m = load(file)->materials[0], *unlit = file->scene->materials[1];
    assert_string_equal(m->name, "all");
    assert_true(m->alpha_mode == IBL_ALPHA_MASK && m->double_sided);
    assert_floats(m->base_color, 0.1f, 0.2f, 0.3f, 0.4f);
    assert_floats(m->emissive, 8, 4, 0);
    assert_floats(m->specular_color, 2, 1, 0);
    assert_floats(m->sheen_color, 0, 1, 0.5f);
    const float scalars[] = {m->alpha_cutoff, m->metallic,           m->roughness,
                             m->ior,          m->specular,           m->sheen_roughness,
                             m->clearcoat,    m->clearcoat_roughness};
    assert_floats(scalars, 0.3f, 0.25f, 0.75f, 1.33f, 0.6f, 0.7f, 0.8f, 0.9f);
    assert_true(unlit->shading == IBL_SHADING_UNLIT && unlit->alpha_mode == IBL_ALPHA_BLEND);
}

#define CORE "materials/0/pbrMetallicRoughness/"
#define EXTENSION "materials/0/extensions/KHR_materials_"

static void each_texture_reaches_its_slot_channel_and_colour_space(void **state)
{
    gltf_file *file = *state;
    enum { COLOR = -1, VECTOR = -2 };
    const struct {
        const char *path;
        ibl_map_slot slot;
        int channel;
    } maps[] = {
        {CORE "baseColorTexture", IBL_MAP_BASE_COLOR, COLOR},
        {CORE "metallicRoughnessTexture", IBL_MAP_METALLIC, IBL_CHANNEL_BLUE},
        {CORE "metallicRoughnessTexture", IBL_MAP_ROUGHNESS, IBL_CHANNEL_GREEN},
        {"materials/0/normalTexture", IBL_MAP_NORMAL, VECTOR},
        {"materials/0/occlusionTexture", IBL_MAP_OCCLUSION, IBL_CHANNEL_RED},
        {"materials/0/emissiveTexture", IBL_MAP_EMISSIVE, COLOR},
        {EXTENSION "specular/specularTexture", IBL_MAP_SPECULAR, IBL_CHANNEL_ALPHA},
        {EXTENSION "specular/specularColorTexture", IBL_MAP_SPECULAR_COLOR, COLOR},
        {EXTENSION "sheen/sheenColorTexture", IBL_MAP_SHEEN_COLOR, COLOR},
        {EXTENSION "sheen/sheenRoughnessTexture", IBL_MAP_SHEEN_ROUGHNESS, IBL_CHANNEL_ALPHA},
        {EXTENSION "clearcoat/clearcoatTexture", IBL_MAP_CLEARCOAT, IBL_CHANNEL_RED},
        {EXTENSION "clearcoat/clearcoatRoughnessTexture", IBL_MAP_CLEARCOAT_ROUGHNESS,
         IBL_CHANNEL_GREEN},
        {EXTENSION "clearcoat/clearcoatNormalTexture", IBL_MAP_CLEARCOAT_NORMAL, VECTOR}};
    set(file, "textures/0/source", "%d", add_png(file, checker, 2, 2));
    for (size_t i = 0; i < sizeof maps / sizeof *maps; i++) {
        set(file, "materials", "[]");
        set(file, maps[i].path, "{'index':0,'scale':3,'strength':0.25}");
        const ibl_material_map *map = load(file)->materials[0]->maps[maps[i].slot];
        require(map && map->srgb == (maps[i].channel == COLOR), "%s", maps[i].path);
        assert_true(maps[i].channel < 0 || (int)map->channel == maps[i].channel);
        const float ends[] = {map->bias[0], map->scale[0] + map->bias[0], map->bias[2]};
        if (maps[i].channel == VECTOR)
            assert_floats(ends, -3, 3, -1);
        else
            assert_floats(ends, maps[i].slot == IBL_MAP_OCCLUSION ? 0.75f : 0, 1, 0);
    }
}

static void samplers_and_uv_transforms_load(void **state)
{
    gltf_file *file = *state;
    set(file, "textures/0", "{'source':%d,'sampler':0}", add_png(file, checker, 2, 2));
    set(file, CORE "baseColorTexture",
        "{'index':0,'texCoord':1,'extensions':{'KHR_texture_transform':{'offset':[5,6],"
        "'rotation':1.57079633,'scale':[2,3],'texCoord':2}}}");
    const ibl_sampling linear = IBL_SAMPLING_LINEAR, nearest = IBL_SAMPLING_NEAREST;
    const int filters[][3] = {{9728, nearest, IBL_SAMPLING_NONE},
                              {9729, linear, IBL_SAMPLING_NONE},
                              {9984, nearest, nearest},
                              {9985, linear, nearest},
                              {9986, nearest, linear},
                              {9987, linear, linear}};
    for (int i = 0; i < 6; i++) {
        set(file, "samplers/0", "{'wrapS':33071,'wrapT':33648,'magFilter':9728,'minFilter':%d}",
            filters[i][0]);
        const ibl_sampler expected = {IBL_WRAP_CLAMP, IBL_WRAP_MIRROR, nearest, filters[i][1],
                                      filters[i][2]};
        assert_memory_equal(&load(file)->materials[0]->maps[0]->sampler, &expected,
                            sizeof expected);
    }
    const ibl_material_map *map = file->scene->materials[0]->maps[0];
    assert_int_equal(map->uv_set, 2);
    assert_floats(map->transform[0], 0, 3, 5);
    assert_floats(map->transform[1], -2, 0, 6);
}

static void an_image_is_stored_once_and_its_mips_average_light(void **state)
{
    gltf_file *file = *state;
    (void)add_png(file, checker, 2, 2);
    set(file, "images/1/bufferView", "1");
    set(file, "textures", "[{'source':0},{'source':1}]");
    set(file, "materials", "[{'emissiveTexture':{'index':0}},{'occlusionTexture':{'index':1}}]");
    const ibl_scene *scene = load_decoded(file);
    assert_int_equal(scene->image_count, 1);
    assert_memory_equal(texel(&scene->images[0]->color, 0, 0, 0), checker, sizeof checker);
    assert_texel(texel(&scene->images[0]->color, 1, 0, 0), 188, 188, 188, 128);
    assert_texel(texel(&scene->images[0]->data, 1, 0, 0), 128, 128, 128, 128);
}

static double mean_light(const ibl_level *level)
{
    double sum = 0;
    for (size_t i = 0; i < level->size; i += 4) {
        const double stored = ((const uint8_t *)level->pixels)[i] / 255.0;
        sum += stored <= 0.04045 ? stored / 12.92 : pow((stored + 0.055) / 1.055, 2.4);
    }
    return sum / level->width / level->height;
}

static void mips_of_odd_sizes_keep_the_mean(void **state)
{
    gltf_file *file = *state;
    uint8_t noise[37 * 10 * 4];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = i / 4 % 37 == 36 ? 255 : (uint8_t)(random_unit(&seed) * 128);
    set(file, "textures/0/source", "%d", add_png(file, noise, 37, 10));
    set(file, CORE "baseColorTexture/index", "0");
    const ibl_texture *color = &load_decoded(file)->images[0]->color;
    assert_int_equal(color->level_count, 6);
    assert_int_equal(color->levels[5].size, 4);
    for (uint32_t l = 1; l < 6; l++)
        assert_near(mean_light(&color->levels[l]) / mean_light(color->levels), 1, 0.02);
}

static void jpeg_and_webp_decode(void **state)
{
    gltf_file *file = *state;
    uint8_t orange[8 * 8 * 4], *webp = NULL, *jpeg = NULL;
    for (size_t i = 0; i < sizeof orange; i++)
        orange[i] = (uint8_t[]){240, 120, 20, 200}[i % 4];
    unsigned long size = 0;
    tjhandle encoder = tjInitCompress();
    assert_int_equal(
        tjCompress2(encoder, orange, 8, 0, 8, TJPF_RGBA, &jpeg, &size, TJSAMP_444, 100, 0), 0);
    set(file, "textures/0/source", "%d", add_image(file, jpeg, size));
    tjFree(jpeg);
    tjDestroy(encoder);
    set(file, CORE "baseColorTexture/index", "0");
    const uint8_t *decoded = texel(&load_decoded(file)->images[0]->color, 3, 0, 0);
    for (int c = 0; c < 4; c++)
        assert_near(decoded[c], c < 3 ? orange[c] : 255, 1);

    size = WebPEncodeLosslessRGBA(orange, 8, 8, 32, &webp);
    set(file, "textures/0/extensions/EXT_texture_webp/source", "%d", add_image(file, webp, size));
    WebPFree(webp);
    assert_texel(texel(&load_decoded(file)->images[0]->color, 0, 7, 7), 240, 120, 20, 200);
}

/* The samples are the ramps of samples.js. basis.test.js checks the exact bytes. */
static void basis_textures_decode(void **state)
{
    gltf_file *file = *state;
    const char *const names[] = {"etc1s.ktx2", "uastc.ktx2", "uastc-zstd.ktx2"};
    set(file, CORE "baseColorTexture/index", "0");
    for (int n = 0; n < 3; n++) {
        read_sample(file, names[n]);
        set(file, "textures/0/extensions/KHR_texture_basisu/source", "%d",
            add_image(file, file->bytes.data, file->bytes.size));
        const ibl_texture *color = &load_decoded(file)->images[0]->color;
        assert_int_equal(color->levels[0].size, 22 * 13 * 4);
        for (int i = 0; i < 22 * 13 * 4; i++) {
            const int x = i / 4 % 22, y = i / 4 / 22;
            const int expected[] = {60 + 4 * x, 200 - 4 * y, 90, 255 - 3 * (x + y)};
            assert_near(texel(color, 0, x, y)[i % 4], expected[i % 4], 16);
        }
    }
}

static void a_damaged_image_is_named(void **state)
{
    gltf_file *file = *state;
    (void)add_png(file, checker, 2, 2);
    set(file, "textures/0/source", "%d", add_png(file, checker, 2, 2));
    set(file, "bufferViews/2/byteLength", "50");
    set(file, CORE "baseColorTexture/index", "0");
    assert_refused(file->context, ibl_scene_decode_images(file->context, load(file)),
                   IBL_ERROR_MALFORMED, "images[1]");
}

static void occlusion_roughness_and_metalness_pack_into_one_texture(void **state)
{
    gltf_file *file = *state;
    ibl_context *context = file->context;
    ibl_texture orm;
    set(file, "textures/0/source", "%d", add_png(file, (uint8_t[]){55, 1, 2, 3}, 1, 1));
    set(file, "textures/1/source", "%d",
        add_png(file, (uint8_t[]){1, 10, 20, 4, 2, 30, 40, 4}, 2, 1));
    set(file, CORE "metallicRoughnessTexture/index", "1");
    assert_refused(context, ibl_material_pack_orm(context, load(file)->materials[0], &orm),
                   IBL_ERROR_ARGUMENT, "not decoded");
    for (int occluded = 0; occluded < 2; occluded++) {
        assert_ok(context, ibl_material_pack_orm(context, load_decoded(file)->materials[0], &orm));
        assert_texel(texel(&orm, 0, 1, 0), occluded ? 155 : 255, 30, 40, 255);
        assert_texel(texel(&orm, 1, 0, 0), occluded ? 155 : 255, 20, 30, 255);
        ibl_texture_free(context, &orm);
        set(file, "materials/0/occlusionTexture", "{'index':0,'strength':0.5}");
    }
    set(file, "materials/0/occlusionTexture/texCoord", "1");
    assert_refused(context, ibl_material_pack_orm(context, load_decoded(file)->materials[0], &orm),
                   IBL_ERROR_UNSUPPORTED, "differ in UV set");
}

static void a_smaller_map_is_magnified_smoothly_when_packed(void **state)
{
    gltf_file *file = *state;
    set(file, "textures/0/source", "%d",
        add_png(file, (uint8_t[16]){[4] = 80, [8] = 160, [12] = 240}, 2, 2));
    set(file, "textures/1/source", "%d", add_png(file, (uint8_t[64]){0}, 4, 4));
    set(file, "materials/0/occlusionTexture/index", "0");
    set(file, CORE "metallicRoughnessTexture/index", "1");
    ibl_texture orm;
    assert_ok(file->context,
              ibl_material_pack_orm(file->context, load_decoded(file)->materials[0], &orm));
    const int ramp[] = {0, 20, 60, 80};
    for (int i = 0; i < 16; i++)
        assert_int_equal(texel(&orm, 0, i % 4, i / 4)[0], ramp[i % 4] + 2 * ramp[i / 4]);
    ibl_texture_free(file->context, &orm);
}

static void variants_swap_materials(void **state)
{
    gltf_file *file = *state;
    set(file, "materials", "[{'name':'own'},{'name':'red'}]");
    set(file, "extensions/KHR_materials_variants/variants", "[{'name':'Plain'},{'name':'Red'}]");
    set(file, PRIMITIVE "material", "0");
    set(file, PRIMITIVE "extensions/KHR_materials_variants/mappings",
        "[{'material':1,'variants':[1]}]");
    ibl_scene *scene = load(file);
    const char *const choices[][2] = {{"Red", "red"}, {"Plain", "own"}, {"1", "red"}, {0, "own"}};
    for (int i = 0; i < 4; i++) {
        assert_ok(file->context, ibl_scene_choose_variant(file->context, scene, choices[i][0]));
        assert_string_equal(scene->meshes[0]->primitives->material->name, choices[i][1]);
    }
    assert_refused(file->context, ibl_scene_choose_variant(file->context, scene, "Blue"),
                   IBL_ERROR_ARGUMENT, "the file has 0 \"Plain\", 1 \"Red\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GLTF_TEST(the_default_material_is_gltfs),
        GLTF_TEST(factors_of_the_core_and_each_extension_load),
        GLTF_TEST(each_texture_reaches_its_slot_channel_and_colour_space),
        GLTF_TEST(samplers_and_uv_transforms_load),
        GLTF_TEST(an_image_is_stored_once_and_its_mips_average_light),
        GLTF_TEST(mips_of_odd_sizes_keep_the_mean),
        GLTF_TEST(jpeg_and_webp_decode),
        GLTF_TEST(basis_textures_decode),
        GLTF_TEST(a_damaged_image_is_named),
        GLTF_TEST(occlusion_roughness_and_metalness_pack_into_one_texture),
        GLTF_TEST(a_smaller_map_is_magnified_smoothly_when_packed),
        GLTF_TEST(variants_swap_materials),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
