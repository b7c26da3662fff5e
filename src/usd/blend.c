#include "usd/blend.h"

ibl_status ibl_usd_blend_prepare(ibl_usd_importer *importer, const ibl_usd_surface *surface,
                                 ibl_usd_blend *blend)
{
    const size_t count = surface->point_count;
    float(*room)[3] = ibl_scene_scratch(importer->builder, count, 4 * sizeof *room);
    if (!room)
        return IBL_ERROR_MEMORY;
    *blend = (ibl_usd_blend){room, room + count, room + 2 * count, room + 3 * count};
    ibl_usd_smooth_normals(surface, blend->rest_normals);
    return IBL_OK;
}

/* Without `indices` there is a value for each point. False if they do not fit the surface. */
static bool spread(ibl_usd_field values, ibl_usd_field indices, uint32_t point_count,
                   float (*spread_values)[3])
{
    if (values.count != (indices.count ? indices.count : point_count) || !ibl_usd_is_finite(values))
        return false;
    memset(spread_values, 0, point_count * sizeof *spread_values);
    for (uint32_t i = 0; i < values.count; i++) {
        const uint32_t point = indices.count ? ((const uint32_t *)indices.data)[i] : i;
        if (point >= point_count)
            return false;
        memcpy(spread_values[point], (const float *)values.data + 3 * (size_t)i, sizeof(float[3]));
    }
    return true;
}

static void derive_normal_offsets(const ibl_usd_surface *surface, const ibl_usd_blend *blend)
{
    ibl_usd_surface moved = *surface;
    moved.points = (const float(*)[3])blend->moved_points;
    for (uint32_t i = 0; i < surface->point_count; i++)
        for (int k = 0; k < 3; k++)
            blend->moved_points[i][k] = surface->points[i][k] + blend->offsets[i][k];
    ibl_usd_smooth_normals(&moved, blend->normal_offsets);
    for (uint32_t i = 0; i < surface->point_count; i++)
        for (int k = 0; k < 3; k++)
            blend->normal_offsets[i][k] -= blend->rest_normals[i][k];
}

ibl_status ibl_usd_blend_read(ibl_usd_importer *importer, const ibl_usd_surface *surface,
                              const ibl_usd_object *shape, const ibl_usd_blend *blend)
{
    const ibl_usd_field indices = ibl_usd_get(shape, "pointIndices", IBL_USD_INTS, 1);
    const ibl_usd_field offsets = ibl_usd_get(shape, "offsets", IBL_USD_FLOATS, 3);
    const ibl_usd_field normals = ibl_usd_get(shape, "normalOffsets", IBL_USD_FLOATS, 3);
    if (!spread(offsets, indices, surface->point_count, blend->offsets))
        return ibl_fail(importer->context, IBL_ERROR_MALFORMED,
                        "the blend shape %s does not fit the mesh's %u points",
                        shape ? shape->name : "", surface->point_count);
    if (!spread(normals, indices, surface->point_count, blend->normal_offsets))
        derive_normal_offsets(surface, blend);
    return IBL_OK;
}
