#define VOLK_IMPLEMENTATION
#include "gpu/gpu_support.h"

#include "base/texture.h"
#include "gpu/watched_vulkan.h"
#include "iblkit/encode.h"
#include "pixel/scalar.h"

engine open_engine(bool is_watched)
{
    engine e = {0};
    require(volkInitialize() == VK_SUCCESS, "Vulkan is not installed");
    require(ibl_context_create(&(ibl_context_options){.device = IBL_DEVICE_GPU}, &e.context) ==
                    IBL_OK &&
                ibl_context_create(NULL, &e.cpu) == IBL_OK,
            "out of memory");
    assert_ok(e.context, ibl_gpu_session_open(e.context, is_watched ? watched_proc_addr
                                                                    : vkGetInstanceProcAddr));
    const ibl_gpu_session *session = e.context->gpu;
    volkLoadInstance(session->handles.instance);
    e.vulkan = session->vulkan;
    assert_ok(e.context, ibl_gpu_queue_open(e.context, e.vulkan, session->queue,
                                            session->queue_family, &e.queue));
    return e;
}

void close_engine(engine *e)
{
    ibl_gpu_queue_close(&e->queue);
    ibl_context_destroy(e->context);
    ibl_context_destroy(e->cpu);
}

void run_commands(engine *e)
{
    assert_ok(e->context, ibl_gpu_queue_run(e->context, &e->queue));
}

ibl_vulkan_texture upload_texture(engine *e, const ibl_texture *texture)
{
    ibl_vulkan_texture uploaded;
    assert_ok(e->cpu, ibl_vulkan_upload(e->cpu, e->vulkan, e->queue.handle,
                                        e->context->gpu->queue_family, texture, &uploaded));
    return uploaded;
}

ibl_texture rounded_copy(engine *e, const ibl_environment *environment, ibl_layout layout,
                         uint32_t size)
{
    const ibl_filter_options unfiltered = {.layout = layout, .size = size, .level_count = 1};
    ibl_texture floats, halves, rounded;
    assert_ok(e->cpu, ibl_filter(e->cpu, environment, &unfiltered, &floats, NULL));
    assert_ok(e->cpu,
              ibl_texture_encode(e->cpu, &floats, IBL_ENCODING_RGBA16F, (ibl_frame){0}, &halves));
    ibl_texture_free(e->cpu, &floats);
    assert_ok(e->cpu, ibl_texture_decode(e->cpu, &halves, (ibl_frame){0}, &rounded));
    ibl_texture_free(e->cpu, &halves);
    return rounded;
}

ibl_environment *environment_of(engine *e, const ibl_texture *texture)
{
    const ibl_level *top = &texture->levels[0];
    ibl_environment *environment = NULL;
    assert_ok(e->cpu, ibl_environment_from_pixels(
                          e->cpu, top->pixels, top->width, top->height * texture->faces, 4,
                          &(ibl_environment_options){.layout = texture->layout}, &environment));
    return environment;
}

ibl_vulkan_source source_of(const ibl_vulkan_texture *texture, ibl_layout layout)
{
    return (ibl_vulkan_source){.image = texture->image,
                               .format = VK_FORMAT_R16G16B16A16_SFLOAT,
                               .layout = layout,
                               .width = texture->width,
                               .height = texture->height};
}

static ibl_gpu_buffer readable_buffer(engine *e, size_t size)
{
    ibl_gpu_buffer buffer;
    assert_ok(e->cpu, ibl_gpu_buffer_create(e->cpu, e->vulkan, size, IBL_GPU_HOST_READS, &buffer));
    return buffer;
}

ibl_texture download_texture(engine *e, const ibl_vulkan_texture *texture, ibl_layout layout)
{
    const VkImageLayout sampled = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    const VkImageLayout copied = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    ibl_texture floats;
    assert_ok(e->cpu, ibl_texture_alloc(e->cpu, layout, IBL_ENCODING_RGBA32F, texture->width,
                                        texture->height, texture->level_count, &floats));
    ibl_gpu_buffer halves = readable_buffer(e, floats.levels[0].size / 2);
    for (uint32_t l = 0; l < floats.level_count; l++) {
        const ibl_level *level = &floats.levels[l];
        const VkBufferImageCopy copy = {.imageSubresource = ibl_gpu_faces(l, 0, floats.faces),
                                        .imageExtent = {level->width, level->height, 1}};
        ibl_gpu_change_layout(e->vulkan, e->queue.commands, texture->image, sampled, copied);
        vkCmdCopyImageToBuffer(e->queue.commands, texture->image, copied, halves.handle, 1, &copy);
        ibl_gpu_change_layout(e->vulkan, e->queue.commands, texture->image, copied, sampled);
        run_commands(e);
        for (size_t i = 0; i < level->size / sizeof(float); i++)
            ((float *)level->pixels)[i] = ibl_half_to_float(((const uint16_t *)halves.mapped)[i]);
    }
    ibl_gpu_buffer_free(e->vulkan, &halves);
    return floats;
}

ibl_sh download_sh(engine *e, const ibl_vulkan_lighting *lighting)
{
    ibl_gpu_buffer terms = readable_buffer(e, lighting->sh.range);
    vkCmdCopyBuffer(e->queue.commands, lighting->sh.buffer, terms.handle, 1,
                    &(VkBufferCopy){lighting->sh.offset, 0, lighting->sh.range});
    run_commands(e);
    ibl_sh sh;
    for (int k = 0; k < 9; k++)
        memcpy(sh.irradiance[k], (const float *)terms.mapped + 4 * k, sizeof sh.irradiance[k]);
    ibl_gpu_buffer_free(e->vulkan, &terms);
    return sh;
}

uint32_t levels_of(engine *e, const ibl_filter_options *options, const ibl_texture *texture,
                   ibl_level_request levels[IBL_MAX_LEVELS])
{
    uint32_t count = 0;
    assert_ok(e->cpu, ibl_list_levels(e->cpu, options, levels, &count));
    for (uint32_t l = 0; l < count; l++)
        levels[l].texels = texture->levels[l].pixels;
    return count;
}
