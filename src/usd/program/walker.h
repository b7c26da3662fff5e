// Walks the composed stage, and writes a node for each prim that has a place.
#ifndef IBL_USD_PROGRAM_WALKER_H
#define IBL_USD_PROGRAM_WALKER_H

#include "meshes.h"

#include <pxr/usd/usdGeom/camera.h>
#include <pxr/usd/usdGeom/metrics.h>
#include <pxr/usd/usdGeom/pointInstancer.h>
#include <pxr/usd/usdLux/blackbody.h>
#include <pxr/usd/usdLux/lightAPI.h>

class Walker
{
  public:
    Walker(Writer &out, const UsdStageRefPtr &stage) : out(out), stage(stage), timeline(*stage)
    {
    }

    void writeStage()
    {
        if (countPrims(stage->GetPseudoRoot(), 0) > IBL_USD_MAX_OBJECTS)
            throw std::runtime_error("with its instances, the stage is over the limit of "
                                     "16,777,216 prims");
        const ObjectId root = out.begin(IBL_USD_STAGE, "/");
        out.text("upAxis", UsdGeomGetStageUpAxis(stage));
        out.floats("metersPerUnit", {float(UsdGeomGetStageMetersPerUnit(stage))});
        walkChildren(stage->GetPseudoRoot(), {root});
        deformers.writeSkins();
    }

  private:
    // What a prim inherits. Hidden prims are still walked, because skeletons often are hidden.
    struct Place {
        ObjectId parent;
        bool visible = true;
        TfToken purpose = {};
        int depth = 0;
        Look look = plainLook;

        bool isDrawn() const
        {
            return visible && purpose != UsdGeomTokens->proxy && purpose != UsdGeomTokens->guide;
        }
    };

    static constexpr int deepestNesting = 1000;

    // Takes time in proportion to the file, however many prims its nested instances stand for.
    double countPrims(const UsdPrim &prim, int depth)
    {
        if (depth > deepestNesting)
            throw std::runtime_error("prims nest over 1000 deep, or an instancer instances itself");
        SdfPathVector prototypes;
        const UsdGeomPointInstancer instancer(prim);
        if (instancer)
            instancer.GetPrototypesRel().GetForwardedTargets(&prototypes);
        else if (prim.IsInstance())
            prototypes = {prim.GetPrototype().GetPath()};
        double count = 1;
        for (const SdfPath &path : prototypes) {
            const UsdPrim prototype = stage->GetPrimAtPath(path);
            if (prototype && !prototypeSizes.count(path))
                prototypeSizes[path] = countPrims(prototype, depth + 1);
            count += prototypeSizes[path];
        }
        // Joints become nodes too, and so does each instance that moves, with all that is below it.
        VtTokenArray joints;
        if (const UsdSkelSkeleton skeleton{prim}; skeleton && skeleton.GetJointsAttr().Get(&joints))
            count += double(joints.size());
        VtIntArray choices;
        if (instancer && instancer.GetProtoIndicesAttr().Get(&choices, timeline.start) &&
            mayMove(instancer, choices.size()) && sampledTimes(instancer).size() > 1)
            for (const size_t choice : choices.AsConst())
                count += choice < prototypes.size() ? 1 + prototypeSizes[prototypes[choice]] : 0;
        if (prototypes.empty())
            for (const UsdPrim &child : prim.GetFilteredChildren(UsdPrimIsActive))
                count += child.GetSpecifier() == SdfSpecifierDef ? countPrims(child, depth + 1) : 0;
        return count;
    }

    // An instancer's prototypes may lie under an `over` or a class, so the usual predicate, which
    // also looks at ancestors, would miss their children.
    void walkChildren(const UsdPrim &prim, const Place &place)
    {
        for (const UsdPrim &child :
             prim.GetFilteredChildren(UsdTraverseInstanceProxies(UsdPrimIsActive)))
            if (child.GetSpecifier() == SdfSpecifierDef && !child.IsA<UsdShadeNodeGraph>() &&
                !child.IsA<UsdShadeShader>() && !child.IsA<UsdGeomSubset>())
                walk(child, place);
    }

