#include "support/textures.h"

#include "base/texture.h"
#include "sphere/grid.h"

#include <stdlib.h>
#include <string.h>

#define ALL_CUTS_BELOW 400

ibl_texture blank_texture(ibl_context *context, ibl_layout layout, uint32_t width, uint32_t height,
                          uint32_t level_count)
{
    ibl_texture texture;
    assert_ok(context, ibl_texture_alloc(context, layout, IBL_ENCODING_RGBA32F, width, height,
                                         level_count, &texture));
    return texture;
}

ibl_texture random_texture(ibl_context *context, ibl_layout layout, uint32_t width, uint32_t height,
                           uint32_t level_count)
{
    ibl_texture texture = blank_texture(context, layout, width, height, level_count);
    uint64_t seed = 1000 * width + height;
    for (uint32_t l = 0; l < level_count; l++) {
        texture.levels[l].roughness = (float)l / 16;
        for (size_t i = 0; i < 4 * level_texel_count(&texture.levels[l]); i++)
            level_texel(&texture.levels[l], 0)[i] =
                i % 4 == 3 ? 1 : exp2f(8 * random_unit(&seed) - 4);
    }
    return texture;
}

static ibl_texture painted_texture(ibl_context *context, ibl_layout layout, uint32_t size,
                                   uint32_t level_count, texture_painter *paint, float setting)
{
    ibl_texture texture =
        blank_texture(context, layout, ibl_grid_of_size(layout, size).width, size, level_count);
    for (uint32_t l = 0; l < level_count; l++) {
        const ibl_level *level = &texture.levels[l];
        const ibl_grid grid = {layout, level->width, level->height, 0};
        for (uint32_t i = 0; i < level_texel_count(level); i++) {
            const uint32_t row = i / grid.width;
            double direction[3];
            ibl_grid_direction(&grid, row / grid.height, i % grid.width + 0.5,
                               row % grid.height + 0.5, direction);
            for (int c = 0; c < 4; c++)
                level_texel(level, i)[c] = c < 3 ? (float)paint(direction, c, setting) : 1;
        }
    }
    return texture;
}

double paint_direction(const double direction[3], int channel, float gain)
{
    return gain * (0.5 + 0.4 * direction[channel]);
}

ibl_texture direction_texture(ibl_context *context, ibl_layout layout, uint32_t size,
                              uint32_t level_count)
{
    return painted_texture(context, layout, size, level_count, paint_direction, 1);
}

void write_panorama(const fixture *f, const char *name, uint32_t height, texture_painter *paint,
                    float setting)
{
    ibl_texture texture =
        painted_texture(f->context, IBL_LAYOUT_PANORAMA, height, 1, paint, setting);
    assert_ok(f->context, ibl_texture_save(f->context, &texture, scratch_path(f, name).text, NULL));
    ibl_texture_free(f->context, &texture);
}

ibl_texture encoded_as(ibl_context *context, const ibl_texture *source, ibl_encoding encoding)
{
    ibl_texture encoded;
    assert_ok(context, ibl_texture_encode(context, source, encoding, STANDARD_FRAME, &encoded));
    return encoded;
}

ibl_texture round_trip(ibl_context *context, const ibl_texture *source, ibl_encoding encoding)
{
    ibl_texture encoded = encoded_as(context, source, encoding), decoded;
    assert_ok(context, ibl_texture_decode(context, &encoded, STANDARD_FRAME, &decoded));
    ibl_texture_free(context, &encoded);
    return decoded;
}

double worst_difference(const ibl_texture *got, const ibl_texture *expected)
{
    require(got->level_count == expected->level_count, "%u levels, not %u", got->level_count,
            expected->level_count);
    double worst = 0;
    for (uint32_t l = 0; l < got->level_count; l++) {
        const ibl_level *level = &expected->levels[l];
        require(got->levels[l].width == level->width && got->levels[l].size == level->size,
                "level %u has another shape", l);
        for (size_t i = 0; i < level_texel_count(level); i++) {
            const float *a = level_texel(&got->levels[l], i), *b = level_texel(level, i);
            const double scale = fmaxf(fmaxf(b[0], b[1]), fmaxf(b[2], 1e-30f));
            for (int c = 0; c < 3; c++)
                worst = isfinite(a[c]) ? fmax(worst, fabs((double)a[c] - b[c]) / scale) : INFINITY;
        }
    }
    return worst;
}

