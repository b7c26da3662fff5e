/* Feels out the space around a probe with evenly spread rays. */
#include "render/probe.h"

#define RAYS 4096
/* As in DDGI (Majercik et al. 2021): a probe that sees this many back faces is in a solid. */
#define BURIED_SHARE 0.25f
#define LEAST_WALL_SHARE 0.02f /* of the rays: fewer hits on one side are clutter, not a wall */
#define WALL_COSINE 0.7f       /* a surface this near to facing along an axis is a wall */
#define WALL_QUANTILE 0.7f     /* of those hits' distances: past furniture, short of doorways */

typedef struct survey {
    float distances[6][RAYS]; /* along the axis of each side: +X -X +Y -Y +Z -Z */
    size_t counts[6];
    size_t back_faces, single_sided_back_faces;
} survey;

/* A Fibonacci lattice. */
static float4 ray_direction(int index)
{
    const double golden_angle = 2.39996322972865332;
    const float height = 1 - (2 * (float)index + 1) / RAYS, radius = sqrtf(1 - height * height);
    return (float4){radius * (float)cos(golden_angle * index), height,
                    radius * (float)sin(golden_angle * index), 0};
}

static void record_hit(survey *s, const ibl_ray *ray, const ibl_surface *surface)
{
    s->back_faces += surface->back_face;
    s->single_sided_back_faces += surface->back_face && !surface->material->double_sided;
    for (int side = 0; side < 6; side++) {
        const float sign = side % 2 ? -1.0f : 1.0f;
        const float distance = sign * (surface->position - ray->origin)[side / 2];
        if (-sign * surface->face_normal[side / 2] > WALL_COSINE && distance > 0)
            s->distances[side][s->counts[side]++] = distance;
    }
}

/* A side with no wall ends where the scene does. If the probe is past that, it is far off. */
static float distance_to_side(survey *s, const ibl_box *scene, float4 origin, int side)
{
    if ((float)s->counts[side] >= LEAST_WALL_SHARE * RAYS)
        return ibl_quantile(s->distances[side], s->counts[side], WALL_QUANTILE);
    const float to_edge = (side % 2 ? origin - scene->min : scene->max - origin)[side / 2];
    return to_edge > 0 ? to_edge
                       : ibl_box_diagonal(scene) + length3(ibl_box_middle(scene) - origin);
}

ibl_status ibl_survey_probe(ibl_context *context, const ibl_stage *stage, ibl_probe *probe)
{
    survey *s = ibl_alloc_zeroed(context, 1, sizeof *s);
    if (!s)
        return IBL_ERROR_MEMORY;
    const float4 origin = load3(probe->position);
    for (int i = 0; i < RAYS; i++) {
        const ibl_ray ray = {origin, ray_direction(i), .end = INFINITY};
        ibl_hit hit;
        if (!ibl_trace(stage->tracer, &ray, (ibl_passage){0}, &hit))
            continue;
        ibl_surface surface;
        ibl_describe_surface(&stage->world, &ray, &hit, &surface);
        record_hit(s, &ray, &surface);
    }
    for (int axis = 0; axis < 3; axis++) {
        const ibl_box *scene = &stage->world.box;
        probe->box.max[axis] = origin[axis] + distance_to_side(s, scene, origin, 2 * axis);
        probe->box.min[axis] = origin[axis] - distance_to_side(s, scene, origin, 2 * axis + 1);
    }
    /* A double-sided mesh may be a room as well as a solid, but no light gets into a solid. */
    const bool is_dark = largest3(load3(probe->sh.irradiance[0])) == 0;
    probe->inside =
        (float)(is_dark ? s->back_faces : s->single_sided_back_faces) > BURIED_SHARE * RAYS;
    ibl_free(context, s);
    return IBL_OK;
}
