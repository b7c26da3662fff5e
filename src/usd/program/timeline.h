// Turns time samples into keys.
#ifndef IBL_USD_PROGRAM_TIMELINE_H
#define IBL_USD_PROGRAM_TIMELINE_H

#include "writer.h"

#include <pxr/usd/usd/attribute.h>
#include <pxr/usd/usd/stage.h>

#include <algorithm>
#include <functional>

using TimeCodes = std::vector<double>;
using Sampler = std::function<Floats(UsdTimeCode)>;

// A field that may be animated. It is left out if it has no sampler.
struct Animated {
    Sampler sample;
    TimeCodes times;
};

class Timeline
{
  public:
    explicit Timeline(const UsdStage &stage)
        : start(stage.HasAuthoredTimeCodeRange() ? stage.GetStartTimeCode()
                                                 : UsdTimeCode::EarliestTime()),
          range{stage.GetStartTimeCode(), stage.GetEndTimeCode()},
          codesPerSecond(stage.GetTimeCodesPerSecond() > 0 ? stage.GetTimeCodesPerSecond() : 24),
          codesPerFrame(codesPerSecond / std::max(stage.GetFramesPerSecond(), 1.0))
    {
    }

    VtValue valueOf(const UsdAttribute &attribute) const
    {
        VtValue value;
        attribute.Get(&value, start);
        return value;
    }

    // USD interpolates each operation, not their product: two samples may hold many turns. So keys
    // fill the gaps, one a frame. A spline varies without samples, over the stage's range.
    TimeCodes everyFrame(const TimeCodes &samples, bool mightVary) const
    {
        constexpr double mostAddedKeys = 4096;
        const TimeCodes &keys = samples.empty() && mightVary ? range : samples;
        TimeCodes times;
        for (size_t i = 0; i + 1 < keys.size(); i++) {
            const double step = std::max(codesPerFrame, (keys.back() - keys[0]) / mostAddedKeys);
            const double gap = keys[i + 1] - keys[i];
            const int steps = gap > step && std::isfinite(gap) ? int(std::lround(gap / step)) : 1;
            for (int k = 0; k < steps; k++)
                times.push_back(keys[i] + gap * k / steps);
        }
        if (!keys.empty())
            times.push_back(keys.back());
        return times;
    }

    // At most `count` of them, evenly chosen, with the first and the last.
    static TimeCodes thinned(const TimeCodes &times, size_t count)
    {
        if (times.size() <= count)
            return times;
        TimeCodes chosen;
        for (size_t i = 0; count > 1 && i < count; i++)
            chosen.push_back(times[i * (times.size() - 1) / (count - 1)]);
        return chosen;
    }

    void write(Writer &out, const std::string &name, const Animated &field) const
    {
        if (!field.sample)
            return;
        const Floats rest = field.sample(start);
        out.floats(name, rest, rest.size());
        if (field.times.size() < 2)
            return;
        Floats seconds, keys;
        for (const double time : field.times) {
            const Floats key = field.sample(time);
            const Floats &valid = key.size() == rest.size() ? key : rest;
            keys.insert(keys.end(), valid.begin(), valid.end());
            seconds.push_back(float(time / codesPerSecond));
        }
        out.floats(name + ".times", seconds);
        out.floats(name + ".keys", keys, rest.size());
    }

    const UsdTimeCode start;

  private:
    const TimeCodes range;
    const double codesPerSecond, codesPerFrame;
};

// Instances share what they are copies of.
inline SdfPath sharedPath(const UsdPrim &prim)
{
    return prim.IsInstanceProxy() ? prim.GetPrimInPrototype().GetPath() : prim.GetPath();
}

inline void writeAttributes(Writer &out, const Timeline &timeline, const UsdPrim &prim)
{
    for (const UsdAttribute &attribute : prim.GetAuthoredAttributes())
        if (!TfStringStartsWith(attribute.GetName(), "primvars:"))
            out.value(attribute.GetName(), timeline.valueOf(attribute));
}

#endif
