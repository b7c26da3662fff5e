#include "render/ground.h"

#include "base/parallel.h"

#define RINGS 24
#define SPOKES 48
#define VERTICES (RINGS * SPOKES)
#define RADIUS_PER_DIAGONAL 2.0f
#define SOLID_FRACTION 0.25f /* of the radius */

/* The lightmap is sampled in an interleaved pattern (Keller and Heidrich 2001): each texel of a
 * block has directions of its own, so any block's sum is the full estimate, with no noise. */
#define MAP_SIZE 512
#define BLOCK 4
#define DIRECTIONS_PER_TEXEL 24
#define DIRECTIONS (BLOCK * BLOCK * DIRECTIONS_PER_TEXEL)

struct ibl_ground {
    ibl_material material;
    float4 middle;
    float radius;
    ibl_box scene;
    /* Each has a spare vertex, since it is read four floats at a time. */
    float positions[VERTICES + 2][3], normals[VERTICES + 2][3], colors[VERTICES][4];
    uint32_t indices[(RINGS - 1) * SPOKES][6];

    const ibl_tracer *tracer;
    float4 directions[DIRECTIONS], light[DIRECTIONS];
    float4 map[MAP_SIZE][MAP_SIZE];
};

static void make_disc(ibl_ground *ground)
{
    for (uint32_t i = 0; i < VERTICES; i++) {
        const uint32_t ring = i / SPOKES, next = ring * SPOKES + (i + 1) % SPOKES;
        const float fade = saturate((float)((int)ring - 1) / (RINGS - 2));
        const float radius =
            ring ? ground->radius * (SOLID_FRACTION + (1 - SOLID_FRACTION) * fade) : 0;
        const float angle = 2 * IBL_PIF * (float)(i % SPOKES) / SPOKES;
        store3(ground->positions[i], (float4){cosf(angle), 0, sinf(angle), 0} * radius);
        store3(ground->normals[i], (float4){0, 1, 0, 0});
        store3(ground->colors[i], splat4(1));
        ground->colors[i][3] = square(1 - fade * fade * (3 - 2 * fade));
        if (ring + 1 < RINGS)
            memcpy(ground->indices[i],
                   (uint32_t[]){i, next, next + SPOKES, i, next + SPOKES, i + SPOKES},
                   sizeof ground->indices[i]);
    }
}

ibl_status ibl_add_ground(ibl_context *context, ibl_world *world, const float color[3],
                          ibl_ground **ground)
{
    ibl_ground *made = *ground = ibl_alloc_zeroed(context, 1, sizeof *made);
    if (!made)
        return IBL_ERROR_MEMORY;
    const float diagonal = ibl_box_diagonal(&world->box);
    made->material = (ibl_material){.alpha_mode = IBL_ALPHA_BLEND,
                                    .base_color = {color[0], color[1], color[2], 1},
                                    .roughness = 1,
                                    .ior = 1};
    made->scene = (ibl_box){world->box.min - 0.01f * diagonal, world->box.max + 0.01f * diagonal};
    made->radius = RADIUS_PER_DIAGONAL * diagonal;
    made->middle = ibl_box_middle(&world->box);
    made->middle[1] = world->box.min[1] - 1e-4f * diagonal; /* under a floor of the scene's own */
    make_disc(made);

    ibl_shape *shape = &world->shapes[world->shape_count++];
    *shape = (ibl_shape){.material = &made->material,
                         .geometry = {.vertex_count = VERTICES,
                                      .positions = (float *)made->positions,
                                      .normals = (float *)made->normals,
                                      .colors = (float *)made->colors,
                                      .indices = (uint32_t *)made->indices,
                                      .index_count = 6 * IBL_COUNT(made->indices)},
                         .part_count = 1};
    ibl_part *part = &world->parts[world->part_count++];
    *part = (ibl_part){.matrix = {[0] = 1, [5] = 1, [10] = 1, [15] = 1}, .shape = shape};
    store3(part->matrix + 12, made->middle);
    return IBL_OK;
}

bool ibl_is_ground(const ibl_ground *ground, const ibl_surface *surface)
{
    return ground && surface->material == &ground->material;
}

