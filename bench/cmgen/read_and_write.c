/* read_and_write INPUT OUTPUT BYTES is the least that any baker must do: start, read its input, and
 * write as many bytes as its files hold. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static char block[1 << 16];
    FILE *input = argc == 4 ? fopen(argv[1], "rb") : NULL;
    if (!input)
        return 1;
    while (fread(block, sizeof block, 1, input) == 1)
        continue;
    FILE *output = fclose(input) == 0 ? fopen(argv[2], "wb") : NULL;
    if (!output)
        return 1;
    size_t left = strtoull(argv[3], NULL, 10), written = 1;
    for (; left > 0 && written > 0; left -= written)
        written = fwrite(block, 1, left < sizeof block ? left : sizeof block, output);
    return fclose(output) != 0 || left > 0;
}
