#include "splat/exercise.h"

/* A .splat has no signature, so this also tries whatever else the bytes may be taken for. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise_splats(data, size);
    return 0;
}
