/* Filling a large new file faster than one write() does. */
#ifndef IBL_FORMAT_LARGE_WRITE_H
#define IBL_FORMAT_LARGE_WRITE_H

#include "base/context.h"
#include "iblkit/file.h"

#define IBL_LARGE_FILE ((size_t)4 << 20)

/* Gives an empty file its size and all its blocks, if the system can. */
bool ibl_reserve_file(int descriptor, size_t size);

/* Fills an empty file, open for reading too, with all the context's threads. False if the system
 * could not; write() then does the work, or tells why not. */
bool ibl_write_in_parallel(ibl_context *context, int descriptor, const ibl_file *file);

#endif
