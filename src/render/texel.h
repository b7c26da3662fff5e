/* Reads a material's maps as a GPU does: wrapped, trilinear and anisotropic. */
#ifndef IBL_RENDER_TEXEL_H
#define IBL_RENDER_TEXEL_H

#include "iblkit/scene.h"
#include "render/vector.h"

/* A point of a UV set, and the two diameters of the ellipse that a pixel covers there. */
typedef struct ibl_footprint {
    float uv[2];
    float diameters[2][2];
} ibl_footprint;

/* The value of each byte: [0] as linear data and [1] as sRGB. */
typedef struct ibl_byte_values {
    float of[2][256];
} ibl_byte_values;

void ibl_fill_byte_values(ibl_byte_values *values);

/* Linear RGBA, after the map's transform, scale and bias. Its image must be decoded. */
float4 ibl_read_map(const ibl_material_map *map, const ibl_byte_values *values,
                    const ibl_footprint *footprint);

static inline float ibl_map_channel(const ibl_material_map *map, float4 texel)
{
    return map->channel == IBL_CHANNEL_LUMINANCE ? luminance(texel) : texel[map->channel];
}

#endif
