#include "support/support.h"

#include "base/parallel.h"

enum { TASKS = 500 };

typedef struct tally {
    ibl_context *context;
    atomic_int runs[TASKS];
    size_t failing_index;
} tally;

static ibl_status count_run(void *data, size_t index, uint32_t worker)
{
    tally *t = data;
    if (worker >= ibl_context_threads(t->context) || index == t->failing_index)
        return ibl_fail(t->context, IBL_ERROR_MALFORMED, "task %zu\nfailed", index);
    t->runs[index]++;
    return IBL_OK;
}

static ibl_status run_tasks(ibl_context *context, tally *t, size_t failing_index)
{
    *t = (tally){.context = context, .failing_index = failing_index};
    return ibl_run_loop(
        context, &(ibl_loop){.task = count_run, .data = t, .count = TASKS, .stage = "counting"});
}

static void run_backwards(void *user, void (*work)(void *, uint32_t), void *job, uint32_t count)
{
    ++*(int *)user;
    while (count-- > 0)
        work(job, count);
}

static void every_task_runs_once_on_any_scheduler(void **state)
{
    const fixture *f = *state;
    int host_calls = 0;
    const ibl_context_options choices[] = {
        {.threads = 1, .allocator = f->allocator},
        {.threads = 7, .allocator = f->allocator},
        {.threads = 3, .scheduler = {run_backwards, &host_calls}},
    };
    for (size_t c = 0; c < IBL_COUNT(choices); c++) {
        ibl_context *context = NULL;
        assert_int_equal(ibl_context_create(&choices[c], &context), IBL_OK);
        for (int round = 0; round < 20; round++) {
            tally t;
            assert_ok(context, run_tasks(context, &t, SIZE_MAX));
            for (int i = 0; i < TASKS; i++)
                assert_int_equal(t.runs[i], 1);
        }
        ibl_context_destroy(context);
    }
    assert_int_equal(host_calls, 20);
}

static void a_failure_keeps_its_message_on_one_line(void **state)
{
    const fixture *f = *state;
    tally t;
    assert_refused(f->context, ibl_name_failure(f->context, run_tasks(f->context, &t, 9), "a.hdr"),
                   IBL_ERROR_MALFORMED, "a.hdr: task 9?failed");
}

static bool stop_at_half(void *user, const char *stage, float fraction)
{
    assert_string_equal(stage, "counting");
    assert_true(fraction >= *(float *)user);
    *(float *)user = fraction;
    return fraction < 0.5f;
}

static void progress_rises_and_cancels(void **state)
{
    (void)state;
    float last = 0;
    ibl_context *context = NULL;
    const ibl_context_options options = {.threads = 1, .progress = {stop_at_half, &last}};
    assert_int_equal(ibl_context_create(&options, &context), IBL_OK);
    tally t;
    assert_refused(context, run_tasks(context, &t, SIZE_MAX), IBL_CANCELLED, "cancelled");
    assert_int_equal(t.runs[TASKS / 2 - 1], 1);
    assert_int_equal(t.runs[TASKS / 2], 0);
    ibl_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_task_runs_once_on_any_scheduler),
        FIXTURE_TEST(a_failure_keeps_its_message_on_one_line),
        FIXTURE_TEST(progress_rises_and_cancels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
