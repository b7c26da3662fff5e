// Writes materials, the shaders upstream of them, and their images, each once.
#ifndef IBL_USD_PROGRAM_SHADING_H
#define IBL_USD_PROGRAM_SHADING_H

#include "pixels.h"
#include "resolver.h"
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
        UsdShadeMaterial material =
            binding.ComputeBoundMaterial(&previewBindings, &collections, UsdShadeTokens->preview);
        if (!material)
            material =
                binding.ComputeBoundMaterial(&fullBindings, &collections, UsdShadeTokens->full);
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
        const std::vector<Tile> tiles = findTiles(asset, attribute);
        const std::string path = tiles.empty() ? "" : tiles[0].path;
        const auto [entry, isNew] = images.emplace(std::pair(path, tiles.size()), noObject);
        if (isNew && !path.empty())
            entry->second = writeTiles(asset.GetAssetPath(), tiles);
        if (entry->second == noObject)
            out.warn("cannot open the texture " + asset.GetAssetPath() +
                     (isRelative(asset.GetAssetPath()) ? "" : ", which is not a relative path"));
        return entry->second;
    }

  private:
    static UsdShadeShader surfaceOf(const UsdShadeMaterial &material)
    {
        const UsdShadeShader preview = material.ComputeSurfaceSource();
        return preview ? preview : material.ComputeSurfaceSource({TfToken("mtlx"), TfToken("mdl")});
    }

    std::vector<Tile> findTiles(const SdfAssetPath &asset, const UsdAttribute &attribute) const
    {
        if (!UsdShadeUdimUtils::IsUdimIdentifier(asset.GetAssetPath()))
            return {{asset.GetResolvedPath(), 0, 0}};
        SdfLayerHandle anchor;
        for (const SdfPropertySpecHandle &spec : attribute.GetPropertyStack(timeline.start))
            if (!anchor && (spec->HasDefaultValue() || spec->HasField(SdfFieldKeys->TimeSamples)))
                anchor = spec->GetLayer();
        std::vector<Tile> tiles;
        for (const auto &[path, number] :
             UsdShadeUdimUtils::ResolveUdimTilePaths(asset.GetAssetPath(), anchor)) {
            const int index = std::stoi(number) - 1001;
            tiles.push_back({path, index % 10, index / 10});
        }
        return tiles;
    }

    ObjectId writeTiles(const std::string &name, const std::vector<Tile> &tiles)
    {
        const std::string extension = TfStringToLower(ArGetResolver().GetExtension(tiles[0].path));
        if (tiles.size() == 1 && extension != "tga" && extension != "bmp")
            return copyFile(name, tiles[0].path);
        const Mosaic mosaic(tiles);
        if (mosaic.empty()) {
            if (tiles.size() > 1)
                out.warn("only the first tile of " + name + " is used: not all are 8-bit pictures");
            return copyFile(name, tiles[0].path);
        }
        const ObjectId image = out.begin(IBL_USD_IMAGE, name);
        mosaic.writeFields(out);
        return image;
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
    std::map<std::pair<std::string, size_t>, ObjectId> images; // by first tile and tile count
    UsdShadeMaterialBindingAPI::BindingsCache previewBindings, fullBindings;
    UsdShadeMaterialBindingAPI::CollectionQueryCache collections;
};

#endif
