/* Every format gives the capture that was written, in our frame, to within its own precision. */
#include "splat/gaussian.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Half a turn about z takes training's frame to ours. */
static const float from_training[16] = {[0] = -1, [5] = -1, [10] = 1, [15] = 1};

typedef struct precision {
    double position, covariance, color, opacity, harmonics;
} precision;

/* Half a step of each format's numbers, with what follows from it. */
static precision precision_of(splat_format format)
{
    switch (format) {
    case FORMAT_COMPRESSED_PLY:
        return (precision){1.1e-3, 0.008, 0.002, 0.002, 0.04};
    case FORMAT_DOT_SPLAT:
        return (precision){0, 0.015, 0.002, 0.002, 1e-9};
    case FORMAT_SOG_1:
    case FORMAT_SOG_2:
    case FORMAT_SOG_3:
    case FORMAT_SOG_FOLDER:
        return (precision){5e-5, 0.05, 0.0023, 0.005, 0.003};
    case FORMAT_SPZ_2: /* its w is imprecise near zero */
        return (precision){1.3e-4, 0.25, 0.0038, 0.002, 0.08};
    case FORMAT_SPZ_3:
    case FORMAT_SPZ_4:
        return (precision){1.3e-4, 0.07, 0.0038, 0.002, 0.08};
    default:
        return (precision){0, 2e-6, 2e-7, 2e-7, 1e-9};
    }
}

static void check_splat(const gaussian *got, const gaussian *trained, precision within,
                        uint64_t seed)
{
    const gaussian expected = moved_gaussian(*trained, from_training);
    const double ours[3] = {random_unit(&seed) - 0.5, random_unit(&seed) - 0.5, 0.3};
    const double theirs[3] = {-ours[0], -ours[1], ours[2]};
    for (int c = 0; c < 3; c++) {
        assert_near(got->mean[c], expected.mean[c], within.position);
        assert_near(got->color[c], expected.color[c], within.color);
    }
    const int c = (int)(seed >> 40) % 3;
    assert_near(color_along(got, ours, c) - got->color[c],
                color_along(trained, theirs, c) - trained->color[c], within.harmonics);
    assert_near(got->opacity, expected.opacity, within.opacity);
    assert_near(covariance_error(got, &expected), 0, within.covariance);
}

static void check_capture(const ibl_scene *scene, const capture *source, splat_format format)
{
    const ibl_splats *splats = scene->nodes[0]->splats;
    const uint32_t degree = format == FORMAT_DOT_SPLAT ? 0 : source->degree;
    assert_int_equal(scene->splat_count, source->count);
    assert_int_equal(splats->sh_degree, degree < 3 ? degree : 3);
    assert_int_equal(scene->warning_count, degree > 3);
    assert_int_equal(splats->antialiased, source->antialiased && format != FORMAT_DOT_SPLAT);
    for (uint32_t i = 0; i < source->count; i += 1 + source->count / 500) {
        const gaussian got = gaussian_of(splats, i);
        const gaussian trained = gaussian_of_trained(&source->splats[i], degree);
        check_splat(&got, &trained, precision_of(format), i);
        for (int k = 0; k < 3; k++)
            assert_true(got.mean[k] >= scene->bounds.min[k] && got.mean[k] <= scene->bounds.max[k]);
    }
}

static void check_every_format(const fixture *f, const capture *source)
{
    for (splat_format format = 0; format < FORMAT_COUNT; format++) {
        ibl_scene *scene = open_scene(f->context, write_capture(source, format, f->folder).text);
        check_capture(scene, source, format);
        ibl_scene_destroy(f->context, scene);
    }
}

static void reads_every_format_at_every_degree(void **state)
{
    for (uint32_t degree = 0; degree <= 4; degree++) {
        capture source = make_capture(300, degree);
        source.antialiased = degree % 2;
        check_every_format(*state, &source);
        free(source.splats);
    }
}

static void reads_more_splats_than_one_thread_takes(void **state)
{
    const capture source = make_capture(34001, 1);
    check_every_format(*state, &source);
    free(source.splats);
}

static void tells_formats_by_their_bytes_alone(void **state)
{
    const fixture *f = *state;
    const capture source = make_capture(40, 2);
    for (splat_format format = 0; format < FORMAT_COUNT; format++) {
        if (format == FORMAT_SOG_FOLDER)
            continue;
        size_t size = 0;
        uint8_t *bytes = read_file(write_capture(&source, format, f->folder).text, &size);
        ibl_scene *scene = NULL;
        assert_ok(f->context, ibl_scene_from_bytes(f->context, bytes, size, NULL, &scene));
        check_capture(scene, &source, format);
        ibl_scene_destroy(f->context, scene);
        free(bytes);
    }
    free(source.splats);
}

static void reads_a_dot_splat_that_starts_like_another_format(void **state)
{
    const fixture *f = *state;
    const capture source = make_capture(40, 0);
    static const char *const starts[] = {"{\"", "{}", "\x1f\x8b\x08"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        memcpy(source.splats[0].position, starts[i], strlen(starts[i]));
        ibl_scene *scene =
            open_scene(f->context, write_capture(&source, FORMAT_DOT_SPLAT, f->folder).text);
        check_capture(scene, &source, FORMAT_DOT_SPLAT);
        ibl_scene_destroy(f->context, scene);
    }
    free(source.splats);
}

