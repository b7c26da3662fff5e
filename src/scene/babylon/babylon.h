/* What the parts of the .babylon loader share. The format has no specification: these files give
 * each field the meaning and the default that Babylon.js does.
 *
 * A left-handed file is brought into the model's frame by negating Z in all of its data. */
#ifndef IBL_SCENE_BABYLON_H
#define IBL_SCENE_BABYLON_H

#include "scene/builder.h"

extern const ibl_scene_format ibl_babylon_format;

/* Finds objects by their "id" or "uniqueId". Of equal ones, the last that was added wins. */
typedef struct ibl_babylon_index {
    struct ibl_babylon_key *keys;
    size_t count, capacity;
} ibl_babylon_index;

typedef struct ibl_babylon_binding {
    ibl_scene_node *node;
    const struct ibl_babylon_binding *older;
} ibl_babylon_binding;

/* What animation curves drive: a node, a bone or a morph target. */
typedef struct ibl_babylon_target {
    ibl_json json;
    const ibl_babylon_binding *bindings; /* the model's nodes that follow it */
    /* A morph target is one of the weights of its manager, which has the bindings. */
    const struct ibl_babylon_target *manager;
    uint32_t slot;
    bool has_pivot;
    const struct ibl_babylon_target *older;
} ibl_babylon_target;

typedef struct ibl_babylon {
    ibl_scene_builder *builder;
    ibl_context *context;
    ibl_json root;
    float z_sign;                       /* -1 for a left-handed file, else 1 */
    ibl_babylon_index nodes, deformers; /* of targets; the second has bones and morph targets */
    ibl_babylon_index geometries, materials, skeletons, morph_managers;
    const ibl_babylon_target *targets; /* the newest */
    struct ibl_babylon_material *default_material;
    struct ibl_babylon_environment *environments;
    struct ibl_babylon_known_image *known_images;
} ibl_babylon;

/* ---- values.c. Exporters are loose with types, so these take what JavaScript would. ---- */

/* Member `key`, kept until the load ends so that its items can name their place. */
const ibl_json *ibl_babylon_keep(ibl_babylon *loader, const ibl_json *object, const char *key);

bool ibl_babylon_flag(const ibl_json *object, const char *key, bool fallback);
int ibl_babylon_mode(const ibl_json *object, const char *key, int fallback);
/* "" unless it is a string. */
const char *ibl_babylon_text(const ibl_json *object, const char *key);
bool ibl_babylon_has_items(const ibl_json *object, const char *key);
/* The first `count` numbers. Returns false, and leaves them, if the array is absent or empty. */
bool ibl_babylon_vector(const ibl_json *object, const char *key, float *numbers, size_t count);
/* These four convert to the model's frame. */
bool ibl_babylon_point(const ibl_babylon *loader, const ibl_json *object, const char *key,
                       float point[3]);
void ibl_babylon_convert_matrix(const ibl_babylon *loader, float matrix[16]);
void ibl_babylon_convert_rotation(const ibl_babylon *loader, float rotation[4]);
ibl_transform ibl_babylon_transform(const ibl_babylon *loader, const ibl_json *node);
/* Babylon's angles about X, Y and Z, which turn in the order Z, X, Y. */
void ibl_babylon_euler(const float angles[3], float rotation[4]);
/* For a value that multiplies sRGB-encoded colours. */
float ibl_babylon_linear(float encoded);
ibl_status ibl_babylon_read_extras(ibl_babylon *loader, const ibl_json *object,
                                   const char **extras);

ibl_status ibl_babylon_index_add(ibl_babylon *loader, ibl_babylon_index *index,
                                 const ibl_json *object, void *item);
void ibl_babylon_index_sort(ibl_babylon_index *index);
/* Fills and sorts the index from the list in member `key`. Each item becomes a struct of `size`
 * bytes that starts with its JSON and is otherwise zeroed. `read`, unless NULL, does the rest. */
ibl_status ibl_babylon_index_list(ibl_babylon *loader, ibl_babylon_index *index,
                                  const ibl_json *holder, const char *key, size_t size,
                                  ibl_status (*read)(ibl_babylon *loader, void *item));
/* The item that member `key` names, or `object` itself if `key` is NULL. May be NULL. */
void *ibl_babylon_find(const ibl_babylon_index *index, const ibl_json *object, const char *key);

/* ---- nodes.c, lights.c and cameras.c ---- */

ibl_status ibl_babylon_load_nodes(ibl_babylon *loader);

/* These set the node's rest transform too. `locked_target` may be NULL. */
ibl_status ibl_babylon_load_light(ibl_babylon *loader, const ibl_json *json, ibl_scene_node *node);
ibl_status ibl_babylon_load_camera(ibl_babylon *loader, const ibl_json *json,
                                   const ibl_scene_node *locked_target, ibl_scene_node *node);
ibl_status ibl_babylon_load_ambient_light(ibl_babylon *loader);

/* ---- vertices.c and meshes.c ---- */

