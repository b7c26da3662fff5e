/* Small scenes and environments whose pictures can be worked out by hand. */
#ifndef TESTS_RENDER_SCENERY_H
#define TESTS_RENDER_SCENERY_H

#include "iblkit/probe.h"
#include "render/vector.h"
#include "scene/model.h"
#include "support/support.h"

#define SKY_WIDTH 64
#define SKY_HEIGHT 32

/* Add to it with these functions and the builder's. */
typedef struct scenery {
    ibl_scene_builder builder;
    ibl_context *context;
    ibl_scene *scene;
    ibl_environment *environment; /* NULL until a sky is painted */
    float sky[SKY_HEIGHT][SKY_WIDTH][3];
    ibl_render_options options; /* 16x16, and seen through `camera` */
    ibl_scene_node *camera;     /* orthographic, from +Z, and showing x and y from -1 to 1 */
    ibl_texture picture;
} scenery;

void begin_scenery(scenery *s, ibl_context *context);
void end_scenery(scenery *s);

/* After the last addition. */
void finish_scenery(scenery *s);

void paint_sky(scenery *s, float4 (*radiance)(float4 direction));
float4 white_sky(float4 direction);
float4 direction_sky(float4 direction); /* 0.5 + 0.4 * direction */

/* Lambertian, with no specular. */
ibl_material *add_matte(scenery *s, float red, float green, float blue);
ibl_material *add_glow(scenery *s, float red, float green, float blue);

/* A square from -1 to 1 in x and y, facing +Z. UV set 0 is upright, and set 1 is mirrored in u. */
ibl_scene_node *add_square(scenery *s, const ibl_material *material);
ibl_scene_node *add_ball(scenery *s, const ibl_material *material); /* of radius 1 */
/* Six squares that face inward or outward, in the order of a cube's faces. */
void add_box(scenery *s, float4 middle, float4 half_size, ibl_material *const materials[6],
             bool inward);

ibl_scene_node *add_light(scenery *s, ibl_light_kind kind, float intensity);

const ibl_accessor *add_floats(scenery *s, const float *values, uint32_t count,
                               uint32_t components);

/* Unfiltered RGBA bytes. */
ibl_material_map *add_map(scenery *s, ibl_material *material, ibl_map_slot slot, uint32_t width,
                          uint32_t height, const uint8_t *bytes);

/* Into s->picture. */
void draw(scenery *s, bool reference);

/* At a point from -1 to 1, rightward and upward. */
float4 pixel_at(const scenery *s, float x, float y);
float4 mean_pixel(const ibl_texture *picture);

#define assert_color(got, red, green, blue, tolerance)                                             \
    check_color(__FILE__, __LINE__, got, (float4){red, green, blue, 0}, tolerance)
void check_color(const char *file, int line, float4 got, float4 expected, float tolerance);

#define FOR_BOTH_MODES(s) for (int mode = 0; mode < 2 && (draw(s, mode), true); mode++)

#endif
