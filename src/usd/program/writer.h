// Writes the records of usd/stream_format.h.
#ifndef IBL_USD_PROGRAM_WRITER_H
#define IBL_USD_PROGRAM_WRITER_H

#include "usd/stream_format.h"

#include <pxr/base/gf/matrix4f.h>
#include <pxr/base/vt/array.h>
#include <pxr/base/vt/value.h>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

PXR_NAMESPACE_USING_DIRECTIVE

using ObjectId = uint32_t;
using ObjectIds = std::vector<ObjectId>;
using Floats = std::vector<float>;
constexpr ObjectId noObject = UINT32_MAX;

// USD's rows, for row vectors, are in the same order as our columns.
inline void appendMatrix(Floats &floats, const GfMatrix4d &matrix)
{
    floats.insert(floats.end(), matrix.data(), matrix.data() + 16);
}

template <class Matrices> Floats flattenMatrices(const Matrices &matrices)
{
    Floats floats;
    for (const GfMatrix4d &matrix : matrices)
        appendMatrix(floats, matrix);
    return floats;
}

class Writer
{
  public:
    explicit Writer(FILE *file) : file(file)
    {
        writePadded(IBL_USD_SIGNATURE, IBL_USD_SIGNATURE_SIZE);
    }

    // The fields that follow are this object's, so write what it links to first.
    ObjectId begin(ibl_usd_record_type type, const std::string &name)
    {
        if (objectCount >= IBL_USD_MAX_OBJECTS && type != IBL_USD_ERROR && type != IBL_USD_END)
            throw std::runtime_error("the stage is over the limit of 16,777,216 objects");
        record(type, name, nullptr, 0, 0);
        return objectCount++;
    }

    void warn(const std::string &message)
    {
        begin(IBL_USD_WARNING, message);
    }

    void text(const std::string &name, const std::string &text)
    {
        record(IBL_USD_TEXT, name, text.c_str(), text.size() + 1, 1);
    }

    void bytes(const std::string &name, const char *data, size_t count, size_t width = 1)
    {
        record(IBL_USD_BYTES, name, data, count, width);
    }

    void floats(const std::string &name, const Floats &values, size_t width = 1)
    {
        record(IBL_USD_FLOATS, name, values.data(), width ? values.size() / width : 0, width);
    }

    void links(const std::string &name, const ObjectIds &objects)
    {
        record(IBL_USD_LINKS, name, objects.data(), objects.size(), 1);
    }

    void link(const std::string &name, ObjectId object)
    {
        if (object != noObject)
            links(name, {object});
    }

    // Numbers, vectors, their arrays and text; a value of any other type is left out.
    void value(const std::string &name, const VtValue &value)
    {
        if (value.IsHolding<TfToken>()) {
            text(name, value.UncheckedGet<TfToken>());
        } else if (value.IsHolding<std::string>()) {
            text(name, value.UncheckedGet<std::string>());
        } else if (value.IsHolding<VtIntArray>()) {
            const auto &ints = value.UncheckedGet<VtIntArray>();
            record(IBL_USD_INTS, name, ints.cdata(), ints.size(), 1);
        } else {
            (void)(valueAs<float>(name, value) || valueAs<GfVec2f>(name, value) ||
                   valueAs<GfVec3f>(name, value) || valueAs<GfVec4f>(name, value));
        }
    }

  private:
    template <class T> bool valueAs(const std::string &name, const VtValue &value)
    {
        const bool isArray = value.IsArrayValued();
        const VtValue cast = isArray ? VtValue::Cast<VtArray<T>>(value) : VtValue::Cast<T>(value);
        if (cast.IsEmpty())
            return false;
        const T *data = isArray ? cast.UncheckedGet<VtArray<T>>().cdata() : &cast.UncheckedGet<T>();
        constexpr size_t floatSize = sizeof(float);
        record(IBL_USD_FLOATS, name, data, isArray ? cast.GetArraySize() : 1,
               sizeof(T) / floatSize);
        return true;
    }

    void record(ibl_usd_record_type type, const std::string &name, const void *data, size_t count,
                size_t width)
    {
        if (count > UINT32_MAX)
            throw std::runtime_error(name + " has over 4 billion elements");
        const ibl_usd_record header = {type, uint32_t(name.size() + 1), uint32_t(count),
                                       uint32_t(width)};
        writePadded(&header, sizeof header);
        writePadded(name.c_str(), header.name_size);
        writePadded(data, count * width * (type < IBL_USD_TEXT ? 4 : 1));
    }

    // If the reader has gone, SIGPIPE ends the program.
    void writePadded(const void *data, size_t size)
    {
        if (size)
            (void)fwrite(data, 1, size, file);
        (void)fwrite("\0\0\0", 1, -size % 4, file);
    }

    FILE *file;
    ObjectId objectCount = 0;
};

#endif