typedef struct ibl_babylon_submesh {
    uint32_t material, first_vertex, vertex_count, first_index, index_count;
} ibl_babylon_submesh;

typedef struct ibl_babylon_vertices {
    ibl_primitive whole; /* its attributes and indices only; no positions if there are none */
    /* From a delay-loaded file, which brings its own. */
    const ibl_babylon_submesh *submeshes;
    size_t submesh_count;
    uint32_t target_count;
    const char **target_names;
} ibl_babylon_vertices;

/* Of a mesh or a geometry: its own arrays, or those in its delay-loaded file. */
ibl_status ibl_babylon_read_vertices(ibl_babylon *loader, const ibl_json *json,
                                     ibl_babylon_vertices *vertices);
ibl_status ibl_babylon_read_submeshes(ibl_babylon *loader, const ibl_json *mesh,
                                      ibl_babylon_vertices *vertices);

ibl_status ibl_babylon_index_geometries(ibl_babylon *loader);
/* NULL if there is nothing to draw. A skybox becomes the scene's environment instead.
 * `is_mirrored` tells whether the mesh's place in the world mirrors it. */
ibl_status ibl_babylon_load_mesh(ibl_babylon *loader, const ibl_json *json, bool is_mirrored,
                                 const ibl_mesh **mesh);

/* ---- skeletons.c, morphs.c and animations.c ---- */

ibl_status ibl_babylon_index_skeletons(ibl_babylon *loader);
bool ibl_babylon_has_skeleton(const ibl_babylon *loader, const ibl_json *mesh);
ibl_status ibl_babylon_attach_skeleton(ibl_babylon *loader, const ibl_json *mesh,
                                       ibl_scene_node *node);

ibl_status ibl_babylon_index_morphs(ibl_babylon *loader);
ibl_status ibl_babylon_read_morphs(ibl_babylon *loader, const ibl_json *mesh,
                                   ibl_babylon_vertices *vertices);
ibl_status ibl_babylon_attach_morphs(ibl_babylon *loader, const ibl_json *mesh,
                                     ibl_scene_node *node);

ibl_status ibl_babylon_add_target(ibl_babylon *loader, ibl_babylon_index *index,
                                  const ibl_json *json, ibl_babylon_target *target);
ibl_status ibl_babylon_bind(ibl_babylon *loader, ibl_babylon_target *target, ibl_scene_node *node);
ibl_status ibl_babylon_load_animations(ibl_babylon *loader);

/* ---- materials.c, surfaces.c and textures.c ---- */

/* What Babylon keeps in a mesh, and the model in a material. */
typedef struct ibl_babylon_usage {
    bool has_vertex_alpha, has_tangents;
    float visibility;
} ibl_babylon_usage;

typedef struct ibl_babylon_material {
    ibl_json json;
    struct ibl_babylon_material **parts; /* of a multi-material */
    size_t part_count;
    const ibl_material *variants[2][2]; /* by vertex alpha and tangents; [0][0] is loaded first */
    float bump_with_tangents;           /* scales a normal map's X and Y on such meshes */
} ibl_babylon_material;

ibl_status ibl_babylon_index_materials(ibl_babylon *loader);
/* That of a mesh's sub-meshes with this index; Babylon's default if there is none. */
ibl_babylon_material *ibl_babylon_material_of(const ibl_babylon *loader, const ibl_json *mesh,
                                              uint32_t index);
ibl_status ibl_babylon_use_material(ibl_babylon *loader, ibl_babylon_material *source,
                                    ibl_babylon_usage usage, const ibl_material **material);
ibl_status ibl_babylon_read_surface(ibl_babylon *loader, ibl_babylon_material *source,
                                    ibl_material *material);

/* The image is NULL, after a warning, if the file cannot be used. */
ibl_status ibl_babylon_load_image(ibl_babylon *loader, const ibl_json *place, const char *name,
                                  const ibl_scene_image **image);
ibl_status ibl_babylon_load_texture_image(ibl_babylon *loader, const ibl_json *texture,
                                          const ibl_scene_image **image);
/* Fills the slot from a texture, if it is present and usable; else *map is NULL. */
ibl_status ibl_babylon_load_map(ibl_babylon *loader, const ibl_json *texture,
                                ibl_material *material, ibl_map_slot slot, ibl_material_map **map);

/* ---- environments.c ---- */

enum { IBL_BABYLON_SKYBOX_MODE = 5, IBL_BABYLON_PANORAMA_MODE = 7 }; /* of "coordinatesMode" */

/* Whether the texture is a cube or a panorama. */
bool ibl_babylon_is_environment(const ibl_json *texture);
/* For a standard material. NULL, after a warning, if its files cannot be used. */
ibl_status ibl_babylon_load_reflection(ibl_babylon *loader, const ibl_json *texture,
                                       const ibl_scene_environment **reflection);
/* Makes it the scene's, unless that has one already. Light takes the place of a backdrop. */
ibl_status ibl_babylon_offer_environment(ibl_babylon *loader, const ibl_json *texture,
                                         bool is_backdrop);

#endif
