/* Light probes: the light at points within a scene, path-traced and baked. In libiblkit-scene. */
#ifndef IBLKIT_PROBE_H
#define IBLKIT_PROBE_H

#include "bake.h"
#include "render.h"

#ifdef __cplusplus
extern "C" {
#endif

#define IBL_MAX_PROBES 1000000

/* All in the scene's frame, whatever the targets. */
typedef struct ibl_probe {
    float position[3];
    ibl_bounds box; /* the room around it, for parallax correction */
    ibl_sh sh;
    bool inside; /* it is buried in geometry, so its light is of no use */
} ibl_probe;

/* A scene made ready to capture any number of probes in. */
typedef struct ibl_probe_rig ibl_probe_rig;

/* Takes the scene as it is posed, and decodes its images. A NULL `environment` is the scene's own,
 * or else darkness. Both must outlive the rig, unchanged. `size` is that of a face, by default 256.
 * `samples` is the paths for each texel: by default 2048 / size, but from 8 to 64. */
IBL_API ibl_status ibl_probe_rig_create(ibl_context *context, ibl_scene *scene,
                                        const ibl_environment *environment, uint32_t size,
                                        uint32_t samples, ibl_probe_rig **rig);
IBL_API void ibl_probe_rig_destroy(ibl_context *context, ibl_probe_rig *rig);

/* Makes a denoised RGBA32F cube, and a probe whose SH are not windowed. Both depend on nothing
 * but the rig's arguments and the position. */
IBL_API ibl_status ibl_capture_probe(ibl_context *context, const ibl_probe_rig *rig,
                                     const float position[3], ibl_probe *probe, ibl_texture *cube);

/* Fills `positions` with xyz of the centres of counts[0] * counts[1] * counts[2] equal cells. X
 * runs fastest, then Y. */
IBL_API void ibl_probe_grid(const ibl_bounds *bounds, const uint32_t counts[3], float *positions);

/* Zero selects the default for every field but the first two. */
typedef struct ibl_probe_job {
    const float *positions; /* xyz of each */
    uint32_t count;
    uint32_t samples;
    ibl_bake_options bake; /* its size is also that of the capture */
    /* With a shard_count of N, only probes shard_index, shard_index + N, ... are made. */
    uint32_t shard_index, shard_count;
    ibl_inputs inputs;
} ibl_probe_job;

typedef struct ibl_probe_report {
    uint32_t made, inside;
    bool wrote_manifest;
    ibl_summary environment;
} ibl_probe_report;

/* Captures each probe and bakes it into FOLDER/probe_NNNN, beside a probe.json that describes it.
 * Once the folder holds all the job's probes, from whichever shards, it gets their manifest.json.
 * `report` may be NULL. */
IBL_API ibl_status ibl_bake_probes(ibl_context *context, ibl_scene *scene,
                                   const ibl_environment *environment, const ibl_probe_job *job,
                                   const char *folder, ibl_probe_report *report);

/* Only writes the manifest, of shards that ran apart and were then copied into one folder. */
IBL_API ibl_status ibl_merge_probes(ibl_context *context, const ibl_probe_job *job,
                                    const char *folder);

typedef struct ibl_probe_set {
    ibl_probe *probes;
    uint32_t count;
} ibl_probe_set;

/* Reads the manifest.json of a probe job. */
IBL_API ibl_status ibl_probe_set_open(ibl_context *context, const char *path, ibl_probe_set *set);

/* A zeroed set may be freed. */
IBL_API void ibl_probe_set_free(ibl_context *context, ibl_probe_set *set);

#define IBL_MAX_BLENDED_PROBES 8

typedef struct ibl_probe_blend {
    uint32_t count; /* 0 if no probe is of use */
    uint32_t indices[IBL_MAX_BLENDED_PROBES];
    float weights[IBL_MAX_BLENDED_PROBES]; /* largest first; they sum to 1 */
    ibl_sh sh;
} ibl_probe_blend;

/* Weighs the nearest probes at a point, favouring those whose box holds it and leaving out those
 * inside geometry. The result is a probe's own at its position, and changes smoothly between. */
IBL_API ibl_probe_blend ibl_blend_probes(const ibl_probe_set *set, const float point[3]);

#ifdef __cplusplus
}
#endif

#endif
