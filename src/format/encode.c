#include "format/encode.h"

#include "base/parallel.h"
#include "base/rows.h"
#include "base/texture.h"
#include "iblkit/filter.h"
#include "sphere/faces.h"
#include "sphere/spread.h"

#include <string.h>

#define TEXELS_IN_A_TASK 16384

/* Rounding may leave a white of 1 slightly above it; that is no reason to tone-map. */
#define DISPLAY_WHITE 1.001f

const char *ibl_encoding_name(ibl_encoding encoding)
{
    static const char *const names[] = {
        [IBL_ENCODING_DEFAULT] = "default", [IBL_ENCODING_RGBA32F] = "rgba32f",
        [IBL_ENCODING_RGBA16F] = "rgba16f", [IBL_ENCODING_RGB32F] = "rgb32f",
        [IBL_ENCODING_RGB9E5] = "rgb9e5",   [IBL_ENCODING_R11G11B10F] = "r11g11b10f",
        [IBL_ENCODING_RGBD] = "rgbd",       [IBL_ENCODING_BC6H] = "bc6h",
        [IBL_ENCODING_RGBA8] = "rgba8",     [IBL_ENCODING_RGBA8_SRGB] = "rgba8-srgb",
    };
    return (size_t)encoding < IBL_COUNT(names) ? names[encoding] : "unknown";
}

static bool is_public_encoding(ibl_encoding encoding)
{
    return encoding >= IBL_ENCODING_RGBA32F && encoding <= IBL_ENCODING_RGBA8_SRGB;
}

ibl_status ibl_check_texture(ibl_context *context, const ibl_texture *texture)
{
    const bool is_cube = texture->layout == IBL_LAYOUT_CUBE;
    if (!is_public_encoding(texture->encoding) || texture->faces != (is_cube ? 6 : 1) ||
        texture->level_count < 1 || texture->level_count > IBL_MAX_LEVELS)
        return ibl_fail(context, IBL_ERROR_ARGUMENT,
                        "a texture needs an encoding, 1 to %d levels, and 6 faces if it is a cube "
                        "or else 1",
                        IBL_MAX_LEVELS);
    for (uint32_t l = 0; l < texture->level_count; l++) {
        const ibl_level *level = &texture->levels[l];
        IBL_TRY(ibl_check_image_size(context, level->width, level->height));
        if (!level->pixels || (is_cube && level->width != level->height) ||
            level->size / texture->faces <
                ibl_face_bytes(texture->encoding, level->width, level->height))
            return ibl_fail(context, IBL_ERROR_ARGUMENT,
                            "level %u's pixels do not match its width and height", l);
    }
    return IBL_OK;
}

size_t ibl_encoded_face_size(const ibl_texture *texture, uint32_t level, ibl_encoding encoding)
{
    return ibl_face_bytes(encoding, texture->levels[level].width, texture->levels[level].height);
}

uint64_t ibl_encoded_size(const ibl_texture *texture, ibl_encoding encoding)
{
    uint64_t size = 0;
    for (uint32_t l = 0; l < texture->level_count; l++)
        size += (uint64_t)texture->faces * ibl_encoded_face_size(texture, l, encoding);
    return size;
}

static uint32_t rows_in_a_task(uint32_t width)
{
    return IBL_ROUND_UP(IBL_DIV_UP(TEXELS_IN_A_TASK, width), IBL_TILE_HEIGHT);
}

/* Decoding */

typedef struct decoding {
    ibl_context *context;
    ibl_decoder decoder;
    float *rgba;
    uint32_t band_rows, bands_in_a_face;
} decoding;

