/* What `filter`, `convert` and `sky` share: computing levels in a layout, and saving them. */
#ifndef CLI_LEVELS_H
#define CLI_LEVELS_H

#include "cli.h"

/* A cube with a file for each face. The library does not count this among its layouts. */
#define LAYOUT_SIX_FILES (-1)

extern const cli_choice output_layouts[], lobes[];

typedef struct roughness_list {
    float values[IBL_MAX_LEVELS];
    size_t count;
} roughness_list;

cli_parser parse_roughness; /* roughness_list */

/* Each command's settings start with this. */
typedef struct level_file {
    const char *output;
    int layout; /* an ibl_layout, or LAYOUT_SIX_FILES */
    ibl_encoding encoding;
    bool zstd;
} level_file;

#define LEVEL_FILE_OPTIONS                                                                         \
    CLI_OUTPUT_OPTION(level_file, "FILE", "a .ktx2, .ktx, .dds, .exr, .hdr or .png"),              \
        {"to",                                                                                     \
         "LAYOUT",                                                                                 \
         "layout of the output",                                                                   \
         cli_parse_choice,                                                                         \
         offsetof(level_file, layout),                                                             \
         .choices = output_layouts},                                                               \
        {"format",                                                                                 \
         "F",                                                                                      \
         "encoding",                                                                               \
         cli_parse_choice,                                                                         \
         offsetof(level_file, encoding),                                                           \
         .choices = cli_encodings},                                                                \
    {                                                                                              \
        "zstd", NULL, "compress a .ktx2", cli_parse_switch, .offset = offsetof(level_file, zstd)   \
    }

/* Filters the call's operand. A size of 0 keeps the input's resolution. */
cli_exit write_levels(const cli_call *call, const level_file *file, ibl_filter_options filter);

/* Unless --to was given: a cube for KTX and DDS files, and a panorama for the others. */
cli_exit choose_unfiltered_layout(level_file *file);

cli_exit write_unfiltered(const cli_call *call, const level_file *file, uint32_t size);

/* The grid that the file's layout is computed on. */
ibl_layout grid_layout_of(const level_file *file);

#endif
