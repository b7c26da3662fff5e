/* PlayCanvas's SOG: lossless WebP images with a texel for each splat, and a meta.json that says
 * what their bytes stand for. Version 1 gives ranges, and later ones codebooks. Version 3 also
 * codes rotations and opacities anew. */
#include "base/parallel.h"
#include "format/picture.h"
#include "splat/decode.h"
#include "splat/formats.h"
#include "splat/sog_files.h"

#include <inttypes.h>

#define PALETTE_COLUMNS 64 /* entries in a row of its image */
#define LARGEST_PALETTE (1U << 18)
#define FIRST_ROTATION_TAG 252
#define OPAQUE_BYTE 204 /* in version 3 */

enum { LOW_MEANS, HIGH_MEANS, ROTATIONS, SCALES, COLORS, PALETTE, LABELS, IMAGE_COUNT };

typedef struct sog_image {
    const char *name;
    ibl_input file;
    ibl_picture picture;
} sog_image;

typedef struct sog {
    ibl_scene_builder *builder;
    ibl_splat_source source;
    uint64_t version;
    sog_image images[IMAGE_COUNT];
    size_t image_count;
    float mean_min[3], mean_max[3];
    float scales[3][256], colors[4][256], harmonics[256]; /* what each byte stands for */
    uint32_t palette_count;
    ibl_status statuses[IMAGE_COUNT];
} sog;

static void unpack_harmonics(const sog *file, const uint8_t *label, float (*sh)[3], uint32_t count)
{
    const uint32_t entry = label[0] | label[1] << 8 | (file->version == 3 ? label[2] << 16 : 0);
    if (entry >= file->palette_count) {
        memset(sh, 0, count * sizeof *sh);
        return;
    }
    const size_t stored_count = ibl_sh_count_of_degree(file->source.sh_degree);
    const uint8_t *texel = file->images[PALETTE].picture.pixels + entry * stored_count * 4;
    for (uint32_t k = 0; k < count; k++, texel += 4)
        for (int channel = 0; channel < 3; channel++)
            sh[k][channel] = file->harmonics[texel[channel]];
}

static void unpack_smallest_three(const uint8_t *texel, float rotation[4])
{
    const bool tagged = texel[3] >= FIRST_ROTATION_TAG; /* otherwise it is not turned */
    float smaller[3];
    for (int k = 0; k < 3; k++)
        smaller[k] = tagged ? ((float)texel[k] - 127.5f) * (float)(M_SQRT2 / 255) : 0;
    ibl_complete_wxyz(smaller, tagged ? texel[3] - FIRST_ROTATION_TAG : 0, rotation);
}

/* The axis times half the angle, which is at most a quarter turn. */
static void unpack_exponential_map(const uint8_t *texel, float rotation[4])
{
    float squared = 0;
    for (int k = 0; k < 3; k++) {
        rotation[k] = (float)(texel[k] - 128) * (float)(IBL_PI / 2 / 127);
        squared += rotation[k] * rotation[k];
    }
    const float half_angle = sqrtf(squared), sine = sinf(half_angle);
    rotation[3] = cosf(half_angle);
    for (int k = 0; k < 3 && squared > 0; k++)
        rotation[k] *= sine / half_angle;
}

static ibl_status unpack(ibl_context *context, const void *data, uint32_t first,
                         const ibl_splats *block, void *scratch)
{
    (void)context;
    (void)scratch;
    const sog *file = data;
    const uint32_t sh_count = ibl_splats_sh_count(block);
    for (uint32_t i = 0; i < block->count; i++) {
#define TEXEL(image) (file->images[image].picture.pixels + 4 * (size_t)(first + i))
        for (int k = 0; k < 3; k++) {
            /* A position x is stored as sign(x) log(1 + |x|). */
            const float fraction = (float)(TEXEL(LOW_MEANS)[k] | TEXEL(HIGH_MEANS)[k] << 8) / 65535;
            const float mean = file->mean_min[k] * (1 - fraction) + file->mean_max[k] * fraction;
            block->positions[i][k] = copysignf(expf(fabsf(mean)) - 1, mean);
            block->scales[i][k] = file->scales[k][TEXEL(SCALES)[k]];
        }
        for (int k = 0; k < 4; k++)
            block->colors[i][k] = file->colors[k][TEXEL(COLORS)[k]];
        if (file->version == 3)
            unpack_exponential_map(TEXEL(ROTATIONS), block->rotations[i]);
        else
            unpack_smallest_three(TEXEL(ROTATIONS), block->rotations[i]);
        if (sh_count)
            unpack_harmonics(file, TEXEL(LABELS), block->sh + (size_t)i * sh_count, sh_count);
#undef TEXEL
    }
    return IBL_OK;
}

