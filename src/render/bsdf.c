#include "render/bsdf.h"

#include "render/shading_lanes.h"

/* Below these, as in engines, a punctual light's highlight would fall between the samples. */
#define MIN_ROUGHNESS 0.045f
#define MIN_SHEEN_ROUGHNESS 0.1f
#define COAT_F0 0.04f

/* Bilinear, and extrapolated in the outer half texel. */
static float4 read_table(const ibl_level *table, float view_cosine, float roughness)
{
    const int size = (int)table->width;
    const float x = view_cosine * (float)size - 0.5f, y = roughness * (float)size - 0.5f;
    const int column = (int)clampf(x, 0, (float)size - 2), row = (int)clampf(y, 0, (float)size - 2);
    const float4 *above = (const float4 *)table->pixels + row * size + column,
                 *below = above + size;
    const float across = x - (float)column;
    return mix4(mix4(above[0], above[1], across), mix4(below[0], below[1], across), y - (float)row);
}

static ibl_gloss start_gloss(float4 normal, float4 to_eye, float roughness)
{
    const float alpha = square(at_least(roughness, MIN_ROUGHNESS));
    const float nv = clampf(dot3(normal, to_eye), 1e-4f, 1);
    return (ibl_gloss){.normal = normal,
                       .roughness = roughness,
                       .alpha = alpha,
                       .view_cosine = nv,
                       .view_root = sqrtf(square(alpha) + (1 - square(alpha)) * nv * nv)};
}

/* Adds `share` of a reflector, and returns the albedo of the whole of it. What one bounce loses to
 * masking bounces again with the mean Fresnel reflectance (Fdez-Aguera 2019). */
static float4 add_reflector(ibl_gloss *gloss, float4 split_sum, float4 f0, float f90, float share)
{
    const float4 mean_fresnel = f0 + (f90 - f0) * (1.0f / 21);
    const float4 gain = 1 / (1 - mean_fresnel * (1 - split_sum[0] - split_sum[1]));
    const float4 albedo = (f0 * split_sum[0] + f90 * split_sum[1]) * gain;
    gloss->f0 += f0 * gain * share;
    gloss->f90 += f90 * gain * share;
    gloss->albedo += albedo * share;
    return albedo;
}

/* These two return the share of the light that passes on. */
static float prepare_coat(const ibl_surface *surface, const ibl_level *table, float least_roughness,
                          ibl_gloss *coat)
{
    *coat = start_gloss(surface->coat_normal, surface->to_eye,
                        at_least(surface->clearcoat_roughness, least_roughness));
    add_reflector(coat, read_table(table, coat->view_cosine, coat->roughness), splat4(COAT_F0), 1,
                  surface->clearcoat);
    return saturate(1 - coat->albedo[0]);
}

static float prepare_sheen(const ibl_surface *surface, const ibl_level *table, float share,
                           ibl_bsdf *bsdf)
{
    bsdf->sheen_roughness = at_least(surface->sheen_roughness, MIN_SHEEN_ROUGHNESS);
    const float albedo =
        at_least(read_table(table, bsdf->specular.view_cosine, bsdf->sheen_roughness)[2], 0);
    /* The lobe itself gains energy at grazing angles. */
    bsdf->sheen = surface->sheen_color * (share / at_least(albedo, 1));
    bsdf->sheen_albedo = bsdf->sheen * albedo;
    return at_least(share - largest3(bsdf->sheen_albedo), 0);
}

static void prepare_base(const ibl_surface *surface, const ibl_level *table, float share,
                         ibl_bsdf *bsdf)
{
    ibl_gloss *gloss = &bsdf->specular;
    const float4 split_sum = read_table(table, gloss->view_cosine, gloss->roughness);
    const float4 base = clamp4(surface->base_color, 0, 1);
    const float ior = surface->material->ior, dielectric = share * (1 - surface->metallic);
    const float4 f0 = clamp4(surface->specular_color * square((ior - 1) / (ior + 1)), 0, 1);
    const float4 albedo =
        add_reflector(gloss, split_sum, f0 * surface->specular, surface->specular, dielectric);
    add_reflector(gloss, split_sum, base, 1, share * surface->metallic);
    bsdf->diffuse = base * surface->ambient * (dielectric * saturate(1 - largest3(albedo)));
}

