/* Stands in for the tables that make_tables.c generates, in that program and in cross builds. */
#include "target/tables.h"

const ibl_file ibl_prebuilt_tables[] = {{0}};
