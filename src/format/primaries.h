/* Conversion from other RGB spaces to Rec. 709. */
#ifndef IBL_FORMAT_PRIMARIES_H
#define IBL_FORMAT_PRIMARIES_H

#include "base/rows.h"

typedef struct ibl_matrix {
    double m[3][3];
} ibl_matrix;

/* From the xy of red, green, blue and white. White is adapted to D65 by Bradford's method, unless
 * the channels are XYZ themselves. False if the points make no colour space. */
bool ibl_matrix_to_rec709(const float chromaticities[4][2], ibl_matrix *matrix);

/* To within what a file's rounded chromaticities leave. */
bool ibl_matrix_is_identity(const ibl_matrix *matrix);

/* Pixels that are not finite stay as they are. */
void ibl_convert_band(const ibl_matrix *matrix, const ibl_band *band);
void ibl_convert_rgba(const ibl_matrix *matrix, float *rgba, size_t count);

#endif
