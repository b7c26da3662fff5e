#include "scene/accessor.h"

#include "base/context.h"

#include <math.h>
#include <string.h>

uint32_t ibl_component_size(ibl_component component)
{
    static const uint8_t sizes[] = {
        [IBL_COMPONENT_FLOAT] = 4, [IBL_COMPONENT_INT8] = 1,   [IBL_COMPONENT_UINT8] = 1,
        [IBL_COMPONENT_INT16] = 2, [IBL_COMPONENT_UINT16] = 2, [IBL_COMPONENT_UINT32] = 4};
    return sizes[component];
}

bool ibl_accessor_is_unsigned(const ibl_accessor *accessor)
{
    return accessor->component == IBL_COMPONENT_UINT8 ||
           accessor->component == IBL_COMPONENT_UINT16 ||
           accessor->component == IBL_COMPONENT_UINT32;
}

/* Stores `expression` of each `stored` component. Tight data is one run, which vectorises. */
#define CONVERT(type, expression)                                                                  \
    do {                                                                                           \
        const size_t shared = IBL_MIN(components, accessor->components);                           \
        const bool tight = shared == components && accessor->stride == shared * sizeof(type);      \
        const size_t runs = tight ? 1 : count, run = tight ? count * shared : shared;              \
        for (size_t i = 0; i < runs; i++) {                                                        \
            const uint8_t *element = ibl_accessor_element(accessor, first + i);                    \
            for (size_t c = 0; c < run; c++) {                                                     \
                type stored;                                                                       \
                memcpy(&stored, element + c * sizeof stored, sizeof stored);                       \
                values[i * components + c] = (expression);                                         \
            }                                                                                      \
        }                                                                                          \
    } while (0)

#define CONVERT_INTEGERS(type, largest)                                                            \
    do {                                                                                           \
        const float unit = accessor->normalized ? (float)(largest) : 1;                            \
        const float least = accessor->normalized ? -1 : -INFINITY;                                 \
        CONVERT(type, IBL_MAX((float)stored / unit, least));                                       \
    } while (0)

void ibl_accessor_read_range(const ibl_accessor *accessor, uint32_t first, uint32_t count,
                             uint32_t components, float *values)
{
    switch (accessor->component) {
    case IBL_COMPONENT_FLOAT:
        CONVERT(float, stored);
        break;
    case IBL_COMPONENT_INT8:
        CONVERT_INTEGERS(int8_t, INT8_MAX);
        break;
    case IBL_COMPONENT_UINT8:
        CONVERT_INTEGERS(uint8_t, UINT8_MAX);
        break;
    case IBL_COMPONENT_INT16:
        CONVERT_INTEGERS(int16_t, INT16_MAX);
        break;
    case IBL_COMPONENT_UINT16:
        CONVERT_INTEGERS(uint16_t, UINT16_MAX);
        break;
    case IBL_COMPONENT_UINT32:
        CONVERT_INTEGERS(uint32_t, UINT32_MAX);
        break;
    }
    for (size_t c = accessor->components; c < components; c++)
        for (size_t i = 0; i < count; i++)
            values[i * components + c] = c == 3 ? 1 : 0;
}

void ibl_accessor_read(const ibl_accessor *accessor, uint32_t components, float *values)
{
    ibl_accessor_read_range(accessor, 0, accessor->count, components, values);
}

void ibl_accessor_read_integers(const ibl_accessor *accessor, uint32_t first, uint32_t count,
                                uint32_t *values)
{
    const uint32_t components = accessor->components;
    if (accessor->component == IBL_COMPONENT_UINT8)
        CONVERT(uint8_t, stored);
    else if (accessor->component == IBL_COMPONENT_UINT16)
        CONVERT(uint16_t, stored);
    else
        CONVERT(uint32_t, stored);
}
