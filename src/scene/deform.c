/* Morph targets and linear blend skinning. */
#include "scene/accessor.h"
#include "scene/matrix.h"
#include "scene/model.h"

#include <string.h>

/* A vertex counts once for its skin and once for each morph target that has a weight. */
#define MAX_MOVES 0x1p29
#define IDLE_TARGET_COST (1.0 / IBL_VERTEX_BLOCK) /* skipped once in each block */

static void read_attribute(const ibl_accessor *accessor, const ibl_vertex_block *block,
                           uint32_t width, float *values)
{
    if (values)
        ibl_accessor_read_range(accessor, block->first, block->count, width, values);
}

static void add_offsets(const ibl_accessor *offsets, float weight, const ibl_vertex_block *block,
                        uint32_t width, float *values)
{
    if (!offsets || !values)
        return;
    const uint32_t moved = IBL_MIN(width, offsets->components);
    float read[IBL_VERTEX_BLOCK * 4];
    read_attribute(offsets, block, moved, read);
    for (uint32_t i = 0; i < block->count; i++)
        for (uint32_t c = 0; c < moved; c++)
            values[i * width + c] += weight * read[i * moved + c];
}

static void morph(const ibl_morph_target *target, float weight, const ibl_vertex_block *block)
{
    add_offsets(target->positions, weight, block, 3, block->positions);
    add_offsets(target->normals, weight, block, 3, block->normals);
    add_offsets(target->tangents, weight, block, 4, block->tangents);
    add_offsets(target->colors, weight, block, 4, block->colors);
    for (int set = 0; set < IBL_MAX_UV_SETS; set++)
        add_offsets(target->uvs[set], weight, block, 2, block->uvs[set]);
}

static void apply_targets(const ibl_primitive *primitive, const ibl_scene_node *node,
                          const ibl_vertex_block *block)
{
    bool changes_colors = false;
    for (uint32_t i = 0; i < node->mesh->target_count; i++)
        if (node->weights[i] != 0) {
            morph(&primitive->targets[i], node->weights[i], block);
            changes_colors |= primitive->targets[i].colors != NULL;
        }
    for (uint32_t i = 0; changes_colors && block->colors && i < block->count * 4; i++)
        block->colors[i] = IBL_MIN(IBL_MAX(block->colors[i], 0), 1);
}

static void move_vertex(const float matrix[16], const ibl_vertex_block *block, uint32_t i)
{
    ibl_matrix_apply(matrix, block->positions + i * 3, 1);
    if (block->normals)
        ibl_matrix_apply_to_normal(matrix, block->normals + i * 3);
    if (block->tangents)
        ibl_matrix_apply(matrix, block->tangents + i * 4, 0);
}

/* A primitive with no joints, in a mesh that has some, follows its node. */
static void follow_node(const ibl_scene_node *node, const ibl_vertex_block *block)
{
    float matrix[16];
    ibl_matrix_multiply(ibl_skin_from_world(node->skin), node->world, matrix);
    for (uint32_t i = 0; i < block->count; i++)
        move_vertex(matrix, block, i);
}

static void add_joint_set(const ibl_accessor *joint_set, const ibl_accessor *weight_set,
                          const ibl_skin *skin, const ibl_vertex_block *block,
                          float (*restrict blends)[16])
{
    const uint32_t width = joint_set->components;
    uint32_t joints[IBL_VERTEX_BLOCK * 4];
    float weights[IBL_VERTEX_BLOCK * 4];
    ibl_accessor_read_integers(joint_set, block->first, block->count, joints);
    read_attribute(weight_set, block, width, weights);
    for (uint32_t i = 0; i < block->count; i++)
        for (uint32_t slot = i * width; slot < (i + 1) * width; slot++) {
            if (weights[slot] == 0) /* its joint may be anything */
                continue;
            for (int k = 0; k < 16; k++)
                blends[i][k] += weights[slot] * skin->joint_matrices[joints[slot]][k];
        }
}

static void skin_block(const ibl_primitive *primitive, const ibl_skin *skin,
                       const ibl_vertex_block *block)
{
    float blends[IBL_VERTEX_BLOCK][16];
    memset(blends, 0, block->count * sizeof blends[0]);
    for (int set = 0; set < IBL_MAX_JOINT_SETS; set++)
        if (primitive->joints[set])
            add_joint_set(primitive->joints[set], primitive->weights[set], skin, block, blends);
    for (uint32_t i = 0; i < block->count; i++) {
        /* The corner is the sum of the weights, which files often leave short of 1. */
        const float total = blends[i][15];
        if (total > 0)
            for (int k = 0; k < 16; k++)
                blends[i][k] /= total;
        move_vertex(total > 0 ? blends[i] : skin->joint_matrices[0], block, i);
    }
}

void ibl_read_posed_vertices(const ibl_primitive *primitive, const ibl_scene_node *node,
                             const ibl_vertex_block *block)
{
    read_attribute(primitive->positions, block, 3, block->positions);
    read_attribute(primitive->normals, block, 3, block->normals);
    read_attribute(primitive->tangents, block, 4, block->tangents);
    read_attribute(primitive->colors, block, 4, block->colors);
    for (int set = 0; set < IBL_MAX_UV_SETS; set++)
        read_attribute(primitive->uvs[set], block, 2, block->uvs[set]);
    if (!node)
        return;
    if (primitive->targets)
        apply_targets(primitive, node, block);
    if (node->skin && primitive->joints[0])
        skin_block(primitive, node->skin, block);
    else if (node->skin)
        follow_node(node, block);
}

bool ibl_node_is_deformed(const ibl_scene_node *node)
{
    if (!node->mesh)
        return false;
    for (uint32_t i = 0; i < node->mesh->target_count; i++)
        if (node->weights[i] != 0)
            return true;
    return node->skin != NULL;
}

ibl_status ibl_scene_check_deformation(ibl_context *context, const ibl_scene *scene)
{
    double moves = 0;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const ibl_scene_node *node = scene->nodes[i];
        if (!ibl_node_is_deformed(node))
            continue;
        const ibl_mesh *mesh = node->mesh;
        double passes = node->skin != NULL, vertices = 0;
        for (uint32_t target = 0; target < mesh->target_count; target++)
            passes += node->weights[target] != 0 ? 1 : IDLE_TARGET_COST;
        for (uint32_t p = 0; p < mesh->primitive_count; p++)
            vertices += IBL_MAX(mesh->primitives[p].positions->count, IBL_VERTEX_BLOCK);
        moves += passes * vertices * ibl_node_copy_count(node);
    }
    if (moves > MAX_MOVES)
        return ibl_fail(context, IBL_ERROR_LIMIT,
                        "skins and morph targets move more than 2^29 vertices");
    return IBL_OK;
}
