/* What iblkit-usd writes and the library reads: a composed stage, with nothing interpreted.
 *
 * After the signature come records, in the machine's byte order. A record is a header, a name that
 * ends in a zero, and data; the last two are each padded to four bytes. An object's record is
 * followed by those of its fields. Objects are numbered from 0, and link only to earlier ones.
 *
 * Most fields are a prim's authored attributes at the stage's first time, under their USD names.
 * The others are listed below. An animated field F also has F.times, in seconds, and F.keys. */
#ifndef IBL_USD_STREAM_FORMAT_H
#define IBL_USD_STREAM_FORMAT_H

#include <stdint.h>

#define IBL_USD_SIGNATURE "IBLUSD01"
#define IBL_USD_SIGNATURE_SIZE 8
#define IBL_USD_MAX_OBJECTS (1U << 24)
#define IBL_USD_EXIT_OUT_OF_MEMORY 3 /* the status with which the program then ends */

typedef enum ibl_usd_record_type {
    /* Fields */
    IBL_USD_FLOATS,
    IBL_USD_INTS,
    IBL_USD_LINKS, /* numbers of objects */
    IBL_USD_TEXT,  /* ends in a zero */
    IBL_USD_BYTES,
    /* Objects, which are named by their prim's path, and have no data */
    IBL_USD_STAGE,       /* upAxis, metersPerUnit */
    IBL_USD_NODE,        /* parent, matrix, visible, mesh, weights, instances; see below */
    IBL_USD_MESH,        /* type, primvars, subsets, blendShapes, material */
    IBL_USD_PRIMVAR,     /* named as itself: interpolation, elementSize, flattened values */
    IBL_USD_SUBSET,      /* indices, material */
    IBL_USD_BLEND_SHAPE, /* named as itself: offsets, normalOffsets, pointIndices */
    IBL_USD_SKIN,        /* node, joints, bindTransforms, geomBindTransform */
    IBL_USD_MATERIAL,    /* surface */
    IBL_USD_SHADER,      /* id; each input as a value, a link, and the name of the linked output */
    IBL_USD_IMAGE, /* named by its file: bytes; or rows of RGBA8 pixels, and tiles across and up */
    IBL_USD_FILE,  /* named by the path of another file that was read */
    IBL_USD_WARNING, /* named by its message */
    IBL_USD_ERROR,   /* named by its message */
    IBL_USD_END,
    IBL_USD_RECORD_TYPE_COUNT
} ibl_usd_record_type;
/* A camera's or a light's node also has its `type` and attributes. All below a node with
 * `instances` is drawn once at each of those matrices. */

typedef struct ibl_usd_record {
    uint32_t type;
    uint32_t name_size;    /* with its zero */
    uint32_t count, width; /* the data is count elements of width values */
} ibl_usd_record;

#endif