static void read_range(const ibl_json *attribute, float *min, float *max, size_t count)
{
    const ibl_json mins = ibl_json_require(attribute, "mins");
    const ibl_json maxs = ibl_json_require(attribute, "maxs");
    if (count == 1) {
        *min = ibl_json_float(&mins, NULL, 0);
        *max = ibl_json_float(&maxs, NULL, 0);
    } else {
        ibl_json_floats(&mins, NULL, min, count);
        ibl_json_floats(&maxs, NULL, max, count);
    }
}

/* Some writers saved an infinite first entry as null; it takes the value of the next. */
static void read_codebook(const ibl_json *attribute, float table[256])
{
    const ibl_json codebook = ibl_json_require(attribute, "codebook");
    memset(table, 0, 256 * sizeof *table);
    IBL_JSON_EACH (entry, &codebook) {
        if (entry.index < 256)
            table[entry.index] = ibl_json_float(&entry, NULL, NAN);
    }
    for (int byte = 254; byte >= 0; byte--)
        if (isnan(table[byte]))
            table[byte] = table[byte + 1];
}

static void read_tables(const sog *file, const ibl_json *attribute, float (*tables)[256],
                        size_t channels)
{
    float min[4] = {0}, max[4] = {0};
    if (file->version == 1)
        read_range(attribute, min, max, channels);
    for (size_t k = 0; k < channels; k++) {
        for (int byte = 0; byte < 256; byte++)
            tables[k][byte] = min[k] + (max[k] - min[k]) * (float)byte / 255;
        if (file->version > 1)
            read_codebook(attribute, tables[k]);
    }
}

static ibl_json read_attribute(sog *file, const ibl_json *meta, const char *key, size_t file_count)
{
    const ibl_json attribute = ibl_json_require(meta, key);
    const ibl_json names = ibl_json_require(&attribute, "files");
    if (ibl_json_count(&names) != file_count)
        ibl_json_fail(&names, IBL_ERROR_MALFORMED, "must name %zu", file_count);
    IBL_JSON_EACH (name, &names) {
        file->images[file->image_count++].name = ibl_json_string(&name, NULL, "");
    }
    return attribute;
}

static uint64_t read_count(const sog *file, const ibl_json *meta, const ibl_json *means)
{
    const ibl_json count =
        file->version == 1 ? ibl_json_require(means, "shape") : ibl_json_require(meta, "count");
    uint32_t shape[2] = {0};
    if (file->version > 1)
        return ibl_json_whole(&count, NULL, UINT32_MAX, 0);
    ibl_json_uint32s(&count, NULL, shape, 2);
    return shape[0];
}

static float opacity_of(const sog *file, int byte)
{
    if (file->version == 1)
        return ibl_sigmoid(file->colors[3][byte]);
    if (file->version == 2)
        return (float)byte / 255;
    const float root = (float)IBL_MIN(byte, OPAQUE_BYTE) / OPAQUE_BYTE;
    return root * root;
}

static ibl_status read_meta(sog *file, const ibl_json *meta)
{
    file->version = ibl_json_whole(meta, "version", UINT32_MAX, 1);
    if (file->version < 1 || file->version > 3)
        return ibl_json_fail(meta, IBL_ERROR_UNSUPPORTED,
                             "SOG version %" PRIu64 " is not read; 1 to 3 are", file->version);
    const ibl_json means = read_attribute(file, meta, "means", 2);
    (void)read_attribute(file, meta, "quats", 1);
    const ibl_json scales = read_attribute(file, meta, "scales", 1);
    const ibl_json colors = read_attribute(file, meta, "sh0", 1);
    file->source.count = read_count(file, meta, &means);
    file->source.antialiased = ibl_json_bool(meta, "antialias", false) ||
                               strcmp(ibl_json_string(meta, "model", ""), "antialiased") == 0;
    read_range(&means, file->mean_min, file->mean_max, 3);
    read_tables(file, &scales, file->scales, 3);
    read_tables(file, &colors, file->colors, 4);
    for (int byte = 0; byte < 256; byte++) {
        for (int k = 0; k < 3; k++) {
            file->scales[k][byte] = expf(file->scales[k][byte]);
            file->colors[k][byte] = ibl_splat_base_color(file->colors[k][byte]);
        }
        file->colors[3][byte] = opacity_of(file, byte);
    }
    if (ibl_json_has(meta, "shN")) {
        const ibl_json harmonics = read_attribute(file, meta, "shN", 2);
        read_tables(file, &harmonics, &file->harmonics, 1);
        file->palette_count =
            (uint32_t)ibl_json_whole(&harmonics, "count", LARGEST_PALETTE, LARGEST_PALETTE);
    }
    return ibl_json_status(meta);
}

/* The palette's width gives the degree, which not every meta.json states. */
static ibl_status measure_palette(sog *file, const ibl_picture *picture)
{
    for (uint32_t degree = 1; degree <= IBL_HIGHEST_STORED_DEGREE; degree++)
        if (picture->width == PALETTE_COLUMNS * ibl_sh_count_of_degree(degree))
            file->source.sh_degree = degree;
    if (!file->source.sh_degree || picture->height > LARGEST_PALETTE / PALETTE_COLUMNS)
        return ibl_fail(file->builder->context, IBL_ERROR_MALFORMED,
                        "%u x %u is not the size of a palette of harmonics", picture->width,
                        picture->height);
    file->palette_count = IBL_MIN(file->palette_count, picture->height * PALETTE_COLUMNS);
    return IBL_OK;
}

