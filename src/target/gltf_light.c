#include "target/gltf_light.h"

#include "base/bytes.h"
#include "format/encode.h"
#include "format/env.h"
#include "format/gltf_harmonics.h"
#include "format/image.h"
#include "target/json_writer.h"

#define EXTENSION "EXT_lights_image_based"
#define GLB_HEADER_SIZE 12
#define CHUNK_HEADER_SIZE 8

typedef struct face_images {
    ibl_buffer images[6 * IBL_MAX_LEVELS];
    unsigned count;
    size_t size; /* of all */
} face_images;

static void put_light(ibl_json_writer *json, const ibl_planned_file *file, const ibl_sh *sh)
{
    ibl_json_open(json, NULL, '{');
    ibl_json_put(json, "intensity", "1"); /* Babylon.js renders black without it */
    ibl_sh coefficients = *sh;
    ibl_sh_into_frame(&coefficients, file->frame);
    for (size_t i = 0; i < 27; i++)
        coefficients.irradiance[i / 3][i % 3] *= ibl_gltf_sh_factor(i / 3);
    ibl_json_put_sh(json, "irradianceCoefficients", &coefficients);
    ibl_json_put(json, "specularImageSize", "%u", (unsigned)file->levels[0]->grid.width);
    ibl_json_open(json, "specularImages", '[');
    for (unsigned i = 0; i < 6 * file->level_count; i += 6)
        ibl_json_put(json, NULL, "[%u, %u, %u, %u, %u, %u]", i, i + 1, i + 2, i + 3, i + 4, i + 5);
    ibl_json_close(json, ']');
    const int8_t *axes = file->frame.axes;
    if (memcmp(axes, IBL_FRAME_BABYLON.axes, sizeof file->frame.axes) != 0)
        ibl_json_put(json, "extras", "{\"" IBL_ENV_FRAME_KEY "\": [%d, %d, %d]}", axes[0], axes[1],
                     axes[2]);
    ibl_json_close(json, '}');
}

static void put_images(ibl_json_writer *json, const face_images *faces)
{
    ibl_json_open(json, "images", '[');
    for (unsigned i = 0; i < faces->count; i++)
        ibl_json_put(json, NULL, "{\"bufferView\": %u, \"mimeType\": \"image/png\"}", i);
    ibl_json_close(json, ']');
    ibl_json_open(json, "bufferViews", '[');
    size_t offset = 0;
    for (unsigned i = 0; i < faces->count; offset += faces->images[i++].size)
        ibl_json_put(json, NULL, "{\"buffer\": 0, \"byteOffset\": %zu, \"byteLength\": %zu}",
                     offset, faces->images[i].size);
    ibl_json_close(json, ']');
    ibl_json_put(json, "buffers", "[{\"byteLength\": %zu}]", faces->size);
}

static ibl_status describe(ibl_context *context, const ibl_planned_file *file, const ibl_sh *sh,
                           const face_images *faces, ibl_buffer *text)
{
    ibl_json_writer json = {.context = context};
    ibl_json_open(&json, NULL, '{');
    ibl_json_put(&json, "asset", "{\"version\": \"2.0\", \"generator\": \"iblkit %s\"}",
                 ibl_version());
    ibl_json_put(&json, "extensionsUsed", "[\"" EXTENSION "\"]");
    ibl_json_put(&json, "scene", "0");
    ibl_json_put(&json, "scenes",
                 "[{\"nodes\": [0], \"extensions\": {\"" EXTENSION "\": {\"light\": 0}}}]");
    ibl_json_put(&json, "nodes", "[{\"name\": \"environment\"}]");
    ibl_json_open(&json, "extensions", '{');
    ibl_json_open(&json, EXTENSION, '{');
    ibl_json_open(&json, "lights", '[');
    put_light(&json, file, sh);
    ibl_json_close(&json, ']');
    ibl_json_close(&json, '}');
    ibl_json_close(&json, '}');
    put_images(&json, faces);
    ibl_json_close(&json, '}');
    return ibl_json_finish(&json, text);
}

/* Returns the place after the chunk, which is padded to a multiple of four bytes. */
static uint8_t *put_chunk(uint8_t *place, const char type[4], const ibl_buffer *parts, size_t count,
                          char padding)
{
    uint8_t *const start = place + CHUNK_HEADER_SIZE, *end = start;
    for (size_t i = 0; i < count; i++)
        end = ibl_put_bytes(end, parts[i].data, parts[i].size);
    while ((end - start) % 4)
        *end++ = (uint8_t)padding;
    ibl_put_bytes(ibl_put_u32(place, (uint32_t)(end - start)), type, 4);
    return end;
}

static ibl_status pack(ibl_context *context, const ibl_buffer *text, const face_images *faces,
                       ibl_buffer *bytes)
{
    const size_t size = GLB_HEADER_SIZE + 2 * CHUNK_HEADER_SIZE + IBL_ROUND_UP(text->size, 4) +
                        IBL_ROUND_UP(faces->size, 4);
    uint8_t *place = ibl_alloc(context, size, 1);
    if (!place)
        return IBL_ERROR_MEMORY;
    *bytes = (ibl_buffer){place, size};
    place = ibl_put_u32(ibl_put_u32(ibl_put_bytes(place, "glTF", 4), 2), (uint32_t)size);
    place = put_chunk(place, "JSON", text, 1, ' ');
    put_chunk(place, "BIN", faces->images, faces->count, 0);
    return IBL_OK;
}

ibl_status ibl_encode_gltf_light(ibl_context *context, const ibl_planned_file *file,
                                 const ibl_sh *sh, ibl_buffer *bytes)
{
    const ibl_texture cube = ibl_planned_cube(file);
    face_images faces = {.count = 6 * cube.level_count};
    IBL_TRY(ibl_encode_rgbd_faces(context, &cube, file->frame, false, faces.images));
    for (unsigned i = 0; i < faces.count; i++)
        faces.size += faces.images[i].size;
    ibl_buffer text;
    ibl_status status = describe(context, file, sh, &faces, &text);
    if (status == IBL_OK)
        status = pack(context, &text, &faces, bytes);
    ibl_buffer_free(context, &text);
    for (unsigned i = 0; i < faces.count; i++)
        ibl_buffer_free(context, &faces.images[i]);
    return status;
}
