#include "splat/exercise.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size >= 6 && memmem(data, 6, "ply", 3))
        exercise_splats(data, size);
    return 0;
}
