/* A probe job's manifest.json, whose items are also what each probe.json holds. */
#include "fuzz/fuzz.h"
#include "iblkit/probe.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    return fuzz_mutate_json(data, size, most, seed);
}

static ibl_status open_bytes(ibl_context *context, const uint8_t *data, size_t size,
                             ibl_probe_set *set)
{
    FILE *file = tmpfile();
    if (!file || fwrite(data, 1, size, file) != size || fflush(file) != 0)
        abort();
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    const ibl_status status = ibl_probe_set_open(context, path, set);
    (void)fclose(file);
    return status;
}

static void check_blend(const ibl_probe_set *set, const float point[3])
{
    const ibl_probe_blend blend = ibl_blend_probes(set, point);
    float total = 0;
    for (uint32_t i = 0; i < blend.count; i++) {
        if (blend.indices[i] >= set->count || set->probes[blend.indices[i]].inside)
            abort();
        total += blend.weights[i];
    }
    if (blend.count && !(fabsf(total - 1) < 1e-5f))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ibl_context *context = fuzz_context();
    ibl_probe_set set;
    fuzz_check_status(context, open_bytes(context, data, size, &set));
    check_blend(&set, (const float[]){1, 2, 3});
    if (set.count)
        check_blend(&set, set.probes[0].position);
    ibl_probe_set_free(context, &set);
    ibl_context_destroy(context);
    return 0;
}