    void walk(const UsdPrim &prim, Place place)
    {
        if (++place.depth > deepestNesting)
            throw std::runtime_error("prims nest over 1000 deep, or an instancer instances itself");
        const Animated visibility = inherit(UsdGeomImageable(prim), place);
        place.look = meshes.lookAt(prim, place.look);
        if (const UsdSkelRoot root{prim})
            deformers.enterRoot(root);
        place.parent = writeNode(prim, place, visibility);
        if (const UsdSkelSkeleton skeleton{prim})
            deformers.writeJoints(skeleton, place.parent);
        if (!prim.IsA<UsdGeomPointInstancer>())
            walkChildren(prim, place);
        else if (place.isDrawn())
            walkInstances(UsdGeomPointInstancer(prim), place);
    }

    // Gives the prim's visibility if that is animated.
    Animated inherit(const UsdGeomImageable &prim, Place &place) const
    {
        if (!prim)
            return {};
        if (prim.GetPurposeAttr().HasAuthoredValue())
            prim.GetPurposeAttr().Get(&place.purpose);
        const UsdAttribute attribute = prim.GetVisibilityAttr();
        Animated visibility;
        visibility.sample = [attribute](UsdTimeCode time) {
            TfToken value;
            attribute.Get(&value, time);
            return Floats{float(value != UsdGeomTokens->invisible)};
        };
        attribute.GetTimeSamples(&visibility.times);
        for (const double time : visibility.times)
            if (visibility.sample(time) != visibility.sample(timeline.start))
                return visibility;
        place.visible &= visibility.sample(timeline.start)[0] != 0;
        return {};
    }

    Animated transformOf(const UsdGeomXformable &prim) const
    {
        const UsdGeomXformable::XformQuery query(prim);
        TimeCodes samples;
        query.GetTimeSamples(&samples);
        const Sampler local = [query](UsdTimeCode time) {
            GfMatrix4d matrix(1);
            query.GetLocalTransformation(&matrix, time);
            return flattenMatrices(std::array{matrix});
        };
        return {local, timeline.everyFrame(samples, query.TransformMightBeTimeVarying())};
    }

    ObjectId writeNode(const UsdPrim &prim, const Place &place, const Animated &visibility)
    {
        const UsdGeomXformable xformable(prim);
        const bool isMesh = place.isDrawn() && prim.IsA<UsdGeomGprim>();
        const bool isLight = place.isDrawn() && !isMesh && prim.HasAPI<UsdLuxLightAPI>();
        const WrittenMesh mesh = isMesh ? meshes.write(prim, place.look) : WrittenMesh();
        const ObjectId image = isLight ? writeLightImage(prim) : noObject;

        const ObjectId node = out.begin(IBL_USD_NODE, prim.GetPath().GetString());
        out.link("parent", xformable && xformable.GetResetXformStack() ? 0 : place.parent);
        out.link("mesh", mesh.id);
        out.link("image", image);
        timeline.write(out, "matrix", xformable ? transformOf(xformable) : Animated());
        timeline.write(out, "visible", visibility);
        timeline.write(out, "weights", mesh.weights);
        if (isLight || prim.IsA<UsdGeomCamera>()) {
            out.text("type", prim.GetTypeName());
            writeAttributes(out, timeline, prim);
        }
        float kelvin = 0;
        if (isLight && UsdLuxLightAPI(prim).GetColorTemperatureAttr().Get(&kelvin, timeline.start))
            out.value("temperatureColor", VtValue(UsdLuxBlackbodyTemperatureAsRgb(kelvin)));
        if (isMesh)
            deformers.noteSkin(prim, node);
        return node;
    }

    ObjectId writeLightImage(const UsdPrim &light)
    {
        const UsdAttribute file = light.GetAttribute(TfToken("inputs:texture:file"));
        return shading.writeImage(
            file && file.HasAuthoredValue() ? file : light.GetAttribute(TfToken("texture:file")));
    }

    VtMatrix4dArray instancesAt(const UsdGeomPointInstancer &instancer, UsdTimeCode time) const
    {
        VtMatrix4dArray matrices;
        instancer.ComputeInstanceTransformsAtTime(&matrices, time, time,
                                                  UsdGeomPointInstancer::ExcludeProtoXform,
                                                  UsdGeomPointInstancer::IgnoreMask);
        return matrices;
    }

