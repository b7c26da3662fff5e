/* A file to measure or to show: a source, or baked levels and what they mean. */
#ifndef IBL_INSPECT_SUBJECT_H
#define IBL_INSPECT_SUBJECT_H

#include "iblkit/inspect.h"
#include "target/target.h"

typedef struct ibl_subject {
    char *path; /* for a bake's folder, of its specular file */
    const char *name;
    ibl_file_facts facts; /* zero for a pipe */
    const ibl_target_row *target;
    const ibl_output *output; /* if it has the name of one */
    bool is_baked;

    /* Set by ibl_subject_load. */
    ibl_texture levels; /* as ibl_decode_levels leaves them, each with its roughness */
    uint64_t replaced;
    ibl_lobe lobe;
    ibl_frame frame; /* that was undone */
    char rule[sizeof((ibl_comparison *)0)->rule];
} ibl_subject;

ibl_status ibl_check_meaning(ibl_context *context, const ibl_level_meaning *meaning);

/* Reads only headers. `target`, which may be 0, chooses among a folder's files. Free the subject
 * after a failure too. */
ibl_status ibl_subject_identify(ibl_context *context, const char *path, ibl_target target,
                                ibl_subject *subject);

/* A source becomes one level, reduced if it is huge. `layout` is as in ibl_environment_options. */
ibl_status ibl_subject_load(ibl_context *context, ibl_subject *subject,
                            const ibl_level_meaning *meaning, ibl_layout layout);

void ibl_subject_free(ibl_context *context, ibl_subject *subject);

#endif
