/* The tree's sum at many points, against that of every lamp, taken one by one as paths do. */
#include "scenery.h"

#include "iblkit/filter.h"
#include "render/lamp_sum.h"

#define LAMPS 3000
#define POINTS 400

typedef enum layout { SHEET, VOLUME, WIRE, CLUMPS, LAYOUT_COUNT } layout;
typedef enum fitting {
    BULBS,
    UNEVEN,
    RANGED,
    SCALED,
    DOWNLIGHTS,
    BABYLONS,
    MIXED,
    FITTING_COUNT
} fitting;
typedef enum finish { PLASTIC, MIRROR, COATED, VELVET, PHONG, FINISH_COUNT } finish;

static float4 random_vector(uint64_t *seed)
{
    float4 vector = {0};
    for (int i = 0; i < 3; i++)
        vector[i] = 2 * random_unit(seed) - 1;
    return vector;
}

/* Over a floor from -15 to 15 in x and y. */
static float4 place_lamp(layout shape, int i, uint64_t *seed)
{
    const float4 random = random_vector(seed);
    const float along = 15 * random[0];
    uint64_t clump = (uint64_t)(i % 20) << 40;
    const float4 places[] = {[SHEET] = random * (float4){15, 15} + (float4){0, 0, 2},
                             [VOLUME] = random * (float4){15, 15, 5} + (float4){0, 0, 6},
                             [WIRE] = {along, 9 * sinf(along), 3 + 0.1f * along},
                             [CLUMPS] = random_vector(&clump) * (float4){15, 15} + random +
                                        (float4){0, 0, 3}};
    return places[shape];
}

static void add_lamp(scenery *s, float4 place, fitting kind, uint64_t *seed)
{
    const bool is_odd = kind == MIXED && random_unit(seed) < 0.03f;
    if (kind == MIXED)
        kind = (fitting)(random_unit(seed) * MIXED);
    const bool is_spot = kind == DOWNLIGHTS || kind == BABYLONS;
    ibl_scene_node *node = add_light(s, is_spot ? IBL_LIGHT_SPOT : IBL_LIGHT_POINT, 1);
    ibl_scene_light *light = (ibl_scene_light *)node->light;
    store3(node->rest.translation, place);
    light->range = is_odd ? 40 * random_unit(seed) : kind == RANGED ? 12 : 0;
    light->inner_cone = 1.1f;
    light->outer_cone = 1.2f;
    if (kind == BABYLONS) {
        light->falloff = IBL_FALLOFF_BY_SHADING;
        light->spot_exponent = 2;
        light->range = 40 + 40 * random_unit(seed);
    }
    if (kind == SCALED) { /* as exporters do, the brighter the further */
        light->intensity = exp2f(6 * random_unit(seed) - 4);
        light->range = 60 * sqrtf(light->intensity);
    }
    if (kind == UNEVEN) {
        light->intensity = exp2f(10 * random_unit(seed) - 8);
        store3(light->color, max4(random_vector(seed), splat4(0)));
        store3(light->specular_color, max4(random_vector(seed), splat4(0)));
    }
}

/* Half of the points are on the floor, and the rest face any way. */
static ibl_surface make_surface(const ibl_material *material, finish look, int i, uint64_t *seed)
{
    const float4 normal = i % 2 ? (float4){0, 0, 1} : normalize3(random_vector(seed));
    const float4 position = random_vector(seed) * (float4){20, 20, i % 2 ? 0 : 4};
    const float4 to_eye =
        ibl_sample_cosine(normal, (ibl_pair){random_unit(seed), random_unit(seed)});
    return (ibl_surface){.material = material,
                         .position = position,
                         .to_eye = to_eye,
                         .normal = normal,
                         .coat_normal = normalize3(normal + 0.2f * random_vector(seed)),
                         .base_color = splat4(look == VELVET ? 0.02f : 0.5f),
                         .specular_color = splat4(1),
                         .sheen_color = splat4(look == VELVET),
                         .metallic = look == MIRROR,
                         .roughness = look == MIRROR ? 0.3f * random_unit(seed) : 0.4f,
                         .specular = 1,
                         .sheen_roughness = 0.1f + 0.5f * random_unit(seed),
                         .clearcoat = look == COATED,
                         .clearcoat_roughness = 0.1f};
}

