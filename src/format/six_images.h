/* Opening a path that may stand for six face files. */
#ifndef IBL_FORMAT_SIX_IMAGES_H
#define IBL_FORMAT_SIX_IMAGES_H

#include "format/image.h"

/* As ibl_image_open, but a folder of six faces, or one of them, opens as a cube of rows. Without
 * `with_pixels` such a cube has its facts alone. */
ibl_status ibl_image_or_faces_open(ibl_context *context, const char *path, bool with_pixels,
                                   ibl_image *image);

#endif
