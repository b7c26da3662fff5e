/* What a bake will write, and the distinct levels that it has to compute for that. */
#ifndef IBL_TARGET_PLAN_H
#define IBL_TARGET_PLAN_H

#include "light/levels.h"
#include "target/target.h"

#define IBL_MAX_PLANNED_FILES (IBL_TARGET_COUNT * IBL_MAX_TARGET_OUTPUTS)

typedef struct ibl_planned_file {
    const ibl_target_row *target;
    const ibl_output *output;
    ibl_encoding encoding;
    ibl_frame frame;
    uint32_t level_count; /* 0 for a file that does not depend on the environment */
    const ibl_level_request *levels[IBL_MAX_LEVELS]; /* shared with other files */
} ibl_planned_file;

typedef struct ibl_plan {
    ibl_bake_options options; /* with every default resolved */
    ibl_planned_file files[IBL_MAX_PLANNED_FILES];
    size_t file_count;
    ibl_level_request requests[IBL_MAX_PLANNED_FILES * IBL_MAX_LEVELS];
    size_t request_count;
    float *texels; /* of all requests */
    /* Known once the levels are computed. */
    ibl_sh sh; /* windowed as asked, in the standard frame */
    float sh_window;
} ibl_plan;

/* Checks the options, and allocates the levels' texels. */
ibl_status ibl_plan_create(ibl_context *context, const ibl_bake_options *options, ibl_plan **plan);
void ibl_plan_destroy(ibl_context *context, ibl_plan *plan);

/* The file's levels as a cube in the standard frame, which borrows the plan's texels. */
ibl_texture ibl_planned_cube(const ibl_planned_file *file);

/* The inverse of the shader's rule, for a chain from `size` whose last level is `last`. */
float ibl_level_roughness(ibl_level_rule rule, uint32_t size, uint32_t level, uint32_t last);

/* The target's two frames, which for a probe are not those of a panorama. */
ibl_frame ibl_planned_frame(const ibl_plan *plan, const ibl_target_row *target);
ibl_frame ibl_planned_world(const ibl_plan *plan, const ibl_target_row *target);

#endif
