#include "splat/decode.h"

#include "base/parallel.h"
#include "scene/matrix.h"
#include "scene/model.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A task is long enough that two threads seldom fault in the same huge page. */
#define TASK_SPLATS (32 * IBL_SPLAT_BLOCK)
/* Real captures shrink about twenty times at best. Small ones may shrink any amount. */
#define GREATEST_RATIO 64
#define SIZE_AT_ANY_RATIO ((uint64_t)256 << 20)

/* Factors of 1 or -1 that take values from the file's frame to ours. */
typedef struct frame_signs {
    float position[3], rotation[4], sh[3 * IBL_SPLAT_HARMONICS];
} frame_signs;

typedef struct task_result {
    ibl_bounds bounds;
    bool all_finite;
} task_result;

typedef struct decoding {
    ibl_context *context;
    const ibl_splat_source *source;
    ibl_splats *splats;
    frame_signs signs;
    uint8_t *scratch; /* for each worker */
    size_t scratch_stride;
    task_result *results;
} decoding;

static frame_signs signs_of(unsigned axes)
{
    const float x = axes & IBL_SPLAT_X_RIGHT ? -1 : 1, y = axes & IBL_SPLAT_Y_DOWN ? -1 : 1;
    const float z = axes & IBL_SPLAT_Z_BACK ? -1 : 1;
    frame_signs signs = {{x, y, z}, {y * z, x * z, x * y, 1}, {0}};
    /* Each harmonic is even or odd in each axis; a direction where none is zero tells which. */
    float plain[IBL_SPLAT_HARMONICS], flipped[IBL_SPLAT_HARMONICS];
    ibl_splat_harmonics(0.48f, 0.6f, 0.64f, plain);
    ibl_splat_harmonics(0.48f * x, 0.6f * y, 0.64f * z, flipped);
    for (size_t i = 0; i < IBL_COUNT(signs.sh); i++)
        signs.sh[i] = copysignf(1, plain[i / 3] * flipped[i / 3]);
    return signs;
}

ibl_splats ibl_splats_slice(const ibl_splats *splats, uint32_t first, uint32_t count)
{
    ibl_splats slice = *splats;
    slice.count = IBL_MIN(count, splats->count - first);
    slice.positions += first;
    slice.scales += first;
    slice.rotations += first;
    slice.colors += first;
    if (slice.sh)
        slice.sh += (size_t)first * ibl_splats_sh_count(splats);
    return slice;
}

ibl_bounds ibl_splats_measure(const ibl_splats *splats)
{
    ibl_bounds bounds = ibl_empty_bounds();
    ibl_bounds_add_points(&bounds, (const float *)splats->positions, splats->count);
    return bounds;
}

static bool is_all_finite(const ibl_splats *splats)
{
    const size_t count = splats->count;
    return ibl_are_finite(splats->positions, 3 * count) &&
           ibl_are_finite(splats->scales, 3 * count) &&
           ibl_are_finite(splats->rotations, 4 * count) &&
           ibl_are_finite(splats->colors, 4 * count) &&
           ibl_are_finite(splats->sh, 3 * count * ibl_splats_sh_count(splats));
}

static void turn_rotation(float *restrict rotation, const float *restrict signs)
{
    double squared = 0; /* in which no float's square overflows or vanishes */
    for (int k = 0; k < 4; k++)
        squared += (double)rotation[k] * rotation[k];
    if (squared == 0 || isinf(squared)) {
        memcpy(rotation, (float[4]){0, 0, 0, 1}, sizeof(float[4]));
        return;
    }
    const double scale = 1 / sqrt(squared);
    for (int k = 0; k < 4; k++)
        rotation[k] = (float)(rotation[k] * scale) * signs[k];
}

static void turn_to_our_frame(const ibl_splats *block, const frame_signs *restrict signs)
{
    const size_t sh_floats = 3 * (size_t)ibl_splats_sh_count(block);
    for (uint32_t i = 0; i < block->count; i++) {
        for (int axis = 0; axis < 3; axis++)
            block->positions[i][axis] *= signs->position[axis];
        turn_rotation(block->rotations[i], signs->rotation);
        for (size_t k = 0; k < sh_floats; k++)
            ((float *)block->sh)[i * sh_floats + k] *= signs->sh[k];
    }
}

/* Gives the system back the whole pages within those splats. */
static void discard(ibl_splat_column column, uint32_t start, uint32_t end)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), size = (end - start) * column.stride;
    if (size < 2 * page)
        return;
    uint8_t *bytes = column.bytes + start * column.stride;
    const size_t before = -(uintptr_t)bytes % page;
    (void)madvise(bytes + before, (size - before) / page * page, MADV_DONTNEED);
}

/* Each block is finished while it is still in the cache. */
static ibl_status decode_task(void *data, size_t index, uint32_t worker)
{
    const decoding *job = data;
    const ibl_splat_source *source = job->source;
    const uint32_t start = (uint32_t)index * TASK_SPLATS;
    const uint32_t end = IBL_MIN(start + TASK_SPLATS, job->splats->count);
    task_result result = {ibl_empty_bounds(), true};
    for (uint32_t first = start; first < end; first += IBL_SPLAT_BLOCK) {
        const ibl_splats block = ibl_splats_slice(job->splats, first, IBL_SPLAT_BLOCK);
        IBL_TRY(source->unpack(job->context, source->file, first, &block,
                               job->scratch + worker * job->scratch_stride));
        turn_to_our_frame(&block, &job->signs);
        ibl_bounds_add_points(&result.bounds, (const float *)block.positions, block.count);
        result.all_finite &= is_all_finite(&block);
    }
    for (size_t i = 0; i < IBL_MAX_SPLAT_COLUMNS; i++)
        discard(source->columns[i], start, end);
    job->results[index] = result;
    return IBL_OK;
}

