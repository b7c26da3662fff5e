#include "target/plan.h"

#include "base/parallel.h"
#include "target/atlas.h"

#include <math.h>

#define DEFAULT_SIZE 256
#define DIFFUSE_SIZE 32
#define BABYLON_LOD_SCALE 0.8f

/* A small cube's chain goes on past its usual end, to keep this many steps of roughness. */
#define FEWEST_LEVELS 5
#define SMALLEST_EXTRA_LEVEL 4

static ibl_bake_options with_defaults(const ibl_bake_options *options)
{
    ibl_bake_options resolved = options ? *options : (ibl_bake_options){0};
    if (!resolved.targets)
        resolved.targets = IBL_TARGET_GLTF;
    if (!resolved.size)
        resolved.size = DEFAULT_SIZE;
    return resolved;
}

static bool all_finite(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return true;
}

static ibl_status check_encoding(ibl_context *context, uint32_t targets, ibl_encoding encoding)
{
    if ((unsigned)encoding > IBL_ENCODING_RGBA8_SRGB)
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "unknown encoding %d", (int)encoding);
    for (uint32_t bit = 1; bit <= targets; bit *= 2)
        if (!encoding || ibl_target_loads(targets & bit, encoding))
            return IBL_OK;
    const char *name = ibl_target_name(targets);
    return ibl_fail(context, IBL_ERROR_ARGUMENT, "%s cannot load %s cubes",
                    name ? name : "these targets", ibl_encoding_name(encoding));
}

ibl_status ibl_check_bake(ibl_context *context, const ibl_bake_options *options)
{
    const ibl_bake_options o = with_defaults(options);
    if (o.targets > IBL_TARGET_ALL)
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "unknown targets %#x", (unsigned)o.targets);
    if (o.size < IBL_MIN_BAKE_SIZE || o.size > IBL_MAX_BAKE_SIZE || (o.size & (o.size - 1)))
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "a bake's size must be a power of two from %d to %d, not %u",
                        IBL_MIN_BAKE_SIZE, IBL_MAX_BAKE_SIZE, (unsigned)o.size);
    if ((o.webp || o.dds) && !(o.targets & IBL_TARGET_BABYLON))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "only the babylon target has %s",
                        o.webp ? "WebP faces" : "a .dds");
    if ((o.position && !all_finite(o.position, 3)) ||
        (o.sun && !(all_finite(o.sun->direction, 3) && all_finite(o.sun->irradiance, 3) &&
                    isfinite(o.sun->angular_radius))))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "the sun and the position must be finite");
    return check_encoding(context, o.targets, o.encoding);
}

static uint32_t count_levels(const ibl_output *output, uint32_t size)
{
    if (output->kind == IBL_OUTPUT_TABLE || output->kind == IBL_OUTPUT_THREE_LOADER)
        return 0;
    if (output->rule == IBL_LEVELS_ONE)
        return 1;
    if (output->rule == IBL_LEVELS_CUBE_UV)
        return ibl_atlas_block_count(size);
    if (output->level_count)
        return output->level_count;
    uint32_t count = 1;
    while (size >> count >= output->last_size ||
           (count < FEWEST_LEVELS && size >> count >= SMALLEST_EXTRA_LEVEL))
        count++;
    return count;
}

float ibl_level_roughness(ibl_level_rule rule, uint32_t size, uint32_t level, uint32_t last)
{
    if (level == 0)
        return 0;
    const float place = (float)level / (float)last;
    switch (rule) {
    case IBL_LEVELS_QUADRATIC:
        return 1 - sqrtf(1 - place);
    case IBL_LEVELS_BABYLON:
        return fminf(sqrtf(exp2f((float)level / BABYLON_LOD_SCALE) / (float)size), 1);
    case IBL_LEVELS_LOGARITHMIC:
        return powf((float)size, (place - 1) / 2);
    case IBL_LEVELS_CUBE_UV:
        return ibl_atlas_roughness(size, level);
    default:
        return place;
    }
}

ibl_status ibl_target_levels(ibl_context *context, ibl_target target, uint32_t size,
                             float roughness[IBL_MAX_LEVELS], uint32_t *count)
{
    const ibl_target_row *row = ibl_target_row_of(target);
    if (!row)
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "levels follow the rule of one target");
    const ibl_bake_options options = with_defaults(&(ibl_bake_options){target, .size = size});
    IBL_TRY(ibl_check_bake(context, &options));
    *count = count_levels(row->outputs, options.size);
    for (uint32_t level = 0; level < *count; level++)
        roughness[level] = ibl_level_roughness(row->outputs->rule, options.size, level, *count - 1);
    return IBL_OK;
}

static const ibl_level_request *request_once(ibl_plan *plan, ibl_level_request wanted)
{
    if (wanted.roughness == 0)
        wanted.lobe = IBL_LOBE_GGX; /* unfiltered, whatever the lobe */
    if (wanted.roughness == 1 && wanted.lobe == IBL_LOBE_GGX)
        wanted.lobe = IBL_LOBE_LAMBERT; /* the same kernel */
    for (size_t i = 0; i < plan->request_count; i++) {
        const ibl_level_request *known = &plan->requests[i];
        if (known->lobe == wanted.lobe && known->roughness == wanted.roughness &&
            known->grid.width == wanted.grid.width && known->grid.border == wanted.grid.border)
            return known;
    }
    plan->requests[plan->request_count] = wanted;
    return &plan->requests[plan->request_count++];
}

