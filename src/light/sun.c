/* A coarse cube shows where the brightest small light is. Rings round it then give the radius at
 * which to cut: within that, whatever is brighter than the next ring out goes to the sun. So the
 * sun and the remainder add up to the source exactly, and the remainder has no hole. A wide light
 * is cut closer until a disc can stand for it, or left in. */
#include "iblkit/sun.h"

#include "light/sun_patch.h"
#include "light/sun_survey.h"
#include "sphere/grid_vector.h"

#include <math.h>

#define COARSE_SIZE 48
#define RINGS 64
/* Radians, for fine sources. A wider light is an area light, which no direction stands for. */
#define WIDEST_SUN 0.14
#define SEARCH_RADIUS 0.06

/* A sun has this part of all the light, and is this much brighter than its surroundings. */
#define LEAST_SHARE 0.015
#define LEAST_CONTRAST 8
/* The cut is a margin wider than the core, which holds this part of the light that stands out. */
#define CORE_SHARE 0.85
#define CORE_MARGIN 1.3
/* Beyond that, glow is taken while treating it as one direction changes irradiance by less than
 * this, which it does most on surfaces that are edge-on to it. */
#define GLOW_ERROR 0.003

/* A light wider than this many radians, and source pixels, has a shape of its own. It is tried on
 * normals round its edge-on circle, at a few tilts, where a disc may change irradiance this much.
 */
#define PLAIN_RADIUS 0.0175
#define PLAIN_PIXELS 3
#define BEARINGS 16
#define TILTS 5
#define DISC_ERROR 0.008

typedef struct ring {
    double flux[3], solid_angle;
} ring;

typedef struct search {
    const ibl_grid *grid;
    float *coarse; /* RGBA texels of the cube, after the rotation */
    double rotation;
    ibl_patch patch;
    float centre[3]; /* before the environment's rotation */
    double total;    /* the environment's flux */
    double ring_width;
    int ring_count;
    ring rings[RINGS];
} search;

typedef struct pixel {
    float direction[3];
    float distance; /* from the centre, along the chord */
    float solid_angle;
} pixel;

/* Channels count alike, so that a blue lamp is found as readily as a green one. */
static double brightness(double red, double green, double blue)
{
    return (red + green + blue) / 3;
}

static double ring_flux(const ring *of)
{
    return brightness(of->flux[0], of->flux[1], of->flux[2]);
}

static void normalize(const double vector[3], float unit[3])
{
    const double length =
        sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
    for (int i = 0; length > 0 && i < 3; i++)
        unit[i] = (float)(vector[i] / length);
}

/* Of the 3x3 texels around one, which may cross into other faces. */
static double window_flux(const ibl_grid *cube, const float *texels, uint32_t face, int x, int y)
{
    double flux = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            double direction[3], u = 0, v = 0;
            ibl_grid_direction(cube, face, x + dx + 0.5, y + dy + 0.5, direction);
            const size_t there = ibl_grid_locate(cube, direction, &u, &v);
            const uint32_t column = IBL_MIN((uint32_t)u, COARSE_SIZE - 1);
            const uint32_t row = IBL_MIN((uint32_t)v, COARSE_SIZE - 1);
            const float *rgb = texels + 4 * ((there * COARSE_SIZE + row) * COARSE_SIZE + column);
            const double depth =
                fmax(fmax(fabs(direction[0]), fabs(direction[1])), fabs(direction[2]));
            flux += brightness(rgb[0], rgb[1], rgb[2]) * depth * depth * depth;
        }
    return flux;
}

static void find_peak(const ibl_grid *cube, const float *texels, float peak[3])
{
    const size_t count = ibl_grid_texels(cube);
    double brightest = 0, best = -1;
    for (const float *rgb = texels; rgb < texels + 4 * count; rgb += 4)
        brightest = fmax(brightest, brightness(rgb[0], rgb[1], rgb[2]));
    for (size_t i = 0; i < count; i++) {
        const double own = brightness(texels[4 * i], texels[4 * i + 1], texels[4 * i + 2]);
        if (own < brightest / 20)
            continue;
        const int x = i % COARSE_SIZE, y = i / COARSE_SIZE % COARSE_SIZE;
        const uint32_t face = (uint32_t)(i / COARSE_SIZE / COARSE_SIZE);
        /* Of the windows that hold a whole light, the one centred on it wins. */
        const double flux = window_flux(cube, texels, face, x, y) + own / 100;
        if (flux > best) {
            double direction[3];
            ibl_grid_direction(cube, face, x + 0.5, y + 0.5, direction);
            normalize(direction, peak);
            best = flux;
        }
    }
}

