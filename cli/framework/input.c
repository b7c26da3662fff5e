#include "cli.h"

#include <string.h>

bool cli_is_sky(const char *input)
{
    return strcmp(input, "sky") == 0;
}

ibl_status cli_open_environment(const cli_call *call, const char *input,
                                ibl_environment **environment)
{
    ibl_file_facts facts;
    if (cli_is_sky(input) && ibl_file_inspect(call->context, input, &facts) == IBL_OK)
        cli_note(call, "sky is the procedural sky; write ./sky for the images of that name here");
    if (cli_is_sky(input))
        return ibl_environment_from_sky(call->context, &call->sky.model, call->sky.size,
                                        &call->environment, environment);
    return ibl_environment_open(call->context, input, &call->environment, environment);
}

ibl_status cli_summarize(const cli_call *call, const char *input, ibl_summary *summary)
{
    ibl_environment *environment = NULL;
    ibl_status status = cli_open_environment(call, input, &environment);
    if (status == IBL_OK)
        status = ibl_environment_summarize(call->context, environment, summary);
    ibl_environment_destroy(call->context, environment);
    return status;
}

ibl_inputs cli_inputs(const cli_call *call)
{
    if (call->operand_count == 1 && cli_is_sky(call->operands[0]))
        return (ibl_inputs){0};
    return (ibl_inputs){call->operands, call->operand_count};
}
