/* A job of many probes: capturing and baking each, and writing their files. */
#include "render/probe.h"

#include "base/parallel.h"

#include <stdio.h>

#define MANIFEST_FILE "manifest.json"
/* Files wait in memory up to about this many bytes, so that most jobs are written all or not at
 * all. */
#define MAX_HELD_BYTES ((uint64_t)512 << 20)
#define TABLE_BYTES (256 << 10)
/* Small probes are too little work to share among threads, so each thread takes whole ones. */
#define MAX_SIDE_BY_SIDE_PATHS (1 << 17) /* for each face */
#define LEAST_PROBES_PER_THREAD 4

typedef struct made_probe {
    ibl_baked baked;
    ibl_buffer text;
} made_probe;

typedef struct run {
    ibl_context *context;
    const ibl_probe_job *job;
    const char *folder;
    const ibl_probe_rig *rig;
    ibl_probe_set set;
    ibl_probe_report report;
    made_probe *batch; /* those that follow the report's `made` in this shard */
    uint32_t batch_count;
} run;

typedef struct file_path {
    char text[sizeof(ibl_probe_name) + 40];
} file_path;

static uint32_t shard_count(const ibl_probe_job *job)
{
    return IBL_MAX(job->shard_count, 1);
}

static uint32_t index_of(const run *r, size_t place_in_batch)
{
    return r->job->shard_index + (r->report.made + (uint32_t)place_in_batch) * shard_count(r->job);
}

static ibl_status bake_cube(const run *r, const ibl_probe *probe, const ibl_texture *cube,
                            ibl_baked *baked)
{
    ibl_environment *environment;
    IBL_TRY(ibl_environment_of_cube(r->context, cube, &environment));
    ibl_bake_options options = r->job->bake;
    options.position = probe->position;
    const char *format = r->rig->stage.scene->metadata.format;
    options.in_babylon_level = format && strcmp(format, "Babylon") == 0;
    const ibl_status status = ibl_bake(r->context, environment, &options, baked);
    ibl_environment_destroy(r->context, environment);
    return status;
}

static ibl_status make_probe(void *data, size_t place, uint32_t worker)
{
    (void)worker;
    const run *r = data;
    const uint32_t index = index_of(r, place);
    ibl_probe *probe = &r->set.probes[index];
    ibl_texture cube;
    IBL_TRY(ibl_capture_named_probe(r->context, r->rig, ibl_name_probe(index).text,
                                    r->job->positions + 3 * (size_t)index, probe, &cube));
    const ibl_status status = bake_cube(r, probe, &cube, &r->batch[place].baked);
    ibl_texture_free(r->context, &cube);
    IBL_TRY(status);
    if (!r->job->bake.unwindowed_sh)
        ibl_sh_window(&probe->sh);
    return ibl_format_probe(r->context, probe, index, &r->batch[place].text);
}

static size_t list_batch(const run *r, ibl_file *files, file_path *paths)
{
    size_t count = 0;
    for (uint32_t place = 0; place < r->batch_count; place++) {
        const made_probe *made = &r->batch[place];
        for (size_t i = 0; i <= made->baked.file_count; i++, count++) {
            files[count] = i < made->baked.file_count
                               ? made->baked.files[i]
                               : (ibl_file){IBL_PROBE_FILE, made->text.data, made->text.size};
            snprintf(paths[count].text, sizeof paths->text, "%s/%s",
                     ibl_name_probe(index_of(r, place)).text, files[count].path);
            files[count].path = paths[count].text;
        }
    }
    return count;
}

/* Writes the batch, which may be empty. */
static ibl_status write_files(run *r, bool with_manifest)
{
    ibl_buffer manifest = {0};
    if (with_manifest)
        IBL_TRY(ibl_format_probe_set(r->context, &r->set, &manifest));
    const size_t most =
        1 + (r->batch_count ? r->batch_count * (r->batch->baked.file_count + 1) : 0);
    ibl_file *files = ibl_alloc(r->context, most, sizeof *files);
    file_path *paths = ibl_alloc(r->context, most, sizeof *paths);
    ibl_status status = IBL_ERROR_MEMORY;
    if (files && paths) {
        const size_t count = list_batch(r, files, paths);
        files[count] = (ibl_file){MANIFEST_FILE, manifest.data, manifest.size};
        status =
            ibl_write_files(r->context, r->folder, files, count + with_manifest, r->job->inputs);
    }
    r->report.wrote_manifest |= with_manifest && status == IBL_OK;
    ibl_free(r->context, paths);
    ibl_free(r->context, files);
    ibl_buffer_free(r->context, &manifest);
    return status;
}

static bool is_side_by_side(const run *r)
{
    return r->context->options.device == IBL_DEVICE_CPU &&
           (uint64_t)r->rig->size * r->rig->size * r->rig->samples <= MAX_SIDE_BY_SIDE_PATHS &&
           r->batch_count >= LEAST_PROBES_PER_THREAD * ibl_context_threads(r->context);
}

