#include "splat/exercise.h"

#include "iblkit/splats.h"
#include "render/splats.h"

#include <stdlib.h>

#define SIDE 36
#define MOST_USED 2000 /* splats, to stay quick */

static void check_within(const void *floats, size_t count, float low, float high)
{
    for (const float *value = floats; count--; value++)
        if (!(*value >= low && *value <= high))
            abort();
}

static void check_promises(const ibl_splats *splats)
{
    const float largest = 0x1.fffffep127f;
    for (uint32_t i = 0; i < splats->count; i++) {
        const float4 rotation = load4(splats->rotations[i]);
        check_within(&(float){dot3(rotation, rotation) + rotation[3] * rotation[3]}, 1, 0.999f,
                     1.001f);
        check_within(splats->scales[i], 3, 0, largest);
        check_within(splats->colors[i], 3, -largest, largest);
        check_within(&splats->colors[i][3], 1, 0, 1);
        for (int k = 0; k < 3; k++)
            check_within(&splats->positions[i][k], 1, splats->bounds.min[k], splats->bounds.max[k]);
    }
    check_within(splats->sh, (size_t)3 * splats->count * ibl_splats_sh_count(splats), -largest,
                 largest);
}

static ibl_status use(ibl_context *context, const ibl_scene *scene)
{
    static const ibl_view view = {{0, 0, 2}, {1, 0, 0}, {0, -1, 0}, {0, 0, -1}, 20,  20,
                                  0,         INFINITY,  false,      SIDE,       SIDE};
    static const float shear[16] = {[0] = 1, [4] = 0.5f, [5] = 1, [10] = -1, [15] = 1};
    float4 color[SIDE * SIDE] = {0};
    float depth[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        depth[i] = INFINITY;
    ibl_splats splats = *scene->nodes[0]->splats;
    check_promises(&splats);
    IBL_TRY(ibl_draw_splats(context, scene, &view, &(ibl_canvas){color, depth}));
    check_within(color, (size_t)4 * SIDE * SIDE, 0, 1e30f);
    return ibl_splats_transform(context, &splats, shear);
}

void exercise_splats(const void *bytes, size_t size)
{
    ibl_context *context = fuzz_context();
    ibl_scene *scene = NULL;
    fuzz_check_status(context, ibl_scene_from_bytes(context, bytes, size, NULL, &scene));
    if (scene && scene->splat_count && scene->splat_count <= MOST_USED)
        fuzz_check_status(context, use(context, scene));
    ibl_scene_destroy(context, scene);
    ibl_context_destroy(context);
}
