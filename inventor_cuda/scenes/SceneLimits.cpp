#include "inventor_cuda/scenes/SceneLimits.h"

#include <Inventor/SoInput.h>
#include <Inventor/engines/SoEngine.h>
#include <Inventor/engines/SoNodeEngine.h>
#include <Inventor/fields/SoMFFloat.h>
#include <Inventor/fields/SoSFImage.h>
#include <Inventor/fields/SoSFImage3.h>
#include <Inventor/misc/SoProto.h>
#include <Inventor/nodes/SoArray.h>
#include <Inventor/nodes/SoMultipleCopy.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "interop/Error.h"
#include "inventor_cuda/core/FieldList.h"
#include "inventor_cuda/core/Reports.h"

namespace inventor_cuda {
namespace {

/// The place in Coin from which a field of this class first asks for an integer.
template <class Field>
const void* readerOfIntegerIn(std::string_view file) {
  struct Probe final : SoInput {
    using SoInput::read;
    SbBool read(int& /*number*/) override {
      if (!reader) reader = __builtin_return_address(0);
      return FALSE;
    }
    const void* reader = nullptr;
  } probe;
  const ReadErrorFilter silence([](const SoError& /*error*/) { return false; });
  probe.setBuffer(file.data(), file.size());
  Field().read(&probe, "probe");
  if (!probe.reader) throw Error("this version of Coin reads in a way that our checks of scene files cannot follow");
  return probe.reader;
}

}  // namespace

void PromisedValues::enterFile(std::size_t unpackedBytes) { mostBytes_ = std::max(mostBytes_, unpackedBytes); }

// A count looks like any other integer, and a binary file does not mark which field it belongs to. Only the address of
// the Coin function that reads it identifies it.
void PromisedValues::checkInteger(int number, const void* reader) {
  static const void* const ofCounts = readerOfIntegerIn<SoMFFloat>("#Inventor V2.1 binary  \n1234");
  static const void* const ofImages = readerOfIntegerIn<SoSFImage>("#Inventor V2.1 ascii\n1 1 1 0\n");
  static const void* const ofVolumes = readerOfIntegerIn<SoSFImage3>("#Inventor V2.1 ascii\n1 1 1 1 0\n");
  if (reader != ofCounts && reader != ofImages && reader != ofVolumes) return;
  const std::int64_t values =
      reader == ofCounts ? number : std::int64_t{shorts_[0]} * shorts_[1] * (reader == ofVolumes ? shorts_[2] : 1);
  const int leastBytesEach = reader == ofCounts ? 4 : 1;
  if (values * leastBytesEach > static_cast<std::int64_t>(mostBytes_))
    throw Error(fmt::format("it promises {} values, and has only {} bytes", values, mostBytes_));
}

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
    throw Error(fmt::format("the PROTO {} uses itself, or lacks its closing brace", className.getString()));
  const double added = words_[used];
  words_[unfinished_.back()] += added;
  if (words_[unfinished_.back()] > scene_limits::protoWords) {
    throw Error(fmt::format("the PROTO {} expands to more than the limit of {} words",
                            unfinished_.back()->getProtoName().getString(), scene_limits::protoWords));
  }
}

int Routes::numberOf(const std::string& end) {
  const std::string node = end.substr(0, end.find('.'));
  std::string field = end.substr(std::min(node.size() + 1, end.size()));
  if (field.starts_with("set_")) field.erase(0, 4);
  if (field.ends_with("_changed")) field.resize(field.size() - 8);
  // An interpolator passes a change of any input on to its output.
  if (dynamic_cast<SoNodeEngine*>(SoNode::getByName(node.c_str()))) field.clear();
  const auto [known, isNew] = numbers_.try_emplace({node, std::max(definitions_[node], 1), field}, fields_.size());
  if (isNew) fields_.push_back({end});
  return known->second;
}

void Routes::add(const std::string& from, const std::string& to) {
  const int source = numberOf(from);
  const int target = numberOf(to);
  fields_[source].targets.insert(target);
  countChainsFrom(target);
}

void Routes::checkAll() {
  for (int start = 0; start < std::ssize(fields_); ++start) countChainsFrom(start);
}

void Routes::countChainsFrom(int start) {
  int chains = 0;
  const auto follow = [&](const auto& self, Field& field, int length) -> void {
    ++allChains_;
    if (field.isInChain) return;
    if (++chains > scene_limits::notices || allChains_ > scene_limits::routeSteps || length > scene_limits::depth) {
      throw Error(fmt::format("its ROUTEs lead on from {}{}, each of which Coin would follow",
                              printable(fields_[start].name),
                              length > scene_limits::depth ? " for too many steps" : " by too many ways"));
    }
    field.isInChain = true;
    for (const int target : field.targets) self(self, fields_[target], length + 1);
    field.isInChain = false;
  };
  follow(follow, fields_[start], 0);
}

namespace {

using Objects = GraphFold::Objects;

/// The engine behind each field that an engine drives, directly or through other fields.
Objects enginesThatDrive(const SoFieldContainer& object) {
  Objects found;
  for (auto [name, field] : fieldsOf(object)) {
    // Fields may drive each other in a ring.
    SoField* master = nullptr;
    for (int step = 0; step < scene_limits::depth && field->getConnectedField(master); ++step) field = master;
    if (SoEngineOutput* output = nullptr; field->getConnectedEngine(output))
      found.push_back(output->getFieldContainer());
  }
  return found;
}

double traversalsOfChildren(const SoFieldContainer& object) {
  // Asking a connected field would run its engines.
  const auto along = [](const SoSFShort& count) {
    return count.isConnected() ? 1.0 : std::max(1.0, 1.0 * count.getValue());
  };
  if (const auto* array = dynamic_cast<const SoArray*>(&object))
    return along(array->numElements1) * along(array->numElements2) * along(array->numElements3);
  const auto* copies = dynamic_cast<const SoMultipleCopy*>(&object);
  return copies && !copies->matrix.isConnected() ? std::max(1, copies->matrix.getNum()) : 1;
}

double visitsOf(const SoFieldContainer& object, GraphFold::Below children) {
  const double visits = 1 + traversalsOfChildren(object) * children.sum;
  if (visits <= scene_limits::visits) return visits;
  throw Error(fmt::format("{} holds more than the limit of {} nodes, counting each use of a shared one",
                          describe(object), scene_limits::visits));
}

double noticesOf(const SoFieldContainer& engine, GraphFold::Below drivers) {
  if (drivers.sum <= scene_limits::notices) return std::max(1.0, drivers.sum);
  throw Error(fmt::format("changes reach the engine {} by more than the limit of {} ways through shared engines",
                          describe(engine), scene_limits::notices));
}

void refuseGroupCycle(const SoFieldContainer& group) {
  throw Error(fmt::format("{} holds itself, which makes a cycle", describe(group)));
}

}  // namespace

SceneSize::SceneSize()
    : visits_({childrenOf, visitsOf, refuseGroupCycle}),
      notices_({enginesThatDrive, noticesOf}),
      depths_({allLinksFrom, [this](SoFieldContainer& object, GraphFold::Below links) {
                 if (links.most >= scene_limits::depth) {
                   throw Error(fmt::format(
                       "children, inputs and connections lead on from {} for more than the limit of {} levels",
                       describe(object), scene_limits::depth));
                 }
                 visits_.add(object);
                 if (dynamic_cast<SoEngine*>(&object) || dynamic_cast<SoNodeEngine*>(&object)) notices_.add(object);
                 return links.most + 1;
               }}) {}

}  // namespace inventor_cuda
