#include "fuzz/fuzz.h"
#include "scene/exercise.h"
#include "usd/stream_format.h"

#include <string.h>

/* The output of iblkit-usd, which the library also takes as a file. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < IBL_USD_SIGNATURE_SIZE ||
        memcmp(data, IBL_USD_SIGNATURE, IBL_USD_SIGNATURE_SIZE) != 0)
        return 0;
    ibl_context *context = fuzz_context();
    fuzz_check_status(context, exercise_scene(context, data, size, NULL));
    ibl_context_destroy(context);
    return 0;
}
