#include "light/pyramid/far.h"

#include "sphere/grid_vector.h"

#include <math.h>

/* In terms of u, the exponent of the widest Gaussian in the tiers. */
#define FADED 12.0f
#define FLAT_CORE 0.05f /* below which the formula loses its digits */

/* Cells, four to a row, as normals. */
typedef struct patch {
    vector3 normals;
    float centre[3], radius;
} patch;

static patch patch_at(const ibl_mesh *mesh, int32_t x, int32_t y)
{
    const int32_t half = mesh->height / 2;
    const float(*axes)[3] = ibl_far_axes[y / half];
    const float h = mesh->spacing, left = mesh->origin[0] + (float)x * h;
    const float top = mesh->origin[1] + (float)(y % half) * h;
    /* Each lane has a place of its own: LLVM 14 for WebAssembly reads a reused one too late. */
    float normals[IBL_LANES][4] = {{0}};
    for (int lane = 0; lane < IBL_LANES; lane++)
        ibl_direction_on_plane(axes, left + (float)(lane & 3) * h, top + (float)(lane >> 2) * h,
                               normals[lane]);
    vfloat xyz[4];
    vload_rgba((const float *)normals, xyz);
    patch p = {.normals = {xyz[0], xyz[1], xyz[2]}};
    ibl_direction_on_plane(axes, left + 1.5f * h, top + (IBL_LANES / 8.0f - 0.5f) * h, p.centre);
    const vector3 gap = vector3_subtract(p.normals, vector3_splat(p.centre));
    p.radius = sqrtf(vgreatest(vector3_dot(gap, gap)));
    return p;
}

/* The lobe, less what the tiers give; their Gaussians end at exp(-steepness * squared). */
IBL_INLINE vfloat faded_lobe(vfloat cosine, vfloat squared, vfloat steepness, float depth)
{
    const vfloat u = vmax(squared * steepness, vsplat(FLAT_CORE));
    const vfloat held = vexp2(u * (-1 / IBL_LOG_STEP)), inverse = steepness * vrough_reciprocal(u);
    /* The last term is the difference between an integral over Gaussians and their sum. */
    const vfloat left = 1 - held * (1 + u + IBL_LOG_STEP * IBL_LOG_STEP / 24 * (2 - u) * u * u);
    return inverse * (inverse * left * cosine - u * held * (0.5f / depth));
}

static void sum_patch(const ibl_pyramid_plan *plan, const ibl_far_lights *far, float depth,
                      const patch *p, vfloat sums[3])
{
    /* Half a step past the top tier's widest Gaussian, whose deviation is h. */
    const float h = ibl_tier_spacing(plan, plan->tier_count),
                end_of_tiers = sqrtf(0.125f) / (h * h);
    vfloat rgb[3] = {{0}};
    const ibl_far_light *light = far->lights, *end = light + far->count;
    while (light < end) {
        const uint32_t plane = light->plane;
        const vfloat outward = vector3_dot(p->normals, vector3_splat(plan->planes[plane].axes[2]));
        const vfloat shrink = vmax(0.25f + depth * (0.25f * depth + 0.5f * outward), vsplat(1e-4f));
        const vfloat steepness = end_of_tiers / shrink;
        const float least_steepness = vleast(steepness);
        for (; light < end && light->plane == plane; light++) {
            const float *l = light->direction;
            const float nearest =
                p->centre[0] * l[0] + p->centre[1] * l[1] + p->centre[2] * l[2] + p->radius;
            if (nearest < 0)
                continue;
            const vfloat cosine = vector3_dot(p->normals, vector3_splat(l));
            const vfloat squared = 1 + depth * depth - 2 * depth * cosine;
            vfloat weight = vmax(cosine, vsplat(0));
            if (2 * (1 - nearest) * least_steepness * light->stretch > FADED) {
                const vfloat inverse = vrough_reciprocal(squared);
                weight *= inverse * inverse;
            } else {
                weight = faded_lobe(weight, squared, steepness * light->stretch, depth);
            }
            for (int c = 0; c < 3; c++)
                rgb[c] += weight * light->flux[c];
        }
    }
    memcpy(sums, rgb, sizeof rgb);
}

void IBL_KERNEL(ibl_sum_far_rows)(const ibl_pyramid_plan *plan, const ibl_far_lights *far,
                                  const ibl_pyramid_level *level, int32_t first,
                                  const ibl_mesh *values)
{
    /* Corners of the mesh that no direction in its half of the sphere draws on are left dark. */
    const float reach = 2 + 6.5f * values->spacing,
                lowest = (4 - reach * reach) / (4 + reach * reach);
    for (int32_t y = first; y < first + 4; y += IBL_FOURS)
        for (int32_t x = 0; x < values->width; x += 4) {
            const patch p = patch_at(values, x, y);
            const vector3 pole = vector3_splat(ibl_far_axes[2 * y / values->height][2]);
            vfloat sums[3] = {{0}};
            if (vgreatest(vector3_dot(p.normals, pole)) > lowest)
                sum_patch(plan, far, level->depth, &p, sums);
            float cells[IBL_FOURS][16];
            vstore_rgba((float *)cells, sums[0], sums[1], sums[2], vsplat(0));
            for (int32_t row = 0; row < IBL_FOURS; row++)
                memcpy(ibl_mesh_row(values, y + row) + 4 * (size_t)x, cells[row], sizeof *cells);
        }
}
