/* Each engine as a row of data: its frames, its files and the roughness of their levels. */
#ifndef IBL_TARGET_TARGET_H
#define IBL_TARGET_TARGET_H

#include "base/context.h"
#include "iblkit/bake.h"

#define IBL_TARGET_COUNT 8
#define IBL_MAX_TARGET_OUTPUTS 5
#define IBL_ENCODING_BIT(encoding) (1U << (encoding))

/* At which perceptual roughness r a shader reads level l, when the last level is M and level 0 is
 * N texels wide. */
typedef enum ibl_level_rule {
    IBL_LEVELS_ONE,         /* unfiltered, or Lambert */
    IBL_LEVELS_LINEAR,      /* l = M r */
    IBL_LEVELS_QUADRATIC,   /* l = M r (2 - r) */
    IBL_LEVELS_BABYLON,     /* l = 0.8 log2(N r^2) */
    IBL_LEVELS_LOGARITHMIC, /* l = M / log2(N) * log2(N r^2) */
    IBL_LEVELS_CUBE_UV      /* the blocks of three.js's atlas */
} ibl_level_rule;

/* How a shader wants the split-sum table. Unless changed here, n.v grows along a row and roughness
 * from the first row to the last. */
typedef struct ibl_table_style {
    uint32_t size;
    ibl_masking masking;
    uint8_t channels[3][3]; /* red, green and blue, each as a sum of A, B and the sheen albedo */
    bool rough_row_first, transposed;
    bool rgbd_png;
} ibl_table_style;

typedef enum ibl_output_kind {
    IBL_OUTPUT_CUBE,
    IBL_OUTPUT_ATLAS,
    IBL_OUTPUT_GLTF_LIGHT,
    IBL_OUTPUT_TABLE,
    IBL_OUTPUT_THREE_LOADER
} ibl_output_kind;

/* One file. Its name's extension gives the container. */
typedef struct ibl_output {
    const char *name, *role;
    ibl_output_kind kind;
    ibl_encoding encoding;
    uint32_t other_encodings; /* bits of those that the engine also loads */
    bool on_request;          /* written only when one of its encodings is asked for */
    bool zstd;
    ibl_lobe lobe;
    ibl_level_rule rule;
    uint32_t last_size;   /* the chain ends at this size, unless that leaves too few levels */
    uint32_t level_count; /* instead, for a shader with a fixed count */
    const ibl_table_style *table;
    bool repeats_top; /* it is level 0 of the KTX1 file before it */
} ibl_output;

typedef struct ibl_target_row {
    const char *name;
    ibl_frame frame;       /* of the vectors that its cubes are looked up with */
    ibl_frame world;       /* of the engine's scenes */
    ibl_frame probe_frame; /* replaces `frame` for a probe, to line it up with a glTF level */
    bool left_handed;      /* its probes have the frame of its world instead */
    const ibl_table_style *table;
    ibl_output outputs[IBL_MAX_TARGET_OUTPUTS + 1]; /* ends with a NULL name */
} ibl_target_row;

/* In the order of ibl_target's bits. */
extern const ibl_target_row ibl_target_rows[IBL_TARGET_COUNT];

/* NULL for anything but one target. */
const ibl_target_row *ibl_target_row_of(ibl_target target);

static inline bool ibl_output_loads(const ibl_output *output, ibl_encoding encoding)
{
    return output->kind != IBL_OUTPUT_TABLE && encoding != IBL_ENCODING_DEFAULT &&
           (encoding == output->encoding || (output->other_encodings & IBL_ENCODING_BIT(encoding)));
}

#endif
