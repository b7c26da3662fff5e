/* The BC6H encoder, one block in each lane. It fits a line to the whole block, then two lines to
 * the most promising partition, refines each by least squares, and keeps whichever decodes closest.
 * Blocks with a peak, such as a sun's, are tried again with their energy held. */
#include "pixel/bc6h.h"

#include "pixel/small_float.h"

#include <float.h>

#define RANGE 65535.0f /* of unquantised endpoints */
#define REFINEMENTS 2
/* One line is enough below this mean squared error: about 0.15% in each channel. */
#define SMALL_ERROR 64.0f
/* With a texel this many stops above the rest, a block's errors no longer cancel in its energy. */
#define PEAK_STOPS 2
/* Changing such a block's energy by this fraction counts as much as all its other error. */
#define ENERGY_TOLERANCE 0.005f
#define ENERGY_CORRECTIONS 2
#define STOP (1024 * 64.0f / 31) /* a factor of two, on the endpoints' scale */

typedef struct block {
    const float *light;   /* the texels as given */
    vfloat texels[16][3]; /* on the endpoints' scale, less the origin */
    vfloat origin[3];     /* the mean; keeps sums of squares precise */
    vfloat weights[16];   /* they sum to 1 */
} block;

typedef struct regions {
    int count;
    vint partition;
    vint second[16]; /* a mask: the texel is in the second region */
    vint anchor[16]; /* a mask: its index has no top bit */
} regions;

typedef struct candidate {
    vfloat error;
    vint mode, partition;
    vint endpoints[4][3], indices[16];
} candidate;

/* Weighted sums: of 1, of x, y and z, and of xx, yy, zz, xy, yz and zx. */
enum { MASS, FIRST, SQUARE = 4, CROSS = 7, MOMENTS = 10 };

IBL_INLINE vint choose(vint mask, vint if_set, vint if_clear)
{
    return (mask & if_set) | (~mask & if_clear);
}

IBL_INLINE vint vsplat_int(int32_t value)
{
    return value + (vint){0};
}

