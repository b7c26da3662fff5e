#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#include <io.h>
#include <windows.h>
#endif

#define LARGEST_READ ((size_t)1 << 30)
#define LARGEST_PIPE ((uint64_t)4 << 30)
#define PIPE_STEP ((size_t)1 << 20)

static int open_for_reading(const char *path)
{
#ifdef _WIN32
    wchar_t wide[32768];
    errno = ENAMETOOLONG;
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, IBL_COUNT(wide)))
        return -1;
    return _wopen(wide, _O_RDONLY | _O_BINARY | _O_NOINHERIT);
#else
    return open(path, O_RDONLY | O_CLOEXEC);
#endif
}

static ssize_t read_at(int descriptor, void *destination, size_t size, uint64_t offset)
{
#ifdef _WIN32
    OVERLAPPED position = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    DWORD got = 0;
    errno = EIO;
    return ReadFile((HANDLE)_get_osfhandle(descriptor), destination, (DWORD)size, &got, &position)
               ? (ssize_t)got
               : -1;
#else
    return pread(descriptor, destination, size, (off_t)offset);
#endif
}

static ibl_status system_failure(ibl_context *context, const char *action)
{
    return ibl_fail(context, IBL_ERROR_IO, "cannot %s: %s", action, strerror(errno));
}

static ibl_status read_pipe(ibl_context *context, ibl_input *input)
{
    size_t capacity = 0;
    while (input->size < LARGEST_PIPE) {
        uint8_t *bytes =
            ibl_grow(context, input->owned, &capacity, (size_t)input->size + PIPE_STEP, 1);
        if (!bytes)
            return IBL_ERROR_MEMORY;
        input->bytes = input->owned = bytes;
        const ssize_t got = read(input->descriptor, bytes + input->size, PIPE_STEP);
        if (got == 0)
            return IBL_OK;
        if (got < 0 && errno != EINTR)
            return system_failure(context, "read");
        input->size += (uint64_t)IBL_MAX(got, 0);
    }
    return ibl_fail(context, IBL_ERROR_LIMIT, "more than 4 GiB came through a pipe; use a file");
}

ibl_status ibl_input_open(ibl_context *context, const char *path, ibl_input *input)
{
    *input = (ibl_input){.descriptor = open_for_reading(path)};
    struct stat facts;
    ibl_status status = IBL_OK;
    if (input->descriptor < 0 || fstat(input->descriptor, &facts) != 0)
        status = system_failure(context, "open");
    else if (S_ISREG(facts.st_mode))
        input->size = (uint64_t)facts.st_size;
    else if (S_ISFIFO(facts.st_mode))
        status = read_pipe(context, input);
    else
        status = ibl_fail(context, IBL_ERROR_IO, "is a %s, not a file",
                          S_ISDIR(facts.st_mode) ? "folder" : "device");
    if (status != IBL_OK)
        ibl_input_close(context, input);
    return status;
}

ibl_input ibl_input_borrow(const void *bytes, size_t size)
{
    return (ibl_input){.bytes = bytes, .size = size, .descriptor = -1};
}

ibl_status ibl_input_read(ibl_context *context, const ibl_input *input, uint64_t offset,
                          size_t size, void *destination)
{
    if (offset > input->size || size > input->size - offset)
        return ibl_fail(context, IBL_ERROR_MALFORMED, "the file is truncated");
    if (input->bytes) {
        memcpy(destination, input->bytes + offset, size);
        return IBL_OK;
    }
    for (size_t done = 0; done < size;) {
        const ssize_t got = read_at(input->descriptor, (uint8_t *)destination + done,
                                    IBL_MIN(size - done, LARGEST_READ), offset + done);
        if (got == 0)
            return ibl_fail(context, IBL_ERROR_IO, "the file shrank while it was being read");
        if (got < 0 && errno != EINTR)
            return system_failure(context, "read");
        done += (size_t)IBL_MAX(got, 0);
    }
    return IBL_OK;
}

ibl_status ibl_input_load(ibl_context *context, ibl_input *input)
{
    if (input->bytes)
        return IBL_OK;
    const size_t size = (size_t)IBL_MIN(input->size, SIZE_MAX);
    void *bytes = ibl_alloc(context, size, 1);
    if (!bytes)
        return IBL_ERROR_MEMORY;
    const ibl_status status = ibl_input_read(context, input, 0, size, bytes);
    if (status == IBL_OK)
        input->bytes = input->owned = bytes;
    else
        ibl_free(context, bytes);
    return status;
}

void ibl_input_close(ibl_context *context, ibl_input *input)
{
    if (input->descriptor >= 0)
        (void)close(input->descriptor);
    ibl_free(context, input->owned);
    *input = ibl_input_borrow(NULL, 0);
}
