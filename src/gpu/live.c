/* A refilter whose source other threads replace. They do all the allocating and all the slow work,
 * so a frame only takes a lock and records. */
#include "gpu/refilter.h"
#include "gpu/sky.h"
#include "gpu/source.h"

#include <pthread.h>
#include <string.h>

/* An environment's texels on their way to the GPU. */
typedef struct parcel {
    struct parcel *next;
    ibl_gpu_buffer buffer;
    VkEvent arrived; /* set by the GPU when it has read them */
    enum { SPARE, HELD, SENT } state;
    ibl_allocator allocator; /* of the context that made it */
} parcel;

struct ibl_vulkan_live {
    const ibl_vulkan *vulkan;
    ibl_grid grid;
    ibl_vulkan_texture source;
    VkImageView source_faces;
    ibl_gpu_buffer sky_buffer;
    ibl_gpu_job paint_sky;
    ibl_vulkan_refilter *refilter;

    pthread_mutex_t lock; /* guards all that follows */
    pthread_cond_t update_ended;
    parcel *parcels;
    /* The update that waits for a frame: a parcel, or else the sky. */
    bool is_waiting;
    parcel *waiting_parcel;
    ibl_gpu_sky sky;
    /* Revisions: the last to begin, to be ready, to start its refilter, and to end it. */
    uint64_t begun, ready, started, shown;
    bool is_filtering, is_closing;
    uint32_t updaters;
};

static ibl_status choose_grid(ibl_context *context, const ibl_vulkan_live_options *options,
                              ibl_grid *grid)
{
    ibl_level_request levels[IBL_MAX_LEVELS];
    uint32_t count = 0;
    IBL_TRY(ibl_list_levels(context, &options->filter, levels, &count));
    const ibl_filter_options source = {
        .layout = options->source_layout ? options->source_layout : levels[0].grid.layout,
        .size = options->source_size ? options->source_size : levels[0].grid.height};
    IBL_TRY(ibl_list_levels(context, &source, levels, &count));
    *grid = levels[0].grid;
    return IBL_OK;
}

static ibl_status create_parts(ibl_context *context, ibl_vulkan *vulkan,
                               const ibl_vulkan_live_options *options, ibl_vulkan_live *live)
{
    const ibl_grid *grid = &live->grid;
    IBL_TRY(choose_grid(context, options, &live->grid));
    IBL_TRY(ibl_gpu_texture_create(context, vulkan, grid, 1, IBL_GPU_SOURCE_FORMAT, &live->source));
    IBL_TRY(ibl_gpu_view_faces(context, vulkan, live->source.image, IBL_GPU_SOURCE_FORMAT,
                               ibl_gpu_faces(0, 0, live->source.faces), &live->source_faces));
    IBL_TRY(ibl_gpu_buffer_create(context, vulkan, sizeof live->sky, IBL_GPU_PRIVATE,
                                  &live->sky_buffer));
    const ibl_gpu_pass pass = ibl_gpu_plan_sky(grid);
    const ibl_gpu_bindings bindings = {
        .image = {.imageView = live->source_faces, .imageLayout = VK_IMAGE_LAYOUT_GENERAL},
        .buffer = ibl_gpu_whole(&live->sky_buffer)};
    IBL_TRY(ibl_gpu_job_add(context, &live->paint_sky, &pass, &bindings));
    const ibl_vulkan_refilter_options refilter = {.source = {.image = live->source.image,
                                                             .format = IBL_GPU_SOURCE_FORMAT,
                                                             .layout = grid->layout,
                                                             .width = grid->width,
                                                             .height = grid->height},
                                                  .filter = options->filter,
                                                  .unwindowed_sh = options->unwindowed_sh,
                                                  .slices = options->slices};
    return ibl_vulkan_refilter_create(context, vulkan, &refilter, &live->refilter);
}

ibl_status ibl_vulkan_live_create(ibl_context *context, ibl_vulkan *vulkan,
                                  const ibl_vulkan_live_options *options, ibl_vulkan_live **live)
{
    *live = NULL;
    ibl_vulkan_live *created = ibl_alloc_zeroed(context, 1, sizeof *created);
    if (!created)
        return IBL_ERROR_MEMORY;
    pthread_mutex_init(&created->lock, NULL);
    pthread_cond_init(&created->update_ended, NULL);
    created->vulkan = created->paint_sky.vulkan = vulkan;
    created->is_waiting = true; /* a sky of zeros is black */
    const ibl_status status =
        create_parts(context, vulkan, options ? options : &(ibl_vulkan_live_options){0}, created);
    if (status == IBL_OK)
        *live = created;
    else
        ibl_vulkan_live_destroy(context, created);
    return status;
}

static void free_parcel(const ibl_vulkan *vulkan, parcel *p)
{
    vulkan->vk.vkDestroyEvent(vulkan->device, p->arrived, NULL);
    ibl_gpu_buffer_free(vulkan, &p->buffer);
    p->allocator.release(p->allocator.user, p);
}

