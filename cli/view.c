#include "commands.h"
#include "meaning.h"

typedef struct settings {
    level_meaning meaning;
    const char *output;
    uint32_t size;
} settings;

static ibl_status make_page(const cli_call *call, const ibl_view_options *options, ibl_buffer *page,
                            ibl_summary *summary)
{
    const char *input = call->operands[0];
    if (!cli_is_sky(input))
        return ibl_view_file(call->context, input, options, page, summary);
    ibl_environment *sky = NULL;
    ibl_status status = cli_open_environment(call, input, &sky);
    if (status == IBL_OK)
        status = ibl_view_environment(call->context, sky, input, options, page, summary);
    ibl_environment_destroy(call->context, sky);
    return status;
}

static cli_exit run(const cli_call *call, void *parsed)
{
    const settings *given = parsed;
    const ibl_container other = ibl_container_of_name(given->output);
    if (other != IBL_CONTAINER_UNKNOWN)
        return cli_error(CLI_USAGE, "%s: view writes an .html page, not a .%s file", given->output,
                         ibl_container_name(other));
    const ibl_view_options options = {call->environment, meaning_of(&given->meaning), given->size};
    ibl_buffer page = {0};
    ibl_summary summary;
    ibl_status status = make_page(call, &options, &page, &summary);
    if (status == IBL_OK) {
        const ibl_file file = {given->output, page.data, page.size};
        status = ibl_write_files(call->context, NULL, &file, 1, cli_inputs(call));
    }
    ibl_buffer_free(call->context, &page);
    if (status == IBL_OK)
        cli_report_replaced(call, call->operands[0], &summary);
    return cli_report(call, status);
}

static const cli_option options[] = {
    CLI_OUTPUT_OPTION(settings, "PAGE.html", "the page to write"),
    {"size", "N", "face size of a source's bake (default 256); a baked file's limit (1024)",
     cli_parse_count, offsetof(settings, size), .min = IBL_MIN_BAKE_SIZE, .max = IBL_MAX_VIEW_SIZE},
    LEVEL_MEANING_OPTIONS,
    {0},
};

const cli_command view_command = {
    .name = "view",
    .summary = "write a page that shows an environment's lighting",
    .usage = "INPUT -o PAGE.html",
    .description =
        "Writes one page that works offline: lit spheres and the sky, each level unfolded, the "
        "harmonics beside the Lambert cube, the split-sum table, a pixel inspector, a histogram "
        "and the energy of each level.\n"
        "A source is baked for the page. A baked file, or a bake's folder, is shown as it is.",
    .examples = {"studio.hdr -o studio.html", "studio.hdr -o studio.html --for babylon --size 512",
                 "environment.env -o page.html"},
    .min_operands = 1,
    .max_operands = 1,
    .shared_options = CLI_ENVIRONMENT_OPTIONS | CLI_SKY_OPTIONS | CLI_THREAD_OPTIONS,
    .options = options,
    .settings_size = sizeof(settings),
    .run = run,
};
