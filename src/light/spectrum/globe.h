/* Convolution by spherical harmonics, in place on a mesh of meridians. Light is shared into the
 * mesh, transformed along the parallels, filtered one order at a time, transformed back and read.
 */
#ifndef IBL_LIGHT_SPECTRUM_GLOBE_H
#define IBL_LIGHT_SPECTRUM_GLOBE_H

#include "light/lobe.h"
#include "light/points.h"
#include "light/squares.h"

/* The `narrowest` of the points that harmonics below a degree need. */
float ibl_globe_detail(float degree);

/* Fills the job's one level from the harmonics below at least `degree`. A texel's alpha is how far
 * the highest of them swing near it, in red + green + blue, which is about as much as those that
 * are left out would add. */
ibl_status ibl_filter_on_globe(ibl_context *context, const ibl_filter_job *job,
                               const ibl_light_points *points, float degree);

#define IBL_GLOBE_MARGIN 2 /* cells past each pole; twice as many meridians repeat the first */
#define IBL_GLOBE_PATCH 16 /* points along the side of a patch, and texels along a square's */

/* Coefficients of cubic B-splines, as RGBA, in the frame that the source is stored in. */
typedef struct ibl_globe {
    float *cells;       /* meridian by meridian, each from +Y to -Y */
    uint32_t meridians; /* 5, 6, 7 or 8 times a power of two, which is at least 64 */
    uint32_t parallels; /* half as many, each in the middle of its band of latitude */
    size_t stride;      /* floats from a meridian to the next */
    uint32_t degree;    /* the first that is left out */
    float *sines;       /* of 2 pi i / meridians, for a turn and a quarter */
    float (*gains)[2];  /* for each degree: of the light, and of its swing */
    float *sectorals;   /* for each order m: the square of its first harmonic, on the equator */
} ibl_globe;

static inline float *ibl_meridian(const ibl_globe *globe, size_t index)
{
    return globe->cells + index * globe->stride;
}

/* Adds a patch of points to the cells. */
IBL_DECLARE_KERNEL(void, ibl_deposit_patch,
                   (const ibl_globe *globe, const ibl_light_points *points, ibl_square patch));

IBL_DECLARE_KERNEL(void, ibl_read_square,
                   (const ibl_globe *globe, const ibl_filter_job *job, ibl_square square));

/* Each kernel below needs this many bytes. */
static inline size_t ibl_globe_scratch(const ibl_globe *globe)
{
    return ((size_t)globe->meridians + 8) * IBL_ROW_PADDING * sizeof(float);
}

/* Hartley's transform, which is its own inverse, along the parallels that a meridian's floats from
 * `first` to before `end` belong to. Meridians m and `meridians` - m then hold the order m. */
IBL_DECLARE_KERNEL(void, ibl_transform_parallels,
                   (const ibl_globe *globe, size_t first, size_t end, void *scratch));

IBL_DECLARE_KERNEL(void, ibl_filter_order, (const ibl_globe *globe, uint32_t order, void *scratch));

/* Sets each degree's first gain to the lobe's own. */
IBL_DECLARE_KERNEL(void, ibl_charlie_gains, (const ibl_globe *globe, const ibl_lobe_plan *lobe));

#endif
