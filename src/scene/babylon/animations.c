/* Animations: one of the curves that objects carry themselves, and one for each group. */
#include "scene/babylon/curves.h"

#include <stdlib.h>
#include <string.h>

typedef struct clip {
    ibl_babylon *loader;
    ibl_curve *curves;
    ibl_track *tracks;
    size_t curve_count, curve_capacity, track_count, track_capacity;
} clip;

ibl_status ibl_babylon_add_target(ibl_babylon *loader, ibl_babylon_index *index,
                                  const ibl_json *json, ibl_babylon_target *target)
{
    if (json->type != IBL_JSON_OBJECT)
        return ibl_json_fail(json, IBL_ERROR_MALFORMED, "must be an object");
    *target = (ibl_babylon_target){.json = *json, .older = loader->targets};
    loader->targets = target;
    return ibl_babylon_index_add(loader, index, json, target);
}

ibl_status ibl_babylon_bind(ibl_babylon *loader, ibl_babylon_target *target, ibl_scene_node *node)
{
    const ibl_babylon_binding binding = {node, target->bindings};
    target->bindings = ibl_scene_copy(loader->builder, &binding, sizeof binding);
    return target->bindings ? IBL_OK : IBL_ERROR_MEMORY;
}

static ibl_status add_curve(clip *c, const ibl_json *json, const ibl_babylon_target *target)
{
    if (!target || !(target->manager ? target->manager : target)->bindings)
        return IBL_OK;
    ibl_curve curve;
    IBL_TRY(ibl_babylon_read_curve(c->loader, json, target, &curve));
    if (curve.key_count == 0)
        return IBL_OK;
    ibl_curve *curves = ibl_grow(c->loader->context, c->curves, &c->curve_capacity,
                                 c->curve_count + 1, sizeof curve);
    if (!curves)
        return IBL_ERROR_MEMORY;
    c->curves = curves;
    curve.order = c->curve_count;
    curves[c->curve_count++] = curve;
    return IBL_OK;
}

static int compare_curves(const void *left, const void *right)
{
    const ibl_curve *a = left, *b = right;
    const size_t first[] = {a->target->bindings->node->index, a->kind, a->order};
    const size_t second[] = {b->target->bindings->node->index, b->kind, b->order};
    for (size_t i = 0; i < IBL_COUNT(first); i++)
        if (first[i] != second[i])
            return first[i] < second[i] ? -1 : 1;
    return 0;
}

/* For curves of one target and kind. */
static ibl_status add_tracks(clip *c, const ibl_curve *curves, size_t count)
{
    ibl_track made[3];
    size_t made_count = 0;
    IBL_TRY(ibl_babylon_join_curves(c->loader, curves, count, made, &made_count));
    if (curves->target->has_pivot)
        IBL_TRY(ibl_scene_warn(c->loader->builder, "nodes lose their pivots while they move"));
    for (const ibl_babylon_binding *bound = curves->target->bindings; bound; bound = bound->older) {
        IBL_TRY(ibl_scene_spend(c->loader->builder, made_count * sizeof *made));
        ibl_track *tracks = ibl_grow(c->loader->context, c->tracks, &c->track_capacity,
                                     c->track_count + made_count, sizeof *tracks);
        if (!tracks)
            return IBL_ERROR_MEMORY;
        c->tracks = tracks;
        for (size_t i = 0; i < made_count; i++) {
            made[i].node = bound->node;
            tracks[c->track_count++] = made[i];
        }
    }
    return IBL_OK;
}

/* Empties the clip into a new animation, if it has any curves. */
static ibl_status finish_clip(clip *c, const char *name)
{
    if (c->curve_count == 0)
        return IBL_OK;
    const ibl_curve *curves = c->curves;
    qsort(c->curves, c->curve_count, sizeof *curves, compare_curves);
    for (size_t first = 0, end = 0; first < c->curve_count; first = end) {
        while (end < c->curve_count && curves[end].target == curves[first].target &&
               curves[end].kind == curves[first].kind)
            end++;
        IBL_TRY(add_tracks(c, curves + first, end - first));
    }
    ibl_animation *animation = ibl_scene_add_animation(c->loader->builder, name);
    if (!animation || !(animation->tracks = ibl_scene_copy(c->loader->builder, c->tracks,
                                                           c->track_count * sizeof *c->tracks)))
        return IBL_ERROR_MEMORY;
    animation->track_count = (uint32_t)c->track_count;
    c->curve_count = c->track_count = 0;
    return IBL_OK;
}

static ibl_status read_own_curves(clip *c)
{
    for (const ibl_babylon_target *target = c->loader->targets; target; target = target->older) {
        const ibl_json list = ibl_json_get(&target->json, "animations");
        const ibl_json of_a_bone = ibl_json_get(&target->json, "animation");
        IBL_JSON_EACH (item, &list)
            IBL_TRY(add_curve(c, &item, target));
        IBL_TRY(add_curve(c, &of_a_bone, target));
    }
    return finish_clip(c, "default");
}

static const ibl_babylon_target *find_target(const ibl_babylon *loader, const ibl_json *json,
                                             const ibl_json *curve)
{
    /* Exporters may give a bone or a morph target the id of a node. */
    const char *property = ibl_babylon_text(curve, "property");
    const bool deforms = strcmp(property, "_matrix") == 0 || strcmp(property, "influence") == 0;
    const ibl_babylon_index *indices[] = {deforms ? &loader->deformers : &loader->nodes,
                                          deforms ? &loader->nodes : &loader->deformers};
    const ibl_babylon_target *found = NULL;
    for (int i = 0; i < 4 && !found; i++)
        found = ibl_babylon_find(indices[i % 2], json, i < 2 ? "targetUniqueId" : "targetId");
    return found;
}

static ibl_status read_groups(clip *c)
{
    const ibl_json groups = ibl_json_get(&c->loader->root, "animationGroups");
    IBL_JSON_EACH (group, &groups) {
        const ibl_json list = ibl_json_get(&group, "targetedAnimations");
        IBL_JSON_EACH (item, &list) {
            const ibl_json curve = ibl_json_get(&item, "animation");
            IBL_TRY(add_curve(c, &curve, find_target(c->loader, &item, &curve)));
        }
        IBL_TRY(finish_clip(c, ibl_babylon_text(&group, "name")));
    }
    return ibl_json_status(&groups);
}

ibl_status ibl_babylon_load_animations(ibl_babylon *loader)
{
    ibl_babylon_index_sort(&loader->deformers);
    clip c = {.loader = loader};
    ibl_status status = read_own_curves(&c);
    if (status == IBL_OK)
        status = read_groups(&c);
    ibl_free(loader->context, c.curves);
    ibl_free(loader->context, c.tracks);
    return status;
}
