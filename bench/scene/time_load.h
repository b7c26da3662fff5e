#ifndef BENCH_TIME_LOAD_H
#define BENCH_TIME_LOAD_H

#include <stdint.h>

/* Loads a scene, and returns the number of triangles in its meshes; 0 on failure. */
uint64_t load_scene(const char *path);

#endif
