#include "fuzz/fuzz.h"
#include "scene/basis/basis.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ibl_context *context = fuzz_context();
    ibl_ktx2 ktx;
    ibl_picture picture = {0};
    if (ibl_ktx2_parse(context, (ibl_span){data, size}, &ktx) == IBL_OK && ibl_is_basis(&ktx))
        fuzz_check_status(context, ibl_basis_decode(context, &ktx, &picture));
    ibl_free(context, picture.pixels);
    ibl_context_destroy(context);
    return 0;
}
