#include "scenery.h"

#include "base/texture.h"
#include "sphere/grid.h"

static void *made(void *object)
{
    require(object, "out of memory");
    return object;
}

void begin_scenery(scenery *s, ibl_context *context)
{
    *s = (scenery){.builder.context = context, .context = context};
    assert_ok(context, ibl_scene_begin(&s->builder));
    s->scene = s->builder.scene;
    ibl_scene_camera *camera = made(ibl_scene_add_camera(&s->builder, NULL));
    camera->orthographic = true;
    camera->half_width = camera->half_height = 1;
    s->camera = made(ibl_scene_add_node(&s->builder, "camera", NULL));
    s->camera->camera = camera;
    s->camera->rest.translation[2] = 5;
    s->options = (ibl_render_options){.width = 16, .height = 16, .framing.camera = s->camera};
}

void finish_scenery(scenery *s)
{
    assert_ok(s->context, ibl_scene_finish(&s->builder));
}

void end_scenery(scenery *s)
{
    ibl_texture_free(s->context, &s->picture);
    ibl_environment_destroy(s->context, s->environment);
    ibl_scene_destroy(s->context, s->scene);
}

void paint_sky(scenery *s, float4 (*radiance)(float4 direction))
{
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, SKY_HEIGHT);
    for (int y = 0; y < SKY_HEIGHT; y++) {
        for (int x = 0; x < SKY_WIDTH; x++) {
            double d[3];
            ibl_grid_direction(&grid, 0, x + 0.5, y + 0.5, d);
            store3(s->sky[y][x], radiance((float4){d[0], d[1], d[2], 0}));
        }
    }
    ibl_environment_destroy(s->context, s->environment);
    assert_ok(s->context, ibl_environment_from_pixels(s->context, (const float *)s->sky, SKY_WIDTH,
                                                      SKY_HEIGHT, 3, NULL, &s->environment));
}

float4 white_sky(float4 direction)
{
    (void)direction;
    return splat4(1);
}

float4 direction_sky(float4 direction)
{
    return 0.5f + 0.4f * direction;
}

ibl_material *add_matte(scenery *s, float red, float green, float blue)
{
    ibl_material *material = made(ibl_scene_add_material(&s->builder, NULL));
    store3(material->base_color, (float4){red, green, blue, 0});
    material->metallic = material->specular = 0;
    return material;
}

ibl_material *add_glow(scenery *s, float red, float green, float blue)
{
    ibl_material *material = add_matte(s, 0, 0, 0);
    store3(material->emissive, (float4){red, green, blue, 0});
    return material;
}

const ibl_accessor *add_floats(scenery *s, const float *values, uint32_t count, uint32_t components)
{
    const void *copy =
        made(ibl_scene_copy(&s->builder, values, sizeof(float) * count * components));
    return made(ibl_scene_add_accessor(&s->builder, copy, count, IBL_COMPONENT_FLOAT, components));
}

static ibl_scene_node *add_primitive(scenery *s, ibl_primitive primitive)
{
    ibl_mesh *mesh = made(ibl_scene_add_mesh(&s->builder, NULL, 1));
    mesh->primitives[0] = primitive;
    ibl_scene_node *node = made(ibl_scene_add_node(&s->builder, NULL, NULL));
    node->mesh = mesh;
    return node;
}

ibl_scene_node *add_square(scenery *s, const ibl_material *material)
{
    const float corners[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0};
    const float upright[] = {0, 1, 1, 1, 1, 0, 0, 0}, mirrored[] = {1, 1, 0, 1, 0, 0, 1, 0};
    return add_primitive(
        s, (ibl_primitive){.topology = IBL_TOPOLOGY_TRIANGLE_FAN,
                           .positions = add_floats(s, corners, 4, 3),
                           .uvs = {add_floats(s, upright, 4, 2), add_floats(s, mirrored, 4, 2)},
                           .material = material});
}

