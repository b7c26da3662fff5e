#include "render/tracer.h"

#include "render/sequence.h"

#include <stdio.h>

#if IBL_EMBREE_VERSION >= 4
#include <embree4/rtcore.h>
typedef struct RTCRayQueryContext embree_query;
#else
#include <embree3/rtcore.h>
typedef struct RTCIntersectContext embree_query;
#endif

#define LINE_RADIUS_PIXELS 0.75f
#define POINT_RADIUS_PIXELS 1.5f
#define PIXELS_ACROSS_WORLD 2000 /* without a view */
#define MAX_COORDINATE 1e17f     /* Embree's rays must start within 1.8e18 */

/* Each part is the geometry of the same number in `scene`. That is an instance of the shape's own
 * scene if several parts share the shape; else, being faster to trace, a copy moved into place. */
struct ibl_tracer {
    const ibl_world *world;
    RTCDevice device;
    RTCScene scene;
    RTCScene *shape_scenes;
    const ibl_view *view;
};

typedef struct query {
    embree_query embree;
    const ibl_world *world;
    ibl_passage passage;
} query;

static ibl_hit make_hit(const ibl_world *world, const struct RTCHit *hit, float distance)
{
    const bool is_instance = hit->instID[0] != RTC_INVALID_GEOMETRY_ID;
    const ibl_part *part = &world->parts[is_instance ? hit->instID[0] : hit->geomID];
    return (ibl_hit){part, hit->primID, hit->u, hit->v, distance};
}

static bool passes_through(const query *q, const struct RTCHit *found, float4 direction)
{
    const ibl_hit hit = make_hit(q->world, found, 0);
    const ibl_shape *shape = hit.part->shape;
    if (q->passage.back_faces && !shape->material->double_sided &&
        shape->geometry.topology == IBL_TOPOLOGY_TRIANGLES) {
        /* An instance is met in its own space, where nothing is mirrored. */
        const bool mirrored = hit.part->mirrored && found->instID[0] == RTC_INVALID_GEOMETRY_ID;
        const float4 normal = {found->Ng_x, found->Ng_y, found->Ng_z, 0};
        if ((dot3(normal, direction) > 0) != mirrored)
            return true;
    }
    if (shape->material->alpha_mode == IBL_ALPHA_MASK)
        return ibl_alpha_at(q->world, &hit) < shape->material->alpha_cutoff;
    if (shape->material->alpha_mode == IBL_ALPHA_OPAQUE || !q->passage.blend_seed)
        return false;
    const uint32_t part_bits = hash_bits(q->passage.blend_seed + (hit.part - q->world->parts));
    return ibl_alpha_at(q->world, &hit) <= bits_to_unit(hash_bits(part_bits + hit.element));
}

static void filter_hits(const struct RTCFilterFunctionNArguments *a)
{
    for (unsigned i = 0; i < a->N; i++) {
        if (!a->valid[i])
            continue;
        /* Each field of a packet is an array of N. */
        const float *ray = (const float *)a->ray + i, *hit = (const float *)a->hit + i;
        struct RTCHit found;
        for (size_t field = 0; field < offsetof(struct RTCHit, instID[1]) / 4; field++)
            memcpy((float *)&found + field, hit + field * a->N, 4);
        const float *direction = ray + offsetof(struct RTCRay, dir_x) / 4 * a->N;
        if (passes_through((const query *)a->context, &found,
                           (float4){direction[0], direction[a->N], direction[2 * a->N], 0}))
            a->valid[i] = 0;
    }
}

static float pixel_width_at(const ibl_tracer *tracer, float4 point)
{
    const ibl_view *view = tracer->view;
    if (!view)
        return ibl_box_diagonal(&tracer->world->box) / PIXELS_ACROSS_WORLD;
    return (view->orthographic ? 1 : length3(point - view->origin)) / view->focal_y;
}

static float4 place_vertex(const ibl_part *part, bool in_world, uint32_t vertex)
{
    return in_world ? ibl_world_vertex(part, vertex)
                    : load4(part->shape->geometry.positions + 3 * (size_t)vertex);
}

static void set_triangles(RTCGeometry geometry, const ibl_part *part, bool in_world)
{
    const ibl_geometry *source = &part->shape->geometry;
    const size_t stride = 3 * sizeof(float);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               source->indices, 0, stride, ibl_element_count(source));
    if (!in_world) {
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                   source->positions, 0, stride, source->vertex_count);
        return;
    }
    float *positions = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0,
                                               RTC_FORMAT_FLOAT3, stride, source->vertex_count);
    for (uint32_t i = 0; positions && i < source->vertex_count; i++)
        store3(positions + 3 * (size_t)i, ibl_world_vertex(part, i));
}

