#include "inspect/room.h"

#include "support/textures.h"

static double paint_room(const double direction[3], int channel, float z_sign)
{
    const double d[3] = {direction[0], direction[1], z_sign * direction[2]};
    return 0.5 + 0.2 * d[channel] + 40 * exp(30 * (0.8 * d[0] + 0.48 * d[1] + 0.36 * d[2] - 1));
}

void write_room(const fixture *f, const char *name, bool mirrored)
{
    write_panorama(f, name, 64, paint_room, mirrored ? -1 : 1);
}
