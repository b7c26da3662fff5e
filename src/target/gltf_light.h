/* A binary glTF whose one scene is lit by EXT_lights_image_based. */
#ifndef IBL_TARGET_GLTF_LIGHT_H
#define IBL_TARGET_GLTF_LIGHT_H

#include "target/plan.h"

/* `sh` is in the standard frame. */
ibl_status ibl_encode_gltf_light(ibl_context *context, const ibl_planned_file *file,
                                 const ibl_sh *sh, ibl_buffer *bytes);

#endif
