/* What the parts of probing share. */
#ifndef IBL_RENDER_PROBE_H
#define IBL_RENDER_PROBE_H

#include "iblkit/probe.h"
#include "render/stage.h"

#define IBL_PROBE_FILE "probe.json"

struct ibl_probe_rig {
    ibl_stage stage;
    uint32_t size, samples;
    ibl_texture sky; /* a cube of `size`: what is seen where nothing is in the way */
    ibl_summary summary;
};

/* As ibl_capture_probe, with a name for the progress callback. */
ibl_status ibl_capture_named_probe(ibl_context *context, const ibl_probe_rig *rig, const char *name,
                                   const float position[3], ibl_probe *probe, ibl_texture *cube);

/* Borrows the texels of a captured cube. */
ibl_status ibl_environment_of_cube(ibl_context *context, const ibl_texture *cube,
                                   ibl_environment **environment);

/* Fills in the box, and `inside`, from the probe's position and SH. */
ibl_status ibl_survey_probe(ibl_context *context, const ibl_stage *stage, ibl_probe *probe);

/* Such as "probe_0012" */
typedef struct ibl_probe_name {
    char text[24];
} ibl_probe_name;

ibl_probe_name ibl_name_probe(uint32_t index);

/* The text of one probe's probe.json, and of a job's manifest.json. */
ibl_status ibl_format_probe(ibl_context *context, const ibl_probe *probe, uint32_t index,
                            ibl_buffer *buffer);
ibl_status ibl_format_probe_set(ibl_context *context, const ibl_probe_set *set, ibl_buffer *buffer);

/* Reads FOLDER/probe_NNNN/probe.json. */
ibl_status ibl_read_probe(ibl_context *context, const char *folder, uint32_t index,
                          ibl_probe *probe);

#endif
