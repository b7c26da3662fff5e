iblkit_sources(iblkit
  exact.c
  exact_kernel.c
  lobe.c)