static ibl_status decode_band(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const decoding *job = data;
    const uint32_t width = job->decoder.texels.width, height = job->decoder.texels.height;
    const uint32_t face = (uint32_t)index / job->bands_in_a_face;
    const uint32_t first = (uint32_t)index % job->bands_in_a_face * job->band_rows;
    ibl_tile tile = {0};
    for (uint32_t y = first; y < IBL_MIN(first + job->band_rows, height); y += IBL_TILE_HEIGHT) {
        for (uint32_t x = 0; x < width; x += IBL_TILE_WIDTH) {
            IBL_DISPATCH(job->context, ibl_decode_tile)(&job->decoder, face, x, y, &tile);
            for (uint32_t row = 0; row < IBL_TILE_HEIGHT && y + row < height; row++)
                memcpy(job->rgba + 4 * (((size_t)face * height + y + row) * width + x),
                       tile.rows[row], IBL_MIN(IBL_TILE_WIDTH, width - x) * sizeof(float[4]));
        }
    }
    return IBL_OK;
}

ibl_status ibl_decode_texels(ibl_context *context, const ibl_texels *texels, float *rgba)
{
    decoding job = {.context = context, .rgba = rgba, .band_rows = rows_in_a_task(texels->width)};
    job.bands_in_a_face = IBL_DIV_UP(texels->height, job.band_rows);
    ibl_decoder_init(&job.decoder, texels);
    return ibl_run_loop(context, &(ibl_loop){.task = decode_band,
                                             .data = &job,
                                             .count = job.bands_in_a_face * texels->face_count});
}

static ibl_status allocate_like(ibl_context *context, const ibl_texture *source,
                                ibl_encoding encoding, ibl_texture *copy)
{
    *copy = (ibl_texture){.layout = source->layout, .encoding = encoding, .faces = source->faces};
    for (uint32_t l = 0; l < source->level_count; l++) {
        ibl_level *level = &copy->levels[copy->level_count++];
        *level = source->levels[l];
        const size_t face_bytes = ibl_face_bytes(encoding, level->width, level->height);
        level->size = copy->faces * face_bytes;
        level->pixels = ibl_alloc(context, copy->faces, face_bytes);
        if (!level->pixels)
            return IBL_ERROR_MEMORY;
    }
    return IBL_OK;
}

/* The caller frees `decoded`, after a failure too. */
static ibl_status decode_levels(ibl_context *context, const ibl_texture *source,
                                ibl_texture *decoded)
{
    IBL_TRY(allocate_like(context, source, IBL_ENCODING_RGBA32F, decoded));
    for (uint32_t l = 0; l < source->level_count; l++) {
        const ibl_level *level = &source->levels[l];
        const ibl_texels texels =
            ibl_packed_texels(ibl_format_of_encoding(source->encoding), level->width, level->height,
                              source->faces, level->pixels);
        IBL_TRY(ibl_decode_texels(context, &texels, decoded->levels[l].pixels));
    }
    return IBL_OK;
}

/* Encoding */

typedef struct face_job {
    ibl_walk walk;
    uint8_t *out;
    uint32_t level, first_band;
    size_t end_task; /* one past its last */
} face_job;

/* Nearly every level is in range, so all are encoded at once; then the few rows that spreading
 * changes are encoded again. */
typedef struct encoding_run {
    ibl_context *context;
    const ibl_texture *source;
    const ibl_destination *destination;
    ibl_encoding encoding;
    float ceiling;
    ibl_spread_faces floats[IBL_MAX_LEVELS];
    atomic_bool over[IBL_MAX_LEVELS];
    face_job jobs[IBL_MAX_LEVELS * 6];
    size_t band_count, stretches;
} encoding_run;

ibl_walk ibl_walk_of_face(const float *face, const ibl_level *level, ibl_face_turn turn,
                          bool reversed_columns, bool reversed_rows)
{
    const bool flip_u = turn.flip_u != (turn.transposed ? reversed_rows : reversed_columns);
    const bool flip_v = turn.flip_v != (turn.transposed ? reversed_columns : reversed_rows);
    const ptrdiff_t row = 4 * (ptrdiff_t)level->width;
    const ptrdiff_t step_u = flip_u ? -4 : 4, step_v = flip_v ? -row : row;
    return (ibl_walk){
        .first = face + (flip_u ? row - 4 : 0) + (flip_v ? row * (level->height - 1) : 0),
        .step_x = turn.transposed ? step_v : step_u,
        .step_y = turn.transposed ? step_u : step_v,
        .width = level->width,
        .height = level->height,
    };
}

