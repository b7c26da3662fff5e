/* The radiance that leaves a surface toward the eye. */
#ifndef IBL_RENDER_SHADING_H
#define IBL_RENDER_SHADING_H

#include "render/bsdf.h"
#include "render/stage.h"
#include "render/view.h"

/* As an engine shades it: with no shadows but the ground's, and no bounced light. */
float4 ibl_shade_preview(const ibl_stage *stage, const ibl_view *view, const ibl_surface *surface);

/* One sample of all the light that reaches it, by any path. */
float4 ibl_shade_path(const ibl_stage *stage, const ibl_view *view, const ibl_surface *first,
                      ibl_sequence *sequence);

/* What the two share: the part that needs no integral over directions. */
typedef struct ibl_direct {
    const ibl_stage *stage;
    const ibl_view *view;
    uint32_t shadow_seed; /* 0: no shadows */
    bool with_fill_lights;
    /* Among more lamps than this, only so many are picked. With 0, all are summed. */
    uint32_t lamp_picks;
    float lamp_choice; /* in [0, 1): decides which lamps are picked, or get a shadow ray */
} ibl_direct;

/* The scene's lights, and a material's own lightmap and reflection; not its emission. */
float4 ibl_shade_direct(const ibl_direct *direct, const ibl_surface *surface, const ibl_bsdf *bsdf);

static inline float4 ibl_coated_emission(const ibl_surface *surface, const ibl_bsdf *bsdf)
{
    return surface->emission * (1 - bsdf->coat.albedo[0]);
}

#endif
