/* The edge of a texel or a pixel, as arcs of great circles and of parallels. */
#ifndef IBL_LIGHT_YARDSTICK_OUTLINE_H
#define IBL_LIGHT_YARDSTICK_OUTLINE_H

#include "light/yardstick/geometry.h"

#define IBL_MOST_ARCS 44

typedef struct ibl_outline {
    double area;
    uint32_t arcs_per_side;
    bool has_parallels;               /* as its first and third sides */
    double corners[IBL_MOST_ARCS][3]; /* anticlockwise from outside */
} ibl_outline;

typedef struct ibl_arc {
    double from[3], middle[3], to[3];
    double radius; /* from its middle to an end */
    bool is_parallel;
} ibl_arc;

/* In the stored frame of an environment that has this `rotation`. */
void ibl_trace_outline(const ibl_grid *grid, uint32_t face, uint32_t x, uint32_t y, double rotation,
                       ibl_outline *outline);

/* There are four times `arcs_per_side`. */
ibl_arc ibl_outline_arc(const ibl_outline *outline, uint32_t index);

/* Cuts the arc where the point at `fraction` of its chord projects onto it. */
void ibl_split_arc(const ibl_arc *arc, double fraction, ibl_arc parts[2]);

/* May be true for a distance that is up to a quarter greater. */
bool ibl_outline_is_within(const ibl_outline *outline, const double point[3], double distance);

#endif
