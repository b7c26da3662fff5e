#include "render/surface.h"

#define MIN_VIEW_COSINE 0.02f
#define MIN_FOOTPRINT_COSINE 0.03f
/* Of a coordinate's size: what rounding can move a hit by, with room to spare. */
#define CLEARANCE 0x1p-19f

/* A point of an element, from which to read vertex attributes and maps. */
typedef struct site {
    const ibl_shape *shape;
    const ibl_byte_values *byte_values;
    size_t vertices[3];
    float weights[3];
    float diameters[2][2]; /* of the ray's footprint, as changes to the second and third weights */
} site;

static site find_site(const ibl_world *world, const ibl_hit *hit)
{
    const ibl_geometry *geometry = &hit->part->shape->geometry;
    const uint32_t count = ibl_corner_count(geometry);
    const uint32_t *corners = geometry->indices + (size_t)count * hit->element;
    const float u = count > 1 ? hit->u : 0, v = count > 2 ? hit->v : 0;
    return (site){.shape = hit->part->shape,
                  .byte_values = &world->byte_values,
                  .vertices = {corners[0], corners[count > 1], corners[count - 1]},
                  .weights = {1 - u - v, u, v}};
}

/* Lanes past `components` are left over from the next vertex. */
IBL_INLINE float4 interpolate(const site *s, const float *values, size_t components)
{
    return load4(values + components * s->vertices[0]) * s->weights[0] +
           load4(values + components * s->vertices[1]) * s->weights[1] +
           load4(values + components * s->vertices[2]) * s->weights[2];
}

static float4 read_map(const site *s, const ibl_material_map *map)
{
    ibl_footprint footprint = {0};
    const float *uvs = map->uv_set < IBL_MAX_UV_SETS ? s->shape->geometry.uvs[map->uv_set] : NULL;
    for (int i = 0; uvs && i < 2; i++) {
        const float first = uvs[2 * s->vertices[0] + i];
        const float to_second = uvs[2 * s->vertices[1] + i] - first;
        const float to_third = uvs[2 * s->vertices[2] + i] - first;
        footprint.uv[i] = first + to_second * s->weights[1] + to_third * s->weights[2];
        for (int j = 0; j < 2; j++)
            footprint.diameters[j][i] =
                to_second * s->diameters[j][0] + to_third * s->diameters[j][1];
    }
    return ibl_read_map(map, s->byte_values, &footprint);
}

IBL_INLINE float4 read_color(const site *s, ibl_map_slot slot)
{
    const ibl_material_map *map = s->shape->material->maps[slot];
    return map ? clamp4(read_map(s, map), 0, INFINITY) : splat4(1);
}

IBL_INLINE float read_scalar(const site *s, ibl_map_slot slot)
{
    const ibl_material_map *map = s->shape->material->maps[slot];
    return map ? ibl_map_channel(map, read_map(s, map)) : 1;
}

static float4 read_base_texel(const site *s)
{
    float4 texel = read_color(s, IBL_MAP_BASE_COLOR);
    if (s->shape->geometry.colors)
        texel *= interpolate(s, s->shape->geometry.colors, 4);
    texel[3] *= read_scalar(s, IBL_MAP_OPACITY);
    return clamp4(texel, 0, INFINITY);
}

/* Babylon's standard material tints its emission by the diffuse and ambient textures. */
static float4 read_emission(const site *s)
{
    const ibl_material *material = s->shape->material;
    const float4 factor = clamp4(load3(material->emissive), 0, INFINITY);
    if (largest3(factor) == 0)
        return factor;
    const float4 emission = factor * read_color(s, IBL_MAP_EMISSIVE);
    const bool is_tinted =
        material->shading == IBL_SHADING_BLINN_PHONG && !material->emissive_is_added;
    return is_tinted ? emission * read_base_texel(s) * read_color(s, IBL_MAP_AMBIENT) : emission;
}

float ibl_alpha_at(const ibl_world *world, const ibl_hit *hit)
{
    const site s = find_site(world, hit);
    return read_base_texel(&s)[3] * s.shape->material->base_color[3];
}

float4 ibl_emission_at(const ibl_world *world, const ibl_hit *hit)
{
    const site s = find_site(world, hit);
    return read_emission(&s);
}

float4 ibl_triangle_corners(const ibl_part *part, uint32_t triangle, float4 corners[3])
{
    for (size_t i = 0; i < 3; i++)
        corners[i] =
            ibl_world_vertex(part, part->shape->geometry.indices[3 * (size_t)triangle + i]);
    const float4 normal = cross3(corners[1] - corners[0], corners[2] - corners[0]);
    return part->mirrored ? -normal : normal;
}