IBL_INLINE vfloat dot(const vfloat a[3], const vfloat b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* An error in a logarithm costs more energy in a brighter texel, so half of the weight follows
 * brightness. Otherwise a sun would be traded for the fifteen texels of sky around it. */
static void load_block(const float *texels, block *b)
{
    vfloat total = {0};
    b->light = texels;
    for (int c = 0; c < 3; c++)
        b->origin[c] = vsplat(0);
    for (size_t i = 0; i < 16; i++) {
        b->weights[i] = vsplat(1e-9f);
        for (size_t c = 0; c < 3; c++) {
            const vfloat value = vload(texels + (3 * i + c) * IBL_LANES);
            b->weights[i] += value;
            /* Decoding multiplies by 31/64 and rounds down. */
            b->texels[i][c] = (vto_float(vto_small_float(value, 10)) + 0.5f) * (64.0f / 31);
            b->origin[c] += b->texels[i][c] / 16;
        }
        total += b->weights[i];
    }
    const vfloat scale = 0.5f / total;
    for (int i = 0; i < 16; i++) {
        b->weights[i] = b->weights[i] * scale + 0.5f / 16;
        for (int c = 0; c < 3; c++)
            b->texels[i][c] -= b->origin[c];
    }
}

IBL_INLINE void add_moments(const vfloat texel[3], vfloat weight, vfloat sums[MOMENTS])
{
    sums[MASS] += weight;
    for (int c = 0; c < 3; c++) {
        const vfloat weighted = weight * texel[c];
        sums[FIRST + c] += weighted;
        sums[SQUARE + c] += weighted * texel[c];
        sums[CROSS + c] += weighted * texel[(c + 1) % 3];
    }
}

/* Turns the sums into a mean and a scatter matrix about it. */
IBL_INLINE void centre(vfloat sums[MOMENTS])
{
    const vfloat inverse = 1 / sums[MASS];
    const vfloat mean[3] = {sums[FIRST] * inverse, sums[FIRST + 1] * inverse,
                            sums[FIRST + 2] * inverse};
    for (int c = 0; c < 3; c++) {
        sums[SQUARE + c] -= sums[FIRST + c] * mean[c];
        sums[CROSS + c] -= sums[FIRST + c] * mean[(c + 1) % 3];
        sums[FIRST + c] = mean[c];
    }
}

/* The scatter off the best line, plus the share along it that eight steps lose. The matrix's norm
 * stands in for its largest eigenvalue, which it approaches just when a line fits well. */
IBL_INLINE vfloat line_error(vfloat sums[MOMENTS])
{
    centre(sums);
    const vfloat *squares = sums + SQUARE, *crosses = sums + CROSS;
    const vfloat norm = vsqrt(dot(squares, squares) + 2 * dot(crosses, crosses));
    return squares[0] + squares[1] + squares[2] - 0.985f * norm;
}

static vint best_partition(const block *b)
{
    vfloat each[16][MOMENTS] = {0}, all[MOMENTS] = {0};
    for (int i = 0; i < 16; i++) {
        add_moments(b->texels[i], b->weights[i], each[i]);
        for (int m = 0; m < MOMENTS; m++)
            all[m] += each[i][m];
    }
    vfloat least = vsplat(FLT_MAX);
    vint best = {0};
    for (int p = 0; p < IBL_BC6H_PARTITIONS; p++) {
        unsigned members = ibl_bc6h_partitions[p];
        if (__builtin_popcount(members) > 8)
            members ^= 0xffff;
        vfloat smaller[MOMENTS] = {0}, larger[MOMENTS];
        for (; members; members &= members - 1)
            for (int m = 0; m < MOMENTS; m++)
                smaller[m] += each[__builtin_ctz(members)][m];
        for (int m = 0; m < MOMENTS; m++)
            larger[m] = all[m] - smaller[m];
        const vfloat error = line_error(smaller) + line_error(larger);
        best = choose(error < least, vsplat_int(p), best);
        least = vmin(error, least);
    }
    return best;
}

static void split_regions(vint partition, regions *r)
{
    vint members, anchor;
    for (int lane = 0; lane < IBL_LANES; lane++) {
        members[lane] = ibl_bc6h_partitions[partition[lane]];
        anchor[lane] = ibl_bc6h_anchors[partition[lane]];
    }
    r->count = 2;
    r->partition = partition;
    for (int i = 0; i < 16; i++) {
        r->second[i] = (members & 1 << i) != 0;
        r->anchor[i] = i == 0 ? vsplat_int(-1) : anchor == i;
    }
}

IBL_INLINE vint in_region(const regions *r, int region, int texel)
{
    return region ? r->second[texel] : ~r->second[texel];
}

/* Power iteration, from the column of the channel that varies most. */
static void principal_axis(const vfloat scatter[MOMENTS], vfloat axis[3])
{
    const vfloat *squares = scatter + SQUARE, *crosses = scatter + CROSS;
    const vfloat widest = vmax(squares[0], vmax(squares[1], squares[2]));
    const vint red = squares[0] == widest, green = ~red & (squares[1] == widest);
    axis[0] = vto_float(red);
    axis[1] = vto_float(green);
    axis[2] = vto_float(~(red | green));
    for (int step = 0; step < 3; step++) {
        vfloat next[3];
        for (int c = 0; c < 3; c++)
            next[c] = squares[c] * axis[c] + crosses[c] * axis[(c + 1) % 3] +
                      crosses[(c + 2) % 3] * axis[(c + 2) % 3];
        const vfloat scale = 1 / vsqrt(dot(next, next) + 1e-12f);
        for (int c = 0; c < 3; c++)
            axis[c] = next[c] * scale;
    }
}

/* The stretch of the principal axis that a region's texels cover. */
static void fit_line(const block *b, const regions *r, int region, vfloat ends[2][3])
{
    vfloat sums[MOMENTS] = {0}, axis[3];
    for (int i = 0; i < 16; i++)
        add_moments(b->texels[i], vselect(in_region(r, region, i), b->weights[i], vsplat(0)), sums);
    centre(sums);
    principal_axis(sums, axis);
    const vfloat middle = dot(sums + FIRST, axis);
    vfloat low = {0}, high = {0};
    for (int i = 0; i < 16; i++) {
        const vfloat along =
            vselect(in_region(r, region, i), dot(b->texels[i], axis) - middle, vsplat(0));
        low = vmin(along, low);
        high = vmax(along, high);
    }
    for (int c = 0; c < 3; c++) {
        ends[0][c] = sums[FIRST + c] + low * axis[c];
        ends[1][c] = sums[FIRST + c] + high * axis[c];
    }
}

/* Swaps the ends if the anchor lies nearer the second, which its index could not reach. */
static void orient(const block *b, const regions *r, int region, vfloat ends[2][3])
{
    vfloat side = {0};
    for (int c = 0; c < 3; c++) {
        vfloat anchor = b->texels[0][c];
        for (int i = 1; region == 1 && i < 16; i++)
            anchor = vselect(r->anchor[i], b->texels[i][c], anchor);
        side += (2 * anchor - ends[0][c] - ends[1][c]) * (ends[1][c] - ends[0][c]);
    }
    for (int c = 0; c < 3; c++) {
        const vfloat first = ends[0][c];
        ends[0][c] = vselect(side > 0, ends[1][c], first);
        ends[1][c] = vselect(side > 0, first, ends[1][c]);
    }
}

/* Picks the most precise mode whose deltas reach, and moves `ends` to where that mode puts them. */
static void quantize(const block *b, const regions *r, vfloat ends[4][3], candidate *result)
{
    const int first = r->count == 2 ? 0 : IBL_BC6H_FIRST_ONE_REGION_MODE;
    const int last = r->count == 2 ? IBL_BC6H_FIRST_ONE_REGION_MODE : IBL_BC6H_MODES;
    const int count = 2 * r->count;
    for (int e = 0; e < count; e++)
        for (int c = 0; c < 3; c++)
            ends[e][c] = vclamp(ends[e][c] + b->origin[c], 0, RANGE);
    vfloat step = {0};
    for (int m = first; m < last; m++) {
        const ibl_bc6h_mode *mode = &ibl_bc6h_modes[m];
        const float mode_step = (float)(1 << (16 - mode->precision)), scale = 1 / mode_step;
        vint misses = {0};
        for (int c = 0; m > first && c < 3; c++) {
            const int32_t reach = 1 << (mode->delta_bits[c] - 1);
            const vint lowest = vtruncate(ends[0][c] * scale) - reach;
            for (int e = 1; e < count; e++)
                misses |= (vtruncate(ends[e][c] * scale) - lowest) & -2 * reach;
        }
        result->mode = choose(misses == 0, vsplat_int(m), result->mode);
        step = vselect(misses == 0, vsplat(mode_step), step);
    }
    for (int e = 0; e < count; e++) {
        for (int c = 0; c < 3; c++) {
            result->endpoints[e][c] = vtruncate(ends[e][c] / step);
            const vfloat low = vto_float(result->endpoints[e][c]) * step;
            const vfloat middle = vselect(low + step > RANGE, vsplat(RANGE), low + 0.5f * step);
            ends[e][c] = vselect(low == 0, low, middle) - b->origin[c];
        }
    }
}

/* Gives each texel its nearest point on its region's line, `shares` of the way along. */
static void pick_indices(const block *b, const regions *r, vfloat ends[4][3], candidate *result,
                         vfloat shares[16])
{
    const float top = r->count == 2 ? 7 : 15;
    const int other = 2 * (r->count - 1);
    vfloat spans[2][3], scales[2];
    for (int region = 0; region < 2; region++) {
        for (int c = 0; c < 3; c++)
            spans[region][c] = ends[region * other + 1][c] - ends[region * other][c];
        scales[region] = top / (dot(spans[region], spans[region]) + 1e-3f);
    }
    result->error = vsplat(0);
    for (int i = 0; i < 16; i++) {
        vfloat offset[3], span[3];
        for (int c = 0; c < 3; c++) {
            offset[c] = b->texels[i][c] - vselect(r->second[i], ends[other][c], ends[0][c]);
            span[c] = vselect(r->second[i], spans[1][c], spans[0][c]);
        }
        const vfloat along = dot(offset, span) * vselect(r->second[i], scales[1], scales[0]);
        const vfloat limit = vselect(r->anchor[i], vsplat((top - 1) / 2), vsplat(top));
        result->indices[i] = vtruncate(vmin(vmax(along, vsplat(0)), limit) + 0.5f);
        /* The format's weights are these fractions rounded to 64ths. */
        shares[i] = vto_float(vtruncate(vto_float(result->indices[i]) * (64 / top) + 0.5f)) / 64;
        for (int c = 0; c < 3; c++)
            offset[c] -= shares[i] * span[c];
        result->error += b->weights[i] * dot(offset, offset);
    }
}

/* The least-squares ends for these shares. Where all shares are alike, both go to the mean. */
static void refit_line(const block *b, const regions *r, int region, const vfloat shares[16],
                       vfloat ends[2][3])
{
    vfloat mass = {0}, share_sum = {0}, share_squares = {0}, sums[3] = {0}, products[3] = {0};
    for (int i = 0; i < 16; i++) {
        const vfloat weight = vselect(in_region(r, region, i), b->weights[i], vsplat(0));
        const vfloat weighted = weight * shares[i];
        mass += weight;
        share_sum += weighted;
        share_squares += weighted * shares[i];
        for (int c = 0; c < 3; c++) {
            sums[c] += weight * b->texels[i][c];
            products[c] += weighted * b->texels[i][c];
        }
    }
    const vfloat mean_share = share_sum / mass, variance = share_squares - share_sum * mean_share;
    const vfloat inverse = vselect(variance > 1e-5f, 1 / vmax(variance, vsplat(1e-5f)), vsplat(0));
    for (int c = 0; c < 3; c++) {
        const vfloat slope = (products[c] - sums[c] * mean_share) * inverse;
        ends[0][c] = sums[c] / mass - slope * mean_share;
        ends[1][c] = ends[0][c] + slope;
    }
}

static void keep_better(const candidate *tried, vint wanted, candidate *best)
{
    const vint better = wanted & (tried->error < best->error);
    best->error = vselect(better, tried->error, best->error);
    best->mode = choose(better, tried->mode, best->mode);
    best->partition = choose(better, tried->partition, best->partition);
    for (int e = 0; e < 4; e++)
        for (int c = 0; c < 3; c++)
            best->endpoints[e][c] = choose(better, tried->endpoints[e][c], best->endpoints[e][c]);
    for (int i = 0; i < 16; i++)
        best->indices[i] = choose(better, tried->indices[i], best->indices[i]);
}

static vint has_peak(const block *b)
{
    vfloat highest = {0};
    for (int i = 0; i < 16; i++)
        highest = vmax(highest, b->texels[i][0] + b->texels[i][1] + b->texels[i][2]);
    return highest > 3 * PEAK_STOPS * STOP;
}

/* Scores the candidate again with its indices as they are, adding `penalty` times the squared
 * change of the block's energy. Then moves the ends so as to undo that change. */
static void correct_energy(const block *b, const regions *r, const vfloat shares[16],
                           vfloat penalty, vfloat ends[4][3], candidate *result)
{
    vfloat changes[3] = {0}, totals[3] = {0};
    result->error = vsplat(0);
    for (int region = 0; region < r->count; region++) {
        for (size_t c = 0; c < 3; c++) {
            vfloat *low = &ends[2 * (size_t)region][c], *high = &ends[2 * region + 1][c];
            vfloat wanted = vsplat(1e-9f), got = wanted, share = {0};
            for (size_t i = 0; i < 16; i++) {
                const vfloat member = -vto_float(in_region(r, region, (int)i));
                const vfloat point = *low + shares[i] * (*high - *low);
                const vfloat miss = point - b->texels[i][c];
                const vint half = vtruncate((point + b->origin[c]) * (31.0f / 64));
                const vfloat light = member * vfrom_small_float(half, 10);
                result->error += member * b->weights[i] * miss * miss;
                wanted += member * vload(b->light + (3 * i + c) * IBL_LANES);
                got += light;
                share += light * shares[i];
            }
            changes[c] += got - wanted;
            totals[c] += wanted;
            /* The least move that scales the light, which lies `share` of the way along. */
            share /= got;
            const vfloat move = STOP * vlog2(wanted / got) / (1 - 2 * share * (1 - share));
            *low += move * (1 - share);
            *high += move * share;
        }
    }
    /* A channel that is all but absent may change freely. */
    const vfloat negligible = 0.01f * dot(totals, totals);
    for (int c = 0; c < 3; c++)
        result->error += penalty * (changes[c] * changes[c] / (totals[c] * totals[c] + negligible));
}

/* `penalty` is NULL, or as correct_energy takes it. */
static void try_regions(const block *b, const regions *r, vint wanted, const vfloat *penalty,
                        candidate *best)
{
    candidate tried = {.partition = r->partition};
    vfloat ends[4][3], shares[16];
    for (int round = 0; round <= REFINEMENTS; round++) {
        for (int region = 0; region < r->count; region++) {
            vfloat(*line)[3] = ends + 2 * (size_t)region;
            if (round == 0)
                fit_line(b, r, region, line);
            else
                refit_line(b, r, region, shares, line);
            orient(b, r, region, line);
        }
        quantize(b, r, ends, &tried);
        pick_indices(b, r, ends, &tried, shares);
        for (int step = 0; step <= (penalty ? ENERGY_CORRECTIONS : 0); step++) {
            if (step > 0)
                quantize(b, r, ends, &tried);
            if (penalty)
                correct_energy(b, r, shares, *penalty, ends, &tried);
            keep_better(&tried, wanted, best);
        }
    }
}

void IBL_KERNEL(ibl_bc6h_encode)(const float *texels, size_t count, uint8_t *blocks)
{
    block b;
    load_block(texels, &b);
    candidate best = {.error = vsplat(FLT_MAX)};
    const regions one = {.count = 1, .anchor = {vsplat_int(-1)}};
    try_regions(&b, &one, vsplat_int(-1), NULL, &best);
    const vint poor = best.error > SMALL_ERROR;
    if (vmask_bits(poor)) {
        regions two;
        split_regions(best_partition(&b), &two);
        try_regions(&b, &two, poor, NULL, &best);
        const vint peaked = poor & has_peak(&b);
        if (vmask_bits(peaked)) {
            const vfloat penalty = best.error / (ENERGY_TOLERANCE * ENERGY_TOLERANCE);
            best.error = vselect(peaked, vsplat(FLT_MAX), best.error);
            try_regions(&b, &one, peaked, &penalty, &best);
            try_regions(&b, &two, peaked, &penalty, &best);
        }
    }
    for (size_t lane = 0; lane < count; lane++) {
        ibl_bc6h_block chosen = {.mode = (uint32_t)best.mode[lane],
                                 .partition = (uint32_t)best.partition[lane]};
        for (int i = 0; i < 4 * 3; i++)
            chosen.endpoints[i] = best.endpoints[i / 3][i % 3][lane];
        for (int i = 0; i < 16; i++)
            chosen.indices[i] = (uint8_t)best.indices[i][lane];
        ibl_bc6h_pack(&chosen, blocks + lane * IBL_BC6H_BLOCK_BYTES);
    }
}
