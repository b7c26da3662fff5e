iblkit_sources(iblkit
  radiance.c
  radiance_header.c
  radiance_kernel.c)