/* By the matrix of cofactors, which needs no inverse. */
static float4 normal_to_world(const ibl_part *part, float4 normal, float4 fallback)
{
    const float4 x = load4(part->matrix), y = load4(part->matrix + 4), z = load4(part->matrix + 8);
    normal = cross3(y, z) * normal[0] + cross3(z, x) * normal[1] + cross3(x, y) * normal[2];
    return normalize_or(part->mirrored ? -normal : normal, fallback);
}

/* A cone meets a plane in an ellipse that is stretched along the ray. */
static void measure_footprint(site *s, const ibl_ray *ray, float width, const float4 corners[3],
                              float4 normal)
{
    const float4 first = corners[1] - corners[0], second = corners[2] - corners[0];
    const float signed_area = dot3(cross3(first, second), normal);
    if (!isnormal(signed_area))
        return;
    float4 across, along;
    complete_basis(normal, &across, &along);
    across = normalize_or(cross3(normal, ray->direction), across);
    along = cross3(across, normal) /
            at_least(fabsf(dot3(normal, ray->direction)), MIN_FOOTPRINT_COSINE);
    const float4 duals[2] = {cross3(second, normal), cross3(normal, first)};
    for (int i = 0; i < 2; i++) {
        s->diameters[0][i] = dot3(across, duals[i]) * (width / signed_area);
        s->diameters[1][i] = dot3(along, duals[i]) * (width / signed_area);
    }
}

/* Lifts a point from its flat triangle toward the curved surface that the vertex normals stand for,
 * so that facets cast no shadows on each other (Hanika 2021, "Hacking the Shadow Terminator"). */
static float smooth_height(const site *s, const ibl_part *part, const float4 corners[3],
                           const ibl_surface *surface)
{
    const float crease_cosine = 0.85f;
    float height = 0;
    for (int i = 0; i < 3; i++) {
        const float4 stored = load4(s->shape->geometry.normals + 3 * s->vertices[i]);
        const float4 normal = normal_to_world(part, stored, surface->face_normal);
        const float cosine = dot3(normal, surface->face_normal);
        if (fabsf(cosine) < crease_cosine)
            return 0;
        height +=
            s->weights[i] * at_least(dot3(corners[i] - surface->position, normal) * cosine, 0);
    }
    return 0.5f * height;
}

static void place_on_triangle(site *s, const ibl_ray *ray, const ibl_hit *hit, ibl_surface *surface)
{
    float4 corners[3], magnitude = {0};
    const float4 front = ibl_triangle_corners(hit->part, hit->element, corners);
    const float4 normal = normalize_or(front, surface->to_eye);
    surface->area = 0.5f * length3(front);
    surface->back_face = dot3(normal, ray->direction) > 0;
    surface->face_normal = surface->back_face ? -normal : normal;
    surface->position = corners[0] + (corners[1] - corners[0]) * s->weights[1] +
                        (corners[2] - corners[0]) * s->weights[2];
    for (int i = 0; i < 3; i++)
        magnitude += corners[i] * corners[i];
    const float size = sqrtf(largest3(magnitude)) + length3(load3(hit->part->matrix + 12));
    const float height = CLEARANCE * size + smooth_height(s, hit->part, corners, surface);
    surface->departure = surface->position + surface->face_normal * height;
    const float width = ray->width + ray->spread * hit->distance;
    if (width > 0 && s->shape->has_maps)
        measure_footprint(s, ray, width, corners, normal);
}

/* A ball or a rod is shaded as its axis would be; rays leave from its near side. */
static void place_on_point_or_line(const site *s, const ibl_ray *ray, const ibl_hit *hit,
                                   ibl_surface *surface)
{
    const float4 touched = ray->origin + ray->direction * hit->distance;
    surface->position =
        transform_point(hit->part->matrix, interpolate(s, s->shape->geometry.positions, 3));
    surface->face_normal = normalize_or(touched - surface->position, surface->to_eye);
    surface->departure = touched + (touched - surface->position) * 0.5f;
}

/* Shading needs a normal that the eye is in front of. */
static float4 keep_visible(float4 normal, float4 to_eye)
{
    const float cosine = dot3(normal, to_eye);
    if (cosine >= MIN_VIEW_COSINE)
        return normal;
    return normalize_or(normal + to_eye * (MIN_VIEW_COSINE - cosine), to_eye);
}

/* Tangents that were not in the file are those of the UV set, but engines take those of the map's
 * own coordinates. The two differ if its transform turns or mirrors it. Y is against v. */
static float4 follow_transform(const ibl_material_map *map, float4 texel)
{
    const float(*m)[3] = map->transform;
    const float sign = m[0][0] * m[1][1] < m[0][1] * m[1][0] ? -1.0f : 1.0f;
    const float4 x = normalize_or((float4){m[1][1], m[1][0]} * sign, (float4){1, 0});
    const float4 y = normalize_or((float4){m[0][1], m[0][0]} * sign, (float4){0, 1});
    return x * texel[0] + y * texel[1] + (float4){0, 0, texel[2]};
}

