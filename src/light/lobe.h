/* How one level is to be filtered: decided once, on the host, for every back end. */
#ifndef IBL_LIGHT_LOBE_H
#define IBL_LIGHT_LOBE_H

#include "light/levels.h"

typedef struct ibl_lobe_plan {
    bool is_charlie;     /* else GGX, of which Lambert is the widest */
    float sharpness;     /* the parameter of the shape in lobe_formulas.h */
    float scale;         /* 1 / the integral of K over the sphere */
    float horizon_slope; /* of scale * K, at c = 0 */
    float width;         /* radians over which K changes by its own size, where that is fastest */
    bool is_averaged;    /* over each texel, because the lobe is narrower than one */
    float mirror_part;   /* of the result, taken from the unfiltered level; see lobe.c */
} ibl_lobe_plan;

static inline bool ibl_is_unfiltered(const ibl_level_request *request)
{
    return request->lobe != IBL_LOBE_LAMBERT && request->roughness <= 0;
}

/* For a request that is not unfiltered. */
ibl_lobe_plan ibl_plan_lobe(const ibl_level_request *request);

/* Levels for one of the CPU's methods, once the source has been scanned. */
typedef struct ibl_filter_job {
    const ibl_environment *environment;
    const ibl_summary *summary;
    /* The narrowest first. Those with a mirror part hold the unfiltered level. */
    const ibl_level_request *requests;
    const ibl_lobe_plan *lobes;
    size_t count;
    float from, to; /* its part of the progress of "filtering" */
} ibl_filter_job;

/* The progress once `part` of the job is done. */
static inline float ibl_job_progress(const ibl_filter_job *job, float part)
{
    return part < 1 ? job->from + part * (job->to - job->from) : job->to;
}

#endif
