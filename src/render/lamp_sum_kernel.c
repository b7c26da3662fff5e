#include "render/lamp_sum.h"

#include "render/lamp_cut.h"

typedef struct vector_lanes {
    vfloat x, y, z;
} vector_lanes;

/* Goes through a cut of the tree, nearest first, and stops at each vector of lamps that shine. */
typedef struct lamp_walk {
    const ibl_lamp_tree *tree;
    const lamp_receiver *receiver;
    uint32_t *waiting; /* a stack of nodes, with room for the tree's depth */
    int waiting_count;
    const ibl_lamp_node *node;
    const ibl_lamp_block *block;
    int lane;                    /* the block's first in this vector */
    vector_lanes to_light, half; /* unit vectors, or else zero */
    vfloat distance, attenuation, cosine;
    vfloat brightness, total; /* irradiance with its channels added: of these lamps, and so far */
} lamp_walk;

IBL_INLINE vector_lanes splat_vector(float4 v)
{
    return (vector_lanes){vsplat(v[0]), vsplat(v[1]), vsplat(v[2])};
}

IBL_INLINE vector_lanes load_vector(const float values[3][IBL_BLOCK_LAMPS], int lane)
{
    return (vector_lanes){vload(values[0] + lane), vload(values[1] + lane),
                          vload(values[2] + lane)};
}

