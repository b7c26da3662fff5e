#include "support/command.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define LINE_SIZE 8192

pid_t start_shell(const fixture *f, const char *line)
{
    require(getenv("IBLKIT_COMMAND"), "set IBLKIT_COMMAND to the command's full path");
    (void)fflush(NULL);
    const pid_t process = fork();
    require(process >= 0, "cannot fork");
    if (process > 0)
        return process;
    (void)signal(SIGINT, SIG_DFL); /* tests that run in the background inherit it ignored */
    if (chdir(f->folder) == 0 && freopen(".out", "w", stdout) && freopen(".err", "w", stderr))
        execl("/bin/sh", "sh", "-c", line, (char *)NULL);
    _exit(127);
}

static void take_text(const fixture *f, const char *name, char *text, size_t room)
{
    const test_path path = scratch_path(f, name);
    size_t size;
    char *whole = (char *)read_file(path.text, &size);
    (void)snprintf(text, room, "%s", whole);
    free(whole);
    unlink(path.text);
}

command_result finish_shell(const fixture *f, pid_t process)
{
    int status;
    struct rusage usage;
    require(wait4(process, &status, 0, &usage) == process, "cannot wait for the command");
    command_result result = {
        .exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .peak_kilobytes = usage.ru_maxrss,
    };
    take_text(f, ".out", result.out, sizeof result.out);
    take_text(f, ".err", result.err, sizeof result.err);
    return result;
}

static command_result run_line(const fixture *f, const char *start, const char *format,
                               va_list values)
{
    char line[LINE_SIZE];
    const int used = snprintf(line, sizeof line, "%s", start);
    (void)vsnprintf(line + used, sizeof line - (size_t)used, format, values);
    return finish_shell(f, start_shell(f, line));
}

command_result run_iblkit(const fixture *f, const char *arguments, ...)
{
    va_list values;
    va_start(values, arguments);
    const command_result result = run_line(f, "exec \"$IBLKIT_COMMAND\" ", arguments, values);
    va_end(values);
    return result;
}

command_result run_shell(const fixture *f, const char *line, ...)
{
    va_list values;
    va_start(values, line);
    const command_result result = run_line(f, "", line, values);
    va_end(values);
    return result;
}

void check_exit(const char *file, int line, command_result result, int code, const char *words)
{
    const char *line_end = strchr(result.err, '\n');
    if (result.exit_code != code)
        fail_test(file, line, "exit code %d, not %d: %s%s", result.exit_code, code, result.err,
                  result.out);
    if (words && (!strstr(result.err, words) || !line_end || line_end[1]))
        fail_test(file, line, "expected one line with \"%s\", got: %s", words, result.err);
}