static ibl_span bytes_of(const sog_image *image)
{
    return (ibl_span){image->file.bytes, (size_t)image->file.size};
}

static ibl_status measure_image(sog *file, size_t index)
{
    ibl_context *context = file->builder->context;
    ibl_picture *picture = &file->images[index].picture;
    IBL_TRY(ibl_picture_measure(context, bytes_of(&file->images[index]), picture));
    if (index == PALETTE)
        return measure_palette(file, picture);
    const uint64_t texels = (uint64_t)picture->width * picture->height, count = file->source.count;
    const uint64_t most_with_padding = 4 * count + 65536;
    if (texels < count || texels > most_with_padding)
        return ibl_fail(context, IBL_ERROR_MALFORMED,
                        "%u x %u texels are too %s for %" PRIu64 " splats", picture->width,
                        picture->height, texels < count ? "few" : "many", count);
    return IBL_OK;
}

static ibl_status read_images(sog *file, ibl_sog_files *files)
{
    ibl_context *context = file->builder->context;
    /* The degree, and the size of loose files, are known only once the images are read. */
    file->source.stored_size = files->archive ? files->stored_size : UINT64_MAX;
    IBL_TRY(ibl_splat_source_check(context, &file->source));
    for (size_t i = 0; i < file->image_count; i++) {
        sog_image *image = &file->images[i];
        IBL_TRY(ibl_sog_files_read(files, image->name, &image->file));
        IBL_TRY(ibl_name_failure(context, measure_image(file, i), image->name));
    }
    file->source.stored_size = files->stored_size;
    return ibl_splat_source_check(context, &file->source);
}

static ibl_status decode_image(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    sog *file = data;
    sog_image *image = &file->images[index];
    ibl_context *context = file->builder->context;
    file->statuses[index] = ibl_picture_decode(context, bytes_of(image), &image->picture);
    ibl_input_close(context, &image->file);
    return file->statuses[index];
}

static ibl_status decode_images(sog *file)
{
    ibl_context *context = file->builder->context;
    const ibl_status status =
        ibl_run_loop(context, &(ibl_loop){decode_image, file, .count = file->image_count});
    for (size_t i = 0; i < file->image_count; i++) {
        IBL_TRY(ibl_name_failure(context, file->statuses[i], file->images[i].name));
        if (i != PALETTE)
            file->source.columns[i] = (ibl_splat_column){file->images[i].picture.pixels, 4};
    }
    return status;
}

/* `document` is left empty where the scene's own file is the meta.json. */
static ibl_status find_meta(sog *file, ibl_sog_files *files, ibl_json_document *document)
{
    ibl_context *context = file->builder->context;
    if (ibl_json_present(&file->builder->json))
        return read_meta(file, &file->builder->json);
    ibl_input text;
    ibl_json meta;
    ibl_status status = ibl_sog_files_read(files, IBL_SOG_META, &text);
    if (status == IBL_OK) {
        status = ibl_json_parse(context, &text, document, &meta);
        status = ibl_name_failure(context, status == IBL_OK ? read_meta(file, &meta) : status,
                                  IBL_SOG_META);
    }
    ibl_input_close(context, &text);
    return status;
}

static ibl_status load(ibl_scene_builder *builder)
{
    sog file = {.builder = builder,
                .source = {.axes = IBL_SPLAT_AXES_OF_TRAINING, .unpack = unpack, .file = &file}};
    for (size_t i = 0; i < IMAGE_COUNT; i++)
        file.images[i].file = ibl_input_borrow(NULL, 0);
    ibl_sog_files files;
    ibl_json_document document = {0};
    ibl_status status = ibl_sog_files_open(builder, &files);
    if (status == IBL_OK)
        status = find_meta(&file, &files, &document);
    if (status == IBL_OK)
        status = read_images(&file, &files);
    ibl_sog_files_close(&files);
    if (status == IBL_OK)
        status = decode_images(&file);
    if (status == IBL_OK)
        status = ibl_scene_add_splats(builder, &file.source);
    for (size_t i = 0; i < IMAGE_COUNT; i++) {
        ibl_input_close(builder->context, &file.images[i].file);
        ibl_free(builder->context, file.images[i].picture.pixels);
    }
    ibl_json_free(&document);
    return status;
}

static bool recognizes(const ibl_scene_builder *builder)
{
    return builder->is_folder || ibl_is_zip(builder) ||
           (ibl_json_present(&builder->json) && ibl_json_has(&builder->json, "means"));
}

const ibl_scene_format ibl_sog_format = {"SOG", recognizes, load};
