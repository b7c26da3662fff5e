#ifndef IBL_LIGHT_TREE_BUILD_H
#define IBL_LIGHT_TREE_BUILD_H

#include "base/kernel.h"
#include "light/tree.h"

/* Bytes of band_tops for each band. */
IBL_DECLARE_KERNEL(size_t, ibl_tree_top_size, (const ibl_light_tree *tree));

IBL_DECLARE_KERNEL(ibl_status, ibl_tree_consume,
                   (ibl_context * context, ibl_sink *sink, const ibl_scanned_band *band,
                    void *scratch));

IBL_DECLARE_KERNEL(ibl_status, ibl_tree_finish, (ibl_context * context, ibl_sink *sink));

#endif
