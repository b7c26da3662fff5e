#ifndef IBL_SPLAT_FORMATS_H
#define IBL_SPLAT_FORMATS_H

#include "scene/builder.h"

extern const ibl_scene_format ibl_ply_format, ibl_spz_format;
/* Claims every folder and zip archive. */
extern const ibl_scene_format ibl_sog_format;
/* Has no signature, so it is tried last. */
extern const ibl_scene_format ibl_dot_splat_format;

/* By name and by content. It starts with a position, whose bytes may spell any signature. */
bool ibl_is_surely_dot_splat(const ibl_scene_builder *builder);

#endif
