/* An image file whose header has been read, whatever its container. */
#ifndef IBL_FORMAT_IMAGE_H
#define IBL_FORMAT_IMAGE_H

#include "base/bytes.h"
#include "base/input.h"
#include "base/rows.h"
#include "iblkit/file.h"
#include "pixel/texels.h"
#include "sphere/faces.h"

#define IBL_FRAME_BABYLON ((ibl_frame){{3, 2, 1}})
#define IBL_FRAME_FILAMENT ((ibl_frame){{3, 2, -1}})

typedef struct ibl_image ibl_image;
struct ibl_image {
    ibl_file_facts facts;
    ibl_input input;
    const ibl_sheet *sheet; /* where the faces are, if the container has a way of its own */

    /* A reader gives either rows, */
    ibl_rows *rows;

    /* or the bytes of each face of each level. */
    ibl_texel_format format;
    ibl_span stored[IBL_MAX_LEVELS][6];
    bool bottom_up;
    /* Fills a level's packed faces. NULL if the bytes are texels already, in rows of equal size. */
    ibl_status (*unpack)(ibl_context *context, const ibl_image *image, uint32_t level,
                         uint8_t *pixels);
};

/* Both leave a closed image after a failure, with whatever facts are known. Messages give the cause
 * but not the path. */
ibl_status ibl_image_open(ibl_context *context, const char *path, ibl_image *image);
ibl_status ibl_image_from_bytes(ibl_context *context, const void *bytes, size_t size,
                                ibl_image *image);
void ibl_image_close(ibl_context *context, ibl_image *image);

/* For readers: checks a header's counts against each other and the limits, and records them. */
ibl_status ibl_image_set_shape(ibl_context *context, ibl_image *image, uint32_t width,
                               uint32_t height, uint32_t faces, uint32_t level_count);

/* For readers, after that: the file says that it is three.js's cubeUV atlas. */
void ibl_image_mark_atlas(ibl_image *image);

static inline ibl_span ibl_image_bytes(const ibl_image *image)
{
    return (ibl_span){image->input.bytes, (size_t)image->input.size};
}

static inline uint32_t ibl_image_faces(const ibl_image *image)
{
    return image->facts.layout == IBL_LAYOUT_CUBE ? 6 : 1;
}

static inline uint32_t ibl_level_side(uint32_t side, uint32_t level)
{
    return IBL_MAX(side >> level, 1);
}

/* Bytes in one face of a level, without padding. */
uint64_t ibl_image_face_bytes(const ibl_image *image, uint32_t level);

/* A level of an image that has no rows. It lives as long as the image and `*owned`, which is the
 * caller's to free. */
ibl_status ibl_image_level(ibl_context *context, const ibl_image *image, uint32_t level,
                           ibl_texels *texels, void **owned);

/* Level 0 as rows, which outlive the image. Faces follow each other unless the image has a sheet.
 */
ibl_status ibl_image_take_rows(ibl_context *context, ibl_image *image, ibl_rows **rows);

#endif
