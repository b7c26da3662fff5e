#include "format/exr_samples.h"

#include <ImfChannelList.h>
#include <ImfEnvmap.h>
#include <ImfFrameBuffer.h>
#include <ImfInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfTiledOutputPart.h>

#include <cmath>
#include <vector>

namespace
{

Imath::Box2i box_of(int x, int y, int width, int height)
{
    return {{x, y}, {x + width - 1, y + height - 1}};
}

Imf::Header header_of(const ibl_level &image, const exr_recipe &recipe)
{
    const Imath::Box2i data = box_of(recipe.x, recipe.y, int(image.width), int(image.height));
    const int *shown = recipe.display;
    Imf::Header header(shown[2] != 0 ? box_of(shown[0], shown[1], shown[2], shown[3]) : data, data);
    header.compression() = Imf::Compression(recipe.codec);
    header.lineOrder() = recipe.bottom_first ? Imf::DECREASING_Y : Imf::INCREASING_Y;
    if (const float *xy = recipe.chromaticities)
        Imf::addChromaticities(header,
                               {{xy[0], xy[1]}, {xy[2], xy[3]}, {xy[4], xy[5]}, {xy[6], xy[7]}});
    return header;
}

void write_rgba(const char *path, const Imf::Header &header, const half *rgba,
                Imf::RgbaChannels channels)
{
    const Imath::V2i size = header.dataWindow().size() + Imath::V2i(1);
    Imf::RgbaOutputFile file(path, header, channels);
    file.setFrameBuffer(reinterpret_cast<const Imf::Rgba *>(rgba), 1, size.x);
    file.writePixels(size.y);
}

} // namespace

void write_exr_sample(const char *path, const ibl_level *image, const exr_recipe *recipe)
{
    const auto *floats = static_cast<const float *>(image->pixels);
    const std::vector<half> halves(floats, floats + image->size / sizeof(float));
    Imf::Header header = header_of(*image, *recipe);
    if (recipe->luminance_chroma)
        return write_rgba(path, header, halves.data(), Imf::WRITE_YC);

    std::vector<Imf::Header> parts;
    if (recipe->after_depth_part) {
        parts.push_back(header);
        parts[0].setName("depth");
        parts[0].setType(Imf::SCANLINEIMAGE);
        parts[0].channels().insert("Z", Imf::Channel(Imf::FLOAT));
    }
    header.setName("colour");
    header.setType(recipe->tile_size != 0 ? Imf::TILEDIMAGE : Imf::SCANLINEIMAGE);
    if (recipe->tile_size != 0)
        header.setTileDescription(Imf::TileDescription(recipe->tile_size, recipe->tile_size));
    const Imf::PixelType type = recipe->half ? Imf::HALF : Imf::FLOAT;
    const char *const usual[3] = {"R", "G", "B"};
    const char *const *names = recipe->channels[0] != nullptr ? recipe->channels : usual;
    Imf::FrameBuffer slices;
    for (size_t c = 0; c < 3 && names[c] != nullptr; c++) {
        header.channels().insert(names[c], Imf::Channel(type));
        const void *first = recipe->half ? static_cast<const void *>(&halves[c]) : &floats[c];
        slices.insert(names[c],
                      Imf::Slice::Make(type, first, header.dataWindow(), recipe->half ? 8 : 16));
    }
    parts.push_back(header);

    const int colour = int(parts.size()) - 1;
    Imf::MultiPartOutputFile file(path, parts.data(), colour + 1);
    for (int i = 0; i < colour + (recipe->tile_size == 0 ? 1 : 0); i++) {
        Imf::OutputPart part(file, i);
        part.setFrameBuffer(slices);
        part.writePixels(int(image->height));
    }
    if (recipe->tile_size != 0) {
        Imf::TiledOutputPart part(file, colour);
        part.setFrameBuffer(slices);
        part.writeTiles(0, part.numXTiles() - 1, 0, part.numYTiles() - 1);
    }
}

void read_exr_sample(const char *path, const ibl_level *image)
{
    Imf::InputFile file(path);
    const char *const names[4] = {"R", "G", "B", "A"};
    Imf::FrameBuffer slices;
    for (size_t c = 0; c < 4; c++)
        slices.insert(names[c], Imf::Slice(Imf::FLOAT, static_cast<char *>(image->pixels) + 4 * c,
                                           16, size_t{16} * image->width, 1, 1, 1));
    file.setFrameBuffer(slices);
    file.readPixels(0, int(image->height) - 1);
}

void write_exr_direction_cube(const char *path, int size)
{
    Imf::Header header(size, 6 * size);
    Imf::addEnvmap(header, Imf::ENVMAP_CUBE);
    const Imath::Box2i &window = header.dataWindow(), unit = box_of(0, 0, 2, 2);
    std::vector<half> rgba(size_t(24) * size * size);
    for (int i = 0; i < 6 * size * size; i++) {
        const auto face = Imf::CubeMapFace(i / (size * size));
        const Imath::V2f in_face(float(i % size), float(i / size % size));
        const Imath::V2f place =
            Imf::LatLongMap::pixelPosition(unit, Imf::CubeMap::direction(face, window, in_face));
        const double longitude = 2 * M_PI * (place.x - 0.5), down = M_PI * place.y;
        const double direction[3] = {std::sin(down) * std::cos(longitude), std::cos(down),
                                     std::sin(down) * std::sin(longitude)};
        const Imath::V2f pixel = Imf::CubeMap::pixelPosition(face, window, in_face);
        const size_t index = std::lround(pixel.y) * size + std::lround(pixel.x);
        for (size_t c = 0; c < 3; c++)
            rgba[4 * index + c] = float(0.5 + 0.4 * direction[c]);
    }
    write_rgba(path, header, rgba.data(), Imf::WRITE_RGB);
}
