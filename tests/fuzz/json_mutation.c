#include "base/bytes.h"
#include "fuzz/fuzz.h"

#include <ctype.h>
#include <stdlib.h>

size_t fuzz_replace_number(uint8_t *data, size_t size, size_t most, size_t text_end, unsigned *seed)
{
    static const char *const numbers[] = {"0",    "1",    "2",     "3",         "4",    "5",
                                          "6",    "7",    "8",     "12",        "16",   "5120",
                                          "5121", "5122", "5123",  "5125",      "5126", "65536",
                                          "-1",   "3e38", "1e-40", "4294967295"};
    size_t start = (size_t)rand_r(seed) % text_end;
    while (start < text_end && !(start && isdigit(data[start]) && strchr(":[, ", data[start - 1])))
        start++;
    size_t end = start;
    while (end < text_end && (isdigit(data[end]) || data[end] == '.'))
        end++;
    const char *number = numbers[(size_t)rand_r(seed) % (sizeof numbers / sizeof *numbers)];
    const size_t length = strlen(number);
    if (start == end || size + length > most)
        return LLVMFuzzerMutate(data, size, most);
    memmove(data + start + length, data + end, size - end);
    (void)ibl_put_bytes(data + start, number, length);
    return size + length - (end - start);
}

size_t fuzz_mutate_json(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    return size && seed % 2 ? fuzz_replace_number(data, size, most, size, &seed)
                            : LLVMFuzzerMutate(data, size, most);
}
