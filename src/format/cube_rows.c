#include "format/cube_rows.h"

#include "format/row_pass.h"

#include <string.h>

/* The part of `band` from its row `done` that lies in one face, in that face's own rows. */
static ibl_band part_in_face(const ibl_band *band, uint32_t done, uint32_t size)
{
    ibl_band part = *band;
    part.first_row = (band->first_row + done) % size;
    part.row_count = IBL_MIN(size - part.first_row, band->row_count - done);
    for (int c = 0; c < 3; c++)
        part.planes[c] = ibl_band_row(band, c, done);
    return part;
}

/* A sheet */

typedef struct placed_face {
    uint32_t left, top; /* in the sheet */
    ibl_face_turn turn;
    ibl_band held; /* the whole face, or no planes if it is streamed */
} placed_face;

typedef struct sheet_rows {
    ibl_rows rows;
    ibl_rows *source;
    placed_face faces[6];
} sheet_rows;

typedef struct sheet_cursor {
    const ibl_rows *source;
    void *source_cursor;
    ibl_band band;
    uint32_t capacity; /* rows */
} sheet_cursor;

static void copy_run(float *restrict to, ptrdiff_t step, const float *restrict from,
                     ptrdiff_t count)
{
    if (step == 1)
        memcpy(to, from, (size_t)count * sizeof *to);
    else if (step == -1) /* a constant step is vectorised */
        for (ptrdiff_t i = 0; i < count; i++)
            to[-i] = from[i];
    else
        for (ptrdiff_t i = 0; i < count; i++)
            to[i * step] = from[i];
}

/* Copies what the sheet's rows in `from` hold of a face to where it belongs in `to`. */
static void place(const placed_face *face, const ibl_band *from, const ibl_band *to)
{
    const uint32_t size = to->width;
    const ptrdiff_t stride = (ptrdiff_t)to->stride;
    const ptrdiff_t step_u = face->turn.transposed ? stride : 1;
    const ptrdiff_t step_v = face->turn.transposed ? 1 : stride;
    const uint32_t end = IBL_MIN(from->first_row + from->row_count, face->top + size);
    for (int c = 0; c < 3; c++) {
        for (uint32_t row = IBL_MAX(from->first_row, face->top); row < end; row++) {
            const uint32_t v = face->turn.flip_v ? face->top + size - 1 - row : row - face->top;
            const ptrdiff_t start = (ptrdiff_t)v * step_v - (ptrdiff_t)to->first_row * stride +
                                    (face->turn.flip_u ? (ptrdiff_t)(size - 1) * step_u : 0);
            copy_run(to->planes[c] + start, face->turn.flip_u ? -step_u : step_u,
                     ibl_band_row(from, c, row - from->first_row) + face->left, size);
        }
    }
}

static void copy_held(const ibl_band *held, const ibl_band *part)
{
    for (int c = 0; c < 3; c++)
        for (uint32_t y = 0; y < part->row_count; y++)
            copy_run(ibl_band_row(part, c, y), 1, ibl_band_row(held, c, part->first_row + y),
                     part->width);
}

static ibl_status stream_part(ibl_context *context, const sheet_rows *sheet, sheet_cursor *cursor,
                              const placed_face *face, const ibl_band *part)
{
    if (cursor->capacity < part->row_count) {
        ibl_free(context, cursor->band.planes[0]);
        cursor->band.planes[0] = NULL;
        cursor->capacity = 0;
        IBL_TRY(ibl_band_alloc(context, sheet->source->width, part->row_count, &cursor->band));
        cursor->capacity = part->row_count;
    }
    const uint32_t from_bottom = part->width - part->first_row - part->row_count;
    cursor->band.first_row = face->top + (face->turn.flip_v ? from_bottom : part->first_row);
    cursor->band.row_count = part->row_count;
    IBL_TRY(sheet->source->read(context, sheet->source, &cursor->source_cursor, &cursor->band));
    place(face, &cursor->band, part);
    return IBL_OK;
}

static ibl_status read_sheet(ibl_context *context, ibl_rows *rows, void **cursor,
                             const ibl_band *band)
{
    const sheet_rows *sheet = (const sheet_rows *)rows;
    if (!*cursor && !(*cursor = ibl_alloc_zeroed(context, 1, sizeof(sheet_cursor))))
        return IBL_ERROR_MEMORY;
    ((sheet_cursor *)*cursor)->source = sheet->source;
    for (uint32_t done = 0; done < band->row_count;) {
        const placed_face *face = &sheet->faces[(band->first_row + done) / rows->width];
        const ibl_band part = part_in_face(band, done, rows->width);
        if (face->held.planes[0])
            copy_held(&face->held, &part);
        else
            IBL_TRY(stream_part(context, sheet, *cursor, face, &part));
        done += part.row_count;
    }
    return IBL_OK;
}

static void drop_sheet_cursor(ibl_context *context, void *data)
{
    sheet_cursor *cursor = data;
    ibl_rows_drop_cursor(context, cursor->source, cursor->source_cursor);
    ibl_free(context, cursor->band.planes[0]);
    ibl_free(context, cursor);
}

static void destroy_sheet(ibl_context *context, ibl_rows *rows)
{
    sheet_rows *sheet = (sheet_rows *)rows;
    sheet->source->destroy(context, sheet->source);
    for (int face = 0; face < 6; face++)
        ibl_free(context, sheet->faces[face].held.planes[0]);
    ibl_free(context, sheet);
}

