#ifndef IBL_INSPECT_COMPARE_H
#define IBL_INSPECT_COMPARE_H

#include "iblkit/inspect.h"

/* One or the other. */
typedef struct ibl_reference {
    const ibl_environment *source;
    const ibl_texture *levels; /* which the options' `environment` edits */
} ibl_reference;

/* Levels are as ibl_decode_levels leaves them. */
ibl_status ibl_compare_levels(ibl_context *context, const ibl_reference *reference,
                              const ibl_texture *measured, ibl_lobe lobe,
                              const ibl_compare_options *options, ibl_comparison *comparison);

#endif
