/* Reading strided elements of any component type. Nothing needs to be aligned. */
#ifndef IBL_SCENE_ACCESSOR_H
#define IBL_SCENE_ACCESSOR_H

#include "iblkit/scene.h"

uint32_t ibl_component_size(ibl_component component);

static inline const uint8_t *ibl_accessor_element(const ibl_accessor *accessor, size_t index)
{
    return accessor->buffer->data + accessor->offset + index * accessor->stride;
}

/* ibl_accessor_read, for elements [first, first + count). */
void ibl_accessor_read_range(const ibl_accessor *accessor, uint32_t first, uint32_t count,
                             uint32_t components, float *values);

bool ibl_accessor_is_unsigned(const ibl_accessor *accessor);

/* All components of those elements. The accessor must be unsigned. */
void ibl_accessor_read_integers(const ibl_accessor *accessor, uint32_t first, uint32_t count,
                                uint32_t *values);

#endif