    static TimeCodes sampledTimes(const UsdGeomPointInstancer &instancer)
    {
        TimeCodes times;
        // By name, since older releases lack this one.
        const UsdAttribute precise = instancer.GetPrim().GetAttribute(TfToken("orientationsf"));
        UsdAttribute::GetUnionedTimeSamples({instancer.GetPositionsAttr(),
                                             instancer.GetOrientationsAttr(), precise,
                                             instancer.GetScalesAttr()},
                                            &times);
        return times;
    }

    static bool mayMove(const UsdGeomPointInstancer &instancer, size_t count)
    {
        constexpr size_t mostMoving = 100000;
        return count <= mostMoving && !instancer.GetProtoIndicesAttr().ValueMightBeTimeVarying();
    }

    // The times at which each instance gets a key, unless there would be too many.
    TimeCodes instanceTimes(const UsdGeomPointInstancer &instancer, size_t count)
    {
        constexpr size_t mostKeys = size_t(1) << 21;
        const TimeCodes times = sampledTimes(instancer);
        if (times.size() < 2 || count == 0)
            return {};
        if (mayMove(instancer, count))
            return Timeline::thinned(times, mostKeys / count);
        out.warn(instancer.GetPath().GetString() +
                 " has too many instances, or a changing set of them, so they stay still");
        return {};
    }

    void walkInstances(const UsdGeomPointInstancer &instancer, Place place)
    {
        const std::string path = instancer.GetPath().GetString();
        SdfPathVector prototypes;
        VtIntArray choices;
        instancer.GetPrototypesRel().GetForwardedTargets(&prototypes);
        instancer.GetProtoIndicesAttr().Get(&choices, timeline.start);
        const VtMatrix4dArray matrices = instancesAt(instancer, timeline.start);
        if (matrices.size() != choices.size())
            return out.warn(path + " is left out: its arrays or its prototypes do not agree");
        const std::vector<bool> mask = instancer.ComputeMaskAtTime(timeline.start);
        std::vector<std::vector<size_t>> chosen(prototypes.size());
        for (size_t i = 0; i < choices.size(); i++)
            if (i >= mask.size() || mask[i])
                chosen.at(choices.AsConst()[i]).push_back(i);

        const TimeCodes times = instanceTimes(instancer, choices.size());
        std::map<UsdTimeCode, VtMatrix4dArray> poses = {{timeline.start, matrices}};
        for (const double time : times)
            poses[time] = instancesAt(instancer, time);
        const ObjectId parent = place.parent;
        for (size_t k = 0; k < prototypes.size(); k++) {
            const UsdPrim prototype = stage->GetPrimAtPath(prototypes[k]);
            if (!prototype || !prototype.IsActive()) {
                out.warn("cannot find the prototype " + prototypes[k].GetString());
                continue;
            }
            Floats still;
            for (const size_t i : chosen[k]) {
                const Sampler local = [&](UsdTimeCode time) {
                    const VtMatrix4dArray &pose = poses[time];
                    return flattenMatrices(std::array{i < pose.size() ? pose[i] : matrices[i]});
                };
                if (times.empty()) {
                    appendMatrix(still, matrices[i]);
                    continue;
                }
                place.parent = beginChild(parent, TfStringPrintf("%s/%zu", path.c_str(), i));
                timeline.write(out, "matrix", {local, times});
                walk(prototype, place);
            }
            if (!still.empty()) {
                place.parent = beginChild(parent, path);
                out.floats("instances", still, 16);
                walk(prototype, place);
            }
        }
    }

    ObjectId beginChild(ObjectId parent, const std::string &path)
    {
        const ObjectId node = out.begin(IBL_USD_NODE, path);
        out.link("parent", parent);
        return node;
    }

    Writer &out;
    const UsdStageRefPtr stage;
    const Timeline timeline;
    std::map<SdfPath, double> prototypeSizes;
    Shading shading{out, timeline};
    Deformers deformers{out, timeline};
    Meshes meshes{out, timeline, shading, deformers};
};

#endif
