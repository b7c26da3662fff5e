/* From a texture and options to files: choosing the container, and cutting the texture up where
 * one file cannot hold it. */
#include "format/container.h"
#include "format/encode.h"
#include "format/exr.h"
#include "format/face_files.h"
#include "format/filesystem.h"
#include "format/rearrange.h"

#include <stdio.h>

#define MOST_FILES (6 * IBL_MAX_LEVELS)

static bool allows(const ibl_container_traits *traits, ibl_encoding encoding)
{
    return (unsigned)encoding < 32 && traits->encodings >> encoding & 1;
}

static ibl_status check_arrangement(ibl_context *context, ibl_layout layout,
                                    const ibl_save_options *options)
{
    const bool is_cube = layout == IBL_LAYOUT_CUBE || layout == IBL_LAYOUT_AUTO;
    const bool to_sheet = ibl_sheet_of_layout(options->layout);
    if (options->layout && options->layout != layout &&
        !(is_cube && (to_sheet || options->layout == IBL_LAYOUT_CUBE)))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "%s cannot be saved as %s",
                        ibl_layout_phrase(layout), ibl_layout_phrase(options->layout));
    if (options->six_files && (!is_cube || to_sheet))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "only a cube can be saved as six files");
    if (options->container == IBL_CONTAINER_ENV && (!is_cube || to_sheet || options->six_files))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "a .env holds only a whole cube");
    return IBL_OK;
}

/* Also fills in the container. */
static ibl_status check_options(ibl_context *context, ibl_layout layout, const char *path,
                                ibl_save_options *options)
{
    if (!options->container && path)
        options->container = ibl_container_of_name(path);
    if ((size_t)options->container >= IBL_COUNT(ibl_containers) ||
        !ibl_containers[options->container].write)
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "the output must be .ktx2, .ktx, .dds, .env, .exr, .hdr or .png");
    const ibl_container_traits *traits = &ibl_containers[options->container];
    if (options->encoding && !allows(traits, options->encoding))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "%s cannot hold %s", traits->title,
                        ibl_encoding_name(options->encoding));
    IBL_TRY(ibl_check_frame(context, options->frame));
    return check_arrangement(context, layout, options);
}

ibl_status ibl_check_save(ibl_context *context, ibl_layout layout, const char *path,
                          const ibl_save_options *options)
{
    ibl_save_options copy = options ? *options : (ibl_save_options){0};
    return ibl_name_failure(context, check_options(context, layout, path, &copy), path);
}

typedef struct saving {
    ibl_context *context;
    ibl_save_options options; /* with every default resolved */
    const ibl_container_traits *traits;
    const ibl_sheet *sheet; /* NULL unless a cube becomes one image */
    ibl_sh turned_sh;
    size_t most_files, count;
    ibl_buffer files[MOST_FILES];
    char suffixes[MOST_FILES][24];
} saving;

static void choose_arrangement(saving *s, const ibl_texture *texture)
{
    ibl_save_options *options = &s->options;
    const bool is_whole_cube =
        texture->faces == 6 && !options->six_files && !ibl_sheet_of_layout(options->layout);
    if (is_whole_cube && options->container == IBL_CONTAINER_EXR) {
        options->layout = IBL_LAYOUT_CUBE;
        options->frame = IBL_FRAME_EXR;
        s->sheet = &ibl_exr_cube_sheet;
        return;
    }
    if (is_whole_cube && !s->traits->holds_levels)
        options->layout = IBL_LAYOUT_HORIZONTAL_CROSS;
    if (!is_whole_cube || !s->traits->holds_levels)
        options->frame = (ibl_frame){0}; /* there is nowhere to record it */
    if (options->container == IBL_CONTAINER_ENV && !options->frame.axes[0])
        options->frame = IBL_FRAME_BABYLON;
    s->sheet = texture->faces == 6 ? ibl_sheet_of_layout(options->layout) : NULL;
}

static ibl_status prepare(saving *s, const ibl_texture *texture, const char *path)
{
    ibl_save_options *options = &s->options;
    IBL_TRY(ibl_check_texture(s->context, texture));
    IBL_TRY(check_options(s->context, texture->layout ? texture->layout : IBL_LAYOUT_FLAT, path,
                          options));
    s->traits = &ibl_containers[options->container];
    if (!options->encoding)
        options->encoding =
            texture->encoding != IBL_ENCODING_RGBA32F && allows(s->traits, texture->encoding)
                ? texture->encoding
                : s->traits->usual_encoding;
    choose_arrangement(s, texture);
    if (options->sh) {
        s->turned_sh = *options->sh;
        ibl_sh_into_frame(&s->turned_sh, options->frame);
        options->sh = &s->turned_sh;
    }
    return IBL_OK;
}

static ibl_status check_chain(ibl_context *context, const ibl_texture *texture)
{
    const ibl_level *top = &texture->levels[0];
    for (uint32_t l = 1; l < texture->level_count; l++)
        if (IBL_MAX(top->width, top->height) >> l == 0 ||
            texture->levels[l].width != ibl_level_side(top->width, l) ||
            texture->levels[l].height != ibl_level_side(top->height, l))
            return ibl_fail(context, IBL_ERROR_ARGUMENT,
                            "level %u is %ux%u, but levels in one file must halve from %ux%u; use "
                            "a larger power of two, or fewer levels",
                            l, texture->levels[l].width, texture->levels[l].height, top->width,
                            top->height);
    return IBL_OK;
}

