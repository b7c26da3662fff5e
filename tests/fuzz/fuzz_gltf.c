#include "base/bytes.h"
#include "fuzz/fuzz.h"
#include "scene/exercise.h"

#include <stdlib.h>

#define GLB_HEAD 20 /* the header, and that of the JSON chunk */

/* Where a GLB's binary chunk has its header, or else `size`. */
static size_t find_text_end(const uint8_t *data, size_t size)
{
    const uint8_t *type =
        size > GLB_HEAD + 4 ? memmem(data + GLB_HEAD + 4, size - GLB_HEAD - 4, "BIN", 4) : NULL;
    return type ? (size_t)(type - data) - 4 : size;
}

/* Most changes to text only break the JSON, so two in three change a number or the binary data. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    const size_t text_end = find_text_end(data, size), binary = text_end + 8;
    const int choice = rand_r(&seed) % 3;
    if (choice == 0 && size)
        return fuzz_replace_number(data, size, most, text_end, &seed);
    if (choice == 2 || binary >= size)
        return LLVMFuzzerMutate(data, size, most);
    (void)LLVMFuzzerMutate(data + binary, size - binary, size - binary);
    return size;
}

/* So that a mutation may change the length of the JSON. */
static void mend_lengths(uint8_t *glb, size_t size)
{
    const size_t text_end = find_text_end(glb, size);
    if (text_end == size)
        return;
    (void)ibl_put_u32(ibl_put_u32(glb + 8, (uint32_t)size), (uint32_t)(text_end - GLB_HEAD));
    (void)ibl_put_u32(glb + text_end, (uint32_t)(size - text_end - 8));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < GLB_HEAD + 8 || (*data != '{' && memcmp(data, "glTF", 4) != 0))
        return 0;
    uint8_t *copy = memcpy(malloc(size), data, size);
    if (*data != '{' && data[size - 1] != 0xFF) /* that last byte leaves them to be refused */
        mend_lengths(copy, size);
    ibl_context *context = fuzz_context();
    fuzz_check_status(context, exercise_scene(context, copy, size, NULL));
    ibl_context_destroy(context);
    free(copy);
    return 0;
}
