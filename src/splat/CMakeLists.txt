if(IBLKIT_SCENES)
  iblkit_sources(iblkit_scene
    compressed_ply.c
    decode.c
    dot_splat.c
    float_text.cpp
    place.c
    ply.c
    ply_file.c
    ply_text.c
    sog.c
    sog_files.c
    spz.c
    transform.c)
  iblkit_link_packages(iblkit_scene libdeflate libzstd zlib)
endif()
