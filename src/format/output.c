/* Writing a set of files whole or not at all: check every path, write each file beside its place,
 * and only then move them all in. */
#include "base/parallel.h"
#include "format/face_files.h"
#include "format/filesystem.h"
#include "format/large_write.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* A file with no name leaves nothing behind after a kill, but holds a descriptor until the end. */
#define MOST_UNNAMED 48
#define SMALL_FILE 65536
/* Filling a map takes about twice the work of a write. */
#define FEWEST_THREADS_FOR_A_MAP 3
#define LARGEST_WRITE ((size_t)1 << 30)

typedef enum stage {
    PLANNED,
    UNNAMED,   /* open, and then written */
    STAGED,    /* at its temporary path */
    MOVED,     /* in place */
    EXCHANGED, /* in place, with the older file at the temporary path */
} stage;

typedef struct entry {
    const ibl_file *file;
    char *shown; /* the path as the caller knows it */
    char *path, *folder, *temporary;
    size_t first_made_folder; /* the length of its path, or 0 */
    ibl_path_facts older;
    bool unnamed, filled;
    int descriptor;
    stage stage;
} entry;

typedef struct output {
    ibl_context *context;
    entry *entries;
    size_t count;
} output;

static ibl_status cannot(const output *out, const entry *e, const char *action)
{
    return ibl_fail(out->context, IBL_ERROR_IO, "%s: cannot %s: %s", e->shown, action,
                    strerror(errno));
}

static ibl_status make_folders(const output *out, entry *e)
{
    for (size_t length = 1; e->shown[length - 1] && e->shown[length]; length++) {
        const char separator = e->shown[length];
        if (!ibl_is_separator(separator))
            continue;
        e->shown[length] = 0;
        bool exists = ibl_path_status(e->shown).kind == IBL_PATH_FOLDER;
        const bool made = !exists && ibl_make_folder(e->shown);
        const int cause = errno == EEXIST ? ENOTDIR : errno;
        /* Another process may have been quicker. */
        exists = exists || made || ibl_path_status(e->shown).kind == IBL_PATH_FOLDER;
        e->shown[length] = separator;
        if (made && !e->first_made_folder)
            e->first_made_folder = length;
        errno = cause;
        if (!exists)
            return cannot(out, e, "create its folder");
    }
    return IBL_OK;
}

static void remove_made_folders(entry *e)
{
    for (size_t length = strlen(e->shown); length-- > e->first_made_folder;) {
        if (ibl_is_separator(e->shown[length])) {
            e->shown[length] = 0;
            ibl_remove_folder(e->shown);
        }
    }
}

static ibl_status plan(const output *out, const char *folder, entry *e)
{
    ibl_context *context = out->context;
    e->shown = ibl_print_path(context, "%s%s%s", folder, ibl_path_joint(folder), e->file->path);
    if (!e->shown)
        return IBL_ERROR_MEMORY;
    /* Until its folders exist, a path such as new/../input does not show what it would replace. */
    IBL_TRY(make_folders(out, e));
    e->older = ibl_path_status(e->shown);
    if (e->older.kind == IBL_PATH_FOLDER || !*ibl_path_name(e->shown))
        return ibl_fail(context, IBL_ERROR_IO, "%s: cannot write: it names a folder", e->shown);
    if (e->older.kind != IBL_PATH_MISSING && !ibl_may_write(e->shown))
        return cannot(out, e, "write");
    /* A link stays a link; the file that it leads to is replaced. */
    char *resolved = e->older.kind == IBL_PATH_FILE ? ibl_resolve_links(e->shown) : NULL;
    e->path = ibl_copy_string(context, resolved ? resolved : e->shown);
    free(resolved);
    if (!e->path)
        return IBL_ERROR_MEMORY;
    const int length = (int)(ibl_path_name(e->path) - e->path);
    e->folder = ibl_print_path(context, "%.*s.", length, e->path);
    e->temporary = ibl_print_path(context, "%.*s.iblkit-%ld-%lx-%p.tmp", length, e->path,
                                  (long)getpid(), (unsigned long)time(NULL), (void *)e);
    return e->folder && e->temporary ? IBL_OK : IBL_ERROR_MEMORY;
}

