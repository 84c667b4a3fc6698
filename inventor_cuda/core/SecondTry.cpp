#include "inventor_cuda/core/SecondTry.h"

#include <Inventor/nodes/SoNode.h>

#include <utility>

namespace inventor_cuda {

SecondTry::SecondTry(SoFieldContainer& owner) : owner_(&owner) {
  sensor_.setData(this);
  sensor_.setFunction([](void* closure, SoSensor* /*sensor*/) {
    auto& self = *static_cast<SecondTry*>(closure);
    self.isUnderWay_ = true;
    self.owner_->touch();
    self.triedAs_ = idOf(*self.owner_);
  });
}

bool SecondTry::noticeFailure() {
  if (std::exchange(isUnderWay_, false)) return true;
  // A shape may run well and then fail to draw, which must not keep the host drawing for ever.
  const bool isTried = triedAs_ != 0 && triedAs_ == idOf(*owner_);
  if (!isTried && !sensor_.isScheduled()) sensor_.schedule();
  return false;
}

void SecondTry::noticeSuccess() {
  isUnderWay_ = false;
  if (sensor_.isScheduled()) sensor_.unschedule();
}

std::uint64_t idOf(const SoFieldContainer& object) {
  const auto* node = dynamic_cast<const SoNode*>(&object);
  return node ? node->getNodeId() : 0;
}

}  // namespace inventor_cuda
