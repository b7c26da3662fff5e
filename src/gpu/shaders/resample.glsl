/* Area averages of the source, for unfiltered levels.
 *
 * A piece of a texel is a quadrilateral on the source, and takes from each cell exactly the part
 * that it covers. Neighbours share their corners, so every cell's light is given out once. Cells
 * are the source's pixels or, when magnifying, smoothly shaded parts of them, as in
 * sphere/enlarge.c. */

vec2 cell_count()
{
    return grid_size(job.source.grid) * vec2(job.enlarge_x, job.enlarge_y);
}

/* The pixel that lies at a place up to one pixel beyond a face's edge. */
vec3 radiance_across_edges(ivec2 pixel, uint face)
{
    ivec2 size = ivec2(grid_size(job.source.grid)), inner = clamp(pixel, ivec2(0), size - 1);
    if (source_shape == IBL_GPU_PANORAMA)
        return radiance(ivec2((pixel.x + size.x) % size.x, inner.y), 0);
    if (source_shape == IBL_GPU_OCTAHEDRAL)
        return radiance(mix(inner, size - 1 - inner, notEqual(pixel, inner).yx), 0);
    vec2 point = face_point(job.source.grid, inner + 0.5 + 0.501 * (pixel - inner));
    vec3 direction = face_frame(source_shape, face) * vec3(point, 1), along = abs(direction);
    uint axis = along.z >= max(along.x, along.y) ? 2 : uint(along.y > along.x);
    face = 2 * axis + uint(direction[axis] < 0);
    direction *= face_frame(source_shape, face);
    return radiance(min(ivec2((0.5 + 0.5 * direction.xy / direction.z) * size), size - 1), face);
}

/* Steradians per unit of s t, at a point that is given as a fraction of the face. */
float density_at(vec2 fraction)
{
    return local_direction(source_shape, 2 * fraction - 1).w;
}

/* The value that pixels share, from the sum of their (radiance, 1) and that sum by density. */
vec3 shared_value(vec4 plain, vec4 by_density)
{
    return (2 * plain.rgb / plain.w + by_density.rgb / by_density.w) / 3;
}

vec3 cell_radiance(ivec2 cell, uint face)
{
    if (job.enlarge_x * job.enlarge_y == 1)
        return radiance(cell, face);
    vec2 size = grid_size(job.source.grid), at = (cell + 0.5) / vec2(job.enlarge_x, job.enlarge_y);
    vec2 offset = 2 * fract(at) - 1, toward = abs(offset);
    vec4 plain[4], dense[4];
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 pixel = ivec2(at) + ivec2(i & 1, i >> 1) * ivec2(sign(offset));
        plain[i] = vec4(radiance_across_edges(pixel, face), 1);
        dense[i] = plain[i] * density_at((clamp(vec2(pixel), vec2(0), size - 1) + 0.5) / size);
    }
    vec3 beside = shared_value(plain[0] + plain[1], dense[0] + dense[1]);
    vec3 below = shared_value(plain[0] + plain[2], dense[0] + dense[2]);
    vec3 corner = shared_value(plain[0] + plain[1] + plain[2] + plain[3],
                               dense[0] + dense[1] + dense[2] + dense[3]);
    return mix(mix(plain[0].rgb, beside, toward.x), mix(below, corner, toward.x), toward.y);
}

/* The integral of clamp(y, 0, size.y) dx along an edge, for x from 0 to size.x. Around a closed
 * outline these add up to the area that it shares with that box (Green's theorem). */
float area_under(vec2 from, vec2 to, vec2 size)
{
    vec2 x = clamp(vec2(from.x, to.x), 0, size.x);
    float run = to.x - from.x;
    vec2 y = from.y + (x - from.x) * ((to.y - from.y) / (abs(run) > 1e-9 ? run : 1));
    float low = min(y.x, y.y), high = max(y.x, y.y);
    vec2 inside = clamp(vec2(low, high), 0, size.y);
    float integral = 0.5 * (inside.y - inside.x) * (inside.y + inside.x) +
                     size.y * max(high - max(low, size.y), 0);
    return (x.y - x.x) * (high - low > 1e-9 ? integral / (high - low) : inside.x);
}

/* A piece's four edges on a chart, in cells. A chart is a part of the source that is seen without
 * a seam: a cube's face, a quarter of an octahedral map, or a panorama from one of its poles. */
struct outline {
    vec2 from[4], to[4];
    vec2 chart_low, chart_high;
    uint face;
    bool is_upside_down;
};

/* Returns (light, solid angle), both times the number of cells in a face. */
vec4 light_inside(outline piece)
{
    const float rounding = 1e-6; /* of an area; a sun would show through less */
    vec2 low = piece.from[0], high = low, middle = vec2(0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        low = min(low, min(piece.from[i], piece.to[i]));
        high = max(high, max(piece.from[i], piece.to[i]));
        middle += (piece.from[i] + piece.to[i]) / 8;
    }
    low = max(low, piece.chart_low);
    high = min(high, piece.chart_high);
    vec2 first = floor(low), count = cell_count();
    vec4 sum = vec4(0);
    for (vec2 cell = first; cell.y <= high.y && first.x <= high.x;) {
        vec2 start = max(cell, low), size = max(min(cell + 1, high) - start, 0);
        float area = 0;
        [[unroll]] for (int i = 0; i < 4; i++)
            area += area_under(piece.from[i] - start, piece.to[i] - start, size);
        area = abs(area) > rounding ? abs(area) : cell == floor(middle) ? rounding : 0;
        ivec2 index = ivec2(cell.x < 0 ? cell.x + count.x : cell.x, cell.y);
        if (source_shape == IBL_GPU_PANORAMA) {
            index.x -= index.x >= count.x ? int(count.x) : 0;
            index.y = piece.is_upside_down ? int(count.y) - 1 - index.y : index.y;
        }
        vec3 light = cell_radiance(clamp(index, ivec2(0), ivec2(count) - 1), piece.face);
        sum += vec4(light, 1) * (area * max(density_at((start + 0.5 * size) / count), 1e-9));
        cell = cell.x + 1 <= high.x ? vec2(cell.x + 1, cell.y) : vec2(first.x, cell.y + 1);
    }
    return sum;
}

