/* The glTF 2.0 loader's shared state.
 *
 * Every failure goes into the JSON document, which names the place. So these functions return
 * nothing, or NULL, and loops over the document stop by themselves once one has failed. */
#ifndef IBL_SCENE_GLTF_H
#define IBL_SCENE_GLTF_H

#include "scene/builder.h"

#define IBL_GLTF_NONE UINT32_MAX

extern const ibl_scene_format ibl_gltf_format;

/* One of the file's arrays, whose items others refer to by index. */
typedef struct ibl_gltf_table {
    ibl_json array;
    uint32_t count;
    struct ibl_gltf_entry {
        ibl_json_handle handle;
        void *loaded; /* what the item became, once something has needed it */
    } * entries;
} ibl_gltf_table;

typedef enum ibl_gltf_kind {
    IBL_GLTF_BUFFERS,
    IBL_GLTF_VIEWS,
    IBL_GLTF_ACCESSORS,
    IBL_GLTF_IMAGES,
    IBL_GLTF_SAMPLERS,
    IBL_GLTF_TEXTURES,
    IBL_GLTF_MATERIALS,
    IBL_GLTF_MESHES,
    IBL_GLTF_CAMERAS,
    IBL_GLTF_SKINS,
    IBL_GLTF_NODES,
    IBL_GLTF_SCENES,
    IBL_GLTF_KIND_COUNT
} ibl_gltf_kind;

typedef struct ibl_gltf {
    ibl_scene_builder *builder;
    ibl_scene *scene;
    ibl_json root;
    ibl_span binary_chunk;
    ibl_gltf_table tables[IBL_GLTF_KIND_COUNT];
    uint64_t expansion; /* bytes, as counted so far */
    bool has_loaded_buffers;
    struct ibl_gltf_draco_job **draco_jobs;
    size_t draco_job_count, draco_job_capacity;
} ibl_gltf;

static inline bool ibl_gltf_ok(const ibl_gltf *gltf)
{
    return ibl_json_status(&gltf->root) == IBL_OK;
}