void ibl_vulkan_live_destroy(ibl_context *context, ibl_vulkan_live *live)
{
    if (!live)
        return;
    pthread_mutex_lock(&live->lock);
    live->is_closing = true;
    while (live->updaters > 0)
        pthread_cond_wait(&live->update_ended, &live->lock);
    pthread_mutex_unlock(&live->lock);

    const ibl_vulkan *vulkan = live->vulkan;
    for (parcel *p = live->parcels, *next; p; p = next) {
        next = p->next;
        free_parcel(vulkan, p);
    }
    ibl_vulkan_refilter_destroy(context, live->refilter);
    ibl_gpu_job_clear(&live->paint_sky);
    ibl_gpu_buffer_free(vulkan, &live->sky_buffer);
    vulkan->vk.vkDestroyImageView(vulkan->device, live->source_faces, NULL);
    ibl_vulkan_texture_free(vulkan, &live->source);
    pthread_cond_destroy(&live->update_ended);
    pthread_mutex_destroy(&live->lock);
    ibl_free(context, live);
}

const ibl_vulkan_lighting *ibl_vulkan_live_lighting(const ibl_vulkan_live *live)
{
    return &live->refilter->lighting;
}

/* ---- Updates, on any thread ---- */

typedef struct update {
    uint64_t revision;
    parcel *parcel;
    ibl_gpu_sky *sky; /* unless there is a parcel */
} update;

static update begin_update(ibl_vulkan_live *live)
{
    pthread_mutex_lock(&live->lock);
    const update begun = {.revision = ++live->begun};
    live->updaters++;
    pthread_mutex_unlock(&live->lock);
    return begun;
}

static size_t bytes_used(const ibl_gpu_sky *sky)
{
    return offsetof(ibl_gpu_sky, pixels) + sky->pixel_count * sizeof *sky->pixels;
}

/* Leaves the update for the next frame, if `status` is IBL_OK and it is still wanted. */
static ibl_status end_update(ibl_context *context, ibl_vulkan_live *live, const update *u,
                             ibl_status status, uint64_t *revision)
{
    pthread_mutex_lock(&live->lock);
    if (status == IBL_OK && live->is_closing)
        status = ibl_fail(context, IBL_CANCELLED, "the live environment was destroyed");
    if (status == IBL_OK && u->revision < live->ready)
        status = ibl_fail(context, IBL_SUPERSEDED, "a later update took this one's place");
    parcel *unwanted = status == IBL_OK ? live->waiting_parcel : u->parcel;
    if (unwanted)
        unwanted->state = SPARE;
    if (status == IBL_OK) {
        live->is_waiting = true;
        live->ready = u->revision;
        live->waiting_parcel = u->parcel;
        if (!u->parcel)
            memcpy(&live->sky, u->sky, bytes_used(u->sky));
    }
    live->updaters--;
    pthread_cond_broadcast(&live->update_ended);
    pthread_mutex_unlock(&live->lock);
    if (revision)
        *revision = u->revision;
    return status;
}

static parcel *reuse_parcel(ibl_vulkan_live *live)
{
    const ibl_vulkan *vulkan = live->vulkan;
    pthread_mutex_lock(&live->lock);
    parcel *p = live->parcels;
    for (; p; p = p->next) {
        if (p->state == SENT &&
            vulkan->vk.vkGetEventStatus(vulkan->device, p->arrived) == VK_EVENT_SET &&
            vulkan->vk.vkResetEvent(vulkan->device, p->arrived) == VK_SUCCESS)
            p->state = SPARE;
        if (p->state == SPARE) {
            p->state = HELD;
            break;
        }
    }
    pthread_mutex_unlock(&live->lock);
    return p;
}

static ibl_status add_parcel(ibl_context *context, ibl_vulkan_live *live, parcel **added)
{
    const ibl_vulkan *vulkan = live->vulkan;
    parcel *p = ibl_alloc(context, 1, sizeof *p);
    if (!p)
        return IBL_ERROR_MEMORY;
    *p = (parcel){.state = HELD, .allocator = context->options.allocator};
    const VkEventCreateInfo event = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    ibl_status status = ibl_gpu_check(
        context, IBL_GPU_CREATE(vulkan, vkCreateEvent, &event, &p->arrived), "create an event");
    /* Resampling adds to texels, so it reads them too. */
    if (status == IBL_OK)
        status = ibl_gpu_buffer_create(context, vulkan,
                                       ibl_grid_texels(&live->grid) * IBL_GPU_TEXEL_BYTES,
                                       IBL_GPU_HOST_READS, &p->buffer);
    if (status != IBL_OK) {
        free_parcel(vulkan, p);
        return status;
    }
    pthread_mutex_lock(&live->lock);
    p->next = live->parcels;
    *added = live->parcels = p;
    pthread_mutex_unlock(&live->lock);
    return IBL_OK;
}

