#include "gpu/gpu_fixture.h"

engine gpu;

int gpu_tear_down(void **state)
{
    const int leaked = fixture_tear_down(state);
    return atomic_exchange(&watch.complaints, 0) > 0 ? -1 : leaked;
}

int run_gpu_tests(const struct CMUnitTest *tests, size_t count)
{
    gpu = open_engine(true);
    const int failed = _cmocka_run_group_tests("gpu", tests, count, NULL, NULL);
    close_engine(&gpu); /* the layers now name every object that leaked */
    return failed > 0 || watch.complaints > 0;
}

void sweep_gpu_failures(fixture *f, ibl_status (*attempt)(ibl_context *context, void *data),
                        void *data)
{
    sweep_allocation_failures(f, attempt, data);
    watch.calls = 0;
    assert_ok(f->context, attempt(f->context, data));
    const long calls = watch.calls;
    assert_true(calls > 0);
    watch.failure = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (long call = 1; call <= calls; call++) {
        watch.calls = 0;
        watch.failing_call = call;
        const ibl_status status = attempt(f->context, data);
        watch.failing_call = 0;
        assert_refused(f->context, status, IBL_ERROR_MEMORY, "the GPU is out of memory");
    }
}
