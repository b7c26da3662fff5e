#include "usd/usd.h"

#include "scene/archive.h"
#include "scene/model.h"
#include "usd/stream_format.h"

#include <strings.h>

/* A usdz is a zip archive that starts with a layer. */
static bool is_package(ibl_span head)
{
    ibl_reader entry = {head, .position = 26};
    const size_t name_size = ibl_read_u16(&entry);
    (void)ibl_read_u16(&entry);
    char name[IBL_SCENE_HEAD_SIZE] = {0};
    ibl_read_into(&entry, name, IBL_MIN(name_size, ibl_reader_left(&entry)));
    const char *extension = strrchr(name, '.');
    return ibl_starts_with(head, IBL_ZIP_SIGNATURE, 4) && extension &&
           strncasecmp(extension, ".usd", 4) == 0;
}

/* OpenUSD would read a damaged package in part, and take a compressed texture for a missing one. */
static ibl_status check_package(const ibl_scene_builder *builder)
{
    zip_t *archive = NULL;
    ibl_status status = ibl_archive_open(builder->context, builder->input, &archive);
    zip_stat_t entry;
    for (zip_uint64_t i = 0; status == IBL_OK && zip_stat_index(archive, i, 0, &entry) == 0; i++)
        if (entry.comp_method != ZIP_CM_STORE && entry.size)
            status = ibl_fail(builder->context, IBL_ERROR_MALFORMED,
                              "the entry %s is compressed, which a usdz may not be; unzip it, and "
                              "open its first layer",
                              entry.name);
    if (archive)
        zip_discard(archive);
    return status;
}

static const char *extension_by_content(const ibl_scene_builder *builder)
{
    const ibl_span head = {builder->head, sizeof builder->head};
    if (ibl_starts_with(head, "#usda ", 6) || ibl_starts_with(head, "\xef\xbb\xbf#usda ", 9))
        return "usda";
    if (ibl_starts_with(head, "PXR-USDC", 8))
        return "usdc";
    return is_package(head) ? "usdz" : NULL;
}

/* A saved stream is a scene too, which needs no OpenUSD. */
static bool is_stream(const ibl_scene_builder *builder)
{
    return memcmp(builder->head, IBL_USD_SIGNATURE, IBL_USD_SIGNATURE_SIZE) == 0;
}

static bool recognizes(const ibl_scene_builder *builder)
{
    return is_stream(builder) || extension_by_content(builder);
}

static ibl_status load(ibl_scene_builder *builder)
{
    if (is_stream(builder)) {
        ibl_span saved = {NULL, (size_t)builder->input->size};
        IBL_TRY(ibl_scene_bulk_read(builder, builder->input, saved.size, &saved.data));
        return ibl_usd_import(builder, saved);
    }
    if (is_package((ibl_span){builder->head, sizeof builder->head}))
        IBL_TRY(check_package(builder));
    ibl_buffer stream = {0};
    const ibl_status status = ibl_usd_run_program(builder, extension_by_content(builder), &stream);
    if (status != IBL_OK) {
        ibl_buffer_free(builder->context, &stream);
        return status;
    }
    IBL_TRY(ibl_scene_adopt(builder, stream.data));
    return ibl_usd_import(builder, (ibl_span){stream.data, stream.size});
}

const ibl_scene_format ibl_usd_format = {"USD", recognizes, load};
