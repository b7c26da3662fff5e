/* Half of a node's 32 candidates stand in for all, by an interpolative decomposition.
 *
 * Each candidate is described by its light at gauges on a sphere about the node. Seen from there,
 * neighbours differ smoothly, so one that is dropped is nearly a mixture of those that are kept,
 * and hands them its colour in those shares. The light at the gauges that is left unexplained is
 * the error, which further out falls at least as the cube of the distance. */
#include "render/lamp_tree.h"

#define CANDIDATES (2 * IBL_BLOCK_LAMPS)
#define GAUGES 48
#define GAUGE_DISTANCE 2.25f /* in the node's radii */
#define LEAST_CLEARANCE 1.6f /* likewise */
#define TOLERANCE 0.02f      /* of one node's light. Nodes' errors differ in sign. */
#define TOTAL_WEIGHT 64.0f   /* of the first gauge, which reads the sum of the colours instead */
#define NEGLIGIBLE 1e-9f     /* a squared reading */
#define GOLDEN_ANGLE 2.39996323f

typedef struct candidate {
    const ibl_lamp_block *block;
    int lane;
    float brightness;
    float light[GAUGES];
    float unexplained[GAUGES]; /* by the mixture */
    float mixture[IBL_BLOCK_LAMPS];
} candidate;

static void place_gauges(float gauges[3][GAUGES])
{
    for (int i = 0; i < GAUGES; i++) {
        const float height = 1 - (2 * (float)i - 1) / (GAUGES - 1);
        const float radius = sqrtf(saturate(1 - height * height));
        gauges[0][i] = GAUGE_DISTANCE * radius * cosf(GOLDEN_ANGLE * (float)i);
        gauges[1][i] = GAUGE_DISTANCE * height;
        gauges[2][i] = GAUGE_DISTANCE * radius * sinf(GOLDEN_ANGLE * (float)i);
    }
}

static float color_of(const candidate *c, int channel)
{
    return c->block->colors[channel / 3][channel % 3][c->lane];
}

/* The gauges read the inverse fourth power, as steep as the flank of a GGX lobe. */
static void describe(const ibl_lamp_node *node, const float gauges[3][GAUGES], candidate *c)
{
    const float(*positions)[IBL_BLOCK_LAMPS] = c->block->position;
    const float4 position = {positions[0][c->lane], positions[1][c->lane], positions[2][c->lane]};
    const float4 place = clamp4((position - node->middle) / node->radius, -1, 1);
    for (int i = 0; i < GAUGES; i++)
        c->light[i] = square(square(GAUGE_DISTANCE) /
                             (square(gauges[0][i] - place[0]) + square(gauges[1][i] - place[1]) +
                              square(gauges[2][i] - place[2])));
    c->light[0] = TOTAL_WEIGHT;
    memcpy(c->unexplained, c->light, sizeof c->light);
    for (int channel = 0; channel < 6; channel++)
        c->brightness += fabsf(color_of(c, channel));
}

static float dot_gauges(const float *a, const float *b)
{
    vfloat sum = {0};
    for (int i = 0; i < GAUGES; i += IBL_LANES)
        sum += vload(a + i) * vload(b + i);
    return vsum(sum);
}

/* The one with the most light unexplained, so that a lamp that outshines the rest stands for
 * itself. NULL if all is explained. */
static const candidate *most_needed(const candidate *candidates, int count)
{
    const candidate *best = NULL;
    float most = 0;
    for (const candidate *c = candidates; c < candidates + count; c++) {
        const float squared = dot_gauges(c->unexplained, c->unexplained);
        if (squared > NEGLIGIBLE && sqrtf(squared) * c->brightness > most) {
            most = sqrtf(squared) * c->brightness;
            best = c;
        }
    }
    return best;
}

/* A step of Gram and Schmidt. */
static void keep(candidate kept, candidate *candidates, int count, ibl_lamp_block *block)
{
    const int lane = block->count++;
    for (int i = 0; i < 3; i++) {
        block->position[i][lane] = kept.block->position[i][kept.lane];
        block->axis[i][lane] = kept.block->axis[i][kept.lane];
    }
    for (int i = 0; i < 2 * IBL_FADE_TERMS; i++)
        block->fade[i % 2][i / 2][lane] = kept.block->fade[i % 2][i / 2][kept.lane];
    kept.mixture[lane] = -1;
    const float squared = dot_gauges(kept.unexplained, kept.unexplained);
    for (candidate *c = candidates; c < candidates + count; c++) {
        const float share = dot_gauges(c->unexplained, kept.unexplained) / squared;
        for (int i = 0; i < GAUGES; i++)
            c->unexplained[i] -= share * kept.unexplained[i];
        for (int i = 0; i < IBL_BLOCK_LAMPS; i++)
            c->mixture[i] -= share * kept.mixture[i];
    }
}

/* Gives the channel's largest relative error at any gauge. */
static float hand_over(const candidate *candidates, int count, int channel, float *colors)
{
    float light[GAUGES] = {0}, unexplained[GAUGES] = {0}, error = 0;
    for (const candidate *c = candidates; c < candidates + count; c++) {
        const float color = color_of(c, channel);
        for (int i = 0; i < GAUGES; i++) {
            light[i] += color * c->light[i];
            unexplained[i] += color * c->unexplained[i];
        }
        for (int i = 0; i < IBL_BLOCK_LAMPS; i++)
            colors[i] += color * c->mixture[i];
    }
    for (int i = 0; i < GAUGES; i++)
        error = at_least(fabsf(unexplained[i] / light[i]), error); /* 0 / 0 is passed over */
    return error;
}

float ibl_choose_stand_ins(const ibl_lamp_node *node, const ibl_lamp_block *const children[2],
                           ibl_lamp_block *block)
{
    float gauges[3][GAUGES];
    place_gauges(gauges);
    candidate candidates[CANDIDATES];
    int count = 0;
    for (int child = 0; child < 2; child++)
        for (int lane = 0; lane < children[child]->count; lane++) {
            candidates[count] = (candidate){children[child], .lane = lane};
            describe(node, (const float(*)[GAUGES])gauges, &candidates[count++]);
        }
    for (const candidate *next;
         block->count < IBL_BLOCK_LAMPS && (next = most_needed(candidates, count));)
        keep(*next, candidates, count, block);
    float error = 0;
    for (int channel = 0; channel < 6; channel++)
        error = at_least(
            hand_over(candidates, count, channel, block->colors[channel / 3][channel % 3]), error);
    return node->radius * at_least(GAUGE_DISTANCE * cbrtf(error / TOLERANCE), LEAST_CLEARANCE);
}
