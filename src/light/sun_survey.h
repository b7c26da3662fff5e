/* A quick, coarse look at a whole source. */
#ifndef IBL_LIGHT_SUN_SURVEY_H
#define IBL_LIGHT_SUN_SURVEY_H

#include "light/levels.h"

/* Fills an unfiltered level, but may move light by a sixth of its texel. */
ibl_status ibl_survey(ibl_context *context, const ibl_environment *environment,
                      const ibl_level_request *level, ibl_summary *summary);

#endif
