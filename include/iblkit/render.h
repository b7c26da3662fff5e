/* Pictures of a scene under an environment's light, made on the CPU. In libiblkit-scene. */
#ifndef IBLKIT_RENDER_H
#define IBLKIT_RENDER_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

#define IBL_MAX_RENDER_SIDE 16384
#define IBL_MAX_SAMPLES 65536
#define IBL_MAX_DRAWN_PRIMITIVES (1U << 24) /* each instance counts */

/* Where the picture is taken from: `camera`, else `eye`, else `orbit`. With none of them it is the
 * scene's active camera, or else an orbit that suits the scene's shape. */
typedef struct ibl_framing {
    const ibl_scene_node *camera;
    const float *eye;    /* xyz */
    const float *target; /* xyz that `eye` looks at; default: the middle of the scene */
    /* Degrees from +Z toward +X, and above the horizon, of a camera that just takes in the scene */
    const float *orbit;
    float fov;  /* vertical, in degrees, unless there is a camera. Default 30, or 50 with `eye` */
    float zoom; /* magnifies the middle of the picture. Default 1 */
} ibl_framing;

typedef enum ibl_background {
    /* The environment, if there is one; else the scene's clear colour; else `background_color` */
    IBL_BACKGROUND_AUTO = 0,
    IBL_BACKGROUND_COLOR,
    IBL_BACKGROUND_TRANSPARENT
} ibl_background;

/* Zero selects the default for every field. */
typedef struct ibl_render_options {
    uint32_t width, height; /* default 1024 each */
    /* Path-traces the source environment, with shadows and bounced light. Otherwise surfaces are
     * shaded as in an engine, from prefiltered cubes, SH and the split-sum table. */
    bool reference;
    /* For each pixel. Default: 128 for a reference, else 1 to 16 as the contrast demands. */
    uint32_t samples;
    bool denoise; /* smooths the grain of a reference, and keeps its energy */
    ibl_framing framing;
    ibl_background background;
    float background_color[3];
    float blur;                /* perceptual roughness of the environment behind the scene */
    bool ground;               /* a matte floor that takes shadows, and fades into the distance */
    const float *ground_color; /* its albedo; default 0.4 */
    float exposure;            /* stops; scales all but a plain background */
    ibl_summary *summary;      /* if not NULL, receives that of the environment */
} ibl_render_options;

/* Draws the scene as it is posed, into a flat RGBA32F picture: linear radiance, premultiplied by
 * alpha. It decodes the scene's images. A NULL `environment` is the scene's own, or else darkness.
 * `options` may be NULL. The picture has the same bits at any thread count. */
IBL_API ibl_status ibl_render(ibl_context *context, ibl_scene *scene,
                              const ibl_environment *environment, const ibl_render_options *options,
                              ibl_texture *picture);

/* A scene of colourless spheres. Roughness runs from 0 to 1, left to right. From the top, the rows
 * are white with metalness 1, 0.5 and 0; black without metal; and black with a white sheen. */
IBL_API ibl_status ibl_scene_create_chart(ibl_context *context, ibl_scene **scene);

typedef enum ibl_tone_mapping {
    IBL_TONE_NEUTRAL = 0, /* keeps colours up to 0.8, then the shoulder of Khronos PBR Neutral */
    IBL_TONE_ACES,        /* filmic, as in three.js and Babylon.js */
    IBL_TONE_NONE         /* clips each channel at 1 */
} ibl_tone_mapping;

/* Zero selects the default for every field. */
typedef struct ibl_tone_options {
    ibl_tone_mapping mapping;
    float contrast; /* a power about middle grey, applied first. Default 1 */
} ibl_tone_options;

/* Makes an RGBA8_SRGB picture with straight alpha from one that ibl_render made. `options` may be
 * NULL. */
IBL_API ibl_status ibl_tone_map(ibl_context *context, const ibl_texture *picture,
                                const ibl_tone_options *options, ibl_texture *display);

#ifdef __cplusplus
}
#endif

#endif
