/* Checking lighting, ours or any tool's: measuring its error, and showing it in a page. */
#ifndef IBLKIT_INSPECT_H
#define IBLKIT_INSPECT_H

#include "bake.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a baked file's levels mean. Zero leaves each field to the file, or else to the engine that
 * its container is usual in: Filament for KTX1, Babylon for .env and DDS, and glTF for KTX2. A file
 * with the name that ibl_bake gave it is known by that. */
typedef struct ibl_level_meaning {
    ibl_target target; /* one engine, whose frame and rule for roughness apply */
    ibl_lobe lobe;
    const float *roughness; /* of the first `level_count` levels; the others are left out */
    uint32_t level_count;
} ibl_level_meaning;

/* Zero selects the default for every field. */
typedef struct ibl_compare_options {
    ibl_environment_options environment; /* edits the reference */
    ibl_level_meaning meaning;           /* of the measured side */
    /* About how many texels of each level to integrate exactly. The default falls as the source
     * grows: from 1536 to 96 in a filtered level. */
    uint32_t samples;
    bool align;    /* undoes a mirror or quarter turn before measuring */
    bool heat_map; /* draws one */
} ibl_compare_options;

/* A texel's error is the largest channel of its difference from the reference, over the reference's
 * largest channel or 1% of the environment's mean, whichever is larger. 0.01 is 1%. */
typedef struct ibl_level_error {
    uint32_t size; /* N, as in ibl_layout */
    float roughness, reference_roughness;
    uint64_t texels, sampled; /* in the level, and in the evenly spread sample */
    double mean, p99;         /* of the sample */
    double worst;             /* of the sample, and of the texels most likely to be worse */
    double energy;            /* mean luminance over the sphere, against the reference's */
} ibl_level_error;

typedef struct ibl_comparison {
    bool is_exact;   /* the reference is a source; otherwise it is another baked file */
    bool is_swapped; /* the second file is the reference */
    ibl_lobe lobe;
    char rule[48]; /* where the measured side's roughness came from, in words */
    ibl_summary reference;
    uint64_t replaced; /* negative, NaN and infinite values on the measured side */
    uint32_t level_count;
    ibl_level_error levels[IBL_MAX_LEVELS];
    /* Empty unless the sides agree far better after a mirror or quarter turns. Then it says how the
     * measured side differs, and `frame` is the one that ibl_texture_decode would undo it with. */
    char misalignment[96];
    bool is_mirrored;
    ibl_frame frame;
    /* Flat RGBA8_SRGB: each level as a cross, three to a row. Release with ibl_texture_free. */
    ibl_texture heat_map;
} ibl_comparison;

/* Measures levels in the standard frame against the exact integral of `source`, at the roughness
 * that each states. `options` may be NULL, here and below; only the lobe of its `meaning` is read,
 * and nothing of its `environment`. */
IBL_API ibl_status ibl_compare(ibl_context *context, const ibl_environment *source,
                               const ibl_texture *levels, const ibl_compare_options *options,
                               ibl_comparison *comparison);

/* Measures a baked file or a bake's folder against the exact integral of `source`. The options'
 * `environment` is not read. */
IBL_API ibl_status ibl_compare_file(ibl_context *context, const ibl_environment *source,
                                    const char *path, const ibl_compare_options *options,
                                    ibl_comparison *comparison);

/* Each side is a source, a baked file or a bake's folder. The reference is the source, or of two
 * sources the panorama, or else the first. Two baked files are compared level by level. */
IBL_API ibl_status ibl_compare_files(ibl_context *context, const char *first, const char *second,
                                     const ibl_compare_options *options,
                                     ibl_comparison *comparison);

#define IBL_MAX_VIEW_SIZE 1024

/* Zero selects the default for every field. */
typedef struct ibl_view_options {
    ibl_environment_options environment;
    ibl_level_meaning meaning; /* for a source: the levels to bake; default glTF's */
    /* A source is baked at this size, default 256. Larger levels of a baked file are reduced to it,
     * default IBL_MAX_VIEW_SIZE. */
    uint32_t size;
} ibl_view_options;

/* One self-contained HTML page that shows a source, a baked file or a bake's folder. Only the
 * file's name goes into it, not its folder. `summary`, of the source or of level 0, may be NULL. */
IBL_API ibl_status ibl_view_file(ibl_context *context, const char *path,
                                 const ibl_view_options *options, ibl_buffer *page,
                                 ibl_summary *summary);

/* The same for an open source, under the title `name`. The options' `environment` is not read. */
IBL_API ibl_status ibl_view_environment(ibl_context *context, const ibl_environment *source,
                                        const char *name, const ibl_view_options *options,
                                        ibl_buffer *page, ibl_summary *summary);

#ifdef __cplusplus
}
#endif

#endif
