/* The summary of an image that does not cover the sphere. */
#include "format/image.h"
#include "format/row_pass.h"

#include <float.h>
#include <math.h>

typedef struct channel_tally {
    double sum;
    float least, greatest; /* of finite values, after negative and NaN have become 0 */
    uint64_t negative, nan, infinite;
} channel_tally;

/* Each row has its own tallies, so the sums do not depend on the threads. */
static void tally_rows(void *data, const ibl_band *band)
{
    for (uint32_t i = 0; i < 3 * band->row_count; i++) {
        const float *values = ibl_band_row(band, (int)(i % 3), i / 3);
        channel_tally tally = {.least = FLT_MAX};
        for (uint32_t x = 0; x < band->width; x++) {
            const float light = values[x] > 0 ? values[x] : 0;
            tally.negative += values[x] < 0;
            tally.nan += isnan(values[x]) != 0;
            if (light > FLT_MAX) {
                tally.infinite++;
                continue;
            }
            tally.sum += light;
            tally.least = IBL_MIN(tally.least, light);
            tally.greatest = IBL_MAX(tally.greatest, light);
        }
        ((channel_tally *)data)[3 * (size_t)band->first_row + i] = tally;
    }
}

static void add_up(const channel_tally *tallies, const ibl_rows *rows, ibl_summary *summary)
{
    const size_t count = 3 * (size_t)rows->height;
    float largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmaxf(largest, tallies[i].greatest);
    *summary = (ibl_summary){.min = {largest, largest, largest}};
    double sums[3] = {0};
    for (size_t i = 0; i < count; i++) {
        const channel_tally *tally = &tallies[i];
        sums[i % 3] += tally->sum + (double)tally->infinite * largest;
        summary->min[i % 3] = fminf(summary->min[i % 3], tally->least);
        summary->max[i % 3] =
            fmaxf(summary->max[i % 3], tally->infinite ? largest : tally->greatest);
        summary->negative_count += tally->negative;
        summary->nan_count += tally->nan;
        summary->infinite_count += tally->infinite;
    }
    for (int c = 0; c < 3; c++)
        summary->mean[c] = (float)(sums[c] / rows->width / rows->height);
}

static ibl_status summarize(ibl_context *context, ibl_image *image, ibl_summary *summary)
{
    ibl_rows *rows;
    IBL_TRY(ibl_image_take_rows(context, image, false, &rows));
    channel_tally *tallies = ibl_alloc(context, rows->height, 3 * sizeof *tallies);
    const ibl_status status =
        tallies ? ibl_visit_rows(context, rows, 0, rows->height, tally_rows, tallies)
                : IBL_ERROR_MEMORY;
    if (status == IBL_OK)
        add_up(tallies, rows, summary);
    ibl_free(context, tallies);
    rows->destroy(context, rows);
    return status;
}

ibl_status ibl_file_summarize_flat(ibl_context *context, const char *path, ibl_summary *summary)
{
    ibl_image image;
    ibl_status status = ibl_image_open(context, path, &image);
    if (status == IBL_OK)
        status = summarize(context, &image, summary);
    ibl_image_close(context, &image);
    return ibl_name_failure(context, status, path);
}
