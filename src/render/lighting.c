#include "render/lighting.h"

#define SPLIT_SUM_SIZE 64
#define MIRROR_SIZE 256
#define ROUGH_SIZE 32 /* the least: fewer texels show as facets in a highlight */
/* A fainter blur is nearer to none than to the texels of a filtered backdrop. */
#define LEAST_BLUR 0.045f
#define MAX_CUBES (IBL_GLOSS_LEVELS + IBL_SHEEN_LEVELS + 2)

/* Each gloss lobe is about twice as wide as the one before, so that blends of two look right. */
static const float gloss_roughness[IBL_GLOSS_LEVELS] = {0,     0.11f, 0.17f, 0.25f,
                                                        0.35f, 0.5f,  0.7f,  1};
static const float sheen_roughness[IBL_SHEEN_LEVELS] = {0.25f, 0.4f, 0.6f, 1};

typedef struct bake {
    ibl_context *context;
    ibl_level_request requests[MAX_CUBES];
    ibl_cube *cubes[MAX_CUBES];
    size_t count;
} bake;

static ibl_status add_cube(bake *b, ibl_lobe lobe, float roughness, uint32_t size, ibl_cube *cube)
{
    b->cubes[b->count] = cube;
    return ibl_request_cube(b->context, lobe, roughness, size, cube, &b->requests[b->count++]);
}

static ibl_status compute_cubes(const bake *b, const ibl_environment *environment,
                                ibl_summary *summary)
{
    IBL_TRY(ibl_compute_levels(b->context, environment, b->requests, b->count, summary));
    for (size_t i = 0; i < b->count; i++)
        ibl_complete_cube(b->cubes[i]);
    return IBL_OK;
}

/* At most `most`, with `texels_per_pixel` texels across each of the source's own. */
static uint32_t size_for(const ibl_environment *environment, float texels_per_pixel, uint32_t most)
{
    const double size = texels_per_pixel * 2 / ibl_grid_pitch(&environment->grid);
    return (uint32_t)clampf((float)round(size), ROUGH_SIZE, (float)IBL_MAX(most, ROUGH_SIZE));
}

static bool has_sheen(const ibl_scene *scene)
{
    for (uint32_t i = 0; i < scene->material_count; i++)
        if (largest3(load3(scene->materials[i]->sheen_color)) > 0)
            return true;
    return false;
}

static ibl_status add_prefiltered(bake *b, const ibl_scene *scene, ibl_lighting *lighting)
{
    for (int l = 0; l < IBL_GLOSS_LEVELS; l++)
        IBL_TRY(add_cube(b, IBL_LOBE_GGX, gloss_roughness[l], IBL_MAX(MIRROR_SIZE >> l, ROUGH_SIZE),
                         &lighting->gloss[l]));
    for (int l = 0; l < IBL_SHEEN_LEVELS && has_sheen(scene); l++)
        IBL_TRY(add_cube(b, IBL_LOBE_CHARLIE, sheen_roughness[l], ROUGH_SIZE, &lighting->sheen[l]));
    return IBL_OK;
}

/* The spline that reads a backdrop softens it, so a sharp one gets finer texels than its source. */
static ibl_status add_backdrop(bake *b, const ibl_lighting_needs *needs, ibl_lighting *lighting)
{
    const float blur = needs->backdrop_blur < LEAST_BLUR ? 0 : needs->backdrop_blur;
    const float texels_per_lobe = 2;
    const float enough = at_most(texels_per_lobe / square(blur), (float)needs->backdrop_size);
    const uint32_t size = blur > 0 ? (uint32_t)clampf(enough, ROUGH_SIZE, MIRROR_SIZE)
                                   : size_for(lighting->visible, 1.5f, needs->backdrop_size);
    return add_cube(b, IBL_LOBE_GGX, blur, size, &lighting->backdrop);
}

static ibl_status bake_environment(ibl_context *context, const ibl_scene *scene, bool casts_light,
                                   const ibl_lighting_needs *needs, ibl_lighting *lighting)
{
    bake b = {.context = context};
    if (needs->backdrop_size)
        IBL_TRY(add_backdrop(&b, needs, lighting));
    if (casts_light && needs->prefiltered)
        IBL_TRY(add_prefiltered(&b, scene, lighting));
    if (casts_light && needs->source_size)
        IBL_TRY(add_cube(&b, IBL_LOBE_GGX, 0, size_for(lighting->visible, 1, needs->source_size),
                         &lighting->source));
    if (b.count == 0)
        return IBL_OK;
    IBL_TRY(compute_cubes(&b, lighting->visible, &lighting->summary));
    if (casts_light) {
        lighting->sh = lighting->summary.sh;
        ibl_sh_window(&lighting->sh);
    }
    return ibl_prepare_cube_sampling(context, &lighting->source);
}

