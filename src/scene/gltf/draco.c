/* KHR_draco_mesh_compression. Primitives are queued as they are read, and decoded in parallel. */
#include "base/parallel.h"
#include "scene/gltf/draco_shim.h"
#include "scene/gltf/gltf.h"

#include <string.h>

#define MAX_OUTPUTS 256

typedef struct output {
    ibl_accessor accessor;
    uint32_t id;
    void *elements; /* from ibl_alloc, until the scene adopts them */
    struct output *next;
} output;

struct ibl_gltf_draco_job {
    ibl_span stream;
    ibl_draco_counts counts;
    size_t mesh, primitive; /* the first that uses the stream */
    output *outputs;
    uint32_t output_count;
    ibl_status status;
    const char *cause;
};

ibl_gltf_draco_job *ibl_gltf_queue_draco(ibl_gltf *gltf, const ibl_json *primitive,
                                         const ibl_json *extension)
{
    const ibl_json index = ibl_json_require(extension, "bufferView");
    ibl_gltf_view *view = ibl_gltf_view_at(gltf, &index, NULL);
    if (!view || view->draco_job)
        return view ? view->draco_job : NULL;
    ibl_gltf_draco_job **jobs = ibl_gltf_allocated(
        gltf, ibl_grow(gltf->builder->context, gltf->draco_jobs, &gltf->draco_job_capacity,
                       gltf->draco_job_count + 1, sizeof(ibl_gltf_draco_job *)));
    if (!jobs)
        return NULL;
    gltf->draco_jobs = jobs;
    ibl_gltf_draco_job *job = ibl_gltf_alloc(gltf, 1, sizeof *job);
    if (!job)
        return NULL;
    *job = (ibl_gltf_draco_job){.stream = view->bytes,
                                .mesh = primitive->parent->parent->index,
                                .primitive = primitive->index};
    if (!ibl_draco_read_counts(view->bytes.data, view->bytes.size, &job->counts))
        (void)ibl_json_fail(extension, IBL_ERROR_MALFORMED, "its Draco data is damaged");
    ibl_gltf_charge(gltf, extension, job->counts.faces, 3 * sizeof(uint32_t));
    if (IBL_MAX(job->counts.vertices, (uint64_t)3 * job->counts.faces) > IBL_SCENE_MAX_ELEMENTS)
        (void)ibl_json_fail(extension, IBL_ERROR_LIMIT, "has more than 2^29 vertices or indices");
    return jobs[gltf->draco_job_count++] = view->draco_job = job;
}

static bool same_shape(const ibl_accessor *a, const ibl_accessor *b)
{
    return a->component == b->component && a->components == b->components &&
           a->normalized == b->normalized;
}

const ibl_accessor *ibl_gltf_draco_accessor(ibl_gltf *gltf, ibl_gltf_draco_job *job,
                                            const ibl_json *reference, uint32_t id)
{
    ibl_accessor shape = {.component = IBL_COMPONENT_UINT32, .components = 1, .stride = 4};
    if (id != IBL_GLTF_NONE) {
        const ibl_gltf_table *accessors = &gltf->tables[IBL_GLTF_ACCESSORS];
        const ibl_json item =
            ibl_gltf_item(accessors, ibl_gltf_table_index(accessors, reference, NULL));
        shape = ibl_gltf_describe_accessor(&item);
        shape.stride = IBL_ROUND_UP(shape.stride, 4); /* as vertex buffers need */
    }
    for (const output *earlier = job->outputs; earlier; earlier = earlier->next)
        if (earlier->id == id && same_shape(&earlier->accessor, &shape))
            return &earlier->accessor;
    if (job->output_count++ == MAX_OUTPUTS)
        (void)ibl_json_fail(reference, IBL_ERROR_LIMIT,
                            "more than %d attributes come from one Draco stream", MAX_OUTPUTS);
    ibl_gltf_charge(gltf, reference, job->counts.vertices, shape.stride);
    output *added = ibl_gltf_alloc(gltf, 1, sizeof *added);
    if (!added)
        return NULL;
    *added = (output){.accessor = shape, .id = id, .next = job->outputs};
    job->outputs = added;
    return &added->accessor;
}

static ibl_status read_output(ibl_context *context, const ibl_draco_mesh *mesh, output *wanted,
                              const char **cause)
{
    const bool is_indices = wanted->id == IBL_GLTF_NONE;
    const size_t count = is_indices ? ibl_draco_index_count(mesh) : ibl_draco_vertex_count(mesh);
    *cause = "has more than 2^29 vertices or indices";
    if (count > IBL_SCENE_MAX_ELEMENTS)
        return IBL_ERROR_LIMIT;
    wanted->accessor.count = (uint32_t)count;
    wanted->elements = ibl_alloc_zeroed(context, count, wanted->accessor.stride);
    if (!wanted->elements)
        return IBL_ERROR_MEMORY;
    *cause = "lacks an attribute, or has one that does not fit its accessor";
    if (is_indices)
        ibl_draco_read_indices(mesh, wanted->elements);
    else if (!ibl_draco_read_attribute(mesh, wanted->id, &wanted->accessor, wanted->elements))
        return IBL_ERROR_MALFORMED;
    return IBL_OK;
}

static ibl_status run_job(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const ibl_gltf *gltf = data;
    ibl_gltf_draco_job *current = gltf->draco_jobs[index];
    ibl_draco_mesh *mesh = NULL;
    current->cause = "is damaged";
    current->status = ibl_draco_decode(current->stream.data, current->stream.size, &mesh);
    for (output *o = current->outputs; o && current->status == IBL_OK; o = o->next)
        current->status = read_output(gltf->builder->context, mesh, o, &current->cause);
    ibl_draco_destroy(mesh);
    return current->status;
}

static void collect_job(ibl_gltf *gltf, const ibl_gltf_draco_job *done)
{
    if (done->status != IBL_OK)
        (void)ibl_json_fail(
            &gltf->root, done->status, "meshes[%zu].primitives[%zu]: its Draco data %s", done->mesh,
            done->primitive, done->status == IBL_ERROR_MEMORY ? "ran out of memory" : done->cause);
    for (output *o = done->outputs; o; o = o->next) {
        if (!ibl_gltf_ok(gltf)) {
            ibl_free(gltf->builder->context, o->elements);
            continue;
        }
        const size_t size = (size_t)o->accessor.count * o->accessor.stride;
        if (ibl_scene_adopt(gltf->builder, o->elements) == IBL_OK)
            o->accessor.buffer = ibl_scene_add_buffer(gltf->builder, o->elements, size);
        (void)ibl_gltf_allocated(gltf, o->accessor.buffer);
    }
}

void ibl_gltf_decode_draco(ibl_gltf *gltf)
{
    ibl_context *context = gltf->builder->context;
    const ibl_loop loop = {.task = run_job, .data = gltf, .count = gltf->draco_job_count};
    const ibl_status status =
        ibl_gltf_ok(gltf) && loop.count ? ibl_run_loop(context, &loop) : IBL_OK;
    for (size_t i = 0; i < gltf->draco_job_count; i++)
        collect_job(gltf, gltf->draco_jobs[i]);
    (void)ibl_json_name_failure(&gltf->root, status);
    ibl_free(context, gltf->draco_jobs);
}
