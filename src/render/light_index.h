/* A tree over lights by place, so that a point finds the few that matter to it among thousands
 * (after Conty Estevez and Kulla 2018, "Importance Sampling of Many Lights"). */
#ifndef IBL_RENDER_LIGHT_INDEX_H
#define IBL_RENDER_LIGHT_INDEX_H

#include "render/world.h"

/* One light, or all those under a node. */
typedef struct ibl_light_cluster {
    ibl_box box;
    float power;
    float range;   /* past the box; may be INFINITY */
    uint32_t item; /* the light's place in the list that the index was built from */
} ibl_light_cluster;

static inline ibl_light_cluster ibl_join_clusters(ibl_light_cluster a, ibl_light_cluster b)
{
    return (ibl_light_cluster){ibl_box_union(a.box, b.box), at_most(a.power + b.power, 1e30f),
                               .range = at_least(a.range, b.range)};
}

/* Moves to the front the `rank` lights that are lowest along the longest side of their box. */
void ibl_split_lights(ibl_light_cluster *lights, ptrdiff_t count, ptrdiff_t rank,
                      const ibl_box *box);

/* A heap: node i has children 2i and 2i + 1, and nodes from `count` on are single lights. */
typedef struct ibl_light_index {
    ibl_light_cluster *nodes;
    uint32_t *node_of_item;
    uint32_t count;
} ibl_light_index;

/* Reorders `lights`, and sets their items. Free the index after a failure too. */
ibl_status ibl_index_lights(ibl_context *context, ibl_light_cluster *lights, uint32_t count,
                            ibl_light_index *index);
void ibl_light_index_free(ibl_context *context, ibl_light_index *index);

/* Picks an item by its likely light at `point`. Returns the chance of that, or 0 if there is none.
 * `unit` chooses, and is then stretched to be uniform again. */
float ibl_pick_light(const ibl_light_index *index, float4 point, float *unit, uint32_t *item);
float ibl_light_chance(const ibl_light_index *index, float4 point, uint32_t item);

/* Visits each item whose range reaches `point`. `cursor` starts at 0. */
bool ibl_next_light_in_range(const ibl_light_index *index, float4 point, uint32_t *cursor,
                             uint32_t *item);

#endif