static float4 sum_one_by_one(const ibl_lights *lights, const ibl_surface *at, const ibl_bsdf *bsdf)
{
    float4 sum = {0};
    for (const ibl_light *lamp = lights->items; lamp < lights->items + lights->count; lamp++) {
        const ibl_arrival arrival = ibl_light_arrival(lamp, at->position, at->material->shading);
        const float4 half = normalize3(arrival.to_light + at->to_eye);
        const float shine = powf(saturate(dot3(at->normal, half)), at->material->specular_power);
        sum += arrival.attenuation *
               (at->material->shading == IBL_SHADING_PBR
                    ? lamp->color * ibl_evaluate_bsdf(bsdf, arrival.to_light).value
                    : lamp->color * saturate(dot3(at->normal, arrival.to_light)) +
                          lamp->specular_color * shine);
    }
    return sum;
}

static float4 sum_by_tree(ibl_context *context, const ibl_lamp_tree *tree, const ibl_surface *at,
                          const ibl_bsdf *bsdf)
{
    if (at->material->shading == IBL_SHADING_PBR)
        return IBL_DISPATCH(context, ibl_sum_lamps)(tree, at, bsdf);
    const ibl_phong_light light = IBL_DISPATCH(context, ibl_sum_phong_lamps)(tree, at);
    return light.diffuse + light.specular;
}

static void check_lamps(ibl_context *context, layout shape, fitting kind)
{
    scenery s;
    begin_scenery(&s, context);
    ibl_material *materials[] = {add_matte(&s, 1, 1, 1), add_matte(&s, 1, 1, 1)};
    materials[1]->shading = IBL_SHADING_BLINN_PHONG;
    uint64_t seed = 1 + shape + LAYOUT_COUNT * kind;
    for (int i = 0; i < LAMPS; i++)
        add_lamp(&s, place_lamp(shape, i, &seed), kind, &seed);
    finish_scenery(&s);
    ibl_lights lights;
    ibl_lamp_tree tree;
    assert_ok(context, ibl_place_lights(context, s.scene, &lights));
    assert_ok(context, ibl_build_lamp_tree(context, &lights, &tree));
    ibl_texture table;
    assert_ok(context, ibl_split_sum(context, IBL_MASKING_CORRELATED_SMITH, 16, &table));
    float errors[POINTS], mean = 0;
    for (int i = 0; i < POINTS; i++) {
        const finish look = (finish)(i % FINISH_COUNT);
        const ibl_surface surface = make_surface(materials[look == PHONG], look, i, &seed);
        ibl_bsdf bsdf;
        ibl_prepare_bsdf(&surface, &table.levels[0], 0, &bsdf);
        const float4 expected = sum_one_by_one(&lights, &surface, &bsdf);
        const float4 difference = sum_by_tree(context, &tree, &surface, &bsdf) - expected;
        errors[i] = largest3(max4(difference, -difference) / (expected + 1e-12f));
        mean += errors[i] / POINTS;
    }
    const float usual = ibl_quantile(errors, POINTS, 0.98f), worst = errors[POINTS - 1];
    require(mean < 0.002f && usual < 0.01f && worst < 0.03f, "layout %d, fitting %d: %g, %g, %g",
            shape, kind, mean, usual, worst);
    require(kind != BULBS || mean > 1e-5f, "no stand-in was used");
    ibl_texture_free(context, &table);
    ibl_lamp_tree_free(context, &tree);
    ibl_lights_free(context, &lights);
    end_scenery(&s);
}

static void stand_ins_shine_like_all_the_lamps(void **state)
{
    for (fitting kind = 0; kind < FITTING_COUNT; kind++)
        for (layout shape = 0; shape < LAYOUT_COUNT; shape++)
            check_lamps(((fixture *)*state)->context, shape, kind);
}

static void check_mixed_lamps(const fixture *f)
{
    check_lamps(f->context, SHEET, MIXED);
}

static void every_instruction_set_cuts_the_tree(void **state)
{
    with_each_instruction_set(*state, check_mixed_lamps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(stand_ins_shine_like_all_the_lamps),
        FIXTURE_TEST(every_instruction_set_cuts_the_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