double encoding_precision(ibl_encoding encoding)
{
    static const double half_steps[] = {
        [IBL_ENCODING_RGBA16F] = 0x1p-11,   [IBL_ENCODING_RGB9E5] = 0x1.01p-9,
        [IBL_ENCODING_R11G11B10F] = 0x1p-6, [IBL_ENCODING_RGBD] = 0.016,
        [IBL_ENCODING_BC6H] = 0.12, /* for smooth colour */
        [IBL_ENCODING_RGBA8] = 0.008,       [IBL_ENCODING_RGBA8_SRGB] = 0.01,
    };
    return half_steps[encoding];
}

void assert_shows_directions(ibl_context *context, ibl_environment *environment, const char *name)
{
    const ibl_filter_options unfiltered = {.size = 8, .roughness = &(float){0}, .level_count = 1};
    ibl_texture got, expected = direction_texture(context, IBL_LAYOUT_CUBE, 8, 1);
    assert_ok(context, ibl_filter(context, environment, &unfiltered, &got, NULL));
    /* A mirrored or turned face would be off by more than 0.5. */
    const double worst = worst_difference(&got, &expected);
    require(worst < 0.1, "%s shows directions that are off by %g", name, worst);
    ibl_texture_free(context, &got);
    ibl_texture_free(context, &expected);
    ibl_environment_destroy(context, environment);
}

void assert_file_shows_directions(ibl_context *context, const char *path)
{
    ibl_environment *environment;
    assert_ok(context, ibl_environment_open(context, path, NULL, &environment));
    assert_shows_directions(context, environment, path);
}

static const ibl_load_options as_floats = {.encoding = IBL_ENCODING_RGBA32F};

ibl_stored load_floats(ibl_context *context, const void *bytes, size_t size)
{
    ibl_stored stored;
    assert_ok(context, ibl_stored_from_bytes(context, bytes, size, &as_floats, &stored));
    return stored;
}

ibl_status summarize_bytes(ibl_context *context, const void *bytes, size_t size,
                           ibl_summary *summary)
{
    ibl_environment *environment;
    ibl_summary unused;
    IBL_TRY(ibl_environment_from_bytes(context, bytes, size, NULL, &environment));
    const ibl_status status =
        ibl_environment_summarize(context, environment, summary ? summary : &unused);
    ibl_environment_destroy(context, environment);
    return status;
}

static ibl_status read_both_ways(ibl_context *context, void *data)
{
    const ibl_buffer *file = data;
    ibl_stored stored;
    IBL_TRY(ibl_stored_from_bytes(context, file->data, file->size, NULL, &stored));
    ibl_texture_free(context, &stored.texture);
    return summarize_bytes(context, file->data, file->size, NULL);
}

static void check_cut(ibl_context *context, const void *bytes, size_t size, const ibl_stored *whole,
                      const ibl_sh *sh)
{
    /* A block of its own, so that a sanitizer sees a read past the cut. */
    uint8_t *cut = malloc(IBL_MAX(size, 1));
    require(cut, "out of memory");
    memcpy(cut, bytes, size);
    ibl_stored stored;
    const ibl_status status = ibl_stored_from_bytes(context, cut, size, &as_floats, &stored);
    if (status == IBL_OK)
        require(worst_difference(&stored.texture, &whole->texture) == 0,
                "cut at %zu, the file gives other pixels", size);
    else
        require(status == IBL_ERROR_MALFORMED || (status == IBL_ERROR_UNSUPPORTED && size < 32),
                "cut at %zu: status %d, %s", size, (int)status, ibl_context_message(context));
    ibl_texture_free(context, &stored.texture);
    ibl_summary summary;
    const ibl_status by_rows = summarize_bytes(context, cut, size, &summary);
    if (by_rows == IBL_OK) /* an atlas is read only in part */
        assert_sh_near(&summary.sh, sh, 0);
    else
        assert_int_equal(by_rows, status);
    free(cut);
}

void sweep_file(fixture *f, const void *bytes, size_t size)
{
    ibl_stored whole = load_floats(f->context, bytes, size);
    ibl_summary summary;
    assert_ok(f->context, summarize_bytes(f->context, bytes, size, &summary));
    for (size_t cut = 0; cut < size;) {
        check_cut(f->context, bytes, cut, &whole, &summary.sh);
        cut += cut < ALL_CUTS_BELOW || size - cut < 32 ? 1 : 1 + (size - cut) / 40;
    }
    ibl_texture_free(f->context, &whole.texture);
    sweep_allocation_failures(f, read_both_ways, &(ibl_buffer){(uint8_t *)bytes, size});
}
