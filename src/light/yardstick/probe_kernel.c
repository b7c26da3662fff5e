/* Let M(q) be the part of a lobe within 1 - c = q of its peak, and g = (M - q / 2) / 2 pi q (2 -
 * q). By Stokes' theorem, the lobe's integral over a region P is one along its edge:
 *
 *     |P| / 4 pi + integral of g n . (l x dl)
 *
 * and its integral over both a texel T and P is one along both edges:
 *
 *     |T| |P| / 4 pi - double integral of g (l . dn) (n . dl)
 *
 * Arcs are halved only where g bends, so a narrow lobe mostly costs the logarithm of its sharpness.
 * The sums cancel by many digits away from the peak, and so are taken to about 1e-12. */
#include "light/yardstick/probe.h"

#include "light/yardstick/double_vector.h"

#define ORDER IBL_RULE_ORDER
#define CLEARANCE 3      /* of an arc from the peak, in its radii */
#define CHARLIE_FOLDS 2  /* by which the lobe may fall over an arc's radius */
#define HORIZON_ARC 0.08 /* the largest radius of an arc that the horizon crosses */
#define ON_HORIZON 1e-10
#define NEGLIGIBLE_KINK 4e-8 /* for unit flux: 5e-5 of the least light that counts */

typedef int64_t vlong __attribute__((vector_size(4 * IBL_LANES)));
typedef uint64_t vulong __attribute__((vector_size(4 * IBL_LANES)));

#define ROUNDER 0x1.8p52 /* adding it leaves the nearest integer in the low bits */

IBL_INLINE vdouble choose(vlong mask, vdouble if_set, vdouble if_clear)
{
    return (vdouble)((mask & (vlong)if_set) | (~mask & (vlong)if_clear));
}

/* Each term gives 1.5 digits. libm's would take twenty times as long as the rest of a loop. */
IBL_INLINE vdouble logarithm(vdouble x, int terms)
{
    const vulong biased = ((vulong)x + (0x3ff0000000000000 - 0x3fe6a09e667f3bcd)) >> 52;
    const vdouble mantissa = (vdouble)((vulong)x - ((biased - 1023) << 52));
    const vdouble octaves = (vdouble)(biased | 0x4338000000000000) - (ROUNDER + 1023);
    const vdouble z = (mantissa - 1) / (mantissa + 1);
    vdouble series = {0};
    for (int term = terms - 1; term >= 0; term--)
        series = series * (z * z) + 2.0 / (2 * term + 1);
    return octaves * M_LN2 + z * series;
}

/* For a base in [0, 1]. */
IBL_INLINE vdouble power(vdouble base, double exponent, int terms)
{
    const vdouble twos = exponent * M_LOG2E * logarithm(base, terms);
    const vdouble shifted = twos + ROUNDER, rest = (twos - (shifted - ROUNDER)) * M_LN2;
    vdouble result = 1 + (vdouble){0};
    for (int term = terms + 2; term > 0; term--)
        result = 1 + result * (rest * (1. / term));
    return (vdouble)(((vulong)result + ((vulong)shifted << 52)) & (vulong)(twos > -1000));
}

IBL_INLINE vdouble lobe(const ibl_exact_probe *probe, vdouble c)
{
    const vdouble root = 1 + probe->sharpness * (1 - c);
    const vdouble k = probe->is_charlie ? c * power(1 - c, probe->sharpness, 4) : c / (root * root);
    return (vdouble)((vlong)k & (c > 0));
}

/* M(q) / q, for q up to 1. */
IBL_INLINE vdouble mass_over_q(const ibl_exact_probe *probe, vdouble q)
{
    const double sharpness = probe->sharpness;
    if (probe->is_charlie)
        return power(q, sharpness, 9) * (1 + (sharpness + 1) * (1 - q));
    const vdouble x = sharpness * q, inverse = 1 / (1 + x);
    vdouble series = {0}; /* of (log(1 + x) - x / (1 + x)) / x^2 */
    for (int term = 7; term >= 0; term--)
        series = (term + 1.0) / (term + 2) - series * x;
    const vdouble rest = choose(x < 0.01, series, (logarithm(1 + x, 9) - x * inverse) / (x * x));
    return 2 * IBL_PI * probe->scale * (inverse - q * rest);
}

/* g, for the difference between two directions. */
IBL_INLINE vdouble edge_lobe(const ibl_exact_probe *probe, const vdouble d[3])
{
    const vdouble q = (d[0] * d[0] + d[1] * d[1] + d[2] * d[2]) / 2;
    const vlong is_above = q < 1;
    if (!vmask_bits((vint)is_above))
        return 1 / (4 * IBL_PI * q);
    return choose(is_above, mass_over_q(probe, q) - 0.5, 0.5 + (vdouble){0}) /
           (2 * IBL_PI * choose(is_above, 2 - q, q));
}

