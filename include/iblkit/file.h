/* Textures in files: saving them, and loading them as they are stored. Paths are UTF-8. */
#ifndef IBLKIT_FILE_H
#define IBLKIT_FILE_H

#include "encode.h"
#include "environment.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ibl_container {
    IBL_CONTAINER_UNKNOWN = 0,
    IBL_CONTAINER_KTX2,
    IBL_CONTAINER_KTX1,
    IBL_CONTAINER_DDS,
    IBL_CONTAINER_ENV, /* Babylon's .env */
    IBL_CONTAINER_EXR,
    IBL_CONTAINER_RADIANCE,
    IBL_CONTAINER_PNG,
    IBL_CONTAINER_JPEG, /* read only */
    IBL_CONTAINER_WEBP, /* read only */
    IBL_CONTAINER_GLB   /* read only: a binary glTF's EXT_lights_image_based */
} ibl_container;

/* "ktx2", "ktx", "dds", "env", "exr", "hdr", "png", "jpeg", "webp" or "glb". */
IBL_API const char *ibl_container_name(ibl_container container);

/* By the extension, in either case. */
IBL_API ibl_container ibl_container_of_name(const char *path);

/* By content. Unknown for anything but a regular file that starts like one of the containers. */
IBL_API ibl_container ibl_container_of_file(ibl_context *context, const char *path);

/* Writing */

/* Files that must not be overwritten, under any name. A folder of six faces, or one of them, stands
 * for all six. */
typedef struct ibl_inputs {
    const char *const *paths;
    size_t count;
} ibl_inputs;

typedef struct ibl_file {
    const char *path;
    const void *bytes;
    size_t size;
} ibl_file;

/* Writes all the files or none, and creates the folders that they need. After a failure, older
 * files are as they were; after a kill, each file is whole. Paths are relative to `folder`, unless
 * that is NULL. */
IBL_API ibl_status ibl_write_files(ibl_context *context, const char *folder, const ibl_file *files,
                                   size_t count, ibl_inputs inputs);

/* Zero selects the default for every field.
 *
 * Container   Encodings, default first                      Holds
 * KTX2        RGBA16F and all others                        levels of a cube or an image
 * KTX1, DDS   RGBA16F and all others but RGBA8              likewise
 * .env        RGBD                                          a cube, with levels down to 1x1
 * EXR         RGB32F, RGBA32F, RGBA16F                      one image, or one level of a cube
 * Radiance    its own                                       one image; a cube becomes a cross
 * PNG         tone-mapped sRGB; RGBA8_SRGB, RGBA8, RGBD     likewise
 *
 * A texture that is not RGBA32F keeps its encoding by default, if the container has it. */
typedef struct ibl_save_options {
    ibl_container container; /* default: by the path's extension */
    ibl_encoding encoding;
    ibl_layout layout; /* a cross or a strip, to write a cube as one image */
    bool six_files;    /* writes a cube as NAME_px.EXT, _nx, _py, _ny, _pz and _nz */
    /* KTX, DDS and .env: a cube is taken from the standard frame into this one. The file records
     * it, so reading undoes it. For a .env, zero means Babylon's frame. */
    ibl_frame frame;
    /* In the standard frame; it is turned with the cube. KTX holds it as the key "sh", and .env as
     * its polynomial, which is otherwise projected from level 0. */
    const ibl_sh *sh;
    bool zstd;            /* KTX2 */
    bool webp;            /* .env: lossless WebP faces instead of PNG */
    bool filament_header; /* KTX1 with R11G11B10F: the departures that Filament insists on */
    bool cube_uv_atlas;   /* EXR, Radiance: marks three.js's atlas, so that it can be read back
                           */
    ibl_inputs inputs;
} ibl_save_options;

/* Whether a texture of this layout can be saved so, to refuse before any long work. `path` may be
 * NULL if the options name a container. */
IBL_API ibl_status ibl_check_save(ibl_context *context, ibl_layout layout, const char *path,
                                  const ibl_save_options *options);

/* Encodes as ibl_texture_encode does, and writes as ibl_write_files does. Where the container holds
 * one image, level 0 goes to `path` and each further level L to NAME_mL.EXT. `options` may be NULL.
 */
IBL_API ibl_status ibl_texture_save(ibl_context *context, const ibl_texture *texture,
                                    const char *path, const ibl_save_options *options);

/* One file's bytes, encoded straight into place. The options must name the container. */
IBL_API ibl_status ibl_texture_save_to_buffer(ibl_context *context, const ibl_texture *texture,
                                              const ibl_save_options *options, ibl_buffer *file);

/* Reading */

/* Babylon's SphericalPolynomial, as a .env stores it. */
typedef struct ibl_polynomial {
    float x[3], y[3], z[3], xx[3], yy[3], zz[3], yz[3], zx[3], xy[3];
} ibl_polynomial;

/* An ibl_sh is what Babylon calls pre-scaled harmonics. */
IBL_API void ibl_sh_to_polynomial(const ibl_sh *sh, ibl_polynomial *polynomial);
IBL_API void ibl_sh_from_polynomial(const ibl_polynomial *polynomial, ibl_sh *sh);

/* What a file says about itself. */
typedef struct ibl_file_facts {
    ibl_container container;
    char encoding[32];      /* as stored, such as "rgbe", "rgba16f" or "rgb8 srgb" */
    ibl_layout layout;      /* IBL_LAYOUT_FLAT if neither the file nor its shape tells one */
    uint32_t width, height; /* of the image, or of one face of a cube */
    uint32_t level_count;
    uint32_t face; /* where the path names one of six face files, which; +X is 0 */
    float roughness[IBL_MAX_LEVELS]; /* perceptual; all 0 if the file does not say */
    ibl_frame frame;
    bool has_sh;
    ibl_sh sh;       /* in the file's own frame */
    double exposure; /* Radiance's EXPOSURE, which is not applied; otherwise 1 */
} ibl_file_facts;

/* Decodes no pixels. A folder of six faces, or one of them, counts as a cube. For a file that
 * is no image at all, this fails with facts->container IBL_CONTAINER_UNKNOWN. */
IBL_API ibl_status ibl_file_inspect(ibl_context *context, const char *path, ibl_file_facts *facts);

/* The summary of an image of any shape, with every pixel weighted alike and no SH. */
IBL_API ibl_status ibl_file_summarize_flat(ibl_context *context, const char *path,
                                           ibl_summary *summary);

/* Zero selects the default for every field. */
typedef struct ibl_load_options {
    ibl_encoding encoding; /* default: as stored if that is an ibl_encoding, else RGBA32F */
    bool rgbd;             /* a PNG or WebP image holds RGBD, as Babylon's BRDF table does */
} ibl_load_options;

/* A file ready to upload: every level, in the file's own frame, with top rows first. */
typedef struct ibl_stored {
    ibl_file_facts facts;
    ibl_texture texture; /* release with ibl_texture_free */
    /* For cubes, in the file's own frame: the file's SH, or else a projection of level 0. */
    ibl_sh harmonics;
    ibl_polynomial polynomial;
} ibl_stored;

/* `options` may be NULL. */
IBL_API ibl_status ibl_stored_open(ibl_context *context, const char *path,
                                   const ibl_load_options *options, ibl_stored *stored);
IBL_API ibl_status ibl_stored_from_bytes(ibl_context *context, const void *bytes, size_t size,
                                         const ibl_load_options *options, ibl_stored *stored);

#ifdef __cplusplus
}
#endif

#endif
