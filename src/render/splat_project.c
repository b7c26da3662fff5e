/* EWA splatting (Zwicker et al. 2001), with the constants that captures are trained with (Kerbl et
 * al. 2023): the projection is taken as affine around each splat's centre. */
#include "render/splat_project.h"

#include "splat/harmonics.h"

#include <float.h>

#define PIXEL_VARIANCE 0.3f /* added to every ellipse, so that none falls between pixels */
#define GUARD_BAND 1.3f     /* beyond this many half-widths, the projection stretches no further */

typedef struct projector {
    const ibl_splats *splats;
    const ibl_view *view;
    float4 to_view[3], offset; /* a local point p is at to_view[i] . p + offset[i] */
    float4 to_local[3];        /* turns a direction from the view's axes to the harmonics' */
    float slope_limits[2];
} projector;

/* Of an ellipse, in pixels squared. */
typedef struct covariance {
    float xx, xy, yy;
} covariance;

static bool make_projector(const ibl_splats *splats, const float world[16], const ibl_view *view,
                           projector *p)
{
    float turn[3][3];
    if (!ibl_nearest_orthogonal(world, turn))
        return false;
    *p = (projector){splats, view,
                     .slope_limits = {GUARD_BAND * (float)view->width / 2 / view->focal_x,
                                      GUARD_BAND * (float)view->height / 2 / view->focal_y}};
    const float4 axes[3] = {view->right, view->down, view->forward};
    for (size_t i = 0; i < 3; i++) {
        p->offset[i] = dot3(axes[i], load3(world + 12) - view->origin);
        for (size_t k = 0; k < 3; k++) {
            p->to_view[i][k] = dot3(axes[i], load3(world + 4 * k));
            p->to_local[i] += load3(turn[k]) * axes[i][k];
        }
    }
    return true;
}

/* The vector's components along the splat's own axes. */
IBL_INLINE float4 along_axes(float4 rotation, float4 vector)
{
    const float4 twice = 2 * cross3(vector, rotation);
    return vector + twice * rotation[3] + cross3(twice, rotation);
}

static covariance project_shape(const projector *p, uint32_t index, float4 centre, ibl_ellipse *e)
{
    const ibl_view *view = p->view;
    const float4 rotation = load4(p->splats->rotations[index]);
    const float4 scales = load3(p->splats->scales[index]);
    const float inverse_depth = view->orthographic ? 1 : 1 / centre[2];
    const float focals[2] = {view->focal_x * inverse_depth, view->focal_y * inverse_depth};
    float4 spreads[2]; /* pixels across, and down, for a standard deviation along each axis */
    for (int k = 0; k < 2; k++) {
        const float limit = view->orthographic ? 0 : p->slope_limits[k];
        const float slope = clampf(centre[k] * inverse_depth, -limit, limit);
        const float4 gradient = (p->to_view[k] - p->to_view[2] * slope) * focals[k];
        spreads[k] = along_axes(rotation, gradient) * scales;
    }
    e->x = (float)view->width / 2 + focals[0] * centre[0];
    e->y = (float)view->height / 2 + focals[1] * centre[1];
    const covariance c = {dot3(spreads[0], spreads[0]) + PIXEL_VARIANCE,
                          dot3(spreads[0], spreads[1]),
                          dot3(spreads[1], spreads[1]) + PIXEL_VARIANCE};

    /* As a sum of squares, the determinant of a long, thin ellipse does not cancel to noise. */
    const float4 normal = cross3(spreads[0], spreads[1]);
    const float bare = dot3(normal, normal);
    const float determinant = bare + PIXEL_VARIANCE * (c.xx + c.yy - PIXEL_VARIANCE);
    const float factor = (float)(-M_LOG2E / 2) / determinant;
    e->uu = factor * c.yy;
    e->uv = factor * -2 * c.xy;
    e->vv = factor * c.xx;
    const float fading = p->splats->antialiased ? sqrtf(bare / determinant) : 1;
    e->log_opacity = determinant < FLT_MAX ? log2f(p->splats->colors[index][3] * fading) : NAN;
    return c;
}

/* The pixels whose centres lie within `reach` of `middle`. False if there are none. */
static bool cover(float middle, float reach, uint32_t size, uint16_t *first, uint16_t *last)
{
    const float low = middle - reach + 0.5f, high = middle + reach - 0.5f;
    if (!(low < (float)size && high >= 0))
        return false;
    *first = (uint16_t)at_least(low, 0);
    *last = (uint16_t)at_most(high, (float)size - 1);
    return *first <= *last;
}

static void shade(const projector *p, uint32_t index, float4 direction, float color[3])
{
    const uint32_t count = ibl_splats_sh_count(p->splats);
    float4 sum = load4(p->splats->colors[index]);
    if (count) {
        const float4 d = p->to_local[0] * direction[0] + p->to_local[1] * direction[1] +
                         p->to_local[2] * direction[2];
        float basis[IBL_SPLAT_HARMONICS];
        ibl_splat_harmonics(d[0], d[1], d[2], basis);
        /* Whole vectors, but for the last triple, which may end the array. */
        const float *sh = (const float *)p->splats->sh + 3 * (size_t)index * count;
        for (uint32_t k = 0; k + 1 < count; k++, sh += 3)
            sum += load4(sh) * basis[k];
        sum += load3(sh) * basis[count - 1];
    }
    store3(color, clamp4(sum, 0, 1e6f));
}

static bool project(const projector *p, uint32_t index, ibl_ellipse *e, ibl_ellipse_rows *rows)
{
    const ibl_view *view = p->view;
    const float4 position = load3(p->splats->positions[index]);
    const float4 centre =
        p->offset + (float4){dot3(p->to_view[0], position), dot3(p->to_view[1], position),
                             dot3(p->to_view[2], position)};
    e->depth = centre[2];
    if (!(e->depth > view->near_plane && e->depth < view->far_plane))
        return false;
    const covariance c = project_shape(p, index, centre, e);
    const float squared_deviations =
        (float)(2 * M_LN2) * (e->log_opacity - log2f(IBL_LEAST_SPLAT_ALPHA));
    if (!(squared_deviations > 0) ||
        !cover(e->x, sqrtf(squared_deviations * c.xx), view->width, &e->left, &e->right) ||
        !cover(e->y, sqrtf(squared_deviations * c.yy), view->height, &rows->top, &rows->bottom))
        return false;
    /* Distance, unlike depth, puts splats in the same order on every face of a cube. */
    const float distance = view->orthographic ? e->depth : length3(centre);
    memcpy(&rows->order, &distance, sizeof distance);
    shade(p, index, view->orthographic ? (float4){0, 0, 1} : centre / distance, e->color);
    return true;
}

uint32_t ibl_project_splats(const ibl_splats *splats, const float world[16], const ibl_view *view,
                            ibl_ellipse *ellipses, ibl_ellipse_rows *rows)
{
    projector p;
    uint32_t shown = 0;
    if (make_projector(splats, world, view, &p))
        for (uint32_t i = 0; i < splats->count; i++)
            shown += project(&p, i, &ellipses[shown], &rows[shown]);
    return shown;
}
