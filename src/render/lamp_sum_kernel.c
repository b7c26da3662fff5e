#include "render/lamp_sum.h"

#include "render/shading_lanes.h"

typedef struct vector_lanes {
    vfloat x, y, z;
} vector_lanes;

/* Goes through the lamps whose light reaches a point, and stops at each vector of them. */
typedef struct lamp_walk {
    const ibl_lights *lights;
    const ibl_surface *surface;
    uint32_t cursor;
    const ibl_lamp_block *block;
    int lane;                    /* the block's first in this vector */
    vector_lanes to_light, half; /* unit vectors, or else zero */
    vfloat distance, attenuation;
} lamp_walk;

IBL_INLINE vector_lanes splat_vector(float4 v)
{
    return (vector_lanes){vsplat(v[0]), vsplat(v[1]), vsplat(v[2])};
}

IBL_INLINE vector_lanes load_vector(const float values[3][IBL_BLOCK_LAMPS], int lane)
{
    return (vector_lanes){vload(values[0] + lane), vload(values[1] + lane),
                          vload(values[2] + lane)};
}

IBL_INLINE vfloat dot_lanes(vector_lanes a, vector_lanes b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Returns the length of v + offset. */
IBL_INLINE vfloat add_and_normalize(vector_lanes v, float4 offset, vector_lanes *unit)
{
    v = (vector_lanes){v.x + offset[0], v.y + offset[1], v.z + offset[2]};
    const vfloat squared = vmax(dot_lanes(v, v), vsplat(1e-30f)), rough = vrough_rsqrt(squared);
    const vfloat scale = rough * (1.5f - 0.5f * (squared * rough) * rough); /* Newton's step */
    *unit = (vector_lanes){v.x * scale, v.y * scale, v.z * scale};
    return squared * scale;
}

/* From a cross product, which keeps the digits that 1 - cos^2 loses near the peak. */
IBL_INLINE vfloat sine_squared(float4 a, vector_lanes b)
{
    const vector_lanes cross = {a[1] * b.z - a[2] * b.y, a[2] * b.x - a[0] * b.z,
                                a[0] * b.y - a[1] * b.x};
    return vmin(dot_lanes(cross, cross), vsplat(1));
}

IBL_INLINE vfloat lit_cosine(float4 normal, vector_lanes to_light)
{
    return vmax(dot_lanes(splat_vector(normal), to_light), vsplat(0));
}

IBL_INLINE bool next_lamps(lamp_walk *w)
{
    const float4 position = w->surface->position;
    const bool is_phong = w->surface->material->shading == IBL_SHADING_BLINN_PHONG;
    do {
        w->lane += IBL_LANES;
        if (!w->block || w->lane >= w->block->count) {
            uint32_t block;
            if (!ibl_next_light_in_range(&w->lights->block_index, position, &w->cursor, &block))
                return false;
            w->block = &w->lights->blocks[block];
            w->lane = 0;
        }
        w->distance =
            add_and_normalize(load_vector(w->block->position, w->lane), -position, &w->to_light);
        vfloat terms[IBL_FADE_TERMS];
        for (int i = 0; i < IBL_FADE_TERMS; i++)
            terms[i] = vload(w->block->fade[is_phong][i] + w->lane);
        w->attenuation = lamp_fading(terms, w->distance,
                                     dot_lanes(w->to_light, load_vector(w->block->axis, w->lane)));
    } while (!vmask_bits(w->attenuation > 0));
    (void)add_and_normalize(w->to_light, w->surface->to_eye, &w->half);
    return true;
}

IBL_INLINE void add_light(const lamp_walk *w, const float colors[3][IBL_BLOCK_LAMPS],
                          vector_lanes reflectance, vector_lanes *sum)
{
    const vector_lanes color = load_vector(colors, w->lane);
    sum->x += color.x * (reflectance.x * w->attenuation);
    sum->y += color.y * (reflectance.y * w->attenuation);
    sum->z += color.z * (reflectance.z * w->attenuation);
}

IBL_INLINE float4 total_of(vector_lanes sum)
{
    return (float4){vsum(sum.x), vsum(sum.y), vsum(sum.z), 0};
}

IBL_INLINE void add_tinted(float4 color, vfloat amount, vector_lanes *sum)
{
    *sum = (vector_lanes){sum->x + color[0] * amount, sum->y + color[1] * amount,
                          sum->z + color[2] * amount};
}

IBL_INLINE void add_gloss(const lamp_walk *w, const ibl_gloss *gloss, vector_lanes *sum)
{
    const vfloat nl = lit_cosine(gloss->normal, w->to_light);
    const vfloat value = gloss_lobe(gloss, nl, sine_squared(gloss->normal, w->half)).value;
    add_tinted(gloss->f0, value, sum);
    add_tinted(gloss->f90 - gloss->f0, value * grazing_share(dot_lanes(w->to_light, w->half)), sum);
}

float4 IBL_KERNEL(ibl_sum_lamps)(const ibl_lights *lights, const ibl_surface *surface,
                                 const ibl_bsdf *bsdf)
{
    const float4 normal = bsdf->specular.normal, diffuse = bsdf->diffuse / IBL_PIF;
    vector_lanes sum = {0};
    for (lamp_walk walk = {.lights = lights, .surface = surface}; next_lamps(&walk);) {
        const vfloat nl = lit_cosine(normal, walk.to_light);
        vector_lanes reflectance = {0};
        add_tinted(diffuse, nl, &reflectance);
        add_gloss(&walk, &bsdf->specular, &reflectance);
        if (bsdf->sheen_roughness > 0)
            add_tinted(bsdf->sheen, sheen_lobe(bsdf, nl, sine_squared(normal, walk.half)),
                       &reflectance);
        if (bsdf->coat_chance > 0)
            add_gloss(&walk, &bsdf->coat, &reflectance);
        add_light(&walk, walk.block->color, reflectance, &sum);
    }
    return total_of(sum);
}

ibl_phong_light IBL_KERNEL(ibl_sum_phong_lamps)(const ibl_lights *lights,
                                                const ibl_surface *surface)
{
    vector_lanes diffuse = {0}, specular = {0};
    for (lamp_walk walk = {.lights = lights, .surface = surface}; next_lamps(&walk);) {
        const vfloat nl = lit_cosine(surface->normal, walk.to_light);
        const vfloat shine =
            phong_highlight(surface->material, lit_cosine(surface->normal, walk.half));
        add_light(&walk, walk.block->color, (vector_lanes){nl, nl, nl}, &diffuse);
        add_light(&walk, walk.block->specular_color, (vector_lanes){shine, shine, shine},
                  &specular);
    }
    return (ibl_phong_light){.diffuse = total_of(diffuse), .specular = total_of(specular)};
}

/* The irradiance of each lamp, with its channels added. */
IBL_INLINE vfloat brightness_of(const lamp_walk *w)
{
    const vector_lanes color = load_vector(w->block->color, w->lane);
    return (color.x + color.y + color.z) * w->attenuation *
           lit_cosine(w->surface->normal, w->to_light);
}

IBL_INLINE ibl_lamp_ray ray_to(const lamp_walk *w, int i, float brightness)
{
    const vector_lanes color = load_vector(w->block->color, w->lane);
    const float4 hue = {color.x[i], color.y[i], color.z[i], 0};
    return (ibl_lamp_ray){{w->to_light.x[i], w->to_light.y[i], w->to_light.z[i], 0},
                          hue / dot3(hue, splat4(1)) * brightness,
                          w->distance[i]};
}

/* Faint lamps are laid end to end by their light, and picked at even steps. */
uint32_t IBL_KERNEL(ibl_choose_lamp_rays)(const ibl_lights *lights, const ibl_surface *surface,
                                          float choice, ibl_lamp_ray rays[IBL_LAMP_RAYS])
{
    vfloat total = {0};
    for (lamp_walk walk = {.lights = lights, .surface = surface}; next_lamps(&walk);)
        total += brightness_of(&walk);
    const float step = vsum(total) / IBL_LAMP_RAYS;
    float until_pick = choice * step;
    uint32_t count = 0;
    for (lamp_walk walk = {.lights = lights, .surface = surface}; next_lamps(&walk);) {
        const vfloat brightness = brightness_of(&walk);
        for (unsigned lit = vmask_bits(brightness > 0); lit; lit &= lit - 1) {
            const int i = __builtin_ctz(lit);
            const bool is_faint = brightness[i] < step;
            until_pick -= is_faint ? brightness[i] : 0;
            if ((is_faint && until_pick >= 0) || count == IBL_LAMP_RAYS)
                continue;
            until_pick += is_faint ? step : 0;
            rays[count++] = ray_to(&walk, i, is_faint ? step : brightness[i]);
        }
    }
    return count;
}