/* Training now and then leaves a few such splats behind. */
static ibl_status drop_non_finite(ibl_scene_builder *builder, ibl_splats *splats)
{
    const size_t sh_size = ibl_splats_sh_count(splats) * sizeof *splats->sh;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < splats->count; i++) {
        const ibl_splats from = ibl_splats_slice(splats, i, 1);
        if (!is_all_finite(&from))
            continue;
        const ibl_splats to = ibl_splats_slice(splats, kept++, 1);
        memmove(to.positions, from.positions, sizeof *to.positions);
        memmove(to.scales, from.scales, sizeof *to.scales);
        memmove(to.rotations, from.rotations, sizeof *to.rotations);
        memmove(to.colors, from.colors, sizeof *to.colors);
        if (to.sh)
            memmove(to.sh, from.sh, sh_size);
    }
    const uint32_t dropped = splats->count - kept;
    splats->count = kept;
    splats->bounds = ibl_splats_measure(splats);
    return ibl_scene_warn(builder, "left out %u splats with values that are not finite", dropped);
}

static ibl_status decode(ibl_scene_builder *builder, const ibl_splat_source *source,
                         ibl_splats *splats)
{
    ibl_context *context = builder->context;
    decoding job = {context, source, splats, .signs = signs_of(source->axes),
                    .scratch_stride = IBL_ROUND_UP(source->scratch_size, IBL_ALIGNMENT)};
    const ibl_loop loop = {decode_task, &job, IBL_DIV_UP(splats->count, TASK_SPLATS),
                           .stage = "reading splats"};
    job.scratch = ibl_alloc(context, ibl_loop_workers(context, &loop), job.scratch_stride);
    job.results = ibl_alloc(context, loop.count, sizeof *job.results);
    ibl_status status =
        job.scratch && job.results ? ibl_run_loop(context, &loop) : IBL_ERROR_MEMORY;

    bool all_finite = true;
    splats->bounds = ibl_empty_bounds();
    for (size_t i = 0; status == IBL_OK && i < loop.count; i++) {
        ibl_bounds_add_box(&splats->bounds, &job.results[i].bounds);
        all_finite &= job.results[i].all_finite;
    }
    ibl_free(context, job.scratch);
    ibl_free(context, job.results);
    return all_finite ? status : drop_non_finite(builder, splats);
}

static uint32_t kept_degree(const ibl_splat_source *source)
{
    return IBL_MIN(source->sh_degree, IBL_MAX_SPLAT_SH_DEGREE);
}

ibl_status ibl_splat_source_check(ibl_context *context, const ibl_splat_source *source)
{
    if (source->count > IBL_MAX_SPLATS)
        return ibl_fail(context, IBL_ERROR_LIMIT, "%" PRIu64 " splats are over the limit of %u",
                        source->count, IBL_MAX_SPLATS);
    const uint64_t floats = 3 + 3 + 4 + 4 + 3 * ibl_sh_count_of_degree(kept_degree(source));
    const uint64_t size = source->count * floats * sizeof(float);
    if (size > SIZE_AT_ANY_RATIO && size / GREATEST_RATIO > source->stored_size)
        return ibl_fail(context, IBL_ERROR_LIMIT,
                        "%" PRIu64 " splats are too many for %" PRIu64
                        " bytes: the count is wrong, or this is a decompression bomb",
                        source->count, source->stored_size);
    return IBL_OK;
}

static bool allocate_arrays(ibl_scene_builder *builder, ibl_splats *splats)
{
    const size_t count = splats->count, sh_count = ibl_splats_sh_count(splats);
    splats->positions = ibl_scene_alloc_raw(builder, count, sizeof *splats->positions);
    splats->scales = ibl_scene_alloc_raw(builder, count, sizeof *splats->scales);
    splats->rotations = ibl_scene_alloc_raw(builder, count, sizeof *splats->rotations);
    splats->colors = ibl_scene_alloc_raw(builder, count, sizeof *splats->colors);
    if (sh_count)
        splats->sh = ibl_scene_alloc_raw(builder, count * sh_count, sizeof *splats->sh);
    return splats->positions && splats->scales && splats->rotations && splats->colors &&
           (splats->sh || !sh_count);
}

ibl_status ibl_scene_add_splats(ibl_scene_builder *builder, const ibl_splat_source *source)
{
    IBL_TRY(ibl_splat_source_check(builder->context, source));
    if (source->sh_degree > IBL_MAX_SPLAT_SH_DEGREE)
        IBL_TRY(
            ibl_scene_warn(builder, "left out harmonics above degree %d", IBL_MAX_SPLAT_SH_DEGREE));
    ibl_scene_node *node = ibl_scene_add_node(builder, "splats", NULL);
    ibl_splats *splats = ibl_scene_alloc(builder, 1, sizeof *splats);
    if (!node || !splats)
        return IBL_ERROR_MEMORY;
    node->splats = splats;
    splats->count = (uint32_t)source->count;
    splats->sh_degree = kept_degree(source);
    splats->antialiased = source->antialiased;
    return allocate_arrays(builder, splats) ? decode(builder, source, splats) : IBL_ERROR_MEMORY;
}
