/* write_captures COUNT DEGREE FOLDER [NAME...] writes a made-up capture in each named format, or in
 * all of them. */
#include "splat/capture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc < 4) {
        (void)fputs("usage: write_captures COUNT DEGREE FOLDER [NAME...]\n", stderr);
        return 2;
    }
    const capture source =
        make_capture((uint32_t)strtoul(argv[1], NULL, 10), (uint32_t)strtoul(argv[2], NULL, 10));
    for (splat_format format = 0; format < FORMAT_COUNT; format++) {
        bool wanted = argc == 4;
        for (int i = 4; i < argc; i++)
            wanted |= strcmp(argv[i], format_file_names[format]) == 0;
        if (wanted)
            (void)write_capture(&source, format, argv[3]);
    }
    free(source.splats);
    return 0;
}
