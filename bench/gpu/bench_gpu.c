/* bench_gpu PANORAMA [SIZE...]: a refilter beside importance sampling, from a resident RGBA16F cube
 * to its levels 1 to 4. */
#include "baseline.h"
#include "stopwatch.h"

#include <stdio.h>
#include <stdlib.h>

#define ERROR_SAMPLES 400
#define ROW "%5u  %-26s %8.3f"

static const float roughness[BASELINE_LEVELS] = {0.25f, 0.5f, 0.75f, 1};

static void record_refilter(engine *e, void *refilter)
{
    (void)ibl_vulkan_refilter_record(refilter, e->queue.commands);
}

/* Ends a line with the errors of the worst level. */
static void print_errors(engine *e, const ibl_environment *source,
                         const ibl_filter_options *options, const ibl_vulkan_texture *result)
{
    ibl_texture texture = download_texture(e, result, IBL_LAYOUT_CUBE);
    ibl_level_request levels[IBL_MAX_LEVELS];
    level_error errors[BASELINE_LEVELS], worst = {0};
    measure_levels(e->cpu, source, levels, levels_of(e, options, &texture, levels), ERROR_SAMPLES,
                   errors);
    for (int l = 0; l < BASELINE_LEVELS; l++)
        worst = (level_error){fmax(worst.mean, errors[l].mean), fmax(worst.p99, errors[l].p99),
                              fmax(worst.worst, errors[l].worst)};
    printf(" %7.2f%% %7.2f%% %7.2f%%\n", 100 * worst.mean, 100 * worst.p99, 100 * worst.worst);
    ibl_texture_free(e->cpu, &texture);
}

/* Takes the fastest variant for this size. */
static double time_baseline(engine *e, const ibl_environment *source,
                            const ibl_vulkan_texture *cube, const ibl_filter_options *options)
{
    baseline b = create_baseline(e, cube, roughness);
    double best = INFINITY;
    for (b.variant = 0; b.variant < BASELINE_VARIANTS; b.variant++)
        best = fmin(best, milliseconds_of(e, record_baseline, &b));
    printf(ROW " %6.1fx", cube->width, "importance sampling", best, 1.0);
    print_errors(e, source, options, &b.result);
    destroy_baseline(e, &b);
    return best;
}

static void time_refilter(engine *e, const ibl_environment *source, const ibl_vulkan_texture *cube,
                          const ibl_filter_options *filter, double baseline_time)
{
    const ibl_vulkan_refilter_options options = {.source = source_of(cube, IBL_LAYOUT_CUBE),
                                                 .filter = *filter};
    ibl_vulkan_refilter *refilter = NULL;
    assert_ok(e->cpu, ibl_vulkan_refilter_create(e->cpu, e->vulkan, &options, &refilter));
    const double time = milliseconds_of(e, record_refilter, refilter);
    printf(ROW " %6.1fx", cube->width, "iblkit, with tree and SH", time, baseline_time / time);
    print_errors(e, source, filter, &ibl_vulkan_refilter_lighting(refilter)->levels);
    ibl_vulkan_refilter_destroy(e->cpu, refilter);
}

static ibl_vulkan_texture upload_with_mips(engine *e, const ibl_environment *source, uint32_t size)
{
    const ibl_filter_options options = {.size = size,
                                        .roughness = (float[IBL_MAX_LEVELS]){0},
                                        .level_count = (uint32_t)log2(size) + 1};
    ibl_texture mips;
    assert_ok(e->cpu, ibl_filter(e->cpu, source, &options, &mips, NULL));
    const ibl_vulkan_texture cube = upload_texture(e, &mips);
    ibl_texture_free(e->cpu, &mips);
    return cube;
}

static void record_live(engine *e, void *live)
{
    const ibl_sky sky = ibl_sky_defaults();
    assert_ok(e->cpu, ibl_vulkan_live_set_sky(e->cpu, live, &sky, NULL, NULL));
    (void)ibl_vulkan_live_record(live, e->queue.commands);
}

/* What engines do with it: all five levels and the SH. */
static void time_whole_updates(engine *e, const ibl_environment *panorama,
                               const ibl_vulkan_texture *cube)
{
    const uint32_t size = cube->width;
    ibl_texture pixels = rounded_copy(e, panorama, IBL_LAYOUT_PANORAMA, 2 * size);
    ibl_vulkan_texture flat = upload_texture(e, &pixels);
    const struct {
        const char *name;
        ibl_vulkan_refilter_options options;
    } cases[] = {
        {"+ level 0", {.source = source_of(cube, IBL_LAYOUT_CUBE), .filter.size = size}},
        {"+ level 0, from a panorama",
         {.source = source_of(&flat, IBL_LAYOUT_PANORAMA), .filter.size = size}},
        {"+ level 0, Charlie",
         {.source = source_of(cube, IBL_LAYOUT_CUBE),
          .filter = {.lobe = IBL_LOBE_CHARLIE, .size = size}}},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++) {
        ibl_vulkan_refilter *refilter = NULL;
        assert_ok(e->cpu,
                  ibl_vulkan_refilter_create(e->cpu, e->vulkan, &cases[i].options, &refilter));
        printf(ROW "\n", size, cases[i].name, milliseconds_of(e, record_refilter, refilter));
        ibl_vulkan_refilter_destroy(e->cpu, refilter);
    }
    ibl_vulkan_live *live = NULL;
    assert_ok(e->cpu,
              ibl_vulkan_live_create(e->cpu, e->vulkan,
                                     &(ibl_vulkan_live_options){.filter.size = size}, &live));
    printf(ROW "\n", size, "+ level 0, a live sky", milliseconds_of(e, record_live, live));
    ibl_vulkan_live_destroy(e->cpu, live);
    ibl_vulkan_texture_free(e->vulkan, &flat);
    ibl_texture_free(e->cpu, &pixels);
}

static void compare(engine *e, const ibl_environment *panorama, uint32_t size)
{
    ibl_texture pixels = rounded_copy(e, panorama, IBL_LAYOUT_CUBE, size);
    ibl_environment *source = environment_of(e, &pixels);
    ibl_vulkan_texture cube = upload_with_mips(e, source, size);
    const ibl_filter_options rough = {
        .size = size / 2, .roughness = roughness, .level_count = BASELINE_LEVELS};

    time_refilter(e, source, &cube, &rough, time_baseline(e, source, &cube, &rough));
    time_whole_updates(e, panorama, &cube);

    ibl_vulkan_texture_free(e->vulkan, &cube);
    ibl_environment_destroy(e->cpu, source);
    ibl_texture_free(e->cpu, &pixels);
}

int main(int count, char **arguments)
{
    if (count < 2) {
        (void)fputs("usage: bench_gpu PANORAMA [SIZE...]\n", stderr);
        return 2;
    }
    engine e = open_engine(false);
    const VkPhysicalDeviceProperties *device = &e.context->gpu->properties;
    const bool is_software = device->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    printf("%s%s\n", device->deviceName,
           is_software ? " is software, and gives no GPU figures" : "");
    ibl_environment *panorama = NULL;
    assert_ok(e.cpu, ibl_environment_open(e.cpu, arguments[1], NULL, &panorama));
    if (count > 2 || !is_software)
        puts(" size  method                           ms   speed     mean     99th    worst");
    for (int i = 2; i < count; i++)
        compare(&e, panorama, (uint32_t)strtoul(arguments[i], NULL, 10));
    for (uint32_t size = 128; count == 2 && !is_software && size <= 2048; size *= 2)
        compare(&e, panorama, size);
    ibl_environment_destroy(e.cpu, panorama);
    close_engine(&e);
    return 0;
}
