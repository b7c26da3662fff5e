iblkit_sources(iblkit
  environment.c
  grid.c)
