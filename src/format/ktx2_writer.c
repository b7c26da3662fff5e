/* Writes KTX version 2. */
#include "base/parallel.h"
#include "base/texture.h"
#include "format/compression.h"
#include "format/encode.h"
#include "format/ktx2.h"
#include "format/ktx2_layout.h"
#include "format/ktx_keys.h"

#define MAX_SAMPLES 6
#define LARGE_LEVEL ((size_t)4 << 20) /* two of the pieces that zstd gives its threads */
#define FLOAT_ONE 0x3f800000
#define FLOAT_MINUS_ONE 0xbf800000

enum { MODEL_RGBSDA = 1, MODEL_BC6H = 133, DESCRIPTOR_VERSION = 2 };
enum { ALPHA = 15, IS_LINEAR = 0x10, IS_EXPONENT = 0x20, IS_SIGNED = 0x40, IS_FLOAT = 0x80 };

typedef struct level_entry {
    uint64_t offset, size, inflated_size;
} level_entry;

/* Everything before the levels. */
typedef struct front_matter {
    ibl_ktx2_header header;
    level_entry levels[IBL_MAX_LEVELS];
    ibl_ktx2_descriptor descriptor;
    ibl_ktx2_sample samples[MAX_SAMPLES];
    ibl_ktx_keys keys;
} front_matter;

static ibl_ktx2_sample sample(unsigned first_bit, unsigned bits, unsigned channel, uint32_t lower,
                              uint32_t upper)
{
    return (ibl_ktx2_sample){
        (uint16_t)first_bit, (uint8_t)(bits - 1), (uint8_t)channel, 0, lower, upper};
}

/* Returns how many samples the format has. */
static size_t describe_samples(ibl_texel_format format, unsigned texel_bits,
                               ibl_ktx2_sample samples[MAX_SAMPLES])
{
    if (format.kind == IBL_TEXEL_BC6H) {
        samples[0] = sample(0, texel_bits, IS_FLOAT, 0, FLOAT_ONE);
        return 1;
    }
    const unsigned bits = texel_bits / format.channels;
    size_t count = 0;
    for (unsigned c = 0; c < format.channels; c++) {
        const unsigned id = c < 3 ? c : ALPHA;
        if (format.kind == IBL_TEXEL_RGB9E5) {
            samples[count++] = sample(9 * c, 9, id, 0, 8448);
            samples[count++] = sample(27, 5, id | IS_EXPONENT, 15, 31);
        } else if (format.kind == IBL_TEXEL_R11G11B10F) {
            samples[count++] = sample(11 * c, c < 2 ? 11 : 10, id | IS_FLOAT, 0, FLOAT_ONE);
        } else if (bits == 8) {
            samples[count++] =
                sample(8 * c, 8, id == ALPHA && format.srgb ? id | IS_LINEAR : id, 0, 255);
        } else {
            samples[count++] =
                sample(bits * c, bits, id | IS_FLOAT | IS_SIGNED, FLOAT_MINUS_ONE, FLOAT_ONE);
        }
    }
    return count;
}

static void describe_format(ibl_encoding encoding, front_matter *front)
{
    const ibl_texel_format format = ibl_format_of_encoding(encoding);
    const uint8_t block_bytes = (uint8_t)ibl_face_bytes(encoding, 1, 1);
    const bool is_bc6h = encoding == IBL_ENCODING_BC6H;
    const size_t size =
        sizeof front->descriptor +
        sizeof *front->samples * describe_samples(format, 8u * block_bytes, front->samples);
    front->descriptor = (ibl_ktx2_descriptor){
        .total_size = (uint32_t)size,
        .version = DESCRIPTOR_VERSION,
        .block_size = (uint16_t)(size - sizeof front->descriptor.total_size),
        .color_model = is_bc6h ? MODEL_BC6H : MODEL_RGBSDA,
        .primaries = IBL_KTX2_PRIMARIES_BT709,
        .transfer = format.srgb ? IBL_KTX2_TRANSFER_SRGB : IBL_KTX2_TRANSFER_LINEAR,
        .block_sides_less_one = {is_bc6h ? 3 : 0, is_bc6h ? 3 : 0},
        .plane_bytes = {block_bytes},
    };
    const bool is_packed = format.kind == IBL_TEXEL_RGB9E5 || format.kind == IBL_TEXEL_R11G11B10F;
    front->header.vk_format = ibl_code_of_encoding(&ibl_ktx2_formats, encoding);
    front->header.type_size = is_bc6h ? 1 : is_packed ? 4 : block_bytes / format.channels;
}

