#include "render/light_index.h"

#include "render/sequence.h"

/* Hoare's selection. */
void ibl_split_lights(ibl_light_cluster *lights, ptrdiff_t count, ptrdiff_t rank,
                      const ibl_box *box)
{
    const float4 size = box->max - box->min;
    const int axis = size[0] == largest3(size) ? 0 : size[1] > size[2] ? 1 : 2;
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        const float pivot = ibl_box_middle(&lights[rank].box)[axis];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (ibl_box_middle(&lights[i].box)[axis] < pivot)
                i++;
            while (ibl_box_middle(&lights[j].box)[axis] > pivot)
                j--;
            if (i > j)
                break;
            const ibl_light_cluster swapped = lights[i];
            lights[i++] = lights[j];
            lights[j--] = swapped;
        }
        low = j < rank ? i : low;
        high = rank < i ? j : high;
    }
}

/* Each level of the heap below `node` adds the leaves that lie in its span. */
static uint32_t leaves_under(const ibl_light_index *index, uint64_t node)
{
    uint64_t leaves = 0;
    for (uint64_t end = node + 1; node < 2 * (uint64_t)index->count; node *= 2, end *= 2)
        if (end > index->count)
            leaves += IBL_MIN(end, 2 * (uint64_t)index->count) - IBL_MAX(node, index->count);
    return (uint32_t)leaves;
}

static void build(ibl_light_index *index, uint32_t node, ibl_light_cluster *lights, uint32_t count)
{
    ibl_light_cluster *all = &index->nodes[node];
    *all = lights[0];
    if (count == 1) {
        index->node_of_item[all->item] = node;
        return;
    }
    for (uint32_t i = 1; i < count; i++)
        *all = ibl_join_clusters(*all, lights[i]);
    const uint32_t lower = leaves_under(index, 2 * (uint64_t)node);
    ibl_split_lights(lights, count, lower, &all->box);
    build(index, 2 * node, lights, lower);
    build(index, 2 * node + 1, lights + lower, count - lower);
}

ibl_status ibl_index_lights(ibl_context *context, ibl_light_cluster *lights, uint32_t count,
                            ibl_light_index *index)
{
    *index = (ibl_light_index){0};
    if (count == 0)
        return IBL_OK;
    *index = (ibl_light_index){ibl_alloc(context, 2 * (size_t)count, sizeof *index->nodes),
                               ibl_alloc(context, count, sizeof *index->node_of_item), count};
    if (!index->nodes || !index->node_of_item)
        return IBL_ERROR_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        lights[i].item = i;
    build(index, 1, lights, count);
    return IBL_OK;
}

void ibl_light_index_free(ibl_context *context, ibl_light_index *index)
{
    ibl_free(context, index->nodes);
    ibl_free(context, index->node_of_item);
}

IBL_INLINE bool reaches(const ibl_light_cluster *cluster, float4 point)
{
    if (cluster->range == INFINITY)
        return true;
    const float4 gap = point - min4(max4(point, cluster->box.min), cluster->box.max);
    return dot3(gap, gap) < square(cluster->range);
}

/* The inverse square law, levelled off within the cluster. */
IBL_INLINE float importance(const ibl_light_cluster *cluster, float4 point)
{
    const float4 half = (cluster->box.max - cluster->box.min) * 0.5f;
    const float4 offset = cluster->box.min + half - point;
    const float squared = dot3(offset * offset + half * half * 0.25f, splat4(1));
    return reaches(cluster, point) ? at_most(cluster->power / at_least(squared, 1e-20f), 1e37f) : 0;
}

IBL_INLINE float chance_of_first_child(const ibl_light_index *index, size_t node, float4 point)
{
    const float first = importance(&index->nodes[2 * node], point);
    const float total = first + importance(&index->nodes[2 * node + 1], point);
    return total > 0 ? first / total : 0.5f;
}

float ibl_pick_light(const ibl_light_index *index, float4 point, float *unit, uint32_t *item)
{
    if (index->count == 0)
        return 0;
    float chance = 1;
    size_t node = 1;
    while (node < index->count) {
        for (size_t ahead = 4 * node; ahead < IBL_MIN(4 * node + 4, 2 * index->count); ahead++)
            __builtin_prefetch(&index->nodes[ahead].range);
        const float first = chance_of_first_child(index, node, point);
        const bool is_second = *unit >= first;
        const float taken = is_second ? 1 - first : first;
        *unit = at_most((*unit - (is_second ? first : 0)) / taken, IBL_BELOW_ONE);
        chance *= taken;
        node = 2 * node + is_second;
    }
    *item = index->nodes[node].item;
    return chance;
}

float ibl_light_chance(const ibl_light_index *index, float4 point, uint32_t item)
{
    float chance = 1;
    for (uint32_t node = index->node_of_item[item]; node > 1; node /= 2) {
        const float first = chance_of_first_child(index, node / 2, point);
        chance *= node % 2 ? 1 - first : first;
    }
    return chance;
}

/* The node that follows all those under `node`, depth first; 1 after the last. */
static uint32_t skip(uint32_t node)
{
    return (node + 1) >> __builtin_ctz(node + 1);
}

bool ibl_next_light_in_range(const ibl_light_index *index, float4 point, uint32_t *cursor,
                             uint32_t *item)
{
    uint32_t node = *cursor ? skip(*cursor) : 1;
    if (index->count == 0 || (*cursor && node == 1))
        return false;
    for (;;) {
        if (!reaches(&index->nodes[node], point)) {
            node = skip(node);
            if (node == 1)
                return false;
        } else if (node < index->count) {
            node *= 2;
        } else {
            *item = index->nodes[*cursor = node].item;
            return true;
        }
    }
}
