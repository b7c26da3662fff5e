/* A source that no mirror or turn leaves as it was. */
#ifndef TESTS_INSPECT_ROOM_H
#define TESTS_INSPECT_ROOM_H

#include "cli/sample.h"

/* Saves a 128 x 64 panorama of coloured walls and one soft lamp, in the fixture's folder. */
void write_room(const fixture *f, const char *name, bool mirrored);

#endif
