/* Between the parts that turn a stream's objects into the scene's. Scratch memory is freed after
 * each object. */
#ifndef IBL_USD_IMPORT_H
#define IBL_USD_IMPORT_H

#include "scene/builder.h"
#include "usd/stream.h"

typedef struct ibl_usd_material ibl_usd_material;

typedef struct ibl_usd_importer {
    ibl_scene_builder *builder;
    ibl_context *context;
    bool z_up;
    float metres_per_unit;
    ibl_usd_material *unbound;
    ibl_track *tracks;
    size_t track_count, track_capacity;
} ibl_usd_importer;

/* Counts what the whole stream would multiply out to, before any of it is made. */
ibl_status ibl_usd_check_limits(ibl_scene_builder *builder, const ibl_usd_stream *stream);

/* The last part of its path. */
const char *ibl_usd_short_name(const ibl_usd_object *object);

/* `*image` is NULL if there is no object, or, with a warning, if it is not an image that we read.
 */
ibl_status ibl_usd_use_image(ibl_usd_importer *importer, ibl_usd_object *object,
                             const ibl_scene_image **image);

ibl_status ibl_usd_add_stage(ibl_usd_importer *importer, ibl_usd_object *object);
ibl_status ibl_usd_add_node(ibl_usd_importer *importer, ibl_usd_object *object);
ibl_status ibl_usd_add_skin(ibl_usd_importer *importer, ibl_usd_object *object);
/* Makes an ibl_mesh, unless there is nothing to draw. */
ibl_status ibl_usd_add_mesh(ibl_usd_importer *importer, ibl_usd_object *object);
/* `world` takes the node's space to metres, at rest. */
ibl_status ibl_usd_add_light_or_camera(ibl_usd_importer *importer, const ibl_usd_object *object,
                                       ibl_scene_node *node, const float world[16]);

/* A material, and the primvars that it reads. */
struct ibl_usd_material {
    ibl_material model;
    /* Sidedness, and opacity from a primvar, belong to the mesh in USD and to the material here. */
    const ibl_material *variants[2][2];
    const char *uv_names[IBL_MAX_UV_SETS];
    uint32_t uv_count;
    const char *color_name, *opacity_name; /* NULL: none */
};

/* A NULL `object` gives the material of a mesh that has none bound. */
ibl_status ibl_usd_use_material(ibl_usd_importer *importer, ibl_usd_object *object,
                                ibl_usd_material **material);
const ibl_material *ibl_usd_material_variant(ibl_usd_importer *importer, ibl_usd_material *material,
                                             bool double_sided, bool translucent);

#endif
