#include "scene/babylon/curves.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LATEST_TIME 1e9f
/* Between two keys, angles get this many rotations for each radian, up to the most. */
#define TURNS_PER_RADIAN 8
#define MOST_TURNS 256

static const struct {
    const char *name;
    uint32_t width;
} properties[] = {
    [IBL_CURVE_POSITION] = {"position", 3}, [IBL_CURVE_SCALING] = {"scaling", 3},
    [IBL_CURVE_ANGLES] = {"rotation", 3},   [IBL_CURVE_QUATERNION] = {"rotationQuaternion", 4},
    [IBL_CURVE_MATRIX] = {"_matrix", 16},   [IBL_CURVE_INFLUENCE] = {"influence", 1}};

/* Such as "scaling" or "position.x". */
static bool read_property(const char *name, const ibl_babylon_target *target, ibl_curve *curve)
{
    for (size_t kind = 0; kind < IBL_COUNT(properties); kind++) {
        const size_t length = strlen(properties[kind].name);
        if (strncmp(name, properties[kind].name, length) != 0)
            continue;
        const char *rest = name + length;
        const bool is_axis = kind <= IBL_CURVE_ANGLES && rest[0] == '.' && rest[1] >= 'x' &&
                             rest[1] <= 'z' && !rest[2];
        if ((*rest && !is_axis) || (kind == IBL_CURVE_INFLUENCE) != (target->manager != NULL))
            continue;
        *curve = (ibl_curve){target->manager ? target->manager : target, kind,
                             .first = is_axis ? (uint32_t)(rest[1] - 'x') : target->slot,
                             .width = is_axis ? 1 : properties[kind].width};
        return true;
    }
    return false;
}

ibl_status ibl_babylon_read_curve(ibl_babylon *loader, const ibl_json *json,
                                  const ibl_babylon_target *target, ibl_curve *curve)
{
    *curve = (ibl_curve){0};
    const char *property = ibl_babylon_text(json, "property");
    const ibl_json keys = ibl_json_get(json, "keys");
    const size_t count = ibl_json_count(&keys);
    IBL_TRY(ibl_json_status(json));
    if (count == 0)
        return IBL_OK;
    if (!read_property(property, target, curve))
        return ibl_scene_warn(loader->builder, "animations of \"%.80s\" are left out", property);
    if (!(curve->times =
              ibl_scene_scratch(loader->builder, count, (1 + curve->width) * sizeof(float))))
        return IBL_ERROR_MEMORY;
    curve->values = curve->times + count;
    const float rate = ibl_json_float(json, "framePerSecond", 0);
    float time = -LATEST_TIME;
    IBL_JSON_EACH (key, &keys) {
        time = fmaxf(time, ibl_json_float(&key, "frame", 0) / (rate > 0 ? rate : 30));
        curve->times[key.index] = fminf(time, LATEST_TIME);
        ibl_babylon_vector(&key, "values", curve->values + key.index * curve->width, curve->width);
    }
    curve->key_count = (uint32_t)count;
    return ibl_json_status(json);
}

/* Keys in the scene's memory. */
typedef struct keys {
    size_t count, width;
    float *times, *values;
} keys;

static ibl_status alloc_keys(ibl_babylon *loader, size_t count, size_t width, keys *made)
{
    float *floats = ibl_scene_alloc_raw(loader->builder, count, (1 + width) * sizeof *floats);
    if (!floats)
        return IBL_ERROR_MEMORY;
    *made = (keys){count, width, floats, floats + count};
    return IBL_OK;
}

