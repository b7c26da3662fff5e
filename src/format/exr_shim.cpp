// The OpenEXR C++ library behind exr_codec.h. Its C library cannot decode DWA in version 3.1.
#include "format/exr_codec.h"

#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfIntAttribute.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfVersion.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

namespace
{

constexpr int no_threads = 0;
constexpr size_t max_parts = 1024;

struct unsupported : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct truncated : std::exception {
};

// Buffered, because the library reads headers and offset tables a few bytes at a time.
class source_stream : public Imf::IStream
{
  public:
    explicit source_stream(const ibl_exr_source &from) : Imf::IStream(""), source(from)
    {
    }

    bool read(char *destination, int count) override
    {
        const auto size = static_cast<size_t>(count);
        if (count < 0 || position > source.size || size > source.size - position)
            throw truncated();
        if (size >= buffer.size()) {
            fetch(size, destination);
        } else {
            if (position < buffer_start || position + size > buffer_end) {
                const size_t filled = std::min<uint64_t>(buffer.size(), source.size - position);
                fetch(filled, buffer.data());
                buffer_start = position;
                buffer_end = position + filled;
            }
            std::copy_n(buffer.data() + (position - buffer_start), size, destination);
        }
        position += size;
        return position < source.size;
    }

    uint64_t tellg() override
    {
        return position;
    }

    void seekg(uint64_t to) override
    {
        position = to;
    }

  private:
    void fetch(size_t size, char *destination) const
    {
        if (!source.read(source.user, position, size, destination))
            throw Iex::IoExc("the file cannot be read");
    }

