#include "sphere/faces.h"

#include "sphere/grid.h"

#include <stdlib.h>
#include <string.h>

static ibl_frame spelled_out(ibl_frame frame)
{
    return frame.axes[0] || frame.axes[1] || frame.axes[2] ? frame : (ibl_frame){{1, 2, 3}};
}

bool ibl_frame_is_valid(ibl_frame frame)
{
    unsigned seen = 0;
    for (int i = 0; i < 3; i++)
        seen |= 1u << IBL_MIN(abs(spelled_out(frame).axes[i]), 4);
    return seen == (2 | 4 | 8);
}

ibl_status ibl_check_frame(ibl_context *context, ibl_frame frame)
{
    if (!ibl_frame_is_valid(frame))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "a frame must name each of the three axes");
    return IBL_OK;
}

bool ibl_frame_is_standard(ibl_frame frame)
{
    frame = spelled_out(frame);
    return frame.axes[0] == 1 && frame.axes[1] == 2 && frame.axes[2] == 3;
}

ibl_frame ibl_frame_inverse(ibl_frame frame)
{
    frame = spelled_out(frame);
    ibl_frame inverse = {0};
    for (int i = 0; i < 3; i++)
        inverse.axes[abs(frame.axes[i]) - 1] = (int8_t)(frame.axes[i] < 0 ? -1 - i : 1 + i);
    return inverse;
}

void ibl_frame_matrix(ibl_frame frame, float matrix[3][3])
{
    frame = spelled_out(frame);
    for (int row = 0; row < 3; row++)
        for (int i = 0; i < 3; i++)
            matrix[row][i] = (float)((frame.axes[i] == row + 1) - (frame.axes[i] == -row - 1));
}

/* The dot product of q, taken to the standard frame, with a standard direction. */
static float alignment(ibl_frame frame, const float q[3], const float direction[3])
{
    float sum = 0;
    for (int i = 0; i < 3; i++)
        sum += (frame.axes[i] < 0 ? -direction[i] : direction[i]) * q[abs(frame.axes[i]) - 1];
    return sum;
}

ibl_face_turn ibl_face_in_frame(ibl_frame frame, uint32_t face)
{
    frame = spelled_out(frame);
    const float(*own)[3] = ibl_cube_axes[face];
    ibl_face_turn turn = {0};
    while (turn.source < 5 && alignment(frame, own[2], ibl_cube_axes[turn.source][2]) <= 0)
        turn.source++;
    const float(*source)[3] = ibl_cube_axes[turn.source];
    turn.transposed = alignment(frame, own[0], source[0]) == 0;
    turn.flip_u = alignment(frame, own[turn.transposed], source[0]) < 0;
    turn.flip_v = alignment(frame, own[!turn.transposed], source[1]) < 0;
    return turn;
}

// clang-format off
static const ibl_sheet sheets[] = {
    [IBL_LAYOUT_HORIZONTAL_CROSS] = {4, 3, {{2, 1, 0, 0}, {0, 1, 0, 0}, {1, 0, 0, 0}, {1, 2, 0, 0}, {1, 1, 0, 0}, {3, 1, 0, 0}}, 0},
    [IBL_LAYOUT_VERTICAL_CROSS]   = {3, 4, {{2, 1, 0, 0}, {0, 1, 0, 0}, {1, 0, 0, 0}, {1, 2, 0, 0}, {1, 1, 0, 0}, {1, 3, 1, 1}}, 0},
    [IBL_LAYOUT_HORIZONTAL_STRIP] = {6, 1, {{0, 0, 0, 0}, {1, 0, 0, 0}, {2, 0, 0, 0}, {3, 0, 0, 0}, {4, 0, 0, 0}, {5, 0, 0, 0}}, 0},
    [IBL_LAYOUT_VERTICAL_STRIP]   = {1, 6, {{0, 0, 0, 0}, {0, 1, 0, 0}, {0, 2, 0, 0}, {0, 3, 0, 0}, {0, 4, 0, 0}, {0, 5, 0, 0}}, 0},
};
// clang-format on

const ibl_sheet *ibl_sheet_of_layout(ibl_layout layout)
{
    return (size_t)layout < IBL_COUNT(sheets) && sheets[layout].columns ? &sheets[layout] : NULL;
}

const char *ibl_layout_phrase(ibl_layout layout)
{
    static const char *const phrases[] = {
        [IBL_LAYOUT_AUTO] = "an image",
        [IBL_LAYOUT_FLAT] = "a flat image",
        [IBL_LAYOUT_PANORAMA] = "a panorama",
        [IBL_LAYOUT_CUBE] = "a cube",
        [IBL_LAYOUT_OCTAHEDRAL] = "an octahedral map",
        [IBL_LAYOUT_HORIZONTAL_CROSS] = "a horizontal cross",
        [IBL_LAYOUT_VERTICAL_CROSS] = "a vertical cross",
        [IBL_LAYOUT_HORIZONTAL_STRIP] = "a horizontal strip",
        [IBL_LAYOUT_VERTICAL_STRIP] = "a vertical strip",
    };
    return (size_t)layout < IBL_COUNT(phrases) ? phrases[layout] : "an unknown layout";
}

ibl_layout ibl_layout_of_shape(uint32_t width, uint32_t height)
{
    for (size_t layout = 0; layout < IBL_COUNT(sheets); layout++)
        if (sheets[layout].columns && width % sheets[layout].columns == 0 &&
            width / sheets[layout].columns * sheets[layout].rows == height)
            return (ibl_layout)layout;
    /* Either side of a panorama may be one pixel off. */
    if (width > height && llabs((long long)width - 2LL * height) <= 2)
        return IBL_LAYOUT_PANORAMA;
    return IBL_LAYOUT_FLAT;
}
