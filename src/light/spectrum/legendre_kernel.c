/* One order m of the convolution: from the parallels to each degree's harmonic, and back.
 *
 * The harmonics of an order follow q[i + 1] = steps[i] * cos(polar) * q[i] - q[i - 1], from q[0] =
 * sin(polar)^m, where i is the degree less m. Each is q[i] times the root of squares[i]. */
#include "light/spectrum/globe.h"

#include "light/gauss.h"
#include "light/lobe_vector.h"

#include <math.h>

#define RUN 4    /* degrees that are taken together */
#define RADIUS 6 /* of the filter that undoes a B-spline */

/* A vector of parallels in the north, with their mirror images. */
typedef struct rings {
    vfloat cosine;
    vfloat first[2], latest[2]; /* q[i - 1] and q[i], where i is `start`, and where the sums are */
    vfloat light[2][2][3];      /* [north + south, north - south][meridian][channel] */
    size_t start;               /* a multiple of RUN; all harmonics before it are negligible here */
} rings;

typedef struct order {
    const ibl_globe *globe;
    uint32_t m;
    size_t count, ring_count; /* of degrees, in whole runs; of `rings`, from the equator on */
    float *meridians[2];
    rings *rings;
    float4 (*harmonics)[2];
    float4 *line; /* one meridian, with RADIUS cells past each pole */
    float *steps, *squares;
} order;

static void find_steps(const order *o)
{
    const double m = o->m, first = 1 / (2 * m + 3), per_square = sqrt(2 * m + 3);
    double square = 1;
    for (size_t i = 0; i < o->count; i++) {
        const double l = m + (double)i + 1;
        o->squares[i] = (float)square;
        o->steps[i] = (float)(square * per_square);
        square = first * (4 * l * l - 1) / (l * l - m * m) / square;
    }
}

IBL_INLINE void advance(vfloat q[2], vfloat cosine, float step)
{
    const vfloat next = step * cosine * q[1] - q[0];
    q[0] = q[1];
    q[1] = next;
}

/* Toward a pole the harmonics start far below a float's range, so they are scaled until they count.
 * Those that ever do are within that range of the vector's first. */
static void start_rings(const order *o, size_t index)
{
    rings *r = &o->rings[index];
    const vfloat latitude = (vlane_indices() + ((float)(index * IBL_LANES) + 0.5f)) *
                            ((float)IBL_PI / (float)o->globe->parallels);
    vfloat sine;
    vsincos(latitude, &r->cosine, &sine);
    const vfloat exponent = (float)o->m * vlog2(sine);
    vfloat q[2] = {{0},
                   vselect(exponent > exponent[0] - 100, vexp2(exponent - exponent[0]), vsplat(0))};
    int scale = (int)floorf(exponent[0]);
    q[1] *= exp2f(exponent[0] - (float)scale);
    size_t i = 0;
    for (; i < o->count; i += RUN) {
        const int size = (int)((((vuint)q[1])[0] >> 23) & 255) - 127;
        if (size + scale > -24)
            break;
        if (size > 30) {
            q[0] *= 0x1p-30f;
            q[1] *= 0x1p-30f;
            scale += 30;
        }
        for (size_t k = 0; k < RUN; k++)
            advance(q, r->cosine, o->steps[i + k]);
    }
    r->start = i;
    for (int k = 0; k < 2; k++)
        r->first[k] = r->latest[k] = q[k] * ldexpf(1, scale);
}

/* Past a pole a meridian goes on as the opposite one, which for an odd order is its negative. */
static void mirror_poles(const order *o, float4 *cells, ptrdiff_t count)
{
    const ptrdiff_t last = o->globe->parallels - 1;
    const float sign = o->m % 2 ? -1 : 1;
    for (ptrdiff_t i = 0; i < count; i++) {
        cells[-1 - i] = sign * cells[i];
        cells[last + 1 + i] = sign * cells[last - i];
    }
}

