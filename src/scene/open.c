/* Opening a scene: telling its format, and running that format's loader. */
#include "scene/babylon/babylon.h"
#include "scene/gltf/gltf.h"
#include "scene/matrix.h"
#include "scene/model.h"
#include "splat/formats.h"
#include "usd/usd.h"

#include <string.h>
#include <sys/stat.h>

/* The first that recognizes a file loads it. */
static const ibl_scene_format *const formats[] = {
    &ibl_gltf_format,      &ibl_babylon_format, &ibl_usd_format, &ibl_ply_format,
    &ibl_spz_format,       &ibl_sog_format, /* claims any zip archive, so it follows usdz */
    &ibl_dot_splat_format,                  /* has no signature, so it comes last */
};

static size_t skip_blanks(const uint8_t *head, size_t i)
{
    while (i < IBL_SCENE_HEAD_SIZE && head[i] && strchr(" \t\r\n", head[i]))
        i++;
    return i;
}

static size_t find_first_letter(const uint8_t *head)
{
    return skip_blanks(head, memcmp(head, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
}

static bool starts_like_json(const ibl_scene_builder *builder)
{
    const uint8_t *head = builder->head;
    size_t i = find_first_letter(head);
    if (i < IBL_SCENE_HEAD_SIZE && head[i++] != '{')
        return false;
    i = skip_blanks(head, i);
    return i == IBL_SCENE_HEAD_SIZE || head[i] == '"' || head[i] == '}' ||
           i == builder->input->size;
}

/* With a comment, a Markdown fence or JavaScript's keys. */
static bool starts_like_broken_json(const uint8_t *head)
{
    const size_t i = find_first_letter(head);
    return i < IBL_SCENE_HEAD_SIZE && head[i] && strchr("{/`", head[i]);
}

/* By its byte-order mark, or else by the zeros among the first letters of a JSON object. */
static bool is_utf16(const uint8_t *head)
{
    return memcmp(head, "\xFF\xFE", 2) == 0 || memcmp(head, "\xFE\xFF", 2) == 0 ||
           (memcmp(head, "{\0", 2) == 0 && head[2] && !head[3]) ||
           (memcmp(head, "\0{\0", 3) == 0 && head[3]);
}

static const ibl_scene_format *find_format(const ibl_scene_builder *builder)
{
    for (size_t i = 0; i < IBL_COUNT(formats); i++)
        if (formats[i]->recognizes(builder))
            return formats[i];
    return NULL;
}

static ibl_status run_loader(ibl_scene_builder *builder, ibl_json_document *document)
{
    ibl_context *context = builder->context;
    const size_t head_size = (size_t)IBL_MIN(builder->input->size, IBL_SCENE_HEAD_SIZE);
    if (head_size)
        IBL_TRY(ibl_input_read(context, builder->input, 0, head_size, builder->head));
    const bool is_dot_splat = ibl_is_surely_dot_splat(builder);
    if (!is_dot_splat && starts_like_json(builder))
        IBL_TRY(ibl_json_parse(context, builder->input, document, &builder->json));
    const ibl_scene_format *format = is_dot_splat ? &ibl_dot_splat_format : find_format(builder);
    IBL_TRY(document->status);
    if (format) {
        builder->scene->metadata.format = format->name;
        IBL_TRY(format->load(builder));
        return document->status;
    }
    if (is_utf16(builder->head))
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "the text is UTF-16; save it as UTF-8");
    if (!document->parser && starts_like_broken_json(builder->head)) /* for its line and cause */
        IBL_TRY(ibl_json_parse(context, builder->input, document, &builder->json));
    if (builder->is_folder)
        return ibl_fail(context, IBL_ERROR_IO, "is a folder, not a scene");
    return ibl_fail(context, IBL_ERROR_MALFORMED, "%s",
                    head_size ? "is not a scene in any known format" : "the file is empty");
}

ibl_status ibl_scene_begin(ibl_scene_builder *builder)
{
    ibl_scene_store *store = ibl_alloc_zeroed(builder->context, 1, sizeof *store);
    if (!store)
        return IBL_ERROR_MEMORY;
    store->input = ibl_input_borrow(NULL, 0);
    store->left_handed = builder->options.left_handed;
    ibl_matrix_identity(store->scene.root_transform);
    builder->scene = &store->scene;
    builder->input = &store->input;
    return IBL_OK;
}

/* Takes the input. */
static ibl_status load(ibl_scene_builder *builder, ibl_input input, ibl_scene **scene)
{
    ibl_context *context = builder->context;
    if (ibl_scene_begin(builder) != IBL_OK) {
        ibl_input_close(context, &input);
        return IBL_ERROR_MEMORY;
    }
    ibl_scene_store *store = ibl_scene_store_of(builder->scene);
    store->input = input;
    builder->stored_size = input.size;

    ibl_json_document document = {.context = context};
    builder->json = (ibl_json){.document = &document};
    ibl_status status = run_loader(builder, &document);
    ibl_scene_free_scratch(builder);
    ibl_json_free(&document);
    builder->json = (ibl_json){0};
    if (status == IBL_OK)
        status = ibl_scene_finish(builder);
    if (status != IBL_OK) {
        ibl_scene_destroy(context, &store->scene);
        return status;
    }
    /* The bytes stay, but a program may keep more scenes than it may open files. */
    ibl_input_close(context, &(ibl_input){.descriptor = store->input.descriptor});
    store->input.descriptor = -1;
    *scene = &store->scene;
    return IBL_OK;
}

static ibl_status open_path(ibl_scene_builder *builder, char *folder, ibl_scene **scene)
{
    struct stat facts;
    builder->is_folder = stat(builder->path, &facts) == 0 && S_ISDIR(facts.st_mode);
    builder->folder = folder;
    ibl_input input = ibl_input_borrow(NULL, 0);
    if (!builder->is_folder) {
        char *slash = strrchr(folder, '/');
        if (slash)
            slash[1] = '\0';
        else
            builder->folder = ".";
        IBL_TRY(ibl_input_open(builder->context, builder->path, &input));
    }
    return load(builder, input, scene);
}

ibl_status ibl_scene_open(ibl_context *context, const char *path, const ibl_scene_options *options,
                          ibl_scene **scene)
{
    *scene = NULL;
    ibl_scene_builder builder = {.context = context, .path = path};
    if (options)
        builder.options = *options;
    char *folder = ibl_copy_string(context, path);
    const ibl_status status = folder ? open_path(&builder, folder, scene) : IBL_ERROR_MEMORY;
    ibl_free(context, folder);
    return ibl_name_failure(context, status, path);
}

ibl_status ibl_scene_from_bytes(ibl_context *context, const void *bytes, size_t size,
                                const ibl_scene_options *options, ibl_scene **scene)
{
    *scene = NULL;
    ibl_scene_builder builder = {.context = context};
    if (options)
        builder.options = *options;
    builder.folder = builder.options.folder;
    return load(&builder, ibl_input_borrow(bytes, size), scene);
}

void ibl_scene_destroy(ibl_context *context, ibl_scene *scene)
{
    if (!scene)
        return;
    ibl_scene_store *store = ibl_scene_store_of(scene);
    for (uint32_t i = 0; i < scene->image_count; i++) {
        ibl_texture_free(context, &scene->images[i]->color);
        ibl_texture_free(context, &scene->images[i]->data);
    }
    ibl_input_close(context, &store->input);
    ibl_scene_free_arena(context, store);
    ibl_free(context, store);
}
