#include "scene/gltf/draco_shim.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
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

// Draco Bitstream Specification, "Connectivity Decoder". Before 2.2 the fields differ slightly.
bool read_counts(draco::DecoderBuffer &buffer, ibl_draco_counts &counts)
{
    draco::DracoHeader header;
    draco::GeometryMetadata metadata;
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() ||
        header.version_major < 2 ||
        ((header.flags & METADATA_FLAG_MASK) &&
         !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)))
        return false;
    const bool early = header.version_minor < 2;
    if (header.encoder_type == draco::POINT_CLOUD)
        return buffer.Decode(&counts.vertices);
    if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING)
        return early ? buffer.Decode(&counts.faces) && buffer.Decode(&counts.vertices)
                     : draco::DecodeVarint(&counts.faces, &buffer) &&
                           draco::DecodeVarint(&counts.vertices, &buffer);
    uint8_t traversal = 0;
    uint32_t new_vertices = 0;
    return buffer.Decode(&traversal) && (!early || draco::DecodeVarint(&new_vertices, &buffer)) &&
           draco::DecodeVarint(&counts.vertices, &buffer) &&
           draco::DecodeVarint(&counts.faces, &buffer);
}

} // namespace

bool ibl_draco_read_counts(const uint8_t *bytes, size_t size, ibl_draco_counts *counts)
{
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(bytes), size);
        return read_counts(buffer, *counts);
    } catch (...) {
        return false;
    }
}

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