    ibl_exr_source source;
    uint64_t position = 0, buffer_start = 0, buffer_end = 0;
    std::array<char, 4096> buffer{};
};

// Which channels of which part hold the colour.
struct colour {
    int part = 0;
    std::string layer;
    std::vector<std::string> channels; // three, one for grey, or none for luminance and chroma
};

bool find_in_layer(const Imf::ChannelList &list, const std::string &layer, colour &found)
{
    const auto has = [&](const char *name) { return list.findChannel(layer + name) != nullptr; };
    found.layer = layer;
    if (has("Y") && has("RY") && has("BY"))
        found.channels = {};
    else if (has("R") + has("G") + has("B") >= 2)
        found.channels = {layer + "R", layer + "G", layer + "B"};
    else if (has("red") && has("green") && has("blue"))
        found.channels = {layer + "red", layer + "green", layer + "blue"};
    else if (has("r") && has("g") && has("b"))
        found.channels = {layer + "r", layer + "g", layer + "b"};
    else
        return false;
    return true;
}

// A renderer's passes are in alphabetical order, so the picture itself is looked for by name.
bool find_in_layers(const Imf::ChannelList &list, bool only_main, colour &found)
{
    std::set<std::string> layers;
    list.layers(layers);
    return std::any_of(layers.begin(), layers.end(), [&](const std::string &layer) {
        const std::string pass = layer.substr(layer.rfind('.') + 1);
        const bool is_main =
            pass == "Combined" || pass == "beauty" || pass == "rgba" || pass == "C";
        return (is_main || !only_main) && find_in_layer(list, layer + ".", found);
    });
}

bool find_grey(const Imf::ChannelList &list, colour &found)
{
    for (const char *name : {"Y", "G", "R", "B"}) {
        found.channels = {name};
        if (list.findChannel(name) != nullptr)
            return true;
    }
    return false;
}

colour find_colour(const std::vector<Imf::Header> &parts)
{
    colour found;
    for (int choice = 0; choice < 4; choice++) {
        for (found.part = 0; found.part < static_cast<int>(parts.size()); found.part++) {
            const Imf::Header &header = parts[found.part];
            if (header.hasType() && Imf::isDeepData(header.type()))
                continue;
            if (choice == 0   ? find_in_layer(header.channels(), "", found)
                : choice == 3 ? find_grey(header.channels(), found)
                              : find_in_layers(header.channels(), choice == 1, found))
                return found;
        }
    }
    throw unsupported("it has only deep data, or no R, G, B or Y channel");
}

std::string read_name(source_stream &stream)
{
    std::string name;
    for (char letter = 0; stream.read(&letter, 1), letter != 0; name += letter)
        if (name.size() == Imf::Name::MAX_LENGTH)
            throw Iex::InputExc("a name in the header has no end");
    return name;
}

// Header::readFrom would allocate whatever size an attribute claims, before reading any of it.
// False for the empty header that ends a list of parts.
bool read_header(source_stream &stream, uint64_t file_size, int version, Imf::Header &header)
{
    bool any = false;
    for (std::string name; !(name = read_name(stream)).empty(); any = true) {
        const std::string type = read_name(stream);
        int size = 0;
        stream.read(reinterpret_cast<char *>(&size), sizeof size);
        const uint64_t end = stream.tellg() + size;
        if (size < 0 || end > file_size)
            throw truncated();
        if (Imf::Attribute::knownType(type.c_str())) {
            const std::unique_ptr<Imf::Attribute> value(Imf::Attribute::newAttribute(type.c_str()));
            value->readValueFrom(stream, size, version);
            if (stream.tellg() != end)
                throw Iex::InputExc("an attribute in the header has the wrong size");
            header.insert(name, *value);
        }
        stream.seekg(end);
    }
    return any;
}

// Gives `table` the place of the chunks' offsets, if the file is a single part of scan lines.
std::vector<Imf::Header> read_headers(const ibl_exr_source &source, uint64_t *table = nullptr)
{
    source_stream stream(source);
    int version = 0;
    stream.seekg(4);
    stream.read(reinterpret_cast<char *>(&version), sizeof version);
    std::vector<Imf::Header> parts;
    do {
        Imf::Header header;
        if (!read_header(stream, source.size, version, header))
            break;
        if (parts.size() == max_parts)
            throw unsupported("it is over the limit of 1024 parts");
        parts.push_back(header);
    } while (Imf::isMultiPart(version));
    if (table != nullptr && !Imf::isMultiPart(version) && !Imf::isTiled(version))
        *table = stream.tellg();
    return parts;
}

ibl_exr_window window_of(const Imath::Box2i &box)
{
    return {box.min.x, box.min.y, int64_t{box.max.x} - box.min.x + 1,
            int64_t{box.max.y} - box.min.y + 1};
}

uint32_t chunk_rows_of(const Imf::Header &header)
{
    if (header.hasTileDescription())
        return header.tileDescription().ySize;
    return header.compression() == Imf::DWAB_COMPRESSION ? 256 : 32;
}

const char *encoding_of(const Imf::Header &header, const colour &found)
{
    if (found.channels.empty())
        return "luminance-chroma 16f";
    const Imf::Channel *first = header.channels().findChannel(found.channels[0]);
    const bool is_half = first == nullptr || first->type == Imf::HALF;
    if (found.channels.size() == 1)
        return is_half ? "y16f" : "y32f";
    if (header.channels().findChannel(found.layer + "A") != nullptr)
        return is_half ? "rgba16f" : "rgba32f";
    return is_half ? "rgb16f" : "rgb32f";
}

ibl_exr_lines lines_of(const Imf::Header &header, const colour &found, uint64_t table)
{
    const bool by_rows = header.compression() == Imf::ZIPS_COMPRESSION ||
                         header.compression() == Imf::NO_COMPRESSION;
    const bool is_piz = header.compression() == Imf::PIZ_COMPRESSION;
    if (table == 0 || found.channels.size() != 3 ||
        (!by_rows && !is_piz && header.compression() != Imf::ZIP_COMPRESSION))
        return {};
    ibl_exr_lines lines = {by_rows ? 1U : is_piz ? 32U : 16U, table, 0, {}, {}, is_piz};
    int colours = 0;
    for (auto entry = header.channels().begin(); entry != header.channels().end(); ++entry) {
        const Imf::Channel &channel = entry.channel();
        const size_t c = std::find(found.channels.begin(), found.channels.end(), entry.name()) -
                         found.channels.begin();
        if (channel.xSampling != 1 || channel.ySampling != 1)
            return {};
        if (c < 3 && (channel.type == Imf::HALF || channel.type == Imf::FLOAT)) {
            lines.starts[c] = lines.row_bytes;
            lines.is_half[c] = channel.type == Imf::HALF;
            colours++;
        }
        lines.row_bytes +=
            window_of(header.dataWindow()).width * (channel.type == Imf::HALF ? 2 : 4);
    }
    return colours == 3 ? lines : ibl_exr_lines{};
}

void describe_part(const Imf::Header &header, const colour &found, ibl_exr_header &facts)
{
    facts = {};
    facts.data = window_of(header.dataWindow());
    facts.display = window_of(header.displayWindow());
    facts.chunk_rows = chunk_rows_of(header);
    if (header.hasTileDescription())
        facts.tile_width = header.tileDescription().xSize;
    facts.encoding = encoding_of(header, found);
    if (Imf::hasEnvmap(header))
        facts.map = Imf::envmap(header) == Imf::ENVMAP_CUBE ? IBL_EXR_CUBE : IBL_EXR_LATLONG;
    if (header.findTypedAttribute<Imf::IntAttribute>(IBL_EXR_ATLAS_ATTRIBUTE) != nullptr)
        facts.map = IBL_EXR_ATLAS;
    facts.has_chromaticities = Imf::hasChromaticities(header);
    if (facts.has_chromaticities) {
        const Imf::Chromaticities &stated = Imf::chromaticities(header);
        const Imath::V2f points[4] = {stated.red, stated.green, stated.blue, stated.white};
        for (int i = 0; i < 4; i++)
            points[i].getValue(facts.chromaticities[i][0], facts.chromaticities[i][1]);
    }
}

template <typename Work> ibl_status guarded(char *cause, Work work)
{
    const auto fail = [&](ibl_status status, const char *lead, const char *text) {
        // The library wraps a cause in sentences that quote the stream's empty name.
        for (const char *quote; (quote = std::strstr(text, "\"\". ")) != nullptr;)
            text = quote + 4;
        (void)std::snprintf(cause, IBL_EXR_CAUSE_SIZE, "%s%s", lead, text);
        return status;
    };
    try {
        work();
        return IBL_OK;
    } catch (const truncated &) {
        return fail(IBL_ERROR_MALFORMED, "the file is truncated", "");
    } catch (const std::bad_alloc &) {
        return fail(IBL_ERROR_MEMORY, "out of memory in OpenEXR", "");
    } catch (const unsupported &error) {
        return fail(IBL_ERROR_UNSUPPORTED, "", error.what());
    } catch (const std::exception &error) {
        return fail(IBL_ERROR_MALFORMED, "the file is truncated or damaged: ", error.what());
    } catch (...) {
        return fail(IBL_ERROR_MALFORMED, "the file is damaged", "");
    }
}

} // namespace

