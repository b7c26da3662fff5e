/* The memory of a scene: small objects share chunks, and large ones are blocks of their own. */
#include "scene/model.h"

#include <string.h>

#define SMALL_ALIGNMENT 16
#define LARGE_OBJECT ((size_t)64 << 10)
#define FIRST_CHUNK ((size_t)128 << 10)
#define LARGEST_CHUNK ((size_t)2 << 20)
#define BASE_ALLOWANCE ((uint64_t)256 << 20)
#define ALLOWANCE_PER_BYTE 4
#define BLOCK_OVERHEAD ((size_t)2 * IBL_ALIGNMENT) /* of the allocator, roughly */

typedef struct ibl_arena_chunk {
    _Alignas(SMALL_ALIGNMENT) struct ibl_arena_chunk *older;
    size_t size; /* including this header */
} ibl_arena_chunk;

typedef struct ibl_adopted_block {
    struct ibl_adopted_block *older;
    void *block;
} ibl_adopted_block;

typedef struct ibl_scratch_block {
    struct ibl_scratch_block *older;
    max_align_t bytes[];
} ibl_scratch_block;

ibl_status ibl_scene_spend(ibl_scene_builder *builder, uint64_t bytes)
{
    builder->spent += bytes;
    if (builder->limits_growth &&
        builder->spent > BASE_ALLOWANCE + ALLOWANCE_PER_BYTE * builder->stored_size)
        return ibl_fail(builder->context, IBL_ERROR_LIMIT,
                        "its nodes, sub-meshes, skeletons, morphs and keys expand past the limit "
                        "of 256 MiB plus %d times the size of the files",
                        ALLOWANCE_PER_BYTE);
    return IBL_OK;
}

static void *take_small(ibl_scene_builder *builder, size_t size)
{
    ibl_scene_store *store = ibl_scene_store_of(builder->scene);
    size = IBL_ROUND_UP(size, SMALL_ALIGNMENT);
    if (!store->chunk || size > store->chunk->size - store->chunk_used) {
        const size_t chunk_size =
            store->chunk ? IBL_MIN(store->chunk->size * 4, LARGEST_CHUNK) : FIRST_CHUNK;
        ibl_arena_chunk *chunk = ibl_alloc(builder->context, chunk_size, 1);
        if (!chunk)
            return NULL;
        *chunk = (ibl_arena_chunk){store->chunk, chunk_size};
        store->chunk = chunk;
        store->chunk_used = sizeof *chunk;
    }
    void *object = (uint8_t *)store->chunk + store->chunk_used;
    store->chunk_used += size;
    return object;
}

ibl_status ibl_scene_adopt(ibl_scene_builder *builder, void *block)
{
    ibl_scene_store *store = ibl_scene_store_of(builder->scene);
    ibl_adopted_block *entry = take_small(builder, sizeof *entry);
    if (!entry) {
        ibl_free(builder->context, block);
        return IBL_ERROR_MEMORY;
    }
    *entry = (ibl_adopted_block){store->adopted, block};
    store->adopted = entry;
    return IBL_OK;
}

void *ibl_scene_alloc_raw(ibl_scene_builder *builder, size_t count, size_t size)
{
    size_t bytes = 0;
    if (ibl_scene_spend(builder, (uint64_t)count * size) != IBL_OK)
        return NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < LARGE_OBJECT)
        return take_small(builder, bytes);
    void *block = ibl_alloc(builder->context, count, size);
    return block && ibl_scene_adopt(builder, block) == IBL_OK ? block : NULL;
}

void *ibl_scene_alloc(ibl_scene_builder *builder, size_t count, size_t size)
{
    void *block = ibl_scene_alloc_raw(builder, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

void *ibl_scene_copy(ibl_scene_builder *builder, const void *bytes, size_t size)
{
    void *copy = ibl_scene_alloc_raw(builder, size, 1);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

const char *ibl_scene_copy_text(ibl_scene_builder *builder, const char *text)
{
    return text && *text ? ibl_scene_copy(builder, text, strlen(text) + 1) : "";
}

void *ibl_scene_scratch(ibl_scene_builder *builder, size_t count, size_t size)
{
    if (ibl_scene_spend(builder, (uint64_t)count * size + BLOCK_OVERHEAD) != IBL_OK)
        return NULL;
    ibl_scratch_block *block =
        ibl_alloc_zeroed(builder->context, count + IBL_DIV_UP(sizeof *block, size), size);
    if (!block)
        return NULL;
    block->older = builder->scratch;
    builder->scratch = block;
    return block->bytes;
}

void ibl_scene_free_scratch(ibl_scene_builder *builder)
{
    while (builder->scratch) {
        ibl_scratch_block *block = builder->scratch;
        builder->scratch = block->older;
        ibl_free(builder->context, block);
    }
}

void ibl_scene_free_arena(ibl_context *context, ibl_scene_store *store)
{
    for (const ibl_adopted_block *entry = store->adopted; entry; entry = entry->older)
        ibl_free(context, entry->block);
    while (store->chunk) {
        ibl_arena_chunk *older = store->chunk->older;
        ibl_free(context, store->chunk);
        store->chunk = older;
    }
}