/* A left-handed engine negates X as it imports glTF, and loads its own files as they are. */
ibl_frame ibl_planned_world(const ibl_plan *plan, const ibl_target_row *target)
{
    if (!plan->options.position)
        return target->world;
    if (!target->left_handed)
        return (ibl_frame){{1, 2, 3}};
    return plan->options.in_babylon_level ? (ibl_frame){{1, 2, -3}} : (ibl_frame){{-1, 2, 3}};
}

ibl_frame ibl_planned_frame(const ibl_plan *plan, const ibl_target_row *target)
{
    if (!plan->options.position)
        return target->frame;
    return target->left_handed ? ibl_planned_world(plan, target) : target->probe_frame;
}

static void plan_file(ibl_plan *plan, const ibl_target_row *target, const ibl_output *output)
{
    const ibl_bake_options *options = &plan->options;
    const bool encoding_asked = ibl_output_loads(output, options->encoding);
    const bool dds_asked = options->dds && ibl_container_of_name(output->name) == IBL_CONTAINER_DDS;
    if (output->on_request && !encoding_asked && !dds_asked)
        return;
    const bool diffuse = output->lobe == IBL_LOBE_LAMBERT;
    const uint32_t size = diffuse ? IBL_MIN(options->size, DIFFUSE_SIZE) : options->size;
    ibl_planned_file *file = &plan->files[plan->file_count++];
    *file = (ibl_planned_file){
        .target = target,
        .output = output,
        .frame = ibl_planned_frame(plan, target),
        .encoding = encoding_asked ? options->encoding : output->encoding,
        .level_count = count_levels(output, size),
    };
    for (uint32_t level = 0; level < file->level_count; level++) {
        const float roughness =
            diffuse ? 1 : ibl_level_roughness(output->rule, size, level, file->level_count - 1);
        const ibl_grid grid = output->kind == IBL_OUTPUT_ATLAS
                                  ? ibl_atlas_grid(size, level)
                                  : ibl_grid_of_size(IBL_LAYOUT_CUBE, size >> level);
        file->levels[level] =
            request_once(plan, (ibl_level_request){output->lobe, roughness, grid, NULL});
    }
}

static ibl_status touch_page(void *block, size_t page, uint32_t worker)
{
    (void)worker;
    ((char *)block)[page * IBL_HUGE_PAGE] = 0;
    return IBL_OK;
}

/* One block, so that the small levels share the large ones' huge pages. Threads at work on nearby
 * rows would each clear the same fresh page, so first every page gets one thread. */
static ibl_status allocate_levels(ibl_context *context, ibl_plan *plan)
{
    const size_t texel_size = 4 * sizeof(float), step = IBL_ALIGNMENT / texel_size;
    size_t total = 0;
    for (size_t i = 0; i < plan->request_count; i++)
        total += IBL_ROUND_UP(ibl_grid_texels(&plan->requests[i].grid), step);
    float *next = plan->texels = ibl_alloc(context, total, texel_size);
    if (!next)
        return IBL_ERROR_MEMORY;
    for (size_t i = 0; i < plan->request_count; i++) {
        plan->requests[i].texels = next;
        next += 4 * IBL_ROUND_UP(ibl_grid_texels(&plan->requests[i].grid), step);
    }
    const size_t pages =
        total * texel_size > IBL_SMALL_PAGE_BYTES ? total * texel_size / IBL_HUGE_PAGE : 0;
    return ibl_run_loop(context, &(ibl_loop){touch_page, plan->texels, .count = pages});
}

ibl_status ibl_plan_create(ibl_context *context, const ibl_bake_options *options, ibl_plan **plan)
{
    *plan = NULL;
    IBL_TRY(ibl_check_bake(context, options));
    ibl_plan *made = ibl_alloc_zeroed(context, 1, sizeof *made);
    if (!made)
        return IBL_ERROR_MEMORY;
    made->options = with_defaults(options);
    for (unsigned i = 0; i < IBL_TARGET_COUNT; i++)
        for (const ibl_output *output = ibl_target_rows[i].outputs; output->name; output++)
            if (made->options.targets & 1U << i)
                plan_file(made, &ibl_target_rows[i], output);
    const ibl_status status = allocate_levels(context, made);
    if (status == IBL_OK)
        *plan = made;
    else
        ibl_plan_destroy(context, made);
    return status;
}

void ibl_plan_destroy(ibl_context *context, ibl_plan *plan)
{
    ibl_free(context, plan->texels);
    ibl_free(context, plan);
}

ibl_texture ibl_planned_cube(const ibl_planned_file *file)
{
    ibl_texture cube = {IBL_LAYOUT_CUBE, IBL_ENCODING_RGBA32F, 6, .level_count = file->level_count};
    for (uint32_t i = 0; i < file->level_count; i++) {
        const ibl_level_request *level = file->levels[i];
        cube.levels[i] =
            (ibl_level){level->grid.width, level->grid.height, level->roughness, level->texels,
                        ibl_grid_texels(&level->grid) * 4 * sizeof(float)};
    }
    return cube;
}
