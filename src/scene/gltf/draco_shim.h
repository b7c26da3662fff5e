/* A C face on Draco's decoder. */
#ifndef IBL_SCENE_GLTF_DRACO_SHIM_H
#define IBL_SCENE_GLTF_DRACO_SHIM_H

#include "iblkit/scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ibl_draco_mesh ibl_draco_mesh;

typedef struct ibl_draco_counts {
    uint32_t vertices, faces;
} ibl_draco_counts;

/* What the stream's header claims. The decoder allocates for that before it reads any further. */
bool ibl_draco_read_counts(const uint8_t *bytes, size_t size, ibl_draco_counts *counts);

/* A point cloud is a mesh with no indices. */
ibl_status ibl_draco_decode(const uint8_t *bytes, size_t size, ibl_draco_mesh **mesh);
void ibl_draco_destroy(ibl_draco_mesh *mesh);

uint32_t ibl_draco_vertex_count(const ibl_draco_mesh *mesh);
size_t ibl_draco_index_count(const ibl_draco_mesh *mesh);
void ibl_draco_read_indices(const ibl_draco_mesh *mesh, uint32_t *indices);

/* Converts to the component type, components and stride of `shape`. False if there is no attribute
 * with that id, or its values do not fit. */
bool ibl_draco_read_attribute(const ibl_draco_mesh *mesh, uint32_t id, const ibl_accessor *shape,
                              void *elements);

#ifdef __cplusplus
}
#endif

#endif
