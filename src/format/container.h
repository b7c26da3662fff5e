/* The table of containers, and each one's reader and writer. */
#ifndef IBL_FORMAT_CONTAINER_H
#define IBL_FORMAT_CONTAINER_H

#include "format/image.h"

#define IBL_SIGNATURE_BYTES 12

#define IBL_KTX1_MAGIC "\xabKTX 11\xbb\r\n\x1a\n"
#define IBL_DDS_MAGIC "DDS "
#define IBL_ENV_MAGIC "\x86\x16\x87\x96\xf6\xd6\x96\x36"
#define IBL_EXR_MAGIC "v/1\x01"
#define IBL_PNG_MAGIC "\x89PNG\r\n\x1a\n"
#define IBL_MAGIC_SIZE(magic) (sizeof(magic) - 1)

/* Fills in the image from its input. The caller closes it after a failure. */
typedef ibl_status ibl_container_reader(ibl_context *context, ibl_image *image);

/* The options are checked, name the encoding, and hold the SH in the file's frame. A writer of one
 * image is given one, as ibl_chunked_file takes it; a cube for EXR is a
 * sheet whose layout is still IBL_LAYOUT_CUBE. The caller frees `file` after a failure. */
typedef ibl_status ibl_container_writer(ibl_context *context, const ibl_texture *texture,
                                        const ibl_save_options *options, ibl_buffer *file);

typedef struct ibl_container_traits {
    const char *name;  /* and extension */
    const char *title; /* for messages */
    const char *magic;
    ibl_container_reader *read;
    ibl_container_writer *write;
    bool streams;      /* the reader takes what it needs from the file */
    bool holds_levels; /* otherwise one image */
    ibl_encoding usual_encoding;
    uint32_t encodings; /* a bit for each that may be asked for */
} ibl_container_traits;

extern const ibl_container_traits ibl_containers[IBL_CONTAINER_GLB + 1];

ibl_container_reader ibl_read_dds, ibl_read_ktx1, ibl_read_ktx2;
IBL_INTERNAL ibl_container_reader ibl_read_env, ibl_read_exr, ibl_read_glb, ibl_read_picture;
ibl_container_writer ibl_write_dds, ibl_write_env, ibl_write_exr, ibl_write_ktx1, ibl_write_ktx2,
    ibl_write_png, ibl_write_radiance;

/* Writes the unfiltered level 0 of `chain`, a KTX1 cube that has just been written so, by itself.
 */
ibl_status ibl_write_ktx1_top(ibl_context *context, const void *chain,
                              const ibl_save_options *options, ibl_buffer *file);

static inline ibl_status ibl_truncated(ibl_context *context)
{
    return ibl_fail(context, IBL_ERROR_MALFORMED, "the file is truncated");
}

static inline ibl_status ibl_check_one_layer(ibl_context *context, uint32_t depth, uint32_t layers)
{
    if (depth > 1 || layers > 1)
        return ibl_fail(context, IBL_ERROR_UNSUPPORTED, "%s textures are not supported",
                        depth > 1 ? "volume" : "array");
    return IBL_OK;
}

/* Allocates `file`, with its first `zeroed` bytes cleared. */
ibl_status ibl_allocate_file(ibl_context *context, uint64_t size, size_t zeroed, ibl_buffer *file);

/* A container's number for a texel format. */
typedef struct ibl_format_code {
    uint32_t code;
    ibl_texel_format format;
} ibl_format_code;

/* A range of numbers that we know only by name. */
typedef struct ibl_format_range {
    uint32_t first, last;
    const char *name;
} ibl_format_range;

typedef struct ibl_format_table {
    const char *term; /* what the container calls such a number */
    const ibl_format_code *codes;
    size_t code_count;
    const ibl_format_range *refused;
    size_t refused_count;
} ibl_format_table;

/* Refuses by name what we do not decode. */
ibl_status ibl_format_of_code(ibl_context *context, const ibl_format_table *table, uint32_t code,
                              ibl_texel_format *format);

/* The first code for an encoding. RGBD has that of plain RGBA8. */
uint32_t ibl_code_of_encoding(const ibl_format_table *table, ibl_encoding encoding);

#endif
