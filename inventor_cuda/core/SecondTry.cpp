#include "inventor_cuda/core/SecondTry.h"

#include <Inventor/nodes/SoNode.h>

namespace inventor_cuda {

SecondTry::SecondTry(SoFieldContainer& owner) : owner_(&owner) {
  sensor_.setData(this);
  sensor_.setFunction([](void* closure, SoSensor* /*sensor*/) {
    auto& self = *static_cast<SecondTry*>(closure);
    // An engine may run inside touch().
    self.touchedAs_ = idOf(*self.owner_);
    self.owner_->touch();
    if (self.touchedAs_) self.touchedAs_ = idOf(*self.owner_);
  });
}

void SecondTry::schedule() {
  if (!isUnderWay() && !sensor_.isScheduled()) sensor_.schedule();
}

bool SecondTry::isUnderWay() const { return touchedAs_ == idOf(*owner_); }

void SecondTry::noticeSuccess() {
  if (sensor_.isScheduled()) sensor_.unschedule();
  // A node's id tells of its next change, and its drawing may yet fail.
  if (idOf(*owner_) == 0) touchedAs_.reset();
}

std::uint64_t idOf(const SoFieldContainer& object) {
  const auto* node = dynamic_cast<const SoNode*>(&object);
  return node ? node->getNodeId() : 0;
}

}  // namespace inventor_cuda
