/* KHR_draco_mesh_compression. Primitives are queued as they are read, and decoded in parallel. */
#include "base/parallel.h"
#include "scene/gltf/draco_shim.h"
#include "scene/gltf/gltf.h"

#include <string.h>

#define MAX_ELEMENTS ((size_t)1 << 29)

typedef struct output {
    ibl_accessor accessor;
    uint32_t id;
    void *elements; /* from ibl_alloc, until the scene adopts them */
    struct output *next;
} output;

typedef struct ibl_gltf_draco_job {
    ibl_span stream;
    size_t mesh, primitive;
    output *outputs;
    ibl_status status;
    const char *cause;
} job;

void ibl_gltf_queue_draco(ibl_gltf *gltf, const ibl_json *primitive, const ibl_json *extension)
{
    const ibl_json index = ibl_json_require(extension, "bufferView");
    const ibl_gltf_view *view = ibl_gltf_view_at(gltf, &index, NULL);
    if (!view)
        return;
    job *jobs = ibl_grow(gltf->builder->context, gltf->draco_jobs, &gltf->draco_job_capacity,
                         gltf->draco_job_count + 1, sizeof *jobs);
    if (!ibl_gltf_allocated(gltf, jobs) || !jobs)
        return;
    gltf->draco_jobs = jobs;
    jobs[gltf->draco_job_count++] = (job){.stream = view->bytes,
                                          .mesh = primitive->parent->parent->index,
                                          .primitive = primitive->index};
}

const ibl_accessor *ibl_gltf_draco_accessor(ibl_gltf *gltf, const ibl_json *reference, uint32_t id)
{
    ibl_accessor shape = {.component = IBL_COMPONENT_UINT32, .components = 1, .stride = 4};
    if (id != IBL_GLTF_NONE) {
        const ibl_gltf_table *accessors = &gltf->tables[IBL_GLTF_ACCESSORS];
        const ibl_json item =
            ibl_gltf_item(accessors, ibl_gltf_table_index(accessors, reference, NULL));
        shape = ibl_gltf_describe_accessor(&item);
        shape.stride = IBL_ROUND_UP(shape.stride, 4); /* as vertex buffers need */
    }
    output *added = ibl_gltf_alloc(gltf, 1, sizeof *added);
    if (!added)
        return NULL;
    job *current = &gltf->draco_jobs[gltf->draco_job_count - 1];
    *added = (output){.accessor = shape, .id = id, .next = current->outputs};
    current->outputs = added;
    return &added->accessor;
}

static ibl_status read_output(ibl_context *context, const ibl_draco_mesh *mesh, output *wanted,
                              const char **cause)
{
    const bool is_indices = wanted->id == IBL_GLTF_NONE;
    const size_t count = is_indices ? ibl_draco_index_count(mesh) : ibl_draco_vertex_count(mesh);
    *cause = "has more than 2^29 vertices or indices";
    if (count > MAX_ELEMENTS)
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
    job *current = &gltf->draco_jobs[index];
    ibl_draco_mesh *mesh = NULL;
    current->cause = "is damaged";
    current->status = ibl_draco_decode(current->stream.data, current->stream.size, &mesh);
    for (output *o = current->outputs; o && current->status == IBL_OK; o = o->next)
        current->status = read_output(gltf->builder->context, mesh, o, &current->cause);
    ibl_draco_destroy(mesh);
    return current->status;
}

static void collect_job(ibl_gltf *gltf, const job *done)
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
        collect_job(gltf, &gltf->draco_jobs[i]);
    (void)ibl_json_name_failure(&gltf->root, status);
    ibl_free(context, gltf->draco_jobs);
}
