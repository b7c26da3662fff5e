#include "light/pyramid/plan.h"

#include <math.h>

/* The far mesh rounds off the kink at a lobe's horizon, which shows under wider lobes. */
#define WIDEST_LOBE 0.05f
/* Texels times the lobe's width squared. The walk interpolates finer levels at less cost. */
#define FINEST_LEVEL 1500.0f
/* Cells across a lobe's width. Averaging over a texel evens out some of a mesh's ripple. */
#define POINT_CELLS 3.3f
#define AVERAGED_CELLS 2.6f
#define LEAST_ALPHA 1e-8f /* keeps its fourth power in a float */
#define WIDEST_CELL 0.16f /* of the mesh above the top tier */
/* The far mesh's cell over that one, which is smaller on the sphere where its plane is stretched.
 */
#define FAR_CELL 0.8f
#define TASK_WIDTHS 45.0f /* of the lobe, along the side of a task */
#define FAR_MARGIN 6      /* cells: 4 to sharpen and 2 to interpolate */
#define SIXTH_AREA 3.2    /* of the bounds of a sixth of the sphere */
/* A plane's finest mesh has at most the first many cells, or one for every two texels. */
#define SMALL_MESH 2e6
#define LARGEST_MESH 64e6
#define PAIRS_PER_CELL 30.0f /* that the far sum does in the time that a finest cell takes */

bool ibl_pyramid_suits(const ibl_grid *grid, const ibl_lobe_plan *lobe)
{
    const float fineness = (float)ibl_grid_texels(grid) * lobe->width * lobe->width;
    return !lobe->is_charlie && lobe->width < WIDEST_LOBE && fineness < FINEST_LEVEL;
}

static float widest_spacing(const ibl_lobe_plan *lobe)
{
    return lobe->width / (lobe->is_averaged ? AVERAGED_CELLS : POINT_CELLS);
}

static int32_t far_side(float spacing)
{
    return IBL_ROUND_UP((int32_t)(4 / spacing) + 2 * FAR_MARGIN + 1, 4);
}

/* In finest cells. */
static double cost_of(const ibl_pyramid_plan *plan)
{
    const float top = ibl_tier_spacing(plan, plan->tier_count);
    const double lights = sqrt(SIXTH_AREA) / top + 2 * FAR_MARGIN,
                 targets = far_side(FAR_CELL * top);
    return SIXTH_AREA / (plan->spacing * plan->spacing) + (double)IBL_MIN(plan->level_count, 2) *
                                                              lights * lights * targets * targets /
                                                              PAIRS_PER_CELL;
}

/* The far sum costs a fourth power of its mesh, so one more tier on finer cells can be cheaper. */
static void choose_tiers(ibl_pyramid_plan *plan)
{
    plan->spacing = INFINITY;
    for (size_t l = 0; l < plan->level_count; l++)
        plan->spacing = fminf(plan->spacing, widest_spacing(&plan->job->lobes[l]));
    while (ibl_tier_spacing(plan, plan->tier_count + 1) <= WIDEST_CELL)
        plan->tier_count++;
    ibl_pyramid_plan taller = *plan;
    taller.spacing = WIDEST_CELL / (float)(1U << ++taller.tier_count);
    if (cost_of(&taller) < cost_of(plan))
        *plan = taller;
}

/* Under its floor, a lobe has Gaussians that are narrower than the finest tier's. Each gives that
 * one as much of its weight as carries the same light over a straight edge, and the unfiltered
 * level gets the rest. */
static float mirror_part_of(float alpha, float spacing)
{
    double part = 0;
    for (int finer = 1; finer < 64; finer++) {
        const double x = ldexp((double)alpha * alpha / ((double)spacing * spacing), finer + 1);
        part += IBL_LOG_STEP * x * expf((float)-x) * (1 - sqrt(ldexp(1, -finer)));
    }
    return (float)part;
}

static ibl_status plan_level(ibl_context *context, const ibl_pyramid_plan *plan, size_t l)
{
    const ibl_lobe_plan *lobe = &plan->job->lobes[l];
    const ibl_level_request *request = &plan->job->requests[l];
    const bool is_blend = lobe->mirror_part > 0;
    const float alpha =
        is_blend ? fmaxf(request->roughness * request->roughness, LEAST_ALPHA) : lobe->width / 2;
    const float pitch = (float)ibl_grid_pitch(&request->grid);
    ibl_pyramid_level *level = &plan->levels[l];
    *level = (ibl_pyramid_level){request, lobe, alpha, (1 - alpha) / (1 + alpha),
                                 .scale = is_blend ? 1 / (4 * (float)IBL_PI * alpha * alpha)
                                                   : lobe->scale};
    while (ibl_tier_spacing(plan, level->finest + 1) <= 1.02f * widest_spacing(lobe))
        level->finest++;
    if (is_blend)
        level->mirror_part = mirror_part_of(alpha, ibl_tier_spacing(plan, level->finest));
    const uint32_t side = (uint32_t)ceilf(TASK_WIDTHS * lobe->width / pitch);
    level->task_side = IBL_MIN(side > 2 ? IBL_ROUND_UP(side, 4) : side, IBL_WIDEST_TASK);
    const float spacing = FAR_CELL * ibl_tier_spacing(plan, plan->tier_count);
    const int32_t cells = far_side(spacing);
    const float origin = -spacing * (float)(cells - 1) / 2;
    level->far = (ibl_mesh){NULL, cells, 2 * cells, {origin, origin}, spacing};
    level->far.cells = ibl_alloc(context, ibl_mesh_floats(&level->far), sizeof(float));
    return level->far.cells ? IBL_OK : IBL_ERROR_MEMORY;
}

ibl_status ibl_plan_pyramid(ibl_context *context, const ibl_filter_job *job,
                            const ibl_light_points *points, ibl_pyramid_plan *plan)
{
    const double rotation = job->environment->rotation;
    *plan = (ibl_pyramid_plan){job, points, (float)sin(rotation), (float)cos(rotation),
                               .level_count = job->count};
    choose_tiers(plan);
    const double texels = (double)ibl_grid_texels(&job->requests[0].grid);
    const double most_cells = fmin(fmax(SMALL_MESH, texels / 2), LARGEST_MESH);
    const uint32_t cuts = (uint32_t)ceil(sqrt(SIXTH_AREA / most_cells) / plan->spacing);
    plan->plane_count = ibl_piece_count(&points->source, cuts);
    plan->planes = ibl_alloc(context, plan->plane_count, sizeof *plan->planes);
    plan->levels = ibl_alloc_zeroed(context, job->count, sizeof *plan->levels);
    if (!plan->planes || !plan->levels)
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < plan->plane_count; i++)
        plan->planes[i] = ibl_plane_of_piece(points, cuts, i);
    for (size_t l = 0; l < job->count; l++)
        IBL_TRY(plan_level(context, plan, l));
    return IBL_OK;
}

void ibl_pyramid_plan_free(ibl_context *context, ibl_pyramid_plan *plan)
{
    for (size_t l = 0; plan->levels && l < plan->level_count; l++)
        ibl_free(context, plan->levels[l].far.cells);
    ibl_free(context, plan->levels);
    ibl_free(context, plan->planes);
}
