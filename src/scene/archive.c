#include "scene/archive.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool ibl_leaves_archive(const char *name)
{
    const bool has_drive = name[0] && name[1] == ':';
    if (strspn(name, "/\\") || has_drive)
        return true;
    for (; *name; name += strspn(name, "/\\")) {
        const size_t length = strcspn(name, "/\\");
        if (length == 2 && memcmp(name, "..", 2) == 0)
            return true;
        name += length;
    }
    return false;
}

static zip_t *open_bytes(const ibl_input *input, zip_error_t *error)
{
    zip_source_t *source = zip_source_buffer_create(input->bytes, input->size, 0, error);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_RDONLY, error) : NULL;
    if (!archive)
        zip_source_free(source);
    return archive;
}

static zip_t *open_file(const ibl_input *input, zip_error_t *error)
{
    int code = ZIP_ER_OK;
    const int own = fcntl(input->descriptor, F_DUPFD_CLOEXEC, 0); /* libzip closes what it takes */
    zip_t *archive = zip_fdopen(own, 0, &code);
    if (!archive) {
        zip_error_set(error, code, 0);
        (void)close(own);
    }
    return archive;
}

static ibl_status open_failure(ibl_context *context, zip_error_t *error)
{
    if (zip_error_code_zip(error) == ZIP_ER_MEMORY)
        return ibl_fail(context, IBL_ERROR_MEMORY, "out of memory in libzip");
    return ibl_fail(context, IBL_ERROR_MALFORMED, "the zip archive is truncated or damaged (%s)",
                    zip_error_strerror(error));
}

ibl_status ibl_archive_open(ibl_context *context, const ibl_input *input, zip_t **archive)
{
    zip_error_t error;
    zip_error_init(&error);
    *archive = (input->bytes ? open_bytes : open_file)(input, &error);
    const ibl_status status = *archive ? IBL_OK : open_failure(context, &error);
    zip_error_fini(&error);
    IBL_TRY(status);
    for (zip_int64_t i = 0; i < zip_get_num_entries(*archive, 0); i++) {
        const char *name = zip_get_name(*archive, (zip_uint64_t)i, 0);
        if (name && ibl_leaves_archive(name))
            return ibl_fail(context, IBL_ERROR_MALFORMED, "the entry %s leaves the archive", name);
    }
    return IBL_OK;
}
