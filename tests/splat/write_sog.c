#include "splat/capture.h"

#include "base/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <webp/encode.h>

/* Past this many splats, harmonics are shared, and so are not the capture's. */
#define PALETTE_SIZE 65536

enum { LOW_MEANS, HIGH_MEANS, ROTATIONS, SCALES, COLORS, PALETTE, LABELS, IMAGE_COUNT };

static const char *const image_names[IMAGE_COUNT] = {
    "means_l.webp", "means_u.webp",       "quats.webp",     "scales.webp",
    "sh0.webp",     "shN_centroids.webp", "shN_labels.webp"};

typedef struct range {
    double low, high;
} range;

static const range means = {-1, 1.5}, scales = {-9, 1}, colors = {-2, 2}, logits = {-3, 5},
                   harmonics = {-0.25, 0.25};

static uint32_t code_of(range within, double value, uint32_t most)
{
    return quantize((value - within.low) / (within.high - within.low), most);
}

static void pack_rotation(const float wxyz[4], int version, uint8_t *texel)
{
    float smaller[3];
    const uint32_t largest = smallest_three(wxyz, smaller);
    const double half_angle = acos(fmin(fabsf(wxyz[0]), 1));
    const double scale = copysign(half_angle / (IBL_PI / 2) / fmax(sin(half_angle), 1e-9), wxyz[0]);
    for (int k = 0; k < 3; k++)
        texel[k] = (uint8_t)(version == 3 ? (uint32_t)lround(128 + 127 * scale * wxyz[k + 1])
                                          : quantize(smaller[k] * M_SQRT1_2 + 0.5, 255));
    texel[3] = (uint8_t)(version == 3 ? 255 : 252 + largest);
}

static void pack_splat(const capture *source, uint32_t i, int version, uint8_t (*images[])[4])
{
    const trained_splat *splat = &source->splats[i];
    const uint32_t label = i < PALETTE_SIZE ? i : i * 2654435761U >> 16;
    for (int k = 0; k < 3; k++) {
        const float x = splat->position[k];
        const uint32_t mean = code_of(means, copysignf(log1pf(fabsf(x)), x), 65535);
        images[LOW_MEANS][i][k] = (uint8_t)mean;
        images[HIGH_MEANS][i][k] = (uint8_t)(mean >> 8);
        images[SCALES][i][k] = (uint8_t)code_of(scales, splat->log_scales[k], 255);
        images[COLORS][i][k] = (uint8_t)code_of(colors, splat->dc[k], 255);
        images[LABELS][i][k] = (uint8_t)(label >> 8 * k);
        for (uint32_t n = 0; n < rest_count(source) && label == i; n++)
            images[PALETTE][i * rest_count(source) + n][k] =
                (uint8_t)code_of(harmonics, splat->rest[n][k], 255);
    }
    const uint32_t opacities[] = {code_of(logits, splat->logit, 255),
                                  quantize(opacity_of(splat), 255),
                                  quantize(sqrtf(opacity_of(splat)), 204)};
    images[COLORS][i][3] = (uint8_t)opacities[version - 1];
    pack_rotation(splat->rotation, version, images[ROTATIONS][i]);
}

static zip_entry encode(const char *name, const void *texels, uint32_t width, uint32_t height)
{
    WebPConfig config;
    WebPPicture picture;
    WebPMemoryWriter memory;
    WebPMemoryWriterInit(&memory);
    require(WebPConfigInit(&config) && WebPConfigLosslessPreset(&config, 1) &&
                WebPPictureInit(&picture),
            "libwebp has another version");
    config.exact = picture.use_argb = 1;
    picture.width = (int)width;
    picture.height = (int)height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &memory;
    require(WebPPictureImportRGBA(&picture, texels, 4 * (int)width) &&
                WebPEncode(&config, &picture),
            "cannot encode %s", name);
    WebPPictureFree(&picture);
    return (zip_entry){name, memory.mem, memory.size, false};
}

