/* A cube as six files, found by their names. */
#ifndef IBL_FORMAT_FACE_FILES_H
#define IBL_FORMAT_FACE_FILES_H

#include "base/context.h"

/* What we call the faces when we write them: px, nx and so on. */
const char *ibl_face_name(uint32_t face);

typedef struct ibl_face_paths {
    char *paths[6];
} ibl_face_paths;

/* `path` is a folder with one set of faces, or one of a set. IBL_ERROR_UNSUPPORTED means that no
 * name suggests a set at all. The paths are NULL after a failure. */
ibl_status ibl_find_faces(ibl_context *context, const char *path, ibl_face_paths *faces);

void ibl_face_paths_free(ibl_context *context, ibl_face_paths *faces);

/* Whether a file name has one of the words for a face in it. */
bool ibl_is_face_name(const char *name);

#endif
