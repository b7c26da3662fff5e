/* A small file that uses nearly all that the loader reads, to be damaged in many ways. */
#include "scene/gltf_file.h"

#include <meshoptimizer.h>

static void add_mesh(gltf_file *file)
{
    set(file, PRIMITIVE "indices", "%d",
        ADD_VALUES(file, "SCALAR", UNSIGNED_SHORT, uint16_t, 1, 0, 1, 2)); /* accessor 1 */
    set(file, PRIMITIVE "attributes/JOINTS_0", "%d",
        ADD_VALUES(file, "VEC4", UNSIGNED_BYTE, uint8_t, 4, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0));
    set(file, PRIMITIVE "attributes/WEIGHTS_0", "%d",
        ADD_FLOATS(file, "VEC4", 4, 1, 0, 0, 0, 1, 0, 0, 0, 0.5f, 0.5f, 0, 0));

    uint8_t stream[256];
    const float uvs[] = {0, 0, 1, 0, 0, 1};
    const size_t size = meshopt_encodeVertexBuffer(stream, sizeof stream, uvs, 3, 8);
    const size_t offset = file->binary_size;
    set(file, PRIMITIVE "attributes/TEXCOORD_0", "%d",
        add_accessor(file, "VEC2", FLOAT, 3, stream, size)); /* accessor and view 4 */
    set(file, "bufferViews/4/extensions/EXT_meshopt_compression",
        "{'buffer':0,'byteOffset':%zu,'byteLength':%zu,'byteStride':8,'count':3,"
        "'mode':'ATTRIBUTES','filter':'NONE'}",
        offset, size);

    set(file, "accessors/5",
        "{'type':'VEC3','componentType':5126,'count':3,'sparse':{'count':1,"
        "'indices':{'bufferView':1,'byteOffset':2,'componentType':5123},"
        "'values':{'bufferView':0,'byteOffset':12}}}");
    set(file, PRIMITIVE "targets", "[{'POSITION':5}]");
    set(file, PRIMITIVE "mode", "4");
    set(file, PRIMITIVE "material", "0");
    set(file, PRIMITIVE "extensions/KHR_materials_variants/mappings",
        "[{'material':1,'variants':[0]}]");
    set(file, "meshes/0/weights", "[0.5]");
    set(file, "meshes/0/extras/targetNames", "['smile']");
    set(file, "meshes/1/primitives", "[{'attributes':{'POSITION':0,'NORMAL':5,'_OTHER':3}}]");
}

static void add_materials(gltf_file *file)
{
    (void)add_png(file, (uint8_t[]){9, 99, 199, 255, 1, 2, 3, 4, 5, 6, 7, 8, 0, 0, 0, 9}, 2, 2);
    set(file, "samplers", "[{'wrapS':33071,'minFilter':9728}]");
    set(file, "textures", "[{'source':0,'sampler':0}]");
    set(file, "materials",
        "[{'alphaMode':'MASK','normalTexture':{'index':0,'scale':2},"
        "'occlusionTexture':{'index':0},'pbrMetallicRoughness':{'baseColorFactor':[1,1,0,1],"
        "'baseColorTexture':{'index':0,'texCoord':0,"
        "'extensions':{'KHR_texture_transform':{'rotation':1,'texCoord':1}}}}},"
        "{'extensions':{'KHR_materials_sheen':{'sheenRoughnessFactor':0.5}}}]");
}

static void add_nodes(gltf_file *file)
{
    set(file, "nodes",
        "[{'mesh':0,'skin':0,'children':[1]},{'name':'hip','children':[2],'scale':[1,2,1]},"
        "{'name':'knee','matrix':[1,0,0,0,0,1,0,0,0,0,1,0,0,1,0,1],'camera':0},"
        "{'mesh':1,'extensions':{'KHR_lights_punctual':{'light':0},"
        "'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':0,'ROTATION':3}}}}]");
    set(file, "scene", "0");
    set(file, "scenes", "[{'nodes':[0,3],'extensions':{'EXT_lights_image_based':{'light':0}}}]");
    set(file, "cameras", "[{'type':'perspective','perspective':{'yfov':1,'znear':0.1}}]");
    set(file, "skins/0", "{'joints':[1,2],'inverseBindMatrices':%d}",
        ADD_FLOATS(file, "MAT4", 16, [0] = 1, [5] = 1, [10] = 1, [15] = 1, [16] = 1, [21] = 1,
                   [26] = 1, [31] = 1));          /* accessor 6 */
    (void)ADD_FLOATS(file, "SCALAR", 1, 0, 1, 2); /* accessor 7 */
    set(file, "animations",
        "[{'samplers':[{'input':7,'output':3,'interpolation':'LINEAR'},{'input':7,'output':7}],"
        "'channels':[{'sampler':0,'target':{'path':'pointer',"
        "'extensions':{'KHR_animation_pointer':{'pointer':'/nodes/1/rotation'}}}},"
        "{'sampler':1,'target':{'node':0,'path':'weights'}}]}]");
}

void start_everything(gltf_file *file)
{
    start_triangle(file);
    add_mesh(file);
    add_materials(file);
    add_nodes(file);
    set(file, "extensionsRequired", "['EXT_meshopt_compression']");
    set(file, "extensionsUsed", "['EXT_other']");
    set(file, "asset/extensions/KHR_xmp_json_ld/packet", "0");
    set(file, "extensions",
        "{'KHR_materials_variants':{'variants':[{'name':'velvet'}]},"
        "'KHR_xmp_json_ld':{'packets':[{}]},"
        "'KHR_lights_punctual':{'lights':[{'type':'spot','spot':{'outerConeAngle':1}}]},"
        "'EXT_lights_image_based':{'lights':[{'specularImages':[[0,0,0,0,0,0]],"
        "'irradianceCoefficients':[[1,1,1],[0,0,0],[0,0,0],[0,0,0],[0,0,0],[0,0,0],[0,0,0],[0,0,0],"
        "[0,0,0]]}]}}");
}
