/* Placing probes, and blending them. */
#include "iblkit/probe.h"
#include "render/vector.h"

/* Each metre that a point lies outside a probe's box counts as this many more: it is in another
 * room. */
#define WALL_PENALTY 20.0f
#define NEAREST (IBL_MAX_BLENDED_PROBES + 1)

void ibl_probe_grid(const ibl_bounds *bounds, const uint32_t counts[3], float *positions)
{
    for (size_t i = 0; i < (size_t)counts[0] * counts[1] * counts[2]; i++) {
        size_t rest = i;
        for (int axis = 0; axis < 3; axis++) {
            const double fraction = ((double)(rest % counts[axis]) + 0.5) / counts[axis];
            *positions++ =
                (float)(bounds->min[axis] * (1 - fraction) + bounds->max[axis] * fraction);
            rest /= counts[axis];
        }
    }
}

typedef struct neighbour {
    float distance;
    uint32_t index;
} neighbour;

static float distance_to(const ibl_probe *probe, float4 point)
{
    const float4 in_box = min4(max4(point, load3(probe->box.min)), load3(probe->box.max));
    return length3(point - load3(probe->position)) + WALL_PENALTY * length3(point - in_box);
}

/* Nearest first. Places that no probe fills are infinitely far. */
static void find_nearest(const ibl_probe_set *set, float4 point, neighbour nearest[NEAREST])
{
    for (int i = 0; i < NEAREST; i++)
        nearest[i] = (neighbour){INFINITY, 0};
    for (uint32_t index = 0; index < set->count; index++) {
        const float distance = distance_to(&set->probes[index], point);
        if (set->probes[index].inside || !(distance < nearest[NEAREST - 1].distance))
            continue;
        int place = NEAREST - 1;
        for (; place > 0 && distance < nearest[place - 1].distance; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = (neighbour){distance, index};
    }
}

/* Inverse distance weights that reach 0 at the first probe left out, so that none drops out with a
 * jump (Franke and Nielson 1980). */
ibl_probe_blend ibl_blend_probes(const ibl_probe_set *set, const float point[3])
{
    neighbour nearest[NEAREST];
    find_nearest(set, load3(point), nearest);
    const float least = nearest[0].distance, limit = nearest[NEAREST - 1].distance;
    ibl_probe_blend blend = {0};
    float total = 0;
    for (int i = 0; i < IBL_MAX_BLENDED_PROBES && isfinite(nearest[i].distance); i++) {
        const float distance = nearest[i].distance;
        const float weight =
            distance == least
                ? 1
                : square(least / distance * (1 - distance / limit) / (1 - least / limit));
        if (!(weight > 0))
            break;
        blend.indices[blend.count] = nearest[i].index;
        blend.weights[blend.count++] = weight;
        total += weight;
    }
    for (uint32_t i = 0; i < blend.count; i++) {
        blend.weights[i] /= total;
        for (int k = 0; k < 9; k++)
            for (int c = 0; c < 3; c++)
                blend.sh.irradiance[k][c] +=
                    blend.weights[i] * set->probes[blend.indices[i]].sh.irradiance[k][c];
    }
    return blend;
}
