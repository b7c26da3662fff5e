/* An image file whose header has been read, whatever its container. */
#ifndef IBL_FORMAT_IMAGE_H
#define IBL_FORMAT_IMAGE_H

#include "base/rows.h"
#include "format/primaries.h"
#include "format/stream.h"
#include "iblkit/file.h"
#include "pixel/texels.h"
#include "sphere/faces.h"

#define IBL_FRAME_BABYLON ((ibl_frame){{3, 2, 1}})
#define IBL_FRAME_FILAMENT ((ibl_frame){{3, 2, -1}})

/* A part of a file. */
typedef struct ibl_extent {
    uint64_t offset, size;
} ibl_extent;

typedef struct ibl_image ibl_image;
struct ibl_image {
    ibl_file_facts facts;
    ibl_input input;
    const ibl_sheet *sheet; /* where the faces are, if the container has a way of its own */

    /* A reader gives either rows, */
    ibl_rows *rows;

    /* or where each face of each level is. */
    ibl_texel_format format;
    ibl_extent stored[IBL_MAX_LEVELS][6];
    bool bottom_up;
    bool converts; /* from other primaries */
    ibl_matrix to_rec709;

    /* Unless the file holds plain texels in rows of equal size, one of these gives a level's rows
     * in the file's order. The first is as ibl_image_read_level. A stream borrows the input. */
    ibl_status (*unpack)(ibl_context *context, const ibl_image *image, uint32_t level,
                         uint8_t **pixels);
    ibl_status (*open_stream)(ibl_context *context, const ibl_image *image, uint32_t level,
                              ibl_stream **stream);
    bool is_one_piece;   /* the stream's rows must be read all at once */
    bool can_drop_alpha; /* the stream follows a change of the format to three channels */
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

/* For readers: a face of `size` bytes lies at `*offset`, which moves past it. */
ibl_status ibl_image_place_face(ibl_context *context, ibl_image *image, uint32_t level,
                                uint32_t face, uint64_t size, uint64_t *offset);

/* For readers: a copy of part of the file. The caller frees it, after a failure too. */
ibl_status ibl_image_read_part(ibl_context *context, const ibl_image *image, ibl_extent part,
                               uint8_t **bytes);

static inline bool ibl_extent_fits(ibl_extent part, uint64_t file_size)
{
    return part.offset <= file_size && part.size <= file_size - part.offset;
}

/* The whole file, unless its container streams. */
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

/* In one face. A row of BC6H is a row of blocks. */
static inline uint32_t ibl_image_stored_rows(const ibl_image *image, uint32_t level)
{
    return ibl_row_count(image->format, ibl_level_side(image->facts.height, level));
}

/* Bytes in one face of a level, without padding. */
uint64_t ibl_image_face_bytes(const ibl_image *image, uint32_t level);

/* For readers: room for a level's packed faces, or NULL. */
uint8_t *ibl_image_alloc_level(ibl_context *context, const ibl_image *image, uint32_t level);

/* A level of an image that has no rows: packed faces, top row first. The caller frees them, after a
 * failure too. */
ibl_status ibl_image_read_level(ibl_context *context, const ibl_image *image, uint32_t level,
                                uint8_t **pixels);

/* The shape of what that gives. */
ibl_texels ibl_image_texels(const ibl_image *image, uint32_t level, const uint8_t *pixels);

/* Makes such a level 0 the image's input, which borrows it. */
void ibl_image_use_texels(ibl_image *image, const uint8_t *pixels);

/* Level 0 as rows, which outlive the image. Faces follow each other unless the image has a sheet.
 * `at_once` has a stream decoded now and held, which suits a reader that goes back and forth. */
ibl_status ibl_image_take_rows(ibl_context *context, ibl_image *image, bool at_once,
                               ibl_rows **rows);

#endif