IBL_INLINE vfloat dot_lanes(vector_lanes a, vector_lanes b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Returns one over the length of v + offset. */
IBL_INLINE vfloat add_and_normalize(vector_lanes v, float4 offset, vector_lanes *unit,
                                    vfloat *length)
{
    v = (vector_lanes){v.x + offset[0], v.y + offset[1], v.z + offset[2]};
    const vfloat squared = vmax(dot_lanes(v, v), vsplat(1e-30f)), rough = vrough_rsqrt(squared);
    const vfloat scale = rough * (1.5f - 0.5f * (squared * rough) * rough); /* Newton's step */
    *unit = (vector_lanes){v.x * scale, v.y * scale, v.z * scale};
    *length = squared * scale;
    return scale;
}

/* From a cross product, which keeps the digits that 1 - cos^2 loses near the peak. */
IBL_INLINE vfloat sine_squared(float4 a, vector_lanes b)
{
    const vector_lanes cross = {a[1] * b.z - a[2] * b.y, a[2] * b.x - a[0] * b.z,
                                a[0] * b.y - a[1] * b.x};
    return vmin(dot_lanes(cross, cross), vsplat(1));
}

IBL_INLINE vfloat lit_cosine(float4 normal, vector_lanes to_light)
{
    return vmax(dot_lanes(splat_vector(normal), to_light), vsplat(0));
}

IBL_INLINE lamp_walk start_walk(const ibl_lamp_tree *tree, const lamp_receiver *receiver,
                                uint32_t waiting[IBL_LAMP_TREE_DEPTH])
{
    waiting[0] = 0;
    return (lamp_walk){tree, receiver, waiting, .waiting_count = tree->count > 0};
}

IBL_INLINE void open_node(lamp_walk *w)
{
    const ibl_lamp_node *nodes = w->tree->nodes, *first = w->node + 1;
    const ibl_lamp_node *second = &nodes[w->node->second];
    const bool is_second_nearer =
        dot3(second->middle - first->middle, w->receiver->position - w->node->middle) > 0;
    w->waiting[w->waiting_count++] = (uint32_t)((is_second_nearer ? first : second) - nodes);
    w->waiting[w->waiting_count++] = (uint32_t)((is_second_nearer ? second : first) - nodes);
}

IBL_INLINE bool next_node(lamp_walk *w)
{
    while (w->waiting_count > 0) {
        const uint32_t index = w->waiting[--w->waiting_count];
        w->node = &w->tree->nodes[index];
        w->block = &w->tree->blocks[index];
        const node_verdict verdict = judge_node(w->receiver, w->node, w->block, w->total);
        if (verdict == NODE_SERVES)
            return true;
        if (verdict == NODE_OPENS)
            open_node(w);
    }
    return false;
}

/* Returns whether any of the vector's lamps reach the point. */
IBL_INLINE bool measure_lamps(lamp_walk *w)
{
    const lamp_receiver *r = w->receiver;
    const float(*fade)[IBL_BLOCK_LAMPS] = w->block->fade[r->is_phong];
    const vfloat per_distance = add_and_normalize(load_vector(w->block->position, w->lane),
                                                  -r->position, &w->to_light, &w->distance);
    if (w->node->is_shaped) {
        vfloat terms[IBL_FADE_TERMS];
        for (int i = 0; i < IBL_FADE_TERMS; i++)
            terms[i] = vload(fade[i] + w->lane);
        w->attenuation = lamp_fading(terms, w->distance,
                                     dot_lanes(w->to_light, load_vector(w->block->axis, w->lane)));
    } else {
        w->attenuation = vselect(vload(fade[IBL_FADE_IS_LINEAR] + w->lane) > 0, vsplat(1),
                                 vmin(per_distance * per_distance, vsplat(1e12f)));
    }
    w->cosine = lit_cosine(r->normal, w->to_light);
    const vector_lanes color = load_vector(w->block->colors[0], w->lane);
    w->brightness = (color.x + color.y + color.z) * w->attenuation * w->cosine;
    return vmask_bits(w->attenuation > 0);
}

IBL_INLINE bool next_lamps(lamp_walk *w)
{
    do {
        w->lane += IBL_LANES;
        if (!w->block || w->lane >= w->block->count) {
            if (!next_node(w))
                return false;
            w->lane = 0;
        }
    } while (!measure_lamps(w));
    w->total += w->brightness;
    vfloat length;
    (void)add_and_normalize(w->to_light, w->receiver->to_eye, &w->half, &length);
    return true;
}

IBL_INLINE void add_light(const lamp_walk *w, const float colors[3][IBL_BLOCK_LAMPS],
                          vector_lanes reflectance, vector_lanes *sum)
{
    const vector_lanes color = load_vector(colors, w->lane);
    sum->x += color.x * (reflectance.x * w->attenuation);
    sum->y += color.y * (reflectance.y * w->attenuation);
    sum->z += color.z * (reflectance.z * w->attenuation);
}

IBL_INLINE float4 total_of(vector_lanes sum)
{
    return max4((float4){vsum(sum.x), vsum(sum.y), vsum(sum.z), 0}, splat4(0));
}

IBL_INLINE void add_tinted(float4 color, vfloat amount, vector_lanes *sum)
{
    *sum = (vector_lanes){sum->x + color[0] * amount, sum->y + color[1] * amount,
                          sum->z + color[2] * amount};
}

IBL_INLINE void add_gloss(const lamp_walk *w, const ibl_gloss *gloss, vector_lanes *sum)
{
    const vfloat nl = lit_cosine(gloss->normal, w->to_light);
    const vfloat value = gloss_lobe(gloss, nl, sine_squared(gloss->normal, w->half)).value;
    add_tinted(gloss->f0, value, sum);
    add_tinted(gloss->f90 - gloss->f0, value * grazing_share(dot_lanes(w->to_light, w->half)), sum);
}

float4 IBL_KERNEL(ibl_sum_lamps)(const ibl_lamp_tree *tree, const ibl_surface *surface,
                                 const ibl_bsdf *bsdf)
{
    const float4 normal = bsdf->specular.normal, diffuse = bsdf->diffuse / IBL_PIF;
    vector_lanes sum = {0};
    const lamp_receiver receiver = physical_receiver(surface, bsdf);
    uint32_t waiting[IBL_LAMP_TREE_DEPTH];
    for (lamp_walk walk = start_walk(tree, &receiver, waiting); next_lamps(&walk);) {
        const vfloat nl = walk.cosine;
        vector_lanes reflectance = {0};
        add_tinted(diffuse, nl, &reflectance);
        add_gloss(&walk, &bsdf->specular, &reflectance);
        if (bsdf->sheen_roughness > 0)
            add_tinted(bsdf->sheen, sheen_lobe(bsdf, nl, sine_squared(normal, walk.half)),
                       &reflectance);
        if (bsdf->coat_chance > 0)
            add_gloss(&walk, &bsdf->coat, &reflectance);
        add_light(&walk, walk.block->colors[0], reflectance, &sum);
    }
    return total_of(sum);
}

ibl_phong_light IBL_KERNEL(ibl_sum_phong_lamps)(const ibl_lamp_tree *tree,
                                                const ibl_surface *surface)
{
    vector_lanes diffuse = {0}, specular = {0};
    const lamp_receiver receiver = phong_receiver(surface);
    uint32_t waiting[IBL_LAMP_TREE_DEPTH];
    for (lamp_walk walk = start_walk(tree, &receiver, waiting); next_lamps(&walk);) {
        const vfloat nl = walk.cosine;
        const vfloat shine =
            phong_highlight(surface->material, lit_cosine(surface->normal, walk.half));
        add_light(&walk, walk.block->colors[0], (vector_lanes){nl, nl, nl}, &diffuse);
        add_light(&walk, walk.block->colors[1], (vector_lanes){shine, shine, shine}, &specular);
    }
    return (ibl_phong_light){.diffuse = total_of(diffuse), .specular = total_of(specular)};
}

IBL_INLINE ibl_lamp_ray ray_to(const lamp_walk *w, int i, float brightness)
{
    const vector_lanes color = load_vector(w->block->colors[0], w->lane);
    const float4 hue = {color.x[i], color.y[i], color.z[i], 0};
    return (ibl_lamp_ray){{w->to_light.x[i], w->to_light.y[i], w->to_light.z[i], 0},
                          hue / dot3(hue, splat4(1)) * brightness,
                          w->distance[i]};
}

/* Faint lamps are laid end to end by their light, and picked at even steps. */
typedef struct ray_picker {
    ibl_lamp_ray *rays;
    uint32_t count;
    float step, until_pick;
} ray_picker;

IBL_INLINE void pick_among(const lamp_walk *w, ray_picker *p)
{
    if (vsum(w->brightness) < p->until_pick) {
        p->until_pick -= vsum(w->brightness);
        return;
    }
    for (unsigned lit = vmask_bits(w->brightness > 0); lit; lit &= lit - 1) {
        const int i = __builtin_ctz(lit);
        const bool is_faint = w->brightness[i] < p->step;
        p->until_pick -= is_faint ? w->brightness[i] : 0;
        if ((is_faint && p->until_pick >= 0) || p->count == IBL_LAMP_RAYS)
            continue;
        p->until_pick += is_faint ? p->step : 0;
        p->rays[p->count++] = ray_to(w, i, is_faint ? p->step : w->brightness[i]);
    }
}

/* Rays go to real lamps only. Stand-ins tell which nodes no pick falls in. */
uint32_t IBL_KERNEL(ibl_choose_lamp_rays)(const ibl_lamp_tree *tree, const ibl_surface *surface,
                                          float choice, ibl_lamp_ray rays[IBL_LAMP_RAYS])
{
    const lamp_receiver receiver = matte_receiver(surface, surface->normal);
    uint32_t waiting[IBL_LAMP_TREE_DEPTH];
    lamp_walk walk = start_walk(tree, &receiver, waiting);
    while (next_lamps(&walk)) {
    }
    const vfloat total = walk.total;
    const float step = vsum(total) / IBL_LAMP_RAYS;
    ray_picker picker = {rays, .step = step, .until_pick = choice * step};
    walk = start_walk(tree, &receiver, waiting);
    walk.total = total;
    while (next_node(&walk)) {
        vfloat brightness = {0};
        for (walk.lane = 0; walk.lane < walk.block->count; walk.lane += IBL_LANES) {
            if (measure_lamps(&walk) && !walk.node->second)
                pick_among(&walk, &picker);
            brightness += walk.brightness;
        }
        if (!walk.node->second)
            continue;
        if (vsum(brightness) > picker.until_pick)
            open_node(&walk);
        else
            picker.until_pick -= at_least(vsum(brightness), 0);
    }
    return picker.count;
}
