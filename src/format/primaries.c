#include "format/primaries.h"

#include <math.h>

static ibl_matrix product(ibl_matrix a, ibl_matrix b)
{
    ibl_matrix result = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            for (int k = 0; k < 3; k++)
                result.m[row][column] += a.m[row][k] * b.m[k][column];
    return result;
}

static ibl_matrix inverse(ibl_matrix a)
{
    ibl_matrix result;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            result.m[j][i] = a.m[(i + 1) % 3][(j + 1) % 3] * a.m[(i + 2) % 3][(j + 2) % 3] -
                             a.m[(i + 1) % 3][(j + 2) % 3] * a.m[(i + 2) % 3][(j + 1) % 3];
    const double determinant = product(a, result).m[0][0];
    for (int i = 0; i < 9; i++)
        result.m[i / 3][i % 3] /= determinant;
    return result;
}

/* The diagonal matrix of `a` times the XYZ of a white whose Y is 1. */
static ibl_matrix response_to_white(ibl_matrix a, const float white[2])
{
    const double x = white[0], y = white[1];
    ibl_matrix result = {0};
    for (int i = 0; i < 3; i++)
        result.m[i][i] = (a.m[i][0] * x + a.m[i][1] * y + a.m[i][2] * (1 - x - y)) / y;
    return result;
}

static ibl_matrix rgb_to_xyz(const float points[4][2])
{
    ibl_matrix primaries;
    for (int c = 0; c < 3; c++) {
        primaries.m[0][c] = points[c][0];
        primaries.m[1][c] = points[c][1];
        primaries.m[2][c] = 1.0 - points[c][0] - points[c][1];
    }
    return product(primaries, response_to_white(inverse(primaries), points[3]));
}

bool ibl_matrix_to_rec709(const float chromaticities[4][2], ibl_matrix *matrix)
{
    static const float rec709[4][2] = {
        {0.64f, 0.33f}, {0.3f, 0.6f}, {0.15f, 0.06f}, {0.3127f, 0.329f}};
    static const ibl_matrix cones = {
        {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
    ibl_matrix to_xyz = rgb_to_xyz(chromaticities);
    const bool is_xyz =
        chromaticities[0][0] == 1 && chromaticities[1][1] == 1 && chromaticities[2][1] == 0;
    if (!is_xyz) {
        const ibl_matrix gains = product(response_to_white(cones, rec709[3]),
                                         inverse(response_to_white(cones, chromaticities[3])));
        to_xyz = product(product(inverse(cones), product(gains, cones)), to_xyz);
    }
    *matrix = product(inverse(rgb_to_xyz(rec709)), to_xyz);
    bool is_sane = true;
    for (int i = 0; i < 9; i++)
        is_sane &= fabs(matrix->m[i / 3][i % 3]) < 1000;
    return is_sane;
}

bool ibl_matrix_is_identity(const ibl_matrix *matrix)
{
    bool is_identity = true;
    for (int i = 0; i < 9; i++)
        is_identity &= fabs(matrix->m[i / 3][i % 3] - (i % 4 == 0)) < 5e-4;
    return is_identity;
}

static inline void convert(const ibl_matrix *matrix, size_t count, size_t step, float *restrict red,
                           float *restrict green, float *restrict blue)
{
    float m[9];
    for (int i = 0; i < 9; i++)
        m[i] = (float)matrix->m[i / 3][i % 3];
    for (size_t x = 0; x < count * step; x += step) {
        const float r = red[x], g = green[x], b = blue[x];
        if (!isfinite(r + g + b))
            continue;
        red[x] = m[0] * r + m[1] * g + m[2] * b;
        green[x] = m[3] * r + m[4] * g + m[5] * b;
        blue[x] = m[6] * r + m[7] * g + m[8] * b;
    }
}

void ibl_convert_band(const ibl_matrix *matrix, const ibl_band *band)
{
    for (uint32_t y = 0; y < band->row_count; y++)
        convert(matrix, band->width, 1, ibl_band_row(band, 0, y), ibl_band_row(band, 1, y),
                ibl_band_row(band, 2, y));
}

void ibl_convert_rgba(const ibl_matrix *matrix, float *rgba, size_t count)
{
    convert(matrix, count, 4, rgba, rgba + 1, rgba + 2);
}
