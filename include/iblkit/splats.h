/* Gaussian splats: the one form that every splat file is read into. In libiblkit-scene.
 *
 * ibl_scene_open gives a splat file as a scene of one node, whose `splats` are these. */
#ifndef IBLKIT_SPLATS_H
#define IBLKIT_SPLATS_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

#define IBL_MAX_SPLATS (1U << 27)
#define IBL_MAX_SPLAT_SH_DEGREE 3

/* Plain data in the scene's frame: right-handed, +Y up. Every value is finite.
 *
 * Captures are trained on photographs, so their colours are sRGB-encoded, and are blended so. Seen
 * along the unit direction d, a splat has its colour plus the sum of sh[k] * Y(k + 1, d), with the
 * real harmonics of 3D Gaussian Splatting (Kerbl et al. 2023): -y, z, -x, xy, -yz and so on. */
struct ibl_splats {
    uint32_t count;
    uint32_t sh_degree;
    bool antialiased; /* trained so that a splat widened to a pixel fades in proportion */
    float (*positions)[3];
    float (*scales)[3];    /* standard deviations along the splat's own axes */
    float (*rotations)[4]; /* unit quaternions, x y z w */
    float (*colors)[4];    /* RGB, unclamped, and opacity from 0 to 1 */
    float (*sh)[3];        /* ibl_splats_sh_count() RGB triples for each splat in turn */
    ibl_bounds bounds;     /* of the positions */
};

/* 0, 3, 8 or 15 */
static inline uint32_t ibl_splats_sh_count(const ibl_splats *splats)
{
    return splats->sh_degree * (splats->sh_degree + 2);
}

/* Bakes an invertible affine matrix (column-major; it may stretch, shear and mirror) into the
 * positions, shapes and bounds. The harmonics turn with the nearest rotation or reflection. */
IBL_API ibl_status ibl_splats_transform(ibl_context *context, ibl_splats *splats,
                                        const float matrix[16]);

/* Adds a node to `scene` that draws `splats` among its meshes. `matrix` takes them to the world,
 * and may be NULL. The splats are borrowed: destroy their own scene after this one. */
IBL_API ibl_status ibl_scene_place_splats(ibl_context *context, ibl_scene *scene,
                                          const ibl_splats *splats, const float *matrix);

#ifdef __cplusplus
}
#endif

#endif
