/* The one door through which a scene reaches other files, and data URIs. */
#include "format/picture.h"
#include "scene/model.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SCHEME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-."

/* A file that has been read, under whatever name. */
typedef struct ibl_scene_file {
    struct ibl_scene_file *older;
    dev_t device;
    ino_t inode;
    ibl_span bytes;
    const ibl_scene_image *image;
} ibl_scene_file;

ibl_status ibl_scene_check_relative(ibl_context *context, const char *name)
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

static ibl_status open_relative(ibl_scene_builder *builder, const char *name, ibl_input *input,
                                struct stat *facts)
{
    ibl_context *context = builder->context;
    *input = ibl_input_borrow(NULL, 0);
    IBL_TRY(ibl_scene_check_relative(context, name));
    if (!builder->folder)
        return ibl_fail(context, IBL_ERROR_IO,
                        "a scene in memory has no folder to find this file in");
    char path[PATH_MAX], resolved[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", builder->folder, name) >= (int)sizeof path)
        return ibl_fail(context, IBL_ERROR_IO, "the path is too long");
    for (char *c = path + strlen(builder->folder); *c; c++)
        if (*c == '\\')
            *c = '/';
    if (!realpath(path, resolved) || stat(resolved, facts) != 0)
        return ibl_fail(context, IBL_ERROR_IO, "cannot open: %s", strerror(errno));
    if (builder->options.root)
        IBL_TRY(check_inside_root(context, builder->options.root, resolved));
    /* Before opening it: a pipe would wait for ever, and a device may act on being opened. */
    if (!S_ISREG(facts->st_mode))
        return ibl_fail(context, IBL_ERROR_IO, "is not a regular file");
    IBL_TRY(ibl_scene_note_file(builder, resolved));
    return ibl_input_open(context, resolved, input);
}

ibl_status ibl_scene_open_reference(ibl_scene_builder *builder, const char *name, ibl_input *input)
{
    struct stat facts;
    return ibl_name_failure(builder->context, open_relative(builder, name, input, &facts), name);
}

/* At least the first `size` bytes. */
static ibl_status read_once(ibl_scene_builder *builder, const ibl_input *input,
                            const struct stat *facts, size_t size, ibl_scene_file **file)
{
    ibl_scene_store *store = ibl_scene_store_of(builder->scene);
    for (*file = store->files; *file; *file = (*file)->older)
        if ((*file)->inode == facts->st_ino && (*file)->device == facts->st_dev) {
            if ((*file)->bytes.size >= size)
                return IBL_OK;
            size = (size_t)input->size; /* so that there is no third time */
            break;
        }
    uint8_t *bytes = ibl_scene_alloc_raw(builder, size, 1);
    const ibl_scene_file read = {store->files, facts->st_dev, facts->st_ino, {bytes, size}, NULL};
    if (!bytes || !(*file = ibl_scene_copy(builder, &read, sizeof read)))
        return IBL_ERROR_MEMORY;
    IBL_TRY(ibl_input_read(builder->context, input, 0, size, bytes));
    store->files = *file;
    return IBL_OK;
}

ibl_status ibl_scene_read_file(ibl_scene_builder *builder, const char *name, uint64_t size,
                               const uint8_t **bytes)
{
    ibl_input input;
    struct stat facts;
    ibl_scene_file *file = NULL;
    ibl_status status = open_relative(builder, name, &input, &facts);
    if (status == IBL_OK && input.size < size)
        status = ibl_fail(builder->context, IBL_ERROR_MALFORMED,
                          "the file is truncated: it has %llu bytes of %llu",
                          (unsigned long long)input.size, (unsigned long long)size);
    if (status == IBL_OK)
        status = read_once(builder, &input, &facts, (size_t)size, &file);
    if (status == IBL_OK)
        *bytes = file->bytes.data;
    ibl_input_close(builder->context, &input);
    return ibl_name_failure(builder->context, status, name);
}

ibl_status ibl_scene_check_image(ibl_context *context, ibl_span start)
{
    if (ibl_container_of_bytes(start) != IBL_CONTAINER_UNKNOWN)
        return IBL_OK;
    return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                    "is not a PNG, JPEG, WebP, KTX, DDS, EXR or Radiance image");
}