/* An arc's Gauss points, and its tangents there times their weights. */
typedef struct arc_points {
    _Alignas(IBL_ALIGNMENT) double place[3][ORDER];
    double step[3][ORDER];
} arc_points;

IBL_INLINE void sample_arc(const ibl_arc *arc, arc_points *points)
{
    const double lift = arc->is_parallel ? arc->from[1] : 0;
    const double from[3] = {arc->from[0], arc->from[1] - lift, arc->from[2]};
    const double chord[3] = {arc->to[0] - from[0], arc->to[1] - lift - from[1],
                             arc->to[2] - from[2]};
    const double ring = sqrt(ibl_dot(from, from));
    for (int i = 0; i < ORDER; i++) {
        double p[3];
        for (int k = 0; k < 3; k++)
            p[k] = from[k] + ibl_long_rule.places[i] * chord[k];
        const double inverse = 1 / sqrt(ibl_dot(p, p)), scale = ring * inverse;
        const double outward = ibl_dot(p, chord) * inverse * inverse;
        for (int k = 0; k < 3; k++) {
            points->place[k][i] = (k == 1 ? lift : 0) + scale * p[k];
            points->step[k][i] = ibl_long_rule.weights[i] * scale * (chord[k] - outward * p[k]);
        }
    }
}

/* The terms of the single integral, about a direction n. */
IBL_INLINE vdouble around(const ibl_exact_probe *probe, const arc_points *arc, const double n[3])
{
    vdouble sum = {0};
    for (size_t i = 0; i < ORDER; i += DOUBLE_LANES) {
        vdouble d[3], turn = {0};
        for (int k = 0; k < 3; k++)
            d[k] = at(arc->place[k], i) - n[k];
        for (int k = 0; k < 3; k++)
            turn += at(arc->step[k], i) *
                    (n[(k + 1) % 3] * d[(k + 2) % 3] - n[(k + 2) % 3] * d[(k + 1) % 3]);
        sum += edge_lobe(probe, d) * turn;
    }
    return sum;
}

/* Whether g bends too much along the arc, as seen from within `radius` of `centre`. */
IBL_INLINE bool is_too_long(const ibl_exact_probe *probe, const ibl_arc *arc,
                            const double centre[3], double radius)
{
    const double distance = ibl_distance(arc->middle, centre), gap = IBL_MAX(distance - radius, 0);
    const double cosine = ibl_dot(arc->middle, centre), needed = CLEARANCE * arc->radius;
    if (cosine < -radius - arc->radius)
        return false;
    return needed * needed > gap * gap + probe->core * probe->core ||
           (arc->radius > HORIZON_ARC && cosine < radius + arc->radius) ||
           (probe->is_charlie && arc->radius * probe->sharpness > CHARLIE_FOLDS &&
            distance + arc->radius > probe->dark);
}

static double pixel_arc_to_normal(const ibl_exact_probe *probe, const ibl_arc *arc)
{
    const double from = ibl_dot(arc->from, probe->normal), to = ibl_dot(arc->to, probe->normal);
    const bool crosses = IBL_MIN(from, to) < -ON_HORIZON && IBL_MAX(from, to) > ON_HORIZON;
    if (crosses || is_too_long(probe, arc, probe->normal, 0)) {
        ibl_arc parts[2];
        ibl_split_arc(arc, crosses ? from / (from - to) : 0.5, parts);
        return pixel_arc_to_normal(probe, &parts[0]) + pixel_arc_to_normal(probe, &parts[1]);
    }
    arc_points points;
    sample_arc(arc, &points);
    return total(around(probe, &points, probe->normal));
}

static double arc_to_arc(const ibl_exact_probe *probe, const ibl_arc *one, const ibl_arc *other)
{
    if (one->radius < other->radius)
        return arc_to_arc(probe, other, one);
    if (is_too_long(probe, one, other->middle, other->radius)) {
        ibl_arc halves[2];
        ibl_split_arc(one, 0.5, halves);
        return arc_to_arc(probe, &halves[0], other) + arc_to_arc(probe, &halves[1], other);
    }
    arc_points a, b;
    sample_arc(one, &a);
    sample_arc(other, &b);
    vdouble sum = {0};
    for (size_t j = 0; j < ORDER; j++)
        for (size_t i = 0; i < ORDER; i += DOUBLE_LANES) {
            vdouble d[3], along_a = {0}, along_b = {0};
            for (int k = 0; k < 3; k++) {
                d[k] = at(a.place[k], i) - b.place[k][j];
                along_a += d[k] * at(a.step[k], i);
                along_b += d[k] * b.step[k][j];
            }
            sum += edge_lobe(probe, d) * along_a * along_b;
        }
    return total(sum);
}