/* From the line to a meridian, undoing the blur of one B-spline along it. */
static void sharpen_line(const order *o, float4 *to)
{
    static const float taps[RADIUS + 1] = {1.7320508f, -.4641016f, .1243557f, -.0333210f,
                                           .0089283f,  -.0023923f, .0005055f};
    mirror_poles(o, o->line, RADIUS);
    const float *from = (const float *)o->line;
    for (ptrdiff_t i = 0; i < 4 * (ptrdiff_t)o->globe->parallels; i += IBL_LANES) {
        vfloat sum = vload(from + i) * taps[0];
        for (ptrdiff_t r = 1; r <= RADIUS; r++)
            sum += (vload(from + i - 4 * r) + vload(from + i + 4 * r)) * taps[r];
        vstore((float *)to + i, sum);
    }
}

static void load_meridian(const order *o, int which)
{
    float4 *cells = (float4 *)o->meridians[which] + IBL_GLOBE_MARGIN;
    const ptrdiff_t count = o->globe->parallels;
    const float sign = o->m % 2 ? -1 : 1;
    memcpy(o->line, cells, (size_t)count * sizeof *cells);
    for (ptrdiff_t i = 0; i < IBL_GLOBE_MARGIN; i++) {
        o->line[i] += sign * cells[-1 - i];
        o->line[count - 1 - i] += sign * cells[count + i];
    }
    sharpen_line(o, cells);
    for (size_t v = 0; v < o->ring_count; v++) {
        const float4 *south = cells + count / 2 + v * IBL_LANES;
        const float4 *north = cells + count / 2 - 1 - v * IBL_LANES;
        float4 reversed[IBL_LANES];
        for (ptrdiff_t i = 0; i < IBL_LANES; i++)
            reversed[i] = north[-i];
        vfloat above[4], below[4];
        vload_rgba((const float *)reversed, above);
        vload_rgba((const float *)south, below);
        for (int c = 0; c < 3; c++) {
            o->rings[v].light[0][which][c] = above[c] + below[c];
            o->rings[v].light[1][which][c] = above[c] - below[c];
        }
    }
}

IBL_INLINE float4 vsum_each(vfloat a, vfloat b, vfloat c, vfloat d)
{
    const vfloat ab = veven(a, b) + vodd(a, b), cd = veven(c, d) + vodd(c, d);
    vfloat all = veven(ab, cd) + vodd(ab, cd);
    for (int n = IBL_LANES; n > 4; n /= 2)
        all = veven(all, all) + vodd(all, all);
    return (float4){all[0], all[1], all[2], all[3]};
}

static void analyse_run(const order *o, size_t i, float gain)
{
    vfloat sums[RUN][2][3] = {{{{0}}}};
    for (rings *r = o->rings; r < o->rings + o->ring_count && r->start <= i; r++) {
        vfloat q[2] = {r->latest[0], r->latest[1]};
#pragma GCC unroll 4
        for (size_t k = 0; k < RUN; k++) {
            for (int which = 0; which < 2; which++)
                for (int c = 0; c < 3; c++)
                    sums[k][which][c] += q[1] * r->light[k % 2][which][c];
            advance(q, r->cosine, o->steps[i + k]);
        }
        r->latest[0] = q[0];
        r->latest[1] = q[1];
    }
#pragma GCC unroll 4
    for (size_t k = 0; k < RUN; k++) {
        const size_t l = o->m + i + k;
        const float *gains = l < o->globe->degree ? o->globe->gains[l] : (const float[2]){0};
        const float4 factors =
            (float4){gains[0], gains[0], gains[0], gains[1]} * (gain * o->squares[i + k]);
        for (int which = 0; which < 2; which++) {
            const vfloat *rgb = sums[k][which];
            o->harmonics[i + k][which] =
                vsum_each(rgb[0], rgb[1], rgb[2], rgb[0] + rgb[1] + rgb[2]) * factors;
        }
    }
}

