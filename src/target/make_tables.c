/* Run by the build: prints ibl_prebuilt_tables as C, so that a bake spends no time on them. */
#include "target/tables.h"

#include <stdio.h>

#define BYTES_PER_LINE 32

static ibl_status print_table(ibl_context *context, const ibl_output *output)
{
    ibl_buffer bytes;
    IBL_TRY(ibl_encode_table(context, output, &bytes));
    printf("{\"%s\", \"", output->name);
    for (size_t i = 0; i < bytes.size; i++)
        printf("%s\\x%02x", i % BYTES_PER_LINE ? "" : "\"\n\"", bytes.data[i]);
    printf("\", %zu},\n", bytes.size);
    ibl_buffer_free(context, &bytes);
    return IBL_OK;
}

static ibl_status print_tables(ibl_context *context)
{
    printf("#include \"target/tables.h\"\nconst ibl_file ibl_prebuilt_tables[] = {\n");
    for (unsigned i = 0; i < IBL_TARGET_COUNT; i++)
        for (const ibl_output *output = ibl_target_rows[i].outputs; output->name; output++)
            if (output->kind == IBL_OUTPUT_TABLE)
                IBL_TRY(print_table(context, output));
    printf("{0}};\n");
    return IBL_OK;
}

int main(void)
{
    /* The baseline gives the same bytes on every machine that builds for one architecture. */
    ibl_context *context;
    if (ibl_context_create(&(ibl_context_options){.simd = IBL_SIMD_BASELINE}, &context) != IBL_OK)
        return 1;
    const ibl_status status = print_tables(context);
    if (status != IBL_OK)
        (void)fprintf(stderr, "%s\n", ibl_context_message(context));
    ibl_context_destroy(context);
    return status != IBL_OK || fflush(stdout) != 0;
}
