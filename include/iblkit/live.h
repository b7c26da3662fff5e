/* Lighting that changes while a program runs. See docs/live.md. */
#ifndef IBLKIT_LIVE_H
#define IBLKIT_LIVE_H

#include "filter.h"
#include "sky.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Filters its latest source on a thread of its own. Every function but ibl_live_create may be
 * called from any thread, and only ibl_live_wait and ibl_live_destroy wait for that thread. */
typedef struct ibl_live ibl_live;

/* Zero selects the default for every field. */
typedef struct ibl_live_options {
    ibl_filter_options filter;
    bool unwindowed_sh; /* leaves out ibl_sh_window */
} ibl_live_options;

/* The levels and the harmonics of one update. It never changes once it is published. */
typedef struct ibl_live_frame {
    uint64_t revision;   /* of the update; 0 for the black frame that comes first */
    ibl_texture texture; /* RGBA32F */
    ibl_sh sh;
} ibl_live_frame;

/* The handle works in a context of its own, with the same options as `context`: its device,
 * threads, allocator, scheduler and progress callback. `options` is copied, and may be NULL. */
IBL_API ibl_status ibl_live_create(ibl_context *context, const ibl_live_options *options,
                                   ibl_live **live);

/* Cancels the work in hand, and returns once it has stopped and every ibl_live_wait has ended.
 * Frames that are still held stay valid. Not to be called from the handle's own callbacks. */
IBL_API void ibl_live_destroy(ibl_live *live);

/* Each update copies its arguments and returns at once, with a rising number in *revision.
 * `options` and `revision` may be NULL. A refused update changes nothing; for a sky,
 * ibl_check_sky gives the reason in words. */
IBL_API ibl_status ibl_live_set_sky(ibl_live *live, const ibl_sky *sky,
                                    const ibl_environment_options *options, uint64_t *revision);

/* A cube, a panorama or an octahedral map of size N, as tightly packed floats of 3 or 4 channels,
 * top row first. The pixels are copied too. */
IBL_API ibl_status ibl_live_set_pixels(ibl_live *live, ibl_layout layout, const float *pixels,
                                       uint32_t size, uint32_t channels,
                                       const ibl_environment_options *options, uint64_t *revision);

/* Takes the environment, which must come from a context with the handle's allocator. Whatever it
 * borrows must last until ibl_live_wait would return for this update. */
IBL_API ibl_status ibl_live_set_environment(ibl_live *live, ibl_environment *environment,
                                            uint64_t *revision);

/* Waits until the handle is done with an update, and returns
 *   IBL_OK          if it is the published frame;
 *   IBL_SUPERSEDED  if a later update has taken its place, before or after it was published;
 *   IBL_CANCELLED   if the handle is being destroyed, or the progress callback said so;
 *   its error       if it failed, which leaves the frame before it published.
 * `context` is the calling thread's, and only receives the message; it may be NULL. */
IBL_API ibl_status ibl_live_wait(ibl_context *context, ibl_live *live, uint64_t revision);

/* The latest published frame, valid until it is released. Never NULL. */
IBL_API const ibl_live_frame *ibl_live_acquire(ibl_live *live);
IBL_API void ibl_live_release(const ibl_live_frame *frame);

#ifdef __cplusplus
}
#endif

#endif
