/* One parallel pass over an environment's rows, shared by everything that needs them. */
#ifndef IBL_SPHERE_SCAN_H
#define IBL_SPHERE_SCAN_H

#include "sphere/environment.h"

/* A band lies within one face. Its rows are finite and non-negative, have exposure and clamp
 * applied (but not the rotation), and are zero from `width` to `stride`. */
typedef struct ibl_scanned_band {
    ibl_band pixels;
    uint32_t index; /* of the band, from the top of the first face */
    uint32_t face;
    uint32_t face_row; /* of the first row; a multiple of ibl_scan_band_rows() */
    float flux;        /* red + green + blue over its solid angle; 0 in a scan with no summary */
} ibl_scanned_band;

/* A consumer's own struct starts with this. */
typedef struct ibl_sink ibl_sink;
struct ibl_sink {
    size_t
        scratch_size; /* bytes that each thread needs; aligned, and zeroed before its first band */
    /* Called once for each band, from several threads at once and in any order. */
    ibl_status (*consume)(ibl_context *context, ibl_sink *sink, const ibl_scanned_band *band,
                          void *scratch);
    /* Called after the last band, outside any parallel loop. May be NULL. */
    ibl_status (*finish)(ibl_context *context, ibl_sink *sink);
    void (*destroy)(ibl_context *context, ibl_sink *sink);
};

#define IBL_MAX_BAND_ROWS 64

/* A power of two. Each face's last band may be shorter. */
uint32_t ibl_scan_band_rows(const ibl_grid *grid);
uint32_t ibl_scan_band_count(const ibl_grid *grid);

/* Feeds every band to every sink, then finishes them. `summary` may be NULL. Failures are named
 * after the environment. */
IBL_INTERNAL ibl_status ibl_scan(ibl_context *context, const ibl_environment *environment,
                                 ibl_sink *const *sinks, size_t sink_count, ibl_summary *summary);

typedef bool ibl_band_test(const ibl_sink *sink, uint32_t first_row, uint32_t row_count);

/* The same, but reads only the bands that the one sink `needs`. */
ibl_status ibl_scan_part(ibl_context *context, const ibl_environment *environment, ibl_sink *sink,
                         ibl_band_test *needs);

#endif
