#include "iblkit/filter.h"

#include "base/texture.h"
#include "light/levels.h"

#define DEFAULT_SIZE 256
#define DEFAULT_LEVELS 5

static uint32_t longest_chain(uint32_t size)
{
    return 32 - (uint32_t)__builtin_clz(size);
}

static ibl_status resolve(ibl_context *context, ibl_filter_options *options)
{
    if (options->layout == IBL_LAYOUT_AUTO)
        options->layout = IBL_LAYOUT_CUBE;
    if (options->size == 0)
        options->size = DEFAULT_SIZE;
    if ((unsigned)options->lobe > IBL_LOBE_LAMBERT)
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "there is no lobe %d", (int)options->lobe);
    if (options->layout != IBL_LAYOUT_CUBE && options->layout != IBL_LAYOUT_PANORAMA &&
        options->layout != IBL_LAYOUT_OCTAHEDRAL)
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "the filter makes a cube, a panorama or an octahedral map");
    const uint32_t limit = IBL_MAX_CUBE_SIZE * (options->layout == IBL_LAYOUT_CUBE ? 1 : 2);
    if (options->size > limit)
        return ibl_fail(context, IBL_ERROR_LIMIT, "size %u is over the limit of %u", options->size,
                        limit);
    if (options->lobe == IBL_LOBE_LAMBERT) {
        options->level_count = 1;
        options->roughness = NULL;
    }
    if (options->level_count == 0 && options->roughness)
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "a roughness list needs a level count");
    if (options->level_count == 0)
        options->level_count = IBL_MIN(DEFAULT_LEVELS, longest_chain(options->size));
    if (options->level_count > longest_chain(options->size))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "size %u has room for %u levels, not %u",
                        options->size, longest_chain(options->size), options->level_count);
    for (uint32_t l = 0; options->roughness && l < options->level_count; l++)
        if (!(options->roughness[l] >= 0 && options->roughness[l] <= 1))
            return ibl_fail(context, IBL_ERROR_ARGUMENT,
                            "the roughness of level %u is not between 0 and 1", l);
    return IBL_OK;
}

static float roughness_of(const ibl_filter_options *options, uint32_t level)
{
    if (options->lobe == IBL_LOBE_LAMBERT)
        return 1;
    if (options->roughness)
        return options->roughness[level];
    return level == 0 ? 0 : (float)level / (float)(options->level_count - 1);
}

ibl_status ibl_list_levels(ibl_context *context, const ibl_filter_options *given,
                           ibl_level_request requests[IBL_MAX_LEVELS], uint32_t *count)
{
    ibl_filter_options options = given ? *given : (ibl_filter_options){0};
    IBL_TRY(resolve(context, &options));
    const ibl_grid top = ibl_grid_of_size(options.layout, options.size);
    for (uint32_t l = 0; l < options.level_count; l++)
        requests[l] = (ibl_level_request){options.lobe,
                                          roughness_of(&options, l),
                                          {options.layout, top.width >> l, top.height >> l, 0},
                                          NULL};
    *count = options.level_count;
    return IBL_OK;
}

ibl_status ibl_filter(ibl_context *context, const ibl_environment *environment,
                      const ibl_filter_options *options, ibl_texture *texture, ibl_summary *summary)
{
    *texture = (ibl_texture){0};
    ibl_level_request requests[IBL_MAX_LEVELS] = {0};
    uint32_t count = 0;
    IBL_TRY(ibl_list_levels(context, options, requests, &count));
    const ibl_grid *top = &requests[0].grid;
    IBL_TRY(ibl_texture_alloc(context, top->layout, IBL_ENCODING_RGBA32F, top->width, top->height,
                              count, texture));
    for (uint32_t l = 0; l < count; l++) {
        texture->levels[l].roughness = requests[l].roughness;
        requests[l].texels = texture->levels[l].pixels;
    }
    const ibl_status status = ibl_compute_levels(context, environment, requests, count, summary);
    if (status != IBL_OK)
        ibl_texture_free(context, texture);
    return status;
}
