#include "cli.h"

ibl_status cli_open_environment(const cli_call *call, const char *input,
                                ibl_environment **environment)
{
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
    return (ibl_inputs){call->operands, call->operand_count};
}
