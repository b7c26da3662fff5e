/* What a loader builds a scene with.
 *
 * All that a loader puts in the scene comes from the scene's arena, so on failure it just returns.
 * Functions that return a pointer return NULL, with the message set, when out of memory. Messages
 * give the place in the file and the cause; the file's name is added afterwards.
 *
 * After a loader returns, the scene is finished for it: children are linked, primitives are checked
 * (attribute counts, index and joint ranges, finite positions) and given a default material, and
 * the rest pose, animation ranges, bounds and counts are computed. Missing normals and tangents are
 * left missing: ibl_primitive_geometry makes them. */
#ifndef IBL_SCENE_BUILDER_H
#define IBL_SCENE_BUILDER_H

#include "base/bytes.h"
#include "base/input.h"
#include "iblkit/scene.h"
#include "scene/json.h"

#define IBL_SCENE_HEAD_SIZE 256
#define IBL_SCENE_MAX_ELEMENTS ((uint32_t)1 << 29) /* vertices, or indices, of a primitive */

typedef struct ibl_scene_builder {
    ibl_context *context;
    ibl_scene *scene;
    ibl_scene_options options;
    const char *path;   /* NULL for a scene in memory */
    const char *folder; /* that references start from; NULL if there is none */
    bool is_folder;     /* `path` is itself a folder, and `input` is empty */
    /* Lives as long as the scene, which may point into its bytes. They are not loaded yet. */
    ibl_input *input;
    uint8_t head[IBL_SCENE_HEAD_SIZE]; /* its first bytes, padded with zeros */
    ibl_json json;                     /* present if the whole file is a JSON object */
    struct ibl_scratch_block *scratch;
    uint64_t stored_size; /* of the input, and once of each file that has been opened since */
    bool limits_growth;   /* see ibl_scene_spend */
    uint64_t spent;
} ibl_scene_builder;

/* A row of the table in open.c. */
typedef struct ibl_scene_format {
    const char *name;
    bool (*recognizes)(const ibl_scene_builder *builder);
    ibl_status (*load)(ibl_scene_builder *builder);
} ibl_scene_format;

/* ---- Memory that lives as long as the scene. Not for parallel tasks. ---- */

void *ibl_scene_alloc(ibl_scene_builder *builder, size_t count, size_t size); /* zeroed */
/* Uninitialised, and aligned to IBL_ALIGNMENT if it is 64 KiB or more; else to 16 bytes. */
void *ibl_scene_alloc_raw(ibl_scene_builder *builder, size_t count, size_t size);
void *ibl_scene_copy(ibl_scene_builder *builder, const void *bytes, size_t size);
const char *ibl_scene_copy_text(ibl_scene_builder *builder, const char *text);
/* Takes over a block from ibl_alloc, even on failure. */
ibl_status ibl_scene_adopt(ibl_scene_builder *builder, void *block);

/* Zeroed, and kept only until the loader returns or frees all such memory itself. */
void *ibl_scene_scratch(ibl_scene_builder *builder, size_t count, size_t size);
void ibl_scene_free_scratch(ibl_scene_builder *builder);

/* For a format whose expansion cannot be counted beforehand. While `limits_growth` is set, all the
 * memory above is spent from an allowance that grows with `stored_size`, and fails past it. This
 * spends from it for other memory, or for work of that size. */
ibl_status ibl_scene_spend(ibl_scene_builder *builder, uint64_t bytes);

/* ---- Objects. They never move. `name` is copied, and may be NULL. ---- */

/* Set `rest`, or call ibl_scene_set_matrix; it starts as the identity. */
ibl_scene_node *ibl_scene_add_node(ibl_scene_builder *builder, const char *name,
                                   ibl_scene_node *parent);
/* Sets rest_matrix, and `rest` to its nearest translation, rotation and scale. */
ibl_status ibl_scene_set_matrix(ibl_scene_builder *builder, ibl_scene_node *node,
                                const float matrix[16]);
