/* Bakes a matrix M into splats. A splat's covariance R S S R' becomes (M R S)(M R S)', whose
 * eigenvectors and eigenvalues are its new rotation and squared scales. */
#include "base/parallel.h"
#include "splat/decode.h"

#include <cglm/cglm.h>
#include <string.h>

#define TASK_SPLATS 8192

typedef struct baking {
    ibl_splats *splats;
    mat4 matrix;
    /* A rotation and a uniform scale need no eigenvectors. A Gaussian is the same when inverted
     * through its centre, so that also covers mirrors. */
    bool keeps_shapes;
    versor rotation;
    float scale;
    float sh_turn[IBL_SPLAT_HARMONICS][IBL_SPLAT_HARMONICS];
} baking;

static void rotate_pair(double *a, double *b, double cosine, double sine)
{
    const double old = *a;
    *a = cosine * old - sine * *b;
    *b = sine * old + cosine * *b;
}

/* Jacobi's method on A A', where A has the given columns. The rows of `axes` are the eigenvectors,
 * and make a rotation; `lengths` are the roots of the eigenvalues. */
static void principal_axes(mat3 columns, double axes[3][3], double lengths[3])
{
    double a[3][3] = {{0}};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            axes[i][j] = i == j;
            for (int k = 0; k < 3; k++)
                a[i][j] += (double)columns[k][i] * columns[k][j];
        }
    for (int step = 0; step < 18; step++) {
        const int p = step % 3, q = (p + 1) % 3;
        if (a[p][q] * a[p][q] <= 1e-18 * fabs(a[p][p] * a[q][q]))
            continue;
        const double ratio = (a[q][q] - a[p][p]) / (2 * a[p][q]);
        const double tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(ratio * ratio + 1));
        const double cosine = 1 / sqrt(tangent * tangent + 1), sine = tangent * cosine;
        for (int k = 0; k < 3; k++) {
            rotate_pair(&a[p][k], &a[q][k], cosine, sine);
            rotate_pair(&axes[p][k], &axes[q][k], cosine, sine);
        }
        for (int k = 0; k < 3; k++)
            rotate_pair(&a[k][p], &a[k][q], cosine, sine);
    }
    for (int i = 0; i < 3; i++)
        lengths[i] = sqrt(fabs(a[i][i]));
}

static void linear_part(const float matrix[16], mat3 columns)
{
    for (size_t k = 0; k < 3; k++)
        memcpy(columns[k], matrix + 4 * k, sizeof columns[k]);
}

/* Q = (M M')^(-1/2) M */
bool ibl_nearest_orthogonal(const float matrix[16], float orthogonal[3][3])
{
    mat3 columns;
    double axes[3][3], lengths[3];
    linear_part(matrix, columns);
    principal_axes(columns, axes, lengths);
    memset(orthogonal, 0, sizeof(float[3][3]));
    for (int k = 0; k < 3; k++) {
        if (!(lengths[k] > 1e-7 * (lengths[0] + lengths[1] + lengths[2])))
            return false;
        for (int j = 0; j < 3; j++) {
            const double along = axes[k][0] * columns[j][0] + axes[k][1] * columns[j][1] +
                                 axes[k][2] * columns[j][2];
            for (int i = 0; i < 3; i++)
                orthogonal[i][j] += (float)(axes[k][i] * along / lengths[k]);
        }
    }
    return true;
}

/* Entry (i, j) is the integral of Y_i(Q d) Y_j(d), a polynomial of degree 6 at most. Four
 * Gauss-Legendre heights by seven azimuths give it exactly. */
static void integrate_sh_turn(mat3 rows, float turn[][IBL_SPLAT_HARMONICS])
{
    static const float heights[] = {-0.86113631f, -0.33998104f, 0.33998104f, 0.86113631f};
    static const float weights[] = {0.34785485f, 0.65214515f, 0.65214515f, 0.34785485f};
    const int azimuths = 7;
    const float step = 2 * (float)IBL_PI / (float)azimuths;
    for (int point = 0; point < 4 * azimuths; point++) {
        const int ring = point / azimuths;
        const float z = heights[ring], radius = sqrtf(1 - z * z), angle = step * (float)point;
        vec3 d = {radius * cosf(angle), radius * sinf(angle), z};
        float plain[IBL_SPLAT_HARMONICS], turned[IBL_SPLAT_HARMONICS];
        ibl_splat_harmonics(d[0], d[1], d[2], plain);
        ibl_splat_harmonics(glm_dot(rows[0], d), glm_dot(rows[1], d), glm_dot(rows[2], d), turned);
        for (int i = 0; i < IBL_SPLAT_HARMONICS; i++)
            for (int j = 0; j < IBL_SPLAT_HARMONICS; j++)
                turn[i][j] += weights[ring] * step * turned[i] * plain[j];
    }
}