/* Threads that wrote side by side would all wait for the same fresh huge page, so successive tasks
 * go to stretches of the output that lie far apart. */
static ibl_status encode_band(void *data, size_t task, uint32_t worker)
{
    (void)worker;
    encoding_run *run = data;
    const size_t index =
        task % run->stretches * IBL_DIV_UP(run->band_count, run->stretches) + task / run->stretches;
    if (index >= run->band_count)
        return IBL_OK;
    const face_job *job = run->jobs;
    while (index >= job->end_task)
        job++;
    const uint32_t band_rows = rows_in_a_task(job->walk.width);
    const size_t band = job->first_band + index - (job > run->jobs ? job[-1].end_task : 0);
    const uint32_t first = (uint32_t)band * band_rows;
    const float peak = IBL_DISPATCH(run->context, ibl_encode_rows)(
        &job->walk, first, IBL_MIN(band_rows, job->walk.height - first), run->encoding, job->out,
        ibl_face_bytes(run->encoding, job->walk.width, 1));
    if (peak > run->ceiling)
        atomic_store(&run->over[job->level], true);
    return IBL_OK;
}

/* Narrows a job to the bands that show changed rows, and has the rest of those bands copied. */
static void keep_changed_bands(ibl_spread_faces *floats, ibl_face_turn turn, face_job *job,
                               uint32_t *end_band)
{
    const uint32_t height = job->walk.height, band_rows = rows_in_a_task(job->walk.width);
    uint32_t top = 0, bottom = height;
    const bool is_flipped = job->walk.step_y < 0;
    if (!turn.transposed) {
        top = is_flipped ? height - floats->bottom[turn.source] : floats->top[turn.source];
        bottom = is_flipped ? height - floats->top[turn.source] : floats->bottom[turn.source];
    }
    job->first_band = top / band_rows;
    *end_band = IBL_DIV_UP(bottom, band_rows);
    top = job->first_band * band_rows;
    bottom = IBL_MIN(*end_band * band_rows, height);
    ibl_spread_copy_rows(floats, turn.source, job->walk.width, is_flipped ? height - bottom : top,
                         is_flipped ? height - top : bottom);
}

static ibl_status encode_faces(encoding_run *run, bool only_changed)
{
    const ibl_texture *source = run->source;
    const ibl_destination *destination = run->destination;
    const ibl_frame frame = source->faces == 6 ? destination->frame : (ibl_frame){0};
    ibl_loop loop = {.task = encode_band, .data = run, .stage = "encoding"};
    face_job *job = run->jobs;
    for (uint32_t l = 0; l < source->level_count; l++) {
        const ibl_level *level = &source->levels[l];
        for (uint32_t face = 0; face < source->faces; face++) {
            const ibl_face_turn turn = ibl_face_in_frame(frame, face);
            const float *floats = only_changed ? run->floats[l].changed[turn.source]
                                               : run->floats[l].original[turn.source];
            if (!floats)
                continue;
            *job =
                (face_job){ibl_walk_of_face(floats, level, turn, false, destination->reversed_rows),
                           destination->faces[l][face], .level = l};
            uint32_t end_band = IBL_DIV_UP(level->height, rows_in_a_task(level->width));
            if (only_changed)
                keep_changed_bands(&run->floats[l], turn, job, &end_band);
            loop.count += end_band - job->first_band;
            job++->end_task = loop.count;
        }
    }
    run->band_count = loop.count;
    run->stretches = ibl_loop_workers(run->context, &loop);
    loop.count = IBL_ROUND_UP(loop.count, run->stretches);
    return ibl_run_loop(run->context, &loop);
}

static bool needs_spreading(encoding_run *run, size_t level)
{
    const ibl_encoding encoding = run->encoding;
    if (!atomic_load(&run->over[level]) || encoding == IBL_ENCODING_RGBA8 ||
        encoding == IBL_ENCODING_RGBA8_SRGB)
        return false;
    return encoding != IBL_ENCODING_RGBD || run->source->levels[level].roughness > 0;
}