static void describe_file(const ibl_texture *texture, const ibl_save_options *options,
                          front_matter *front)
{
    ibl_ktx2_header *h = &front->header;
    *h = (ibl_ktx2_header){.width = texture->levels[0].width,
                           .height = texture->levels[0].height,
                           .faces = texture->faces,
                           .level_count = texture->level_count,
                           .supercompression = options->zstd ? IBL_KTX2_ZSTD : IBL_KTX2_PLAIN};
    memcpy(h->magic, IBL_KTX2_MAGIC, sizeof h->magic);
    describe_format(options->encoding, front);
    ibl_write_ktx_keys(texture, options, &front->keys);
    h->descriptor_offset = (uint32_t)(sizeof *h + h->level_count * sizeof(level_entry));
    h->descriptor_size = front->descriptor.total_size;
    h->keys_offset = h->descriptor_offset + h->descriptor_size;
    h->keys_size = front->keys.size;
}

/* Lays the levels out, smallest first, with room to compress them, and allocates the file. */
static ibl_status place_levels(ibl_context *context, const ibl_texture *texture,
                               const ibl_save_options *options, front_matter *front,
                               ibl_buffer *file)
{
    /* Every block's size is a multiple of 4, so only the first level needs padding. */
    const uint32_t alignment = options->zstd ? 1 : front->descriptor.plane_bytes[0];
    const uint32_t start = IBL_ROUND_UP(front->header.keys_offset + front->keys.size, alignment);
    uint64_t end = start;
    for (uint32_t l = texture->level_count; l-- > 0;) {
        const uint64_t size =
            (uint64_t)texture->faces * ibl_encoded_face_size(texture, l, options->encoding);
        front->levels[l] = (level_entry){end, size, size};
        end += options->zstd ? IBL_ZSTD_BOUND(size) : size;
    }
    return ibl_allocate_file(context, end, start, file);
}

typedef struct compression {
    ibl_context *context;
    ibl_texture encoded;
    level_entry *levels;
    uint8_t *file;
    uint32_t workers;
} compression;

/* One frame to a level: some engines' decoders stop after the first. */
static ibl_status compress_level(void *data, size_t index, uint32_t worker)
{
    (void)worker;
    const compression *job = data;
    const ibl_level *level = &job->encoded.levels[index];
    size_t size = 0;
    IBL_TRY(ibl_zstd_compress(job->context, (ibl_span){level->pixels, level->size}, job->workers,
                              job->file + job->levels[index].offset, &size));
    job->levels[index].size = size;
    return IBL_OK;
}

static ibl_status compress_levels(ibl_context *context, const ibl_texture *texture,
                                  const ibl_destination *destination, level_entry *levels,
                                  ibl_buffer *file)
{
    compression job = {.context = context, .levels = levels, .file = file->data};
    IBL_TRY(ibl_encode_copy(context, texture, destination, &job.encoded));
    /* Only zstd's own threads can share a frame. A host with a scheduler wants none started. */
    if (job.encoded.levels[0].size >= LARGE_LEVEL && !context->options.scheduler.run)
        job.workers = ibl_loop_workers(context, &(ibl_loop){.count = SIZE_MAX});
    const ibl_status status =
        ibl_run_loop(context, &(ibl_loop){compress_level, &job, texture->level_count, "compressing",
                                          .max_workers = job.workers > 0});
    ibl_texture_free(context, &job.encoded);
    IBL_TRY(status);
    file->size = (size_t)levels[texture->level_count - 1].offset;
    for (uint32_t l = texture->level_count; l-- > 0;) {
        memmove(file->data + file->size, file->data + levels[l].offset, (size_t)levels[l].size);
        levels[l].offset = file->size;
        file->size += (size_t)levels[l].size;
    }
    return IBL_OK;
}

ibl_status ibl_write_ktx2(ibl_context *context, const ibl_texture *texture,
                          const ibl_save_options *options, ibl_buffer *file)
{
    front_matter front;
    describe_file(texture, options, &front);
    IBL_TRY(place_levels(context, texture, options, &front, file));
    ibl_destination destination = {.encoding = options->encoding, .frame = options->frame};
    if (options->zstd) {
        IBL_TRY(compress_levels(context, texture, &destination, front.levels, file));
    } else {
        for (uint32_t l = 0; l < texture->level_count; l++)
            ibl_place_level(&destination, texture, l, file->data + front.levels[l].offset);
        IBL_TRY(ibl_encode_into(context, texture, &destination));
    }
    uint8_t *next = ibl_put_bytes(file->data, &front.header, sizeof front.header);
    next = ibl_put_bytes(next, front.levels, texture->level_count * sizeof *front.levels);
    next = ibl_put_bytes(next, &front.descriptor, sizeof front.descriptor);
    next =
        ibl_put_bytes(next, front.samples, front.descriptor.total_size - sizeof front.descriptor);
    (void)ibl_put_bytes(next, front.keys.bytes, front.keys.size);
    return IBL_OK;
}
