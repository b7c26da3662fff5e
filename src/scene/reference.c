/* The one door through which a scene reaches other files. */
#include "format/picture.h"
#include "scene/model.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SCHEME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-."

/* A file that has been opened, under whatever name. */
typedef struct ibl_scene_file {
    struct ibl_scene_file *older;
    dev_t device;
    ino_t inode;
    ibl_span bytes; /* as many as have been read */
    const ibl_scene_image *image;
} ibl_scene_file;

static ibl_status check_relative(ibl_context *context, const char *name)
{
    const size_t scheme = strspn(name, SCHEME_LETTERS);
    const bool has_colon = scheme && name[scheme] == ':';
    if (has_colon && scheme > 1)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                        "is a URL; a scene may refer to files only by relative path");
    if (has_colon || *name == '/' || *name == '\\')
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                        "is an absolute path; a scene may refer to files only by relative path");
    return IBL_OK;
}

static ibl_status check_inside_root(ibl_context *context, const char *root, const char *resolved)
{
    char inside[PATH_MAX];
    if (!realpath(root, inside))
        return ibl_fail(context, IBL_ERROR_IO, "cannot open the root folder %s: %s", root,
                        strerror(errno));
    const size_t length = strcmp(inside, "/") == 0 ? 0 : strlen(inside);
    if (strncmp(resolved, inside, length) != 0 || resolved[length] != '/')
        return ibl_fail(context, IBL_ERROR_IO, "lies outside the root folder %s", root);
    return IBL_OK;
}

static ibl_scene_file *find_or_add(ibl_scene_builder *builder, const struct stat *facts)
{
    ibl_scene_file **bucket =
        &ibl_scene_store_of(builder->scene)->files[facts->st_ino % IBL_SCENE_FILE_BUCKETS];
    for (ibl_scene_file *file = *bucket; file; file = file->older)
        if (file->inode == facts->st_ino && file->device == facts->st_dev)
            return file;
    const ibl_scene_file unread = {*bucket, facts->st_dev, .inode = facts->st_ino};
    ibl_scene_file *added = ibl_scene_copy(builder, &unread, sizeof unread);
    if (added)
        *bucket = added;
    builder->stored_size += (uint64_t)facts->st_size;
    return added;
}

static ibl_status open_relative(ibl_scene_builder *builder, const char *name, ibl_input *input,
                                ibl_scene_file **file)
{
    ibl_context *context = builder->context;
    *input = ibl_input_borrow(NULL, 0);
    IBL_TRY(check_relative(context, name));
    if (!builder->folder)
        return ibl_fail(context, IBL_ERROR_IO,
                        "a scene in memory has no folder to find this file in");
    char path[PATH_MAX], resolved[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", builder->folder, name) >= (int)sizeof path)
        return ibl_fail(context, IBL_ERROR_IO, "the path is too long");
    for (char *c = path + strlen(builder->folder); *c; c++)
        if (*c == '\\')
            *c = '/';
    struct stat facts;
    if (!realpath(path, resolved) || stat(resolved, &facts) != 0)
        return ibl_fail(context, IBL_ERROR_IO, "cannot open: %s", strerror(errno));
    if (builder->options.root)
        IBL_TRY(check_inside_root(context, builder->options.root, resolved));
    /* Before opening it: a pipe would wait for ever, and a device may act on being opened. */
    if (!S_ISREG(facts.st_mode))
        return ibl_fail(context, IBL_ERROR_IO, "is not a regular file");
    IBL_TRY(ibl_scene_note_file(builder, resolved));
    *file = find_or_add(builder, &facts);
    return *file ? ibl_input_open(context, resolved, input) : IBL_ERROR_MEMORY;
}

ibl_status ibl_scene_open_reference(ibl_scene_builder *builder, const char *name, ibl_input *input)
{
    ibl_scene_file *file = NULL;
    return ibl_name_failure(builder->context, open_relative(builder, name, input, &file), name);
}

/* At least the first `size` bytes. */
static ibl_status read_once(ibl_scene_builder *builder, const ibl_input *input, size_t size,
                            ibl_scene_file *file)
{
    if (file->bytes.data && file->bytes.size >= size)
        return IBL_OK;
    /* The second time takes it all, so that there is no third. */
    ibl_span read = {NULL, file->bytes.data ? (size_t)input->size : size};
    IBL_TRY(ibl_scene_bulk_read(builder, input, read.size, &read.data));
    file->bytes = read;
    return IBL_OK;
}

/* A buffer's content could be anything, so only its name tells that it is one. Without this a
 * scene could draw any file that its user can read. */
static bool is_named_as_buffer(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".bin") == 0 || strcasecmp(dot, ".glbin") == 0 ||
                   strcasecmp(dot, ".glbuf") == 0);
}

ibl_status ibl_scene_read_buffer_file(ibl_scene_builder *builder, const char *name, uint64_t size,
                                      const uint8_t **bytes)
{
    ibl_input input;
    ibl_scene_file *file = NULL;
    ibl_status status = open_relative(builder, name, &input, &file);
    const ibl_scene *scene = builder->scene; /* whose last file is this one, links resolved */
    if (status == IBL_OK && !is_named_as_buffer(scene->files[scene->file_count - 1]))
        status = ibl_fail(builder->context, IBL_ERROR_UNSUPPORTED,
                          "a buffer's file, or the file that it links to, must be named .bin, "
                          ".glbin or .glbuf");
    if (status == IBL_OK && input.size < size)
        status = ibl_fail(builder->context, IBL_ERROR_MALFORMED,
                          "the file is truncated: it has %llu bytes of %llu",
                          (unsigned long long)input.size, (unsigned long long)size);
    if (status == IBL_OK)
        status = read_once(builder, &input, (size_t)size, file);
    if (status == IBL_OK)
        *bytes = file->bytes.data;
    ibl_input_close(builder->context, &input);
    return ibl_name_failure(builder->context, status, name);
}

ibl_status ibl_scene_check_image(ibl_context *context, ibl_span start)
{
    const ibl_container container = ibl_container_of_bytes(start);
    if (container != IBL_CONTAINER_UNKNOWN && container != IBL_CONTAINER_GLB)
        return IBL_OK;
    return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                    "is not a PNG, JPEG, WebP, KTX, DDS, EXR or Radiance image");
}

static ibl_status read_image(ibl_scene_builder *builder, const char *name, const ibl_input *input,
                             ibl_scene_file *file, const ibl_scene_image **image)
{
    uint8_t head[IBL_SCENE_HEAD_SIZE];
    const size_t head_size = (size_t)IBL_MIN(input->size, sizeof head);
    IBL_TRY(ibl_input_read(builder->context, input, 0, head_size, head));
    IBL_TRY(ibl_scene_check_image(builder->context, (ibl_span){head, head_size}));
    IBL_TRY(read_once(builder, input, (size_t)input->size, file));
    if (!file->image)
        file->image = ibl_scene_add_image(builder, name, file->bytes.data, file->bytes.size);
    *image = file->image;
    return *image ? IBL_OK : IBL_ERROR_MEMORY;
}

ibl_status ibl_scene_add_image_file(ibl_scene_builder *builder, const char *name,
                                    const ibl_scene_image **image)
{
    ibl_input input;
    ibl_scene_file *file = NULL;
    ibl_status status = open_relative(builder, name, &input, &file);
    if (status == IBL_OK)
        status = read_image(builder, name, &input, file, image);
    ibl_input_close(builder->context, &input);
    return ibl_name_failure(builder->context, status, name);
}
