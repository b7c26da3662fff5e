#include "splat/exercise.h"

#include <string.h>

/* A .splat has no signature, so this takes all but what would start iblkit-usd. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!memmem(data, size, "usd", 3) && !memmem(data, size, "USD", 3))
        exercise_splats(data, size);
    return 0;
}