/* Points become balls and lines become rods. Those of an instance get the width of its first copy.
 */
static void set_points_or_lines(const ibl_tracer *tracer, RTCGeometry geometry,
                                const ibl_part *part, bool in_world)
{
    const ibl_geometry *source = &part->shape->geometry;
    const bool is_lines = source->topology == IBL_TOPOLOGY_LINES;
    const float scale = in_world ? 1 : cbrtf(fabsf(ibl_determinant(part->matrix)));
    const float radius = (is_lines ? LINE_RADIUS_PIXELS : POINT_RADIUS_PIXELS) / scale;
    float4 *balls = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4,
                                            sizeof *balls, source->index_count);
    for (size_t i = 0; balls && i < source->index_count; i++) {
        const uint32_t vertex = source->indices[i];
        balls[i] = with_alpha(place_vertex(part, in_world, vertex),
                              radius * pixel_width_at(tracer, ibl_world_vertex(part, vertex)));
    }
    if (!is_lines)
        return;
    uint32_t *starts = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT,
                                               sizeof *starts, ibl_element_count(source));
    for (uint32_t i = 0; starts && i < ibl_element_count(source); i++)
        starts[i] = 2 * i;
}

static void attach(RTCScene scene, RTCGeometry geometry, uint32_t number)
{
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(scene, geometry, number);
    rtcReleaseGeometry(geometry);
}

static void attach_shape(const ibl_tracer *tracer, RTCScene scene, const ibl_part *part,
                         uint32_t number)
{
    const ibl_topology topology = part->shape->geometry.topology;
    const ibl_material *material = part->shape->material;
    RTCGeometry geometry = rtcNewGeometry(
        tracer->device, topology == IBL_TOPOLOGY_TRIANGLES ? RTC_GEOMETRY_TYPE_TRIANGLE
                        : topology == IBL_TOPOLOGY_LINES   ? RTC_GEOMETRY_TYPE_ROUND_LINEAR_CURVE
                                                           : RTC_GEOMETRY_TYPE_SPHERE_POINT);
    if (!geometry)
        return;
    if (topology == IBL_TOPOLOGY_TRIANGLES)
        set_triangles(geometry, part, scene == tracer->scene);
    else
        set_points_or_lines(tracer, geometry, part, scene == tracer->scene);
    if (material->alpha_mode != IBL_ALPHA_OPAQUE || (tracer->view && !material->double_sided))
        rtcSetGeometryIntersectFilterFunction(geometry, filter_hits);
    if (material->alpha_mode != IBL_ALPHA_OPAQUE)
        rtcSetGeometryOccludedFilterFunction(geometry, filter_hits);
    attach(scene, geometry, number);
}

static RTCScene new_scene(const ibl_tracer *tracer)
{
    RTCScene scene = rtcNewScene(tracer->device);
    if (scene)
        rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST); /* no ray slips between two triangles */
    return scene;
}

static void attach_instance(ibl_tracer *tracer, const ibl_part *part, uint32_t number)
{
    RTCScene *shared = &tracer->shape_scenes[part->shape - tracer->world->shapes];
    if (!*shared) {
        *shared = new_scene(tracer);
        if (!*shared)
            return;
        attach_shape(tracer, *shared, part, 0);
        rtcCommitScene(*shared);
    }
    RTCGeometry instance = rtcNewGeometry(tracer->device, RTC_GEOMETRY_TYPE_INSTANCE);
    if (!instance)
        return;
    rtcSetGeometryInstancedScene(instance, *shared);
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, part->matrix);
    attach(tracer->scene, instance, number);
}

static ibl_status check_device(ibl_context *context, RTCDevice device)
{
    const enum RTCError error = rtcGetDeviceError(device);
    if (error == RTC_ERROR_NONE)
        return IBL_OK;
    if (error == RTC_ERROR_OUT_OF_MEMORY)
        return ibl_fail(context, IBL_ERROR_MEMORY, "out of memory for the scene's geometry");
    return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "Embree failed with error %d", (int)error);
}

