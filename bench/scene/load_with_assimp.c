#include "time_load.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>

uint64_t load_scene(const char *path)
{
    const struct aiScene *scene = aiImportFile(path, 0); /* no post-processing */
    uint64_t triangles = 0;
    for (unsigned m = 0; scene && m < scene->mNumMeshes; m++)
        triangles += scene->mMeshes[m]->mNumFaces;
    return triangles;
}
