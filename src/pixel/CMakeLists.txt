iblkit_sources(iblkit
  bc6h.c
  bc6h_kernel.c
  decode_kernel.c
  encode_kernel.c
  texels.c)
