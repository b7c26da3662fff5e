/* The files of a SOG, whether they lie in a folder or in a zip archive. */
#ifndef IBL_SPLAT_SOG_FILES_H
#define IBL_SPLAT_SOG_FILES_H

#include "scene/archive.h"
#include "scene/builder.h"

#define IBL_SOG_META "meta.json"

typedef struct ibl_sog_files {
    ibl_scene_builder *builder;
    uint64_t stored_size; /* of the archive, or of the files read so far */
    zip_t *archive;
    const char *meta_name; /* in the archive; the other files lie beside it */
} ibl_sog_files;

bool ibl_is_zip(const ibl_scene_builder *builder);

/* Close `files` even on failure. */
ibl_status ibl_sog_files_open(ibl_scene_builder *builder, ibl_sog_files *files);
void ibl_sog_files_close(ibl_sog_files *files);

/* Gives an input whose bytes are loaded. Close it even on failure. Messages start with `name`. */
ibl_status ibl_sog_files_read(ibl_sog_files *files, const char *name, ibl_input *file);

#endif
