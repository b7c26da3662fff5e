if(IBLKIT_SCENES)
  iblkit_sources(iblkit_scene
    compressed_ply.c
    decode.c
    dot_splat.c
    place.c
    ply.c
    ply_file.c
    sog.c
    sog_files.c
    spz.c
    transform.c
    ../render/splat_blend_kernel.c
    ../render/splat_project.c
    ../render/splats.c)
  iblkit_link_packages(iblkit_scene libdeflate libzstd zlib)
endif()
