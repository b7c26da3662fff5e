// Writes materials, the shaders upstream of them, and their images, each once.
#ifndef IBL_USD_PROGRAM_SHADING_H
#define IBL_USD_PROGRAM_SHADING_H

#include "timeline.h"

#include <pxr/usd/ar/asset.h>
#include <pxr/usd/ar/resolver.h>
#include <pxr/usd/usdShade/material.h>
#include <pxr/usd/usdShade/materialBindingAPI.h>
#include <pxr/usd/usdShade/udimUtils.h>

#include <map>

class Shading
{
  public:
    Shading(Writer &out, const Timeline &timeline) : out(out), timeline(timeline)
    {
    }

    ObjectId boundMaterial(const UsdPrim &prim)
    {
        const UsdShadeMaterialBindingAPI binding(prim);
        UsdShadeMaterial material = binding.ComputeBoundMaterial(UsdShadeTokens->preview);
        if (!material)
            material = binding.ComputeBoundMaterial(UsdShadeTokens->full);
        if (!material) {
            const SdfPath named = binding.GetDirectBinding().GetMaterialPath();
            if (!named.IsEmpty())
                out.warn("cannot find the material " + named.GetString());
            return noObject;
        }
        const auto [entry, isNew] = written.emplace(sharedPath(material.GetPrim()), noObject);
        if (isNew) {
            const ObjectId surface = writeShader(surfaceOf(material));
            entry->second = out.begin(IBL_USD_MATERIAL, material.GetPath().GetString());
            out.link("surface", surface);
        }
        return entry->second;
    }

    // The image that an attribute names, if it names one.
    ObjectId writeImage(const UsdAttribute &attribute)
    {
        SdfAssetPath asset;
        if (!attribute || attribute.GetTypeName() != SdfValueTypeNames->Asset ||
            !attribute.Get(&asset, timeline.start) || asset.GetAssetPath().empty())
            return noObject;
        const std::string path = resolve(asset, attribute);
        const auto [entry, isNew] = images.emplace(path, noObject);
        if (isNew && !path.empty())
            entry->second = copyFile(asset.GetAssetPath(), path);
        if (entry->second == noObject)
            out.warn("cannot open the texture " + asset.GetAssetPath());
        return entry->second;
    }

  private:
    static UsdShadeShader surfaceOf(const UsdShadeMaterial &material)
    {
        const UsdShadeShader preview = material.ComputeSurfaceSource();
        return preview ? preview : material.ComputeSurfaceSource({TfToken("mtlx"), TfToken("mdl")});
    }

    std::string resolve(const SdfAssetPath &asset, const UsdAttribute &attribute)
    {
        if (!UsdShadeUdimUtils::IsUdimIdentifier(asset.GetAssetPath()))
            return asset.GetResolvedPath();
        out.warn("only the first tile of " + asset.GetAssetPath() + " is used");
        const auto tiles = UsdShadeUdimUtils::ResolveUdimTilePaths(
            asset.GetAssetPath(), attribute.GetPropertyStack(timeline.start).at(0)->GetLayer());
        return tiles.empty() ? "" : tiles[0].first;
    }

    ObjectId copyFile(const std::string &name, const std::string &path)
    {
        constexpr size_t largestImage = size_t(2) << 30;
        const std::shared_ptr<ArAsset> file = ArGetResolver().OpenAsset(ArResolvedPath(path));
        const auto bytes = file && file->GetSize() <= largestImage ? file->GetBuffer() : nullptr;
        if (!bytes)
            return noObject;
        const ObjectId image = out.begin(IBL_USD_IMAGE, name);
        out.bytes("bytes", bytes.get(), file->GetSize());
        return image;
    }

    struct Input {
        std::string name, output;
        VtValue value;
        ObjectId source;
    };

    // Follows connections through node graphs and the material's own inputs.
    Input resolveInput(const UsdShadeInput &input)
    {
        Input resolved = {input.GetBaseName(), "", timeline.valueOf(input), noObject};
        const UsdShadeAttributeVector sources = input.GetValueProducingAttributes();
        if (sources.empty())
            return resolved;
        if (UsdShadeOutput::IsOutput(sources[0])) {
            resolved.source = writeShader(UsdShadeShader(sources[0].GetPrim()));
            resolved.output = sources[0].GetBaseName();
        } else {
            resolved.source = writeImage(sources[0]);
            resolved.value = timeline.valueOf(sources[0]);
        }
        return resolved;
    }

    // A shader that feeds itself meets its own unfinished entry, and so no object.
    ObjectId writeShader(const UsdShadeShader &shader)
    {
        if (!shader)
            return noObject;
        const auto [entry, isNew] = written.emplace(sharedPath(shader.GetPrim()), noObject);
        if (!isNew)
            return entry->second;
        std::vector<Input> inputs;
        for (const UsdShadeInput &input : shader.GetInputs())
            inputs.push_back(resolveInput(input));
        TfToken id;
        if (!shader.GetShaderId(&id))
            shader.GetSourceAssetSubIdentifier(&id, TfToken("mdl"));

        entry->second = out.begin(IBL_USD_SHADER, shader.GetPath().GetString());
        out.text("id", id);
        for (const Input &input : inputs) {
            if (!input.output.empty())
                out.text(input.name, input.output);
            out.value(input.name, input.value);
            out.link(input.name, input.source);
        }
        return entry->second;
    }

    Writer &out;
    const Timeline &timeline;
    std::map<SdfPath, ObjectId> written;
    std::map<std::string, ObjectId> images;
};

#endif
