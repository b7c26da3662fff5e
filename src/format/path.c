#include "format/filesystem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#define SEPARATORS "/\\:"
#else
#define SEPARATORS "/"
#endif

bool ibl_is_separator(char letter)
{
    return letter && strchr(SEPARATORS, letter);
}

const char *ibl_path_name(const char *path)
{
    for (const char *separator; (separator = strpbrk(path, SEPARATORS));)
        path = separator + 1;
    return path;
}

const char *ibl_path_extension(const char *path)
{
    const char *dot = strrchr(ibl_path_name(path), '.');
    return dot ? dot : path + strlen(path);
}

const char *ibl_path_joint(const char *folder)
{
    return *ibl_path_name(folder) ? "/" : "";
}

char *ibl_print_path(ibl_context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *path = ibl_alloc(context, size, 1);
    va_start(arguments, format);
    if (path)
        (void)vsnprintf(path, size, format, arguments);
    va_end(arguments);
    return path;
}
