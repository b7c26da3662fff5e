/* One model of a 3D scene, filled by every scene format. In libiblkit-scene.
 *
 * A scene is plain data, and owns all that it points to. A NULL pointer means "none"; names are
 * UTF-8 and never NULL; `extras` is the file's own data on an object, as JSON text. Each `index` is
 * the object's place in the scene's list of its kind.
 *
 * The conventions are glTF's: right-handed, +Y up, metres, radians, seconds, linear colours,
 * column-major matrices, quaternions as x y z w, anticlockwise front faces (clockwise under a
 * mirroring transform), and UV (0, 0) at an image's top left. */
#ifndef IBLKIT_SCENE_H
#define IBLKIT_SCENE_H

#include "environment.h"

#ifdef __cplusplus
extern "C" {
#endif

#define IBL_MAX_UV_SETS 8
#define IBL_MAX_JOINT_SETS 8 /* of four joints each */

typedef struct ibl_splats ibl_splats; /* see splats.h */
typedef struct ibl_scene_node ibl_scene_node;

/* Empty when min[0] > max[0]. */
typedef struct ibl_bounds {
    float min[3], max[3];
} ibl_bounds;

/* ---- Images and materials ---- */

typedef struct ibl_scene_image {
    uint32_t index;
    const char *name;
    const uint8_t *bytes; /* the image's file, as stored */
    size_t size;
    /* RGBA8 with mips down to 1x1 and straight alpha, filled by ibl_scene_decode_images: `color` if
     * a material reads the image as sRGB, `data` if one reads it as linear. */
    ibl_texture color, data;
} ibl_scene_image;

typedef enum ibl_wrap { IBL_WRAP_REPEAT = 0, IBL_WRAP_CLAMP, IBL_WRAP_MIRROR } ibl_wrap;

typedef enum ibl_sampling {
    IBL_SAMPLING_LINEAR = 0,
    IBL_SAMPLING_NEAREST,
    IBL_SAMPLING_NONE /* between mips only: always read the first */
} ibl_sampling;

typedef struct ibl_sampler {
    ibl_wrap wrap_u, wrap_v;
    ibl_sampling magnify, minify, mip;
} ibl_sampler;

typedef enum ibl_channel {
    IBL_CHANNEL_RED = 0,
    IBL_CHANNEL_GREEN,
    IBL_CHANNEL_BLUE,
    IBL_CHANNEL_ALPHA,
    IBL_CHANNEL_LUMINANCE
} ibl_channel;

/* A texture in a material. Its value is texel * scale + bias, after any sRGB decoding, and
 * multiplies the material's factor of the same name. */
typedef struct ibl_material_map {
    const ibl_scene_image *image;
    bool srgb; /* read image->color, else image->data */
    ibl_sampler sampler;
    uint32_t uv_set;       /* a set that the primitive lacks reads as (0, 0) */
    float transform[2][3]; /* u' = transform[0] . (u, v, 1), and v' likewise */
    ibl_channel channel;   /* what a scalar slot reads */
    float scale[4], bias[4];
} ibl_material_map;

/* A normal map's scale and bias already give a tangent-space vector, to be normalised, and an
 * occlusion map's already include its strength. */
typedef enum ibl_map_slot {
    IBL_MAP_BASE_COLOR = 0, /* RGBA */
    IBL_MAP_METALLIC,       /* scalar */
    IBL_MAP_ROUGHNESS,      /* scalar */
    IBL_MAP_NORMAL,
    IBL_MAP_OCCLUSION, /* scalar */
    IBL_MAP_EMISSIVE,
    IBL_MAP_OPACITY,  /* scalar; multiplies alpha */
    IBL_MAP_SPECULAR, /* scalar */
    IBL_MAP_SPECULAR_COLOR,
    IBL_MAP_SHEEN_COLOR,
    IBL_MAP_SHEEN_ROUGHNESS,     /* scalar */
    IBL_MAP_CLEARCOAT,           /* scalar */
    IBL_MAP_CLEARCOAT_ROUGHNESS, /* scalar */
    IBL_MAP_CLEARCOAT_NORMAL,
    IBL_MAP_AMBIENT,    /* multiplies the diffuse light */
    IBL_MAP_LIGHTMAP,   /* added to the shaded colour, or see lightmap_multiplies */
    IBL_MAP_REFLECTION, /* a sphere map, looked up by the reflected direction in view space */
    IBL_MAP_COUNT
} ibl_map_slot;

typedef enum ibl_shading {
    IBL_SHADING_PBR = 0, /* glTF's metallic-roughness model */
    IBL_SHADING_UNLIT,
    IBL_SHADING_BLINN_PHONG /* Babylon's standard material; base_color is its diffuse colour */
} ibl_shading;

typedef enum ibl_alpha_mode {
    IBL_ALPHA_OPAQUE = 0,
    IBL_ALPHA_MASK,
    IBL_ALPHA_BLEND
} ibl_alpha_mode;

/* Light from every direction, as the file stores it: a dome light, a skybox or
 * EXT_lights_image_based. ibl_scene_open_environment makes it usable. */
typedef struct ibl_scene_environment {
    const char *name;
    /* level_count * faces images, the sharpest level first. One face is a panorama; six are a
     * standard cube. With no levels the environment is `color` all round. */
    const ibl_scene_image **images;
    uint32_t level_count, faces;
    bool rgbd;         /* the images' alpha divides their colour */
    bool upside_down;  /* each image has its bottom row first */
    float color[3];    /* multiplies the images; includes the intensity */
    float frame[3][3]; /* a world direction d reads the images at frame[i] . d; may mirror */
    const ibl_sh *sh;  /* the file's own irradiance, before `color` and `frame` */
    bool is_backdrop;  /* seen behind the scene, but casts no light */
} ibl_scene_environment;

typedef struct ibl_material {
    uint32_t index;
    const char *name, *extras;
    ibl_shading shading;
    ibl_alpha_mode alpha_mode;
    float alpha_cutoff;
    bool double_sided;
    float base_color[4];
    float metallic, roughness;
    float emissive[3]; /* includes the emissive strength */
    float ior, specular, specular_color[3];
    float sheen_color[3], sheen_roughness;
    float clearcoat, clearcoat_roughness;
    const ibl_material_map *maps[IBL_MAP_COUNT];
    bool lightmap_multiplies;

    /* Blinn-Phong only */
    float specular_power;
    float ambient_color[3]; /* multiplies the ambient lights */
    bool emissive_is_added; /* to the shaded colour; otherwise it lights the base colour's map */
    const ibl_scene_environment *reflection; /* mirrored, and added to the shaded colour */
} ibl_material;

/* ---- Meshes ---- */

/* Vertices or indices to upload once, however many accessors read them. */
typedef struct ibl_scene_buffer {
    uint32_t index;
    const uint8_t *data;
    size_t size;
} ibl_scene_buffer;

typedef enum ibl_component {
    IBL_COMPONENT_FLOAT = 0,
    IBL_COMPONENT_INT8,
    IBL_COMPONENT_UINT8,
    IBL_COMPONENT_INT16,
    IBL_COMPONENT_UINT16,
    IBL_COMPONENT_UINT32
} ibl_component;

/* Element i starts at buffer->data + offset + i * stride. */
typedef struct ibl_accessor {
    const ibl_scene_buffer *buffer;
    size_t offset;
    uint32_t stride, count;
    ibl_component component;
    uint32_t components;
    bool normalized; /* integers stand for 0..1, or -1..1 */
} ibl_accessor;

typedef struct ibl_attribute {
    const char *name;
    const ibl_accessor *accessor;
} ibl_attribute;

/* Offsets from the primitive's own values. */
typedef struct ibl_morph_target {
    const ibl_accessor *positions, *normals, *tangents, *colors, *uvs[IBL_MAX_UV_SETS];
} ibl_morph_target;

typedef enum ibl_topology {
    IBL_TOPOLOGY_TRIANGLES = 0,
    IBL_TOPOLOGY_TRIANGLE_STRIP,
    IBL_TOPOLOGY_TRIANGLE_FAN,
    IBL_TOPOLOGY_POINTS,
    IBL_TOPOLOGY_LINES,
    IBL_TOPOLOGY_LINE_LOOP,
    IBL_TOPOLOGY_LINE_STRIP
} ibl_topology;

/* Every attribute has as many elements as `positions`, and every index is in range. */
typedef struct ibl_primitive {
    const char *extras;
    ibl_topology topology;
    const ibl_accessor *indices;
    const ibl_accessor *positions; /* never NULL */
    const ibl_accessor *normals;   /* NULL: flat faces */
    const ibl_accessor *tangents;  /* bitangent = cross(normal, xyz) * w */
    const ibl_accessor *colors;    /* RGB or RGBA; multiplies the base colour */
    const ibl_accessor *uvs[IBL_MAX_UV_SETS];
    const ibl_accessor *joints[IBL_MAX_JOINT_SETS], *weights[IBL_MAX_JOINT_SETS];
    const ibl_attribute *other_attributes; /* such as COLOR_1 and _TEMPERATURE */
    uint32_t other_attribute_count;
    const ibl_morph_target *targets; /* the mesh's target_count of them, or NULL */
    const ibl_material *material;    /* under the chosen variant; never NULL */
    const ibl_material *own_material;
    const ibl_material **variant_materials; /* one for each of the scene's variants, or NULL */
    ibl_bounds bounds;                      /* of the positions, unposed */
} ibl_primitive;

typedef struct ibl_mesh {
    uint32_t index;
    const char *name, *extras;
    ibl_primitive *primitives;
    uint32_t primitive_count;
    uint32_t target_count;
    const char **target_names;
} ibl_mesh;

typedef struct ibl_skin {
    uint32_t index;
    const char *name;
    uint32_t joint_count;
    ibl_scene_node **joints;
    const float (*inverse_binds)[16]; /* NULL: identities */
    float (*joint_matrices)[16];      /* as posed; they lead to the space below root_transform */
} ibl_skin;

/* ---- Lights, cameras and nodes ---- */

typedef enum ibl_light_kind {
    IBL_LIGHT_DIRECTIONAL = 0, /* lux, shining along its node's -Z */
    IBL_LIGHT_POINT,           /* candela */
    IBL_LIGHT_SPOT,            /* candela, shining along -Z */
    IBL_LIGHT_HEMISPHERIC,     /* irradiance / pi: `color` facing +Y, `ground_color` facing -Y */
    IBL_LIGHT_AMBIENT          /* irradiance / pi, on every side */
} ibl_light_kind;

typedef enum ibl_falloff {
    IBL_FALLOFF_INVERSE_SQUARE = 0, /* windowed by the range, as in KHR_lights_punctual */
    IBL_FALLOFF_LINEAR,             /* max(0, 1 - distance / range); 1 without a range */
    /* Babylon's: linear on Blinn-Phong materials. On others it is inverse-square with no range, and
     * a spot is a bell curve that is down to 1% at its outer cone. */
    IBL_FALLOFF_BY_SHADING
} ibl_falloff;

typedef struct ibl_scene_light {
    uint32_t index;
    const char *name;
    ibl_light_kind kind;
    float color[3], intensity;
    float ground_color[3];
    float specular_color[3]; /* replaces `color` in Blinn-Phong highlights */
    ibl_falloff falloff;
    float range;                  /* 0: unlimited */
    float inner_cone, outer_cone; /* from the axis */
    float spot_exponent;          /* if not 0, a spot fades as this power of the cosine instead */
} ibl_scene_light;

/* Looks along its node's -Z, with +Y up. */
typedef struct ibl_scene_camera {
    uint32_t index;
    const char *name;
    bool orthographic;
    float vertical_fov;            /* perspective */
    float aspect_ratio;            /* perspective; 0: the picture's */
    float half_width, half_height; /* orthographic */
    float near_plane, far_plane;   /* far_plane 0: unlimited */
} ibl_scene_camera;

typedef struct ibl_transform {
    float translation[3], rotation[4], scale[3];
} ibl_transform;

struct ibl_scene_node {
    uint32_t index;
    const char *name, *extras;
    ibl_scene_node *parent, *first_child, *next_sibling;
    ibl_transform rest, pose;
    const float *rest_matrix; /* if the file gave one, which may shear; used while pose == rest */
    float local[16], world[16];

    const ibl_mesh *mesh;
    const ibl_skin *skin;
    float *weights; /* the mesh's target_count of them, as posed */
    const float *rest_weights;
    const float (*instances)[16]; /* if not NULL, the mesh is drawn at world * each of these */
    uint32_t instance_count;
    const ibl_splats *splats;
    const ibl_scene_light *light;
    const ibl_scene_camera *camera;
};

/* ---- Animation ---- */

typedef enum ibl_animated_property {
    IBL_ANIMATED_TRANSLATION = 0,
    IBL_ANIMATED_ROTATION,
    IBL_ANIMATED_SCALE,
    IBL_ANIMATED_WEIGHTS
} ibl_animated_property;

typedef enum ibl_interpolation {
    IBL_INTERPOLATION_LINEAR = 0,
    IBL_INTERPOLATION_STEP,
    IBL_INTERPOLATION_CUBIC /* each key holds an in-tangent, a value and an out-tangent */
} ibl_interpolation;

typedef struct ibl_track {
    ibl_scene_node *node;
    ibl_animated_property property;
    ibl_interpolation interpolation;
    uint32_t key_count; /* at least 1 */
    const float *times; /* never decreasing */
    const float *values;
} ibl_track;

typedef struct ibl_animation {
    uint32_t index;
    const char *name;
    const ibl_track *tracks;
    uint32_t track_count;
    float start, end;
} ibl_animation;

/* ---- The scene ---- */

typedef struct ibl_scene_metadata {
    const char *format; /* such as "glTF" */
    const char *generator, *copyright;
    const char *extras, *asset_extras, *scene_extras; /* of the document, and of those objects */
    const char **xmp_packets;                         /* JSON-LD */
    uint32_t xmp_packet_count;
    const char *asset_xmp_packet; /* the one that describes the whole file */
    const char **scene_names;     /* of all the scenes in the file */
    uint32_t scene_count, scene_index;
} ibl_scene_metadata;

typedef struct ibl_scene {
    ibl_scene_node **nodes; /* parents come before their children */
    ibl_mesh **meshes;
    ibl_material **materials;
    ibl_scene_image **images;
    ibl_scene_buffer **buffers;
    ibl_scene_light **lights;
    ibl_scene_camera **cameras;
    ibl_skin **skins;
    ibl_animation **animations;
    const char **variants;
    const char **warnings; /* one line each, on what was left out */
    const char **files;    /* the paths of the other files that were read */
    uint32_t node_count, mesh_count, material_count, image_count, buffer_count, light_count,
        camera_count, skin_count, animation_count, variant_count, warning_count, file_count;

    float root_transform[16]; /* above every node that has no parent */
    ibl_bounds bounds;        /* in the world, as posed */
    uint64_t triangle_count;  /* as drawn: each instance counts */
    uint64_t splat_count;
    const ibl_scene_node *active_camera; /* if the file names one */
    const ibl_scene_environment *environment;
    const float *clear_color; /* RGBA */
    ibl_scene_metadata metadata;
} ibl_scene;

/* Zero selects the default for every field. */
typedef struct ibl_scene_options {
    /* Files that the scene refers to are opened only by relative path, and only if they are regular
     * files of the expected kind. With `root` they must also lie in that folder, links resolved. */
    const char *root;
    const char *folder; /* where a scene in memory finds its files; without it, it may have none */
    const char *scene;  /* name or number of the scene to load; default: the file's choice */
    bool left_handed;   /* root_transform also negates X */
} ibl_scene_options;

/* The format is told by content. `options` may be NULL. The scene starts in its rest pose, with no
 * variant chosen and no image decoded. */
IBL_API ibl_status ibl_scene_open(ibl_context *context, const char *path,
                                  const ibl_scene_options *options, ibl_scene **scene);

/* The bytes are borrowed, and must outlive the scene. */
IBL_API ibl_status ibl_scene_from_bytes(ibl_context *context, const void *bytes, size_t size,
                                        const ibl_scene_options *options, ibl_scene **scene);

IBL_API void ibl_scene_destroy(ibl_context *context, ibl_scene *scene);

/* Decodes, in parallel, each image that a material reads and that is not decoded yet. */
IBL_API ibl_status ibl_scene_decode_images(ibl_context *context, ibl_scene *scene);

/* A new linear RGBA8 texture with mips: occlusion, roughness and metalness in R, G and B, each with
 * its map's scale and bias, and 1 without a map. It has the largest map's size. The images must be
 * decoded, and the maps must agree in UV set and transform. Release it with ibl_texture_free. */
IBL_API ibl_status ibl_material_pack_orm(ibl_context *context, const ibl_material *material,
                                         ibl_texture *texture);

/* The sharpest level of `source`, one of the scene's, in the world's frame and with its colour.
 * `options` may be NULL. Destroy the environment before the scene. */
IBL_API ibl_status ibl_scene_open_environment(ibl_context *context, ibl_scene *scene,
                                              const ibl_scene_environment *source,
                                              const ibl_environment_options *options,
                                              ibl_environment **environment);

/* These take a name, or else a number counted from 0, and list the choices if neither fits. */
IBL_API ibl_status ibl_scene_find_animation(ibl_context *context, const ibl_scene *scene,
                                            const char *name, const ibl_animation **animation);
/* The node that carries the camera; it goes by the node's name or the camera's. */
IBL_API ibl_status ibl_scene_find_camera(ibl_context *context, const ibl_scene *scene,
                                         const char *name, const ibl_scene_node **node);
/* NULL restores each primitive's own material. */
IBL_API ibl_status ibl_scene_choose_variant(ibl_context *context, ibl_scene *scene,
                                            const char *name);

/* The first node of that name, or NULL. */
IBL_API ibl_scene_node *ibl_scene_find_node(const ibl_scene *scene, const char *name);

/* Returns to the rest pose, applies `animation` (unless NULL) at `time`, and updates. Before its
 * first key and after its last, a track holds that key. */
IBL_API ibl_status ibl_scene_pose(ibl_context *context, ibl_scene *scene,
                                  const ibl_animation *animation, float time);

/* Sets the pose of the joint of that name, relative to its parent, and updates. */
IBL_API ibl_status ibl_scene_set_bone(ibl_context *context, ibl_scene *scene, const char *name,
                                      const ibl_transform *pose);

/* Recomputes matrices and bounds from each node's `pose` and `weights`, which you may edit. */
IBL_API ibl_status ibl_scene_update(ibl_context *context, ibl_scene *scene);

/* How many times the node's mesh is drawn, and the matrix that takes the posed vertices of each
 * copy to the world. A skin, not its node, places a skinned mesh. */
IBL_API uint32_t ibl_node_copy_count(const ibl_scene_node *node);
IBL_API void ibl_node_copy_matrix(const ibl_scene *scene, const ibl_scene_node *node, uint32_t copy,
                                  float matrix[16]);

/* Whether a skin or a morph target moves the node's vertices. All other nodes of one mesh have the
 * same geometry. */
IBL_API bool ibl_node_is_deformed(const ibl_scene_node *node);

/* Copies to count * components tightly packed floats. Components that the accessor lacks are 0,
 * but a fourth is 1. */
IBL_API void ibl_accessor_read(const ibl_accessor *accessor, uint32_t components, float *values);

IBL_API uint64_t ibl_primitive_triangle_count(const ibl_primitive *primitive);

/* A primitive as tightly packed, finite floats and a plain list. At least 16 readable bytes follow
 * each array. */
typedef struct ibl_geometry {
    ibl_topology topology; /* triangles, lines or points */
    uint32_t vertex_count; /* more than the primitive's if new normals or tangents split vertices */
    float *positions;      /* xyz */
    float *normals; /* xyz, unit; never NULL for triangles, which are flat if they had none */
    /* xyzw. If the triangles had none and the material has a normal map, they are MikkTSpace's for
     * that map's UV set. */
    float *tangents;
    float *colors; /* RGBA */
    float *uvs[IBL_MAX_UV_SETS];
    uint32_t *indices;
    size_t index_count;
} ibl_geometry;

/* Morphed and skinned as `node` is posed; `node` is one that carries the primitive's mesh, or NULL
 * for the vertices as stored. */
IBL_API ibl_status ibl_primitive_geometry(ibl_context *context, const ibl_primitive *primitive,
                                          const ibl_scene_node *node, ibl_geometry *geometry);

/* Gives triangles MikkTSpace tangents for a UV set, in place of any that they have. */
IBL_API ibl_status ibl_geometry_make_tangents(ibl_context *context, ibl_geometry *geometry,
                                              uint32_t uv_set);

/* A zeroed geometry may be freed. */
IBL_API void ibl_geometry_free(ibl_context *context, ibl_geometry *geometry);

#ifdef __cplusplus
}
#endif

#endif