static void turn_harmonics(const baking *job, float (*sh)[3])
{
    for (uint32_t band = 1; band <= job->splats->sh_degree; band++) {
        const uint32_t first = band * band - 1, count = 2 * band + 1;
        float turned[2 * IBL_MAX_SPLAT_SH_DEGREE + 1][3] = {{0}};
        for (uint32_t i = 0; i < count; i++)
            for (uint32_t j = 0; j < count; j++)
                glm_vec3_muladds(sh[first + j], job->sh_turn[first + i][first + j], turned[i]);
        memcpy(sh + first, turned, count * sizeof *sh);
    }
}

static void reshape(baking *job, versor rotation, vec3 scales)
{
    mat3 columns;
    glm_quat_mat3(rotation, columns);
    for (int k = 0; k < 3; k++) {
        glm_vec3_scale(columns[k], scales[k], columns[k]);
        glm_mat4_mulv3(job->matrix, columns[k], 0, columns[k]);
    }
    double axes[3][3], lengths[3];
    principal_axes(columns, axes, lengths);
    for (int k = 0; k < 3; k++) {
        scales[k] = (float)lengths[k];
        for (int i = 0; i < 3; i++)
            columns[k][i] = (float)axes[k][i];
    }
    glm_mat3_quat(columns, rotation);
}

static ibl_status bake_task(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    baking *job = data;
    const ibl_splats part =
        ibl_splats_slice(job->splats, (uint32_t)index * TASK_SPLATS, TASK_SPLATS);
    for (uint32_t i = 0; i < part.count; i++) {
        glm_mat4_mulv3(job->matrix, part.positions[i], 1, part.positions[i]);
        versor before, after; /* cglm wants them aligned */
        memcpy(before, part.rotations[i], sizeof before);
        if (job->keeps_shapes) {
            glm_quat_mul(job->rotation, before, after);
            glm_vec3_scale(part.scales[i], job->scale, part.scales[i]);
        } else {
            glm_quat_copy(before, after);
            reshape(job, after, part.scales[i]);
        }
        glm_quat_normalize(after);
        memcpy(part.rotations[i], after, sizeof after);
        if (part.sh)
            turn_harmonics(job, part.sh + (size_t)i * ibl_splats_sh_count(&part));
    }
    return IBL_OK;
}

static void find_similarity(baking *job, mat3 orthogonal_rows)
{
    mat3 columns;
    glm_mat3_transpose_to(orthogonal_rows, columns);
    job->scale = glm_vec3_norm(job->matrix[0]);
    job->keeps_shapes = true;
    for (int k = 0; k < 3; k++)
        for (int i = 0; i < 3; i++)
            job->keeps_shapes &= fabsf(job->matrix[k][i] / job->scale - columns[k][i]) < 2e-6f;
    glm_mat3_scale(columns, glm_signf(glm_mat3_det(columns)));
    glm_mat3_quat(columns, job->rotation);
}

ibl_status ibl_splats_transform(ibl_context *context, ibl_splats *splats, const float matrix[16])
{
    mat3 orthogonal;
    const bool affine = matrix[3] == 0 && matrix[7] == 0 && matrix[11] == 0 && matrix[15] == 1;
    if (!affine || !isfinite(matrix[12] + matrix[13] + matrix[14]) ||
        !ibl_nearest_orthogonal(matrix, orthogonal))
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "the matrix must be affine, finite and invertible");
    baking job = {.splats = splats};
    memcpy(job.matrix, matrix, sizeof job.matrix);
    find_similarity(&job, orthogonal);
    integrate_sh_turn(orthogonal, job.sh_turn);
    IBL_TRY(ibl_run_loop(
        context, &(ibl_loop){bake_task, &job, .count = IBL_DIV_UP(splats->count, TASK_SPLATS)}));
    splats->bounds = ibl_splats_measure(splats);
    return IBL_OK;
}