ibl_scene_node *add_ball(scenery *s, const ibl_material *material)
{
    enum { SIDE = 24, CORNERS = 2 * SIDE * SIDE * 6 };
    static const int steps[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    const ibl_grid grid = ibl_grid_of_size(IBL_LAYOUT_PANORAMA, SIDE);
    static float points[CORNERS][3];
    for (int i = 0; i < CORNERS; i++) {
        const int column = i / 6 % (2 * SIDE) + steps[i % 6][0];
        const int row = i / 6 / (2 * SIDE) + steps[i % 6][1];
        double d[3];
        ibl_grid_direction(&grid, 0, column % (2 * SIDE), row, d);
        store3(points[i], (float4){d[0], d[1], d[2], 0});
    }
    const ibl_accessor *both = add_floats(s, (const float *)points, CORNERS, 3);
    return add_primitive(s,
                         (ibl_primitive){.positions = both, .normals = both, .material = material});
}

void add_box(scenery *s, float4 middle, float4 half_size, ibl_material *const materials[6],
             bool inward)
{
    for (int face = 0; face < 6; face++) {
        const float(*axes)[3] = ibl_cube_axes[face];
        const float4 x = load3(axes[0]), z = load3(axes[2]) * (inward ? -1.0f : 1.0f);
        const float4 columns[4] = {x * half_size, cross3(z, x) * half_size, z,
                                   with_alpha(middle + load3(axes[2]) * half_size, 1)};
        ibl_scene_node *wall = add_square(s, materials[face]);
        assert_ok(s->context, ibl_scene_set_matrix(&s->builder, wall, (const float *)columns));
    }
}

ibl_scene_node *add_light(scenery *s, ibl_light_kind kind, float intensity)
{
    ibl_scene_light *light = made(ibl_scene_add_light(&s->builder, NULL, kind));
    light->intensity = intensity;
    ibl_scene_node *node = made(ibl_scene_add_node(&s->builder, NULL, NULL));
    node->light = light;
    return node;
}

ibl_material_map *add_map(scenery *s, ibl_material *material, ibl_map_slot slot, uint32_t width,
                          uint32_t height, const uint8_t *bytes)
{
    const ibl_texture pixels = {IBL_LAYOUT_FLAT, IBL_ENCODING_RGBA8_SRGB, 1, 1,
                                .levels = {{width, height, 0, (void *)bytes, 4 * width * height}}};
    ibl_buffer png;
    assert_ok(s->context,
              ibl_texture_save_to_buffer(
                  s->context, &pixels, &(ibl_save_options){.container = IBL_CONTAINER_PNG}, &png));
    assert_ok(s->context, ibl_scene_adopt(&s->builder, png.data));
    const ibl_scene_image *image = made(ibl_scene_add_image(&s->builder, NULL, png.data, png.size));
    ibl_material_map *map = made(ibl_scene_add_map(&s->builder, material, slot, image));
    map->sampler.magnify = IBL_SAMPLING_NEAREST;
    return map;
}

void draw(scenery *s, bool reference)
{
    ibl_texture_free(s->context, &s->picture);
    s->options.reference = reference;
    assert_ok(s->context,
              ibl_render(s->context, s->scene, s->environment, &s->options, &s->picture));
}

float4 pixel_at(const scenery *s, float x, float y)
{
    const ibl_level *level = &s->picture.levels[0];
    const size_t column = (size_t)((x + 1) / 2 * (float)level->width);
    const size_t row = (size_t)((1 - y) / 2 * (float)level->height);
    return ((const float4 *)level->pixels)[row * level->width + column];
}

float4 mean_pixel(const ibl_texture *picture)
{
    const size_t count = picture->levels[0].size / sizeof(float4);
    float4 sum = {0};
    for (size_t i = 0; i < count; i++)
        sum += ((const float4 *)picture->levels[0].pixels)[i];
    return sum / (float)count;
}

void check_color(const char *file, int line, float4 got, float4 expected, float tolerance)
{
    for (int c = 0; c < 3; c++)
        if (!(fabsf(got[c] - expected[c]) <= tolerance))
            fail_test(file, line, "got %.4f %.4f %.4f, not %.4f %.4f %.4f within %g", got[0],
                      got[1], got[2], expected[0], expected[1], expected[2], tolerance);
}
