/* The unused cells of a cross may hold anything, so they cannot decide. But a photograph both runs
 * smoothly over the cross's outline and breaks at the seams that folding would close. A cross with
 * stretched edges does only the first, and a test pattern only the second. */
#include "format/cross_check.h"

#include "sphere/grid.h"

#include <math.h>
#include <stdlib.h>

#define SAMPLES 8 /* along each side of a cell */
#define LONGEST_SAMPLE 8
#define SMALLEST_FACE (2 * SAMPLES)
#define BRIGHTEST 1e30f
/* A break is this many times the usual step between pixels, and this much of black to white. */
#define BREAK_RATIO 2.5
#define LEAST_BREAK 0.01

enum { LEFT, RIGHT, TOP, BOTTOM, SIDES };

/* The sum of a short run of pixels along a cell's side, and of the run one pixel further in. */
typedef struct sample {
    float outer[3], inner[3];
} sample;

typedef struct survey {
    const ibl_sheet *cross;
    uint32_t size, run;
    float mean;
    sample cells[4][4][SIDES][SAMPLES]; /* by row and column */
} survey;

/* The same from either end. */
static uint32_t start_of_sample(const survey *s, uint32_t i)
{
    const uint32_t from_end = IBL_MIN(i, SAMPLES - 1 - i);
    const uint32_t gap = (2 * from_end + 1) * s->size / (2 * SAMPLES) - s->run / 2;
    return i == from_end ? gap : s->size - s->run - gap;
}

static void add_pixel(const ibl_band *band, uint32_t x, uint32_t y, float sums[3])
{
    for (int c = 0; c < 3; c++)
        sums[c] += fminf(fmaxf(ibl_band_row(band, c, y)[x], 0), BRIGHTEST);
}

/* The band has the two rows at that side. */
static void sample_across(survey *s, const ibl_band *band, uint32_t row, int side)
{
    for (uint32_t i = 0; i < SAMPLES * s->cross->columns; i++) {
        sample *own = &s->cells[row][i / SAMPLES][side][i % SAMPLES];
        const uint32_t start = i / SAMPLES * s->size + start_of_sample(s, i % SAMPLES);
        for (uint32_t x = start; x < start + s->run; x++) {
            add_pixel(band, x, side == BOTTOM, own->outer);
            add_pixel(band, x, side == TOP, own->inner);
        }
    }
}

static void sample_down(survey *s, const ibl_band *band, uint32_t row, uint32_t i)
{
    for (uint32_t column = 0; column < s->cross->columns; column++) {
        sample(*sides)[SAMPLES] = s->cells[row][column];
        for (uint32_t y = 0, left = column * s->size; y < s->run; y++) {
            add_pixel(band, left, y, sides[LEFT][i].outer);
            add_pixel(band, left + 1, y, sides[LEFT][i].inner);
            add_pixel(band, left + s->size - 1, y, sides[RIGHT][i].outer);
            add_pixel(band, left + s->size - 2, y, sides[RIGHT][i].inner);
        }
    }
}

static ibl_status take_samples(ibl_context *context, ibl_rows *rows, void **cursor, ibl_band band,
                               survey *s)
{
    for (uint32_t row = 0; row < s->cross->rows; row++) {
        for (uint32_t step = 0; step < SAMPLES + 2; step++) {
            const bool is_across = step == 0 || step > SAMPLES;
            band.row_count = is_across ? 2 : s->run;
            band.first_row = row * s->size + (!is_across ? start_of_sample(s, step - 1)
                                              : step     ? s->size - 2
                                                         : 0);
            IBL_TRY(rows->read(context, rows, cursor, &band));
            if (is_across)
                sample_across(s, &band, row, step ? BOTTOM : TOP);
            else
                sample_down(s, &band, row, step - 1);
        }
    }
    return IBL_OK;
}

#define FACE_SAMPLES (6 * SIDES * SAMPLES)

typedef struct place {
    int row, column, side, index;
    float point[3]; /* on the cube's edge, in whole numbers */
} place;