static ibl_status make_batch(run *r, uint32_t count, bool with_manifest)
{
    r->batch = ibl_alloc_zeroed(r->context, count, sizeof *r->batch);
    if (!r->batch)
        return IBL_ERROR_MEMORY;
    r->batch_count = count;
    const bool side_by_side = is_side_by_side(r);
    const ibl_loop loop = {make_probe, r, count, side_by_side ? "probes" : NULL,
                           .max_workers = !side_by_side};
    ibl_status status = ibl_run_loop(r->context, &loop);
    if (status == IBL_OK)
        status = write_files(r, with_manifest);
    for (uint32_t i = 0; i < count; i++) {
        r->report.inside += status == IBL_OK && r->set.probes[index_of(r, i)].inside;
        ibl_baked_free(r->context, &r->batch[i].baked);
        ibl_buffer_free(r->context, &r->batch[i].text);
    }
    r->report.made += status == IBL_OK ? count : 0;
    r->batch_count = 0;
    ibl_free(r->context, r->batch);
    return status;
}

static bool same_floats(const float *a, const float *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

static bool same_probe(const ibl_probe *a, const ibl_probe *b)
{
    bool same = a->inside == b->inside && same_floats(a->position, b->position, 3) &&
                same_floats(a->box.min, b->box.min, 3) && same_floats(a->box.max, b->box.max, 3);
    for (int k = 0; k < 9; k++)
        same &= same_floats(a->sh.irradiance[k], b->sh.irradiance[k], 3);
    return same;
}

/* Replaces the set with the probes on disk. */
static ibl_status read_back(run *r, bool *changed)
{
    *changed = false;
    for (uint32_t i = 0; i < r->set.count; i++) {
        ibl_probe probe;
        IBL_TRY(ibl_read_probe(r->context, r->folder, i, &probe));
        if (!same_floats(probe.position, r->job->positions + 3 * (size_t)i, 3))
            return ibl_fail(r->context, IBL_ERROR_MALFORMED,
                            "%s/%s is at another position, so it is from another job", r->folder,
                            ibl_name_probe(i).text);
        *changed |= !same_probe(&probe, &r->set.probes[i]);
        r->set.probes[i] = probe;
    }
    return IBL_OK;
}

/* Shards take no locks. One that is overtaken by another, between reading an older run's probes and
 * writing, sees that on reading again, and writes again. */
static ibl_status merge(run *r, bool may_be_incomplete)
{
    for (;;) {
        bool changed;
        const ibl_status status = read_back(r, &changed);
        if (status != IBL_OK)
            return may_be_incomplete && status != IBL_ERROR_MEMORY ? IBL_OK : status;
        if (r->report.wrote_manifest && !changed)
            return IBL_OK;
        IBL_TRY(write_files(r, true));
    }
}

static ibl_status make_probes(run *r)
{
    const ibl_probe_job *job = r->job;
    const uint64_t cube_bytes = 6 * sizeof(float4) * r->rig->size * r->rig->size;
    const uint64_t probe_bytes =
        (cube_bytes + TABLE_BYTES) * __builtin_popcount(job->bake.targets | IBL_TARGET_GLTF);
    const uint32_t most = (uint32_t)IBL_MAX(MAX_HELD_BYTES / probe_bytes, 1);
    const bool is_whole = shard_count(job) == 1;
    r->report.environment = r->rig->summary;
    uint32_t left = job->shard_index < job->count
                        ? (job->count - job->shard_index - 1) / shard_count(job) + 1
                        : 0;
    for (; left > 0; left -= IBL_MIN(left, most))
        IBL_TRY(make_batch(r, IBL_MIN(left, most), is_whole && left <= most));
    return is_whole ? IBL_OK : merge(r, true);
}

static ibl_status begin_run(run *r)
{
    const ibl_probe_job *job = r->job;
    if (job->count == 0 || !job->positions)
        return ibl_fail(r->context, IBL_ERROR_ARGUMENT, "the job has no probes");
    if (job->count > IBL_MAX_PROBES)
        return ibl_fail(r->context, IBL_ERROR_LIMIT, "more than %d probes", IBL_MAX_PROBES);
    if (job->shard_index >= shard_count(job))
        return ibl_fail(r->context, IBL_ERROR_ARGUMENT, "shard_index must be below shard_count");
    IBL_TRY(ibl_check_bake(r->context, &job->bake));
    r->set =
        (ibl_probe_set){ibl_alloc_zeroed(r->context, job->count, sizeof(ibl_probe)), job->count};
    return r->set.probes ? IBL_OK : IBL_ERROR_MEMORY;
}

ibl_status ibl_bake_probes(ibl_context *context, ibl_scene *scene,
                           const ibl_environment *environment, const ibl_probe_job *job,
                           const char *folder, ibl_probe_report *report)
{
    run r = {.context = context, .job = job, .folder = folder};
    ibl_probe_rig *rig = NULL;
    ibl_status status = begin_run(&r);
    if (status == IBL_OK)
        status =
            ibl_probe_rig_create(context, scene, environment, job->bake.size, job->samples, &rig);
    r.rig = rig;
    if (status == IBL_OK)
        status = make_probes(&r);
    if (report)
        *report = r.report;
    ibl_probe_rig_destroy(context, rig);
    ibl_probe_set_free(context, &r.set);
    return status;
}

ibl_status ibl_merge_probes(ibl_context *context, const ibl_probe_job *job, const char *folder)
{
    run r = {.context = context, .job = job, .folder = folder};
    ibl_status status = begin_run(&r);
    if (status == IBL_OK)
        status = merge(&r, false);
    ibl_probe_set_free(context, &r.set);
    return status;
}
