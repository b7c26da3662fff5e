#include "format/filesystem.h"

#include <direct.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <string.h>
#include <sys/stat.h>
#include <windows.h>

#define LONGEST_PATH 4096

typedef struct wide_path {
    wchar_t text[LONGEST_PATH];
} wide_path;

/* Empty, which names nothing, if it is too long. */
static wide_path widen(const char *path)
{
    wide_path wide;
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, wide.text, LONGEST_PATH))
        wide.text[0] = 0;
    return wide;
}

ibl_path_facts ibl_path_status(const char *path)
{
    const HANDLE file =
        CreateFileW(widen(path).text, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                    NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return (ibl_path_facts){.kind = IBL_PATH_MISSING};
    BY_HANDLE_FILE_INFORMATION facts = {0};
    const bool on_disk =
        GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &facts);
    CloseHandle(file);
    const bool is_folder = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    return (ibl_path_facts){.kind = is_folder ? IBL_PATH_FOLDER
                                    : on_disk ? IBL_PATH_FILE
                                              : IBL_PATH_STREAM,
                            .device = facts.dwVolumeSerialNumber,
                            .number = (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow};
}

ibl_status ibl_list_folder(ibl_context *context, const char *folder,
                           ibl_status (*visit)(void *data, const char *name), void *data)
{
    _WDIR *listing = _wopendir(widen(folder).text);
    if (!listing)
        return ibl_fail(context, IBL_ERROR_IO, "cannot list the folder: %s", strerror(errno));
    ibl_status status = IBL_OK;
    char name[3 * MAX_PATH];
    for (const struct _wdirent *entry; status == IBL_OK && (entry = _wreaddir(listing));)
        if (WideCharToMultiByte(CP_UTF8, 0, entry->d_name, -1, name, sizeof name, NULL, NULL))
            status = visit(data, name);
    (void)_wclosedir(listing);
    return status;
}

char *ibl_resolve_links(const char *path)
{
    (void)path;
    return NULL;
}

bool ibl_may_write(const char *path)
{
    return _waccess(widen(path).text, W_OK) == 0;
}

bool ibl_make_folder(const char *path)
{
    return _wmkdir(widen(path).text) == 0;
}

void ibl_remove_folder(const char *path)
{
    (void)RemoveDirectoryW(widen(path).text);
}

void ibl_remove_file(const char *path)
{
    (void)DeleteFileW(widen(path).text);
}

int ibl_open_stream(const char *path)
{
    return _wopen(widen(path).text, _O_WRONLY | _O_BINARY | _O_NOINHERIT);
}

int ibl_create_file(const char *path)
{
    return _wopen(widen(path).text, _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY | _O_NOINHERIT,
                  _S_IREAD | _S_IWRITE);
}

int ibl_create_unnamed_file(const char *folder)
{
    (void)folder;
    return -1;
}

bool ibl_name_file(int descriptor, const char *path)
{
    (void)descriptor;
    (void)path;
    return false;
}

/* A new file takes its folder's access list. */
void ibl_set_permissions(int descriptor, unsigned permissions)
{
    (void)descriptor;
    (void)permissions;
}

bool ibl_replace_file(const char *from, const char *to)
{
    errno = EACCES;
    return MoveFileExW(widen(from).text, widen(to).text, MOVEFILE_REPLACE_EXISTING);
}

bool ibl_exchange_files(const char *first, const char *second)
{
    (void)first;
    (void)second;
    return false;
}