/* With zeroed primitives. Set each one's `material`; own_material is filled for you. */
ibl_mesh *ibl_scene_add_mesh(ibl_scene_builder *builder, const char *name, size_t primitive_count);
/* With glTF's defaults: white, metallic 1, roughness 1, ior 1.5, specular 1. */
ibl_material *ibl_scene_add_material(ibl_scene_builder *builder, const char *name);
/* Fills the slot. The map starts with no transform, the red channel, and sRGB in colour slots. Its
 * scale is 1 and its bias 0, but in normal slots 2 and -1. */
ibl_material_map *ibl_scene_add_map(ibl_scene_builder *builder, ibl_material *material,
                                    ibl_map_slot slot, const ibl_scene_image *image);
/* `bytes`, an encoded picture, must live as long as the scene; so must `data` below. */
ibl_scene_image *ibl_scene_add_image(ibl_scene_builder *builder, const char *name,
                                     const void *bytes, size_t size);
ibl_scene_buffer *ibl_scene_add_buffer(ibl_scene_builder *builder, const void *data, size_t size);
/* Adds a buffer that is already in the scene's memory, unless it has been added. */
ibl_status ibl_scene_list_buffer(ibl_scene_builder *builder, ibl_scene_buffer *buffer);
/* Tightly packed elements, in a buffer of their own. */
ibl_accessor *ibl_scene_add_accessor(ibl_scene_builder *builder, const void *data, uint32_t count,
                                     ibl_component component, uint32_t components);
/* White, of intensity 1, with an outer cone of 45 degrees. */
ibl_scene_light *ibl_scene_add_light(ibl_scene_builder *builder, const char *name,
                                     ibl_light_kind kind);
ibl_scene_camera *ibl_scene_add_camera(ibl_scene_builder *builder, const char *name);
/* Fill every one of `joints`. */
ibl_skin *ibl_scene_add_skin(ibl_scene_builder *builder, const char *name, uint32_t joint_count);
ibl_animation *ibl_scene_add_animation(ibl_scene_builder *builder, const char *name);
/* Tracks of translation, rotation and scale, with no node yet, for keys that are matrices. */
ibl_status ibl_scene_split_matrix_keys(ibl_scene_builder *builder, const float *times,
                                       const float *matrices, uint32_t count, ibl_track tracks[3]);
/* White and unturned, with room for its images. Assign it to the scene or to a material. */
ibl_scene_environment *ibl_scene_add_environment(ibl_scene_builder *builder, const char *name,
                                                 uint32_t level_count, uint32_t faces);

/* Refuses to draw so many primitives, instances counted. A loader calls this before it makes the
 * instances' matrices. */
ibl_status ibl_scene_check_drawn(ibl_context *context, uint64_t primitives);

/* Notes something that was left out. Repeats are dropped, as are all after the first hundred. */
ibl_status ibl_scene_warn(ibl_scene_builder *builder, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* ---- Files that the scene refers to ---- */

/* Opens `name`, a path relative to the scene's folder in which backslashes count as slashes.
 * Refuses URLs, absolute paths, all but regular files, and what lies outside options.root. Messages
 * start with `name`. The caller checks that the content is of the expected kind. */
ibl_status ibl_scene_open_reference(ibl_scene_builder *builder, const char *name, ibl_input *input);

/* The first `size` bytes of that file, which must be named as a buffer, in the scene's memory. */
ibl_status ibl_scene_read_buffer_file(ibl_scene_builder *builder, const char *name, uint64_t size,
                                      const uint8_t **bytes);

/* Refuses bytes that do not start like an image. */
ibl_status ibl_scene_check_image(ibl_context *context, ibl_span start);

/* The picture or HDR image in that file; each file is stored once, however often it is named. */
ibl_status ibl_scene_add_image_file(ibl_scene_builder *builder, const char *name,
                                    const ibl_scene_image **image);

/* Adds to the scene's `files`. The functions above do it for you. */
ibl_status ibl_scene_note_file(ibl_scene_builder *builder, const char *path);

#endif
