/* Whichever thread needs rows decodes them, under a lock, while the others work on theirs. Rows
 * that it passes over are held until they are read. So a pass from top to bottom holds next to
 * nothing, and each further pass decodes again. A reader that turns back before the end could cost
 * any number of passes, so from then on every row is kept. */
#include "format/row_cache.h"

#include <pthread.h>

struct ibl_row_cache {
    ibl_image image;
    size_t row_bytes;
    uint32_t row_count;
    pthread_mutex_t lock; /* guards the rest */
    ibl_stream *stream;   /* NULL at either end */
    uint32_t next;        /* the row that it gives next */
    bool keeps;
    ibl_status failure;
    uint8_t *held[];
};

ibl_status ibl_row_cache_create(ibl_context *context, ibl_image *image, ibl_row_cache **cache)
{
    const uint32_t count = ibl_image_faces(image) * ibl_image_stored_rows(image, 0);
    ibl_row_cache *created = *cache =
        ibl_alloc_zeroed(context, 1, sizeof *created + count * sizeof *created->held);
    if (!created)
        return IBL_ERROR_MEMORY;
    created->image = *image;
    created->row_bytes = ibl_row_bytes(image->format, image->facts.width);
    created->row_count = count;
    pthread_mutex_init(&created->lock, NULL);
    image->input = ibl_input_borrow(NULL, 0);
    return IBL_OK;
}

static void close_stream(ibl_context *context, ibl_row_cache *cache)
{
    if (cache->stream)
        cache->stream->close(context, cache->stream);
    cache->stream = NULL;
}

static void rewind_stream(ibl_context *context, ibl_row_cache *cache)
{
    close_stream(context, cache);
    cache->next = 0;
}

static void release(ibl_context *context, uint8_t **held)
{
    ibl_free(context, *held);
    *held = NULL;
}

static void forget_all(ibl_context *context, ibl_row_cache *cache)
{
    rewind_stream(context, cache);
    for (uint32_t y = 0; y < cache->row_count; y++)
        release(context, &cache->held[y]);
}

void ibl_row_cache_destroy(ibl_context *context, ibl_row_cache *cache)
{
    forget_all(context, cache);
    pthread_mutex_destroy(&cache->lock);
    ibl_image_close(context, &cache->image);
    ibl_free(context, cache);
}

static ibl_status decode_next(ibl_context *context, ibl_row_cache *cache, uint8_t *row)
{
    if (!cache->stream)
        IBL_TRY(cache->image.open_stream(context, &cache->image, 0, &cache->stream));
    IBL_TRY(cache->stream->read(context, cache->stream, 1, row));
    if (++cache->next == cache->row_count)
        close_stream(context, cache);
    return IBL_OK;
}

static ibl_status hold_next(ibl_context *context, ibl_row_cache *cache)
{
    uint8_t **held = &cache->held[cache->next];
    if (!*held && !(*held = ibl_alloc(context, cache->row_bytes, 1)))
        return IBL_ERROR_MEMORY;
    return decode_next(context, cache, *held);
}

static ibl_status read_row(ibl_context *context, ibl_row_cache *cache, uint32_t y, uint8_t *row)
{
    if (!cache->held[y] && y < cache->next) {
        cache->keeps |= cache->next < cache->row_count;
        rewind_stream(context, cache);
    }
    while (!cache->held[y]) {
        if (cache->next == y && !cache->keeps)
            return decode_next(context, cache, row);
        IBL_TRY(hold_next(context, cache));
    }
    memcpy(row, cache->held[y], cache->row_bytes);
    if (!cache->keeps)
        release(context, &cache->held[y]);
    return IBL_OK;
}

ibl_status ibl_row_cache_read(ibl_context *context, ibl_row_cache *cache, uint32_t first,
                              uint32_t count, uint8_t *rows)
{
    pthread_mutex_lock(&cache->lock);
    ibl_status status = cache->failure;
    if (status != IBL_OK)
        ibl_set_message(context, "another thread failed to decode it");
    for (uint32_t i = 0; i < count && status == IBL_OK; i++)
        status = read_row(context, cache, first + i, rows + i * cache->row_bytes);
    if (status != IBL_OK) /* a checksum fails only after the rows that it covers */
        forget_all(context, cache);
    cache->failure = status;
    pthread_mutex_unlock(&cache->lock);
    return status;
}

void ibl_row_cache_end_pass(ibl_row_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    cache->failure = IBL_OK;
    pthread_mutex_unlock(&cache->lock);
}