static uint32_t first_with_same_reflection(const ibl_scene *scene, uint32_t material)
{
    uint32_t first = 0;
    while (scene->materials[first]->reflection != scene->materials[material]->reflection)
        first++;
    return first;
}

static ibl_status bake_reflection(ibl_context *context, ibl_scene *scene,
                                  const ibl_scene_environment *source, ibl_cube *cube)
{
    ibl_environment *environment;
    IBL_TRY(ibl_scene_open_environment(context, scene, source, NULL, &environment));
    bake b = {.context = context};
    ibl_status status =
        add_cube(&b, IBL_LOBE_GGX, 0, size_for(environment, 1, 2 * MIRROR_SIZE), cube);
    if (status == IBL_OK)
        status = compute_cubes(&b, environment, NULL);
    ibl_environment_destroy(context, environment);
    return status;
}

static ibl_status bake_reflections(ibl_context *context, ibl_scene *scene, ibl_lighting *lighting)
{
    ibl_cube *cubes = ibl_alloc_zeroed(context, scene->material_count + 1, sizeof *cubes);
    lighting->reflections = cubes;
    if (!cubes)
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < scene->material_count; i++) {
        if (!scene->materials[i]->reflection)
            continue;
        const uint32_t first = first_with_same_reflection(scene, i);
        if (first == i)
            IBL_TRY(bake_reflection(context, scene, scene->materials[i]->reflection, &cubes[i]));
        cubes[i] = cubes[first];
    }
    return IBL_OK;
}

ibl_status ibl_prepare_lighting(ibl_context *context, ibl_scene *scene,
                                const ibl_environment *environment, const ibl_lighting_needs *needs,
                                ibl_lighting *lighting)
{
    *lighting = (ibl_lighting){.visible = environment};
    bool casts_light = true;
    if (!environment && scene->environment) {
        casts_light = !scene->environment->is_backdrop;
        IBL_TRY(ibl_scene_open_environment(context, scene, scene->environment, NULL,
                                           &lighting->scenes_own));
        lighting->visible = lighting->scenes_own;
    }
    if (lighting->visible)
        IBL_TRY(bake_environment(context, scene, casts_light, needs, lighting));
    IBL_TRY(bake_reflections(context, scene, lighting));
    return ibl_split_sum(context, IBL_MASKING_CORRELATED_SMITH, SPLIT_SUM_SIZE,
                         &lighting->split_sum);
}

void ibl_lighting_free(ibl_context *context, const ibl_scene *scene, ibl_lighting *lighting)
{
    for (uint32_t i = 0; lighting->reflections && i < scene->material_count; i++)
        if (lighting->reflections[i].texels && first_with_same_reflection(scene, i) == i)
            ibl_cube_free(context, &lighting->reflections[i]);
    ibl_free(context, lighting->reflections);
    for (int l = 0; l < IBL_GLOSS_LEVELS; l++)
        ibl_cube_free(context, &lighting->gloss[l]);
    for (int l = 0; l < IBL_SHEEN_LEVELS; l++)
        ibl_cube_free(context, &lighting->sheen[l]);
    ibl_cube_free(context, &lighting->source);
    ibl_cube_free(context, &lighting->backdrop);
    ibl_texture_free(context, &lighting->split_sum);
    ibl_environment_destroy(context, lighting->scenes_own);
}

IBL_INLINE float4 read_levels(const ibl_cube *levels, const float *roughness_of, int count,
                              float4 direction, float roughness)
{
    int l = 0;
    for (int next = 1; next < count - 1; next++)
        l += roughness >= roughness_of[next];
    const float blend = (roughness - roughness_of[l]) / (roughness_of[l + 1] - roughness_of[l]);
    return ibl_read_between_cubes(&levels[l], direction, saturate(blend));
}

float4 ibl_read_gloss(const ibl_lighting *lighting, float4 direction, float roughness)
{
    return read_levels(lighting->gloss, gloss_roughness, IBL_GLOSS_LEVELS, direction, roughness);
}

float4 ibl_read_sheen(const ibl_lighting *lighting, float4 direction, float roughness)
{
    return read_levels(lighting->sheen, sheen_roughness, IBL_SHEEN_LEVELS, direction, roughness);
}

float4 ibl_read_diffuse(const ibl_lighting *lighting, float4 normal)
{
    float direction[3], irradiance[3];
    store3(direction, normal);
    ibl_sh_evaluate(&lighting->sh, direction, irradiance);
    return max4(load3(irradiance), splat4(0));
}
