// Writes what moves a mesh's points: skeletons, blend shapes and point caches.
#ifndef IBL_USD_PROGRAM_DEFORMERS_H
#define IBL_USD_PROGRAM_DEFORMERS_H

#include "timeline.h"

#include <pxr/usd/usdGeom/mesh.h>
#include <pxr/usd/usdSkel/animQuery.h>
#include <pxr/usd/usdSkel/bindingAPI.h>
#include <pxr/usd/usdSkel/blendShapeQuery.h>
#include <pxr/usd/usdSkel/cache.h>
#include <pxr/usd/usdSkel/root.h>
#include <pxr/usd/usdSkel/skeletonQuery.h>
#include <pxr/usd/usdSkel/skinningQuery.h>

#include <map>

struct Morphing {
    ObjectIds shapes;
    Animated weights;
};

class Deformers
{
  public:
    Deformers(Writer &out, const Timeline &timeline) : out(out), timeline(timeline)
    {
    }

    void enterRoot(const UsdSkelRoot &root)
    {
        cache.Populate(root, UsdTraverseInstanceProxies());
    }

    bool isDeformed(const UsdPrim &prim) const
    {
        return cache.GetSkinningQuery(prim).IsValid();
    }

    void writeJoints(const UsdSkelSkeleton &skeleton, ObjectId node)
    {
        const UsdSkelSkeletonQuery query = cache.GetSkelQuery(skeleton);
        if (!query)
            return;
        TimeCodes times;
        if (const UsdSkelAnimQuery &animation = query.GetAnimQuery())
            animation.GetJointTransformTimeSamples(&times);
        std::map<UsdTimeCode, VtMatrix4dArray> poses;
        const VtTokenArray names = query.GetJointOrder();
        ObjectIds &ids = joints[skeleton.GetPath()] = {};
        for (size_t i = 0; i < names.size(); i++) {
            const Sampler local = [&](UsdTimeCode time) {
                VtMatrix4dArray &pose = poses[time];
                if (pose.empty())
                    query.ComputeJointLocalTransforms(&pose, time);
                return flattenMatrices(std::array{i < pose.size() ? pose[i] : GfMatrix4d(1)});
            };
            const int parent = query.GetTopology().GetParent(i);
            ids.push_back(out.begin(IBL_USD_NODE, names[i]));
            out.link("parent", parent < 0 ? node : ids.at(parent));
            timeline.write(out, "matrix", {local, times});
        }
    }

    // A skeleton may come after its meshes, so skins wait for writeSkins.
    void noteSkin(const UsdPrim &prim, ObjectId node)
    {
        if (isDeformed(prim) && cache.GetSkinningQuery(prim).HasJointInfluences())
            skinned.emplace_back(prim, node);
    }

    void writeSkins()
    {
        for (const auto &[prim, node] : skinned)
            if (!writeSkin(prim, node))
                out.warn(prim.GetPath().GetString() + " is not skinned: it lacks a valid skeleton");
    }

    Morphing writeMorphing(const UsdPrim &prim)
    {
        const UsdSkelSkinningQuery skinning = cache.GetSkinningQuery(prim);
        if (skinning && skinning.HasBlendShapes())
            return writeBlendShapes(prim, skinning);
        return prim.IsA<UsdGeomMesh>() ? writePointCache(UsdGeomMesh(prim)) : Morphing();
    }

  private:
    UsdSkelSkeletonQuery skeletonOf(const UsdPrim &prim) const
    {
        const UsdSkelSkeleton skeleton = UsdSkelBindingAPI(prim).GetInheritedSkeleton();
        return skeleton ? cache.GetSkelQuery(skeleton) : UsdSkelSkeletonQuery();
    }

    bool writeSkin(const UsdPrim &prim, ObjectId node)
    {
        const UsdSkelSkinningQuery skinning = cache.GetSkinningQuery(prim);
        const UsdSkelSkeletonQuery skeleton = skeletonOf(prim);
        VtMatrix4dArray allBinds;
        if (!skeleton || !skeleton.GetJointWorldBindTransforms(&allBinds))
            return false;
        // A mesh may number the joints in an order of its own.
        const VtTokenArray allNames = skeleton.GetJointOrder();
        VtTokenArray names = allNames;
        skinning.GetJointOrder(&names);
        const ObjectIds &allIds = joints[skeleton.GetPrim().GetPath()];
        ObjectIds ids;
        Floats binds;
        for (const TfToken &name : names) {
            const size_t i = std::find(allNames.begin(), allNames.end(), name) - allNames.begin();
            if (i >= std::min(allIds.size(), allBinds.size()))
                return false;
            ids.push_back(allIds[i]);
            appendMatrix(binds, allBinds.AsConst()[i]);
        }
        out.begin(IBL_USD_SKIN, prim.GetPath().GetString());
        out.link("node", node);
        out.links("joints", ids);
        out.floats("bindTransforms", binds, 16);
        out.floats("geomBindTransform",
                   flattenMatrices(std::array{skinning.GetGeomBindTransform(timeline.start)}), 16);
        return true;
    }

