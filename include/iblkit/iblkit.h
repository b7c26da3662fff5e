/* Everything in libiblkit that needs no other library's headers. */
#ifndef IBLKIT_IBLKIT_H
#define IBLKIT_IBLKIT_H

#include "context.h"
#include "environment.h"
#include "filter.h"
#include "texture.h"

#endif
