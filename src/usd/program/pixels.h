// Decodes the textures that the library cannot take as they are: TGA and BMP files, and UDIM sets.
#ifndef IBL_USD_PROGRAM_PIXELS_H
#define IBL_USD_PROGRAM_PIXELS_H

#include "writer.h"

#include <pxr/base/work/loops.h>
#include <pxr/imaging/hio/image.h>

#include <algorithm>

struct Tile {
    std::string path;
    int column, row; // rows count upward, as t does
    HioImageSharedPtr image = nullptr;
};

// Tiles side by side in one RGBA picture, from the tile at (0, 0).
class Mosaic
{
  public:
    // Empty unless every tile is an 8-bit picture.
    explicit Mosaic(std::vector<Tile> tiles)
    {
        for (Tile &tile : tiles) {
            tile.image = HioImage::OpenForReading(tile.path);
            if (!tile.image || HioGetHioType(tile.image->GetFormat()) > HioTypeUnsignedByteSRGB ||
                std::max(tile.image->GetWidth(), tile.image->GetHeight()) > longestTileSide)
                return;
            columns = std::max(columns, tile.column + 1);
            rows = std::max(rows, tile.row + 1);
            tileWidth = std::max(tileWidth, tile.image->GetWidth());
            tileHeight = std::max(tileHeight, tile.image->GetHeight());
        }
        while (size_t(columns) * tileWidth * rows * tileHeight > mostTexels ||
               std::max(columns * tileWidth, rows * tileHeight) > longestTileSide) {
            tileWidth = (tileWidth + 1) / 2;
            tileHeight = (tileHeight + 1) / 2;
        }
        rgba.resize(size_t(4) * columns * tileWidth * rows * tileHeight);
        std::atomic<bool> whole = true;
        WorkParallelForEach(tiles.begin(), tiles.end(), [&](const Tile &tile) {
            if (!place(tile))
                whole = false;
        });
        if (!whole)
            rgba.clear();
    }

    bool empty() const
    {
        return rgba.empty();
    }

    void writeFields(Writer &out) const
    {
        out.bytes("pixels", rgba.data(), size_t(rows) * tileHeight,
                  size_t(4) * columns * tileWidth);
        out.floats("tiles", {float(columns), float(rows)}, 2);
    }

  private:
    static constexpr int longestTileSide = 16384;
    static constexpr size_t mostTexels = size_t(8192) * 8192;

    // OpenUSD resizes the tile as it reads it.
    bool place(const Tile &tile)
    {
        const int channels = HioGetComponentCount(tile.image->GetFormat());
        std::vector<char> stored(size_t(channels) * tileWidth * tileHeight);
        HioImage::StorageSpec storage;
        storage.width = tileWidth;
        storage.height = tileHeight;
        storage.format = tile.image->GetFormat();
        storage.data = stored.data();
        if (!tile.image->Read(storage))
            return false;
        const char *from = stored.data();
        for (size_t y = 0; y < size_t(tileHeight); y++) {
            const size_t row = size_t(rows - 1 - tile.row) * tileHeight + y;
            char *to = &rgba[4 * (row * columns + tile.column) * tileWidth];
            for (int x = 0; x < tileWidth; x++, from += channels, to += 4) {
                for (int c = 0; c < 3; c++)
                    to[c] = from[channels < 3 ? 0 : c];
                to[3] = channels % 2 ? '\xff' : from[channels - 1];
            }
        }
        return true;
    }

    int columns = 0, rows = 0, tileWidth = 0, tileHeight = 0;
    std::vector<char> rgba;
};

#endif
