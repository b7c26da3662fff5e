iblkit_sources(iblkit
  context.c
  input.c
  memory.c
  parallel.c
  pool.c
  rows.c
  texture.c)
