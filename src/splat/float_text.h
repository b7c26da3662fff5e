/* A C face on std::from_chars, which is several times as fast as strtof, and knows no locale. */
#ifndef IBL_SPLAT_FLOAT_TEXT_H
#define IBL_SPLAT_FLOAT_TEXT_H

#ifdef __cplusplus
extern "C" {
#endif

/* Returns the end of the number, or `text` if there is none that a double holds. */
const char *ibl_float_from_text(const char *text, const char *end, float *value);

#ifdef __cplusplus
}
#endif

#endif
