# program/ is built apart, by `make usd`.
if(IBLKIT_SCENES)
  iblkit_sources(iblkit_scene
    blend.c
    import.c
    lights.c
    limits.c
    materials.c
    mesh.c
    nodes.c
    run_program.c
    shapes.c
    stream.c
    surface.c
    triangulate.c
    usd.c)
endif()
