#include "splat/ply_text.h"

#include "base/parallel.h"
#include "splat/float_text.h"

#include <inttypes.h>
#include <string.h>

#define PAGE_BYTES ((size_t)16 << 10)
#define LONGEST_WORD 512 /* any double fits, even with all its digits */

/* A word belongs to the page that it starts on. Past the file's end come zeros. */
typedef struct page {
    char bytes[1 + PAGE_BYTES + LONGEST_WORD + 1]; /* from the last byte of the page before */
} page;

typedef struct indexing {
    ibl_context *context;
    const ibl_ply_text *text;
} indexing;

static bool is_blank(char letter)
{
    return (unsigned char)letter <= ' ';
}

static bool starts_word(const char *letter)
{
    return is_blank(letter[-1]) > is_blank(letter[0]); /* no branch, so that counting vectorises */
}

static ibl_status read_page(ibl_context *context, const ibl_ply_text *text, size_t index,
                            page *read)
{
    const uint64_t offset = text->start + (uint64_t)index * PAGE_BYTES - 1;
    const size_t size = (size_t)IBL_MIN(text->input->size - offset, sizeof read->bytes);
    memset(read->bytes + size, 0, sizeof read->bytes - size);
    return ibl_input_read(context, text->input, offset, size, read->bytes);
}

static ibl_status count_words(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const indexing *job = data;
    page current;
    IBL_TRY(read_page(job->context, job->text, index, &current));
    uint16_t count = 0;
    for (size_t i = 1; i <= PAGE_BYTES; i++)
        count += starts_word(current.bytes + i);
    job->text->words_before[index + 1] = count;
    return IBL_OK;
}

ibl_status ibl_ply_text_index(ibl_context *context, const ibl_input *input, uint64_t start,
                              ibl_ply_text *text)
{
    const size_t pages = (size_t)IBL_DIV_UP(input->size - start, PAGE_BYTES);
    *text = (ibl_ply_text){input, start, pages,
                           ibl_alloc_zeroed(context, pages + 1, sizeof *text->words_before)};
    if (!text->words_before)
        return IBL_ERROR_MEMORY;
    IBL_TRY(ibl_run_loop(
        context,
        &(ibl_loop){.task = count_words, .data = &(indexing){context, text}, .count = pages}));
    for (size_t i = 0; i < pages; i++)
        text->words_before[i + 1] += text->words_before[i];
    return IBL_OK;
}

static size_t find_page(const ibl_ply_text *text, uint64_t word)
{
    size_t low = 0, high = text->page_count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (text->words_before[middle] <= word)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static ibl_status refuse_word(ibl_context *context, uint64_t word, const char *letters)
{
    int length = 0;
    while (length < 20 && !is_blank(letters[length]))
        length++;
    return ibl_fail(context, IBL_ERROR_MALFORMED,
                    "value %" PRIu64 " of the data is not a number: \"%.*s\"", word + 1, length,
                    letters);
}

ibl_status ibl_ply_text_read(ibl_context *context, const ibl_ply_text *text, uint64_t first,
                             size_t count, float *values)
{
    const uint64_t end = first + count;
    size_t index = find_page(text, first);
    for (uint64_t word = text->words_before[index]; word < end; index++) {
        if (index == text->page_count)
            return ibl_fail(context, IBL_ERROR_IO, "the file changed while it was being read");
        page current;
        IBL_TRY(read_page(context, text, index, &current));
        const char *next = current.bytes + 1, *page_end = next + PAGE_BYTES;
        for (; next < page_end && word < first; next++)
            word += starts_word(next);
        for (; next < page_end && word < end; next++) {
            if (!starts_word(next))
                continue;
            const char *stop =
                ibl_float_from_text(next, next + LONGEST_WORD, &values[word - first]);
            if (!is_blank(*stop))
                return refuse_word(context, word, next);
            next = stop;
            word++;
        }
    }
    return IBL_OK;
}
