#include "base/bytes.h"
#include "fuzz/fuzz.h"
#include "scene/exercise.h"

#include <stdlib.h>

#define GLB_HEAD 20 /* the header, and that of the JSON chunk */

/* So that a mutation may change the length of the JSON. */
static void mend_lengths(uint8_t *glb, size_t size)
{
    const uint8_t *binary = memmem(glb + GLB_HEAD + 4, size - GLB_HEAD - 4, "BIN", 4);
    if (!binary)
        return;
    const size_t text_size = (size_t)(binary - glb) - 4 - GLB_HEAD;
    (void)ibl_put_u32(ibl_put_u32(glb + 8, (uint32_t)size), (uint32_t)text_size);
    (void)ibl_put_u32(glb + GLB_HEAD + text_size, (uint32_t)(size - text_size - GLB_HEAD - 8));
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
