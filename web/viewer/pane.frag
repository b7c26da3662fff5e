// Draws one pane. The renderer defines its shape (SKY, SPHERE, CROSS or TABLE), the false colour
// scale, and PROBE when it wants the numbers behind one point instead of a picture.
precision highp float;
precision highp int;
precision highp samplerCube;
precision highp sampler2D;

const int SPECULAR = 0, HARMONICS = 1, LAMBERT = 2, DIFFERENCE = 3;
const int TONE_MAPPED = 0, FALSE_COLOR = 2;

uniform samplerCube lower, upper, lambert;
uniform sampler2D lut;
uniform vec3 gains; // of the three cubes; the first two also blend the levels
uniform vec3 harmonics[9];
uniform int content, display;
uniform float cubeSize, roughness, exposure, fullDifference;
uniform mat3 camera;   // right, up and backward, in the environment's frame
uniform vec4 material; // base colour, metallic
uniform vec3 channels; // of the table
uniform vec3 falseColors[FALSE_COLOR_COUNT];

in vec2 point; // rightward and upward; a sphere, a cross and a table span -1 to 1

struct Sample {
    vec3 value;
    float coverage;
    vec3 direction;
    vec3 texel; // x, y, face
};

float luminance(vec3 rgb) {
    return dot(rgb, vec3(0.2126, 0.7152, 0.0722));
}

vec3 specular(vec3 d) {
    return texture(lower, d).rgb * gains.x + texture(upper, d).rgb * gains.y;
}

vec3 fromHarmonics(vec3 n) {
    return harmonics[0] + harmonics[1] * n.y + harmonics[2] * n.z + harmonics[3] * n.x +
           harmonics[4] * n.x * n.y + harmonics[5] * n.y * n.z +
           harmonics[6] * (3.0 * n.z * n.z - 1.0) + harmonics[7] * n.x * n.z +
           harmonics[8] * (n.x * n.x - n.y * n.y);
}

vec3 lookUp(vec3 d) {
    if (content == SPECULAR) return specular(d);
    if (content == HARMONICS) return fromHarmonics(d);
    vec3 exact = texture(lambert, d).rgb * gains.z;
    return content == LAMBERT ? exact : (fromHarmonics(d) - exact) / max(luminance(exact), 1e-30);
}

#if defined(SKY)

Sample trace() {
    vec3 d = normalize(camera * vec3(point, -1.0));
    return Sample(specular(d), 1.0, d, vec3(-1.0));
}

#elif defined(SPHERE)

// The split sum, with the light of further bounces between microfacets put back.
vec3 shade(vec3 normal, vec3 reflected, float facing) {
    vec2 table = texture(lut, vec2(facing, roughness)).rg;
    vec3 f0 = mix(vec3(0.04), material.rgb, material.a);
    vec3 albedo = (f0 * table.x + table.y) * (1.0 + f0 * (1.0 / (table.x + table.y) - 1.0));
    vec3 diffuse = material.rgb * (1.0 - material.a) * (1.0 - albedo);
    return albedo * specular(reflected) + diffuse * texture(lambert, normal).rgb * gains.z;
}

Sample trace() {
    float radius = length(point), pixel = max(fwidth(point.x), 1e-6);
    vec2 within = point / max(radius, 1.0);
    vec3 n = vec3(within, sqrt(max(1.0 - dot(within, within), 0.0)));
    vec3 normal = camera * n, reflected = camera * reflect(vec3(0.0, 0.0, -1.0), n);
    float coverage = clamp((1.0 - radius) / pixel, 0.0, 1.0);
    if (content == SPECULAR)
        return Sample(shade(normal, reflected, n.z), coverage, reflected, vec3(-1.0));
    return Sample(lookUp(normal), coverage, normal, vec3(-1.0));
}

#elif defined(CROSS)

Sample trace() {
    const int faces[12] = int[](-1, 2, -1, -1, 1, 4, 0, 5, -1, 3, -1, -1);
    vec2 place = clamp(vec2(0.5, -0.5) * point + 0.5, 0.0, 0.999999) * vec2(4.0, 3.0);
    int face = faces[int(place.y) * 4 + int(place.x)];
    vec2 texel = floor(fract(place) * cubeSize), st = (2.0 * texel + 1.0) / cubeSize - 1.0;
    float s = st.x, t = st.y;
    vec3 d = normalize(face == 0 ? vec3(1.0, -t, -s) : face == 1 ? vec3(-1.0, -t, s)
                     : face == 2 ? vec3(s, 1.0, t)   : face == 3 ? vec3(s, -1.0, -t)
                     : face == 4 ? vec3(s, -t, 1.0)  : vec3(-s, -t, -1.0));
    return Sample(lookUp(d), face < 0 ? 0.0 : 1.0, d, vec3(texel, face));
}

#else

Sample trace() {
    vec2 place = vec2(0.5, -0.5) * point + 0.5;
    return Sample(texture(lut, place).rgb, 1.0, vec3(place, 0.0), vec3(-1.0));
}

#endif

#ifdef PROBE

out uvec4 bits; // three pixels

void main() {
    Sample found = trace();
    int part = int(gl_FragCoord.x);
    vec3 numbers = part == 0 ? found.value : part == 1 ? found.direction : found.texel;
    bits = floatBitsToUint(vec4(numbers, found.coverage));
}

#else

out vec4 color;

// Leaves the mid-tones as they are, and rolls highlights off toward white without turning their hue.
vec3 toneMap(vec3 rgb) {
    const float knee = 0.6;
    float peak = max(rgb.r, max(rgb.g, rgb.b));
    if (peak <= knee) return rgb;
    float rolled = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3(rolled), rgb * (rolled / peak), 1.0 / (1.0 + 0.15 * (peak - rolled)));
}

vec3 encodeSrgb(vec3 rgb) {
    rgb = clamp(rgb, 0.0, 1.0);
    return mix(12.92 * rgb, 1.055 * pow(rgb, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, rgb));
}

vec3 falseColor(vec3 rgb) {
    float stops = log2(max(luminance(rgb), 1e-30) / MIDDLE_GREY);
    int band = int(round((stops - DARKEST_STOP) / STOPS_PER_COLOR));
    return falseColors[clamp(band, 0, FALSE_COLOR_COUNT - 1)];
}

vec3 present(vec3 value) {
#ifdef TABLE
    return channels == vec3(1.0) ? value : vec3(dot(value, channels));
#else
    if (content == DIFFERENCE) {
        float excess = clamp(luminance(value) / fullDifference, -1.0, 1.0);
        return mix(vec3(0.16), excess > 0.0 ? vec3(1.0, 0.6, 0.2) : vec3(0.3, 0.62, 1.0), abs(excess));
    }
    vec3 exposed = max(value, 0.0) * exposure;
    if (display == FALSE_COLOR) return falseColor(exposed);
    return encodeSrgb(display == TONE_MAPPED ? toneMap(exposed) : exposed);
#endif
}

void main() {
    Sample found = trace();
    color = vec4(present(found.value), 1.0) * found.coverage;
}

#endif