static ibl_status survey(ibl_context *context, const ibl_environment *environment, search *s,
                         ibl_summary *summary)
{
    const ibl_grid cube = ibl_grid_of_size(IBL_LAYOUT_CUBE, COARSE_SIZE);
    float *texels = s->coarse = ibl_alloc(context, ibl_grid_texels(&cube), 4 * sizeof(float));
    if (!texels)
        return IBL_ERROR_MEMORY;
    const ibl_status status = ibl_survey(
        context, environment, &(ibl_level_request){.grid = cube, .texels = texels}, summary);
    if (status == IBL_OK) {
        float peak[3] = {0, 1, 0};
        find_peak(&cube, texels, peak);
        ibl_turn(-environment->rotation, peak, s->centre);
        s->total = 4 * IBL_PI * brightness(summary->mean[0], summary->mean[1], summary->mean[2]);
    }
    return status;
}

/* Returns how many of the run's pixels are within the image. */
static uint32_t locate_run(const search *s, const ibl_pixel_run *run, pixel pixels[IBL_RUN_PIXELS])
{
    const ibl_grid *grid = s->grid;
    const vfloat t =
        vface_coordinate(vsplat((float)(run->row % grid->height) + 0.5f), grid->height, 0);
    for (uint32_t first = 0; first < IBL_RUN_PIXELS; first += IBL_LANES) {
        const vfloat x = vlane_indices() + ((float)(run->x + first) + 0.5f);
        const grid_point point = vgrid_point(grid->layout, run->row / grid->height,
                                             vface_coordinate(x, grid->width, 0), t);
        const vector3 d = point.direction, offset = vector3_subtract(d, vector3_splat(s->centre));
        const vfloat distance = vsqrt(vector3_dot(offset, offset));
        const vfloat solid_angle = point.density * (4 / ((float)grid->width * (float)grid->height));
        for (int i = 0; i < IBL_LANES; i++)
            pixels[first + i] = (pixel){{d.x[i], d.y[i], d.z[i]}, distance[i], solid_angle[i]};
    }
    return IBL_MIN(IBL_RUN_PIXELS, grid->width - run->x);
}

/* Weighting by the square of brightness ignores the surroundings. */
static void refine_centre(search *s, double radius)
{
    double moment[3] = {0};
    pixel pixels[IBL_RUN_PIXELS];
    for (const ibl_pixel_run *run = s->patch.runs; run < s->patch.runs + s->patch.count; run++)
        for (uint32_t i = 0, count = locate_run(s, run, pixels); i < count; i++) {
            const double value = brightness(run->rgb[0][i], run->rgb[1][i], run->rgb[2][i]);
            for (int axis = 0; pixels[i].distance < radius && axis < 3; axis++)
                moment[axis] += value * value * pixels[i].solid_angle * pixels[i].direction[axis];
        }
    normalize(moment, s->centre);
}

static void measure_rings(search *s)
{
    pixel pixels[IBL_RUN_PIXELS];
    for (const ibl_pixel_run *run = s->patch.runs; run < s->patch.runs + s->patch.count; run++)
        for (uint32_t i = 0, count = locate_run(s, run, pixels); i < count; i++) {
            const int k = (int)(pixels[i].distance / s->ring_width);
            if (k >= s->ring_count)
                continue;
            for (int c = 0; c < 3; c++)
                s->rings[k].flux[c] += (double)run->rgb[c][i] * pixels[i].solid_angle;
            s->rings[k].solid_angle += pixels[i].solid_angle;
        }
}

/* The flux inside ring `cut` that is above its level, and that flux times its distance. */
static double excess_within(const search *s, int cut, double *moment)
{
    const double level = ring_flux(&s->rings[cut]) / s->rings[cut].solid_angle;
    double excess = 0;
    *moment = 0;
    for (int k = 0; k < cut; k++) {
        const double part = fmax(ring_flux(&s->rings[k]) - level * s->rings[k].solid_angle, 0);
        excess += part;
        *moment += part * (k + 0.5) * s->ring_width;
    }
    return excess;
}

/* The first ring that is left whole, or 0 if there is no sun. */
static int choose_cut(const search *s)
{
    const int last = s->ring_count - 1;
    double moment = 0, peak = 0;
    for (int k = 0; k < last; k++)
        if (s->rings[k].solid_angle > 0)
            peak = fmax(peak, ring_flux(&s->rings[k]) / s->rings[k].solid_angle);
    if (!(peak * s->rings[last].solid_angle > LEAST_CONTRAST * ring_flux(&s->rings[last])))
        return 0;
    const double all = excess_within(s, last, &moment);
    int core = 1;
    while (core < last &&
           !(s->rings[core].solid_angle > 0 && excess_within(s, core, &moment) >= CORE_SHARE * all))
        core++;
    int cut = IBL_MIN((int)(core * CORE_MARGIN) + 1, last);
    /* Edge-on, a light at a small angle gives its flux times that angle / pi, and an even sky gives
     * a quarter of its flux. */
    for (; cut < last; cut++) {
        const double excess = excess_within(s, cut + 1, &moment);
        if (moment / IBL_PI > GLOW_ERROR * (s->total - excess) / 4)
            break;
    }
    return cut;
}

