/* The viewer's page, with one lighting inside it. web/viewer/page.ts reads what this writes. */
#ifndef IBL_INSPECT_PAGE_H
#define IBL_INSPECT_PAGE_H

#include "iblkit/inspect.h"

#define IBL_MAX_PAGE_FACTS 12

typedef struct ibl_page_fact {
    const char *label;
    char value[96];
} ibl_page_fact;

/* Textures are RGBA32F. */
typedef struct ibl_page_content {
    const char *name;
    ibl_page_fact facts[IBL_MAX_PAGE_FACTS];
    size_t fact_count;
    ibl_texture levels, lambert, lut;
    ibl_sh sh;
    const float *source_mean; /* NULL for a baked file with no SH */
} ibl_page_content;

ibl_status ibl_make_page(ibl_context *context, const ibl_page_content *content, ibl_buffer *page);

#endif
