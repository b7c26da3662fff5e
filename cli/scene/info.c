#include "iblkit/splats.h"
#include "scene_commands.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

typedef struct settings {
    staging_settings staging;
    bool json;
} settings;

static json_t *json_of_bounds(const ibl_bounds *bounds)
{
    if (bounds->min[0] > bounds->max[0])
        return json_null();
    return json_pack("{so so}", "min", cli_json_floats(bounds->min, 3), "max",
                     cli_json_floats(bounds->max, 3));
}

static json_t *json_of_names(const char *const *names, uint32_t count)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(list, json_string(names[i]));
    return list;
}

static json_t *json_of_animations(const ibl_scene *scene)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < scene->animation_count; i++) {
        const ibl_animation *animation = scene->animations[i];
        json_array_append_new(list, json_pack("{ss sf sf}", "name", animation->name, "start",
                                              animation->start, "end", animation->end));
    }
    return list;
}

static json_t *json_of_cameras(const ibl_scene *scene)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const ibl_scene_node *node = scene->nodes[i];
        if (node->camera)
            json_array_append_new(
                list, json_string(*node->camera->name ? node->camera->name : node->name));
    }
    return list;
}

/* NULL without splats. */
static json_t *json_of_sh_degree(const ibl_scene *scene)
{
    int degree = -1;
    for (uint32_t i = 0; i < scene->node_count; i++)
        if (scene->nodes[i]->splats && (int)scene->nodes[i]->splats->sh_degree > degree)
            degree = (int)scene->nodes[i]->splats->sh_degree;
    return degree < 0 ? NULL : json_integer(degree);
}

static json_t *describe(const ibl_scene *scene)
{
    const ibl_scene_metadata *metadata = &scene->metadata;
    json_t *sh_degree = json_of_sh_degree(scene);
    /* clang-format off */
    return json_pack("{ss ss ss* ss* sI sI so* so sI sI sI sI sI sI sb so so so so so}",
        "kind", sh_degree && scene->mesh_count == 0 ? "splats" : "scene",
        "format", metadata->format,
        "generator", metadata->generator,
        "copyright", metadata->copyright,
        "triangles", (json_int_t)scene->triangle_count,
        "splats", (json_int_t)scene->splat_count,
        "sh_degree", sh_degree,
        "bounds", json_of_bounds(&scene->bounds),
        "nodes", (json_int_t)scene->node_count,
        "meshes", (json_int_t)scene->mesh_count,
        "materials", (json_int_t)scene->material_count,
        "images", (json_int_t)scene->image_count,
        "lights", (json_int_t)scene->light_count,
        "skins", (json_int_t)scene->skin_count,
        "environment", scene->environment != NULL,
        "scenes", json_of_names(metadata->scene_names, metadata->scene_count),
        "cameras", json_of_cameras(scene),
        "animations", json_of_animations(scene),
        "variants", json_of_names(scene->variants, scene->variant_count),
        "warnings", json_of_names(scene->warnings, scene->warning_count));
    /* clang-format on */
}

static bool is_worth_a_line(const char *key, const json_t *value)
{
    if (json_is_array(value))
        return strcmp(key, "warnings") != 0 && /* which are notes already */
               json_array_size(value) > (strcmp(key, "scenes") == 0 ? 1 : 0);
    return json_is_integer(value) ? json_integer_value(value) > 0
                                  : !json_is_false(value) && !json_is_null(value);
}

/* The same facts, one to a line. A file's own text must not steer the terminal. */
static cli_exit print_text(json_t *facts)
{
    const char *key;
    json_t *value;
    json_object_foreach(facts, key, value)
    {
        if (!is_worth_a_line(key, value))
            continue;
        printf("%-11s", key);
        if (json_is_string(value)) {
            for (const char *c = json_string_value(value); *c; c++)
                putchar(iscntrl((unsigned char)*c) ? '?' : *c);
        } else if (json_is_true(value)) {
            printf(" yes");
        } else {
            json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(5));
        }
        putchar('\n');
    }
    json_decref(facts);
    return CLI_OK;
}

static cli_exit run(const cli_call *call, void *parsed)
{
    const settings *given = parsed;
    staging opened;
    cli_exit result = open_staging(call, &given->staging, &opened);
    if (result == CLI_OK) {
        json_t *facts = describe(opened.scene);
        result = given->json || !facts ? cli_print_json(facts) : print_text(facts);
    }
    close_staging(call, &opened);
    return result;
}

static const cli_option options[] = {
    {"json", NULL, "print JSON", cli_parse_switch, .offset = offsetof(settings, json)},
    SCENE_FILE_OPTIONS(settings),
    {0},
};

const cli_command scene_info_command = {
    .name = "info",
    .summary = "describe a scene or splats",
    .usage = "FILE",
    .description = "Prints a scene's counts and bounds, and the names that other options take.",
    .examples = {"model.glb --json"},
    .min_operands = 1,
    .max_operands = 1,
    .shared_options = CLI_ENVIRONMENT_OPTIONS | CLI_THREAD_OPTIONS,
    .options = options,
    .settings_size = sizeof(settings),
    .defaults = &(const settings){.staging.time = NAN},
    .run = run,
};