/* `normal` is the vertices' own, on the front. */
static float4 read_normal(const site *s, const ibl_part *part, ibl_map_slot slot, float4 normal,
                          const ibl_surface *surface)
{
    const ibl_material_map *map = s->shape->material->maps[slot];
    if (map && s->shape->geometry.tangents) {
        const float4 stored = interpolate(s, s->shape->geometry.tangents, 4);
        const float4 along = transform_direction(part->matrix, stored);
        const float4 tangent = normalize_or(along - normal * dot3(along, normal), splat4(0));
        const float sign = (stored[3] < 0) != part->mirrored ? -1.0f : 1.0f;
        float4 texel = read_map(s, map);
        if (!s->shape->primitive->tangents || !s->shape->primitive->normals)
            texel = follow_transform(map, texel);
        normal = normalize_or(tangent * texel[0] + cross3(normal, tangent) * (sign * texel[1]) +
                                  normal * texel[2],
                              normal);
    }
    return keep_visible(surface->back_face ? -normal : normal, surface->to_eye);
}

static void read_layers(const site *s, ibl_surface *surface)
{
    const ibl_material *m = surface->material;
    surface->metallic = saturate(m->metallic * read_scalar(s, IBL_MAP_METALLIC));
    surface->roughness = saturate(m->roughness * read_scalar(s, IBL_MAP_ROUGHNESS));
    surface->occlusion = saturate(read_scalar(s, IBL_MAP_OCCLUSION));
    surface->specular = saturate(m->specular * read_scalar(s, IBL_MAP_SPECULAR));
    surface->specular_color = load3(m->specular_color) * read_color(s, IBL_MAP_SPECULAR_COLOR);
    surface->sheen_color = clamp4(load3(m->sheen_color) * read_color(s, IBL_MAP_SHEEN_COLOR), 0, 1);
    surface->sheen_roughness =
        saturate(m->sheen_roughness * read_scalar(s, IBL_MAP_SHEEN_ROUGHNESS));
    surface->clearcoat = saturate(m->clearcoat * read_scalar(s, IBL_MAP_CLEARCOAT));
    surface->clearcoat_roughness =
        saturate(m->clearcoat_roughness * read_scalar(s, IBL_MAP_CLEARCOAT_ROUGHNESS));
    if (m->shading == IBL_SHADING_BLINN_PHONG) { /* the dielectric that an environment lights */
        surface->metallic = 0;
        surface->roughness = sqrtf(sqrtf(2 / (at_least(m->specular_power, 0) + 2)));
        surface->specular = saturate(largest3(surface->specular_color));
    }
    surface->emission = read_emission(s);
    surface->ambient = read_color(s, IBL_MAP_AMBIENT);
    surface->lightmap = m->maps[IBL_MAP_LIGHTMAP] ? read_color(s, IBL_MAP_LIGHTMAP) : splat4(0);
    if (m->maps[IBL_MAP_LIGHTMAP] && m->lightmap_multiplies && m->shading == IBL_SHADING_PBR) {
        surface->base_color *= with_alpha(surface->lightmap, 1);
        surface->specular_color *= surface->lightmap;
        surface->lightmap = splat4(0);
    }
}

void ibl_describe_surface(const ibl_world *world, const ibl_ray *ray, const ibl_hit *hit,
                          ibl_surface *surface)
{
    site s = find_site(world, hit);
    const ibl_geometry *geometry = &s.shape->geometry;
    const ibl_material *material = s.shape->material;
    *surface = (ibl_surface){.material = material, .to_eye = -ray->direction};
    if (geometry->topology == IBL_TOPOLOGY_TRIANGLES)
        place_on_triangle(&s, ray, hit, surface);
    else
        place_on_point_or_line(&s, ray, hit, surface);

    surface->base_texel = read_base_texel(&s);
    surface->base_color = clamp4(surface->base_texel * load4(material->base_color), 0, INFINITY);
    surface->base_color[3] =
        material->alpha_mode == IBL_ALPHA_BLEND ? saturate(surface->base_color[3]) : 1;
    /* glTF asks for points and lines without normals to be unlit. */
    surface->unlit = material->shading == IBL_SHADING_UNLIT || !geometry->normals;
    if (surface->unlit) {
        surface->emission = surface->base_color;
        if (material->shading != IBL_SHADING_UNLIT)
            surface->emission += read_emission(&s);
        return;
    }
    read_layers(&s, surface);
    const float4 front = surface->back_face ? -surface->face_normal : surface->face_normal;
    const float4 normal = normal_to_world(hit->part, interpolate(&s, geometry->normals, 3), front);
    surface->normal = read_normal(&s, hit->part, IBL_MAP_NORMAL, normal, surface);
    if (surface->clearcoat > 0)
        surface->coat_normal =
            read_normal(&s, hit->part, IBL_MAP_CLEARCOAT_NORMAL, normal, surface);
}
