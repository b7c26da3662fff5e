/* Encoding a whole texture into wherever a container wants its faces. */
#ifndef IBL_FORMAT_ENCODE_H
#define IBL_FORMAT_ENCODE_H

#include "iblkit/encode.h"
#include "iblkit/environment.h"
#include "pixel/encode.h"
#include "sphere/faces.h"

typedef struct ibl_destination {
    ibl_encoding encoding;
    ibl_frame frame;
    bool reversed_rows;
    uint8_t *faces[IBL_MAX_LEVELS][6];
} ibl_destination;

/* Refuses a caller's texture whose fields disagree. */
IBL_INTERNAL ibl_status ibl_check_texture(ibl_context *context, const ibl_texture *texture);

/* Bytes in one face of a level, and in the whole texture, once encoded. */
size_t ibl_encoded_face_size(const ibl_texture *texture, uint32_t level, ibl_encoding encoding);
uint64_t ibl_encoded_size(const ibl_texture *texture, ibl_encoding encoding);

/* One face of some levels, as a texture that owns nothing. */
ibl_texture ibl_face_view(const ibl_texture *whole, uint32_t face, uint32_t first_level,
                          uint32_t level_count);

/* An RGBA32F face of `level`, turned and then mirrored. */
ibl_walk ibl_walk_of_face(const float *face, const ibl_level *level, ibl_face_turn turn,
                          bool reversed_columns, bool reversed_rows);

/* Whether an RGBA32F texture has nothing over the encoding's ceiling. */
bool ibl_floats_fit(ibl_context *context, const ibl_texture *texture, ibl_encoding encoding);

/* Turns SH of the standard frame as a cube is turned. */
void ibl_sh_into_frame(ibl_sh *sh, ibl_frame frame);

/* Places a level's faces one after another. */
void ibl_place_level(ibl_destination *destination, const ibl_texture *texture, uint32_t level,
                     uint8_t *start);

/* As ibl_texture_encode, for a texture that has been checked. */
IBL_INTERNAL ibl_status ibl_encode_into(ibl_context *context, const ibl_texture *source,
                                        const ibl_destination *destination);

/* Allocates the texture too, and allows the writers' own encodings. The destination's faces are
 * not read. */
ibl_status ibl_encode_copy(ibl_context *context, const ibl_texture *source,
                           const ibl_destination *destination, ibl_texture *encoded);

/* Fills RGBA32F faces that follow each other. */
ibl_status ibl_decode_texels(ibl_context *context, const ibl_texels *texels, float *rgba);

#endif