vec4 light_from_panorama(vec3 corners[4])
{
    vec3 middle = corners[0] + corners[1] + corners[2] + corners[3];
    float around = atan(middle.z, middle.x) / (2 * PI);
    outline piece;
    piece.face = 0;
    piece.is_upside_down = middle.y < 0;
    piece.chart_low = vec2(-cell_count().x, 0);
    piece.chart_high = cell_count() * vec2(2, 1);
    vec2 points[4];
    bool is_pole[4];
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec3 d = corners[i];
        is_pole[i] = length(d.xz) < 1e-6;
        float turns = is_pole[i] ? around : 0.5 * half_turns_to(d.xz);
        points[i] = cell_count() * vec2(turns + 0.5 + round(around - turns),
                                        half_turns_to(vec2(middle.y < 0 ? -d.y : d.y, length(d.xz))));
    }
    /* An edge runs to a pole along a meridian. The top of the chart adds nothing under it. */
    [[unroll]] for (int i = 0; i < 4; i++) {
        int next = (i + 1) % 4;
        piece.from[i] = is_pole[i] ? vec2(points[next].x, 0) : points[i];
        piece.to[i] = is_pole[next] ? vec2(piece.from[i].x, 0) : points[next];
    }
    return light_inside(piece);
}

vec2 quarter_signs(uint chart)
{
    return 1 - 2 * vec2(chart & 1, chart >> 1);
}

/* (s, t, 1) times a factor that is small or negative far outside the chart. */
vec3 project(vec3 d, uint chart)
{
    if (source_shape == IBL_GPU_CUBE)
        return d * face_frame(source_shape, chart);
    vec2 outward = quarter_signs(chart) * d.xz;
    float norm = outward.x + outward.y + abs(d.y);
    return vec3(quarter_signs(chart) * (d.y < 0 ? norm - outward.yx : outward), norm);
}

vec4 light_from_chart(vec3 corners[4], uint chart)
{
    outline piece;
    bool is_near = true;
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec3 point = project(corners[i], chart);
        is_near = is_near && point.z > 0.3;
        piece.from[i] = piece.to[(i + 3) % 4] = (0.5 + 0.5 * point.xy / point.z) * cell_count();
    }
    if (!is_near)
        return vec4(0);
    bool is_cube = source_shape == IBL_GPU_CUBE;
    piece.face = is_cube ? chart : 0;
    piece.is_upside_down = false;
    piece.chart_low = is_cube ? vec2(0) : 0.5 * max(quarter_signs(chart), 0) * cell_count();
    piece.chart_high = piece.chart_low + (is_cube ? 1 : 0.5) * cell_count();
    return light_inside(piece);
}

const bool bends_at_poles = source_shape == IBL_GPU_PANORAMA && target_shape != IBL_GPU_PANORAMA;

float texels_from_pole(uvec3 texel)
{
    return 0.5 * job.target.grid.width * length(target_direction(texel.xy + 0.5, texel.z).xz);
}

/* Whether a texel covers many times more pixels than most do. */
bool is_crowded(uvec3 texel)
{
    return bends_at_poles && texels_from_pole(texel) < min(6, job.target.grid.width / 16);
}

/* Near a panorama's poles straight edges become curves, so texels there are cut finer, and into an
 * even number, which puts the pole at a corner. */
uint pieces_of(uvec3 texel)
{
    if (!bends_at_poles)
        return job.pieces;
    uint wanted = uint(ceil(sqrt(64 * job.pieces / max(texels_from_pole(texel), 0.25))));
    wanted = max(wanted, is_crowded(texel) ? 10 : 1);
    return wanted == 1 ? job.pieces : (max(wanted, job.pieces) + 1) & ~1u;
}

/* One lane's share of the sums whose ratio is the texel's average. */
vec4 source_in_texel(uvec3 texel, uint lane, uint lanes)
{
    uint pieces = pieces_of(texel);
    vec4 sum = vec4(0);
    for (uint piece = lane; piece < pieces * pieces; piece += lanes) {
        vec3 corners[4];
        [[unroll]] for (uint i = 0; i < 4; i++) {
            uvec2 corner = uvec2(piece % pieces + ((i ^ i >> 1) & 1), piece / pieces + (i >> 1));
            corners[i] =
                target_direction(texel.xy + vec2(corner) / pieces, texel.z).xyz * source_turn();
        }
        if (source_shape == IBL_GPU_PANORAMA)
            sum += light_from_panorama(corners);
        else
            for (uint chart = 0; chart < (source_shape == IBL_GPU_CUBE ? 6 : 4); chart++)
                sum += light_from_chart(corners, chart);
    }
    return sum;
}
