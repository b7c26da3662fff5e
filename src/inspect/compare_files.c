/* Decides which of two files is the reference, and opens both. */
#include "inspect/compare.h"
#include "inspect/subject.h"

#include <string.h>

/* The higher, the likelier that the other side was made from this one. */
static int seniority(const ibl_subject *subject)
{
    const bool is_pipe = subject->facts.container == IBL_CONTAINER_UNKNOWN;
    return subject->is_baked ? 0 : is_pipe || subject->facts.layout == IBL_LAYOUT_PANORAMA ? 2 : 1;
}

static ibl_status measure_subject(ibl_context *context, const ibl_reference *reference,
                                  ibl_subject *measured, const ibl_compare_options *options,
                                  ibl_comparison *comparison)
{
    IBL_TRY(ibl_subject_load(context, measured, &options->meaning, IBL_LAYOUT_AUTO));
    IBL_TRY(ibl_compare_levels(context, reference, &measured->levels, measured->lobe, options,
                               comparison));
    memcpy(comparison->rule, measured->rule, sizeof comparison->rule);
    comparison->replaced = measured->replaced;
    return IBL_OK;
}

static ibl_status compare_subjects(ibl_context *context, ibl_subject *reference,
                                   ibl_subject *measured, const ibl_compare_options *options,
                                   ibl_comparison *comparison)
{
    ibl_environment *source = NULL;
    if (reference->is_baked)
        IBL_TRY(ibl_subject_load(context, reference, &(ibl_level_meaning){0}, IBL_LAYOUT_AUTO));
    else
        IBL_TRY(ibl_environment_open(context, reference->path, &options->environment, &source));
    const ibl_reference against = {source, source ? NULL : &reference->levels};
    const ibl_status status = measure_subject(context, &against, measured, options, comparison);
    ibl_environment_destroy(context, source);
    return status;
}

ibl_status ibl_compare_file(ibl_context *context, const ibl_environment *source, const char *path,
                            const ibl_compare_options *options, ibl_comparison *comparison)
{
    const ibl_compare_options given = options ? *options : (ibl_compare_options){0};
    *comparison = (ibl_comparison){0};
    IBL_TRY(ibl_check_meaning(context, &given.meaning));
    ibl_subject measured;
    ibl_status status = ibl_subject_identify(context, path, given.meaning.target, &measured);
    if (status == IBL_OK)
        status = measure_subject(context, &(ibl_reference){.source = source}, &measured, &given,
                                 comparison);
    ibl_subject_free(context, &measured);
    return status;
}

ibl_status ibl_compare_files(ibl_context *context, const char *first, const char *second,
                             const ibl_compare_options *options, ibl_comparison *comparison)
{
    const ibl_compare_options given = options ? *options : (ibl_compare_options){0};
    *comparison = (ibl_comparison){0};
    IBL_TRY(ibl_check_meaning(context, &given.meaning));
    ibl_subject sides[2] = {0};
    ibl_status status = ibl_subject_identify(context, first, given.meaning.target, &sides[0]);
    if (status == IBL_OK)
        status = ibl_subject_identify(context, second, given.meaning.target, &sides[1]);
    if (status == IBL_OK) {
        const bool swap = seniority(&sides[1]) > seniority(&sides[0]);
        status = compare_subjects(context, &sides[swap], &sides[!swap], &given, comparison);
        comparison->is_swapped = swap;
    }
    ibl_subject_free(context, &sides[0]);
    ibl_subject_free(context, &sides[1]);
    return status;
}
