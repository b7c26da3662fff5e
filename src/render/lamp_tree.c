#include "render/lamp_tree.h"

#include <stdlib.h>

/* One lamp can stand in for another only if they are of a kind: the same in all but place and
 * colour, with ranges within an octave. The rare kinds are pooled, so that the tree keeps
 * neighbours together. */
#define LEAST_OF_A_KIND (4 * IBL_BLOCK_LAMPS)
#define POOLED 0
#define AXIS_STEPS 4096  /* hides the rounding in transforms */
#define MOST_POWER 1e30f /* past which the stand-ins' colours could overflow */

typedef struct lamp_kind {
    float fade[2][IBL_FADE_TERMS];
    int32_t axis[3];
    uint32_t item; /* last, so that it only breaks ties */
} lamp_kind;

typedef struct planting {
    const ibl_lights *lights;
    ibl_lamp_tree *tree;
    ibl_light_cluster *lamps; /* in order of kind */
    uint32_t *kinds;          /* by place in `lamps` */
} planting;

static lamp_kind kind_of(const ibl_light *lamp, uint32_t item)
{
    lamp_kind kind = {.item = item};
    memcpy(kind.fade, lamp->fade, sizeof kind.fade);
    for (int i = 0; i < 2; i++)
        kind.fade[i][IBL_FADE_PER_RANGE] = logbf(lamp->fade[i][IBL_FADE_PER_RANGE]);
    for (int i = 0; i < 3 && lamp->source->kind == IBL_LIGHT_SPOT; i++)
        kind.axis[i] = (int32_t)lrintf(lamp->axis[i] * AXIS_STEPS);
    return kind;
}

static int compare_lamps(const void *a, const void *b)
{
    /* Any total order will do. */
    return memcmp(a, b, sizeof(lamp_kind)); // NOLINT(bugprone-suspicious-memory-comparison)
}

/* The pooled lamps fill the list from its end. */
static void list_by_kind(const planting *p, lamp_kind *sorted)
{
    const ibl_light_index *index = &p->lights->lamps;
    for (uint32_t i = 0; i < index->count; i++)
        sorted[i] = kind_of(&p->lights->items[i], i);
    qsort(sorted, index->count, sizeof *sorted, compare_lamps);
    uint32_t front = 0, back = index->count;
    for (uint32_t first = 0, end = 0; first < index->count; first = end) {
        while (end < index->count &&
               memcmp(&sorted[first], &sorted[end], offsetof(lamp_kind, item)) == 0)
            end++;
        const bool is_rare = end - first < LEAST_OF_A_KIND;
        for (uint32_t i = first; i < end; i++) {
            const uint32_t place = is_rare ? --back : front++;
            p->lamps[place] = index->nodes[index->node_of_item[sorted[i].item]];
            p->kinds[place] = is_rare ? POOLED : end;
        }
    }
}

static void join_ranges(ibl_lamp_node *node, float least, float most)
{
    node->per_range[0] = at_most(node->per_range[0], least);
    node->per_range[1] = at_least(node->per_range[1], most);
}

static void add_to_leaf(const ibl_light *lamp, ibl_lamp_node *node, ibl_lamp_block *block)
{
    node->power += dot3(lamp->color, splat4(1));
    join_ranges(node, lamp->fade[1][IBL_FADE_PER_RANGE], lamp->fade[1][IBL_FADE_PER_RANGE]);
    node->is_shaped |= lamp->source->kind == IBL_LIGHT_SPOT || lamp->source->range > 0;
    const int lane = block->count++;
    for (int i = 0; i < 3; i++) {
        block->position[i][lane] = lamp->position[i];
        block->axis[i][lane] = lamp->axis[i];
        block->colors[0][i][lane] = lamp->color[i];
        block->colors[1][i][lane] = lamp->specular_color[i];
    }
    for (int i = 0; i < 2 * IBL_FADE_TERMS; i++)
        block->fade[i % 2][i / 2][lane] = lamp->fade[i % 2][i / 2];
}

