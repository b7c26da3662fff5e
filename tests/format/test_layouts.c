/* Panoramas, crosses, strips, octahedral maps and six files, in and out. */
#include "base/context.h"
#include "format/cube_rows.h"
#include "support/textures.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static void save(const fixture *f, const ibl_texture *texture, const char *name,
                 ibl_save_options options)
{
    assert_ok(f->context,
              ibl_texture_save(f->context, texture, scratch_path(f, name).text, &options));
}

static void every_layout_round_trips_through_every_container(void **state)
{
    const fixture *f = *state;
    const char *const names[] = {"a.ktx2", "a.KTX", "a.dds", "a.exr", "a.HDR", "a.png"};
    for (ibl_layout layout = IBL_LAYOUT_PANORAMA; layout <= IBL_LAYOUT_VERTICAL_STRIP; layout++) {
        ibl_texture source = direction_texture(
            f->context, layout <= IBL_LAYOUT_OCTAHEDRAL ? layout : IBL_LAYOUT_CUBE, 21, 1);
        for (size_t i = 0; i < IBL_COUNT(names); i++) {
            save(f, &source, names[i], (ibl_save_options){.layout = layout});
            /* Only a square needs its layout named. */
            for (int named = layout == IBL_LAYOUT_OCTAHEDRAL; named < 2; named++) {
                const ibl_environment_options options = {.layout =
                                                             named ? layout : IBL_LAYOUT_AUTO};
                ibl_environment *environment;
                assert_ok(f->context,
                          ibl_environment_open(f->context, scratch_path(f, names[i]).text, &options,
                                               &environment));
                assert_shows_directions(f->context, environment, names[i]);
            }
        }
        ibl_texture_free(f->context, &source);
    }
}

/* Colour follows direction, so a face in the wrong cell or the wrong way up leaves a step. */
static void a_cross_has_no_seam_between_its_faces(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture cube = direction_texture(context, IBL_LAYOUT_CUBE, 16, 1), cross;
    for (ibl_layout l = IBL_LAYOUT_HORIZONTAL_CROSS; l <= IBL_LAYOUT_VERTICAL_CROSS; l++) {
        assert_ok(context, ibl_texture_rearrange(context, &cube, l, &cross));
        const ibl_level *image = &cross.levels[0];
        assert_true(level_texel(image, 8 * image->width + 24)[1] > 0.89f);  /* +Y is on top */
        assert_true(level_texel(image, 24 * image->width + 24)[2] > 0.89f); /* and +Z below it */
        for (size_t i = 0; i + image->width < level_texel_count(image); i++) {
            const float *here = level_texel(image, i),
                        *below = level_texel(image, i + image->width);
            const float *right = (i + 1) % image->width ? here + 4 : here;
            for (int c = 0; here[3] == 1 && c < 3; c++) {
                assert_near(right[3] == 1 ? right[c] : here[c], here[c], 0.06);
                assert_near(below[3] == 1 ? below[c] : here[c], here[c], 0.06);
            }
        }
        ibl_texture_free(context, &cross);
    }
    ibl_texture_free(context, &cube);
}

typedef enum fill { BLACK, WHITE, CHECKS, NOISE, GRADIENT, STRETCHED, FILLS } fill;

/* Paints the cells that have no face, which rearranging leaves with an alpha of 0. */
static void fill_unused_cells(const ibl_level *cross, uint32_t size, fill kind)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < level_texel_count(cross); i++) {
        const size_t x = i % cross->width, y = i / cross->width;
        const float *nearest =
            level_texel(cross, IBL_MIN(IBL_MAX(y, size), 2 * size - 1) * cross->width + x);
        for (size_t c = 0; c < 3 && level_texel(cross, i)[3] == 0; c++) {
            const float values[FILLS] = {0,
                                         1,
                                         (float)((x / 4 + y / 4) % 2),
                                         random_unit(&seed),
                                         (float)y / (float)cross->height,
                                         nearest[c]};
            level_texel(cross, i)[c] = values[kind];
        }
    }
}

static ibl_status open_pixels(ibl_context *context, const ibl_level *image, ibl_layout layout)
{
    ibl_environment *environment;
    const ibl_status status =
        ibl_environment_from_pixels(context, image->pixels, image->width, image->height, 4,
                                    &(ibl_environment_options){.layout = layout}, &environment);
    ibl_environment_destroy(context, environment);
    return status;
}

static void a_cross_opens_whatever_fills_its_unused_cells(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    enum { SIZE = 37 };
    ibl_texture cubes[2] = {direction_texture(context, IBL_LAYOUT_CUBE, SIZE, 1),
                            direction_texture(context, IBL_LAYOUT_CUBE, SIZE, 1)},
                cross;
    for (size_t i = 0; i < 6 * SIZE * SIZE; i++) /* a test pattern: one colour to a face */
        for (size_t c = 0; c < 3; c++)
            level_texel(&cubes[1].levels[0], i)[c] = (float)((1 + i / SIZE / SIZE) >> c & 1);
    for (int i = 0; i < 4 * FILLS; i++) {
        const bool is_pattern = i & 2;
        if (is_pattern && i / 4 == STRETCHED)
            continue;
        assert_ok(context, ibl_texture_rearrange(context, &cubes[is_pattern],
                                                 IBL_LAYOUT_HORIZONTAL_CROSS + i % 2, &cross));
        fill_unused_cells(&cross.levels[0], SIZE, i / 4);
        assert_ok(context, open_pixels(context, &cross.levels[0], IBL_LAYOUT_AUTO));
        ibl_texture_free(context, &cross);
    }
    ibl_texture_free(context, &cubes[0]);
    ibl_texture_free(context, &cubes[1]);
}