/* Into the meridians, not yet sharpened. */
static void synthesise(const order *o, size_t index)
{
    const rings *r = &o->rings[index];
    vfloat sums[2][2][4] = {{{{0}}}}, q[2] = {r->first[0], r->first[1]};
    for (size_t i = r->start; i < o->count; i += 2)
#pragma GCC unroll 2
        for (size_t k = 0; k < 2; k++) {
            for (int which = 0; which < 2; which++)
                for (int c = 0; c < 4; c++)
                    sums[k][which][c] += q[1] * ((const float *)&o->harmonics[i + k][which])[c];
            advance(q, r->cosine, o->steps[i + k]);
        }
    for (int which = 0; which < 2; which++) {
        float4 *equator =
            (float4 *)o->meridians[which] + IBL_GLOBE_MARGIN + o->globe->parallels / 2;
        const vfloat *even = sums[0][which], *odd = sums[1][which];
        float4 north[IBL_LANES];
        vstore_rgba((float *)north, even[0] + odd[0], even[1] + odd[1], even[2] + odd[2],
                    even[3] + odd[3]);
        vstore_rgba((float *)(equator + index * IBL_LANES), even[0] - odd[0], even[1] - odd[1],
                    even[2] - odd[2], even[3] - odd[3]);
        for (size_t i = 0; i < IBL_LANES; i++)
            *(equator - 1 - index * IBL_LANES - i) = north[i];
    }
}

void IBL_KERNEL(ibl_filter_order)(const ibl_globe *globe, uint32_t m, void *scratch)
{
    order o = {globe,
               m,
               IBL_ROUND_UP(globe->degree - m, RUN),
               globe->parallels / 2 / IBL_LANES,
               {ibl_meridian(globe, m), ibl_meridian(globe, globe->meridians - m)},
               .rings = scratch};
    o.harmonics = (void *)(o.rings + o.ring_count);
    o.line = (float4 *)(o.harmonics + o.count) + RADIUS;
    o.steps = (float *)(o.line + globe->parallels + RADIUS);
    o.squares = o.steps + o.count;
    find_steps(&o);
    for (size_t v = 0; v < o.ring_count; v++) {
        if (v == 0 || o.rings[v - 1].start < o.count)
            start_rings(&o, v);
        else
            o.rings[v].start = o.count;
    }
    for (int which = 0; which < 2; which++)
        load_meridian(&o, which);
    /* Across the meridians, a B-spline's blur is undone here, on the way in and out. */
    const float blur = (2 + globe->sines[m + globe->meridians / 4]) / 3;
    for (size_t i = 0; i < o.count; i += RUN)
        analyse_run(&o, i, globe->sectorals[m] / (blur * blur));
    for (size_t v = 0; v < o.ring_count; v++)
        synthesise(&o, v);
    for (int which = 0; which < 2; which++) {
        float4 *cells = (float4 *)o.meridians[which] + IBL_GLOBE_MARGIN;
        memcpy(o.line, cells, globe->parallels * sizeof *cells);
        sharpen_line(&o, cells);
        mirror_poles(&o, cells, IBL_GLOBE_MARGIN);
    }
}

/* The integral of the lobe times each Legendre polynomial, over the cosines where it is not yet
 * negligible. Eight points follow a wave of the highest. */
void IBL_KERNEL(ibl_charlie_gains)(const ibl_globe *globe, const ibl_lobe_plan *lobe)
{
    const float reach = 1 - expf(-16 / lobe->sharpness);
    const size_t parts =
        (size_t)IBL_ROUND_UP((uint32_t)(asinf(reach) * (float)globe->degree / 4) + 1, 2);
    const float width = reach / (float)parts;
    for (size_t first = 0; first < 8 * parts; first += IBL_LANES) {
        vfloat c = {0}, weight = {0};
        for (size_t lane = 0, i = first; lane < IBL_LANES; lane++, i++) {
            c[lane] = ((float)(i >> 3) + ibl_gauss_places[8][i % 8]) * width;
            weight[lane] = ibl_gauss_weights[8][i % 8] * width * (2 * (float)IBL_PI * lobe->scale);
        }
        vfloat p[2] = {{0}, weight * c * charlie_shape(1 - c, lobe->sharpness).value};
        for (uint32_t l = 0; l < globe->degree; l++) {
            globe->gains[l][0] += vsum(p[1]);
            p[0] *= (float)l / (float)(l + 1);
            advance(p, c, (float)(2 * l + 1) / (float)(l + 1));
        }
    }
}
