#include "input_list.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Takes `path`, which is NULL after a lack of memory. */
static bool add_input(input_list *list, char *path)
{
    char **paths = path ? realloc(list->paths, (list->count + 1) * sizeof *paths) : NULL;
    if (!paths) {
        free(path);
        return false;
    }
    list->paths = paths;
    list->paths[list->count++] = path;
    return true;
}

void free_inputs(input_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->paths[i]);
    free(list->paths);
}

/* An image's name counts too, so that a damaged one is reported rather than passed over. Of six
 * faces, the first stands for all. */
static bool is_input(ibl_context *context, const char *path, input_list *list)
{
    ibl_container container = ibl_container_of_file(context, path);
    if (!container && !is_folder(path))
        container = ibl_container_of_name(path);
    ibl_file_facts facts;
    if (!container || container == IBL_CONTAINER_GLB)
        return false;
    if (ibl_file_inspect(context, path, &facts) != IBL_OK)
        return true;
    list->environment_count += facts.face == 0 && facts.layout != IBL_LAYOUT_FLAT;
    return facts.face == 0;
}

/* False, with errno set, after a failure. */
static bool list_folder(ibl_context *context, const char *folder, input_list *list)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        return false;
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    bool has_memory = true;
    for (int i = 0; i < count; free(entries[i++])) {
        char *path = cli_format("%s%s%s", folder, slash, entries[i]->d_name);
        if (path && !is_input(context, path, list))
            free(path);
        else
            has_memory &= add_input(list, path);
    }
    free(entries);
    errno = ENOMEM;
    return has_memory;
}

/* Six faces make a folder one input, unless it holds another environment. */
bool is_folder_of_inputs(const cli_call *call, const char *path)
{
    ibl_file_facts facts;
    if (cli_is_sky(path) || !is_folder(path))
        return false;
    if (ibl_file_inspect(call->context, path, &facts) != IBL_OK)
        return true;
    input_list list = {0};
    const bool holds_more = list_folder(call->context, path, &list) && list.environment_count > 1;
    free_inputs(&list);
    return holds_more;
}

cli_exit add_operand(const cli_call *call, input_list *list, const char *operand)
{
    if (!is_folder_of_inputs(call, operand))
        return add_input(list, strdup(operand)) ? CLI_OK : cli_out_of_memory();
    const size_t before = list->count;
    if (!list_folder(call->context, operand, list))
        return cli_error(CLI_FAILED, "%s: %s", operand, strerror(errno));
    return list->count > before ? CLI_OK : cli_error(CLI_FAILED, "%s: holds no images", operand);
}
