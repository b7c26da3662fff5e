#include "support/seeds.h"

#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define LARGEST_SEED 65536

void save_seed(const char *target, const void *bytes, size_t size)
{
    const char *folder = getenv("IBLKIT_SEEDS");
    if (!folder || size > LARGEST_SEED)
        return;
    uint32_t hash = 2166136261;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 16777619;
    char path[TEST_PATH_SIZE];
    (void)mkdir(folder, 0777);
    (void)snprintf(path, sizeof path, "%s/%s", folder, target);
    (void)mkdir(path, 0777);
    (void)snprintf(path, sizeof path, "%s/%s/%08x", folder, target, hash);
    write_file(path, bytes, size);
}
