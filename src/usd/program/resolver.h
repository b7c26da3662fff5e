// Holds OpenUSD to our rule for referenced files: by relative path only, regular files only, and
// inside the root folder if there is one.
#ifndef IBL_USD_PROGRAM_RESOLVER_H
#define IBL_USD_PROGRAM_RESOLVER_H

#include <pxr/base/arch/systemInfo.h>
#include <pxr/base/plug/registry.h>
#include <pxr/base/tf/fileUtils.h>
#include <pxr/base/tf/pathUtils.h>
#include <pxr/usd/ar/defineResolver.h>
#include <pxr/usd/ar/filesystemAsset.h>
#include <pxr/usd/ar/inMemoryAsset.h>
#include <pxr/usd/ar/resolver.h>
#include <pxr/usd/usd/schemaRegistry.h>

#include <unistd.h>

#include <mutex>
#include <set>

PXR_NAMESPACE_USING_DIRECTIVE

inline bool isRelative(const std::string &name)
{
    const size_t firstMark = name.find_first_of(":/\\");
    return firstMark == std::string::npos || (firstMark > 0 && name[firstMark] != ':');
}

struct Confinement {
    std::string stage;     // the absolute path by which the bytes on standard input go
    std::string extension; // that those bytes should have
    std::string root;      // real, and ending in a slash
    bool allowsReferences;
};

class ConfinedResolver : public ArResolver
{
  public:
    static ConfinedResolver &install(const Confinement &rule)
    {
        const std::string description = ArchGetExecutablePath() + ".json";
        PlugRegistry::GetInstance().RegisterPlugins(description);
        ArSetPreferredResolver("ConfinedResolver");
        auto *resolver = dynamic_cast<ConfinedResolver *>(&ArGetUnderlyingResolver());
        if (!resolver)
            throw std::runtime_error(description + " is missing; `make usd` installs it");
        UsdSchemaRegistry::GetInstance(); // reads OpenUSD's own files, while it still may
        resolver->rule = rule;
        return *resolver;
    }

    // These may be read while OpenUSD is idle.
    std::set<std::string> mutable opened, outsideRoot;

  protected:
    // Only what is reached from a layer by a relative path is ever resolved.
    std::string _CreateIdentifier(const std::string &name,
                                  const ArResolvedPath &anchor) const override
    {
        if (!anchor || name.empty())
            return name;
        const std::string path = TfStringReplace(name, "\\", "/");
        // OpenUSD's error quotes this, and it stays apart from the same file by a relative path.
        if (!isRelative(name))
            return "(not a relative path) " + name;
        const std::lock_guard<std::mutex> lock(mutex);
        return *reached.insert(TfNormPath(TfGetPathName(anchor) + path)).first;
    }

    ArResolvedPath _Resolve(const std::string &path) const override
    {
        return isAllowed(path) ? ArResolvedPath(path) : ArResolvedPath();
    }

    std::string _GetExtension(const std::string &path) const override
    {
        return path == rule.stage ? rule.extension : TfGetExtension(path);
    }

    std::shared_ptr<ArAsset> _OpenAsset(const ArResolvedPath &path) const override
    {
        if (!isAllowed(path))
            return nullptr;
        FILE *file = path.GetPathString() == rule.stage ? fdopen(dup(STDIN_FILENO), "rb")
                                                        : fopen(path.GetPathString().c_str(), "rb");
        const std::lock_guard<std::mutex> lock(mutex);
        if (file && !rule.stage.empty() && path.GetPathString() != rule.stage)
            opened.insert(path);
        return file ? withoutByteOrderMark(std::make_shared<ArFilesystemAsset>(file)) : nullptr;
    }

    std::string _CreateIdentifierForNewAsset(const std::string &,
                                             const ArResolvedPath &) const override
    {
        return {};
    }

    ArResolvedPath _ResolveForNewAsset(const std::string &) const override
    {
        return {};
    }

    std::shared_ptr<ArWritableAsset> _OpenAssetForWrite(const ArResolvedPath &,
                                                        WriteMode) const override
    {
        return nullptr;
    }

  private:
    bool isAllowed(const std::string &path) const
    {
        if (rule.stage.empty() || path == rule.stage)
            return true;
        const std::lock_guard<std::mutex> lock(mutex);
        if (!rule.allowsReferences || !reached.count(path))
            return false;
        // A missing file counts as outside too, so that the answer does not reveal what is there.
        if (!TfStringStartsWith(TfRealPath(path, /* allowInaccessibleSuffix */ true), rule.root) &&
            !rule.root.empty()) {
            outsideRoot.insert(path);
            return false;
        }
        return TfIsFile(path, /* resolveSymlinks */ true);
    }

    // Windows editors add one, and OpenUSD would not know the text as its own.
    static std::shared_ptr<ArAsset> withoutByteOrderMark(const std::shared_ptr<ArAsset> &asset)
    {
        constexpr size_t size = 3;
        std::string start(size, 0);
        if (asset->GetSize() <= size || asset->Read(start.data(), size, 0) != size ||
            start != "\xef\xbb\xbf")
            return asset;
        const std::shared_ptr<const char> whole = asset->GetBuffer();
        if (!whole)
            return nullptr;
        return ArInMemoryAsset::FromBuffer(std::shared_ptr<const char>(whole, whole.get() + size),
                                           asset->GetSize() - size);
    }

    Confinement rule = {};
    std::mutex mutable mutex;
    std::set<std::string> mutable reached;
};

AR_DEFINE_RESOLVER(ConfinedResolver, ArResolver);

#endif
