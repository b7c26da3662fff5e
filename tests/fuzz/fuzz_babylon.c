#include "fuzz/fuzz.h"
#include "scene/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0 || *data != '{')
        return 0;
    ibl_context *context = fuzz_context();
    fuzz_check_status(context, exercise_scene(context, data, size, NULL));
    ibl_context_destroy(context);
    return 0;
}
