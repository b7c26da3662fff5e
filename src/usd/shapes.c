/* Polygons for USD's implicit shapes. */
#include "usd/surface.h"

#include <math.h>

#define SEGMENTS 48      /* around the axis */
#define QUARTER_STEPS 12 /* from a pole to the equator */
#define MOST_RINGS (2 * (QUARTER_STEPS + 1))
#define MOST_POINTS (MOST_RINGS * (SEGMENTS + 1))

typedef struct shape {
    float points[MOST_POINTS][3], normals[MOST_POINTS][3], uvs[MOST_POINTS][2];
    uint32_t face_starts[MOST_POINTS], corner_points[4 * MOST_POINTS];
    uint32_t point_count, face_count;
} shape;

/* A circle of a surface of revolution; two in one place make a sharp edge. */
typedef struct ring {
    float radius, height;
    float latitude; /* of its normal */
} ring;

/* `point` and `normal` have the shape's axis last. */
static void add_point(shape *made, int axis, const float point[3], const float normal[3], float s,
                      float t)
{
    const uint32_t i = made->point_count++;
    for (int k = 0; k < 3; k++) {
        made->points[i][(axis + 1 + k) % 3] = point[k];
        made->normals[i][(axis + 1 + k) % 3] = normal[k];
    }
    made->uvs[i][0] = s;
    made->uvs[i][1] = t;
}

static void add_face(shape *made, const uint32_t *points, uint32_t count)
{
    const uint32_t start = made->face_starts[made->face_count];
    memcpy(made->corner_points + start, points, count * sizeof *points);
    made->face_starts[++made->face_count] = start + count;
}

/* A rectangle that faces along the axis if `side` is 1, and against it if -1. */
static void add_rectangle(shape *made, int axis, float side, const float half_size[3])
{
    const uint32_t first = made->point_count;
    for (int corner = 0; corner < 4; corner++) {
        const float s = corner == 1 || corner == 2, t = corner >= 2;
        const float point[3] = {(2 * s - 1) * half_size[0] * side, (2 * t - 1) * half_size[1],
                                half_size[2] * side};
        add_point(made, axis, point, (float[3]){0, 0, side}, s, t);
    }
    add_face(made, (uint32_t[4]){first, first + 1, first + 2, first + 3}, 4);
}

static void revolve(shape *made, int axis, const ring *rings, uint32_t ring_count)
{
    for (uint32_t r = 0; r < ring_count; r++) {
        const ring at = rings[r], below = rings[r ? r - 1 : 0];
        for (uint32_t i = 0; i <= SEGMENTS; i++) {
            const float angle = (float)(i % SEGMENTS) * (float)(2 * IBL_PI / SEGMENTS);
            const float x = cosf(angle), y = sinf(angle), outward = cosf(at.latitude);
            add_point(made, axis, (float[3]){x * at.radius, y * at.radius, at.height},
                      (float[3]){x * outward, y * outward, sinf(at.latitude)}, (float)i / SEGMENTS,
                      (float)r / (float)(ring_count - 1));
            if (i == 0 || (at.radius == below.radius && at.height == below.height))
                continue;
            const uint32_t top = made->point_count - 1, bottom = top - (SEGMENTS + 1);
            const uint32_t quad[4] = {bottom, top, top - 1, bottom - 1};
            if (at.radius == 0)
                add_face(made, (uint32_t[3]){bottom, top, bottom - 1}, 3);
            else
                add_face(made, quad, below.radius == 0 ? 3 : 4);
        }
    }
}

static void add_frustum(shape *made, int axis, float height, float bottom, float top)
{
    const float half = height / 2, pole = (float)IBL_PI / 2, slope = atan2f(bottom - top, height);
    const ring rings[] = {{0, -half, -pole},  {bottom, -half, -pole}, {bottom, -half, slope},
                          {top, half, slope}, {top, half, pole},      {0, half, pole}};
    revolve(made, axis, rings, IBL_COUNT(rings));
}

/* Two spheres, `height` apart, and the cone that touches both. */
static void add_capsule(shape *made, int axis, float height, float bottom, float top)
{
    const float pole = (float)IBL_PI / 2;
    const float slope = height > fabsf(bottom - top) ? asinf((bottom - top) / height) : 0;
    ring rings[MOST_RINGS];
    for (int step = 0; step <= QUARTER_STEPS; step++) {
        const float fraction = (float)step / QUARTER_STEPS;
        const float low = fraction * slope - (1 - fraction) * pole;
        const float high = fraction * slope + (1 - fraction) * pole;
        rings[step] = (ring){step ? bottom * cosf(low) : 0, bottom * sinf(low) - height / 2, low};
        rings[MOST_RINGS - 1 - step] =
            (ring){step ? top * cosf(high) : 0, top * sinf(high) + height / 2, high};
    }
    revolve(made, axis, rings, MOST_RINGS);
}

static float length_of(const ibl_usd_object *object, const char *name, float fallback)
{
    return fabsf(ibl_usd_float(object, name, fallback));
}

static void add_shape(shape *made, const ibl_usd_object *object)
{
    const char *type = ibl_usd_text(object, "type", "");
    const int axis =
        ibl_usd_text_is(object, "axis", "X") ? 0 : 2 - ibl_usd_text_is(object, "axis", "Y");
    const bool is_capsule = strcmp(type, "Capsule") == 0 || strcmp(type, "Capsule_1") == 0;
    const float radius = length_of(object, "radius", is_capsule ? 0.5f : 1);
    const float height = length_of(object, "height", is_capsule ? 1 : 2);
    const float bottom = length_of(object, "radiusBottom", radius);
    const float top = length_of(object, "radiusTop", radius);
    if (is_capsule) {
        add_capsule(made, axis, height, bottom, top);
    } else if (strcmp(type, "Sphere") == 0) {
        add_capsule(made, axis, 0, radius, radius);
    } else if (strcmp(type, "Cylinder") == 0 || strcmp(type, "Cylinder_1") == 0) {
        add_frustum(made, axis, height, bottom, top);
    } else if (strcmp(type, "Cone") == 0) {
        add_frustum(made, axis, height, radius, 0);
    } else if (strcmp(type, "Cube") == 0) {
        const float half = length_of(object, "size", 2) / 2;
        for (int face = 0; face < 6; face++)
            add_rectangle(made, face / 2, face % 2 ? -1 : 1, (float[3]){half, half, half});
    } else if (strcmp(type, "Plane") == 0) {
        const float across = length_of(object, "width", 2) / 2;
        const float along = length_of(object, "length", 2) / 2;
        add_rectangle(made, axis, 1,
                      axis == 2 ? (float[3]){across, along, 0} : (float[3]){along, across, 0});
    }
}

ibl_status ibl_usd_make_shape(ibl_usd_importer *importer, ibl_usd_surface *surface)
{
    shape *made = ibl_scene_scratch(importer->builder, 1, sizeof *made);
    if (!made)
        return IBL_ERROR_MEMORY;
    add_shape(made, surface->object);
    surface->points = (const float(*)[3])made->points;
    surface->face_starts = made->face_starts;
    surface->corner_points = made->corner_points;
    surface->point_count = made->point_count;
    surface->face_count = made->face_count;
    surface->normals = (ibl_usd_primvar){made->normals, 3, IBL_USD_PER_POINT};
    surface->uvs = (ibl_usd_primvar){made->uvs, 2, IBL_USD_PER_POINT};
    return IBL_OK;
}
