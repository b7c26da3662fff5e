/* What the parts of the scene model share, beyond what loaders see. */
#ifndef IBL_SCENE_MODEL_H
#define IBL_SCENE_MODEL_H

#include "scene/builder.h"

/* Vertices that fit comfortably on the stack. */
#define IBL_VERTEX_BLOCK 256
#define IBL_SCENE_FILE_BUCKETS 1021

typedef struct ibl_scene_store {
    ibl_scene scene; /* first, so that a scene leads to its store */
    ibl_input input;
    bool left_handed;
    struct ibl_arena_chunk *chunk; /* the newest */
    size_t chunk_used;
    struct ibl_adopted_block *adopted;
    struct ibl_scene_file *files[IBL_SCENE_FILE_BUCKETS]; /* by inode */
} ibl_scene_store;

static inline ibl_scene_store *ibl_scene_store_of(ibl_scene *scene)
{
    return (ibl_scene_store *)scene;
}

/* The inverse of the root transform, which each skin keeps after its last joint matrix. */
static inline float *ibl_skin_from_world(const ibl_skin *skin)
{
    return skin->joint_matrices[skin->joint_count];
}

void ibl_scene_free_arena(ibl_context *context, ibl_scene_store *store);

/* The first `size` bytes of `input`, in the scene's memory. */
ibl_status ibl_scene_bulk_read(ibl_scene_builder *builder, const ibl_input *input, size_t size,
                               const uint8_t **bytes);

/* Gives the builder an empty scene, for ibl_scene_destroy to free. */
ibl_status ibl_scene_begin(ibl_scene_builder *builder);

/* See the head of builder.h. */
ibl_status ibl_scene_finish(ibl_scene_builder *builder);

ibl_bounds ibl_empty_bounds(void);
void ibl_bounds_add_points(ibl_bounds *bounds, const float *points, size_t count);
void ibl_bounds_add_box(ibl_bounds *bounds, const ibl_bounds *box);
/* Sets the scene's bounds from its matrices and weights. */
ibl_status ibl_scene_measure(ibl_context *context, ibl_scene *scene);

/* ibl_name_failure, for an image. */
ibl_status ibl_scene_name_image(ibl_context *context, ibl_status status,
                                const ibl_scene_image *image);

/* The place of `name` among `names`, or else the number that it spells. `kind` is what to call
 * one in the message. */
ibl_status ibl_choose_text(ibl_context *context, const char *kind, const char **names,
                           uint32_t count, const char *name, uint32_t *index);

/* Refuses a pose that would take too long to apply to the vertices. */
ibl_status ibl_scene_check_deformation(ibl_context *context, const ibl_scene *scene);

/* Vertices [first, first + count) of a primitive, count <= IBL_VERTEX_BLOCK. Arrays other than
 * `positions` may be NULL. */
typedef struct ibl_vertex_block {
    uint32_t first, count;
    float *positions, *normals, *tangents, *colors, *uvs[IBL_MAX_UV_SETS];
} ibl_vertex_block;

/* Fills the block's arrays, morphed and skinned as `node`, which may be NULL, is posed. Normals
 * and tangents are not normalised. */
void ibl_read_posed_vertices(const ibl_primitive *primitive, const ibl_scene_node *node,
                             const ibl_vertex_block *block);

/* Makes vertex i a copy of the old vertex sources[i], for i < count. Leaves the indices. */
ibl_status ibl_geometry_gather(ibl_context *context, ibl_geometry *geometry,
                               const uint32_t *sources, uint32_t count);
/* With the 16 spare bytes that ibl_geometry promises. */
void *ibl_geometry_array(ibl_context *context, size_t count, size_t width);

#endif
