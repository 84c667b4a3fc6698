#pragma once

#include <Inventor/fields/SoSFNode.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <typeindex>

#include "interop/DeviceScope.h"
#include "inventor_cuda/core/Array.h"
#include "inventor_cuda/core/FieldSnapshot.h"

namespace inventor_cuda {

/// Runs a function of an object's fields and inputs when its result is wanted and one of them has changed.
/// Compute nodes, shapes, textures and engines all get their caching, contexts and error reports from it.
class Evaluator {
 public:
  /// Without a `contextField`, work follows the first input.
  Evaluator(SoFieldContainer& owner, const SoSFNode* contextField, std::function<void()> compute);

  /// Returns whether there is a result. No exception leaves it.
  bool update();

  /// Makes the next update() run, whatever the fields say.
  void invalidate() { isForced_ = true; }

  /// Updates, and then runs a further step on the result. The owner fails if that step throws.
  template <class Step>
  bool use(const Step& step) {
    if (!update()) return false;
    try {
      step();
    } catch (const std::exception& error) {
      fail(error);
    }
    return !hasFailed();
  }

  /// Drops the result, and posts the cause unless it is old news.
  void fail(const std::exception& error);

  bool hasFailed() const { return !error_.empty(); }
  const std::string& error() const { return error_; }
  const SoFieldContainer& owner() const { return *owner_; }

  /// Changes with every run and every failure.
  std::uint64_t version() const { return version_; }

  Array& result() { return result_; }
  Context& context();

  /// For `compute`. An input stays valid until this evaluator's next update().
  Array& input(const SoSFNode& field);
  Array* optionalInput(const SoSFNode& field) { return field.getValue() ? &input(field) : nullptr; }
  std::shared_ptr<void>& stateSlot(std::type_index type);

 private:
  struct Input {
    std::uint64_t version = 0;
    Array copy;  ///< Used only if the input is in another context.
    bool isRead = false;
    bool closesCycle = false;
  };

  static Evaluator* producerIn(const SoSFNode& field);
  std::uint64_t ownerId() const;
  bool inputsAreUnchanged(bool updatesThem);
  void refresh();
  void run();
  void enter(std::shared_ptr<Context> context);
  void dropResult();

  SoFieldContainer* owner_;
  const SoSFNode* contextField_;
  std::function<void()> compute_;

  std::uint64_t checkedId_ = 0;
  FieldSnapshot snapshot_;
  std::map<const SoSFNode*, Input> inputs_;
  bool isForced_ = true;
  bool isUpdating_ = false;

  std::shared_ptr<Context> context_;
  std::shared_ptr<Context> defaultContext_;  ///< Kept, so that a later choice of default moves no node.
  bool isContextSettled_ = false;
  std::optional<DeviceScope> deviceScope_;

  std::uint64_t version_ = 0;
  Array result_;
  std::map<std::type_index, std::shared_ptr<void>> states_;

  std::string error_;
  std::string postedError_;
  const SoField* blamedField_ = nullptr;
};

}  // namespace inventor_cuda
