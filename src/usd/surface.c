#include "usd/surface.h"

#include "scene/matrix.h"

#include <inttypes.h>

#define MOST_CORNERS (1U << 30)

void ibl_usd_face_normal(const ibl_usd_surface *surface, uint32_t face, float normal[3])
{
    const uint32_t *corners = surface->corner_points + surface->face_starts[face];
    memset(normal, 0, sizeof(float[3]));
    for (uint32_t i = 2; i < ibl_usd_face_size(surface, face); i++) {
        const float *o = surface->points[corners[0]];
        const float *a = surface->points[corners[i - 1]], *b = surface->points[corners[i]];
        for (int x = 0, y = 1, z = 2; x < 3; y = z, z = x++)
            normal[x] += (a[y] - o[y]) * (b[z] - o[z]) - (a[z] - o[z]) * (b[y] - o[y]);
    }
}

void ibl_usd_smooth_normals(const ibl_usd_surface *surface, float (*normals)[3])
{
    memset(normals, 0, surface->point_count * sizeof *normals);
    for (uint32_t face = 0; face < surface->face_count; face++) {
        float normal[3];
        ibl_usd_face_normal(surface, face, normal);
        for (uint32_t i = surface->face_starts[face]; i < surface->face_starts[face + 1]; i++)
            for (int k = 0; k < 3; k++)
                normals[surface->corner_points[i]][k] +=
                    surface->clockwise ? -normal[k] : normal[k];
    }
    for (uint32_t point = 0; point < surface->point_count; point++)
        (void)ibl_normalize(normals[point]);
}

static ibl_usd_rate rate_of(const char *interpolation)
{
    if (strcmp(interpolation, "vertex") == 0 || strcmp(interpolation, "varying") == 0)
        return IBL_USD_PER_POINT;
    if (strcmp(interpolation, "faceVarying") == 0)
        return IBL_USD_PER_CORNER;
    return strcmp(interpolation, "uniform") == 0 ? IBL_USD_PER_FACE : IBL_USD_PER_MESH;
}

/* `values` holds `element_size` of its own elements for each of the surface's. */
static ibl_status accept_primvar(ibl_usd_importer *importer, const ibl_usd_surface *surface,
                                 ibl_usd_field values, const char *interpolation,
                                 uint32_t element_size, ibl_usd_primvar *primvar)
{
    const uint32_t counts[] = {[IBL_USD_PER_MESH] = 1,
                               [IBL_USD_PER_FACE] = surface->face_count,
                               [IBL_USD_PER_POINT] = surface->point_count,
                               [IBL_USD_PER_CORNER] = surface->face_starts[surface->face_count]};
    const ibl_usd_rate rate = rate_of(interpolation);
    const uint64_t needed = (uint64_t)counts[rate] * element_size;
    if (values.count < needed)
        return ibl_scene_warn(
            importer->builder, "%s: %s is left out: it has %u values, and as %s needs %" PRIu64,
            surface->object->name, values.name, values.count, interpolation, needed);
    if (values.type == IBL_USD_FLOATS && !ibl_usd_is_finite(values))
        return ibl_scene_warn(importer->builder, "%s: %s is left out: it is not finite",
                              surface->object->name, values.name);
    *primvar = (ibl_usd_primvar){values.data, values.width * element_size, rate};
    return IBL_OK;
}

ibl_status ibl_usd_find_primvar(ibl_usd_importer *importer, const ibl_usd_surface *surface,
                                const char *name, ibl_usd_record_type type, uint32_t width,
                                ibl_usd_primvar *primvar)
{
    for (uint32_t i = 0; name && i < ibl_usd_link_count(surface->object, "primvars"); i++) {
        const ibl_usd_object *object =
            ibl_usd_link(surface->object, "primvars", i, IBL_USD_PRIMVAR);
        if (!object || strcmp(object->name, name) != 0)
            continue;
        ibl_usd_field values = ibl_usd_get(object, "values", type, 0);
        const float element_size = ibl_usd_float(object, "elementSize", 1);
        if (!values.count || values.width < width || values.width > 4 || element_size < 1 ||
            element_size > 65536)
            break;
        values.name = name;
        return accept_primvar(importer, surface, values,
                              ibl_usd_text(object, "interpolation", "constant"),
                              (uint32_t)element_size, primvar);
    }
    return IBL_OK;
}

/* "st" is the convention; otherwise the first primvar that could be UVs. */
static const char *default_uv_name(const ibl_usd_object *mesh)
{
    const char *name = NULL;
    for (uint32_t i = ibl_usd_link_count(mesh, "primvars"); i-- > 0;) {
        const ibl_usd_object *primvar = ibl_usd_link(mesh, "primvars", i, IBL_USD_PRIMVAR);
        if (primvar && strcmp(primvar->name, "st") == 0)
            return primvar->name;
        if (primvar && ibl_usd_get(primvar, "values", IBL_USD_FLOATS, 2).count > 1)
            name = primvar->name;
    }
    return name;
}

