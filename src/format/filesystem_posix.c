#include "format/filesystem.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_DESCRIPTORS "/proc/self/fd"

ibl_path_facts ibl_path_status(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return (ibl_path_facts){.kind = IBL_PATH_MISSING};
    const ibl_path_kind kind = S_ISREG(facts.st_mode)   ? IBL_PATH_FILE
                               : S_ISDIR(facts.st_mode) ? IBL_PATH_FOLDER
                                                        : IBL_PATH_STREAM;
    return (ibl_path_facts){kind, (uint64_t)facts.st_dev, facts.st_ino, facts.st_mode & 0777};
}

ibl_status ibl_list_folder(ibl_context *context, const char *folder,
                           ibl_status (*visit)(void *data, const char *name), void *data)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return ibl_fail(context, IBL_ERROR_IO, "cannot list the folder: %s", strerror(errno));
    ibl_status status = IBL_OK;
    for (const struct dirent *entry; status == IBL_OK && (entry = readdir(listing));)
        status = visit(data, entry->d_name);
    (void)closedir(listing);
    return status;
}

char *ibl_resolve_links(const char *path)
{
    return realpath(path, NULL);
}

bool ibl_may_write(const char *path)
{
    return access(path, W_OK) == 0;
}

bool ibl_make_folder(const char *path)
{
    return mkdir(path, 0777) == 0;
}

void ibl_remove_folder(const char *path)
{
    (void)rmdir(path);
}

void ibl_remove_file(const char *path)
{
    (void)unlink(path);
}

int ibl_open_stream(const char *path)
{
    return open(path, O_WRONLY | O_CLOEXEC);
}

int ibl_create_file(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

int ibl_create_unnamed_file(const char *folder)
{
#ifdef __linux__
    if (access(OWN_DESCRIPTORS, X_OK) == 0)
        return open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
#endif
    (void)folder;
    return -1;
}

bool ibl_name_file(int descriptor, const char *path)
{
    char own[sizeof OWN_DESCRIPTORS + 16];
    (void)snprintf(own, sizeof own, OWN_DESCRIPTORS "/%d", descriptor);
    return linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

void ibl_set_permissions(int descriptor, unsigned permissions)
{
    (void)fchmod(descriptor, (mode_t)permissions);
}

bool ibl_replace_file(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

bool ibl_exchange_files(const char *first, const char *second)
{
#ifdef RENAME_EXCHANGE
    return renameat2(AT_FDCWD, first, AT_FDCWD, second, RENAME_EXCHANGE) == 0;
#else
    (void)first;
    (void)second;
    return false;
#endif
}