static ibl_status spread_level(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    encoding_run *run = data;
    if (!needs_spreading(run, index))
        return IBL_OK;
    const ibl_level *level = &run->source->levels[index];
    const ibl_layout layout = run->source->layout;
    const ibl_grid grid = {ibl_is_grid_layout(layout) ? layout : IBL_LAYOUT_FLAT, level->width,
                           level->height, 0};
    /* BC6H keeps a block's energy by scaling it, for which it needs room above. */
    const float ceiling = run->ceiling * (run->encoding == IBL_ENCODING_BC6H ? 0.625f : 1);
    return ibl_spread_excess(run->context, &grid, ceiling, &run->floats[index]);
}

static ibl_status encode_within_range(encoding_run *run)
{
    IBL_TRY(encode_faces(run, false));
    bool any_over = false;
    for (uint32_t l = 0; l < run->source->level_count; l++)
        any_over |= atomic_load(&run->over[l]);
    if (!any_over)
        return IBL_OK;
    if (run->destination->encoding == IBL_ENCODING_TONE_MAPPED) {
        run->encoding = IBL_ENCODING_TONE_MAPPED;
        return encode_faces(run, false);
    }
    IBL_TRY(ibl_run_loop(
        run->context,
        &(ibl_loop){.task = spread_level, .data = run, .count = run->source->level_count}));
    return encode_faces(run, true);
}

static ibl_status encode_floats(ibl_context *context, const ibl_texture *source,
                                const ibl_destination *destination)
{
    /* A picture that a display can already show keeps its values. */
    const bool for_display = destination->encoding == IBL_ENCODING_TONE_MAPPED;
    encoding_run run = {
        .context = context,
        .source = source,
        .destination = destination,
        .encoding = for_display ? IBL_ENCODING_RGBA8_SRGB : destination->encoding,
        .ceiling = for_display ? DISPLAY_WHITE : ibl_encoding_ceiling(destination->encoding),
    };
    for (uint32_t l = 0; l < source->level_count; l++) {
        const ibl_level *level = &source->levels[l];
        for (size_t face = 0; face < source->faces; face++)
            run.floats[l].original[face] =
                (const float *)level->pixels + 4 * face * level->width * level->height;
    }
    const ibl_status status = encode_within_range(&run);
    for (uint32_t l = 0; l < source->level_count; l++)
        for (int face = 0; face < 6; face++)
            ibl_free(context, run.floats[l].changed[face]);
    return status;
}

typedef struct range_check {
    const float *values;
    size_t count;
    float ceiling;
    atomic_bool is_over;
} range_check;

static ibl_status check_range(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    range_check *check = data;
    const size_t start = index * 4 * TEXELS_IN_A_TASK;
    const size_t count = IBL_MIN(check->count - start, 4 * TEXELS_IN_A_TASK);
    if (!atomic_load(&check->is_over) && ibl_any_over(check->values + start, count, check->ceiling))
        atomic_store(&check->is_over, true);
    return IBL_OK;
}

bool ibl_floats_fit(ibl_context *context, const ibl_texture *texture, ibl_encoding encoding)
{
    range_check check = {.ceiling = ibl_encoding_ceiling(encoding)};
    for (uint32_t l = 0; l < texture->level_count; l++) {
        const ibl_level *level = &texture->levels[l];
        check.values = level->pixels;
        check.count = (size_t)4 * texture->faces * level->width * level->height;
        const size_t count = IBL_DIV_UP(check.count, 4 * TEXELS_IN_A_TASK);
        (void)ibl_run_loop(context, &(ibl_loop){check_range, &check, .count = count});
    }
    return !check.is_over;
}

static ibl_status copy_face(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const encoding_run *run = data;
    const size_t l = index / run->source->faces, face = index % run->source->faces;
    const size_t bytes = ibl_encoded_face_size(run->source, (uint32_t)l, run->source->encoding);
    memcpy(run->destination->faces[l][face],
           (uint8_t *)run->source->levels[l].pixels + face * bytes, bytes);
    return IBL_OK;
}