static place place_of(const ibl_sheet *cross, int number)
{
    const int face = number / SAMPLES / SIDES;
    place p = {cross->cells[face].row,
               cross->cells[face].column,
               number / SAMPLES % SIDES,
               number % SAMPLES,
               {0}};
    const int along = 2 * p.index + 1 - SAMPLES, edge = p.side % 2 ? SAMPLES : -SAMPLES;
    const int u = (p.side < TOP ? edge : along) * (cross->cells[face].flip_u ? -1 : 1);
    const int v = (p.side < TOP ? along : edge) * (cross->cells[face].flip_v ? -1 : 1);
    const float(*axes)[3] = ibl_cube_axes[face];
    for (int c = 0; c < 3; c++)
        p.point[c] = (float)u * axes[0][c] + (float)v * axes[1][c] + SAMPLES * axes[2][c];
    return p;
}

static const sample *sample_at(const survey *s, place p)
{
    return &s->cells[p.row][p.column][p.side][p.index];
}

/* Of two colours as a display would show them, so that no sun outweighs the rest. */
static double difference(const survey *s, const float first[3], const float second[3])
{
    double sum = 0;
    for (int c = 0; c < 3; c++)
        sum += fabsf(first[c] / (first[c] + s->mean) - second[c] / (second[c] + s->mean));
    return sum / 3;
}

static const place *partner_of(const place *places, const place *p)
{
    const place *other = places;
    while (other == p || other->point[0] != p->point[0] || other->point[1] != p->point[1] ||
           other->point[2] != p->point[2])
        other++;
    return other;
}

static bool is_photograph(survey *s)
{
    place places[FACE_SAMPLES];
    s->mean = 1 / BRIGHTEST;
    for (int i = 0; i < FACE_SAMPLES; i++) {
        places[i] = place_of(s->cross, i);
        for (int c = 0; c < 3; c++)
            s->mean += sample_at(s, places[i])->outer[c] / (3 * FACE_SAMPLES);
    }
    double seams = 0, inside = 0, outline = 0, seam_count = 0, outline_count = 0;
    for (const place *p = places; p < places + FACE_SAMPLES; p++) {
        const place *partner = partner_of(places, p);
        if (abs(partner->row - p->row) + abs(partner->column - p->column) == 1)
            continue; /* a fold */
        const sample *own = sample_at(s, *p);
        seams += difference(s, own->outer, sample_at(s, *partner)->outer);
        inside += difference(s, own->outer, own->inner);
        seam_count++;
        const place beyond = {p->row + (p->side == BOTTOM) - (p->side == TOP),
                              p->column + (p->side == RIGHT) - (p->side == LEFT),
                              p->side ^ 1,
                              p->index,
                              {0}};
        if ((uint32_t)beyond.row < s->cross->rows && (uint32_t)beyond.column < s->cross->columns) {
            outline += difference(s, own->outer, sample_at(s, beyond)->outer);
            outline_count++;
        }
    }
    const double usual_step = fmax(inside / seam_count, outline / outline_count);
    return seams / seam_count > fmax(BREAK_RATIO * usual_step, LEAST_BREAK);
}

ibl_status ibl_check_cross(ibl_context *context, const ibl_sheet *cross, ibl_rows *rows)
{
    survey s = {cross, .size = rows->width / cross->columns};
    if (s.size < SMALLEST_FACE)
        return IBL_OK;
    s.run = IBL_MIN(s.size / SAMPLES, LONGEST_SAMPLE);
    ibl_band band;
    IBL_TRY(ibl_band_alloc(context, rows->width, s.run, &band));
    void *cursor = NULL;
    const ibl_status status = take_samples(context, rows, &cursor, band, &s);
    ibl_rows_drop_cursor(context, rows, cursor);
    ibl_free(context, band.planes[0]);
    if (status != IBL_OK || !is_photograph(&s))
        return status;
    return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                    "%ux%u has the shape of a cross, but looks like an ordinary picture: it shows "
                    "no outline, and its faces do not meet; name a layout to use it anyway",
                    rows->width, rows->height);
}