static ibl_status add_file(saving *s, const ibl_texture *texture)
{
    if (s->count == s->most_files)
        return ibl_fail(s->context, IBL_ERROR_ARGUMENT, "the texture needs more than one file");
    IBL_TRY(check_chain(s->context, texture));
    return s->traits->write(s->context, texture, &s->options, &s->files[s->count++]);
}

static ibl_status add_pieces(saving *s, const ibl_texture *whole)
{
    const uint32_t step = s->traits->holds_levels ? whole->level_count : 1;
    const uint32_t faces = s->sheet ? 1 : whole->faces;
    for (uint32_t l = 0; l < whole->level_count; l += step) {
        for (uint32_t face = 0; face < faces; face++) {
            char level[16];
            (void)snprintf(level, sizeof level, "_m%u", l);
            (void)snprintf(s->suffixes[s->count], sizeof s->suffixes[0], "%s%s%s", l ? level : "",
                           faces == 6 ? "_" : "", faces == 6 ? ibl_face_name(face) : "");
            ibl_texture piece = ibl_face_view(whole, face, l, step);
            if (s->sheet && whole->faces == 6) { /* for the writer to lay out */
                piece.layout = s->options.layout;
                piece.faces = 6;
                piece.levels[0].width *= s->sheet->columns;
                piece.levels[0].height *= s->sheet->rows;
            }
            IBL_TRY(add_file(s, &piece));
        }
    }
    return IBL_OK;
}

/* With nothing to spread, Radiance and OpenEXR need no encoded copy of the whole. */
static bool encodes_as_it_goes(const saving *s, const ibl_texture *texture)
{
    const ibl_encoding encoding = s->options.encoding;
    return (s->options.container == IBL_CONTAINER_RADIANCE ||
            s->options.container == IBL_CONTAINER_EXR) &&
           texture->encoding == IBL_ENCODING_RGBA32F &&
           (encoding != IBL_ENCODING_RGBA16F || ibl_floats_fit(s->context, texture, encoding));
}

static ibl_status make_files(saving *s, const ibl_texture *texture, const char *path)
{
    IBL_TRY(prepare(s, texture, path));
    if (s->traits->holds_levels && !s->sheet && !s->options.six_files)
        return add_file(s, texture);
    if (encodes_as_it_goes(s, texture))
        return add_pieces(s, texture);
    /* Encoding comes first, so that excess light still crosses face edges; but blocks cannot be
     * moved, so they are made last. */
    const bool blocks_last = s->sheet && s->options.encoding == IBL_ENCODING_BC6H;
    const ibl_destination how = {.encoding =
                                     blocks_last ? IBL_ENCODING_RGBA16F : s->options.encoding,
                                 .frame = s->options.frame};
    ibl_texture encoded, sheet = {0};
    ibl_status status = ibl_encode_copy(s->context, texture, &how, &encoded);
    if (status == IBL_OK && s->sheet) {
        status = ibl_rearrange(s->context, &encoded, s->sheet, s->options.layout, &sheet);
        ibl_texture_free(s->context, &encoded);
    }
    if (status == IBL_OK)
        status = add_pieces(s, s->sheet ? &sheet : &encoded);
    ibl_texture_free(s->context, &encoded);
    ibl_texture_free(s->context, &sheet);
    return status;
}

static ibl_status write_files(const saving *s, const char *path)
{
    const char *extension = ibl_path_extension(path);
    char *paths[MOST_FILES] = {0};
    ibl_file files[MOST_FILES];
    ibl_status status = IBL_OK;
    for (size_t i = 0; status == IBL_OK && i < s->count; i++) {
        paths[i] = ibl_print_path(s->context, "%.*s%s%s", (int)(extension - path), path,
                                  s->suffixes[i], extension);
        files[i] = (ibl_file){paths[i], s->files[i].data, s->files[i].size};
        status = paths[i] ? IBL_OK : IBL_ERROR_MEMORY;
    }
    if (status == IBL_OK)
        status = ibl_write_files(s->context, NULL, files, s->count, s->options.inputs);
    for (size_t i = 0; i < s->count; i++)
        ibl_free(s->context, paths[i]);
    return status;
}

ibl_status ibl_texture_save(ibl_context *context, const ibl_texture *texture, const char *path,
                            const ibl_save_options *options)
{
    saving s = {context, options ? *options : (ibl_save_options){0}, .most_files = MOST_FILES};
    ibl_status status = ibl_name_failure(context, make_files(&s, texture, path), path);
    if (status == IBL_OK)
        status = write_files(&s, path);
    for (size_t i = 0; i < s.count; i++)
        ibl_buffer_free(context, &s.files[i]);
    return status;
}

ibl_status ibl_texture_save_to_buffer(ibl_context *context, const ibl_texture *texture,
                                      const ibl_save_options *options, ibl_buffer *file)
{
    saving s = {context, options ? *options : (ibl_save_options){0}, .most_files = 1};
    const ibl_status status = make_files(&s, texture, NULL);
    if (status != IBL_OK)
        ibl_buffer_free(context, &s.files[0]);
    *file = s.files[0];
    return status;
}