static ibl_status read_image(ibl_scene_builder *builder, const char *name, const ibl_input *input,
                             const struct stat *facts, const ibl_scene_image **image)
{
    uint8_t head[IBL_SCENE_HEAD_SIZE];
    const size_t head_size = (size_t)IBL_MIN(input->size, sizeof head);
    IBL_TRY(ibl_input_read(builder->context, input, 0, head_size, head));
    IBL_TRY(ibl_scene_check_image(builder->context, (ibl_span){head, head_size}));
    ibl_scene_file *file = NULL;
    IBL_TRY(read_once(builder, input, facts, (size_t)input->size, &file));
    if (!file->image)
        file->image = ibl_scene_add_image(builder, name, file->bytes.data, file->bytes.size);
    *image = file->image;
    return *image ? IBL_OK : IBL_ERROR_MEMORY;
}

ibl_status ibl_scene_add_image_file(ibl_scene_builder *builder, const char *name,
                                    const ibl_scene_image **image)
{
    ibl_input input;
    struct stat facts;
    ibl_status status = open_relative(builder, name, &input, &facts);
    if (status == IBL_OK)
        status = read_image(builder, name, &input, &facts, image);
    ibl_input_close(builder->context, &input);
    return ibl_name_failure(builder->context, status, name);
}

enum { NOT_A_DIGIT = 0x80 };

static void make_base64_table(uint8_t values[256])
{
    const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    memset(values, NOT_A_DIGIT, 256);
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)digits[i]] = i;
}

/* Returns where it stopped: at `end`, unless the text is not base64. */
static const uint8_t *decode_base64(const uint8_t *text, const uint8_t *end, uint8_t *bytes,
                                    size_t *size)
{
    uint8_t values[256], *next = bytes;
    make_base64_table(values);
    for (; end - text >= 4; text += 4) {
        const uint8_t a = values[text[0]], b = values[text[1]], c = values[text[2]],
                      d = values[text[3]];
        if ((a | b | c | d) & NOT_A_DIGIT)
            break;
        *next++ = (uint8_t)(a << 2 | b >> 4);
        *next++ = (uint8_t)(b << 4 | c >> 2);
        *next++ = (uint8_t)(c << 6 | d);
    }
    /* The padding, or all that follows a line break. */
    for (uint32_t bits = 0, bit_count = 0; text < end; text++) {
        if (strchr("= \t\r\n", *text))
            continue;
        if (values[*text] == NOT_A_DIGIT)
            break;
        bits = bits << 6 | values[*text];
        bit_count += 6;
        if (bit_count >= 8)
            *next++ = (uint8_t)(bits >> (bit_count -= 8));
    }
    *size = (size_t)(next - bytes);
    return text;
}

ibl_status ibl_scene_read_data_uri(ibl_scene_builder *builder, const char *uri,
                                   const uint8_t **bytes, size_t *size)
{
    const char marker[] = ";base64", *comma = strchr(uri, ',');
    const size_t marker_length = sizeof marker - 1;
    if (!comma || (size_t)(comma - uri) < marker_length ||
        strncasecmp(comma - marker_length, marker, marker_length) != 0)
        return ibl_fail(builder->context, IBL_ERROR_UNSUPPORTED, "a data URI must be in base64");
    const uint8_t *text = (const uint8_t *)comma + 1;
    const size_t length = strlen(comma + 1);
    uint8_t *decoded = ibl_scene_alloc_raw(builder, IBL_DIV_UP(length, 4), 3);
    if (!decoded)
        return IBL_ERROR_MEMORY;
    const uint8_t *stop = decode_base64(text, text + length, decoded, size);
    if (stop != text + length)
        return ibl_fail(builder->context, IBL_ERROR_MALFORMED,
                        "character %td of the data URI is not base64", stop - (const uint8_t *)uri);
    *bytes = decoded;
    return IBL_OK;
}