/* Declares `variable` as the object's extension of that name. */
#define IBL_GLTF_EXTENSION(variable, object, name)                                                 \
    const ibl_json variable##_list = ibl_json_get(object, "extensions");                           \
    const ibl_json variable = ibl_json_get(&variable##_list, name)

/* ---- table.c ---- */

/* `array` must outlive the table. */
void ibl_gltf_table_fill(ibl_gltf *gltf, ibl_json array, ibl_gltf_table *table);
ibl_json ibl_gltf_item(const ibl_gltf_table *table, uint32_t index);

/* Member `key` of `value` (or `value` itself, for NULL) as an index into `count` things called
 * `plural`. IBL_GLTF_NONE if it is absent or has failed the document. */
uint32_t ibl_gltf_index(const ibl_json *value, const char *key, size_t count, const char *plural);
uint32_t ibl_gltf_table_index(const ibl_gltf_table *table, const ibl_json *value, const char *key);

/* What that index refers to. Unless `load` is NULL, it is called the first time. */
void *ibl_gltf_follow(ibl_gltf *gltf, ibl_gltf_kind kind, const ibl_json *value, const char *key,
                      void *(*load)(ibl_gltf *gltf, const ibl_json *item));

/* Returns `block`, and fails the document if that is NULL for want of memory. */
void *ibl_gltf_allocated(ibl_gltf *gltf, const void *block);
/* Zeroed, in the scene. */
void *ibl_gltf_alloc(ibl_gltf *gltf, size_t count, size_t size);
/* Uninitialised. expansion.c must have counted it. */
void *ibl_gltf_alloc_unbacked(ibl_gltf *gltf, size_t count, size_t size);

const char *ibl_gltf_name(const ibl_json *object);
/* Copies in the scene; NULL if absent. */
const char *ibl_gltf_string(ibl_gltf *gltf, const ibl_json *value, const char *key);
const char *ibl_gltf_json_text(ibl_gltf *gltf, const ibl_json *value, const char *key);

/* ---- expansion.c ---- */

/* Fails the document if its counts ask for too much memory. To be called before any is taken. */
void ibl_gltf_check_expansion(ibl_gltf *gltf);
/* Counts count * size bytes, or fails the document at `place`. */
void ibl_gltf_charge(ibl_gltf *gltf, const ibl_json *place, uint64_t count, size_t size);

/* ---- buffers.c ---- */

typedef struct ibl_gltf_view {
    ibl_span bytes;
    uint32_t stride; /* 0: tight */
    /* What has been made of it, so that each is made once. */
    const ibl_scene_buffer *buffer;
    const ibl_scene_image *image;
    struct ibl_gltf_draco_job *draco_job;
} ibl_gltf_view;

/* Each follows the index in member `key`, as ibl_gltf_follow does. */
ibl_gltf_view *ibl_gltf_view_at(ibl_gltf *gltf, const ibl_json *value, const char *key);
const ibl_scene_image *ibl_gltf_image_at(ibl_gltf *gltf, const ibl_json *value, const char *key);

/* The bytes that `buffer`, `byteOffset` and `byteLength` name. */
ibl_span ibl_gltf_buffer_range(ibl_gltf *gltf, const ibl_json *range);
/* Loads every buffer that a view reads. */
void ibl_gltf_load_buffers(ibl_gltf *gltf);

/* ---- meshopt.c ---- */

void ibl_gltf_charge_meshopt(ibl_gltf *gltf, const ibl_json *extension); /* which may be absent */
ibl_span ibl_gltf_decode_meshopt(ibl_gltf *gltf, const ibl_json *extension);

/* ---- accessors.c ---- */

const ibl_accessor *ibl_gltf_accessor_at(ibl_gltf *gltf, const ibl_json *value, const char *key);
/* The same for a primitive: its buffer joins those that the scene lists for uploading. */
const ibl_accessor *ibl_gltf_vertices_at(ibl_gltf *gltf, const ibl_json *value, const char *key);
/* All but its data. */
ibl_accessor ibl_gltf_describe_accessor(const ibl_json *accessor);
/* A required accessor of `components` components, as tight and finite floats. */
const float *ibl_gltf_floats_at(ibl_gltf *gltf, const ibl_json *value, const char *key,
                                uint32_t components, uint32_t *count);
/* Such floats, scalar and never decreasing. */
const float *ibl_gltf_times_at(ibl_gltf *gltf, const ibl_json *value, const char *key,
                               uint32_t *count);

/* ---- draco.c ---- */

typedef struct ibl_gltf_draco_job ibl_gltf_draco_job;

/* Queues a primitive's decoding. Then each call of the second gives an accessor that the third
 * will fill: of the attribute with Draco's `id`, or of the indices for IBL_GLTF_NONE. */
ibl_gltf_draco_job *ibl_gltf_queue_draco(ibl_gltf *gltf, const ibl_json *primitive,
                                         const ibl_json *extension);
const ibl_accessor *ibl_gltf_draco_accessor(ibl_gltf *gltf, ibl_gltf_draco_job *job,
                                            const ibl_json *reference, uint32_t id);
void ibl_gltf_decode_draco(ibl_gltf *gltf);

/* ---- The parts, in the order in which they load ---- */

void ibl_gltf_load_materials(ibl_gltf *gltf);
void ibl_gltf_load_meshes(ibl_gltf *gltf);
void ibl_gltf_load_cameras(ibl_gltf *gltf);
void ibl_gltf_load_lights(ibl_gltf *gltf);
void ibl_gltf_load_environment(ibl_gltf *gltf, const ibl_json *scene);
/* `scene` is absent if the file has none; then every node is shown. */
void ibl_gltf_load_nodes(ibl_gltf *gltf, const ibl_json *scene);
void ibl_gltf_load_animations(ibl_gltf *gltf);

#endif
