/* The camera is at the origin and looks along -Z, so view directions are world directions. */
#version 450
#extension GL_GOOGLE_include_directive : require
#include "draw.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec3 view_position;
layout(location = 1) out vec3 view_normal;
layout(location = 2) out vec2 surface_uv;

const float FOCAL_LENGTH = 2.5, NEAR = 1;

void main()
{
    view_position = (to_view * vec4(position, 1)).xyz;
    view_normal = transpose(inverse(mat3(to_view))) * normal;
    surface_uv = uv;
    gl_Position = vec4(FOCAL_LENGTH * view_position.xy * vec2(1, -1), -view_position.z - NEAR,
                       -view_position.z);
}
