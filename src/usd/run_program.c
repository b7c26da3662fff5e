/* Finds iblkit-usd, runs it with no shell, and outlives its crash or its hang. */
#include "usd/usd.h"

#include "usd/stream_format.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM "iblkit-usd"
#define DEFAULT_PATIENCE_SECONDS 120
#define LARGEST_OUTPUT ((uint64_t)8 << 30)
#define READ_SIZE ((size_t)1 << 16)

static ibl_status system_failure(ibl_context *context, const char *action, int error)
{
    return ibl_fail(context, IBL_ERROR_IO, "cannot %s: %s", action, strerror(error));
}

/* IBLKIT_USD, or else the one beside the running program, or else the one on the PATH. */
static const char *find_program(char beside[PATH_MAX])
{
    const char *chosen = getenv("IBLKIT_USD");
    if (chosen && *chosen)
        return chosen;
    memset(beside, 0, PATH_MAX);
    if (readlink("/proc/self/exe", beside, PATH_MAX - sizeof PROGRAM) <= 0)
        return PROGRAM;
    memcpy(strrchr(beside, '/') + 1, PROGRAM, sizeof PROGRAM);
    return access(beside, X_OK) == 0 ? beside : PROGRAM;
}

static int patience_seconds(void)
{
    const char *text = getenv("IBLKIT_USD_TIMEOUT");
    const long seconds = text ? strtol(text, NULL, 10) : 0;
    return seconds > 0 ? (int)IBL_MIN(seconds, INT_MAX / 1000) : DEFAULT_PATIENCE_SECONDS;
}

static ibl_status start(const ibl_scene_builder *builder, const char *extension, int stage,
                        int output, pid_t *child)
{
    char beside[PATH_MAX], path_in_folder[PATH_MAX] = "";
    if (builder->folder)
        (void)snprintf(path_in_folder, sizeof path_in_folder, "%s/(memory)", builder->folder);
    const char *root = builder->options.root;
    const char *arguments[] = {find_program(beside), builder->path ? builder->path : path_in_folder,
                               extension,
                               !root   ? ""
                               : *root ? root
                                       : ".",
                               NULL};
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return system_failure(builder->context, "start " PROGRAM, error);
    const bool redirected =
        !posix_spawn_file_actions_adddup2(&actions, stage, STDIN_FILENO) &&
        !posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) &&
        !posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    error = redirected
                ? posix_spawnp(child, arguments[0], &actions, NULL, (char **)arguments, environ)
                : ENOMEM;
    (void)posix_spawn_file_actions_destroy(&actions);
    if (error == ENOENT)
        return ibl_fail(builder->context, IBL_ERROR_UNSUPPORTED,
                        "USD needs the program %s, which is not here; build it with `make usd`",
                        arguments[0]);
    return error ? system_failure(builder->context, "start " PROGRAM, error) : IBL_OK;
}

/* Once memory has run out it only counts, to tell whether the stage is over the limit anyway. */
static ibl_status collect(ibl_context *context, int descriptor, ibl_buffer *output)
{
    const int patience = patience_seconds();
    bool keeps = true;
    for (size_t capacity = 0; output->size < LARGEST_OUTPUT;) {
        uint8_t *grown =
            keeps ? ibl_grow(context, output->data, &capacity, output->size + READ_SIZE, 1) : NULL;
        keeps = grown != NULL;
        if (keeps)
            output->data = grown;
        if (!output->data)
            return IBL_ERROR_MEMORY;
        const int ready = poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, patience * 1000);
        if (ready == 0)
            return ibl_fail(context, IBL_ERROR_LIMIT,
                            PROGRAM " gave nothing for %d s, and was stopped; set "
                                    "IBLKIT_USD_TIMEOUT to wait longer",
                            patience);
        uint8_t *room = output->data + (keeps ? output->size : 0);
        const ssize_t got = ready < 0 ? -1 : read(descriptor, room, READ_SIZE);
        if (got == 0)
            return keeps ? IBL_OK : IBL_ERROR_MEMORY;
        if (got < 0 && errno != EINTR)
            return system_failure(context, "read from " PROGRAM, errno);
        output->size += (size_t)IBL_MAX(got, 0);
    }
    return ibl_fail(context, IBL_ERROR_LIMIT, "the stage is over the limit of 8 GiB");
}

/* Once its output has ended it has nothing left to do, and a signal cannot change how it ended. */
static ibl_status finish(ibl_context *context, pid_t child, ibl_status status)
{
    int ending = 0;
    if (waitpid(child, &ending, WNOHANG) == 0) {
        (void)kill(child, SIGKILL);
        while (waitpid(child, &ending, 0) < 0 && errno == EINTR) {
        }
    }
    IBL_TRY(status);
    if (WIFSIGNALED(ending) && WTERMSIG(ending) != SIGKILL)
        return ibl_fail(
            context, IBL_ERROR_MALFORMED,
            "OpenUSD crashed on this file (signal %d): it is damaged, or too large for the memory",
            WTERMSIG(ending));
    if (WIFEXITED(ending) && WEXITSTATUS(ending) == IBL_USD_EXIT_OUT_OF_MEMORY)
        return ibl_fail(
            context, IBL_ERROR_LIMIT,
            "OpenUSD ran out of memory: the stage is too large, or the file is damaged");
    if (WIFEXITED(ending) && WEXITSTATUS(ending))
        return ibl_fail(context, IBL_ERROR_IO,
                        PROGRAM " failed with status %d; rebuild it with `make usd`",
                        WEXITSTATUS(ending));
    return IBL_OK;
}

static ibl_status run(const ibl_scene_builder *builder, const char *extension, int stage,
                      ibl_buffer *output)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return system_failure(builder->context, "start " PROGRAM, errno);
    pid_t child = 0;
    ibl_status status = start(builder, extension, stage, ends[1], &child);
    (void)close(ends[1]);
    if (status == IBL_OK)
        status = finish(builder->context, child, collect(builder->context, ends[0], output));
    (void)close(ends[0]);
    return status;
}

ibl_status ibl_usd_run_program(const ibl_scene_builder *builder, const char *extension,
                               ibl_buffer *output)
{
    const ibl_input *input = builder->input;
    if (!input->bytes)
        return run(builder, extension, input->descriptor, output);
    /* OpenUSD maps what it reads, so bytes in memory go through a nameless file. */
    FILE *copy = tmpfile();
    const bool copied = copy && fwrite(input->bytes, (size_t)input->size, 1, copy) && !fflush(copy);
    const ibl_status status =
        copied ? run(builder, extension, fileno(copy), output)
               : system_failure(builder->context, "write a temporary file", errno);
    if (copy)
        (void)fclose(copy);
    return status;
}
