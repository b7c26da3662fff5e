// Writes meshes and implicit shapes, once for all the instances that look alike.
#ifndef IBL_USD_PROGRAM_MESHES_H
#define IBL_USD_PROGRAM_MESHES_H

#include "deformers.h"
#include "shading.h"

#include <pxr/usd/usdGeom/primvarsAPI.h>
#include <pxr/usd/usdGeom/subset.h>

struct WrittenMesh {
    ObjectId id = noObject;
    Animated weights;
};

// Stands for the material bindings and primvars that a prim has or inherits. Copies of a prim are
// alike if their looks are the same, unless that is ownLook.
using Look = size_t;
constexpr Look ownLook = 0, plainLook = 1;

class Meshes
{
  public:
    Meshes(Writer &out, const Timeline &timeline, Shading &shading, Deformers &deformers)
        : out(out), timeline(timeline), shading(shading), deformers(deformers)
    {
    }

    Look lookAt(const UsdPrim &prim, Look inherited)
    {
        if (inherited == ownLook || prim.IsA<UsdSkelRoot>())
            return ownLook;
        const auto [entry, isNew] =
            looks.emplace(std::pair(inherited, sharedPath(prim)), inherited);
        for (const TfToken &name : isNew ? prim.GetAuthoredPropertyNames() : TfTokenVector()) {
            if (TfStringStartsWith(name, "material:binding:collection"))
                return entry->second = ownLook;
            if (TfStringStartsWith(name, "material:") || TfStringStartsWith(name, "primvars:"))
                entry->second = plainLook + looks.size();
        }
        return entry->second;
    }

    // Resolving bindings and primvars is most of the time that an instance would take.
    const WrittenMesh &write(const UsdPrim &prim, Look look)
    {
        if (look == ownLook || !prim.IsInstanceProxy())
            return resolveAndWrite(prim);
        const WrittenMesh *&known = resolved[{look, sharedPath(prim)}];
        return *(known = known ? known : &resolveAndWrite(prim));
    }

  private:
    const WrittenMesh &resolveAndWrite(const UsdPrim &prim)
    {
        const auto primvars = UsdGeomPrimvarsAPI(prim).FindPrimvarsWithInheritance();
        const auto subsets = UsdShadeMaterialBindingAPI(prim).GetMaterialBindSubsets();
        // An instance may differ from its prototype in bound materials and inherited primvars.
        SdfPathVector sources = {deformers.isDeformed(prim) ? prim.GetPath() : firstAlike(prim)};
        for (const UsdGeomPrimvar &primvar : primvars)
            if (isDrawn(primvar) && primvar.GetAttr().GetPrim() != prim)
                sources.push_back(sharedPath(primvar.GetAttr().GetPrim()));
        ObjectIds materials = {shading.boundMaterial(prim)};
        for (const UsdGeomSubset &subset : subsets)
            materials.push_back(shading.boundMaterial(subset.GetPrim()));

        WrittenMesh &mesh = written[{sources, materials}];
        if (mesh.id != noObject)
            return mesh;
        const ObjectIds primvarIds = writePrimvars(primvars);
        const ObjectIds subsetIds = writeSubsets(subsets, materials);
        const Morphing morphing = deformers.writeMorphing(prim);
        mesh = {out.begin(IBL_USD_MESH, prim.GetPath().GetString()), morphing.weights};
        out.text("type", prim.GetTypeName());
        out.link("material", materials[0]);
        out.links("primvars", primvarIds);
        out.links("subsets", subsetIds);
        out.links("blendShapes", morphing.shapes);
        if (const UsdGeomMesh polygons{prim})
            out.text("normals.interpolation", polygons.GetNormalsInterpolation());
        writeAttributes(out, timeline, prim);
        return mesh;
    }

    // A sphere is one line of a stage, and thousands of triangles. So equal shapes share them.
    SdfPath firstAlike(const UsdPrim &prim)
    {
        if (prim.IsA<UsdGeomPointBased>() || !prim.GetAllChildrenNames().empty())
            return sharedPath(prim);
        std::string description = prim.GetTypeName();
        for (const UsdAttribute &attribute : prim.GetAuthoredAttributes())
            if (!TfStringStartsWith(attribute.GetName(), "xformOp"))
                description += " " + attribute.GetName().GetString() + "=" +
                               TfStringify(timeline.valueOf(attribute));
        return shapes.emplace(description, sharedPath(prim)).first->second;
    }

    // Renderers' settings also come as primvars, in namespaces of their own.
    static bool isDrawn(const UsdGeomPrimvar &primvar)
    {
        return !primvar.NameContainsNamespaces() ||
               TfStringStartsWith(primvar.GetPrimvarName(), "skel:");
    }

    ObjectIds writePrimvars(const std::vector<UsdGeomPrimvar> &primvars)
    {
        ObjectIds ids;
        for (const UsdGeomPrimvar &primvar : primvars) {
            VtValue values;
            if (!isDrawn(primvar))
                continue;
            if (!primvar.ComputeFlattened(&values, timeline.start)) {
                out.warn(primvar.GetAttr().GetPath().GetString() + " has invalid indices");
                continue;
            }
            ids.push_back(out.begin(IBL_USD_PRIMVAR, primvar.GetPrimvarName()));
            out.text("interpolation", primvar.GetInterpolation());
            out.floats("elementSize", {float(primvar.GetElementSize())});
            out.value("values", values);
        }
        return ids;
    }

    // `materials` starts with the mesh's own.
    ObjectIds writeSubsets(const std::vector<UsdGeomSubset> &subsets, const ObjectIds &materials)
    {
        ObjectIds ids;
        for (size_t i = 0; i < subsets.size(); i++) {
            ids.push_back(out.begin(IBL_USD_SUBSET, subsets[i].GetPath().GetString()));
            out.value("indices", timeline.valueOf(subsets[i].GetIndicesAttr()));
            out.link("material", materials[i + 1]);
        }
        return ids;
    }

    Writer &out;
    const Timeline &timeline;
    Shading &shading;
    Deformers &deformers;
    std::map<std::pair<SdfPathVector, ObjectIds>, WrittenMesh> written;
    std::map<std::string, SdfPath> shapes;
    std::map<std::pair<Look, SdfPath>, Look> looks;
    std::map<std::pair<Look, SdfPath>, const WrittenMesh *> resolved;
};

#endif
