/* What sweeps and fuzzers do with a scene of any format. */
#ifndef TESTS_SCENE_EXERCISE_H
#define TESTS_SCENE_EXERCISE_H

#include "iblkit/scene.h"

/* Loads the bytes, uses every part of the scene, and frees it. Returns the first failure, and
 * aborts if the scene breaks a promise of scene.h. */
ibl_status exercise_scene(ibl_context *context, const void *bytes, size_t size,
                          const ibl_scene_options *options);

#endif
