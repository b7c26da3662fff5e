/* Split-sum shading from iblkit's levels, harmonics and table. */
#version 450
#extension GL_GOOGLE_include_directive : require
#include "draw.glsl"

layout(set = 0, binding = 0) uniform samplerCube levels;
layout(set = 0, binding = 1) uniform sampler2D split_sum;
layout(set = 0, binding = 2) uniform Harmonics { vec4 sh[9]; };
layout(set = 0, binding = 3) uniform sampler2D color_map;
layout(set = 0, binding = 4) uniform sampler2D orm_map; /* occlusion, roughness, metalness */

layout(location = 0) in vec3 view_position;
layout(location = 1) in vec3 view_normal;
layout(location = 2) in vec2 surface_uv;

layout(location = 0) out vec4 radiance;

vec3 irradiance(vec3 n)
{
    return (sh[0] + sh[1] * n.y + sh[2] * n.z + sh[3] * n.x + sh[4] * n.x * n.y +
            sh[5] * n.y * n.z + sh[6] * (3 * n.z * n.z - 1) + sh[7] * n.x * n.z +
            sh[8] * (n.x * n.x - n.y * n.y))
        .rgb;
}

void main()
{
    vec3 ray = normalize(view_position);
    if (is_sky) {
        radiance = textureLod(levels, ray, 0);
        return;
    }
    vec4 color = base_color * texture(color_map, surface_uv);
    vec3 orm = vec3(1, roughness, metallic) * texture(orm_map, surface_uv).rgb;
    if (color.a < alpha_cutoff)
        discard;
    vec3 n = normalize(view_normal);
    n = faceforward(n, ray, n);
    vec2 table = textureLod(split_sum, vec2(-dot(n, ray), orm.g), 0).rg;
    vec3 reflectance = mix(vec3(0.04), color.rgb, orm.b) * table.x + table.y;
    vec3 specular =
        textureLod(levels, reflect(ray, n), orm.g * (textureQueryLevels(levels) - 1)).rgb;
    vec3 diffuse = (1 - orm.b) * (1 - reflectance) * color.rgb * irradiance(n);
    radiance = vec4(orm.r * (diffuse + reflectance * specular), 1);
}
