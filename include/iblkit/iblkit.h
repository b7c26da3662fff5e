/* Everything in libiblkit that needs no other library's headers. */
#ifndef IBLKIT_IBLKIT_H
#define IBLKIT_IBLKIT_H

#include "bake.h"
#include "context.h"
#include "encode.h"
#include "environment.h"
#include "file.h"
#include "filter.h"
#include "inspect.h"
#include "live.h"
#include "sky.h"
#include "sun.h"
#include "texture.h"

#endif
