#include <Inventor/engines/SoEngineOutput.h>
#include <Inventor/fields/SoMFNode.h>
#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/toolkit/Ref.h>
#include <inventor_cuda/toolkit/scene/Edit.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace inventor_cuda::toolkit {
namespace {

template <class Object>
std::shared_ptr<Object> shared(Object* object) {
  return object ? std::shared_ptr<Object>(Ref(object)) : nullptr;
}

class FieldState {
 public:
  explicit FieldState(const SoField& field)
      : value_(copyOf(field)), isDefault_(field.isDefault()), isIgnored_(field.isIgnored()) {
    if (field.getConnectedField(master_)) driver_ = shared(master_->getContainer());
    if (field.getConnectedEngine(output_)) driver_ = shared(output_->getFieldContainer());
  }

  void restore(SoField& field) const {
    field.disconnect();
    // Do not copy a value that came through a connection: a kernel would trust it as source set by the program.
    if (!driver_) field.copyFrom(*value_);
    field.setIgnored(isIgnored_);
    if (master_) field.connectFrom(master_);
    if (output_) field.connectFrom(output_);
    field.setDefault(isDefault_);
  }

 private:
  std::shared_ptr<SoField> value_;
  bool isDefault_;
  bool isIgnored_;
  SoField* master_ = nullptr;
  SoEngineOutput* output_ = nullptr;
  std::shared_ptr<SoFieldContainer> driver_;  ///< Keeps an engine alive after its last connection is cut.
};

/// Returns a function that inserts `absent` into the group, or removes the child if `absent` is null.
auto childSwap(SoGroup& group, int index, SoNode* absent) {
  return [group = shared(&group), index, absent = shared(absent)]() mutable {
    if (absent) return group->insertChild(std::exchange(absent, nullptr).get(), index);
    absent = shared(group->getChild(index));
    group->removeChild(index);
  };
}

}  // namespace

void Edit::remember(SoField& field) {
  if (remembers(&field)) return;
  const auto swap = [&field, owner = shared(field.getContainer()), kept = FieldState(field)]() mutable {
    std::exchange(kept, FieldState(field)).restore(field);
  };
  const bool leadsToObjects = field.isConnected() || dynamic_cast<SoSFNode*>(&field) || dynamic_cast<SoMFNode*>(&field);
  // The fields of a node such as SoFile decide which children it has.
  const auto* node = dynamic_cast<const SoNode*>(field.getContainer());
  changes_.push_back({swap, &field, leadsToObjects || (node && node->getChildren())});
}

void Edit::setNode(SoSFNode& field, SoNode* node) {
  remember(field);
  field.disconnect();
  field = node;
  // Coin cannot read the NULL that it would write.
  field.setDefault(node == nullptr);
}

void Edit::insertChild(SoGroup& group, int index, SoNode& child) { apply(childSwap(group, index, &child)); }

void Edit::appendChild(SoGroup& group, SoNode& child) { insertChild(group, group.getNumChildren(), child); }

void Edit::removeChild(SoGroup& group, int index) { apply(childSwap(group, index, nullptr)); }

void Edit::replaceChild(SoGroup& group, int index, SoNode& child) {
  const Ref<SoNode> held(&child);
  removeChild(group, index);
  insertChild(group, index, child);
}

void Edit::rename(SoBase& object, const std::string& name) {
  apply([object = shared(&object), kept = SbName(name.c_str())]() mutable {
    object->setName(std::exchange(kept, object->getName()));
  });
}

void Edit::apply(std::function<void()> swap) { changes_.emplace_back(Change{std::move(swap)}).swap(); }

void Edit::toggle() {
  std::ranges::reverse(changes_);
  for (const Change& change : changes_) change.swap();
}

void Edit::absorb(Edit later) {
  for (Change& change : later.changes_) {
    if (!remembers(change.field)) changes_.push_back(std::move(change));
  }
}

bool Edit::remembers(const SoField* field) const {
  return field && std::ranges::count(changes_, field, &Change::field) > 0;
}

bool Edit::changesStructure() const { return std::ranges::any_of(changes_, &Change::changesStructure); }

}  // namespace inventor_cuda::toolkit
