#include "scene/gltf/draco_shim.h"

#include <draco/compression/decode.h>
#include <new>

struct ibl_draco_mesh {
    std::unique_ptr<draco::PointCloud> points;
    const draco::Mesh *faces; // the same object, if it has any
};

namespace
{

template <typename Number>
bool convert(const draco::PointCloud &points, const draco::PointAttribute &attribute,
             const ibl_accessor &shape, void *elements)
{
    for (draco::PointIndex point(0); point < points.num_points(); ++point) {
        const draco::AttributeValueIndex value = attribute.mapped_index(point);
        void *element = static_cast<char *>(elements) + size_t{point.value()} * shape.stride;
        if (value.value() >= attribute.size() ||
            !attribute.ConvertValue(value, static_cast<int8_t>(shape.components),
                                    static_cast<Number *>(element)))
            return false;
    }
    return true;
}

} // namespace

ibl_status ibl_draco_decode(const uint8_t *bytes, size_t size, ibl_draco_mesh **mesh)
{
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(bytes), size);
        const auto type = draco::Decoder::GetEncodedGeometryType(&buffer);
        auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
        if (!type.ok() || !decoded.ok())
            return IBL_ERROR_MALFORMED;
        *mesh = new ibl_draco_mesh{std::move(decoded).value(), nullptr};
        if (type.value() == draco::TRIANGULAR_MESH)
            (*mesh)->faces = static_cast<const draco::Mesh *>((*mesh)->points.get());
        return IBL_OK;
    } catch (const std::bad_alloc &) {
        return IBL_ERROR_MEMORY;
    } catch (...) {
        return IBL_ERROR_MALFORMED;
    }
}

void ibl_draco_destroy(ibl_draco_mesh *mesh)
{
    delete mesh;
}

uint32_t ibl_draco_vertex_count(const ibl_draco_mesh *mesh)
{
    return mesh->points->num_points();
}

size_t ibl_draco_index_count(const ibl_draco_mesh *mesh)
{
    return mesh->faces ? size_t{mesh->faces->num_faces()} * 3 : 0;
}

void ibl_draco_read_indices(const ibl_draco_mesh *mesh, uint32_t *indices)
{
    for (draco::FaceIndex face(0); mesh->faces && face < mesh->faces->num_faces(); ++face)
        for (const draco::PointIndex &corner : mesh->faces->face(face))
            *indices++ = corner.value();
}

bool ibl_draco_read_attribute(const ibl_draco_mesh *mesh, uint32_t id, const ibl_accessor *shape,
                              void *elements)
{
    // In the order of ibl_component.
    static constexpr decltype(&convert<float>) converters[] = {
        convert<float>,   convert<int8_t>,   convert<uint8_t>,
        convert<int16_t>, convert<uint16_t>, convert<uint32_t>};
    const draco::PointAttribute *attribute = mesh->points->GetAttributeByUniqueId(id);
    return attribute && converters[shape->component](*mesh->points, *attribute, *shape, elements);
}
