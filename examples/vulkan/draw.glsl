/* draw_constants of renderer.h. */
layout(push_constant) uniform Draw {
    mat4 to_view;
    vec4 base_color;
    float metallic, roughness, alpha_cutoff;
    bool is_sky;
};
