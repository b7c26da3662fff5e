/* Declared once for C and GLSL. */
#ifndef IBL_LIGHT_SKY_TERMS_H
#define IBL_LIGHT_SKY_TERMS_H

/* sky_formulas.h says where each goes. */
struct ibl_sky_terms {
    float toward_sun[3], toward_peak[3]; /* unit vectors; the haze's glow peaks at the second */
    float g;
    float rayleigh[3], mie[3], sun[3], extinction[3], night[3];
    float dusk;
    float exposure;  /* multiplies sky_channel(), before any tone mapping */
    float darkest;   /* for sky_tone_map() */
    int tone_mapped; /* as wide as GLSL's bool */
};

#endif
