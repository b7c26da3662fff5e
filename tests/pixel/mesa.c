#include "pixel/mesa.h"

#include <dlfcn.h>
#include <stdlib.h>

enum {
    GL_TEXTURE_2D = 0xde1,
    GL_UNSIGNED_BYTE = 0x1401,
    GL_FLOAT = 0x1406,
    GL_HALF_FLOAT = 0x140b,
    GL_RGB = 0x1907,
    GL_RGBA = 0x1908,
    GL_RGBA32F = 0x8814,
    GL_UNSIGNED_INT_10F_11F_11F_REV = 0x8c3b,
    GL_UNSIGNED_INT_5_9_9_9_REV = 0x8c3e,
    GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT = 0x8e8e,
    GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT = 0x8e8f
};

/* Mesa keeps some of its memory for good. The fixture counts ours. */
const char *__asan_default_options(void);                                       /* NOLINT */
__attribute__((visibility("default"))) const char *__asan_default_options(void) /* NOLINT */
{
    return "detect_leaks=0";
}

/* Loaded here, so that building the project needs no OpenGL package. */
static void *function_named(const char *name)
{
    void *library = dlopen("libOSMesa.so.8", RTLD_LAZY);
    require(library, "%s; install libosmesa6", dlerror());
    void *function = dlsym(library, name);
    require(function, "%s", dlerror());
    return function;
}

#define CALL(result, name, ...) ((result(*)(__VA_ARGS__))function_named(#name))

static void upload(const ibl_texture *texture, int width, int height, bool is_signed)
{
    const ibl_level *level = &texture->levels[0];
    if (texture->encoding == IBL_ENCODING_BC6H) {
        CALL(void, glCompressedTexImage2D, int, int, int, int, int, int, int, void *)
        (GL_TEXTURE_2D, 0,
         is_signed ? GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT : GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT,
         width, height, 0, (int)level->size, level->pixels);
        return;
    }
    const int type = texture->encoding == IBL_ENCODING_RGBA16F  ? GL_HALF_FLOAT
                     : texture->encoding == IBL_ENCODING_RGB9E5 ? GL_UNSIGNED_INT_5_9_9_9_REV
                                                                : GL_UNSIGNED_INT_10F_11F_11F_REV;
    CALL(void, glTexImage2D, int, int, int, int, int, int, int, int, void *)
    (GL_TEXTURE_2D, 0, GL_RGBA32F, width, height, 0, type == GL_HALF_FLOAT ? GL_RGBA : GL_RGB, type,
     level->pixels);
}

ibl_texture decode_with_mesa(ibl_context *context, const ibl_texture *encoded, bool is_signed)
{
    static void *gl;
    static uint32_t screen;
    if (!gl)
        gl = CALL(void *, OSMesaCreateContext, int, void *)(GL_RGBA, NULL);
    require(CALL(uint8_t, OSMesaMakeCurrent, void *, void *, int, int, int)(gl, &screen,
                                                                            GL_UNSIGNED_BYTE, 1, 1),
            "Mesa gives no context");
    const ibl_level *level = &encoded->levels[0];
    upload(encoded, (int)level->width, (int)(level->height * encoded->faces), is_signed);
    ibl_texture decoded = blank_texture(context, encoded->layout, level->width, level->height, 1);
    CALL(void, glGetTexImage, int, int, int, int, void *)
    (GL_TEXTURE_2D, 0, GL_RGBA, GL_FLOAT, decoded.levels[0].pixels);
    assert_int_equal(CALL(int, glGetError, void)(), 0);
    return decoded;
}