static ibl_status check_not_input(const output *out, const char *input)
{
    const ibl_path_facts facts = ibl_path_status(input);
    for (const entry *e = out->entries;
         facts.kind == IBL_PATH_FILE && e < out->entries + out->count; e++)
        if (e->older.kind == IBL_PATH_FILE && e->older.device == facts.device &&
            e->older.number == facts.number)
            return ibl_fail(out->context, IBL_ERROR_IO,
                            "%s: cannot write: it is an input, and would be overwritten", e->shown);
    return IBL_OK;
}

/* Finding an input's faces lists its folder, which a batch must not do for each pair of files. */
static ibl_status protect_inputs(const output *out, ibl_inputs inputs)
{
    bool any_older = false, any_face = false;
    for (const entry *e = out->entries; inputs.count && e < out->entries + out->count; e++) {
        any_older |= e->older.kind == IBL_PATH_FILE;
        any_face |= e->older.kind == IBL_PATH_FILE && ibl_is_face_name(ibl_path_name(e->path));
    }
    for (size_t i = 0; any_older && i < inputs.count; i++) {
        if (!inputs.paths[i])
            continue;
        IBL_TRY(check_not_input(out, inputs.paths[i]));
        if (!any_face)
            continue;
        ibl_face_paths faces;
        ibl_status status = ibl_find_faces(out->context, inputs.paths[i], &faces);
        if (status != IBL_OK && status != IBL_ERROR_MEMORY)
            continue;
        for (int face = 0; status == IBL_OK && face < 6; face++)
            status = check_not_input(out, faces.paths[face]);
        ibl_face_paths_free(out->context, &faces);
        IBL_TRY(status);
    }
    return IBL_OK;
}

static bool write_all(int descriptor, const ibl_file *file)
{
    for (size_t done = 0; done < file->size;) {
        const ssize_t wrote = write(descriptor, (const uint8_t *)file->bytes + done,
                                    IBL_MIN(file->size - done, LARGEST_WRITE));
        if (wrote < 0 && errno != EINTR)
            return false;
        done += (size_t)IBL_MAX(wrote, 0);
    }
    return true;
}

static bool close_entry(entry *e)
{
    const int descriptor = e->descriptor;
    e->descriptor = -1;
    return descriptor < 0 || close(descriptor) == 0;
}

static void keep_permissions(const entry *e)
{
    if (e->older.kind == IBL_PATH_FILE)
        ibl_set_permissions(e->descriptor, e->older.permissions);
}

static bool open_unnamed(entry *e)
{
    if (e->stage == PLANNED && e->unnamed &&
        (e->descriptor = ibl_create_unnamed_file(e->folder)) >= 0) {
        e->stage = UNNAMED;
        keep_permissions(e);
    }
    return e->stage == UNNAMED;
}

static ibl_status write_unnamed(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const output *out = data;
    entry *e = &out->entries[index];
    if (e->filled || !open_unnamed(e))
        return IBL_OK;
    if (e->file->size >= IBL_LARGE_FILE)
        (void)ibl_reserve_file(e->descriptor, e->file->size);
    return write_all(e->descriptor, e->file) ? IBL_OK : cannot(out, e, "write");
}

/* A file is one thread's work, unless its share of the bytes is worth several. */
static ibl_status write_all_unnamed(output *out)
{
    entry *const first = out->entries, *const end = first + out->count;
    uint64_t total = 0;
    for (const entry *e = first; e < end; e++)
        total += e->file->size;
    const uint64_t threads = ibl_loop_workers(out->context, &(ibl_loop){.count = SIZE_MAX});
    for (entry *e = first; e < end; e++)
        e->filled = e->file->size >= IBL_LARGE_FILE &&
                    e->file->size * threads >= total * FEWEST_THREADS_FOR_A_MAP &&
                    open_unnamed(e) && ibl_write_in_parallel(out->context, e->descriptor, e->file);
    return ibl_run_loop(out->context,
                        &(ibl_loop){write_unnamed, out, .count = out->count, .stage = "writing"});
}

