/* Fills a view's pixels with anti-aliased surfaces and splats, but no background. */
#ifndef IBL_RENDER_FILM_H
#define IBL_RENDER_FILM_H

#include "render/shading.h"

typedef struct ibl_shot {
    const ibl_stage *stage;
    ibl_view view;
    const char *task; /* for the progress callback */
    bool traces_paths;
    bool denoises; /* needs `samples` */
    bool culls_back_faces;
    uint32_t samples; /* for each pixel; 0: as the contrast demands */
    float gain;       /* the exposure at which contrast is judged */
    uint32_t seed;
} ibl_shot;

/* `color` is as in ibl_canvas. */
ibl_status ibl_expose(ibl_context *context, const ibl_shot *shot, float4 *color);

#endif
