#include "render/camera.h"

#include "sphere/grid.h"

#define ORBIT_FOV 30.0f
#define EYE_FOV 50.0f
#define FILLED_FRACTION 0.86f /* of the picture, by an automatically framed scene */

static float to_radians(float degrees)
{
    return degrees * (IBL_PIF / 180);
}

static void aim(ibl_view *view, float4 forward, float4 up)
{
    view->forward = normalize_or(with_alpha(forward, 0), (float4){0, 0, -1, 0});
    view->right = normalize_or(cross3(view->forward, up), (float4){1, 0, 0, 0});
    view->down = cross3(view->forward, view->right);
}

static void set_field_of_view(ibl_view *view, float vertical)
{
    view->focal_x = view->focal_y = 0.5f * (float)view->height / tanf(0.5f * vertical);
}

/* The picture keeps square pixels, and shows at least what the camera does. */
static void use_camera(ibl_view *view, const ibl_scene_node *node)
{
    const ibl_scene_camera *camera = node->camera;
    view->origin = load3(node->world + 12);
    aim(view, -load3(node->world + 8), load3(node->world + 4));
    view->orthographic = camera->orthographic;
    view->near_plane = at_least(camera->near_plane, 0);
    view->far_plane = camera->far_plane > 0 ? camera->far_plane : INFINITY;
    const float half_height =
        camera->orthographic ? fabsf(camera->half_height) : tanf(0.5f * camera->vertical_fov);
    const float half_width =
        camera->orthographic ? fabsf(camera->half_width) : half_height * camera->aspect_ratio;
    view->focal_x = view->focal_y =
        0.5f / at_least(half_width / (float)view->width, half_height / (float)view->height);
}

/* Three quarters and a little from above, but a flat scene is seen face on. */
static void choose_orbit(const ibl_box *box, float orbit[2])
{
    const float flat = 0.22f;
    const float4 size = box->max - box->min;
    const bool faces_z = size[2] <= flat * at_most(size[0], size[1]);
    const bool faces_x = !faces_z && size[0] <= flat * at_most(size[1], size[2]);
    const bool faces_y = size[1] <= flat * at_most(size[0], size[2]);
    orbit[0] = faces_z ? 0 : faces_x ? 90 : 30;
    orbit[1] = faces_z || faces_x ? 0 : faces_y ? 40 : 15;
}

/* Each side of the frustum is pushed in until it touches the scene. Two opposite sides then fix
 * the eye along their axis and in depth; the pair that puts it further back decides. */
static void take_in(ibl_view *view, const ibl_world *world)
{
    const float4 middle = ibl_box_middle(&world->box), axes[2] = {view->right, view->down};
    const float slopes[2] = {FILLED_FRACTION * 0.5f * (float)view->width / view->focal_x,
                             FILLED_FRACTION * 0.5f * (float)view->height / view->focal_y};
    float4 sides[4];
    for (int i = 0; i < 4; i++)
        sides[i] = (i % 2 ? -axes[i / 2] : axes[i / 2]) - view->forward * slopes[i / 2];
    float4 reach = ibl_world_reach(world, sides);
    for (int i = 0; i < 4; i++)
        reach[i] = world->is_empty ? 1 : reach[i] - dot3(middle, sides[i]);
    float back = 0.55f * ibl_box_diagonal(&world->box);
    view->origin = middle;
    for (int i = 0; i < 2; i++) {
        view->origin += axes[i] * (0.5f * (reach[2 * i] - reach[2 * i + 1]));
        back = at_least(0.5f * (reach[2 * i] + reach[2 * i + 1]) / slopes[i], back);
    }
    view->origin -= view->forward * back;
}

static void use_orbit(ibl_view *view, const ibl_world *world, const ibl_framing *framing)
{
    float suited[2];
    choose_orbit(&world->box, suited);
    const float *orbit = framing->orbit ? framing->orbit : suited;
    const float yaw = to_radians(orbit[0]), pitch = to_radians(orbit[1]);
    const float4 level = {sinf(yaw), 0, cosf(yaw), 0}, up = {0, 1, 0, 0};
    aim(view, -(level * cosf(pitch) + up * sinf(pitch)), up * cosf(pitch) - level * sinf(pitch));
    set_field_of_view(view, to_radians(framing->fov ? framing->fov : ORBIT_FOV));
    take_in(view, world);
}

static void use_eye(ibl_view *view, const ibl_world *world, const ibl_framing *framing)
{
    const float4 target = framing->target ? load3(framing->target) : ibl_box_middle(&world->box);
    view->origin = load3(framing->eye);
    aim(view, target - view->origin, (float4){0, 1, 0, 0});
    set_field_of_view(view, to_radians(framing->fov ? framing->fov : EYE_FOV));
}

ibl_status ibl_frame_view(ibl_context *context, const ibl_scene *scene, const ibl_world *world,
                          const ibl_framing *framing, uint32_t width, uint32_t height,
                          ibl_view *view)
{
    *view = (ibl_view){.far_plane = INFINITY, .width = width, .height = height};
    const ibl_scene_node *camera = framing->camera;
    if (!camera && !framing->eye && !framing->orbit && !framing->fov)
        camera = scene->active_camera;
    if (camera && !camera->camera)
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "node \"%s\" has no camera", camera->name);
    if (camera)
        use_camera(view, camera);
    else if (framing->eye)
        use_eye(view, world, framing);
    else
        use_orbit(view, world, framing);
    if (framing->zoom)
        view->focal_x = view->focal_y *= framing->zoom;
    if (!(view->focal_y > 1e-12f && view->focal_y < 1e18f && length3(view->origin) < 1e17f &&
          isfinite(length3(view->forward))))
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "the camera's position or field of view is out of range");
    return IBL_OK;
}

ibl_view ibl_cube_face_view(float4 origin, uint32_t face, uint32_t size)
{
    const float(*axes)[3] = ibl_cube_axes[face];
    return (ibl_view){.origin = origin,
                      .right = load3(axes[0]),
                      .down = load3(axes[1]),
                      .forward = load3(axes[2]),
                      .focal_x = 0.5f * (float)size,
                      .focal_y = 0.5f * (float)size,
                      .far_plane = INFINITY,
                      .width = size,
                      .height = size};
}