/* A pipe or a device cannot be replaced, so it is simply written to. */
static bool stage_entry(entry *e)
{
    const bool is_stream = e->older.kind == IBL_PATH_STREAM;
    if (e->stage == UNNAMED && ibl_name_file(e->descriptor, e->temporary)) {
        e->stage = STAGED;
        return close_entry(e);
    }
    (void)close_entry(e);
    e->descriptor = is_stream ? ibl_open_stream(e->path) : ibl_create_file(e->temporary);
    if (e->descriptor < 0)
        return false;
    e->stage = is_stream ? PLANNED : STAGED;
    keep_permissions(e);
    return write_all(e->descriptor, e->file) && close_entry(e);
}

/* Exchanging keeps the older file for a way back, and spares the flush that some file systems start
 * when one file replaces another. */
static bool move_in(entry *e)
{
    if (e->stage != STAGED)
        return true;
    if (e->older.kind == IBL_PATH_FILE && ibl_exchange_files(e->temporary, e->path))
        e->stage = EXCHANGED;
    else if (ibl_replace_file(e->temporary, e->path))
        e->stage = MOVED;
    return e->stage != STAGED;
}

/* Dropping a large file's cached pages takes milliseconds. */
static ibl_status remove_older(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    entry *e = (entry *)data + index;
    if (e->stage == EXCHANGED) {
        ibl_remove_file(e->temporary);
        e->stage = MOVED;
    }
    return IBL_OK;
}

static ibl_status write_entries(output *out, const char *folder, ibl_inputs inputs)
{
    entry *const first = out->entries, *const end = first + out->count;
    size_t unnamed = 0;
    for (entry *e = first; e < end; e++) {
        IBL_TRY(plan(out, folder, e));
        e->unnamed = e->older.kind != IBL_PATH_STREAM && unnamed < MOST_UNNAMED &&
                     (out->count <= MOST_UNNAMED || e->file->size > SMALL_FILE);
        unnamed += e->unnamed;
    }
    IBL_TRY(protect_inputs(out, inputs));
    IBL_TRY(write_all_unnamed(out));
    for (entry *e = first; e < end; e++)
        if (!stage_entry(e))
            return cannot(out, e, "write");
    for (entry *e = first; e < end; e++)
        if (!move_in(e))
            return cannot(out, e, "write");
    return ibl_run_loop(out->context, &(ibl_loop){remove_older, first, .count = out->count});
}

static void finish(ibl_context *context, entry *e, bool succeeded)
{
    (void)close_entry(e);
    if (!succeeded && e->stage == EXCHANGED)
        (void)ibl_exchange_files(e->temporary, e->path);
    if (!succeeded && e->stage == MOVED && e->older.kind == IBL_PATH_MISSING)
        ibl_remove_file(e->path);
    if (e->stage == STAGED || e->stage == EXCHANGED)
        ibl_remove_file(e->temporary);
    if (!succeeded && e->first_made_folder)
        remove_made_folders(e);
    ibl_free(context, e->shown);
    ibl_free(context, e->path);
    ibl_free(context, e->folder);
    ibl_free(context, e->temporary);
}

ibl_status ibl_write_files(ibl_context *context, const char *folder, const ibl_file *files,
                           size_t count, ibl_inputs inputs)
{
    output out = {context, ibl_alloc(context, count, sizeof(entry)), count};
    if (!out.entries)
        return IBL_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        out.entries[i] = (entry){.file = &files[i], .descriptor = -1};
    const ibl_status status = write_entries(&out, folder ? folder : "", inputs);
    for (size_t i = count; i-- > 0;)
        finish(context, &out.entries[i], status == IBL_OK);
    ibl_free(context, out.entries);
    return status;
}
