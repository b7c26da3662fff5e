/* OpenEXR files written and read by the library itself. */
#ifndef TESTS_FORMAT_EXR_SAMPLES_H
#define TESTS_FORMAT_EXR_SAMPLES_H

#include "iblkit/texture.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    EXR_ZIP = 3,
    EXR_PIZ = 4,
    EXR_PXR24 = 5,
    EXR_B44 = 6,
    EXR_DWAA = 8,
    EXR_DWAB = 9,
    EXR_CODECS = 10
};

typedef struct exr_recipe {
    int codec;
    bool half, bottom_first, luminance_chroma;
    bool after_depth_part;   /* a multi-part file, with the colour second */
    int tile_size;           /* 0 for scan lines */
    int x, y;                /* of the data window */
    int display[4];          /* x, y, width and height; all 0 for the data window */
    const char *channels[3]; /* default R, G and B. With only the first, the rest are left out */
    const float *chromaticities; /* red, green, blue and white */
} exr_recipe;

/* The level is RGBA32F. */
void write_exr_sample(const char *path, const ibl_level *image, const exr_recipe *recipe);

/* Fills the RGBA32F level from a file of its size. */
void read_exr_sample(const char *path, const ibl_level *image);

/* A cube map, by OpenEXR's own mapping, of what its lat-long map would show if it were
 * direction_texture's panorama. */
void write_exr_direction_cube(const char *path, int size);

#ifdef __cplusplus
}
#endif

#endif
