/* A job of many probes: capturing and baking each, and writing their files. */
#include "render/probe.h"

#include <stdio.h>

#define MANIFEST_FILE "manifest.json"
/* Files wait in memory up to this many bytes, so that most jobs are written all or not at all. */
#define MAX_HELD_BYTES ((size_t)256 << 20)

typedef struct run {
    ibl_context *context;
    const ibl_probe_job *job;
    const char *folder;
    ibl_probe_set set;
    ibl_probe_report report;
    ibl_file *held; /* each owns its path and its bytes */
    size_t held_count, held_capacity, held_bytes;
} run;

/* Takes the bytes, on failure too. `subfolder` may be NULL. */
static ibl_status hold_file(run *r, const char *subfolder, const char *name, ibl_buffer bytes)
{
    const size_t size = sizeof(ibl_probe_name) + strlen(name) + 1;
    ibl_file *held =
        ibl_grow(r->context, r->held, &r->held_capacity, r->held_count + 1, sizeof *held);
    r->held = held ? held : r->held;
    char *path = held ? ibl_alloc(r->context, size, 1) : NULL;
    if (!path) {
        ibl_buffer_free(r->context, &bytes);
        return IBL_ERROR_MEMORY;
    }
    snprintf(path, size, "%s%s%s", subfolder ? subfolder : "", subfolder ? "/" : "", name);
    held[r->held_count++] = (ibl_file){path, bytes.data, bytes.size};
    r->held_bytes += bytes.size;
    return IBL_OK;
}

static ibl_status hold_copy(run *r, const char *subfolder, const ibl_file *file)
{
    const ibl_buffer copy = {ibl_alloc(r->context, file->size, 1), file->size};
    if (!copy.data)
        return IBL_ERROR_MEMORY;
    memcpy(copy.data, file->bytes, file->size);
    return hold_file(r, subfolder, file->path, copy);
}

static void drop_files(run *r)
{
    for (size_t i = 0; i < r->held_count; i++) {
        ibl_free(r->context, (void *)r->held[i].path);
        ibl_free(r->context, (void *)r->held[i].bytes);
    }
    r->held_count = r->held_bytes = 0;
}

static ibl_status write_files(run *r)
{
    const ibl_status status = r->held_count ? ibl_write_files(r->context, r->folder, r->held,
                                                              r->held_count, r->job->inputs)
                                            : IBL_OK;
    drop_files(r);
    return status;
}

static ibl_status bake_cube(run *r, uint32_t index, const ibl_texture *cube)
{
    ibl_environment *environment;
    IBL_TRY(ibl_environment_of_cube(r->context, cube, &environment));
    ibl_bake_options options = r->job->bake;
    options.position = r->set.probes[index].position;
    ibl_baked baked = {0};
    ibl_status status = ibl_bake(r->context, environment, &options, &baked);
    for (size_t i = 0; status == IBL_OK && i < baked.file_count; i++)
        status = hold_copy(r, ibl_name_probe(index).text, &baked.files[i]);
    ibl_baked_free(r->context, &baked);
    ibl_environment_destroy(r->context, environment);
    return status;
}

static ibl_status make_probe(run *r, const ibl_probe_rig *rig, uint32_t index)
{
    ibl_probe *probe = &r->set.probes[index];
    ibl_texture cube;
    IBL_TRY(
        ibl_capture_probe(r->context, rig, r->job->positions + 3 * (size_t)index, probe, &cube));
    const ibl_status status = bake_cube(r, index, &cube);
    ibl_texture_free(r->context, &cube);
    IBL_TRY(status);
    if (!r->job->bake.unwindowed_sh)
        ibl_sh_window(&probe->sh);
    r->report.made++;
    r->report.inside += probe->inside;
    ibl_buffer text;
    IBL_TRY(ibl_format_probe(r->context, probe, index, &text));
    return hold_file(r, ibl_name_probe(index).text, IBL_PROBE_FILE, text);
}

static ibl_status write_manifest(run *r)
{
    ibl_buffer text;
    IBL_TRY(ibl_format_probe_set(r->context, &r->set, &text));
    IBL_TRY(hold_file(r, NULL, MANIFEST_FILE, text));
    IBL_TRY(write_files(r));
    r->report.wrote_manifest = true;
    return IBL_OK;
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
        IBL_TRY(write_manifest(r));
    }
}

static ibl_status make_probes(run *r, const ibl_probe_rig *rig)
{
    const uint32_t step = IBL_MAX(r->job->shard_count, 1);
    r->report.environment = rig->summary;
    for (uint64_t index = r->job->shard_index; index < r->job->count; index += step) {
        if (r->held_bytes > MAX_HELD_BYTES)
            IBL_TRY(write_files(r));
        IBL_TRY(make_probe(r, rig, (uint32_t)index));
    }
    if (step == 1)
        return write_manifest(r);
    IBL_TRY(write_files(r));
    return merge(r, true);
}

static ibl_status begin_run(run *r)
{
    const ibl_probe_job *job = r->job;
    if (job->count == 0 || !job->positions)
        return ibl_fail(r->context, IBL_ERROR_ARGUMENT, "the job has no probes");
    if (job->count > IBL_MAX_PROBES)
        return ibl_fail(r->context, IBL_ERROR_LIMIT, "more than %d probes", IBL_MAX_PROBES);
    if (job->shard_index >= IBL_MAX(job->shard_count, 1))
        return ibl_fail(r->context, IBL_ERROR_ARGUMENT, "shard_index must be below shard_count");
    IBL_TRY(ibl_check_bake(r->context, &job->bake));
    r->set =
        (ibl_probe_set){ibl_alloc_zeroed(r->context, job->count, sizeof(ibl_probe)), job->count};
    return r->set.probes ? IBL_OK : IBL_ERROR_MEMORY;
}

static void end_run(run *r)
{
    drop_files(r);
    ibl_free(r->context, r->held);
    ibl_probe_set_free(r->context, &r->set);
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
    if (status == IBL_OK)
        status = make_probes(&r, rig);
    if (report)
        *report = r.report;
    ibl_probe_rig_destroy(context, rig);
    end_run(&r);
    return status;
}

ibl_status ibl_merge_probes(ibl_context *context, const ibl_probe_job *job, const char *folder)
{
    run r = {.context = context, .job = job, .folder = folder};
    ibl_status status = begin_run(&r);
    if (status == IBL_OK)
        status = merge(&r, false);
    end_run(&r);
    return status;
}