static float ring_level(const search *s, int ring_index, int channel)
{
    return (float)(s->rings[ring_index].flux[channel] / s->rings[ring_index].solid_angle);
}

static bool is_inside(const search *s, int cut, const pixel *p)
{
    return p->distance / s->ring_width < cut;
}

/* The flux that a pixel inside ring `cut` has above its level, and the sum of that. */
static double excess_of(const search *s, int cut, const ibl_pixel_run *run, uint32_t i,
                        const pixel *p, double excess[3])
{
    for (int c = 0; c < 3; c++)
        excess[c] = is_inside(s, cut, p)
                        ? fmax(run->rgb[c][i] - ring_level(s, cut, c), 0) * p->solid_angle
                        : 0;
    return excess[0] + excess[1] + excess[2];
}

static ibl_sun measure_sun(const search *s, int cut)
{
    double flux[3] = {0}, moment[3] = {0}, spread = 0, excess[3];
    pixel pixels[IBL_RUN_PIXELS];
    for (const ibl_pixel_run *run = s->patch.runs; run < s->patch.runs + s->patch.count; run++)
        for (uint32_t i = 0, count = locate_run(s, run, pixels); i < count; i++) {
            const pixel *p = &pixels[i];
            const double taken = excess_of(s, cut, run, i, p, excess);
            for (int c = 0; c < 3; c++)
                flux[c] += excess[c] * (1 - p->distance * p->distance / 2);
            for (int axis = 0; axis < 3; axis++)
                moment[axis] += taken * p->direction[axis];
            /* A disc's mean distance is two thirds of its radius; each pixel is one too. */
            spread += taken * sqrt(2.25 * p->distance * p->distance + p->solid_angle / IBL_PI);
        }
    ibl_sun sun = {.irradiance = {(float)flux[0], (float)flux[1], (float)flux[2]},
                   .angular_radius = (float)(spread / (flux[0] + flux[1] + flux[2]))};
    normalize(moment, sun.direction);
    return sun;
}