static void opens_a_sog_folder_by_its_meta_and_lists_its_files(void **state)
{
    const fixture *f = *state;
    const capture source = make_capture(40, 1);
    (void)write_capture(&source, FORMAT_SOG_FOLDER, f->folder);
    ibl_scene *scene = open_scene(f->context, scratch_path(f, "sog-folder/meta.json").text);
    check_capture(scene, &source, FORMAT_SOG_FOLDER);
    assert_int_equal(scene->file_count, 7);
    ibl_scene_destroy(f->context, scene);
    free(source.splats);
}

static void leaves_out_splats_that_are_not_finite(void **state)
{
    const fixture *f = *state;
    capture source = make_capture(50, 1);
    source.splats[0].position[1] = NAN;
    source.splats[1].log_scales[2] = 200;
    source.splats[2].rest[2][2] = INFINITY;
    source.splats[3].logit = INFINITY;
    const gaussian trained = gaussian_of_trained(&source.splats[3], 1);
    for (int k = 0; k < 4; k++)
        source.splats[3].rotation[k] *= 1e-19f; /* whose squares are too small for a float */
    ibl_scene *scene = open_scene(f->context, write_capture(&source, FORMAT_PLY, f->folder).text);
    assert_int_equal(scene->splat_count, 47);
    assert_non_null(strstr(scene->warnings[0], "left out 3 splats"));
    const gaussian got = gaussian_of(scene->nodes[0]->splats, 0);
    check_splat(&got, &trained, precision_of(FORMAT_PLY), 0);
    ibl_scene_destroy(f->context, scene);
    free(source.splats);
}

static void reads_discs_and_plain_opacities(void **state)
{
    const fixture *f = *state;
    char text[1024] =
        "ply \nformat ascii 1.0\ncomment postshot.anti_aliasing=1\nelement vertex 2\n";
    static const char *const names[] = {"x",       "y",       "z",     "f_dc_0", "f_dc_1", "f_dc_2",
                                        "scale_0", "scale_1", "rot_0", "rot_1",  "rot_2",  "rot_3"};
    size_t size = strlen(text);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        size += (size_t)sprintf(text + size, "property float %s\n", names[i]);
    size +=
        (size_t)sprintf(text + size, "property float opacity_linear\nend_header\n"
                                     "1 2 3 0 0 0 0 0 0 0 0 0 0.25\n1 2 3 0 0 0 0 0 1 0 0 0 1.5");
    ibl_scene *scene = NULL;
    assert_ok(f->context, ibl_scene_from_bytes(f->context, text, size, NULL, &scene));
    const ibl_splats *splats = scene->nodes[0]->splats;
    assert_true(splats->antialiased);
    assert_memory_equal(splats->scales[0], ((float[]){1, 1, 0}), sizeof(float[3]));
    assert_near(splats->rotations[0][3], 1, 0);
    assert_near(splats->colors[0][3], 0.25, 0);
    assert_near(splats->colors[1][3], 1, 0);
    ibl_scene_destroy(f->context, scene);
}

/* Blanks of every length put the words across the ends of the reader's pages in every way. */
static void reads_text_wherever_its_words_fall(void **state)
{
    const fixture *f = *state;
    enum { COUNT = 3000 };
    static const char *const names[] = {"x",      "y",       "z",       "f_dc_0", "f_dc_1",
                                        "f_dc_2", "scale_0", "scale_1", "rot_0",  "rot_1",
                                        "rot_2",  "rot_3",   "opacity"};
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    (void)fprintf(stream, "ply\nformat ascii 1.0\nelement first 2\nproperty uchar a\n");
    (void)fprintf(stream, "element vertex %d\n", COUNT);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        (void)fprintf(stream, "property double %s\n", names[i]);
    (void)fputs("end_header\n7\n8\n", stream);
    for (int i = 0; i < COUNT; i++)
        (void)fprintf(stream, "%*s-%d.5\t1e-60 +%.*f 0 0 0 0 0 1 0 0 0 inf\n",
                      i == 1024 ? 40000 : i % 7, "", i, i % 300, (double)i);
    assert_int_equal(fclose(stream), 0);
    ibl_scene *scene = NULL;
    assert_ok(f->context, ibl_scene_from_bytes(f->context, text, size, NULL, &scene));
    assert_int_equal(scene->splat_count, COUNT);
    const ibl_splats *splats = scene->nodes[0]->splats;
    for (int i = 0; i < COUNT; i++)
        assert_true(splats->positions[i][0] == i + 0.5 && splats->positions[i][1] == 0 &&
                    splats->positions[i][2] == i && splats->colors[i][3] == 1);
    ibl_scene_destroy(f->context, scene);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(reads_every_format_at_every_degree),
        FIXTURE_TEST(reads_more_splats_than_one_thread_takes),
        FIXTURE_TEST(tells_formats_by_their_bytes_alone),
        FIXTURE_TEST(reads_a_dot_splat_that_starts_like_another_format),
        FIXTURE_TEST(opens_a_sog_folder_by_its_meta_and_lists_its_files),
        FIXTURE_TEST(leaves_out_splats_that_are_not_finite),
        FIXTURE_TEST(reads_discs_and_plain_opacities),
        FIXTURE_TEST(reads_text_wherever_its_words_fall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
