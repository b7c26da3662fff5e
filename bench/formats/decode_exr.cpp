// decode_exr FILE has OpenEXR decode the colour to floats on one thread, each row over the last.
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>

#include <cstdio>
#include <vector>

int main(int argc, char **argv)
try {
    Imf::InputFile file(argc == 2 ? argv[1] : "");
    const Imath::Box2i window = file.header().dataWindow();
    const size_t width = size_t{1} + window.max.x;
    std::vector<float> planes(3 * width);
    Imf::FrameBuffer slices;
    float *row = planes.data();
    for (const char *name : {"R", "G", "B"}) {
        slices.insert(name, Imf::Slice(Imf::FLOAT, reinterpret_cast<char *>(row), sizeof *row, 0));
        row += width;
    }
    file.setFrameBuffer(slices);
    file.readPixels(window.min.y, window.max.y);
} catch (const std::exception &error) {
    (void)std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