static ibl_status read_topology(ibl_usd_importer *importer, ibl_usd_surface *surface)
{
    const ibl_usd_object *mesh = surface->object;
    const ibl_usd_field points = ibl_usd_get(mesh, "points", IBL_USD_FLOATS, 3);
    const ibl_usd_field sizes = ibl_usd_get(mesh, "faceVertexCounts", IBL_USD_INTS, 1);
    const ibl_usd_field corners = ibl_usd_get(mesh, "faceVertexIndices", IBL_USD_INTS, 1);
    if (!points.count || !sizes.count)
        return IBL_OK;
    if (corners.count > MOST_CORNERS)
        return ibl_fail(importer->context, IBL_ERROR_LIMIT, "it has over %u corners", MOST_CORNERS);
    uint32_t *starts =
        ibl_scene_scratch(importer->builder, (size_t)sizes.count + 1, sizeof *starts);
    if (!starts)
        return IBL_ERROR_MEMORY;
    for (uint32_t face = 0; face < sizes.count; face++) {
        const uint32_t size = ((const uint32_t *)sizes.data)[face];
        if (size > corners.count - starts[face])
            return ibl_fail(importer->context, IBL_ERROR_MALFORMED,
                            "faceVertexCounts[%u] runs past the %u faceVertexIndices", face,
                            corners.count);
        starts[face + 1] = starts[face] + size;
    }
    if (!corners.count)
        return IBL_OK;
    surface->corner_points = corners.data;
    for (uint32_t i = 0; i < corners.count; i++)
        if (surface->corner_points[i] >= points.count)
            return ibl_fail(importer->context, IBL_ERROR_MALFORMED,
                            "faceVertexIndices[%u] is %d, out of range for %u points", i,
                            (int32_t)surface->corner_points[i], points.count);
    if (!ibl_usd_is_finite(points))
        return ibl_fail(importer->context, IBL_ERROR_MALFORMED, "a point is not finite");
    surface->points = points.data;
    surface->point_count = points.count;
    surface->face_starts = starts;
    surface->face_count = sizes.count;
    surface->clockwise = ibl_usd_text_is(mesh, "orientation", "leftHanded");
    return IBL_OK;
}

/* With none authored, polygons are flat, and a subdivision surface's cage is shaded smoothly. */
static ibl_status read_normals(ibl_usd_importer *importer, ibl_usd_surface *surface)
{
    const ibl_usd_object *mesh = surface->object;
    const ibl_usd_field attribute = ibl_usd_get(mesh, "normals", IBL_USD_FLOATS, 3);
    IBL_TRY(
        ibl_usd_find_primvar(importer, surface, "normals", IBL_USD_FLOATS, 3, &surface->normals));
    if (!surface->normals.values && attribute.count)
        IBL_TRY(accept_primvar(importer, surface, attribute,
                               ibl_usd_text(mesh, "normals.interpolation", "vertex"), 1,
                               &surface->normals));
    if (surface->normals.values || ibl_usd_text_is(mesh, "subdivisionScheme", "none") ||
        ibl_usd_text_is(mesh, "subdivisionScheme", "bilinear"))
        return IBL_OK;
    float(*normals)[3] =
        ibl_scene_scratch(importer->builder, surface->point_count, sizeof *normals);
    if (!normals)
        return IBL_ERROR_MEMORY;
    ibl_usd_smooth_normals(surface, normals);
    surface->normals = (ibl_usd_primvar){normals, 3, IBL_USD_PER_POINT};
    return IBL_OK;
}

ibl_status ibl_usd_read_surface(ibl_usd_importer *importer, const ibl_usd_object *object,
                                ibl_usd_surface *surface)
{
    const char *type = ibl_usd_text(object, "type", "");
    *surface = (ibl_usd_surface){
        .object = object,
        .double_sided = ibl_usd_float(object, "doubleSided", strcmp(type, "Plane") == 0) != 0};
    if (strcmp(type, "Mesh") != 0) {
        IBL_TRY(ibl_usd_make_shape(importer, surface));
        return surface->face_count
                   ? IBL_OK
                   : ibl_scene_warn(importer->builder, "prims of type %s are left out", type);
    }
    IBL_TRY(read_topology(importer, surface));
    if (!surface->face_count)
        return IBL_OK;
    IBL_TRY(read_normals(importer, surface));
    return ibl_usd_find_primvar(importer, surface, default_uv_name(object), IBL_USD_FLOATS, 2,
                                &surface->uvs);
}
