#include "splat/gaussian.h"

#include "base/context.h"

/* R S S R', with the columns of R from Rodrigues's formula. */
static void set_covariance(gaussian *made, double w, const float axis[3], const float scales[3])
{
    double rotation[3][3];
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        rotation[i][i] = 2 * (w * w + (double)axis[i] * axis[i]) - 1;
        rotation[i][j] = 2 * ((double)axis[i] * axis[j] - w * axis[k]);
        rotation[j][i] = 2 * ((double)axis[i] * axis[j] + w * axis[k]);
    }
    for (int n = 0; n < 27; n++) {
        const int i = n / 9, j = n / 3 % 3, k = n % 3;
        made->covariance[i][j] += rotation[i][k] * rotation[j][k] * scales[k] * scales[k];
    }
}

gaussian gaussian_of(const ibl_splats *splats, uint32_t index)
{
    gaussian made = {.opacity = splats->colors[index][3]};
    const size_t sh_count = ibl_splats_sh_count(splats);
    for (int c = 0; c < 3; c++) {
        made.mean[c] = splats->positions[index][c];
        made.color[c] = splats->colors[index][c];
        for (size_t k = 0; k < sh_count; k++)
            made.sh[k][c] = splats->sh[index * sh_count + k][c];
    }
    set_covariance(&made, splats->rotations[index][3], splats->rotations[index],
                   splats->scales[index]);
    return made;
}

gaussian gaussian_of_trained(const trained_splat *splat, uint32_t degree)
{
    gaussian made = {.opacity = opacity_of(splat)};
    float scales[3];
    for (int c = 0; c < 3; c++) {
        made.mean[c] = splat->position[c];
        made.color[c] = 0.5 + SH_DC * splat->dc[c];
        scales[c] = expf(splat->log_scales[c]);
        for (size_t k = 0; k < IBL_MIN(degree * (degree + 2), IBL_COUNT(made.sh)); k++)
            made.sh[k][c] = splat->rest[k][c];
    }
    set_covariance(&made, splat->rotation[0], splat->rotation + 1, scales);
    return made;
}

gaussian moved_gaussian(gaussian original, const float matrix[16])
{
    gaussian moved = original;
    for (int i = 0; i < 3; i++) {
        moved.mean[i] = matrix[12 + i];
        for (int j = 0; j < 3; j++) {
            moved.mean[i] += matrix[4 * j + i] * original.mean[j];
            moved.covariance[i][j] = 0;
            for (int n = 0; n < 9; n++)
                moved.covariance[i][j] += matrix[4 * (n / 3) + i] *
                                          original.covariance[n / 3][n % 3] *
                                          matrix[4 * (n % 3) + j];
        }
    }
    return moved;
}

/* The associated Legendre function, with the Condon-Shortley sign, by its recurrence. */
static double legendre(int l, int m, double x)
{
    double before = 0, value = 1;
    for (int k = 1; k <= m; k++)
        value *= (1 - 2 * k) * sqrt(1 - x * x);
    for (int k = m + 1; k <= l; k++) {
        const double next = ((2 * k - 1) * x * value - (k + m - 1) * before) / (k - m);
        before = value;
        value = next;
    }
    return value;
}

double color_along(const gaussian *splat, const double direction[3], int channel)
{
    const double azimuth = atan2(direction[1], direction[0]);
    const double z = direction[2] / hypot(hypot(direction[0], direction[1]), direction[2]);
    double color = splat->color[channel];
    for (int l = 1, k = 0; l <= 3; l++)
        for (int m = -l; m <= l; m++, k++) {
            const int order = m < 0 ? -m : m;
            const double norm = sqrt((m ? 2 : 1) * (2 * l + 1) / (4 * IBL_PI) *
                                     tgamma(l - order + 1) / tgamma(l + order + 1));
            color += splat->sh[k][channel] * norm * legendre(l, order, z) *
                     (m < 0 ? sin(order * azimuth) : cos(order * azimuth));
        }
    return color;
}

double covariance_error(const gaussian *got, const gaussian *expected)
{
    double worst = 0, trace = 0;
    for (int i = 0; i < 3; i++) {
        trace += expected->covariance[i][i];
        for (int j = 0; j < 3; j++) {
            const double error = fabs(got->covariance[i][j] - expected->covariance[i][j]);
            worst = isnan(error) ? INFINITY : fmax(worst, error);
        }
    }
    return worst / trace;
}

ibl_scene *open_scene(ibl_context *context, const char *path)
{
    ibl_scene *scene = NULL;
    assert_ok(context, ibl_scene_open(context, path, NULL, &scene));
    return scene;
}
