iblkit_sources(iblkit
  lobe.c)