static float dot(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Unit vectors at right angles to `axis`, evenly round it. */
static void list_bearings(const float axis[3], float bearings[BEARINGS][3])
{
    const double x = axis[0], y = axis[1], z = axis[2];
    float u[3] = {0};
    normalize(fabs(y) < 0.5 ? (const double[]){z, 0, -x} : (const double[]){0, -z, y}, u);
    const double v[3] = {y * u[2] - z * u[1], z * u[0] - x * u[2], x * u[1] - y * u[0]};
    for (int b = 0; b < BEARINGS; b++) {
        const double angle = 2 * IBL_PI * b / BEARINGS;
        for (int i = 0; i < 3; i++)
            bearings[b][i] = (float)(cos(angle) * u[i] + sin(angle) * v[i]);
    }
}

/* Adds the irradiance, summed over channels, of the coarse texels that are clear of the cut. */
static void add_surroundings(const search *s, int cut, float bearings[BEARINGS][3],
                             double irradiance[BEARINGS])
{
    const ibl_grid cube = ibl_grid_of_size(IBL_LAYOUT_CUBE, COARSE_SIZE);
    const double nearest = cos(cut * s->ring_width + ibl_grid_pitch(&cube));
    for (uint32_t i = 0; i < ibl_grid_texels(&cube); i++) {
        const uint32_t x = i % COARSE_SIZE, y = i / COARSE_SIZE % COARSE_SIZE;
        double turned[3];
        float direction[3] = {0};
        ibl_grid_direction(&cube, i / COARSE_SIZE / COARSE_SIZE, x + 0.5, y + 0.5, turned);
        normalize(turned, direction);
        ibl_turn(-s->rotation, direction, direction);
        const float *rgb = s->coarse + 4 * (size_t)i;
        const double flux = (rgb[0] + rgb[1] + rgb[2]) * ibl_grid_solid_angle(&cube, x, y);
        for (int b = 0; dot(direction, s->centre) < nearest && b < BEARINGS; b++)
            irradiance[b] += flux * fmaxf(dot(direction, bearings[b]), 0);
    }
}

/* How far normal `tilt` leans towards the sun, as a part of its radius. */
static double lean_of(int tilt)
{
    return 2.0 * tilt / (TILTS - 1) - 1;
}

static bool is_like_a_disc(const search *s, int cut, const ibl_sun *sun)
{
    const double radius = sun->angular_radius;
    if (radius <= fmax(PLAIN_RADIUS, PLAIN_PIXELS * ibl_grid_pitch(s->grid)))
        return true;
    float bearings[BEARINGS][3];
    double around[BEARINGS] = {0}, lit[BEARINGS][TILTS] = {{0}}, excess[3];
    list_bearings(sun->direction, bearings);
    add_surroundings(s, cut, bearings, around);
    pixel pixels[IBL_RUN_PIXELS];
    for (const ibl_pixel_run *run = s->patch.runs; run < s->patch.runs + s->patch.count; run++)
        for (uint32_t i = 0, count = locate_run(s, run, pixels); i < count; i++) {
            const double taken = excess_of(s, cut, run, i, &pixels[i], excess);
            for (int b = 0; taken > 0 && b < BEARINGS; b++) {
                const double edge_on = dot(pixels[i].direction, bearings[b]);
                for (int t = 0; t < TILTS; t++)
                    lit[b][t] += taken * IBL_MAX(edge_on + lean_of(t) * radius, 0);
            }
        }
    const double flux = sun->irradiance[0] + sun->irradiance[1] + sun->irradiance[2];
    for (int t = 0; t < TILTS; t++) {
        /* The mean of the cosine, where it is positive, over the disc. */
        const double x = lean_of(t), chord = sqrt(1 - x * x);
        const double disc =
            flux * radius * (x * (acos(-x) + x * chord) + 2 * chord * chord * chord / 3) / IBL_PI;
        for (int b = 0; b < BEARINGS; b++)
            if (fabs(disc - lit[b][t]) > DISC_ERROR * (around[b] + lit[b][t]))
                return false;
    }
    return true;
}

/* The widest cut, up to `cut`, whose light a disc can stand for; 0 if none has enough light. */
static int fit_cut(const search *s, int cut, ibl_sun *sun)
{
    for (; cut > 0 && s->rings[cut].solid_angle > 0; cut -= IBL_DIV_UP(cut, 6)) {
        *sun = measure_sun(s, cut);
        const float *rgb = sun->irradiance;
        if (brightness(rgb[0], rgb[1], rgb[2]) < LEAST_SHARE * s->total)
            break;
        if (is_like_a_disc(s, cut, sun))
            return cut;
    }
    return 0;
}

/* Lowers the pixels inside ring `cut` to its level. */
static void cut_out(const search *s, int cut)
{
    pixel pixels[IBL_RUN_PIXELS];
    for (ibl_pixel_run *run = s->patch.runs; run < s->patch.runs + s->patch.count; run++)
        for (uint32_t i = 0, count = locate_run(s, run, pixels); i < count; i++) {
            if (!is_inside(s, cut, &pixels[i]))
                continue;
            for (int c = 0; c < 3; c++)
                run->rgb[c][i] = fminf(run->rgb[c][i], ring_level(s, cut, c));
            run->edited |= 1U << i;
        }
}

/* Sets `cut` to 0 if there is no sun. */
static ibl_status find_sun(ibl_context *context, const ibl_environment *environment, search *s,
                           ibl_summary *summary, ibl_sun *sun, int *cut)
{
    const double pitch = ibl_grid_pitch(s->grid), search_radius = SEARCH_RADIUS + pitch;
    s->ring_width = fmax(pitch, WIDEST_SUN / RINGS);
    s->ring_count = IBL_MAX((int)(WIDEST_SUN / s->ring_width), 4);
    IBL_TRY(survey(context, environment, s, summary));
    IBL_TRY(ibl_read_patch(context, environment, s->centre,
                           search_radius + 1.1 * s->ring_count * s->ring_width, &s->patch));
    refine_centre(s, search_radius);
    measure_rings(s);
    *cut = fit_cut(s, choose_cut(s), sun);
    return IBL_OK;
}

ibl_status ibl_extract_sun(ibl_context *context, const ibl_environment *environment, ibl_sun *sun,
                           ibl_environment **remainder, ibl_summary *summary)
{
    *sun = (ibl_sun){0};
    *remainder = NULL;
    search s = {.grid = &environment->grid, .rotation = environment->rotation};
    ibl_summary unwanted;
    ibl_sun stored = {0};
    int cut = 0;
    const ibl_status status =
        find_sun(context, environment, &s, summary ? summary : &unwanted, &stored, &cut);
    ibl_free(context, s.coarse);
    if (cut == 0) {
        ibl_free(context, s.patch.runs);
        return status;
    }
    cut_out(&s, cut);
    IBL_TRY(ibl_patched_environment(context, environment, s.patch, remainder));
    *sun = stored;
    ibl_turn(environment->rotation, stored.direction, sun->direction);
    return IBL_OK;
}