static ibl_status pack_environment(ibl_context *context, ibl_vulkan_live *live,
                                   const ibl_environment *environment, update *u)
{
    u->parcel = reuse_parcel(live);
    if (!u->parcel)
        IBL_TRY(add_parcel(context, live, &u->parcel));
    const ibl_level_request unfiltered = {.grid = live->grid, .texels = u->parcel->buffer.mapped};
    return ibl_compute_levels(context, environment, &unfiltered, 1, NULL);
}

ibl_status ibl_vulkan_live_set_environment(ibl_context *context, ibl_vulkan_live *live,
                                           const ibl_environment *environment, uint64_t *revision)
{
    update u = begin_update(live);
    const ibl_status status = pack_environment(context, live, environment, &u);
    return end_update(context, live, &u, status, revision);
}

static ibl_status pack_sky(ibl_context *context, ibl_vulkan_live *live, const ibl_sky *sky,
                           ibl_environment_options edits, update *u)
{
    u->sky = ibl_alloc(context, 1, sizeof *u->sky);
    if (!u->sky)
        return IBL_ERROR_MEMORY;
    edits.layout = live->grid.layout;
    ibl_environment *environment = NULL;
    IBL_TRY(ibl_environment_from_sky(context, sky, live->grid.height, &edits, &environment));
    const ibl_status status = ibl_gpu_describe_sky(context, environment, u->sky)
                                  ? IBL_OK
                                  : pack_environment(context, live, environment, u);
    ibl_environment_destroy(context, environment);
    return status;
}

ibl_status ibl_vulkan_live_set_sky(ibl_context *context, ibl_vulkan_live *live, const ibl_sky *sky,
                                   const ibl_environment_options *options, uint64_t *revision)
{
    update u = begin_update(live);
    ibl_status status =
        pack_sky(context, live, sky, options ? *options : (ibl_environment_options){0}, &u);
    status = end_update(context, live, &u, status, revision);
    ibl_free(context, u.sky);
    return status;
}

bool ibl_vulkan_live_is_superseded(ibl_vulkan_live *live, uint64_t revision)
{
    pthread_mutex_lock(&live->lock);
    const bool is_superseded =
        revision < live->ready && revision != live->started && revision != live->shown;
    pthread_mutex_unlock(&live->lock);
    return is_superseded;
}

/* ---- Frames ---- */

static void record_parcel(ibl_vulkan_live *live, VkCommandBuffer commands, parcel *p)
{
    const ibl_vulkan *vulkan = live->vulkan;
    VkImage image = live->source.image;
    const VkBufferImageCopy copy = {.imageSubresource = ibl_gpu_faces(0, 0, live->source.faces),
                                    .imageExtent = {live->grid.width, live->grid.height, 1}};
    ibl_gpu_change_layout(vulkan, commands, image, VK_IMAGE_LAYOUT_UNDEFINED, IBL_GPU_WRITABLE);
    vulkan->vk.vkCmdCopyBufferToImage(commands, p->buffer.handle, image, IBL_GPU_WRITABLE, 1,
                                      &copy);
    vulkan->vk.vkCmdSetEvent(commands, p->arrived, VK_PIPELINE_STAGE_TRANSFER_BIT);
    ibl_gpu_change_layout(vulkan, commands, image, IBL_GPU_WRITABLE, IBL_GPU_READABLE);
    p->state = SENT;
}

static void record_sky(ibl_vulkan_live *live, VkCommandBuffer commands)
{
    const ibl_vulkan *vulkan = live->vulkan;
    VkImage image = live->source.image;
    /* The barrier that followed the last sky already keeps its readers ahead of this. */
    vulkan->vk.vkCmdUpdateBuffer(commands, live->sky_buffer.handle, 0, bytes_used(&live->sky),
                                 &live->sky);
    ibl_gpu_change_layout(vulkan, commands, image, VK_IMAGE_LAYOUT_UNDEFINED,
                          VK_IMAGE_LAYOUT_GENERAL);
    live->paint_sky.next_step = 0;
    ibl_gpu_job_record(&live->paint_sky, commands, live->paint_sky.step_count, UINT64_MAX);
    ibl_gpu_change_layout(vulkan, commands, image, VK_IMAGE_LAYOUT_GENERAL, IBL_GPU_READABLE);
}

uint64_t ibl_vulkan_live_record(ibl_vulkan_live *live, VkCommandBuffer commands)
{
    pthread_mutex_lock(&live->lock);
    if (live->is_waiting && !live->is_filtering) {
        if (live->waiting_parcel)
            record_parcel(live, commands, live->waiting_parcel);
        else
            record_sky(live, commands);
        live->waiting_parcel = NULL;
        live->is_waiting = false;
        live->is_filtering = true;
        live->started = live->ready;
    }
    if (live->is_filtering && ibl_vulkan_refilter_record(live->refilter, commands)) {
        live->is_filtering = false;
        live->shown = live->started;
    }
    const uint64_t shown = live->shown;
    pthread_mutex_unlock(&live->lock);
    return shown;
}
