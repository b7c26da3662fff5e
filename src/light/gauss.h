/* Gauss-Legendre rules on [0, 1], indexed by their number of points. */
#ifndef IBL_LIGHT_GAUSS_H
#define IBL_LIGHT_GAUSS_H

static const float ibl_gauss_places[9][8] = {
    [1] = {.5f},
    [2] = {.21132487f, .78867513f},
    [3] = {.11270167f, .5f, .88729833f},
    [4] = {.06943184f, .33000948f, .66999052f, .93056816f},
    [8] = {.01985507f, .10166676f, .23723380f, .40828268f, .59171732f, .76276620f, .89833324f,
           .98014493f},
};

static const float ibl_gauss_weights[9][8] = {
    [1] = {1},
    [2] = {.5f, .5f},
    [3] = {.27777778f, .44444444f, .27777778f},
    [4] = {.17392742f, .32607258f, .32607258f, .17392742f},
    [8] = {.05061427f, .11119052f, .15685332f, .18134189f, .18134189f, .15685332f, .11119052f,
           .05061427f},
};

#endif