    // Each in-between becomes a shape of its own, with a weight that OpenUSD works out.
    Morphing writeBlendShapes(const UsdPrim &prim, const UsdSkelSkinningQuery &skinning)
    {
        const UsdSkelBlendShapeQuery query{UsdSkelBindingAPI(prim)};
        const std::vector<VtIntArray> indices = query.ComputeBlendShapePointIndices();
        const std::vector<VtVec3fArray> offsets = query.ComputeSubShapePointOffsets();
        const std::vector<VtVec3fArray> normals = query.ComputeSubShapeNormalOffsets();
        Morphing morphing;
        std::vector<size_t> kept;
        for (size_t i = 0; i < offsets.size(); i++) {
            if (offsets[i].empty())
                continue;
            const size_t shape = query.GetBlendShapeIndex(i);
            kept.push_back(i);
            morphing.shapes.push_back(
                out.begin(IBL_USD_BLEND_SHAPE, query.GetBlendShape(shape).GetPrim().GetName()));
            out.value("offsets", VtValue(offsets[i]));
            out.value("normalOffsets", VtValue(normals.at(i)));
            out.value("pointIndices", VtValue(indices.at(shape)));
        }
        const UsdSkelSkeletonQuery skeleton = skeletonOf(prim);
        const UsdSkelAnimQuery animation = skeleton ? skeleton.GetAnimQuery() : UsdSkelAnimQuery();
        VtTokenArray order;
        if (!animation || kept.empty() || !skinning.GetBlendShapeOrder(&order))
            return morphing;
        const UsdSkelAnimMapper mapper(animation.GetBlendShapeOrder(), order);
        animation.GetBlendShapeWeightTimeSamples(&morphing.weights.times);
        morphing.weights.times = timeline.everyFrame(morphing.weights.times, false);
        morphing.weights.sample = [=](UsdTimeCode time) {
            VtFloatArray animated, ordered, flattened;
            animation.ComputeBlendShapeWeights(&animated, time);
            mapper.Remap(animated, &ordered);
            query.ComputeFlattenedSubShapeWeights(ordered, &flattened);
            Floats weights;
            for (const size_t i : kept)
                weights.push_back(i < flattened.size() ? flattened[i] : 0);
            return weights;
        };
        return morphing;
    }

    // Each sample of the points becomes a shape that has all the weight at its time.
    Morphing writePointCache(const UsdGeomMesh &mesh)
    {
        constexpr size_t mostShapes = 1024, mostOffsets = size_t(1) << 23;
        const UsdAttribute points = mesh.GetPointsAttr();
        VtVec3fArray rest, moved;
        TimeCodes times;
        if (!points.GetTimeSamples(&times) || times.size() < 2 ||
            !points.Get(&rest, timeline.start) || rest.empty())
            return {};
        const size_t most = std::min(mostShapes, mostOffsets / rest.size());
        if (times.size() > most)
            out.warn(TfStringPrintf("%s keeps %zu of its %zu samples of points",
                                    mesh.GetPath().GetText(), most, times.size()));
        times = Timeline::thinned(times, most);
        ObjectIds shapes;
        for (const double time : times) {
            if (!points.Get(&moved, time) || moved.size() != rest.size()) {
                out.warn(mesh.GetPath().GetString() + " changes its topology, so it stays still");
                return {};
            }
            std::transform(moved.begin(), moved.end(), rest.cbegin(), moved.begin(),
                           std::minus<>());
            shapes.push_back(out.begin(IBL_USD_BLEND_SHAPE, TfStringify(time)));
            out.value("offsets", VtValue(moved));
        }
        const Sampler weights = [times](UsdTimeCode time) {
            Floats oneHot;
            for (const double own : times)
                oneHot.push_back(own == time.GetValue());
            return oneHot;
        };
        return shapes.empty() ? Morphing() : Morphing{shapes, {weights, times}};
    }

    Writer &out;
    const Timeline &timeline;
    UsdSkelCache cache;
    std::map<SdfPath, ObjectIds> joints;
    std::vector<std::pair<UsdPrim, ObjectId>> skinned;
};

#endif