static void a_photograph_is_no_cross_unless_it_is_named_one(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    for (uint32_t tall = 0; tall < 2; tall++) {
        ibl_texture photo =
            random_texture(context, IBL_LAYOUT_FLAT, 160 - 40 * tall, 120 + 40 * tall, 1);
        const ibl_level *image = &photo.levels[0];
        for (size_t i = 0; i < 4 * level_texel_count(image); i++) {
            const size_t x = i / 4 % image->width, y = i / 4 / image->width;
            float *value = level_texel(image, 0) + i;
            *value = *value / 100 + 1 + sinf((float)x / 23 + (float)(i % 4)) * cosf((float)y / 31);
        }
        assert_refused(context, open_pixels(context, image, IBL_LAYOUT_AUTO), IBL_ERROR_UNSUPPORTED,
                       "ordinary picture");
        assert_ok(context, open_pixels(context, image, IBL_LAYOUT_HORIZONTAL_CROSS + tall));
        ibl_texture_free(context, &photo);
    }
}

static void rearranging_there_and_back_changes_nothing(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    ibl_texture cube = random_texture(context, IBL_LAYOUT_CUBE, 7, 7, 3), sheet, back;
    for (ibl_layout l = IBL_LAYOUT_HORIZONTAL_CROSS; l <= IBL_LAYOUT_VERTICAL_STRIP; l++) {
        assert_ok(context, ibl_texture_rearrange(context, &cube, l, &sheet));
        assert_ok(context, ibl_texture_rearrange(context, &sheet, IBL_LAYOUT_CUBE, &back));
        assert_near(worst_difference(&back, &cube), 0, 0);
        ibl_texture_free(context, &sheet);
        ibl_texture_free(context, &back);
    }
    ibl_texture_free(context, &cube);
}

static void a_cross_too_large_to_hold_is_streamed(void **state)
{
    const fixture *f = *state;
    ibl_texture small = direction_texture(f->context, IBL_LAYOUT_CUBE, 8, 1), large;
    ibl_environment *environment;
    assert_ok(f->context, ibl_environment_from_pixels(f->context, small.levels[0].pixels, 8, 48, 4,
                                                      NULL, &environment));
    const ibl_filter_options unfiltered = {
        .size = IBL_LARGEST_HELD_FACE + 1, .roughness = &(float){0}, .level_count = 1};
    assert_ok(f->context, ibl_filter(f->context, environment, &unfiltered, &large, NULL));
    save(f, &large, "large.hdr", (ibl_save_options){.layout = IBL_LAYOUT_VERTICAL_CROSS});
    assert_file_shows_directions(f->context, scratch_path(f, "large.hdr").text);
    ibl_environment_destroy(f->context, environment);
    ibl_texture_free(f->context, &small);
    ibl_texture_free(f->context, &large);
}

/* Saves six faces in `folder`, each named by `pattern` and its word. */
static void save_faces(const fixture *f, const char *folder, const char *pattern,
                       const char *const words[6])
{
    ibl_texture cube = direction_texture(f->context, IBL_LAYOUT_CUBE, 8, 1);
    for (size_t face = 0; face < 6; face++) {
        const ibl_level level = {8, 8, 0, level_texel(&cube.levels[0], 64 * face),
                                 sizeof(float[256])};
        char name[64], path[128];
        (void)snprintf(name, sizeof name, pattern, words[face]);
        (void)snprintf(path, sizeof path, "%s/%s", folder, name);
        save(f, &(ibl_texture){IBL_LAYOUT_FLAT, IBL_ENCODING_RGBA32F, 1, 1, {level}}, path,
             (ibl_save_options){0});
    }
    ibl_texture_free(f->context, &cube);
}

static const char *const short_words[6] = {"px", "nx", "py", "ny", "pz", "nz"};

static void six_files_open_by_their_folder_or_by_any_face(void **state)
{
    const fixture *f = *state;
    const struct {
        const char *pattern, *words[6];
    } sets[] = {
        {"%s.png", {"px", "nx", "py", "ny", "pz", "nz"}},
        {"caf\xc3\xa9 %s.HDR", {"POSX", "NEGX", "POSY", "NEGY", "POSZ", "NEGZ"}},
        {"backyard_%s.exr", {"right", "left", "top", "bottom", "front", "back"}},
        {"Sunny%s_2k.png", {"Right", "Left", "Up", "Down", "Front", "Back"}},
        {"left_bank_%s.ktx2", {"+x", "-x", "+y", "-y", "+z", "-z"}},
    };
    for (size_t i = 0; i < IBL_COUNT(sets); i++) {
        char folder[16], name[64], path[128];
        (void)snprintf(folder, sizeof folder, "set%zu", i);
        save_faces(f, folder, sets[i].pattern, sets[i].words);
        assert_file_shows_directions(f->context, scratch_path(f, folder).text);
        (void)snprintf(name, sizeof name, sets[i].pattern, sets[i].words[i]);
        (void)snprintf(path, sizeof path, "%s/%s", folder, name);
        assert_file_shows_directions(f->context, scratch_path(f, path).text);
    }
}

