/* Paths, and the few file operations that differ between systems. Failures set errno. */
#ifndef IBL_FORMAT_FILESYSTEM_H
#define IBL_FORMAT_FILESYSTEM_H

#include "base/context.h"

bool ibl_is_separator(char letter);

/* What follows the last separator. */
const char *ibl_path_name(const char *path);

/* From the name's last dot, or the end of the path. */
const char *ibl_path_extension(const char *path);

/* A new string, as printf would write it. NULL if memory runs out. */
char *ibl_print_path(ibl_context *context, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The separator that `folder` needs before a name: "/" or "". */
const char *ibl_path_joint(const char *folder);

typedef enum ibl_path_kind {
    IBL_PATH_MISSING,
    IBL_PATH_FILE,
    IBL_PATH_FOLDER,
    IBL_PATH_STREAM /* a pipe or a device */
} ibl_path_kind;

/* Of whatever a link leads to. */
typedef struct ibl_path_facts {
    ibl_path_kind kind;
    uint64_t device, number; /* together they tell a file, under any name */
    unsigned permissions;
} ibl_path_facts;

ibl_path_facts ibl_path_status(const char *path);

/* Calls `visit` with each name in a folder, until it fails. */
ibl_status ibl_list_folder(ibl_context *context, const char *folder,
                           ibl_status (*visit)(void *data, const char *name), void *data);

/* The path with its links followed, or NULL. Release with free(). */
char *ibl_resolve_links(const char *path);

bool ibl_may_write(const char *path);
bool ibl_make_folder(const char *path);
void ibl_remove_folder(const char *path);
void ibl_remove_file(const char *path);

/* These give a descriptor to write to, or -1. */
int ibl_open_stream(const char *path);
int ibl_create_file(const char *path); /* which must not exist */
/* A file with no name yet, which vanishes if the process dies. Not every system has them. */
int ibl_create_unnamed_file(const char *folder);

bool ibl_name_file(int descriptor, const char *path);
void ibl_set_permissions(int descriptor, unsigned permissions);

/* Both are atomic. Not every system can exchange. */
bool ibl_replace_file(const char *from, const char *to);
bool ibl_exchange_files(const char *first, const char *second);

#endif
