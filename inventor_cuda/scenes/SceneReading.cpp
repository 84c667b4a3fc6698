#include <Inventor/SoDB.h>
#include <Inventor/nodes/SoSeparator.h>
#include <fmt/format.h>
#include <inventor_cuda/SoCuda.h>

#include <memory>
#include <set>
#include <string_view>

#include "interop/Text.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/files/ReadFiles.h"
#include "inventor_cuda/scenes/GuardedInput.h"

using namespace inventor_cuda;

namespace {

struct Unref {
  void operator()(const SoSeparator* root) const { root->unref(); }
};
using Root = std::unique_ptr<SoSeparator, Unref>;

/// Coin takes a typo in an image's pixels, and in some other values, for the end of the file.
bool correctsFalseEnd(GuardedInput& in, const SoError& error) {
  if (!std::string_view(error.getDebugString().getString()).starts_with("Coin read error: Premature end of file"))
    return false;
  const std::string cause = in.describeUnexpected();
  if (!cause.empty()) SoReadError::post(&in, "%s", cause.c_str());
  return !cause.empty();
}

/// Coin keeps a node of a class that it does not know, if it has a `fields` line, and says nothing.
void reportUnknownClasses(SoSeparator& root, const std::string& filename) {
  struct Named : SoBase {
    using SoBase::getFileFormatName;
  };
  std::set<std::string> names;
  GraphFold({allLinksFrom,
             [&](SoFieldContainer& object, GraphFold::Below /*links*/) {
               // A scene may say what to draw in its place.
               if (object.getTypeId().getName() == "UnknownNode" && !object.getField("alternateRep"))
                 names.insert((object.*&Named::getFileFormatName)());
               return 0.0;
             }})
      .add(root);
  for (const std::string& name : names) {
    // An unknown class of another library gets only a notice, since the scene may work well without it.
    const bool seemsOurs = lowerCase(name).find("cuda") != std::string::npos;
    (seemsOurs ? postError : postNotice)(
        "SoCuda::readScene",
        fmt::format("\"{}\" has a node of the unknown class {}, which does nothing", printable(filename), name));
  }
}

/// Gives null if Coin has posted the cause.
Root readWithinLimits(const std::string& filename) {
  // A Text2 node would otherwise evaluate a scene that may yet be refused.
  const SoCuda::EngineHold hold;
  GuardedInput in(filename);
  // To Coin a refusal looks like a file that ends too early.
  bool hasCause = false;
  const ReadErrorFilter filter([&](const SoError& error) {
    hasCause = true;
    return in.refusal().empty() && !correctsFalseEnd(in, error);
  });
  Root root(SoDB::readAll(&in));
  if (root) root->ref();
  if (!in.refusal().empty()) throw Error(in.refusal());
  if (root) {
    SceneSize().check(*root);
    in.checkRoutes();
    reportUnknownClasses(*root, filename);
    rememberScene(*root, in.files());
  } else if (const std::string pasted = findPastedCharacter(filename); !pasted.empty()) {
    throw Error(pasted);
  } else if (!hasCause) {
    throw Error("Coin does not support what it found " + in.place());
  }
  return root;
}

}  // namespace

SoSeparator* SoCuda::readScene(const std::string& filename) {
  getClasses();
  SoSeparator* root = nullptr;
  succeeds("SoCuda::readScene", [&] {
    try {
      root = readWithinLimits(filename).release();
    } catch (const std::exception& error) {
      throw Error(fmt::format("cannot read \"{}\": {}", printable(filename), errorOf(error).detail()));
    }
  });
  if (root) root->unrefNoDelete();
  return root;
}
