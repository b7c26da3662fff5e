/* Babylon's animation curves, and the model's tracks that they become. */
#ifndef IBL_SCENE_BABYLON_CURVES_H
#define IBL_SCENE_BABYLON_CURVES_H

#include "scene/babylon/babylon.h"

typedef enum ibl_curve_kind {
    IBL_CURVE_POSITION,
    IBL_CURVE_SCALING,
    IBL_CURVE_ANGLES,
    IBL_CURVE_QUATERNION,
    IBL_CURVE_MATRIX,
    IBL_CURVE_INFLUENCE
} ibl_curve_kind;

/* It drives `width` of a property's numbers, from the `first`, in the file's own frame. */
typedef struct ibl_curve {
    const ibl_babylon_target *target;
    ibl_curve_kind kind;
    uint32_t first, width, key_count;
    float *times, *values;
    size_t order; /* a later curve overrides an earlier one */
} ibl_curve;

/* Leaves `key_count` 0 if there are no keys, or no track could stand for the property. */
ibl_status ibl_babylon_read_curve(ibl_babylon *loader, const ibl_json *json,
                                  const ibl_babylon_target *target, ibl_curve *curve);

/* Joins curves of one target and kind into `track_count` tracks, which have no node yet. */
ibl_status ibl_babylon_join_curves(ibl_babylon *loader, const ibl_curve *curves, size_t count,
                                   ibl_track tracks[3], size_t *track_count);

#endif
