/* A node of the light tree: the light of one square of the source, and the moments of its
 * directions. Each direction is weighted by the sum of its three channels. */

struct node {
    vec3 flux;
    vec3 mean;     /* not normalised, so that n.mean is the exact mean cosine */
    vec3 squares;  /* the covariance's xx, yy and zz */
    vec3 products; /* its xy, yz and zx */
    /* A channel's flux times how far its own mean lies from `mean`. Green's is minus their sum. */
    vec3 red_dipole, blue_dipole;
    float radius;   /* no light is further from `mean` */
    float mottling; /* how far the channels' own covariances may differ from the shared one */
};

/* The covariance's trace: the mean squared distance from the mean. */
float spread_of(node n)
{
    return sum_of(n.squares);
}

/* Over the three channels, times a scale that keeps its square in range. */
float dipole_size(node n, float scale)
{
    vec3 green_dipole = -n.red_dipole - n.blue_dipole;
    return 2 * length(scale * max(abs(green_dipole), max(abs(n.red_dipole), abs(n.blue_dipole))));
}

const node DARK = node(vec3(0), vec3(0), vec3(0), vec3(0), vec3(0), vec3(0), 0, 0);

/* Less flux than this counts as none, so that its reciprocal stays finite. */
const float FAINTEST = 1e-30;

struct packed_node {
    vec4 a, b, c, d, e;
};

packed_node pack_node(node n)
{
    return packed_node(vec4(n.flux, n.radius), vec4(n.mean, n.mottling),
                       vec4(n.squares, n.products.x), vec4(n.red_dipole, n.products.y),
                       vec4(n.blue_dipole, n.products.z));
}

node unpack_node(packed_node p)
{
    return node(p.a.xyz, p.b.xyz, p.c.xyz, vec3(p.c.w, p.d.w, p.e.w), p.d.xyz, p.e.xyz, p.a.w,
                p.b.w);
}

layout(binding = IBL_GPU_BINDING_TREE) TREE_ACCESS buffer Tree { packed_node tree[]; };

/* A node's place is its column, row and face at its depth. */
uint node_index(uint depth, uvec3 place)
{
    uint shallower = face_count(source_shape) * (0x55555555u & ((1u << 2 * depth) - 1));
    return shallower + (((place.z << depth) + place.y) << depth) + place.x;
}

/* In pixels. */
float node_side(uint depth)
{
    return ldexp(1.0, int(job.source.pixel_depth) - int(depth));
}

bool is_in_source(uint depth, uvec3 place)
{
    return all(lessThan(vec2(place.xy) * node_side(depth), grid_size(job.source.grid)));
}

node stored_node(uint depth, uvec3 place)
{
    if (!is_in_source(depth, place))
        return DARK;
    return unpack_node(tree[node_index(depth, place)]);
}

mat3 covariance(node n)
{
    return mat3(n.squares.x, n.products.x, n.products.z, n.products.x, n.squares.y, n.products.y,
                n.products.z, n.products.y, n.squares.z);
}

node turned(node n, mat3 frame)
{
    mat3 c = frame * covariance(n) * transpose(frame);
    return node(n.flux, frame * n.mean, vec3(c[0][0], c[1][1], c[2][2]),
                vec3(c[0][1], c[1][2], c[2][0]), frame * n.red_dipole, frame * n.blue_dipole,
                n.radius, n.mottling);
}

/* Adds a square of uniform light to sums of moments about `origin`, by Gauss's 2 x 2 rule.
 * `corner` and `size` are in s and t. `sums.radius` gathers the furthest point's squared distance,
 * and `spreads` each channel's squared distances. */
void add_cell(inout node sums, inout vec3 spreads, vec3 origin, vec2 corner, vec2 size, vec3 light)
{
    float area = 0, furthest = 0;
    vec3 first = vec3(0), squares = vec3(0), products = vec3(0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec2 within = 0.2113248654 + 0.5773502692 * vec2(i & 1, i >> 1);
        vec4 direction = local_direction(source_shape, corner + size * within);
        vec3 offset = direction.xyz - origin, weighted = direction.w * offset;
        area += direction.w;
        first += weighted;
        squares += weighted * offset;
        products += weighted * offset.yzx;
        furthest = max(furthest, dot(offset, offset));
    }
    light *= 0.25 * size.x * size.y;
    float weight = sum_of(light);
    sums.flux += light * area;
    sums.mean += weight * first;
    sums.squares += weight * squares;
    sums.products += weight * products;
    spreads += light * sum_of(squares);
    sums.red_dipole += light.r * first;
    sums.blue_dipole += light.b * first;
    sums.radius = max(sums.radius, weight > 0 ? furthest : 0);
}

/* Makes a node of whole pixels, or of a part of one, from the source. */
node gathered_node(uint depth, uvec3 place)
{
    if (!is_in_source(depth, place))
        return DARK;
    float side = node_side(depth), cell = min(side, 1);
    vec2 start = vec2(place.xy) * side,
         extent = min(vec2(side), grid_size(job.source.grid) - start);
    vec2 to_face = 2 / grid_size(job.source.grid);
    vec3 origin = local_direction(source_shape, (start + 0.5 * extent) * to_face - 1).xyz;

    node sums = DARK;
    vec3 spreads = vec3(0);
    for (vec2 at = vec2(0); at.y < extent.y;) {
        add_cell(sums, spreads, origin, (start + at) * to_face - 1, cell * to_face,
                 radiance(ivec2(start + at), place.z));
        at = at.x + cell < extent.x ? vec2(at.x + cell, at.y) : vec2(0, at.y + cell);
    }
    if (sum_of(sums.flux) < FAINTEST)
        return DARK;

    float per_weight = 1 / sum_of(sums.flux);
    vec3 shift = sums.mean * per_weight;
    vec3 squares = max(sums.squares * per_weight - shift * shift, 0);
    float to_corner = side / (side - 2 * 0.2113248654 * cell); /* from the outermost point */
    node n = node(sums.flux, origin + shift, squares,
                  sums.products * per_weight - shift * shift.yzx,
                  sums.red_dipole - sums.flux.r * shift, sums.blue_dipole - sums.flux.b * shift,
                  sqrt(sums.radius) * to_corner + length(shift), 0);
    vec3 unshared = spreads - sums.flux * (sum_of(spreads) * per_weight);
    n.mottling = sum_of(abs(unshared)) * per_weight + dipole_size(n, per_weight) * n.radius;
    return turned(n, source_turn() * face_frame(source_shape, place.z));
}
