/* Conventions that OpenEXR's reader and writer share. */
#ifndef IBL_FORMAT_EXR_H
#define IBL_FORMAT_EXR_H

#include "format/image.h"

/* A cube with the envmap attribute: a vertical strip with each face mirrored. Its +Z is the middle
 * of the matching lat-long map, as in Filament. */
extern const ibl_sheet ibl_exr_cube_sheet;
#define IBL_FRAME_EXR IBL_FRAME_FILAMENT

#endif
