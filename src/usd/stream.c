#include "usd/stream.h"

#include "scene/matrix.h"

#define MOST_FIELDS 65536 /* of one object */

static ibl_span read_padded(ibl_reader *reader, uint64_t size)
{
    const ibl_span bytes = ibl_read_span(reader, size);
    (void)ibl_read_span(reader, -size % 4);
    return bytes;
}

static bool is_string(ibl_span bytes)
{
    return bytes.size && bytes.data[bytes.size - 1] == 0;
}

static bool links_lead_back(const ibl_usd_field *links, size_t own_number)
{
    for (uint32_t i = 0; i < links->count; i++)
        if (((const uint32_t *)links->data)[i] >= own_number)
            return false;
    return true;
}

/* False if the record is not whole and well formed. */
static bool read_record(ibl_reader *reader, size_t object_count, ibl_usd_field *field)
{
    ibl_usd_record header;
    ibl_read_into(reader, &header, sizeof header);
    const ibl_span name = read_padded(reader, header.name_size);
    const uint64_t values = (uint64_t)header.count * header.width;
    if (!is_string(name) || header.type >= IBL_USD_RECORD_TYPE_COUNT || values > reader->bytes.size)
        return false;
    const ibl_span data = read_padded(reader, values * (header.type < IBL_USD_TEXT ? 4 : 1));
    *field = (ibl_usd_field){(const char *)name.data, (ibl_usd_record_type)header.type,
                             values ? header.count : 0, header.width, data.data};
    if (reader->overrun || (field->type < IBL_USD_STAGE && object_count == 0))
        return false;
    if (field->type == IBL_USD_TEXT)
        return is_string(data);
    return field->type != IBL_USD_LINKS || links_lead_back(field, object_count - 1);
}

/* Only counts while the stream has no arrays yet. */
static void keep_record(ibl_usd_stream *stream, const ibl_usd_field *record)
{
    const bool is_object = record->type >= IBL_USD_STAGE;
    if (stream->objects && is_object) {
        stream->objects[stream->object_count] =
            (ibl_usd_object){record->name,    record->type, 0, stream->fields + stream->field_count,
                             stream->objects, NULL};
    } else if (stream->objects) {
        stream->fields[stream->field_count] = *record;
        stream->objects[stream->object_count - 1].field_count++;
    }
    stream->object_count += is_object;
    stream->field_count += !is_object;
}

static ibl_status read_records(ibl_context *context, ibl_span bytes, ibl_usd_stream *stream)
{
    ibl_reader reader = {.bytes = bytes};
    bool valid = ibl_starts_with(ibl_read_span(&reader, IBL_USD_SIGNATURE_SIZE), IBL_USD_SIGNATURE,
                                 IBL_USD_SIGNATURE_SIZE);
    stream->object_count = stream->field_count = 0;
    ibl_usd_field record;
    for (size_t own_fields = 0; valid && read_record(&reader, stream->object_count, &record);) {
        if (record.type == IBL_USD_END)
            return IBL_OK;
        if (record.type == IBL_USD_ERROR)
            return ibl_fail(context, IBL_ERROR_MALFORMED, "%s",
                            *record.name ? record.name : "iblkit-usd failed, and gave no cause");
        keep_record(stream, &record);
        own_fields = record.type < IBL_USD_STAGE ? own_fields + 1 : 0;
        valid = own_fields <= MOST_FIELDS && stream->object_count <= IBL_USD_MAX_OBJECTS;
    }
    return ibl_fail(context, IBL_ERROR_MALFORMED,
                    "the output of iblkit-usd is truncated or damaged at byte %zu",
                    reader.position);
}

ibl_status ibl_usd_stream_parse(ibl_context *context, ibl_span bytes, ibl_usd_stream *stream)
{
    *stream = (ibl_usd_stream){0};
    IBL_TRY(read_records(context, bytes, stream));
    stream->objects = ibl_alloc(context, stream->object_count, sizeof *stream->objects);
    stream->fields = ibl_alloc(context, stream->field_count, sizeof *stream->fields);
    return stream->objects && stream->fields ? read_records(context, bytes, stream)
                                             : IBL_ERROR_MEMORY;
}

void ibl_usd_stream_free(ibl_context *context, ibl_usd_stream *stream)
{
    ibl_free(context, stream->objects);
    ibl_free(context, stream->fields);
}

ibl_usd_field ibl_usd_get(const ibl_usd_object *object, const char *name, ibl_usd_record_type type,
                          uint32_t width)
{
    for (uint32_t i = 0; object && i < object->field_count; i++) {
        const ibl_usd_field *field = &object->fields[i];
        if (field->type == type && (!width || field->width == width) &&
            strcmp(field->name, name) == 0)
            return *field;
    }
    return (ibl_usd_field){name, type, 0, width, NULL};
}

bool ibl_usd_is_finite(ibl_usd_field floats)
{
    return ibl_are_finite(floats.data, (size_t)floats.count * floats.width);
}

bool ibl_usd_vector(const ibl_usd_object *object, const char *name, float *values, uint32_t count)
{
    const ibl_usd_field field = ibl_usd_get(object, name, IBL_USD_FLOATS, 0);
    if (field.count != 1 || !ibl_usd_is_finite(field))
        return false;
    for (uint32_t i = 0; i < count && (i < field.width || field.width == 1); i++)
        values[i] = ((const float *)field.data)[i % field.width];
    return true;
}

float ibl_usd_float(const ibl_usd_object *object, const char *name, float fallback)
{
    (void)ibl_usd_vector(object, name, &fallback, 1);
    return fallback;
}

const char *ibl_usd_text(const ibl_usd_object *object, const char *name, const char *fallback)
{
    const ibl_usd_field field = ibl_usd_get(object, name, IBL_USD_TEXT, 0);
    return field.count ? field.data : fallback;
}

bool ibl_usd_text_is(const ibl_usd_object *object, const char *name, const char *text)
{
    return strcmp(ibl_usd_text(object, name, ""), text) == 0;
}

ibl_usd_object *ibl_usd_link(const ibl_usd_object *object, const char *name, uint32_t index,
                             ibl_usd_record_type type)
{
    const ibl_usd_field links = ibl_usd_get(object, name, IBL_USD_LINKS, 1);
    if (!object || index >= links.count)
        return NULL;
    ibl_usd_object *target = &object->all[((const uint32_t *)links.data)[index]];
    return target->type == type ? target : NULL;
}

uint32_t ibl_usd_link_count(const ibl_usd_object *object, const char *name)
{
    return ibl_usd_get(object, name, IBL_USD_LINKS, 1).count;
}
