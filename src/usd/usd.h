/* OpenUSD stages: iblkit-usd composes one, and its output is imported as untrusted input. */
#ifndef IBL_USD_USD_H
#define IBL_USD_USD_H

#include "base/bytes.h"
#include "scene/builder.h"

extern const ibl_scene_format ibl_usd_format;

/* Runs iblkit-usd on the builder's input, which is a "usda", "usdc" or "usdz". Free `output` even
 * on failure. */
ibl_status ibl_usd_run_program(const ibl_scene_builder *builder, const char *extension,
                               ibl_buffer *output);

/* `stream` is aligned to four bytes, and lives as long as the scene. */
ibl_status ibl_usd_import(ibl_scene_builder *builder, ibl_span stream);

#endif