static int compare_times(const void *left, const void *right)
{
    const float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static ibl_status alloc_at_all_times(ibl_babylon *loader, const ibl_curve *curves, size_t count,
                                     size_t width, keys *joined)
{
    size_t total = 0, distinct = 0;
    for (size_t i = 0; i < count; i++)
        total += curves[i].key_count;
    float *times = ibl_scene_scratch(loader->builder, total, sizeof *times);
    if (!times)
        return IBL_ERROR_MEMORY;
    for (size_t i = 0, next = 0; i < count; next += curves[i++].key_count)
        memcpy(times + next, curves[i].times, curves[i].key_count * sizeof *times);
    qsort(times, total, sizeof *times, compare_times);
    for (size_t i = 0; i < total; i++)
        if (i == 0 || times[i] != times[distinct - 1])
            times[distinct++] = times[i];
    /* Each curve is then sampled at each of the times. */
    IBL_TRY(ibl_scene_spend(loader->builder, (uint64_t)distinct * count * sizeof(float)));
    IBL_TRY(alloc_keys(loader, distinct, width, joined));
    memcpy(joined->times, times, distinct * sizeof *times);
    return IBL_OK;
}

static void sample_into(const ibl_curve *curve, const keys *joined)
{
    for (size_t i = 0, key = 0; i < joined->count; i++) {
        const float time = joined->times[i];
        while (key + 1 < curve->key_count && curve->times[key + 1] <= time)
            key++;
        const bool is_between = key + 1 < curve->key_count && time > curve->times[key];
        const float t =
            is_between ? (time - curve->times[key]) / (curve->times[key + 1] - curve->times[key])
                       : 0;
        const float *from = curve->values + key * curve->width;
        const float *to = is_between ? from + curve->width : from;
        for (uint32_t c = 0; c < curve->width; c++)
            joined->values[i * joined->width + curve->first + c] = (1 - t) * from[c] + t * to[c];
    }
}

/* Numbers that no curve drives keep their value at rest. */
static ibl_status join(ibl_babylon *loader, const ibl_curve *curves, size_t count, keys *joined)
{
    const ibl_babylon_target *target = curves->target;
    const float one = curves->kind == IBL_CURVE_SCALING;
    float stored[16] = {one, one, one};
    const float *rest = stored;
    size_t width = properties[curves->kind].width;
    if (curves->kind == IBL_CURVE_INFLUENCE) {
        rest = target->bindings->node->rest_weights;
        width = target->bindings->node->mesh->target_count;
    } else if (curves->kind <= IBL_CURVE_ANGLES) {
        ibl_babylon_vector(&target->json, properties[curves->kind].name, stored, width);
    }
    IBL_TRY(alloc_at_all_times(loader, curves, count, width, joined));
    for (size_t i = 0; i < joined->count; i++)
        memcpy(joined->values + i * width, rest, width * sizeof *rest);
    for (size_t i = 0; i < count; i++)
        sample_into(&curves[i], joined);
    return IBL_OK;
}

static size_t turns_after(const keys *angles, size_t key)
{
    float change = 0;
    for (size_t c = 3 * key; key + 1 < angles->count && c < 3 * key + 3; c++)
        change += fabsf(angles->values[c + 3] - angles->values[c]);
    return (size_t)fminf(1 + change * TURNS_PER_RADIAN, MOST_TURNS);
}

/* Angles may go the long way round, or many times, which two quaternions cannot. */
static ibl_status convert_angles(ibl_babylon *loader, keys *joined)
{
    const keys angles = *joined;
    size_t count = 0;
    for (size_t key = 0; key < angles.count; key++)
        count += turns_after(&angles, key);
    IBL_TRY(alloc_keys(loader, count, 4, joined));
    for (size_t key = 0, made = 0; key < angles.count; key++)
        for (size_t turn = 0, turns = turns_after(&angles, key); turn < turns; turn++, made++) {
            const size_t next = key + (turn > 0);
            const float t = (float)turn / (float)turns, start = angles.times[key];
            float between[3];
            for (size_t c = 0; c < 3; c++)
                between[c] = (1 - t) * angles.values[3 * key + c] + t * angles.values[3 * next + c];
            joined->times[made] =
                fminf(start + t * (angles.times[next] - start), angles.times[next]);
            ibl_babylon_euler(between, joined->values + 4 * made);
        }
    return IBL_OK;
}

static ibl_status split_matrices(ibl_babylon *loader, const keys *matrices, ibl_track tracks[3])
{
    for (size_t i = 0; i < matrices->count; i++)
        ibl_babylon_convert_matrix(loader, matrices->values + 16 * i);
    return ibl_scene_split_matrix_keys(loader->builder, matrices->times, matrices->values,
                                       (uint32_t)matrices->count, tracks);
}

ibl_status ibl_babylon_join_curves(ibl_babylon *loader, const ibl_curve *curves, size_t count,
                                   ibl_track tracks[3], size_t *track_count)
{
    const ibl_curve_kind kind = curves->kind;
    keys joined;
    IBL_TRY(join(loader, curves, count, &joined));
    *track_count = kind == IBL_CURVE_MATRIX ? 3 : 1;
    if (kind == IBL_CURVE_MATRIX)
        return split_matrices(loader, &joined, tracks);
    if (kind == IBL_CURVE_ANGLES)
        IBL_TRY(convert_angles(loader, &joined));
    const ibl_animated_property property = kind == IBL_CURVE_POSITION    ? IBL_ANIMATED_TRANSLATION
                                           : kind == IBL_CURVE_SCALING   ? IBL_ANIMATED_SCALE
                                           : kind == IBL_CURVE_INFLUENCE ? IBL_ANIMATED_WEIGHTS
                                                                         : IBL_ANIMATED_ROTATION;
    for (size_t i = 0; i < joined.count; i++) {
        if (property == IBL_ANIMATED_TRANSLATION)
            joined.values[3 * i + 2] *= loader->z_sign;
        if (property == IBL_ANIMATED_ROTATION)
            ibl_babylon_convert_rotation(loader, joined.values + 4 * i);
    }
    tracks[0] = (ibl_track){.property = property,
                            .key_count = (uint32_t)joined.count,
                            .times = joined.times,
                            .values = joined.values};
    return IBL_OK;
}
