/* Probes as JSON. Numbers keep all their digits, so a manifest made of probes that were read back
 * is the same as one made at first hand. */
#include "render/probe.h"

#include "base/input.h"
#include "scene/json.h"
#include "target/json_writer.h"

#include <stdio.h>

ibl_probe_name ibl_name_probe(uint32_t index)
{
    ibl_probe_name name;
    snprintf(name.text, sizeof name.text, "probe_%04u", index);
    return name;
}

static void put_probe(ibl_json_writer *json, const ibl_probe *probe, uint32_t index)
{
    ibl_json_open(json, NULL, '{');
    ibl_json_put(json, "folder", "\"%s\"", ibl_name_probe(index).text);
    ibl_json_put_floats(json, "position", probe->position, 3);
    ibl_json_open(json, "box", '{');
    ibl_json_put_floats(json, "min", probe->box.min, 3);
    ibl_json_put_floats(json, "max", probe->box.max, 3);
    ibl_json_close(json, '}');
    ibl_json_put(json, "inside", "%s", probe->inside ? "true" : "false");
    ibl_json_put_sh(json, "sh", &probe->sh);
    ibl_json_close(json, '}');
}

ibl_status ibl_format_probe(ibl_context *context, const ibl_probe *probe, uint32_t index,
                            ibl_buffer *buffer)
{
    ibl_json_writer json = {.context = context};
    put_probe(&json, probe, index);
    return ibl_json_finish(&json, buffer);
}

ibl_status ibl_format_probe_set(ibl_context *context, const ibl_probe_set *set, ibl_buffer *buffer)
{
    ibl_json_writer json = {.context = context};
    ibl_json_open(&json, NULL, '{');
    ibl_json_put(&json, "generator", "\"iblkit %s\"", ibl_version());
    ibl_json_open(&json, "probes", '[');
    for (uint32_t i = 0; i < set->count; i++)
        put_probe(&json, &set->probes[i], i);
    ibl_json_close(&json, ']');
    ibl_json_close(&json, '}');
    return ibl_json_finish(&json, buffer);
}

static void take_triple(const ibl_json *object, const char *key, float values[3])
{
    const ibl_json member = ibl_json_require(object, key);
    ibl_json_floats(&member, NULL, values, 3);
}

static void take_probe(const ibl_json *object, ibl_probe *probe)
{
    *probe = (ibl_probe){.inside = ibl_json_bool(object, "inside", false)};
    take_triple(object, "position", probe->position);
    const ibl_json box = ibl_json_require(object, "box"), sh = ibl_json_require(object, "sh");
    take_triple(&box, "min", probe->box.min);
    take_triple(&box, "max", probe->box.max);
    if (ibl_json_count(&sh) != 9)
        ibl_json_fail(&sh, IBL_ERROR_MALFORMED, "expected nine coefficients");
    IBL_JSON_EACH (row, &sh)
        ibl_json_floats(&row, NULL, probe->sh.irradiance[row.index], 3);
}

static ibl_status parse_file(ibl_context *context, const char *path, ibl_json_document *document,
                             ibl_json *root)
{
    ibl_input input;
    IBL_TRY(ibl_input_open(context, path, &input));
    const ibl_status status = ibl_json_parse(context, &input, document, root);
    ibl_input_close(context, &input);
    return status;
}

ibl_status ibl_read_probe(ibl_context *context, const char *folder, uint32_t index,
                          ibl_probe *probe)
{
    const size_t size = strlen(folder) + sizeof(ibl_probe_name) + sizeof "//" IBL_PROBE_FILE;
    char *path = ibl_alloc(context, size, 1);
    if (!path)
        return IBL_ERROR_MEMORY;
    snprintf(path, size, "%s/%s/" IBL_PROBE_FILE, folder, ibl_name_probe(index).text);
    ibl_json_document document = {0};
    ibl_json root;
    ibl_status status = parse_file(context, path, &document, &root);
    if (status == IBL_OK) {
        take_probe(&root, probe);
        status = document.status;
    }
    ibl_json_free(&document);
    ibl_name_failure(context, status, path);
    ibl_free(context, path);
    return status;
}

static ibl_status take_probes(ibl_context *context, const ibl_json *root, ibl_probe_set *set)
{
    const ibl_json list = ibl_json_require(root, "probes");
    const size_t count = ibl_json_count(&list);
    if (count > IBL_MAX_PROBES)
        return ibl_json_fail(&list, IBL_ERROR_LIMIT, "more than %d probes", IBL_MAX_PROBES);
    *set = (ibl_probe_set){ibl_alloc(context, count + 1, sizeof(ibl_probe)), (uint32_t)count};
    if (!set->probes)
        return IBL_ERROR_MEMORY;
    IBL_JSON_EACH (item, &list)
        take_probe(&item, &set->probes[item.index]);
    return ibl_json_status(root);
}

ibl_status ibl_probe_set_open(ibl_context *context, const char *path, ibl_probe_set *set)
{
    *set = (ibl_probe_set){0};
    ibl_json_document document = {0};
    ibl_json root;
    ibl_status status = parse_file(context, path, &document, &root);
    if (status == IBL_OK)
        status = take_probes(context, &root, set);
    ibl_json_free(&document);
    if (status != IBL_OK)
        ibl_probe_set_free(context, set);
    return ibl_name_failure(context, status, path);
}

void ibl_probe_set_free(ibl_context *context, ibl_probe_set *set)
{
    ibl_free(context, set->probes);
    *set = (ibl_probe_set){0};
}
