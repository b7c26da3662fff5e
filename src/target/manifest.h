/* manifest.json: each file of a bake, its levels' roughness, the frames and the harmonics. */
#ifndef IBL_TARGET_MANIFEST_H
#define IBL_TARGET_MANIFEST_H

#include "target/plan.h"

ibl_status ibl_encode_manifest(ibl_context *context, const ibl_plan *plan,
                               const ibl_summary *summary, ibl_buffer *bytes);

#endif
