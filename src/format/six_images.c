#include "format/six_images.h"

#include "base/parallel.h"
#include "format/cube_rows.h"
#include "format/face_files.h"
#include "format/filesystem.h"

/* Held pictures are decoded side by side, and streamed ones only in turn. This is 4096 x 4096. */
#define LARGEST_HELD_PICTURE ((uint64_t)64 << 20)

typedef struct six_images {
    ibl_context *context;
    ibl_face_paths found;
    ibl_image images[6];
    size_t opened;
    ibl_rows *rows[6];
    ibl_status results[6];
} six_images;

static bool is_square_picture(const ibl_file_facts *facts)
{
    return facts->layout == IBL_LAYOUT_FLAT && facts->width == facts->height;
}

static ibl_status open_faces(six_images *six)
{
    for (size_t face = 0; face < 6; face++) {
        const char *path = six->found.paths[face];
        const ibl_file_facts *facts = &six->images[face].facts, *first = &six->images[0].facts;
        ibl_status status = ibl_image_open(six->context, path, &six->images[six->opened++]);
        if (status == IBL_OK && (!is_square_picture(facts) || facts->width != first->width))
            status = ibl_fail(six->context, IBL_ERROR_MALFORMED,
                              "it is %ux%u, but a cube's faces must be squares of one size",
                              facts->width, facts->height);
        IBL_TRY(ibl_name_failure(six->context, status, ibl_path_name(path)));
    }
    return IBL_OK;
}

static ibl_status decode_face(void *data, size_t face, uint32_t worker)
{
    (void)worker;
    six_images *six = data;
    ibl_image *image = &six->images[face];
    const bool at_once = ibl_image_face_bytes(image, 0) <= LARGEST_HELD_PICTURE;
    return six->results[face] = ibl_image_take_rows(six->context, image, at_once, &six->rows[face]);
}

static ibl_status decode_faces(six_images *six, ibl_rows **rows)
{
    ibl_context *context = six->context;
    const ibl_status status = ibl_run_loop(
        context, &(ibl_loop){.task = decode_face, .data = six, .count = 6, .stage = "reading"});
    if (status == IBL_OK)
        return ibl_stack_faces(context, six->rows, rows);
    const char *failed = NULL;
    for (int face = 5; face >= 0; face--) {
        if (six->rows[face])
            six->rows[face]->destroy(context, six->rows[face]);
        if (six->results[face] != IBL_OK)
            failed = ibl_path_name(six->found.paths[face]);
    }
    return ibl_name_failure(context, status, failed);
}

static ibl_status open_cube(ibl_context *context, ibl_face_paths found, bool with_pixels,
                            ibl_image *cube)
{
    six_images *six = ibl_alloc_zeroed(context, 1, sizeof *six);
    if (!six)
        return IBL_ERROR_MEMORY;
    six->context = context;
    six->found = found;
    ibl_status status = open_faces(six);
    const ibl_file_facts *first = &six->images[0].facts;
    cube->facts = *first;
    if (status == IBL_OK)
        status = ibl_image_set_shape(context, cube, first->width, first->width, 6, 1);
    if (status == IBL_OK && with_pixels)
        status = decode_faces(six, &cube->rows);
    for (size_t face = 0; face < six->opened; face++)
        ibl_image_close(context, &six->images[face]);
    ibl_free(context, six);
    return status;
}

ibl_status ibl_image_or_faces_open(ibl_context *context, const char *path, bool with_pixels,
                                   ibl_image *image)
{
    const bool is_folder = ibl_path_status(path).kind == IBL_PATH_FOLDER;
    if (is_folder) {
        *image = (ibl_image){.input = ibl_input_borrow(NULL, 0)};
    } else {
        IBL_TRY(ibl_image_open(context, path, image));
        if (!is_square_picture(&image->facts))
            return IBL_OK;
    }
    ibl_face_paths found;
    ibl_status status = ibl_find_faces(context, path, &found);
    if (status == IBL_ERROR_UNSUPPORTED && !is_folder)
        return IBL_OK;
    ibl_image_close(context, image);
    if (status == IBL_OK)
        status = open_cube(context, found, with_pixels, image);
    for (uint32_t face = 0; status == IBL_OK && face < 6; face++)
        if (strcmp(found.paths[face], path) == 0)
            image->facts.face = face;
    ibl_face_paths_free(context, &found);
    return status;
}
