#include "usd/import.h"

#include "format/picture.h"
#include "usd/usd.h"

#define LONGEST_SIDE 16384

const char *ibl_usd_short_name(const ibl_usd_object *object)
{
    const char *slash = strrchr(object->name, '/');
    return slash ? slash + 1 : object->name;
}

/* A scene's images are files, so pixels become a PNG. */
static ibl_status encode_pixels(ibl_usd_importer *importer, ibl_usd_field rows, ibl_span *file)
{
    if (rows.width % 4 || rows.width / 4 > LONGEST_SIDE || rows.count > LONGEST_SIDE)
        return ibl_fail(importer->context, IBL_ERROR_MALFORMED, "a texture has no valid size");
    const ibl_texture texture = {.layout = IBL_LAYOUT_FLAT,
                                 .encoding = IBL_ENCODING_RGBA8,
                                 .faces = 1,
                                 .level_count = 1,
                                 .levels = {{.width = rows.width / 4,
                                             .height = rows.count,
                                             .pixels = (void *)rows.data,
                                             .size = (size_t)rows.width * rows.count}}};
    ibl_buffer png = {0};
    IBL_TRY(ibl_texture_save_to_buffer(importer->context, &texture,
                                       &(ibl_save_options){.container = IBL_CONTAINER_PNG}, &png));
    *file = (ibl_span){png.data, png.size};
    return ibl_scene_adopt(importer->builder, png.data);
}

ibl_status ibl_usd_use_image(ibl_usd_importer *importer, ibl_usd_object *object,
                             const ibl_scene_image **image)
{
    *image = object ? object->made : NULL;
    if (!object || *image)
        return IBL_OK;
    const ibl_usd_field bytes = ibl_usd_get(object, "bytes", IBL_USD_BYTES, 1);
    const ibl_usd_field pixels = ibl_usd_get(object, "pixels", IBL_USD_BYTES, 0);
    ibl_span file = {bytes.data, bytes.count};
    if (pixels.count)
        IBL_TRY(encode_pixels(importer, pixels, &file));
    if (ibl_container_of_bytes(file) == IBL_CONTAINER_UNKNOWN)
        return ibl_scene_warn(importer->builder, "the texture %s is in a format that is not read",
                              object->name);
    *image = object->made =
        ibl_scene_add_image(importer->builder, object->name, file.data, file.size);
    return *image ? IBL_OK : IBL_ERROR_MEMORY;
}

/* Objects of the other types are imported by whatever links to them. */
static ibl_status add_object(ibl_usd_importer *importer, ibl_usd_object *object)
{
    switch (object->type) {
    case IBL_USD_STAGE:
        return ibl_usd_add_stage(importer, object);
    case IBL_USD_NODE:
        return ibl_usd_add_node(importer, object);
    case IBL_USD_MESH:
        return ibl_usd_add_mesh(importer, object);
    case IBL_USD_SKIN:
        return ibl_usd_add_skin(importer, object);
    case IBL_USD_FILE:
        return ibl_scene_note_file(importer->builder, object->name);
    case IBL_USD_WARNING:
        return ibl_scene_warn(importer->builder, "%s", object->name);
    default:
        return IBL_OK;
    }
}

static ibl_status add_animation(const ibl_usd_importer *importer)
{
    ibl_animation *animation = ibl_scene_add_animation(importer->builder, "timeline");
    if (!animation)
        return IBL_ERROR_MEMORY;
    animation->tracks = ibl_scene_copy(importer->builder, importer->tracks,
                                       importer->track_count * sizeof *importer->tracks);
    animation->track_count = (uint32_t)importer->track_count;
    return animation->tracks ? IBL_OK : IBL_ERROR_MEMORY;
}

ibl_status ibl_usd_import(ibl_scene_builder *builder, ibl_span bytes)
{
    ibl_context *context = builder->context;
    ibl_usd_importer importer = {builder, context, .metres_per_unit = 1};
    ibl_usd_stream stream;
    ibl_status status = ibl_usd_stream_parse(context, bytes, &stream);
    if (status == IBL_OK)
        status = ibl_usd_check_limits(builder, &stream);
    for (size_t i = 0; status == IBL_OK && i < stream.object_count; i++) {
        ibl_usd_object *object = &stream.objects[i];
        status = ibl_name_failure(context, add_object(&importer, object), object->name);
        ibl_scene_free_scratch(builder);
    }
    if (status == IBL_OK && importer.track_count)
        status = add_animation(&importer);
    ibl_free(context, importer.tracks);
    ibl_usd_stream_free(context, &stream);
    return status;
}
