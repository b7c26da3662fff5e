/* Zip archives, which hold a SOG or a usdz. */
#ifndef IBL_SCENE_ARCHIVE_H
#define IBL_SCENE_ARCHIVE_H

#include "base/input.h"

#include <zip.h>

#define IBL_ZIP_SIGNATURE "PK\3\4"

bool ibl_leaves_archive(const char *name);

/* Refuses an archive that is cut short, or that has an entry whose name leaves it. Unless
 * `*archive` is NULL, pass it to zip_discard even on failure, and before the input is closed. */
ibl_status ibl_archive_open(ibl_context *context, const ibl_input *input, zip_t **archive);

#endif
