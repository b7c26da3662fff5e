/* Takes the grain out of a path-traced picture, and keeps its energy. */
#ifndef IBL_RENDER_DENOISE_H
#define IBL_RENDER_DENOISE_H

#include "base/context.h"
#include "render/vector.h"

/* What a pixel's paths first hit. Each is a mean over its samples, premultiplied as colours are. */
typedef struct ibl_guide {
    float4 emission; /* has no noise, and is left as it is */
    float4 albedo;   /* above 0 in every channel, wherever there is a surface */
    float4 normal, position;
    float variance; /* of the mean luminance, less the emission */
} ibl_guide;

/* `color` is as in ibl_canvas. The guides are overwritten. */
ibl_status ibl_denoise(ibl_context *context, uint32_t width, uint32_t height, ibl_guide *guides,
                       float4 *color);

#endif
