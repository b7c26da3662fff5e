/* The URIs in a scene's text: relative paths, and bytes written in place. */
#ifndef IBL_SCENE_URI_H
#define IBL_SCENE_URI_H

#include "scene/builder.h"

#include <limits.h>

bool ibl_is_data_uri(const char *uri);

/* Decodes "data:...,..." into the scene's memory. */
ibl_status ibl_scene_read_data_uri(ibl_scene_builder *builder, const char *uri, ibl_span *bytes);

/* Undoes percent-encoding. As a browser does, drops blanks at either end, tabs and line breaks. */
ibl_status ibl_uri_to_path(ibl_context *context, const char *uri, char path[PATH_MAX]);

#endif