double IBL_KERNEL(ibl_probe_pixel)(const ibl_exact_probe *probe, const ibl_outline *pixel)
{
    const ibl_outline *texel = probe->texel ? &probe->texel->outline : NULL;
    double sum = pixel->area / (4 * IBL_PI);
    for (uint32_t p = 0; p < 4 * pixel->arcs_per_side; p++) {
        const ibl_arc arc = ibl_outline_arc(pixel, p);
        if (!texel)
            sum += pixel_arc_to_normal(probe, &arc);
        for (uint32_t t = 0; texel && t < 4 * texel->arcs_per_side; t++) {
            const ibl_arc other = ibl_outline_arc(texel, t);
            sum += arc_to_arc(probe, &arc, &other) / texel->area;
        }
    }
    return sum;
}

/* Adds the arc's terms to those of each of the block's points. */
static void texel_arc_to_block(const ibl_exact_probe *probe, const ibl_arc *arc,
                               const ibl_block *block, vdouble *terms)
{
    if (is_too_long(probe, arc, block->centre, block->radius)) {
        ibl_arc halves[2];
        ibl_split_arc(arc, 0.5, halves);
        texel_arc_to_block(probe, &halves[0], block, terms);
        texel_arc_to_block(probe, &halves[1], block, terms);
        return;
    }
    arc_points points;
    sample_arc(arc, &points);
    const double(*d)[IBL_BLOCK_POINTS] = block->direction;
    for (size_t i = 0; i < block->point_count; i++)
        terms[i] += around(probe, &points, (double[3]){d[0][i], d[1][i], d[2][i]});
}

static void average_by_outline(const ibl_exact_probe *probe, const ibl_block *block, double sum[3])
{
    const ibl_outline *texel = &probe->texel->outline;
    vdouble terms[IBL_BLOCK_POINTS] = {0};
    for (uint32_t t = 0; t < 4 * texel->arcs_per_side; t++) {
        const ibl_arc arc = ibl_outline_arc(texel, t);
        texel_arc_to_block(probe, &arc, block, terms);
    }
    for (size_t i = 0; i < block->point_count; i++)
        for (int c = 0; c < 3; c++)
            sum[c] += block->flux[c][i] * (1 / (4 * IBL_PI) + total(terms[i]) / texel->area);
}

IBL_INLINE void add_points(const ibl_exact_probe *probe, const double n[3], double weight,
                           const ibl_block *block, vdouble sums[3])
{
    const double(*d)[IBL_BLOCK_POINTS] = block->direction;
    for (size_t i = 0; i < block->point_count; i += DOUBLE_LANES) {
        const vdouble k =
            weight * lobe(probe, at(d[0], i) * n[0] + at(d[1], i) * n[1] + at(d[2], i) * n[2]);
        for (int c = 0; c < 3; c++)
            sums[c] += k * at(block->flux[c], i);
    }
}

/* Whether the lobe is smooth over the texel too, from all of the block. */
static bool is_far(const ibl_exact_probe *probe, const ibl_block *texel, const ibl_block *block)
{
    const double gap = IBL_MAX(ibl_distance(probe->normal, block->centre) - block->radius, 0);
    const double needed = probe->steepness * texel->coarseness;
    return !texel->is_creased && needed * needed < gap * gap + probe->core * probe->core &&
           (texel->kink_error * probe->horizon_slope < NEGLIGIBLE_KINK ||
            ibl_dot(probe->normal, block->centre) > block->radius + texel->radius);
}

void IBL_KERNEL(ibl_probe_block)(const ibl_exact_probe *probe, const ibl_block *block,
                                 double sum[3])
{
    const ibl_block *texel = probe->texel ? &probe->texel->block : NULL;
    vdouble sums[3] = {0};
    if (!texel) {
        add_points(probe, probe->normal, probe->scale, block, sums);
    } else if (is_far(probe, texel, block)) {
        const double(*d)[IBL_BLOCK_POINTS] = texel->direction;
        for (size_t i = 0; i < texel->point_count; i++)
            add_points(probe, (double[3]){d[0][i], d[1][i], d[2][i]},
                       probe->scale * texel->flux[0][i], block, sums);
    } else {
        average_by_outline(probe, block, sum);
    }
    for (int c = 0; c < 3; c++)
        sum[c] += total(sums[c]);
}
