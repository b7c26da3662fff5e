#include "target/manifest.h"

#include "format/encode.h"
#include "target/json_writer.h"

#include <stdlib.h>

#define STANDARD_FRAME ((ibl_frame){{1, 2, 3}})

static const char *const lobe_names[] = {
    [IBL_LOBE_GGX] = "ggx", [IBL_LOBE_CHARLIE] = "charlie", [IBL_LOBE_LAMBERT] = "lambert"};

/* Along which axes lie a panorama's middle column, its top, and the column 3/4 of the way across.
 */
static void put_frame(ibl_json_writer *json, const char *key, ibl_frame frame)
{
    static const char *const names[] = {"-z", "-y", "-x", NULL, "+x", "+y", "+z"};
    const char *const *axis = names + 3;
    ibl_json_put(json, key, "{\"centre\": \"%s\", \"up\": \"%s\", \"right\": \"%s\"}",
                 axis[frame.axes[0]], axis[frame.axes[1]], axis[frame.axes[2]]);
}

static void put_direction(ibl_json_writer *json, const char *key, const float standard[3],
                          ibl_frame frame)
{
    float direction[3];
    for (int i = 0; i < 3; i++)
        direction[abs(frame.axes[i]) - 1] = frame.axes[i] < 0 ? -standard[i] : standard[i];
    ibl_json_put_floats(json, key, direction, 3);
}

/* In the standard frame if `target` is NULL. */
static void put_sun(ibl_json_writer *json, const ibl_plan *plan, const ibl_target_row *target)
{
    const ibl_sun *sun = plan->options.sun;
    if (!sun)
        return;
    const float *rgb = sun->irradiance;
    const float illuminance = 0.2126f * rgb[0] + 0.7152f * rgb[1] + 0.0722f * rgb[2];
    if (illuminance <= 0) {
        ibl_json_put(json, "sun", "null");
        return;
    }
    ibl_json_open(json, "sun", '{');
    put_direction(json, "direction", sun->direction,
                  target ? ibl_planned_frame(plan, target) : STANDARD_FRAME);
    if (target)
        put_direction(json, "world_direction", sun->direction, ibl_planned_world(plan, target));
    const float color[3] = {rgb[0] / illuminance, rgb[1] / illuminance, rgb[2] / illuminance};
    ibl_json_put_floats(json, "color", color, 3);
    ibl_json_put_float(json, "illuminance", illuminance);
    ibl_json_put_floats(json, "irradiance", rgb, 3);
    ibl_json_put_float(json, "angular_radius", sun->angular_radius);
    ibl_json_close(json, '}');
}

static void put_file(ibl_json_writer *json, const ibl_planned_file *file)
{
    const ibl_output *output = file->output;
    ibl_json_open(json, NULL, '{');
    ibl_json_put(json, "file", "\"%s\"", output->name);
    ibl_json_put(json, "role", "\"%s\"", output->role);
    if (output->kind != IBL_OUTPUT_THREE_LOADER) {
        ibl_json_put(json, "encoding", "\"%s\"",
                     file->encoding ? ibl_encoding_name(file->encoding) : "rgbe");
        const unsigned size = output->table ? output->table->size : file->levels[0]->grid.width;
        ibl_json_put(json, "size", "%u", size);
    }
    if (file->level_count) {
        float roughness[IBL_MAX_LEVELS];
        for (uint32_t i = 0; i < file->level_count; i++)
            roughness[i] = file->levels[i]->roughness;
        ibl_json_put(json, "lobe", "\"%s\"", lobe_names[output->lobe]);
        ibl_json_put_floats(json, "roughness", roughness, file->level_count);
    }
    ibl_json_close(json, '}');
}

static void put_target(ibl_json_writer *json, const ibl_plan *plan, const ibl_target_row *target)
{
    ibl_json_open(json, target->name, '{');
    put_frame(json, "frame", ibl_planned_frame(plan, target));
    put_frame(json, "world", ibl_planned_world(plan, target));
    put_sun(json, plan, target);
    ibl_sh sh = plan->sh;
    ibl_sh_into_frame(&sh, ibl_planned_frame(plan, target));
    ibl_json_put_sh(json, "sh", &sh);
    ibl_json_open(json, "files", '[');
    for (size_t i = 0; i < plan->file_count; i++)
        if (plan->files[i].target == target)
            put_file(json, &plan->files[i]);
    ibl_json_close(json, ']');
    ibl_json_close(json, '}');
}

ibl_status ibl_encode_manifest(ibl_context *context, const ibl_plan *plan,
                               const ibl_summary *summary, ibl_buffer *bytes)
{
    const ibl_bake_options *options = &plan->options;
    ibl_json_writer json = {.context = context};
    ibl_json_open(&json, NULL, '{');
    ibl_json_put(&json, "generator", "\"iblkit %s\"", ibl_version());
    if (options->position)
        ibl_json_put_floats(&json, "position", options->position, 3);
    put_frame(&json, "frame", STANDARD_FRAME);
    ibl_json_put_floats(&json, "mean", summary->mean, 3);
    ibl_json_put_sh(&json, "sh", &plan->sh);
    ibl_json_put_float(&json, "sh_window", plan->sh_window);
    put_sun(&json, plan, NULL);
    ibl_json_open(&json, "targets", '{');
    for (unsigned i = 0; i < IBL_TARGET_COUNT; i++)
        if (options->targets & 1U << i)
            put_target(&json, plan, &ibl_target_rows[i]);
    ibl_json_close(&json, '}');
    ibl_json_close(&json, '}');
    return ibl_json_finish(&json, bytes);
}
