/* One watched engine for a whole test program, since a software driver is slow to compile. */
#ifndef TESTS_GPU_FIXTURE_H
#define TESTS_GPU_FIXTURE_H

#include "gpu/gpu_support.h"
#include "gpu/watched_vulkan.h"

extern engine gpu;

int gpu_tear_down(void **state); /* also fails the test if the validation layers complained */

/* As FIXTURE_TEST. */
#define GPU_TEST(function) cmocka_unit_test_setup_teardown(function, fixture_set_up, gpu_tear_down)

/* Opens `gpu` for the tests, and returns a program's exit code. */
int run_gpu_tests(const struct CMUnitTest *tests, size_t count);

/* As sweep_allocation_failures, and then likewise for each watched Vulkan call. */
void sweep_gpu_failures(fixture *f, ibl_status (*attempt)(ibl_context *context, void *data),
                        void *data);

#endif
