/* EXT_meshopt_compression. meshoptimizer asserts on bad parameters, so they are checked first. */
#include "scene/gltf/gltf.h"

#include <meshoptimizer.h>

enum { ATTRIBUTES, TRIANGLES, INDICES };
enum { NO_FILTER, OCTAHEDRAL, QUATERNION, EXPONENTIAL };

#define VERSION_1_HEADER 0xA1
#define BEST_RATIO 64 /* a two-bit header stands for at most sixteen bytes */

static bool stride_fits(int mode, int filter, size_t stride)
{
    if (mode != ATTRIBUTES)
        return filter == NO_FILTER && (stride == 2 || stride == 4);
    if (filter == OCTAHEDRAL || filter == QUATERNION)
        return stride == 8 || (stride == 4 && filter == OCTAHEDRAL);
    return stride && stride % 4 == 0;
}

static bool stream_can_hold(uint64_t count, size_t stride, uint64_t stream_size)
{
    return count * stride / BEST_RATIO <= stream_size;
}

void ibl_gltf_charge_meshopt(ibl_gltf *gltf, const ibl_json *extension)
{
    const uint64_t count = ibl_json_whole(extension, "count", UINT32_MAX, 0);
    const size_t stride = (size_t)ibl_json_whole(extension, "byteStride", 256, 0);
    /* Else it is damaged, and is refused as that. */
    if (stream_can_hold(count, stride, ibl_json_whole(extension, "byteLength", 1ULL << 53, 0)))
        ibl_gltf_charge(gltf, extension, count, stride);
}

ibl_span ibl_gltf_decode_meshopt(ibl_gltf *gltf, const ibl_json *extension)
{
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
    static int (*const decoders[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const unfilters[])(void *, size_t, size_t) = {
        NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat, meshopt_decodeFilterExp};

    const ibl_json mode_value = ibl_json_require(extension, "mode");
    const ibl_json count_value = ibl_json_require(extension, "count");
    const int mode = ibl_json_choice(&mode_value, NULL, modes, ATTRIBUTES);
    const int filter = ibl_json_choice(extension, "filter", filters, NO_FILTER);
    const size_t count = (size_t)ibl_json_whole(&count_value, NULL, UINT32_MAX, 0);
    const size_t stride = (size_t)ibl_json_whole(extension, "byteStride", 256, 0);
    const ibl_span stream = ibl_gltf_buffer_range(gltf, extension);
    if (!stride_fits(mode, filter, stride))
        (void)ibl_json_fail(extension, IBL_ERROR_MALFORMED,
                            "byteStride %zu does not suit mode %s and filter %s", stride,
                            modes[mode], filters[filter]);
    if ((mode == TRIANGLES && count % 3) || !stream_can_hold(count, stride, stream.size))
        (void)ibl_json_fail(&count_value, IBL_ERROR_MALFORMED,
                            "%zu does not suit mode %s in %zu bytes", count, modes[mode],
                            stream.size);
    if (mode == ATTRIBUTES && stream.size && stream.data[0] == VERSION_1_HEADER)
        (void)ibl_json_fail(extension, IBL_ERROR_UNSUPPORTED,
                            "the data is in KHR_meshopt_compression's newer encoding, which is not "
                            "supported");
    uint8_t *decoded = ibl_gltf_alloc_unbacked(gltf, count, stride);
    if (!decoded)
        return (ibl_span){0};
    if (decoders[mode](decoded, count, stride, stream.data, stream.size) != 0)
        (void)ibl_json_fail(extension, IBL_ERROR_MALFORMED, "the compressed data is damaged");
    else if (filter != NO_FILTER)
        unfilters[filter](decoded, count, stride);
    return (ibl_span){decoded, count * stride};
}
