/* Ear clipping, in the coordinate plane that the face shows most of itself to. */
#include "usd/surface.h"

#include <math.h>

/* Past this many tests for each corner, ears go unchecked: no face takes more than linear time. */
#define TESTS_FOR_EACH_CORNER 8192

typedef struct polygon {
    const float (*points)[3];
    const uint32_t *corners;
    int u, v; /* the axes in which it runs anticlockwise */
    uint32_t *next, *previous;
    int64_t tests_left;
} polygon;

/* Positive if a, b, c turn left. */
static float turn(const polygon *face, uint32_t a, uint32_t b, uint32_t c)
{
    const float *p = face->points[face->corners[a]], *q = face->points[face->corners[b]];
    const float *r = face->points[face->corners[c]];
    const int u = face->u, v = face->v;
    return (q[u] - p[u]) * (r[v] - p[v]) - (q[v] - p[v]) * (r[u] - p[u]);
}

/* The two sides of a cut to a hole have corners in the same places. */
static bool coincide(const polygon *face, uint32_t a, uint32_t b)
{
    const float *p = face->points[face->corners[a]], *q = face->points[face->corners[b]];
    return p[face->u] == q[face->u] && p[face->v] == q[face->v];
}

static bool is_ear(polygon *face, uint32_t tip)
{
    const uint32_t a = face->previous[tip], c = face->next[tip];
    face->tests_left--;
    if (turn(face, a, tip, c) <= 0)
        return false;
    for (uint32_t p = face->next[c]; p != a; p = face->next[p], face->tests_left--)
        if (turn(face, c, a, p) >= 0 && turn(face, a, tip, p) >= 0 && turn(face, tip, c, p) >= 0 &&
            !coincide(face, p, a) && !coincide(face, p, tip) && !coincide(face, p, c))
            return false;
    return true;
}

/* Takes any corner if none is an ear, as in a face that crosses itself. */
static uint32_t find_ear(polygon *face, uint32_t tip, uint32_t corner_count)
{
    for (uint32_t tried = 0; tried < corner_count && face->tests_left > 0; tried++) {
        if (is_ear(face, tip))
            break;
        tip = face->next[tip];
    }
    return tip;
}

static void choose_plane(const ibl_usd_surface *surface, uint32_t index, polygon *face)
{
    float normal[3];
    ibl_usd_face_normal(surface, index, normal);
    int axis = fabsf(normal[1]) > fabsf(normal[0]);
    if (fabsf(normal[2]) > fabsf(normal[axis]))
        axis = 2;
    face->u = (axis + (normal[axis] < 0 ? 2 : 1)) % 3;
    face->v = 3 - axis - face->u;
}

void ibl_usd_triangulate(const ibl_usd_surface *surface, uint32_t index, uint32_t *scratch,
                         uint32_t *triangles)
{
    const uint32_t size = ibl_usd_face_size(surface, index);
    polygon face = {surface->points, surface->corner_points + surface->face_starts[index],
                    .next = scratch, .previous = scratch + size,
                    .tests_left = (int64_t)size * TESTS_FOR_EACH_CORNER};
    for (uint32_t i = 0; i < size; i++) {
        face.next[i] = i + 1 < size ? i + 1 : 0;
        face.previous[i] = i ? i - 1 : size - 1;
    }
    if (size > 3)
        choose_plane(surface, index, &face);
    for (uint32_t left = size, tip = 1; left >= 3; left--, triangles += 3) {
        if (left > 3)
            tip = find_ear(&face, tip, left);
        const uint32_t before = face.previous[tip], after = face.next[tip];
        triangles[0] = before;
        triangles[1] = surface->clockwise ? after : tip;
        triangles[2] = surface->clockwise ? tip : after;
        face.next[before] = after;
        face.previous[after] = before;
        tip = after;
    }
}