static ibl_status build(ibl_context *context, ibl_tracer *tracer)
{
    char settings[32];
    snprintf(settings, sizeof settings, "threads=%u", ibl_context_threads(context));
    tracer->device = rtcNewDevice(settings);
    IBL_TRY(check_device(context, tracer->device));
    tracer->scene = new_scene(tracer);
    for (uint32_t i = 0; i < tracer->world->part_count; i++) {
        IBL_TRY(check_device(context, tracer->device));
        const ibl_part *part = &tracer->world->parts[i];
        if (ibl_element_count(&part->shape->geometry) == 0)
            continue;
        if (part->shape->part_count > 1 && isnormal(ibl_determinant(part->matrix)))
            attach_instance(tracer, part, i);
        else
            attach_shape(tracer, tracer->scene, part, i);
    }
    rtcCommitScene(tracer->scene);
    return check_device(context, tracer->device);
}

ibl_status ibl_tracer_create(ibl_context *context, const ibl_world *world, const ibl_view *view,
                             ibl_tracer **tracer)
{
    ibl_tracer *made = *tracer = ibl_alloc(context, 1, sizeof *made);
    if (!made)
        return IBL_ERROR_MEMORY;
    *made = (ibl_tracer){.world = world,
                         .view = view,
                         .shape_scenes =
                             ibl_alloc_zeroed(context, world->shape_count + 1, sizeof(void *))};
    return made->shape_scenes ? build(context, made) : IBL_ERROR_MEMORY;
}

void ibl_tracer_destroy(ibl_context *context, ibl_tracer *tracer)
{
    if (!tracer)
        return;
    if (tracer->scene)
        rtcReleaseScene(tracer->scene);
    for (uint32_t i = 0; tracer->shape_scenes && i < tracer->world->shape_count; i++)
        if (tracer->shape_scenes[i])
            rtcReleaseScene(tracer->shape_scenes[i]);
    if (tracer->device)
        rtcReleaseDevice(tracer->device);
    ibl_free(context, tracer->shape_scenes);
    ibl_free(context, tracer);
}

/* Embree's behaviour is undefined for a ray that is not finite. */
static bool make_ray(float4 origin, float4 direction, float start, float end, struct RTCRay *ray)
{
    *ray = (struct RTCRay){.org_x = origin[0],
                           .org_y = origin[1],
                           .org_z = origin[2],
                           .tnear = start,
                           .dir_x = direction[0],
                           .dir_y = direction[1],
                           .dir_z = direction[2],
                           .tfar = end,
                           .mask = UINT32_MAX};
    return dot3(origin, origin) < square(MAX_COORDINATE) && dot3(direction, direction) < 2 &&
           start <= end;
}

/* With `hit` NULL, any hit will do, and sets tfar below 0. */
static void cast(const ibl_tracer *tracer, ibl_passage passage, struct RTCRay *ray,
                 struct RTCRayHit *hit)
{
    query q = {.world = tracer->world, .passage = passage};
#if IBL_EMBREE_VERSION >= 4
    rtcInitRayQueryContext(&q.embree);
    if (hit) {
        struct RTCIntersectArguments arguments;
        rtcInitIntersectArguments(&arguments);
        arguments.context = &q.embree;
        rtcIntersect1(tracer->scene, hit, &arguments);
    } else {
        struct RTCOccludedArguments arguments;
        rtcInitOccludedArguments(&arguments);
        arguments.context = &q.embree;
        rtcOccluded1(tracer->scene, ray, &arguments);
    }
#else
    rtcInitIntersectContext(&q.embree);
    if (hit)
        rtcIntersect1(tracer->scene, &q.embree, hit);
    else
        rtcOccluded1(tracer->scene, &q.embree, ray);
#endif
}

bool ibl_trace(const ibl_tracer *tracer, const ibl_ray *ray, ibl_passage passage, ibl_hit *hit)
{
    struct RTCRayHit found;
    if (!make_ray(ray->origin, ray->direction, ray->start, ray->end, &found.ray))
        return false;
    found.hit.geomID = found.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
    cast(tracer, passage, &found.ray, &found);
    if (found.hit.geomID == RTC_INVALID_GEOMETRY_ID)
        return false;
    *hit = make_hit(tracer->world, &found.hit, found.ray.tfar);
    return true;
}

bool ibl_is_blocked(const ibl_tracer *tracer, float4 origin, float4 direction, float distance,
                    uint32_t blend_seed)
{
    struct RTCRay ray;
    if (!make_ray(origin, direction, 0, distance, &ray))
        return false;
    cast(tracer, (ibl_passage){.blend_seed = blend_seed | 1}, &ray, NULL);
    return ray.tfar < 0;
}