/* The change of kind that is nearest to the middle. There must be one. */
static uint32_t split_by_kind(const uint32_t *kinds, uint32_t count)
{
    for (uint32_t below = count / 2, above = count / 2;; below -= below > 1, above++) {
        if (kinds[below - 1] != kinds[below])
            return below;
        if (kinds[above - 1] != kinds[above])
            return above;
    }
}

static void plant(const planting *p, uint32_t first, uint32_t count)
{
    ibl_lamp_tree *tree = p->tree;
    const uint32_t index = tree->count++;
    ibl_light_cluster *lamps = p->lamps + first, all = lamps[0];
    for (uint32_t i = 1; i < count; i++)
        all = ibl_join_clusters(all, lamps[i]);
    ibl_lamp_node *node = &tree->nodes[index];
    *node = (ibl_lamp_node){ibl_box_middle(&all.box),          (all.box.max - all.box.min) * 0.5f,
                            ibl_box_diagonal(&all.box) * 0.5f, all.range,
                            .per_range = {INFINITY, 0},        .clearance = INFINITY};
    if (count <= IBL_BLOCK_LAMPS) {
        for (uint32_t i = 0; i < count; i++)
            add_to_leaf(&p->lights->items[lamps[i].item], node, &tree->blocks[index]);
        return;
    }
    const bool is_one_kind = p->kinds[first] == p->kinds[first + count - 1];
    const uint32_t lower = is_one_kind ? IBL_DIV_UP(count, IBL_BLOCK_LAMPS) / 2 * IBL_BLOCK_LAMPS
                                       : split_by_kind(p->kinds + first, count);
    if (is_one_kind)
        ibl_split_lights(lamps, count, lower, &all.box);
    plant(p, first, lower);
    node->second = tree->count;
    plant(p, first + lower, count - lower);
    for (int i = 0; i < 2; i++) {
        const ibl_lamp_node *child = &tree->nodes[i ? node->second : index + 1];
        node->power += child->power;
        node->is_shaped |= child->is_shaped;
        join_ranges(node, child->per_range[0], child->per_range[1]);
    }
    const ibl_lamp_block *children[2] = {&tree->blocks[index + 1], &tree->blocks[node->second]};
    if (is_one_kind && p->kinds[first] != POOLED && node->power < MOST_POWER)
        node->clearance = ibl_choose_stand_ins(node, children, &tree->blocks[index]);
}

ibl_status ibl_build_lamp_tree(ibl_context *context, const ibl_lights *lights, ibl_lamp_tree *tree)
{
    *tree = (ibl_lamp_tree){0};
    const size_t count = lights->lamps.count;
    if (count == 0)
        return IBL_OK;
    /* Each kind may leave one leaf part full. */
    const size_t most_nodes = 2 * (count / IBL_BLOCK_LAMPS + count / LEAST_OF_A_KIND + 1);
    tree->nodes = ibl_alloc(context, most_nodes, sizeof *tree->nodes);
    tree->blocks = ibl_alloc_zeroed(context, most_nodes, sizeof *tree->blocks);
    const planting p = {lights, tree, ibl_alloc(context, count, sizeof *p.lamps),
                        ibl_alloc(context, count, sizeof *p.kinds)};
    lamp_kind *sorted = ibl_alloc(context, count, sizeof *sorted);
    const bool has_room = tree->nodes && tree->blocks && p.lamps && p.kinds && sorted;
    if (has_room) {
        list_by_kind(&p, sorted);
        plant(&p, 0, (uint32_t)count);
    }
    ibl_free(context, sorted);
    ibl_free(context, p.kinds);
    ibl_free(context, p.lamps);
    return has_room ? IBL_OK : IBL_ERROR_MEMORY;
}

void ibl_lamp_tree_free(ibl_context *context, ibl_lamp_tree *tree)
{
    ibl_free(context, tree->blocks);
    ibl_free(context, tree->nodes);
}
