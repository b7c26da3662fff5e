#include "splat/capture.h"

#include "base/bytes.h"
#include "support/seeds.h"

#include <stdlib.h>
#include <zstd.h>

#define FRACTION_BITS 12
#define COLUMN_COUNT 6

/* SPZ's axes are right, up and back: training's, turned half a turn about x. */
static const float axis_signs[3] = {1, -1, -1};

/* The harmonic (l, m) is odd in y if m < 0, and in z if l + m is odd. */
static float harmonic_sign(uint32_t index)
{
    const int l = (int)sqrt(index + 1), m = (int)index + 1 - l * l - l;
    return (m < 0) != ((l + m) % 2 != 0) ? -1 : 1;
}

static uint8_t *put_rotation(uint8_t *place, const trained_splat *splat, uint32_t version)
{
    float xyzw[4] = {[3] = splat->rotation[0]}, smaller[3];
    for (int k = 0; k < 3; k++)
        xyzw[k] = splat->rotation[k + 1] * axis_signs[k];
    if (version == 2) {
        for (int k = 0; k < 3; k++)
            *place++ = (uint8_t)quantize(xyzw[k] * copysignf(0.5f, xyzw[3]) + 0.5, 255);
        return place;
    }
    uint32_t word = smallest_three(xyzw, smaller);
    for (int k = 0; k < 3; k++)
        word = word << 10 | (smaller[k] < 0) << 9 | quantize(fabsf(smaller[k]) * M_SQRT2, 511);
    return ibl_put_u32(place, word);
}

static void put_splat(const capture *source, const trained_splat *splat, uint32_t version,
                      uint8_t *ends[COLUMN_COUNT])
{
    for (int k = 0; k < 3; k++) {
        const long fixed = lroundf(splat->position[k] * axis_signs[k] * (1 << FRACTION_BITS));
        ends[0] = ibl_put_bytes(ends[0], &fixed, 3);
        *ends[2]++ = (uint8_t)quantize(splat->dc[k] * 0.15 + 0.5, 255);
        *ends[3]++ = (uint8_t)quantize((splat->log_scales[k] + 10) * 16 / 255, 255);
    }
    *ends[1]++ = (uint8_t)quantize(opacity_of(splat), 255);
    ends[4] = put_rotation(ends[4], splat, version);
    for (uint32_t k = 0; k < rest_count(source); k++) {
        const float sign = harmonic_sign(k);
        for (int c = 0; c < 3; c++) /* five bits, as Niantic's writer keeps at most */
            *ends[5]++ = (uint8_t)(128 + 8 * lroundf(splat->rest[k][c] * sign * 16));
    }
}

static void write_streams(const uint8_t *header, uint8_t *const starts[COLUMN_COUNT + 1],
                          const char *path)
{
    const size_t room = ZSTD_compressBound((size_t)(starts[COLUMN_COUNT] - header)) + 1024;
    const size_t count = COLUMN_COUNT - (starts[COLUMN_COUNT - 1] == starts[COLUMN_COUNT]);
    uint8_t *file = calloc(room, 1);
    require(file, "out of memory");
    (void)ibl_put_u32(ibl_put_bytes(file, header, 16), 32);
    file[15] = (uint8_t)count;
    uint8_t *table = file + 32, *end = table + 16 * count;
    for (size_t k = 0; k < count; k++) {
        const size_t size = (size_t)(starts[k + 1] - starts[k]);
        const size_t stored = ZSTD_compress(end, room - (size_t)(end - file), starts[k], size, 3);
        table = ibl_put_u64(ibl_put_u64(table, stored), size);
        end += stored;
    }
    write_file(path, file, (size_t)(end - file));
    free(file);
}

void write_spz(const capture *source, uint32_t version, const char *path)
{
    const size_t strides[COLUMN_COUNT] = {
        9, 1, 3, 3, version == 2 ? 3 : 4, 3 * (size_t)rest_count(source)};
    uint8_t *bytes = calloc(16 + (size_t)source->count * (20 + strides[5]), 1);
    require(bytes, "out of memory");
    uint8_t *starts[COLUMN_COUNT + 1], *ends[COLUMN_COUNT];
    const uint8_t settings[4] = {(uint8_t)source->degree, FRACTION_BITS, source->antialiased, 0};
    uint8_t *place = ibl_put_u32(ibl_put_bytes(bytes, "NGSP", 4), version);
    starts[0] = ibl_put_bytes(ibl_put_u32(place, source->count), settings, sizeof settings);
    for (int k = 0; k < COLUMN_COUNT; k++) {
        ends[k] = starts[k];
        starts[k + 1] = starts[k] + strides[k] * source->count;
    }
    for (uint32_t i = 0; i < source->count; i++)
        put_splat(source, &source->splats[i], version, ends);
    if (version < 4 && source->count < 20)
        save_seed("spz", bytes, (size_t)(starts[COLUMN_COUNT] - bytes));
    if (version == 4)
        write_streams(bytes, starts, path);
    else
        write_gzip(path, bytes, (size_t)(starts[COLUMN_COUNT] - bytes));
    free(bytes);
}
