/* glTF animations, with KHR_animation_pointer where it points at a node's transform or weights. */
#include "scene/gltf/gltf.h"

#include <stdlib.h>
#include <string.h>

/* In the order of ibl_animated_property. */
static const char *const properties[] = {"translation", "rotation", "scale", "weights"};

static bool find_property(const char *name, ibl_track *track)
{
    for (size_t i = 0; i < IBL_COUNT(properties); i++)
        if (strcmp(name, properties[i]) == 0) {
            track->property = (ibl_animated_property)i;
            return true;
        }
    return false;
}

/* False unless it has the form "/nodes/N/PROPERTY". */
static bool follow_pointer(ibl_gltf *gltf, const ibl_json *pointer, ibl_track *track)
{
    const char prefix[] = "/nodes/", *text = ibl_json_string(pointer, NULL, "");
    if (strncmp(text, prefix, sizeof prefix - 1) != 0)
        return false;
    const char *number = text + sizeof prefix - 1, *end = number + strspn(number, "0123456789");
    if (end == number || *end != '/' || !find_property(end + 1, track))
        return false;
    const ibl_gltf_table *nodes = &gltf->tables[IBL_GLTF_NODES];
    const unsigned long long index = strtoull(number, NULL, 10);
    if (index < nodes->count)
        track->node = nodes->entries[index].loaded;
    else
        (void)ibl_json_fail(pointer, IBL_ERROR_MALFORMED,
                            "node %llu is out of range: nodes has %u items", index, nodes->count);
    return true;
}

/* Leaves the track's node NULL if there is nothing in this scene to animate. */
static void read_target(ibl_gltf *gltf, const ibl_json *channel, ibl_track *track)
{
    const ibl_json target = ibl_json_require(channel, "target");
    const ibl_json path = ibl_json_require(&target, "path");
    IBL_GLTF_EXTENSION(extension, &target, "KHR_animation_pointer");
    const ibl_json pointer = ibl_json_get(&extension, "pointer");
    const char *name = ibl_json_string(&path, NULL, "");
    if (find_property(name, track))
        track->node = ibl_gltf_follow(gltf, IBL_GLTF_NODES, &target, "node", NULL);
    else if (!follow_pointer(gltf, &pointer, track))
        (void)ibl_json_name_failure(&target, ibl_scene_warn(gltf->builder, "%.200s is not animated",
                                                            ibl_json_string(&pointer, NULL, name)));
    if (track->node && track->property == IBL_ANIMATED_WEIGHTS && !track->node->rest_weights)
        track->node = NULL;
}

static void read_keys(ibl_gltf *gltf, const ibl_json *sampler, ibl_track *track)
{
    static const char *const interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    static const uint32_t components[] = {3, 4, 3, 1};
    track->interpolation =
        (ibl_interpolation)ibl_json_choice(sampler, "interpolation", interpolations, 0);
    uint32_t value_count = 0;
    track->times = ibl_gltf_times_at(gltf, sampler, "input", &track->key_count);
    track->values =
        ibl_gltf_floats_at(gltf, sampler, "output", components[track->property], &value_count);

    uint64_t needed = track->key_count;
    if (track->interpolation == IBL_INTERPOLATION_CUBIC)
        needed *= 3;
    if (track->property == IBL_ANIMATED_WEIGHTS)
        needed *= track->node->mesh->target_count;
    if (!needed || value_count < needed)
        (void)ibl_json_fail(sampler, IBL_ERROR_MALFORMED, "has %u keys and %u values, not %llu",
                            track->key_count, value_count, (unsigned long long)needed);
}

static void read_tracks(ibl_gltf *gltf, const ibl_json *item, ibl_animation *animation)
{
    const ibl_json channels = ibl_json_get(item, "channels");
    ibl_track *tracks = ibl_gltf_alloc(gltf, ibl_json_count(&channels), sizeof *tracks);
    animation->tracks = tracks;
    ibl_gltf_table samplers;
    ibl_gltf_table_fill(gltf, ibl_json_get(item, "samplers"), &samplers);
    IBL_JSON_EACH (channel, &channels) {
        const ibl_json index = ibl_json_require(&channel, "sampler");
        const ibl_json sampler =
            ibl_gltf_item(&samplers, ibl_gltf_table_index(&samplers, &index, NULL));
        ibl_track track = {0};
        read_target(gltf, &channel, &track);
        if (!track.node)
            continue;
        read_keys(gltf, &sampler, &track);
        tracks[animation->track_count++] = track;
    }
    ibl_free(gltf->builder->context, samplers.entries);
}

void ibl_gltf_load_animations(ibl_gltf *gltf)
{
    const ibl_json animations = ibl_json_get(&gltf->root, "animations");
    IBL_JSON_EACH (item, &animations) {
        ibl_animation *animation =
            ibl_gltf_allocated(gltf, ibl_scene_add_animation(gltf->builder, ibl_gltf_name(&item)));
        if (animation)
            read_tracks(gltf, &item, animation);
    }
}
