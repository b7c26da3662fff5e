/* What we need of the OpenEXR library, as C functions. */
#ifndef IBL_FORMAT_EXR_CODEC_H
#define IBL_FORMAT_EXR_CODEC_H

#include "iblkit/context.h"

#ifdef __cplusplus
extern "C" {
#endif

#define IBL_EXR_ATLAS_ATTRIBUTE "iblkit.cubeUV"
#define IBL_EXR_CAUSE_SIZE 512

typedef struct ibl_exr_source {
    bool (*read)(const void *user, uint64_t offset, size_t size, void *destination);
    const void *user;
    uint64_t size;
} ibl_exr_source;

typedef struct ibl_exr_window {
    int64_t x, y, width, height;
} ibl_exr_window;

typedef enum ibl_exr_map {
    IBL_EXR_PLAIN,
    IBL_EXR_LATLONG,
    IBL_EXR_CUBE,
    IBL_EXR_ATLAS
} ibl_exr_map;

/* Where the colour lies in a file of one part that has plain, ZIP or PIZ scan lines. */
typedef struct ibl_exr_lines {
    uint32_t rows;  /* in a chunk; 0 for any other file */
    uint64_t table; /* of the chunks' offsets */
    size_t row_bytes, starts[3];
    bool is_half[3], is_piz;
} ibl_exr_lines;

/* Of the first part that has colour. */
typedef struct ibl_exr_header {
    ibl_exr_window data, display;
    ibl_exr_map map;
    uint32_t chunk_rows, tile_width; /* the width is 0 for scan lines */
    ibl_exr_lines lines;
    const char *encoding;
    bool has_chromaticities;
    float chromaticities[4][2]; /* red, green, blue and white */
} ibl_exr_header;

/* Rows of the data window, counted from its top. */
typedef struct ibl_exr_rows {
    uint32_t first, count;
    float *planes[3];
    size_t stride; /* floats */
} ibl_exr_rows;

/* For one thread at a time. */
typedef struct ibl_exr_file ibl_exr_file;

/* Allocates nothing that depends on the image's size. Here and below, a failure leaves its cause in
 * `cause`, of IBL_EXR_CAUSE_SIZE bytes. */
ibl_status ibl_exr_describe(const ibl_exr_source *source, ibl_exr_header *header, char *cause);

/* Opens `*file` first if it is NULL. */
ibl_status ibl_exr_read(const ibl_exr_source *source, ibl_exr_file **file, const ibl_exr_rows *rows,
                        char *cause);

void ibl_exr_close(ibl_exr_file *file);

#ifdef __cplusplus
}
#endif

#endif
