/* Stages written as text, and read through iblkit-usd. */
#ifndef TESTS_USD_STAGES_H
#define TESTS_USD_STAGES_H

#include "support/scenes.h"

/* In the text of a stage, ' stands for ", and a space before } for the line break that USD needs.
 */
#define METRES "#usda 1.0\n(metersPerUnit = 1; timeCodesPerSecond = 10)\n"
#define SQUARE /* the attributes of a unit square at the origin, facing +Z */                      \
    "point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]\n"                            \
    "int[] faceVertexCounts = [4]\n"                                                               \
    "int[] faceVertexIndices = [0, 1, 2, 3]\n"

/* Skips the test unless IBLKIT_USD names the program. */
void need_openusd(void);

/* Into the fixture's folder. */
test_path write_layer(const fixture *f, const char *name, const char *text);

/* These require success. */
ibl_scene *open_layer(const fixture *f, const char *path);
ibl_scene *open_stage(const fixture *f, const char *text);
ibl_scene_node *node_named(const ibl_scene *scene, const char *name);
void pose_at(const fixture *f, ibl_scene *scene, float seconds);

#define assert_floats(got, ...) assert_floats_near(1e-4f, got, __VA_ARGS__)

/* The three least coordinates, and then the three greatest. */
#define assert_bounds(scene, ...) assert_floats((const float *)&(scene)->bounds, __VA_ARGS__)

#endif
