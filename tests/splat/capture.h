/* Made-up captures, and writers of every splat format that share no code with the readers. */
#ifndef TESTS_SPLAT_CAPTURE_H
#define TESTS_SPLAT_CAPTURE_H

#include "iblkit/splats.h"
#include "support/support.h"

#define SH_DC 0.28209479177387814 /* the harmonic of band 0 */

/* As training leaves it: x right, y down and z forward. */
typedef struct trained_splat {
    float position[3], log_scales[3];
    float rotation[4]; /* w x y z, unit */
    float dc[3], logit;
    float rest[24][3]; /* bands 1 to 4 */
} trained_splat;

typedef struct capture {
    trained_splat *splats; /* release with free() */
    uint32_t count, degree;
    bool antialiased;
} capture;

typedef enum splat_format {
    FORMAT_PLY,
    FORMAT_BIG_ENDIAN_PLY, /* of doubles, among other properties */
    FORMAT_TEXT_PLY,       /* with a byte-order mark and CRLF */
    FORMAT_COMPRESSED_PLY,
    FORMAT_DOT_SPLAT,
    FORMAT_SOG_1,
    FORMAT_SOG_2,
    FORMAT_SOG_3,
    FORMAT_SOG_FOLDER,
    FORMAT_SPZ_2,
    FORMAT_SPZ_3,
    FORMAT_SPZ_4,
    FORMAT_COUNT
} splat_format;

extern const char *const format_file_names[FORMAT_COUNT];

/* A shell of about a metre's radius, whose neighbours in the list are neighbours in space. */
capture make_capture(uint32_t count, uint32_t degree);

/* Gives the path, which is the format's file name in `folder`. */
test_path write_capture(const capture *source, splat_format format, const char *folder);

typedef struct zip_entry {
    const char *name;
    const void *bytes;
    size_t size;
    bool deflated;
} zip_entry;

void write_zip(const char *path, const zip_entry *entries, size_t count);
void write_gzip(const char *path, const void *bytes, size_t size);

/* Between the writers. */
void write_ply(const capture *source, splat_format format, const char *path);
void write_compressed_ply(const capture *source, const char *path);
void write_sog(const capture *source, int version, bool zipped, const char *path);
void write_spz(const capture *source, uint32_t version, const char *path);

static inline uint32_t rest_count(const capture *source)
{
    return source->degree * (source->degree + 2);
}

static inline float opacity_of(const trained_splat *splat)
{
    return 1 / (1 + expf(-splat->logit));
}

/* The nearest of the whole numbers from 0 to `most`, where `fraction` runs from 0 to 1. */
static inline uint32_t quantize(double fraction, uint32_t most)
{
    return (uint32_t)lround(fmin(fmax(fraction, 0), 1) * most);
}

/* Gives the place of the largest component, and the others with the sign that makes it positive. */
uint32_t smallest_three(const float quaternion[4], float smaller[3]);

#endif
