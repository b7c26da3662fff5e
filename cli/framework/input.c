#include "cli.h"

ibl_status cli_open_environment(const cli_call *call, const char *input,
                                ibl_environment **environment)
{
    return ibl_environment_open(call->context, input, &call->environment, environment);
}

ibl_inputs cli_inputs(const cli_call *call)
{
    return (ibl_inputs){call->operands, call->operand_count};
}
