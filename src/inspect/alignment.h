/* Finds the mirror or quarter turns by which two environments differ. */
#ifndef IBL_INSPECT_ALIGNMENT_H
#define IBL_INSPECT_ALIGNMENT_H

#include "iblkit/inspect.h"

#define IBL_ALIGNMENT_SIZE 16
#define IBL_ALIGNMENT_TEXELS (6 * IBL_ALIGNMENT_SIZE * IBL_ALIGNMENT_SIZE)

/* Takes two RGBA32F cubes of IBL_ALIGNMENT_SIZE, tries all 48 symmetries of a cube, and fills in
 * the comparison's `misalignment`, `is_mirrored` and `frame`. */
void ibl_find_misalignment(const float *reference, const float *measured,
                           ibl_comparison *comparison);

#endif