struct ibl_exr_file {
    explicit ibl_exr_file(const ibl_exr_source &source)
        : stream(source), found(find_colour(read_headers(source)))
    {
        if (!found.channels.empty())
            parts = std::make_unique<Imf::MultiPartInputFile>(stream, no_threads);
        else if (found.part == 0)
            chroma = std::make_unique<Imf::RgbaInputFile>(
                stream, found.layer.substr(0, found.layer.size() - 1), no_threads);
        else
            throw unsupported("luminance and chroma are read only from the first part");
    }

    void read_channels(const ibl_exr_rows &rows)
    {
        Imf::InputPart part(*parts, found.part);
        const Imath::Box2i window = part.header().dataWindow();
        const int top = window.min.y + static_cast<int>(rows.first);
        const int64_t width = window_of(window).width;
        Imf::FrameBuffer slices;
        for (size_t c = 0; c < found.channels.size(); c++)
            slices.insert(found.channels[c],
                          Imf::Slice::Make(Imf::FLOAT, rows.planes[c], {window.min.x, top}, width,
                                           rows.count, sizeof(float), rows.stride * sizeof(float)));
        part.setFrameBuffer(slices);
        part.readPixels(top, top + static_cast<int>(rows.count) - 1);
        for (size_t c = found.channels.size(); c < 3; c++)
            for (size_t y = 0; y < rows.count; y++)
                std::copy_n(rows.planes[0] + y * rows.stride, width,
                            rows.planes[c] + y * rows.stride);
    }

    void read_chroma(const ibl_exr_rows &rows)
    {
        const Imath::Box2i window = chroma->dataWindow();
        std::vector<Imf::Rgba> line(window_of(window).width);
        chroma->setFrameBuffer(line.data() - window.min.x, 1, 0);
        for (uint32_t y = 0; y < rows.count; y++) {
            chroma->readPixels(window.min.y + static_cast<int>(rows.first + y));
            for (size_t x = 0; x < line.size(); x++) {
                rows.planes[0][y * rows.stride + x] = line[x].r;
                rows.planes[1][y * rows.stride + x] = line[x].g;
                rows.planes[2][y * rows.stride + x] = line[x].b;
            }
        }
    }

    source_stream stream;
    colour found;
    std::unique_ptr<Imf::MultiPartInputFile> parts;
    std::unique_ptr<Imf::RgbaInputFile> chroma;
};

ibl_status ibl_exr_describe(const ibl_exr_source *source, ibl_exr_header *header, char *cause)
{
    return guarded(cause, [&] {
        uint64_t table = 0;
        const std::vector<Imf::Header> parts = read_headers(*source, &table);
        const colour found = find_colour(parts);
        describe_part(parts[found.part], found, *header);
        header->lines = lines_of(parts[found.part], found, table);
    });
}

ibl_status ibl_exr_read(const ibl_exr_source *source, ibl_exr_file **file, const ibl_exr_rows *rows,
                        char *cause)
{
    return guarded(cause, [&] {
        if (*file == nullptr)
            *file = new ibl_exr_file(*source);
        if ((*file)->chroma)
            (*file)->read_chroma(*rows);
        else
            (*file)->read_channels(*rows);
    });
}

void ibl_exr_close(ibl_exr_file *file)
{
    delete file;
}
