#include "render/splat_blend.h"

#define GREATEST_ALPHA 0.99f /* as in training */
/* Below this a pixel is opaque. It is not left nearly so, because a sun would shine through. */
#define LEAST_CLEARNESS (1.0f / 1024)

_Static_assert(IBL_TILE_PATCHES == 8, "a row of patches is a byte of `unfilled`");

/* Returns whether any pixel is still clear. (u0, v0) is the offset of the first pixel's centre. */
IBL_INLINE bool blend_patch(ibl_patch *patch, const ibl_ellipse *e, float u0, float v0)
{
    unsigned still_clear = 0;
    for (int first = 0; first < IBL_PATCH_PIXELS; first += IBL_LANES) {
        const vint pixel = vtruncate(vlane_indices()) + first;
        const vfloat u = u0 + vto_float(pixel & 3), v = v0 + vto_float(pixel >> 2);
        const vfloat power = e->log_opacity + u * (e->uu * u + e->uv * v) + e->vv * v * v;
        const vint touched = power > log2f(IBL_LEAST_SPLAT_ALPHA);
        if (!vmask_bits(touched)) {
            still_clear |= vmask_bits(vload(patch->clear + first) > 0);
            continue;
        }
        const vfloat alpha =
            vselect(touched, vmin(vexp2(power), vsplat(GREATEST_ALPHA)), vsplat(0));
        const vfloat before = vload(patch->clear + first), dimmed = before - before * alpha;
        const vint is_clear = dimmed > LEAST_CLEARNESS;
        const vfloat after = vselect(is_clear, dimmed, vsplat(0));
        const vint in_front = e->depth < vload(patch->depth + first);
        const vfloat share =
            (before - after) * vselect(in_front, vsplat(1), vload(patch->open + first));
        for (int c = 0; c < 3; c++)
            vstore(patch->color[c] + first, vload(patch->color[c] + first) + share * e->color[c]);
        vstore(patch->clear + first, after);
        vstore(patch->clear_before + first,
               vselect(in_front, after, vload(patch->clear_before + first)));
        still_clear |= vmask_bits(is_clear);
    }
    return still_clear;
}

/* Bits from `first` to `last`, which count pixels from the tile's edge, for steps of `stride`. */
IBL_INLINE uint64_t patches_between(int first, int last, int stride)
{
    const int low = IBL_MAX(first, 0) / IBL_PATCH * stride;
    const int high = (IBL_MIN(last, IBL_SPLAT_TILE - 1) / IBL_PATCH + 1) * stride;
    return UINT64_MAX >> (64 - high) & UINT64_MAX << low;
}

void IBL_KERNEL(ibl_blend_ellipses)(ibl_splat_tile *tile, const ibl_ellipse *ellipses,
                                    const ibl_ellipse_rows *rows, const uint16_t *chosen,
                                    size_t count)
{
    const uint64_t in_every_row = 0x0101010101010101;
    uint64_t unfilled = tile->unfilled;
    for (size_t i = 0; i < count && unfilled; i++) {
        const ibl_ellipse e = ellipses[chosen[i]];
        const ibl_ellipse_rows span = rows[chosen[i]];
        const float u = (float)tile->left + 0.5f - e.x, v = (float)tile->top + 0.5f - e.y;
        uint64_t todo =
            unfilled &
            patches_between(e.left - tile->left, e.right - tile->left, 1) * in_every_row &
            patches_between(span.top - tile->top, span.bottom - tile->top, IBL_TILE_PATCHES);
        for (; todo; todo &= todo - 1) {
            const int bit = __builtin_ctzll(todo);
            const int row = bit / IBL_TILE_PATCHES, column = bit % IBL_TILE_PATCHES;
            if (!blend_patch(&tile->patches[row][column], &e, u + (float)(column * IBL_PATCH),
                             v + (float)(row * IBL_PATCH)))
                unfilled &= ~((uint64_t)1 << bit);
        }
    }
    tile->unfilled = unfilled;
}
