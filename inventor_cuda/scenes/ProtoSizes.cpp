#include "inventor_cuda/scenes/ProtoSizes.h"

#include <Inventor/SoInput.h>
#include <Inventor/misc/SoProto.h>

#include <algorithm>

#include "interop/Error.h"
#include "interop/Text.h"
#include "inventor_cuda/scenes/SceneLimits.h"

namespace inventor_cuda {

void ProtoSizes::countWord(const SoInput& in) {
  const SoProto* const proto = in.getCurrentProto();
  if (!proto) return unfinished_.clear();
  unfinished_.erase(std::ranges::find(unfinished_, proto), unfinished_.end());
  unfinished_.push_back(proto);
  ++words_[proto];
}

void ProtoSizes::checkUse(SoInput& in, const SbName& className) {
  if (unfinished_.empty()) return;
  const SoProto* used = in.findProto(className);
  if (!used) used = SoProto::findProto(className);
  if (!used) return;
  if (std::ranges::count(unfinished_, used) > 0)
    throw Error(concat("the PROTO ", className.getString(), " uses itself, or lacks its closing brace"));
  const double added = words_[used];
  words_[unfinished_.back()] += added;
  if (words_[unfinished_.back()] > scene_limits::protoWords) {
    throw Error(concat("the PROTO ", unfinished_.back()->getProtoName().getString(),
                       " expands to more than the limit of ", scene_limits::protoWords, " words"));
  }
}

}  // namespace inventor_cuda
