#include "input_guard.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct file_identity {
    dev_t device;
    ino_t number;
} file_identity;

static int compare_identities(const void *left, const void *right)
{
    const file_identity *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

bool open_input_guard(const input_list *list, input_guard *guard)
{
    *guard = (input_guard){.all = {(const char *const *)list->paths, list->count},
                           .identities = calloc(list->count, sizeof *guard->identities)};
    if (!guard->identities)
        return false;
    for (size_t i = 0; i < list->count; i++) {
        struct stat status;
        if (stat(list->paths[i], &status) == 0)
            guard->identities[guard->identity_count++] =
                (file_identity){status.st_dev, status.st_ino};
    }
    qsort(guard->identities, guard->identity_count, sizeof *guard->identities, compare_identities);
    return true;
}

void close_input_guard(input_guard *guard)
{
    free(guard->identities);
}

/* A link may lead to a cube's face that no operand names. A bake writes nothing under a face's
 * name, so it reaches one in no other way. */
static bool may_be_input(const input_guard *guard, DIR *listing, const char *name)
{
    struct stat status;
    return fstatat(dirfd(listing), name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
           S_ISLNK(status.st_mode) ||
           bsearch(&(file_identity){status.st_dev, status.st_ino}, guard->identities,
                   guard->identity_count, sizeof *guard->identities, compare_identities);
}

ibl_inputs inputs_at_risk(const input_guard *guard, const char *folder)
{
    /* A folder that is yet to be made costs nothing: with no older file, no input is looked up. */
    DIR *listing = opendir(folder);
    if (!listing)
        return guard->all;
    const struct dirent *entry;
    do {
        errno = 0;
        entry = readdir(listing);
    } while (entry && !may_be_input(guard, listing, entry->d_name));
    const bool is_safe = !entry && errno == 0;
    (void)closedir(listing);
    return is_safe ? (ibl_inputs){0} : guard->all;
}
