/* Files appear whole or not at all, and never in an input's place. */
#include "base/context.h"
#include "support/textures.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGE = 1 << 20, MANY = 200 };

static const uint8_t large[LARGE];
static const ibl_file older[] = {{"a", "old a", 5}, {"b", "old b", 5}};
static const ibl_file newer[] = {{"a", "new a", 5}, {"b", large, LARGE}, {"c", "new c", 5}};
static const ibl_inputs no_inputs;

static size_t entries_in(const char *folder)
{
    DIR *listing = opendir(folder);
    require(listing, "cannot list %s", folder);
    size_t count = 0;
    while (readdir(listing))
        count++;
    (void)closedir(listing);
    return count - 2;
}

static void assert_holds(const fixture *f, const ibl_file *files, size_t count)
{
    assert_int_equal(entries_in(f->folder), count);
    for (size_t i = 0; i < count; i++) {
        size_t size;
        uint8_t *bytes = read_file(scratch_path(f, files[i].path).text, &size);
        assert_int_equal(size, files[i].size);
        assert_true(memcmp(bytes, files[i].bytes, size) == 0);
        free(bytes);
    }
}

static void write_older(const fixture *f)
{
    assert_ok(f->context, ibl_write_files(f->context, f->folder, older, 2, no_inputs));
}

static void newer_files_replace_older_ones_and_keep_their_permissions(void **state)
{
    const fixture *f = *state;
    write_older(f);
    assert_int_equal(chmod(scratch_path(f, "a").text, 0600), 0);
    assert_ok(f->context, ibl_write_files(f->context, f->folder, newer, 3, no_inputs));
    assert_holds(f, newer, 3);
    struct stat facts;
    assert_int_equal(stat(scratch_path(f, "a").text, &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0600);
}

/* Writes the newer files in a process that may not write a large one. Returns its wait status. */
static int write_under_a_size_limit(const char *folder, void (*on_limit)(int))
{
    const pid_t child = fork();
    if (child == 0) {
        ibl_context *context;
        (void)signal(SIGXFSZ, on_limit);
        if (setrlimit(RLIMIT_FSIZE, &(struct rlimit){LARGE / 2, LARGE / 2}) != 0 ||
            ibl_context_create(&(ibl_context_options){.threads = 1}, &context) != IBL_OK)
            _exit(99);
        _exit((int)ibl_write_files(context, folder, newer, 3, no_inputs));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void a_full_disk_leaves_everything_as_it_was(void **state)
{
    const fixture *f = *state;
    write_older(f);
    assert_int_equal(WEXITSTATUS(write_under_a_size_limit(f->folder, SIG_IGN)), IBL_ERROR_IO);
    assert_int_equal(WEXITSTATUS(write_under_a_size_limit(scratch_path(f, "x/y").text, SIG_IGN)),
                     IBL_ERROR_IO);
    assert_holds(f, older, 2);
}

static void kill_self(int cause)
{
    (void)cause;
    (void)raise(SIGKILL);
}

static void a_kill_in_mid_write_leaves_everything_as_it_was(void **state)
{
    const fixture *f = *state;
    write_older(f);
    assert_int_equal(WTERMSIG(write_under_a_size_limit(f->folder, kill_self)), SIGKILL);
    assert_holds(f, older, 2);
}

static void one_bad_path_stops_all_the_files(void **state)
{
    const fixture *f = *state;
    write_older(f);
    const struct {
        const char *path, *words;
    } cases[] = {{"b/inside", "cannot create its folder"}, {".", "names a folder"}};
    for (size_t i = 0; i < IBL_COUNT(cases); i++) {
        const ibl_file files[] = {newer[0], {"made/c", "c", 1}, {cases[i].path, "x", 1}};
        assert_refused(f->context, ibl_write_files(f->context, f->folder, files, 3, no_inputs),
                       IBL_ERROR_IO, cases[i].words);
        assert_holds(f, older, 2);
    }
}

static void an_input_is_protected_under_any_name(void **state)
{
    const fixture *f = *state;
    write_older(f);
    const test_path input = scratch_path(f, "a");
    assert_int_equal(link(input.text, scratch_path(f, "hard").text), 0);
    assert_int_equal(symlink("a", scratch_path(f, "soft").text), 0);
    const char *const names[] = {"a", "./a", "hard", "soft", "new/../a"};
    for (size_t i = 0; i < IBL_COUNT(names); i++)
        assert_refused(f->context,
                       ibl_write_files(f->context, f->folder, &(ibl_file){names[i], "x", 1}, 1,
                                       (ibl_inputs){(const char *[]){input.text}, 1}),
                       IBL_ERROR_IO, "it is an input");
    assert_holds(f, (ibl_file[]){older[0], older[1], {"hard", "old a", 5}, {"soft", "old a", 5}},
                 4);
}

static void one_face_protects_all_six(void **state)
{
    const fixture *f = *state;
    ibl_texture cube = random_texture(f->context, IBL_LAYOUT_CUBE, 2, 2, 1);
    ibl_save_options options = {.six_files = true};
    assert_ok(f->context,
              ibl_texture_save(f->context, &cube, scratch_path(f, "s.hdr").text, &options));
    const test_path face = scratch_path(f, "s_px.hdr");
    const char *const inputs[] = {face.text, f->folder};
    for (size_t i = 0; i < IBL_COUNT(inputs); i++) {
        options = (ibl_save_options){.inputs = {&inputs[i], 1}};
        assert_refused(
            f->context,
            ibl_texture_save(f->context, &cube, scratch_path(f, "s_nz.hdr").text, &options),
            IBL_ERROR_IO, "it is an input");
    }
    ibl_texture_free(f->context, &cube);
}

static void a_link_stays_a_link(void **state)
{
    const fixture *f = *state;
    write_older(f);
    assert_int_equal(symlink("a", scratch_path(f, "soft").text), 0);
    assert_ok(f->context, ibl_write_files(f->context, f->folder, &(ibl_file){"soft", "new a", 5}, 1,
                                          no_inputs));
    assert_holds(f, (ibl_file[]){newer[0], older[1], {"soft", "new a", 5}}, 3);
}

static void more_files_than_can_be_open_at_once(void **state)
{
    const fixture *f = *state;
    static char names[MANY][8];
    ibl_file files[MANY];
    for (size_t i = 0; i < MANY; i++) {
        (void)snprintf(names[i], sizeof names[i], "%zu", i);
        files[i] = (ibl_file){names[i], large, i % 2 ? i : LARGE / 8};
    }
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){MANY / 2, usual.rlim_max}), 0);
    assert_ok(f->context, ibl_write_files(f->context, f->folder, files, MANY, no_inputs));
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_holds(f, files, MANY);
}