void ibl_prepare_bsdf(const ibl_surface *surface, const ibl_level *table, float least_roughness,
                      ibl_bsdf *bsdf)
{
    *bsdf = (ibl_bsdf){.to_eye = surface->to_eye,
                       .specular = start_gloss(surface->normal, surface->to_eye,
                                               at_least(surface->roughness, least_roughness))};
    float share = 1;
    if (surface->clearcoat > 0)
        share = prepare_coat(surface, table, least_roughness, &bsdf->coat);
    if (largest3(surface->sheen_color) > 0)
        share = prepare_sheen(surface, table, share, bsdf);
    prepare_base(surface, table, share, bsdf);

    /* Square roots favour faint glosses, which mirror the brightest lights. */
    const float matte = sqrtf(largest3(bsdf->diffuse + bsdf->sheen_albedo));
    const float coat = sqrtf(at_least(bsdf->coat.albedo[0], 0));
    const float total = matte + coat + sqrtf(at_least(largest3(bsdf->specular.albedo), 0));
    bsdf->matte_chance = total > 0 ? matte / total : 1;
    bsdf->coat_chance = total > 0 ? coat / total : 0;
}

/* From a cross product, which keeps the digits that 1 - cos^2 loses near the peak. */
static vfloat sine_squared(float4 a, float4 b)
{
    const float4 cross = cross3(a, b);
    return vsplat(at_most(dot3(cross, cross), 1));
}

static void add_gloss(const ibl_gloss *gloss, float chance, float4 to_light, float4 half,
                      ibl_scattering *sum)
{
    const float nl = dot3(gloss->normal, to_light);
    if (!(nl > 0))
        return;
    const gloss_lanes lobe = gloss_lobe(gloss, vsplat(nl), sine_squared(gloss->normal, half));
    const float grazing = grazing_share(vsplat(dot3(to_light, half)))[0];
    sum->value += mix4(gloss->f0, gloss->f90, grazing) * lobe.value[0];
    sum->density += chance * lobe.density[0];
}

ibl_scattering ibl_evaluate_bsdf(const ibl_bsdf *bsdf, float4 to_light)
{
    const float4 half = normalize_or(to_light + bsdf->to_eye, bsdf->specular.normal);
    const float nl = at_least(dot3(bsdf->specular.normal, to_light), 0);
    ibl_scattering sum = {bsdf->diffuse * (nl / IBL_PIF), bsdf->matte_chance * nl / IBL_PIF};
    if (nl > 0 && bsdf->sheen_roughness > 0)
        sum.value += bsdf->sheen *
                     sheen_lobe(bsdf, vsplat(nl), sine_squared(bsdf->specular.normal, half))[0];
    const float specular_chance = at_least(1 - bsdf->matte_chance - bsdf->coat_chance, 0);
    add_gloss(&bsdf->specular, specular_chance, to_light, half, &sum);
    if (bsdf->coat_chance > 0)
        add_gloss(&bsdf->coat, bsdf->coat_chance, to_light, half, &sum);
    return sum;
}

/* Uniform over the part of the unit sphere above the height `lowest` along `axis`. */
static float4 sample_cap(float4 axis, float lowest, ibl_pair pair)
{
    float4 tangent, bitangent;
    complete_basis(axis, &tangent, &bitangent);
    const float height = 1 - pair.u * (1 - lowest), angle = 2 * IBL_PIF * pair.v;
    const float radius = sqrtf(saturate(1 - height * height));
    return tangent * (radius * cosf(angle)) + bitangent * (radius * sinf(angle)) + axis * height;
}

float4 ibl_sample_cosine(float4 normal, ibl_pair pair)
{
    return normalize_or(normal + sample_cap(normal, -1, pair), normal);
}

static float4 scale_across(float4 v, float4 normal, float scale)
{
    const float4 along = normal * dot3(v, normal);
    return normalize_or(along + (v - along) * scale, normal);
}

/* Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical Caps". */
static float4 sample_gloss(const ibl_gloss *gloss, float4 to_eye, ibl_pair pair)
{
    const float4 n = gloss->normal, stretched = scale_across(to_eye, n, gloss->alpha);
    const float4 half = stretched + sample_cap(n, -dot3(stretched, n), pair);
    return reflect3(to_eye, scale_across(half, n, gloss->alpha));
}

float4 ibl_sample_bsdf(const ibl_bsdf *bsdf, ibl_pair pair, float *roughness)
{
    if (pair.u < bsdf->matte_chance) {
        pair.u /= bsdf->matte_chance;
        *roughness = 1;
        return ibl_sample_cosine(bsdf->specular.normal, pair);
    }
    pair.u -= bsdf->matte_chance;
    const bool is_coat = pair.u < bsdf->coat_chance;
    const ibl_gloss *gloss = is_coat ? &bsdf->coat : &bsdf->specular;
    pair.u = is_coat ? pair.u / bsdf->coat_chance
                     : (pair.u - bsdf->coat_chance) / (1 - bsdf->matte_chance - bsdf->coat_chance);
    pair.u = saturate(pair.u);
    *roughness = gloss->roughness;
    return sample_gloss(gloss, bsdf->to_eye, pair);
}
