/* Where each face of a cube lies, and which way up: in another frame, or in a cross or a strip. */
#ifndef IBL_SPHERE_FACES_H
#define IBL_SPHERE_FACES_H

#include "base/context.h"
#include "iblkit/encode.h"

/* Texel (x, y) of a face comes from (u, v) of face `source`: (y, x) if transposed, then each
 * counted from the far side if flipped. */
typedef struct ibl_face_turn {
    uint32_t source;
    bool transposed, flip_u, flip_v;
} ibl_face_turn;

ibl_status ibl_check_frame(ibl_context *context, ibl_frame frame);
bool ibl_frame_is_valid(ibl_frame frame);
bool ibl_frame_is_standard(ibl_frame frame);
ibl_frame ibl_frame_inverse(ibl_frame frame);

/* Where `face` of a cube in `frame` comes from in the standard cube. */
ibl_face_turn ibl_face_in_frame(ibl_frame frame, uint32_t face);

/* A cube as one image, in cells the size of a face. */
typedef struct ibl_sheet {
    uint32_t columns, rows;
    struct {
        uint8_t column, row;
        bool flip_u, flip_v;
    } cells[6];
    uint32_t border; /* texels around each face, within its cell */
} ibl_sheet;

/* NULL unless the layout is a cross or a strip. */
const ibl_sheet *ibl_sheet_of_layout(ibl_layout layout);

/* As in "a horizontal cross". */
const char *ibl_layout_phrase(ibl_layout layout);

/* IBL_LAYOUT_FLAT if the shape tells none. */
ibl_layout ibl_layout_of_shape(uint32_t width, uint32_t height);

#endif
