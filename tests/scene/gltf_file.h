/* glTF files written by tests. JSON is given with ' in place of ". */
#ifndef TESTS_SCENE_GLTF_FILE_H
#define TESTS_SCENE_GLTF_FILE_H

#include "support/scenes.h"

#include <jansson.h>

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT = 5125, FLOAT };

/* The state of a GLTF_TEST: one file being written, and the scene last loaded from it. */
typedef struct gltf_file {
    fixture *f;
    ibl_context *context;
    json_t *root;
    uint8_t binary[1 << 16];
    size_t binary_size;
    ibl_scene_options options;
    ibl_buffer bytes; /* as last packed */
    ibl_scene *scene;
    ibl_geometry geometry;
} gltf_file;

int gltf_set_up(void **state);
int gltf_tear_down(void **state);
#define GLTF_TEST(function) cmocka_unit_test_setup_teardown(function, gltf_set_up, gltf_tear_down)

/* Starts again with one node, whose mesh is the triangle (0,0,0) (1,0,0) (0,1,0) in accessor 0. */
void start_triangle(gltf_file *file);
/* Starts again with a file that uses nearly all that the loader reads. */
void start_everything(gltf_file *file);
/* Starts again with the content of a GLB file. */
void start_from_glb(gltf_file *file, const uint8_t *bytes, size_t size);

#define PRIMITIVE "meshes/0/primitives/0/"

/* Sets the value at a path such as "nodes/0/name", making the objects and arrays on the way. An
 * index one past an array's end appends. Empty text removes a member. */
void set(gltf_file *file, const char *path, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Each returns the index of what it added. */
int add_view(gltf_file *file, const void *bytes, size_t size);
int add_accessor(gltf_file *file, const char *type, int component, size_t count, const void *bytes,
                 size_t size);
int add_image(gltf_file *file, const void *bytes, size_t size);
int add_png(gltf_file *file, const void *rgba, uint32_t width, uint32_t height);

/* An accessor of the listed values, of C type `ctype`, `width` to an element. */
#define ADD_VALUES(file, type, component, ctype, width, ...)                                       \
    add_accessor(file, type, component, sizeof((ctype[]){__VA_ARGS__}) / sizeof(ctype) / (width),  \
                 (ctype[]){__VA_ARGS__}, sizeof((ctype[]){__VA_ARGS__}))
#define ADD_FLOATS(file, type, width, ...) ADD_VALUES(file, type, FLOAT, float, width, __VA_ARGS__)

/* Release with ibl_buffer_free. */
ibl_buffer encode_png(ibl_context *context, const void *rgba, uint32_t width, uint32_t height);

/* These fill `bytes`. The text has the buffer at `uri`, or else in a data URI. */
void pack_glb(gltf_file *file);
void pack_text(gltf_file *file, const char *uri);
/* Fills `bytes` with a file of tests/scene/data. */
void read_sample(gltf_file *file, const char *name);

ibl_status load_packed(gltf_file *file);
ibl_status try_load(gltf_file *file); /* as a GLB */
ibl_scene *load(gltf_file *file);     /* which must succeed */

/* Of the first primitive of a node's mesh, as posed. */
const ibl_geometry *geometry_of(gltf_file *file, uint32_t node);

#define assert_floats(got, ...) assert_floats_near(1e-5f, got, __VA_ARGS__)

#endif
