/* vulkan_refilter ENVIRONMENT [SIZE]: refilters an image on the GPU in every frame, as an engine
 * would the cube that it renders for a dynamic probe, and prints the harmonics. */
#include "headless.h"

#include <iblkit/file.h>
#include <stdio.h>
#include <stdlib.h>

#define FRAMES 5
#define SLICES 4

int main(int count, char **arguments)
{
    if (count < 2) {
        (void)fputs("usage: vulkan_refilter ENVIRONMENT [SIZE]\n", stderr);
        return 2;
    }
    headless gpu = headless_open();

    /* At load time. */
    ibl_stored file;
    check_iblkit(&gpu, ibl_stored_open(gpu.context, arguments[1], NULL, &file));
    ibl_vulkan_texture source = headless_upload(&gpu, &file.texture);
    const ibl_vulkan_refilter_options options = {
        .source = {.image = source.image,
                   .format = VK_FORMAT_R16G16B16A16_SFLOAT,
                   .layout = file.facts.layout,
                   .width = source.width,
                   .height = source.height},
        .filter.size = count > 2 ? (uint32_t)strtoul(arguments[2], NULL, 10) : 128,
        .slices = SLICES};
    ibl_vulkan_refilter *refilter = NULL;
    check_iblkit(&gpu, ibl_vulkan_refilter_create(gpu.context, gpu.vulkan, &options, &refilter));
    const ibl_vulkan_lighting *lighting = ibl_vulkan_refilter_lighting(refilter);
    mapped_buffer copy =
        mapped_buffer_create(&gpu, lighting->sh.range, VK_BUFFER_USAGE_TRANSFER_DST_BIT);

    for (int frame = 0; frame < FRAMES; frame++) {
        headless_begin_frame(&gpu);
        const bool is_new = ibl_vulkan_refilter_record(refilter, gpu.commands);
        /* An engine draws here, with lighting->levels and lighting->sh. */
        vkCmdCopyBuffer(gpu.commands, lighting->sh.buffer, copy.handle, 1,
                        &(VkBufferCopy){lighting->sh.offset, 0, lighting->sh.range});
        headless_end_frame(&gpu);
        printf("frame %d: %s lighting\n", frame, is_new ? "new" : "same");
    }
    const float(*irradiance)[4] = copy.bytes;
    for (int k = 0; k < 9; k++)
        printf("irradiance[%d] = %.3f %.3f %.3f\n", k, irradiance[k][0], irradiance[k][1],
               irradiance[k][2]);

    mapped_buffer_destroy(&gpu, &copy);
    ibl_vulkan_refilter_destroy(gpu.context, refilter);
    ibl_vulkan_texture_free(gpu.vulkan, &source);
    ibl_texture_free(gpu.context, &file.texture);
    headless_close(&gpu);
    return 0;
}
