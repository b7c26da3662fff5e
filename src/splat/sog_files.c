#include "splat/sog_files.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The images are compressed already, so an honest archive hardly shrinks them. */
#define GREATEST_RATIO 8
#define SIZE_AT_ANY_RATIO ((uint64_t)16 << 20)
#define LARGEST_FILE ((uint64_t)1 << 30)

bool ibl_is_zip(const ibl_scene_builder *builder)
{
    return memcmp(builder->head, IBL_ZIP_SIGNATURE, 4) == 0;
}

ibl_status ibl_sog_files_open(ibl_scene_builder *builder, ibl_sog_files *files)
{
    ibl_context *context = builder->context;
    *files = (ibl_sog_files){builder, .stored_size = builder->input->size};
    if (!ibl_is_zip(builder))
        return IBL_OK;
    IBL_TRY(ibl_archive_open(context, builder->input, &files->archive));
    /* People also zip the folder itself. */
    zip_int64_t meta = zip_name_locate(files->archive, IBL_SOG_META, 0);
    if (meta < 0)
        meta = zip_name_locate(files->archive, IBL_SOG_META, ZIP_FL_NODIR);
    files->meta_name = meta < 0 ? NULL : zip_get_name(files->archive, (zip_uint64_t)meta, 0);
    if (!files->meta_name)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                        "this zip archive is not a SOG, which has a " IBL_SOG_META
                        ", nor a usdz, which starts with a USD layer");
    return IBL_OK;
}

void ibl_sog_files_close(ibl_sog_files *files)
{
    if (files->archive)
        zip_discard(files->archive);
}

static ibl_status inflate_entry(const ibl_sog_files *files, const zip_stat_t *facts, void *bytes)
{
    ibl_context *context = files->builder->context;
    zip_file_t *entry = zip_fopen_index(files->archive, facts->index, 0);
    if (!entry)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "%s", zip_strerror(files->archive));
    /* Reading on to the end makes libzip test the checksum. */
    char extra;
    const bool whole = zip_fread(entry, bytes, facts->size) == (zip_int64_t)facts->size &&
                       zip_fread(entry, &extra, 1) == 0;
    (void)zip_fclose(entry);
    return whole ? IBL_OK
                 : ibl_fail(context, IBL_ERROR_MALFORMED,
                            "the entry is damaged, or is not the size that the archive states");
}

static ibl_status read_entry(const ibl_sog_files *files, const char *name, ibl_input *file)
{
    ibl_context *context = files->builder->context;
    if (ibl_leaves_archive(name))
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the name leaves the archive");
    char path[1024];
    const int folder_length = (int)(strlen(files->meta_name) - strlen(IBL_SOG_META));
    (void)snprintf(path, sizeof path, "%.*s%s", folder_length, files->meta_name, name);
    zip_stat_t facts;
    if (zip_stat(files->archive, path, 0, &facts) != 0)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the archive has no such entry");
    if (facts.size > SIZE_AT_ANY_RATIO && facts.size / GREATEST_RATIO > files->stored_size)
        return ibl_fail(context, IBL_ERROR_LIMIT,
                        "%" PRIu64 " bytes from an archive of %" PRIu64 " is a decompression bomb",
                        facts.size, files->stored_size);
    file->size = facts.size;
    file->bytes = file->owned = ibl_alloc(context, (size_t)facts.size, 1);
    return file->owned ? inflate_entry(files, &facts, file->owned) : IBL_ERROR_MEMORY;
}

ibl_status ibl_sog_files_read(ibl_sog_files *files, const char *name, ibl_input *file)
{
    ibl_context *context = files->builder->context;
    *file = ibl_input_borrow(NULL, 0);
    if (files->archive)
        return ibl_name_failure(context, read_entry(files, name, file), name);
    IBL_TRY(ibl_scene_open_reference(files->builder, name, file));
    if (file->size > LARGEST_FILE)
        return ibl_fail(context, IBL_ERROR_LIMIT, "%s: is over the limit of 1 GiB", name);
    files->stored_size += file->size;
    return ibl_name_failure(context, ibl_input_load(context, file), name);
}