ibl_status ibl_encode_into(ibl_context *context, const ibl_texture *source,
                           const ibl_destination *destination)
{
    if (source->encoding == IBL_ENCODING_RGBA32F)
        return encode_floats(context, source, destination);
    if (source->encoding == destination->encoding && !destination->reversed_rows &&
        (source->faces == 1 || ibl_frame_is_standard(destination->frame))) {
        encoding_run run = {.source = source, .destination = destination};
        return ibl_run_loop(
            context, &(ibl_loop){copy_face, &run, .count = source->level_count * source->faces});
    }
    ibl_texture decoded;
    ibl_status status = decode_levels(context, source, &decoded);
    if (status == IBL_OK)
        status = encode_floats(context, &decoded, destination);
    ibl_texture_free(context, &decoded);
    return status;
}

void ibl_place_level(ibl_destination *destination, const ibl_texture *texture, uint32_t level,
                     uint8_t *start)
{
    const size_t face_bytes = ibl_encoded_face_size(texture, level, destination->encoding);
    for (uint32_t face = 0; face < texture->faces; face++)
        destination->faces[level][face] = start + face * face_bytes;
}

ibl_status ibl_encode_copy(ibl_context *context, const ibl_texture *source,
                           const ibl_destination *destination, ibl_texture *encoded)
{
    ibl_destination placed = *destination;
    ibl_status status = allocate_like(context, source, placed.encoding, encoded);
    for (uint32_t l = 0; status == IBL_OK && l < source->level_count; l++)
        ibl_place_level(&placed, source, l, encoded->levels[l].pixels);
    if (status == IBL_OK)
        status = ibl_encode_into(context, source, &placed);
    if (status != IBL_OK)
        ibl_texture_free(context, encoded);
    return status;
}

ibl_status ibl_texture_encode(ibl_context *context, const ibl_texture *source,
                              ibl_encoding encoding, ibl_frame frame, ibl_texture *encoded)
{
    *encoded = (ibl_texture){0};
    IBL_TRY(ibl_check_texture(context, source));
    IBL_TRY(ibl_check_frame(context, frame));
    if (!is_public_encoding(encoding))
        return ibl_fail(context, IBL_ERROR_ARGUMENT, "no encoding was named");
    return ibl_encode_copy(context, source,
                           &(ibl_destination){.encoding = encoding, .frame = frame}, encoded);
}

ibl_status ibl_texture_decode(ibl_context *context, const ibl_texture *source, ibl_frame frame,
                              ibl_texture *decoded)
{
    *decoded = (ibl_texture){0};
    IBL_TRY(ibl_check_texture(context, source));
    IBL_TRY(ibl_check_frame(context, frame));
    if (source->faces == 6 && !ibl_frame_is_standard(frame))
        return ibl_texture_encode(context, source, IBL_ENCODING_RGBA32F, ibl_frame_inverse(frame),
                                  decoded);
    const ibl_status status = decode_levels(context, source, decoded);
    if (status != IBL_OK)
        ibl_texture_free(context, decoded);
    return status;
}

ibl_texture ibl_face_view(const ibl_texture *whole, uint32_t face, uint32_t first_level,
                          uint32_t level_count)
{
    ibl_texture piece = {whole->faces == 6 ? IBL_LAYOUT_FLAT : whole->layout,
                         whole->encoding,
                         1,
                         level_count,
                         {{0}}};
    for (uint32_t l = 0; l < level_count; l++) {
        ibl_level *level = &piece.levels[l];
        *level = whole->levels[first_level + l];
        level->size = ibl_face_bytes(whole->encoding, level->width, level->height);
        level->pixels = (uint8_t *)level->pixels + face * level->size;
    }
    return piece;
}

void ibl_sh_into_frame(ibl_sh *sh, ibl_frame frame)
{
    float matrix[3][3];
    ibl_frame_matrix(frame, matrix);
    if (!ibl_frame_is_standard(frame))
        ibl_sh_transform(sh, (const float(*)[3])matrix);
}