/* Texels are finest under the scene: the map is uniform in x / (|x| + knee), for x in radii. */
#define KNEE 0.25f

static float texel_to_offset(const ibl_ground *ground, float texel)
{
    const float warped = (2 * texel / (MAP_SIZE - 1) - 1) / (1 + KNEE);
    return ground->radius * KNEE * warped / (1 - fabsf(warped));
}

static float offset_to_texel(const ibl_ground *ground, float offset)
{
    const float warped = offset / (fabsf(offset) + KNEE * ground->radius);
    return (warped * (1 + KNEE) + 1) * 0.5f * (MAP_SIZE - 1);
}

static void choose_directions(ibl_ground *ground, const ibl_cube *source)
{
    uint32_t tries = 0;
    for (uint32_t found = 0; found < DIRECTIONS && tries < 256 * DIRECTIONS; tries++) {
        ibl_sequence sequence = start_sequence(0, tries);
        float density;
        const float4 direction = ibl_sample_cube(source, next_pair(&sequence), &density);
        if (direction[1] <= 0 || !(density > 0))
            continue;
        ground->directions[found] = direction;
        ground->light[found++] = ibl_read_cube(source, direction) * (direction[1] / density);
    }
    for (uint32_t i = 0; i < DIRECTIONS; i++)
        ground->light[i] /= IBL_PIF * (float)tries;
}

/* Most of the floor's rays pass far from the scene, and need no tracing. */
static bool meets_box(const ibl_box *box, float4 origin, float4 direction)
{
    const float4 to_min = (box->min - origin) / direction, to_max = (box->max - origin) / direction;
    return at_least(largest3(min4(to_min, to_max)), 0) <= -largest3(-max4(to_min, to_max));
}

static ibl_status light_row(void *data, size_t y, uint32_t worker)
{
    (void)worker;
    ibl_ground *ground = data;
    for (uint32_t x = 0; x < MAP_SIZE; x++) {
        const float4 origin =
            ground->middle + (float4){texel_to_offset(ground, (float)x), 2e-5f * ground->radius,
                                      texel_to_offset(ground, (float)y), 0};
        const size_t first = (y % BLOCK * BLOCK + x % BLOCK) * DIRECTIONS_PER_TEXEL;
        for (size_t i = first; i < first + DIRECTIONS_PER_TEXEL; i++)
            if (!meets_box(&ground->scene, origin, ground->directions[i]) ||
                !ibl_is_blocked(ground->tracer, origin, ground->directions[i], INFINITY,
                                hash_bits((uint32_t)i)))
                ground->map[y][x] += ground->light[i];
    }
    return IBL_OK;
}

ibl_status ibl_light_ground(ibl_context *context, ibl_ground *ground, const ibl_tracer *tracer,
                            const ibl_cube *source)
{
    if (!source->texels)
        return IBL_OK;
    ground->tracer = tracer;
    choose_directions(ground, source);
    const ibl_loop loop = {.task = light_row, .data = ground, .count = MAP_SIZE, .stage = "ground"};
    return ibl_run_loop(context, &loop);
}

/* A block that slides over the texels: its first and last rows and columns count in part. */
float4 ibl_ground_light(const ibl_ground *ground, float4 position)
{
    int first[2];
    float weights[2][BLOCK + 1];
    for (int axis = 0; axis < 2; axis++) {
        const float texel = offset_to_texel(ground, (position - ground->middle)[2 * axis]);
        const float start = clampf(texel - 0.5f * (BLOCK - 1), 0, MAP_SIZE - BLOCK - 1);
        first[axis] = (int)start;
        for (int i = 0; i < BLOCK; i++)
            weights[axis][i] = 1;
        weights[axis][BLOCK] = start - (float)first[axis];
        weights[axis][0] -= weights[axis][BLOCK];
    }
    float4 sum = {0};
    for (int y = 0; y <= BLOCK; y++)
        for (int x = 0; x <= BLOCK; x++)
            sum += ground->map[first[1] + y][first[0] + x] * (weights[0][x] * weights[1][y]);
    return sum;
}
