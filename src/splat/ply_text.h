/* The numbers of a PLY in text. One pass counts the words on each page of the file; after that any
 * thread can read any run of them, and the text is never whole in memory. */
#ifndef IBL_SPLAT_PLY_TEXT_H
#define IBL_SPLAT_PLY_TEXT_H

#include "base/input.h"

typedef struct ibl_ply_text {
    const ibl_input *input;
    uint64_t start; /* just after the header's last line break */
    size_t page_count;
    uint64_t *words_before; /* each page, and then the end; from ibl_alloc */
} ibl_ply_text;

/* Free `words_before` even on failure. */
ibl_status ibl_ply_text_index(ibl_context *context, const ibl_input *input, uint64_t start,
                              ibl_ply_text *text);

ibl_status ibl_ply_text_read(ibl_context *context, const ibl_ply_text *text, uint64_t first,
                             size_t count, float *values);

static inline uint64_t ibl_ply_text_word_count(const ibl_ply_text *text)
{
    return text->words_before[text->page_count];
}

#endif
