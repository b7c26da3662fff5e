/* What `view` and `compare` share: the options that say what a file's levels mean. */
#ifndef CLI_MEANING_H
#define CLI_MEANING_H

#include "levels.h"

/* Both commands' settings start with this. */
typedef struct level_meaning {
    ibl_target target;
    ibl_lobe lobe;
    roughness_list roughness;
} level_meaning;

#define LEVEL_MEANING_OPTIONS                                                                      \
    {"for",                                                                                        \
     "TARGET",                                                                                     \
     "the engine whose frame and roughness the levels have",                                       \
     cli_parse_choice,                                                                             \
     offsetof(level_meaning, target),                                                              \
     .choices = cli_targets + 1},                                                                  \
        {"lobe",                                                                                   \
         "LOBE",                                                                                   \
         "what the levels are filtered with (default ggx)",                                        \
         cli_parse_choice,                                                                         \
         offsetof(level_meaning, lobe),                                                            \
         .choices = lobes},                                                                        \
    {                                                                                              \
        "roughness", "R0,R1,...", "perceptual roughness of each level, in place of a rule",        \
            parse_roughness, offsetof(level_meaning, roughness), .min = 0, .max = 1                \
    }

static inline ibl_level_meaning meaning_of(const level_meaning *given)
{
    return (ibl_level_meaning){given->target, given->lobe, given->roughness.values,
                               (uint32_t)given->roughness.count};
}

#endif
