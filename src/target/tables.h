/* Split-sum tables as engines' files. */
#ifndef IBL_TARGET_TABLES_H
#define IBL_TARGET_TABLES_H

#include "target/target.h"

/* Integrates and encodes an output of kind IBL_OUTPUT_TABLE. */
ibl_status ibl_encode_table(ibl_context *context, const ibl_output *output, ibl_buffer *bytes);

/* What that gave when the library was built, by the file's name. The list ends with a NULL path,
 * and is empty in a cross build, which cannot run make_tables.c. */
extern const ibl_file ibl_prebuilt_tables[];

#endif