static void six_saved_files_read_back_level_by_level(void **state)
{
    const fixture *f = *state;
    ibl_texture cube = direction_texture(f->context, IBL_LAYOUT_CUBE, 16, 2);
    save(f, &cube, "sky.exr", (ibl_save_options){.six_files = true});
    assert_file_shows_directions(f->context, scratch_path(f, "sky_nz.exr").text);
    assert_file_shows_directions(f->context, scratch_path(f, "sky_m1_py.exr").text);
    ibl_texture_free(f->context, &cube);
}

static ibl_status summarize_path(ibl_context *context, void *path)
{
    ibl_environment *environment;
    IBL_TRY(ibl_environment_open(context, path, NULL, &environment));
    const ibl_status status = ibl_environment_summarize(context, environment, &(ibl_summary){0});
    ibl_environment_destroy(context, environment);
    return status;
}

static void a_faulty_set_of_faces_is_refused_by_name(void **state)
{
    fixture *f = *state;
    save_faces(f, ".", "a_%s.png", short_words);
    sweep_allocation_failures(f, summarize_path, f->folder);
    save_faces(f, ".", "b_%s.png", short_words);
    assert_refused(f->context, summarize_path(f->context, f->folder), IBL_ERROR_MALFORMED,
                   "more than one set");
    test_path face = scratch_path(f, "a_px.png");
    ibl_texture other = random_texture(f->context, IBL_LAYOUT_FLAT, 4, 4, 1);
    save(f, &other, "a_ny.png", (ibl_save_options){0});
    assert_refused(f->context, summarize_path(f->context, face.text), IBL_ERROR_MALFORMED,
                   "a_ny.png: it is 4x4");
    assert_int_equal(remove(scratch_path(f, "a_ny.png").text), 0);
    assert_refused(f->context, summarize_path(f->context, face.text), IBL_ERROR_IO,
                   "a_ny.png is missing");
    test_path empty = scratch_path(f, "empty");
    assert_int_equal(mkdir(empty.text, 0777), 0);
    assert_refused(f->context, summarize_path(f->context, empty.text), IBL_ERROR_UNSUPPORTED,
                   "no six images");
    ibl_texture_free(f->context, &other);
}

static void a_shape_that_is_no_layout_is_refused(void **state)
{
    ibl_context *context = ((fixture *)*state)->context;
    static const float pixels[3 * 16 * 16];
    const struct {
        uint32_t width, height, channels;
        ibl_layout layout;
        ibl_status status;
        const char *words;
    } cases[] = {
        {16, 3, 3, IBL_LAYOUT_AUTO, IBL_ERROR_UNSUPPORTED, "16x3 is no known layout"},
        {16, 16, 3, IBL_LAYOUT_AUTO, IBL_ERROR_UNSUPPORTED, "octahedral"},
        {16, 8, 3, IBL_LAYOUT_CUBE, IBL_ERROR_MALFORMED, "cannot be read as a cube"},
        {16, 8, 3, IBL_LAYOUT_OCTAHEDRAL, IBL_ERROR_MALFORMED, "cannot be read as"},
        {16, 12, 3, IBL_LAYOUT_VERTICAL_CROSS, IBL_ERROR_MALFORMED, "cannot be read as"},
        {16, 8, 2, IBL_LAYOUT_AUTO, IBL_ERROR_ARGUMENT, "3 or 4 channels"},
        {65536, 32768, 3, IBL_LAYOUT_AUTO, IBL_ERROR_LIMIT, "limit"},
    };
    ibl_environment *environment;
    for (size_t i = 0; i < IBL_COUNT(cases); i++)
        assert_refused(context,
                       ibl_environment_from_pixels(
                           context, pixels, cases[i].width, cases[i].height, cases[i].channels,
                           &(ibl_environment_options){.layout = cases[i].layout}, &environment),
                       cases[i].status, cases[i].words);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_layout_round_trips_through_every_container),
        FIXTURE_TEST(a_cross_has_no_seam_between_its_faces),
        FIXTURE_TEST(a_cross_opens_whatever_fills_its_unused_cells),
        FIXTURE_TEST(a_photograph_is_no_cross_unless_it_is_named_one),
        FIXTURE_TEST(rearranging_there_and_back_changes_nothing),
        FIXTURE_TEST(a_cross_too_large_to_hold_is_streamed),
        FIXTURE_TEST(six_files_open_by_their_folder_or_by_any_face),
        FIXTURE_TEST(six_saved_files_read_back_level_by_level),
        FIXTURE_TEST(a_faulty_set_of_faces_is_refused_by_name),
        FIXTURE_TEST(a_shape_that_is_no_layout_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
