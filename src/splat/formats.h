#ifndef IBL_SPLAT_FORMATS_H
#define IBL_SPLAT_FORMATS_H

#include "scene/builder.h"

extern const ibl_scene_format ibl_ply_format, ibl_spz_format;
/* Claims every folder and zip archive. */
extern const ibl_scene_format ibl_sog_format;
/* Has no signature, so it is tried last. */
extern const ibl_scene_format ibl_dot_splat_format;

#endif
