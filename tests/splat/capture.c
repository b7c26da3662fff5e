#include "splat/capture.h"

#include "base/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <zip.h>
#include <zlib.h>

const char *const format_file_names[FORMAT_COUNT] = {
    "standard.ply", "big-endian.ply", "text.ply", "packed.compressed.ply",
    "plain.splat",  "v1.sog",         "v2.sog",   "v3.sog",
    "sog-folder",   "v2.spz",         "v3.spz",   "v4.spz"};

/* Bell-shaped, within 1.5 of zero. */
static float noise(uint64_t *seed)
{
    const float first = random_unit(seed), second = random_unit(seed);
    return first + second + random_unit(seed) - 1.5f;
}

static void make_splat(float fraction, float turns, uint64_t *seed, trained_splat *splat)
{
    const float height = 1 - 2 * fraction, radius = sqrtf(1 - height * height);
    const float angle = 2 * (float)IBL_PI * turns * fraction;
    const float direction[3] = {radius * cosf(angle), height, radius * sinf(angle)};
    for (int k = 0; k < 3; k++) {
        splat->position[k] = direction[k] + 0.1f * (float)k + 0.02f * noise(seed);
        splat->log_scales[k] = 0.3f - logf(turns) + 0.8f * noise(seed);
        splat->dc[k] = 1.2f * direction[k] + 0.2f * noise(seed);
    }
    float squared = 0;
    for (int k = 0; k < 4; k++) {
        splat->rotation[k] = noise(seed);
        squared += splat->rotation[k] * splat->rotation[k];
    }
    for (int k = 0; k < 4; k++)
        splat->rotation[k] /= sqrtf(squared);
    splat->logit = 1 + 2 * noise(seed);
    for (size_t k = 0; k < 3 * IBL_COUNT(splat->rest); k++)
        splat->rest[k / 3][k % 3] = 0.15f * noise(seed);
}

capture make_capture(uint32_t count, uint32_t degree)
{
    const capture made = {calloc(count + 1, sizeof(trained_splat)), count, degree, false};
    require(made.splats, "out of memory");
    uint64_t seed = count;
    for (uint32_t i = 0; i < count; i++)
        make_splat(((float)i + 0.5f) / (float)count, sqrtf((float)count), &seed, &made.splats[i]);
    return made;
}

uint32_t smallest_three(const float quaternion[4], float smaller[3])
{
    uint32_t largest = 0;
    for (uint32_t k = 1; k < 4; k++)
        if (fabsf(quaternion[k]) > fabsf(quaternion[largest]))
            largest = k;
    for (uint32_t k = 0; k < 3; k++)
        smaller[k] = quaternion[k < largest ? k : k + 1] * copysignf(1, quaternion[largest]);
    return largest;
}

void write_zip(const char *path, const zip_entry *entries, size_t count)
{
    zip_t *archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    require(archive, "cannot write %s", path);
    for (const zip_entry *entry = entries; entry < entries + count; entry++) {
        const zip_int64_t index = zip_file_add(
            archive, entry->name, zip_source_buffer(archive, entry->bytes, entry->size, 0), 0);
        assert_int_equal(zip_set_file_compression(archive, (zip_uint64_t)index,
                                                  entry->deflated ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                                  1),
                         0);
    }
    assert_int_equal(zip_close(archive), 0);
}

void write_gzip(const char *path, const void *bytes, size_t size)
{
    gzFile file = gzopen(path, "wb2");
    require(file && gzfwrite(bytes, 1, size, file) == size && gzclose(file) == Z_OK,
            "cannot write %s", path);
}

static void write_dot_splat(const capture *source, const char *path)
{
    struct {
        float position[3], scales[3];
        uint8_t color[4], rotation[4];
    } *records = calloc(source->count + 1, sizeof *records);
    require(records, "out of memory");
    for (uint32_t i = 0; i < source->count; i++) {
        const trained_splat *splat = &source->splats[i];
        for (int k = 0; k < 3; k++) {
            records[i].position[k] = splat->position[k];
            records[i].scales[k] = expf(splat->log_scales[k]);
            records[i].color[k] = (uint8_t)quantize(0.5 + SH_DC * splat->dc[k], 255);
        }
        records[i].color[3] = (uint8_t)quantize(opacity_of(splat), 255);
        for (int k = 0; k < 4; k++)
            records[i].rotation[k] = (uint8_t)quantize(splat->rotation[k] / 2 + 0.5, 255);
    }
    write_file(path, records, source->count * sizeof *records);
    free(records);
}

test_path write_capture(const capture *source, splat_format format, const char *folder)
{
    test_path path;
    (void)snprintf(path.text, sizeof path.text, "%s/%s", folder, format_file_names[format]);
    if (format >= FORMAT_SPZ_2)
        write_spz(source, 2 + format - FORMAT_SPZ_2, path.text);
    else if (format == FORMAT_SOG_FOLDER)
        write_sog(source, 2, false, path.text);
    else if (format >= FORMAT_SOG_1)
        write_sog(source, 1 + (int)format - FORMAT_SOG_1, true, path.text);
    else if (format == FORMAT_DOT_SPLAT)
        write_dot_splat(source, path.text);
    else if (format == FORMAT_COMPRESSED_PLY)
        write_compressed_ply(source, path.text);
    else
        write_ply(source, format, path.text);
    return path;
}