static void many_threads_share_a_large_file(void **state)
{
    const fixture *f = *state;
    const size_t count = 2500001;
    uint32_t *numbers = malloc(count * sizeof *numbers);
    require(numbers, "out of memory");
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = i;
    const ibl_file files[] = {newer[0], {"b", numbers, count * sizeof *numbers - 1}};
    ibl_context *context;
    assert_int_equal(ibl_context_create(&(ibl_context_options){.threads = 8}, &context), IBL_OK);
    write_older(f);

    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){count, usual.rlim_max}), 0);
    (void)signal(SIGXFSZ, SIG_IGN);
    const ibl_status status = ibl_write_files(context, f->folder, files, 2, no_inputs);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_refused(context, status, IBL_ERROR_IO, "b: cannot write");
    assert_holds(f, older, 2);

    assert_ok(context, ibl_write_files(context, f->folder, files, 2, no_inputs));
    assert_holds(f, files, 2);
    ibl_context_destroy(context);
    free(numbers);
}

static ibl_status replace_older(ibl_context *context, void *data)
{
    const fixture *f = data;
    const ibl_status status =
        ibl_write_files(context, f->folder, newer, 3, (ibl_inputs){(const char *[]){f->folder}, 1});
    assert_holds(f, status == IBL_OK ? newer : older, status == IBL_OK ? 3 : 2);
    return status;
}

static void a_failed_allocation_leaves_everything_as_it_was(void **state)
{
    write_older(*state);
    sweep_allocation_failures(*state, replace_older, *state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(newer_files_replace_older_ones_and_keep_their_permissions),
        FIXTURE_TEST(a_full_disk_leaves_everything_as_it_was),
        FIXTURE_TEST(a_kill_in_mid_write_leaves_everything_as_it_was),
        FIXTURE_TEST(one_bad_path_stops_all_the_files),
        FIXTURE_TEST(an_input_is_protected_under_any_name),
        FIXTURE_TEST(one_face_protects_all_six),
        FIXTURE_TEST(a_link_stays_a_link),
        FIXTURE_TEST(more_files_than_can_be_open_at_once),
        FIXTURE_TEST(many_threads_share_a_large_file),
        FIXTURE_TEST(a_failed_allocation_leaves_everything_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
