/* Baking: from an environment to the files that engines load as they are. See docs/engines.md. */
#ifndef IBLKIT_BAKE_H
#define IBLKIT_BAKE_H

#include "file.h"
#include "filter.h"
#include "sun.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Bits, so that a set of targets is their sum. */
typedef enum ibl_target {
    IBL_TARGET_GLTF = 1 << 0,
    IBL_TARGET_FILAMENT = 1 << 1,
    IBL_TARGET_BABYLON = 1 << 2,
    IBL_TARGET_THREE = 1 << 3,       /* r187 and later */
    IBL_TARGET_THREE_ATLAS = 1 << 4, /* up to r186 */
    IBL_TARGET_BEVY = 1 << 5,
    IBL_TARGET_OPENGL = 1 << 6,
    IBL_TARGET_GLTF_EXT = 1 << 7, /* EXT_lights_image_based */
    IBL_TARGET_ALL = (1 << 8) - 1
} ibl_target;

/* The name that --for uses. NULL for anything but one target. */
IBL_API const char *ibl_target_name(ibl_target target);

/* The frame of the target's cubes and spherical harmonics. */
IBL_API ibl_frame ibl_target_frame(ibl_target target);

/* Whether the target's engine can load cubes in this encoding. */
IBL_API bool ibl_target_loads(ibl_target target, ibl_encoding encoding);

/* The perceptual roughness of each specular level that ibl_bake makes at this size. */
IBL_API ibl_status ibl_target_levels(ibl_context *context, ibl_target target, uint32_t size,
                                     float roughness[IBL_MAX_LEVELS], uint32_t *count);

#define IBL_MIN_BAKE_SIZE 16
#define IBL_MAX_BAKE_SIZE 4096

/* Zero selects the default for every field. */
typedef struct ibl_bake_options {
    uint32_t targets;      /* a sum of ibl_target; default IBL_TARGET_GLTF */
    uint32_t size;         /* of a face of level 0, a power of two; default 256 */
    ibl_encoding encoding; /* of the cubes of each target that loads it; refused if none does */
    bool webp;             /* Babylon: WebP faces in the .env */
    bool dds;              /* Babylon: a prefiltered .dds as well */
    bool unwindowed_sh;    /* leaves out ibl_sh_window */
    /* For the manifest, as ibl_extract_sun gave it; all zero is written as null. May be NULL. */
    const ibl_sun *sun;
    /* If not NULL, the environment is a probe at this xyz. Its cubes then line up with the level in
     * each engine, and not with the way that the engine shows a panorama. */
    const float *position;
    bool in_babylon_level; /* the probe's level is a .babylon file */
} ibl_bake_options;

/* Whether ibl_bake would take the options, to refuse them before any long work. */
IBL_API ibl_status ibl_check_bake(ibl_context *context, const ibl_bake_options *options);

typedef struct ibl_baked {
    ibl_file *files; /* each path is a bare name; the last is manifest.json */
    size_t file_count;
    ibl_summary summary; /* of the environment */
} ibl_baked;

/* Bakes to files in memory. All targets share one read of the environment and one light tree.
 * `options` may be NULL, here and below. */
IBL_API ibl_status ibl_bake(ibl_context *context, const ibl_environment *environment,
                            const ibl_bake_options *options, ibl_baked *baked);

/* A zeroed result may be freed. */
IBL_API void ibl_baked_free(ibl_context *context, ibl_baked *baked);

/* Bakes, and writes as ibl_write_files does. `summary` may be NULL. */
IBL_API ibl_status ibl_bake_to_folder(ibl_context *context, const ibl_environment *environment,
                                      const ibl_bake_options *options, const char *folder,
                                      ibl_inputs inputs, ibl_summary *summary);

/* The split-sum table as the target's shaders read it: a flat RGBA32F texture with their channels,
 * axes and masking term. A size of 0 is the target's usual one. */
IBL_API ibl_status ibl_target_lut(ibl_context *context, ibl_target target, uint32_t size,
                                  ibl_texture *texture);

/* Saves that table as ibl_texture_save does, but a PNG holds it as the target expects: as RGBD for
 * Babylon, and otherwise as linear bytes. `encoding` may be IBL_ENCODING_DEFAULT. */
IBL_API ibl_status ibl_target_save_lut(ibl_context *context, ibl_target target, uint32_t size,
                                       ibl_encoding encoding, const char *path);

#ifdef __cplusplus
}
#endif

#endif
