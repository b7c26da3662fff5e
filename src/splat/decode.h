/* What the splat readers share: each unpacks blocks of splats, and the rest is done here. */
#ifndef IBL_SPLAT_DECODE_H
#define IBL_SPLAT_DECODE_H

#include "scene/builder.h"
#include "splat/harmonics.h"

#include <math.h>

#define IBL_SPLAT_BLOCK 1024
#define IBL_HIGHEST_STORED_DEGREE 4

/* Where a file's axes point; with no flag, as glTF's: left, up and forward. */
typedef enum ibl_splat_axes {
    IBL_SPLAT_X_RIGHT = 1,
    IBL_SPLAT_Y_DOWN = 2,
    IBL_SPLAT_Z_BACK = 4,
    IBL_SPLAT_AXES_OF_TRAINING = IBL_SPLAT_X_RIGHT | IBL_SPLAT_Y_DOWN /* COLMAP's */
} ibl_splat_axes;

#define IBL_MAX_SPLAT_COLUMNS 7

typedef struct ibl_splat_column {
    uint8_t *bytes;
    size_t stride; /* for each splat */
} ibl_splat_column;

typedef struct ibl_splat_source {
    uint64_t count;
    uint32_t sh_degree; /* as stored; bands past IBL_MAX_SPLAT_SH_DEGREE are not unpacked */
    bool antialiased;
    unsigned axes;
    uint64_t stored_size; /* bytes */
    size_t scratch_size;
    /* Fills `block` with up to IBL_SPLAT_BLOCK splats from `first`, a multiple of that. They are in
     * the file's frame, and rotations may have any length. Called from several threads. */
    ibl_status (*unpack)(ibl_context *context, const void *file, uint32_t first,
                         const ibl_splats *block, void *scratch);
    const void *file;
    /* What the reader has inflated. Each part is discarded once it is unpacked, so that the two
     * forms are never whole in memory together. */
    ibl_splat_column columns[IBL_MAX_SPLAT_COLUMNS];
} ibl_splat_source;

/* Refuses a count that is over the limit, or out of all proportion to the stored size. A reader
 * calls this before it inflates anything. */
ibl_status ibl_splat_source_check(ibl_context *context, const ibl_splat_source *source);

/* Checks the source, and gives the scene a node with its splats. */
ibl_status ibl_scene_add_splats(ibl_scene_builder *builder, const ibl_splat_source *source);

/* The splats from `first`, at most `count` of them, in the same arrays. */
ibl_splats ibl_splats_slice(const ibl_splats *splats, uint32_t first, uint32_t count);

ibl_bounds ibl_splats_measure(const ibl_splats *splats);

static inline uint32_t ibl_sh_count_of_degree(uint32_t degree)
{
    return degree * (degree + 2);
}

static inline float ibl_sigmoid(float logit)
{
    return 1 / (1 + expf(-logit));
}

/* A unit quaternion from its three smaller components, in order, and the place of the largest. */
static inline void ibl_complete_quaternion(const float smaller[3], unsigned largest, float whole[4])
{
    const float rest =
        1 - smaller[0] * smaller[0] - smaller[1] * smaller[1] - smaller[2] * smaller[2];
    for (unsigned i = 0; i < 3; i++)
        whole[i + (i >= largest)] = smaller[i];
    whole[largest] = sqrtf(IBL_MAX(rest, 0));
}

/* The same, where the components are counted as w x y z. */
static inline void ibl_complete_wxyz(const float smaller[3], unsigned largest, float xyzw[4])
{
    float wxyz[4];
    ibl_complete_quaternion(smaller, largest, wxyz);
    for (int i = 0; i < 4; i++)
        xyzw[i] = wxyz[(i + 1) % 4];
}

#endif
