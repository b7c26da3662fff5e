/* Textures with known content, and checks of the files that hold them. */
#ifndef TESTS_TEXTURES_H
#define TESTS_TEXTURES_H

#include "support/support.h"

#define STANDARD_FRAME ((ibl_frame){{0}})

/* An uninitialised RGBA32F texture. */
ibl_texture blank_texture(ibl_context *context, ibl_layout layout, uint32_t width, uint32_t height,
                          uint32_t level_count);

/* Each channel is between 1/16 and 16, and level l has roughness l / 16. */
ibl_texture random_texture(ibl_context *context, ibl_layout layout, uint32_t width, uint32_t height,
                           uint32_t level_count);

/* A cube, a panorama or an octahedral map whose colour is 0.5 + 0.4 * direction. */
ibl_texture direction_texture(ibl_context *context, ibl_layout layout, uint32_t size,
                              uint32_t level_count);

/* One channel of the colour in a direction. */
typedef double texture_painter(const double direction[3], int channel, float setting);

/* The colour of direction_texture, times a gain. */
texture_painter paint_direction;

/* Saves it in the fixture's folder, in the container that its name says. */
void write_panorama(const fixture *f, const char *name, uint32_t height, texture_painter *paint,
                    float setting);

ibl_texture encoded_as(ibl_context *context, const ibl_texture *source, ibl_encoding encoding);

/* Encodes and decodes it. */
ibl_texture round_trip(ibl_context *context, const ibl_texture *source, ibl_encoding encoding);

static inline float *level_texel(const ibl_level *level, size_t index)
{
    return (float *)level->pixels + 4 * index;
}

static inline size_t level_texel_count(const ibl_level *level)
{
    return level->size / sizeof(float[4]);
}

/* The largest difference in a channel of two RGBA32F textures of one shape, over the largest
 * channel of the expected texel. */
double worst_difference(const ibl_texture *got, const ibl_texture *expected);

/* How far an encoding may move a value within its normal range, by the same measure. */
double encoding_precision(ibl_encoding encoding);

/* The environment shows what direction_texture does, the right way round. Destroys it. */
void assert_shows_directions(ibl_context *context, ibl_environment *environment, const char *name);

/* Opens a file with default options, and checks it likewise. */
void assert_file_shows_directions(ibl_context *context, const char *path);

/* A file's levels as RGBA32F, in the file's own frame. Free the texture. */
ibl_stored load_floats(ibl_context *context, const void *bytes, size_t size);

/* Reading the bytes as an environment fails so, at opening or in the first pass. */
#define assert_file_refused(context, bytes, size, status, words)                                   \
    assert_refused(context, summarize_bytes(context, bytes, size, NULL), status, words)
ibl_status summarize_bytes(ibl_context *context, const void *bytes, size_t size,
                           ibl_summary *summary);

/* Cuts a valid environment file short at many lengths, then fails each allocation made in reading
 * it. A shorter file must be refused, unless it still gives the same pixels. */
void sweep_file(fixture *f, const void *bytes, size_t size);

#endif