static void fill_held_faces(void *data, const ibl_band *band)
{
    const sheet_rows *sheet = data;
    for (int face = 0; face < 6; face++)
        if (sheet->faces[face].held.planes[0])
            place(&sheet->faces[face], band, &sheet->faces[face].held);
}

static ibl_status place_faces(ibl_context *context, const ibl_sheet *layout, ibl_frame frame,
                              sheet_rows *sheet)
{
    const uint32_t size = sheet->rows.width, cell = size + 2 * layout->border;
    uint32_t first_held = UINT32_MAX, end_held = 0;
    for (uint32_t i = 0; i < 6; i++) {
        placed_face *face = &sheet->faces[i];
        face->turn = ibl_face_in_frame(ibl_frame_inverse(frame), i);
        face->turn.flip_u ^= layout->cells[face->turn.source].flip_u;
        face->turn.flip_v ^= layout->cells[face->turn.source].flip_v;
        face->left = layout->cells[face->turn.source].column * cell + layout->border;
        face->top = layout->cells[face->turn.source].row * cell + layout->border;
        if (face->turn.transposed || (layout->columns > 1 && size <= IBL_LARGEST_HELD_FACE)) {
            IBL_TRY(ibl_band_alloc(context, size, size, &face->held));
            first_held = IBL_MIN(first_held, face->top);
            end_held = IBL_MAX(end_held, face->top + size);
        }
    }
    if (end_held == 0)
        return IBL_OK;
    return ibl_visit_rows(context, sheet->source, first_held, end_held, fill_held_faces, sheet);
}

ibl_status ibl_unfold_sheet(ibl_context *context, const ibl_sheet *sheet, ibl_frame frame,
                            ibl_rows **rows)
{
    if (sheet == ibl_sheet_of_layout(IBL_LAYOUT_VERTICAL_STRIP) && ibl_frame_is_standard(frame))
        return IBL_OK;
    sheet_rows *created = ibl_alloc_zeroed(context, 1, sizeof *created);
    if (!created) {
        (*rows)->destroy(context, *rows);
        return IBL_ERROR_MEMORY;
    }
    const uint32_t size = (*rows)->height / sheet->rows - 2 * sheet->border;
    created->source = *rows;
    created->rows = (ibl_rows){.width = size,
                               .height = 6 * size,
                               .chunk_rows = (*rows)->chunk_rows,
                               .read = read_sheet,
                               .drop_cursor = drop_sheet_cursor,
                               .destroy = destroy_sheet};
    *rows = &created->rows;
    const ibl_status status = place_faces(context, sheet, frame, created);
    if (status != IBL_OK)
        destroy_sheet(context, *rows);
    return status;
}

/* Six images */

typedef struct stacked_rows {
    ibl_rows rows;
    ibl_rows *faces[6];
} stacked_rows;

/* Holds one face's cursor at a time. */
typedef struct stack_cursor {
    const ibl_rows *face;
    void *face_cursor;
} stack_cursor;

static void leave_face(ibl_context *context, stack_cursor *cursor)
{
    if (cursor->face)
        ibl_rows_drop_cursor(context, cursor->face, cursor->face_cursor);
    *cursor = (stack_cursor){0};
}

static ibl_status read_stack(ibl_context *context, ibl_rows *rows, void **cursor,
                             const ibl_band *band)
{
    if (!*cursor && !(*cursor = ibl_alloc_zeroed(context, 1, sizeof(stack_cursor))))
        return IBL_ERROR_MEMORY;
    stack_cursor *own = *cursor;
    for (uint32_t done = 0; done < band->row_count;) {
        ibl_rows *face = ((stacked_rows *)rows)->faces[(band->first_row + done) / rows->width];
        const ibl_band part = part_in_face(band, done, rows->width);
        if (own->face != face)
            leave_face(context, own);
        own->face = face;
        IBL_TRY(face->read(context, face, &own->face_cursor, &part));
        done += part.row_count;
    }
    return IBL_OK;
}

static void drop_stack_cursor(ibl_context *context, void *cursor)
{
    leave_face(context, cursor);
    ibl_free(context, cursor);
}

static void destroy_faces(ibl_context *context, ibl_rows *const faces[6])
{
    for (int i = 0; i < 6; i++)
        faces[i]->destroy(context, faces[i]);
}

static void destroy_stack(ibl_context *context, ibl_rows *rows)
{
    destroy_faces(context, ((stacked_rows *)rows)->faces);
    ibl_free(context, rows);
}

ibl_status ibl_stack_faces(ibl_context *context, ibl_rows *const faces[6], ibl_rows **rows)
{
    stacked_rows *created = ibl_alloc(context, 1, sizeof *created);
    if (!created) {
        destroy_faces(context, faces);
        return IBL_ERROR_MEMORY;
    }
    created->rows = (ibl_rows){.width = faces[0]->width,
                               .height = 6 * faces[0]->height,
                               .chunk_rows = faces[0]->chunk_rows,
                               .read = read_stack,
                               .drop_cursor = drop_stack_cursor,
                               .destroy = destroy_stack};
    memcpy(created->faces, faces, sizeof created->faces);
    *rows = &created->rows;
    return IBL_OK;
}
