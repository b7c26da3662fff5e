// iblkit-usd composes the USD stage on its standard input, and writes usd/stream_format.h to its
// standard output. The library runs it, so OpenUSD's runtime and crashes stay out of the host.
//
// It is one translation unit, because OpenUSD's headers take most of the time to compile.
#include "resolver.h"
#include "walker.h"

#include <pxr/base/tf/errorMark.h>
#include <pxr/usd/pcp/errors.h>

#include <sys/resource.h>

namespace
{

Confinement confinementOf(const std::string &path, const std::string &extension,
                          const std::string &root)
{
    Confinement rule = {path.empty() ? "/stage" : TfAbsPath(path), extension, "", !path.empty()};
    if (!root.empty()) {
        if (!TfIsDir(root, /* resolveSymlinks */ true))
            throw std::runtime_error("the root " + root + " is not a folder");
        rule.root = TfStringTrimRight(TfRealPath(root), "/") + "/";
    }
    return rule;
}

UsdStageRefPtr openStage(const std::string &path)
{
    const TfErrorMark errors;
    const SdfLayerRefPtr layer = SdfLayer::FindOrOpen(path);
    if (layer)
        return UsdStage::Open(layer);
    const std::string cause = errors.IsClean() ? "" : ": " + errors.GetBegin()->GetCommentary();
    throw std::runtime_error("the USD file is truncated or damaged" +
                             TfStringTrim(TfStringReplace(cause, path + ":", "line ")));
}

// A few lines can compose into billions of prims. This process then gives up, before the machine
// does.
void limitMemory()
{
    rlimit limit = {};
    (void)getrlimit(RLIMIT_DATA, &limit);
    const rlim_t installed = rlim_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    limit.rlim_cur = std::min(limit.rlim_cur, installed / 2);
    (void)setrlimit(RLIMIT_DATA, &limit);
    std::set_new_handler([] { _exit(IBL_USD_EXIT_OUT_OF_MEMORY); });
}

void convert(Writer &out, const Confinement &rule)
{
    const ConfinedResolver &resolver = ConfinedResolver::install(rule);
    // Never freed: that would take a third as long as composing it.
    static const UsdStageRefPtr &stage = *new UsdStageRefPtr(openStage(rule.stage));
    if (!stage)
        throw std::runtime_error("OpenUSD cannot compose the stage");
    Walker(out, stage).writeStage();
    // Layers are named from the stage's folder, as their author knows them.
    const std::string folder = "@" + TfGetPathName(rule.stage);
    for (const PcpErrorBasePtr &error : stage->GetCompositionErrors())
        out.warn(TfStringReplace(TfStringReplace(error->ToString(), folder, "@"), "\n", " "));
    for (const std::string &path : resolver.opened)
        out.begin(IBL_USD_FILE, path);
    if (!resolver.outsideRoot.empty())
        throw std::runtime_error(*resolver.outsideRoot.begin() + " is outside the root folder");
}

} // namespace

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape): the library reports a crash
{
    if (argc != 4) {
        (void)fputs("iblkit runs this program to read USD. Its arguments are the stage's path (or\n"
                    "\"\"), its extension, and the root folder (or \"\").\n",
                    stderr);
        return 2;
    }
    // Whatever OpenUSD prints must not land in the stream.
    FILE *stream = fdopen(dup(STDOUT_FILENO), "wb");
    if (!stream || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return 1;
    limitMemory();
    Writer out(stream);
    try {
        convert(out, confinementOf(argv[1], argv[2], argv[3]));
    } catch (const std::exception &error) {
        out.begin(IBL_USD_ERROR, error.what());
    }
    out.begin(IBL_USD_END, "");
    _exit(fclose(stream) != 0);
}
