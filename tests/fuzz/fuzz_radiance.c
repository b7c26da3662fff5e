/* The reader, and the index that many threads make, in stretches short enough for these inputs. */
#include "base/kernel.h"
#include "format/radiance_index.h"
#include "format/radiance_scanline.h"
#include "fuzz/fuzz.h"

#include <stdlib.h>

/* Whatever it finds must be what measuring the scanlines in turn finds. */
static void check_index(ibl_context *context, const ibl_input *input,
                        const ibl_radiance_order *order)
{
    uint64_t *starts = ibl_alloc(context, order->scanline_count + 1, sizeof *starts);
    uint32_t measured = 0;
    starts[0] = order->start;
    const size_t stretch = (size_t)input->size / 32 + 1 + input->size % 16;
    fuzz_check_status(context,
                      ibl_index_scanlines(context, input, order, stretch, starts, &measured));
    for (uint32_t i = 0; i < measured; i++) {
        const uint32_t length = order->scanline_length;
        const size_t left = (size_t)IBL_MIN(input->size - starts[i], ibl_longest_scanline(length));
        if (IBL_DISPATCH(context, ibl_unpack_scanline)(input->bytes + starts[i], left, length,
                                                       NULL) !=
            (ptrdiff_t)(starts[i + 1] - starts[i]))
            abort();
    }
    ibl_free(context, starts);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ibl_context *context = fuzz_context_of(4);
    const ibl_input input = ibl_input_borrow(data, size);
    ibl_radiance_order order = {0};
    if (ibl_is_radiance(data, size) &&
        ibl_read_radiance_header(context, &input, &(ibl_radiance_header){0}, &order) == IBL_OK)
        check_index(context, &input, &order);
    ibl_context_destroy(context);
    return fuzz_image_file(data, size, "#?");
}