/* A fourth channel holds logits. */
static void print_range(FILE *meta, range within, int channels)
{
    for (int end = 0; end < 2; end++) {
        (void)fprintf(meta, "\"%s\":%s", end ? "maxs" : "mins", channels > 1 ? "[" : "");
        for (int k = 0; k < channels; k++) {
            const range own = k == 3 ? logits : within;
            (void)fprintf(meta, "%s%g", k ? "," : "", end ? own.high : own.low);
        }
        (void)fputs(channels > 1 ? "]," : ",", meta);
    }
}

static void print_table(FILE *meta, int version, range within, int channels)
{
    if (version == 1) {
        print_range(meta, within, channels);
        return;
    }
    for (int byte = 0; byte < 256; byte++)
        (void)fprintf(meta, "%s%.6g", byte ? "," : "\"codebook\":[",
                      within.low + (within.high - within.low) * byte / 255);
    (void)fputs("],", meta);
}

static zip_entry make_meta(const capture *source, int version)
{
    char *text = NULL;
    size_t size = 0;
    FILE *meta = open_memstream(&text, &size);
    require(meta, "out of memory");
    if (version == 1)
        (void)fprintf(meta, "{\"means\":{\"shape\":[%u,3],", source->count);
    else
        (void)fprintf(meta, "{\"version\":%d,\"count\":%u,\"means\":{", version, source->count);
    print_range(meta, means, 3);
    (void)fputs("\"files\":[\"means_l.webp\",\"means_u.webp\"]},"
                "\"quats\":{\"files\":[\"quats.webp\"]},\"scales\":{",
                meta);
    print_table(meta, version, scales, 3);
    (void)fputs("\"files\":[\"scales.webp\"]},\"sh0\":{", meta);
    print_table(meta, version, colors, 4);
    (void)fputs("\"files\":[\"sh0.webp\"]}", meta);
    if (source->degree) {
        (void)fprintf(meta, ",\"shN\":{\"count\":%u,\"bands\":%u,",
                      IBL_MIN(source->count, PALETTE_SIZE), source->degree);
        print_table(meta, version, harmonics, 1);
        (void)fputs("\"files\":[\"shN_centroids.webp\",\"shN_labels.webp\"]}", meta);
    }
    (void)fputs(source->antialiased ? ",\"model\":\"antialiased\"}" : "}", meta);
    assert_int_equal(fclose(meta), 0);
    return (zip_entry){"meta.json", text, size, version == 3};
}

static void write_folder(const char *path, const zip_entry *files, size_t count)
{
    (void)mkdir(path, 0700); /* it may be there already */
    for (size_t k = 0; k < count; k++) {
        test_path file;
        (void)snprintf(file.text, sizeof file.text, "%s/%s", path, files[k].name);
        write_file(file.text, files[k].bytes, files[k].size);
    }
}

void write_sog(const capture *source, int version, bool zipped, const char *path)
{
    const uint32_t side = (uint32_t)sqrt(source->count) + 1;
    const uint32_t palette_width = 64 * rest_count(source);
    const uint32_t palette_height = IBL_DIV_UP(IBL_MIN(source->count, PALETTE_SIZE), 64);
    uint8_t(*images[IMAGE_COUNT])[4];
    for (int k = 0; k < IMAGE_COUNT; k++) {
        const size_t texels = k == PALETTE ? palette_width * palette_height + 1 : side * side;
        images[k] = calloc(texels, sizeof *images[k]);
        require(images[k], "out of memory");
        for (size_t i = 0; i < texels; i++)
            images[k][i][3] = 255;
    }
    for (uint32_t i = 0; i < source->count; i++)
        pack_splat(source, i, version, images);

    zip_entry files[1 + IMAGE_COUNT] = {make_meta(source, version)};
    const size_t image_count = source->degree ? IMAGE_COUNT : PALETTE;
    for (size_t k = 0; k < image_count; k++)
        files[1 + k] = encode(image_names[k], images[k], k == PALETTE ? palette_width : side,
                              k == PALETTE ? palette_height : side);
    (zipped ? write_zip : write_folder)(path, files, 1 + image_count);
    free((void *)files[0].bytes);
    for (int k = 0; k < IMAGE_COUNT; k++) {
        WebPFree((void *)files[1 + k].bytes);
        free(images[k]);
    }
}
