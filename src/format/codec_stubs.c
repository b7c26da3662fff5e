/* Stand-ins for the functions that need a codec library. In a core-only build they refuse. In the
 * command they load libiblkit's shared library on first use: loading OpenEXR and the rest at
 * start-up would add a seventh to the time of a Radiance bake, which needs none of them. */
#include "format/compression.h"
#include "format/container.h"
#include "format/picture.h"

#ifdef IBL_SHARED_LIBRARY
#include <dlfcn.h>

static void *find(ibl_context *context, const char *function, const char *feature)
{
    void *library = dlopen(IBL_SHARED_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    void *found = library ? dlsym(library, function) : NULL;
    if (!found)
        ibl_set_message(context, "%s needs iblkit's shared library: %s", feature, dlerror());
    return found;
}
#else
static void *find(ibl_context *context, const char *function, const char *feature)
{
    (void)function;
    ibl_set_message(context, "this build of iblkit leaves out %s", feature);
    return NULL;
}
#endif

#define FORWARD(function, feature, ...)                                                            \
    __typeof__(function) *real = find(context, #function, feature);                                \
    return real ? real(context, __VA_ARGS__) : IBL_ERROR_UNSUPPORTED

ibl_status ibl_read_exr(ibl_context *context, ibl_image *image)
{
    FORWARD(ibl_read_exr, "reading OpenEXR", image);
}

ibl_status ibl_read_env(ibl_context *context, ibl_image *image)
{
    FORWARD(ibl_read_env, "reading .env", image);
}

ibl_status ibl_read_glb(ibl_context *context, ibl_image *image)
{
    FORWARD(ibl_read_glb, "reading GLB", image);
}

ibl_status ibl_read_picture(ibl_context *context, ibl_image *image)
{
    FORWARD(ibl_read_picture, "reading PNG, JPEG and WebP", image);
}

ibl_status ibl_encode_webp(ibl_context *context, const ibl_level *image, ibl_buffer *file)
{
    FORWARD(ibl_encode_webp, "WebP", image, file);
}

ibl_status ibl_zstd_compress(ibl_context *context, ibl_span source, uint32_t workers,
                             uint8_t *destination, size_t *size)
{
    FORWARD(ibl_zstd_compress, "zstd", source, workers, destination, size);
}

ibl_status ibl_zstd_decompress(ibl_context *context, ibl_span source, void *destination,
                               size_t size)
{
    FORWARD(ibl_zstd_decompress, "zstd", source, destination, size);
}

ibl_status ibl_open_compressed_level(ibl_context *context, const ibl_image *image, uint32_t level,
                                     bool is_zstd, ibl_stream **stream)
{
    FORWARD(ibl_open_compressed_level, is_zstd ? "zstd" : "zlib", image, level, is_zstd, stream);
}

ibl_status ibl_zlib_decompress(ibl_context *context, ibl_span source, void *destination,
                               size_t size)
{
    FORWARD(ibl_zlib_decompress, "zlib", source, destination, size);
}
