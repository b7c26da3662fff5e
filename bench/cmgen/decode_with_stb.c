/* decode_with_stb INPUT only decodes a Radiance file, as most engines do before they bake. */
#include <stb/stb_image.h>

int main(int argc, char **argv)
{
    int width, height, channels;
    float *pixels = argc == 2 ? stbi_loadf(argv[1], &width, &height, &channels, 3) : NULL;
    const int failed = !pixels;
    stbi_image_free(pixels);
    return failed;
}
