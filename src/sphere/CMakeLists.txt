iblkit_sources(iblkit
  band_statistics_kernel.c
  cube_strips_kernel.c
  environment.c
  grid.c
  panorama_to_cube.c
  scan.c
  sh.c)
