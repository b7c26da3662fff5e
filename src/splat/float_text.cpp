#include "splat/float_text.h"

#include <charconv>

const char *ibl_float_from_text(const char *text, const char *end, float *value)
{
    double number = 0; // as a float, 1e-50 would be an error and not 0
    const auto result = std::from_chars(text + (text < end && *text == '+'), end, number);
    *value = static_cast<float>(number);
    return result.ec == std::errc() ? result.ptr : text;
}
