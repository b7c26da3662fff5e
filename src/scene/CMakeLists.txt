if(NOT IBLKIT_SCENES)
  return()
endif()

iblkit_sources(iblkit_scene
  accessor.c
  archive.c
  arena.c
  babylon/animations.c
  babylon/cameras.c
  babylon/curves.c
  babylon/environments.c
  babylon/lights.c
  babylon/load.c
  babylon/materials.c
  babylon/meshes.c
  babylon/morphs.c
  babylon/nodes.c
  babylon/skeletons.c
  babylon/surfaces.c
  babylon/textures.c
  babylon/values.c
  babylon/vertices.c
  basis/basis.c
  basis/etc1s.c
  basis/huffman.c
  basis/uastc.c
  bounds.c
  builder.c
  bulk_read.c
  deform.c
  environment.c
  find.c
  finish.c
  geometry.c
  gltf/accessors.c
  gltf/animations.c
  gltf/buffers.c
  gltf/draco.c
  gltf/draco_shim.cpp
  gltf/expansion.c
  gltf/lights.c
  gltf/load.c
  gltf/materials.c
  gltf/meshes.c
  gltf/meshopt.c
  gltf/nodes.c
  gltf/table.c
  images.c
  json.c
  json_parser.cpp
  matrix.c
  mips.c
  open.c
  orm.c
  pose.c
  reference.c
  tangents.c
  uri.c)

find_package(simdjson REQUIRED)
iblkit_link(iblkit_scene simdjson::simdjson meshoptimizer m)
iblkit_link_packages(iblkit_scene draco jansson libdeflate libzip)
# The model's matrices are plain float arrays.
target_compile_definitions(iblkit_scene_objects PRIVATE CGLM_ALL_UNALIGNED)
