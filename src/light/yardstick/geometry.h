/* Vectors and Gauss-Legendre rules in float64. */
#ifndef IBL_LIGHT_YARDSTICK_GEOMETRY_H
#define IBL_LIGHT_YARDSTICK_GEOMETRY_H

#include "sphere/grid.h"

#include <math.h>

#define IBL_RULE_ORDER 8

typedef struct ibl_rule {
    size_t order;
    double places[IBL_RULE_ORDER], weights[IBL_RULE_ORDER]; /* on [0, 1] */
} ibl_rule;

static const ibl_rule ibl_short_rule = {
    4,
    {0.06943184420297371, 0.33000947820757187, 0.6699905217924281, 0.9305681557970262},
    {0.17392742256872693, 0.32607257743127307, 0.32607257743127307, 0.17392742256872693},
};

static const ibl_rule ibl_long_rule = {
    IBL_RULE_ORDER,
    {0.01985507175123188, 0.10166676129318664, 0.2372337950418355, 0.4082826787521751,
     0.5917173212478248, 0.7627662049581645, 0.8983332387068134, 0.9801449282487681},
    {0.05061426814518813, 0.11119051722668724, 0.15685332293894364, 0.18134189168918099,
     0.18134189168918099, 0.15685332293894364, 0.11119051722668724, 0.05061426814518813},
};

/* Pixels of one face. */
typedef struct ibl_region {
    uint32_t x, y, width, height;
} ibl_region;

static inline double ibl_dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double ibl_distance(const double a[3], const double b[3])
{
    const double d[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    return sqrt(ibl_dot(d, d));
}

/* Takes a direction into the stored frame of an environment that has this `rotation`. */
static inline void ibl_unturn(double rotation, double *x, double *z)
{
    const double sine = sin(rotation), cosine = cos(rotation), turned_x = *x;
    *x = cosine * turned_x - sine * *z;
    *z = sine * turned_x + cosine * *z;
}

#endif
