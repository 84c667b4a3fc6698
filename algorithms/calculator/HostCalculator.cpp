#include <omp.h>

#include <algorithm>

#include "algorithms/calculator/Calculator.h"
#include "algorithms/convert/HostConvert.h"
#include "algorithms/core/Elements.h"
#include "algorithms/core/HostRows.h"
#include "algorithms/core/PastCache.h"
#include "algorithms/core/Vectorized.h"
#include "interop/Watch.h"

namespace inventor_cuda::algorithms::calculator {
namespace {

constexpr int blockLength = 256;

/// What is the same for all blocks.
struct Plan {
  explicit Plan(const Calculation& calculation) {
    const std::vector<Instruction>& steps = calculation.program.instructions;
    std::vector<std::size_t> lastUses(steps.size());
    for (std::size_t place = 0; place < steps.size(); ++place) {
      const Instruction& step = steps[place];
      const bool isScalar = step.code == Code::LOAD && calculation.inputs.at(step.index).layout.sampleCount() == 1;
      const bool hasPosition = step.code == Code::POSITION || step.code == Code::FREQUENCY;
      bool varies = hasPosition || (step.code == Code::LOAD && !isScalar);
      goesByRows |= hasPosition || (varies && !calculation.isOwnSample(step));
      for (const int argument : step.arguments) {
        if (argument >= 0) lastUses[argument] = place;
        varies |= argument >= 0 && !isUniform[argument];
      }
      isUniform.push_back(!varies);
    }
    for (const int result : calculation.program.results) lastUses[result] = steps.size();
    assignRegisters(steps, std::move(lastUses));
  }

  /// Reuses registers, so that they all fit in the first-level cache.
  void assignRegisters(const std::vector<Instruction>& steps, std::vector<std::size_t> lastUses) {
    std::vector<int> unused;
    for (std::size_t place = 0; place < steps.size(); ++place) {
      const bool reuses = !isUniform[place] && !unused.empty();
      registers.push_back(reuses ? unused.back() : registerCount++);
      if (reuses) unused.pop_back();
      for (const int argument : steps[place].arguments) {
        if (argument < 0 || isUniform[argument] || lastUses[argument] != place) continue;
        unused.push_back(registers[argument]);
        lastUses[argument] = 0;
      }
    }
  }

  /// A uniform instruction has one value for all samples. It is computed once, and keeps its register.
  std::vector<bool> isUniform;
  std::vector<int> registers;
  int registerCount = 0;
  /// Whether a block must end where a row does.
  bool goesByRows = false;
};

template <class Real>
class Machine {
 public:
  Machine(const Calculation& calculation, const Plan& plan)
      : calculation_(&calculation),
        plan_(&plan),
        memory_(plan.registerCount * blockLength),
        values_(plan.registers.size()) {
    runSteps(true);
  }

  void runBlock(std::int64_t first, int count) {
    const Dimensions& size = calculation_->result.layout.dimensions;
    first_ = first;
    count_ = count;
    if (plan_->goesByRows) at_ = {first % size[0], first / size[0] % size[1], first / size[0] / size[1]};
    runSteps(false);
    const std::vector<int>& results = calculation_->program.results;
    visitRealType(partTypeOf(calculation_->result.layout.type), [&](auto tag) {
      using T = typename decltype(tag)::Type;
      T* const to = static_cast<T*>(calculation_->result.data) + first * std::ssize(results);
      if constexpr (std::is_same_v<T, Real>) {
        if (results.size() == 1 && bypassesCache_) return copyPastCache(to, values_[results[0]], count * sizeof(T));
      }
      if (results.size() == 1)
        std::transform(values_[results[0]], values_[results[0]] + count, to,
                       [](Real value) { return static_cast<T>(value); });
      for (std::size_t part = 0; results.size() > 1 && part < results.size(); ++part) {
        for (int lane = 0; lane < count; ++lane)
          to[lane * results.size() + part] = static_cast<T>(values_[results[part]][lane]);
      }
    });
  }

 private:
  void runSteps(bool uniformOnes) {
    const std::vector<Instruction>& steps = calculation_->program.instructions;
    for (std::size_t place = 0; place < steps.size(); ++place) {
      if (plan_->isUniform[place] != uniformOnes) continue;
      Real* const target = memory_.data() + plan_->registers[place] * blockLength;
      values_[place] = steps[place].code == Code::LOAD ? load(steps[place], target) : compute(steps[place], target);
    }
  }

  /// The processor's own prefetching stops at each page, and falls behind streams that are read by turns.
  void prefetchAhead(const Real* array, std::int64_t length) const {
    constexpr int perLine = 64 / sizeof(Real);
    constexpr int intoSecondLevel = 2;
    const std::int64_t start = first_ + 4 * blockLength;
    for (std::int64_t index = start; index < std::min(start + count_, length); index += perLine)
      __builtin_prefetch(array + index, 0, intoSecondLevel);
  }

  const Real* compute(const Instruction& step, Real* target) const {
    const auto [p, q, r] = step.arguments;
    if (isArithmetic(step.code)) {
      applyOnHost(step.code, values_[p], values_[q < 0 ? p : q], values_[r < 0 ? p : r], target, count_);
      return target;
    }
    if (step.code == Code::CAST || step.code == Code::SCALE) return converted(step, target);
    const bool isOfAxis = step.code != Code::NUMBER;
    const std::int64_t length = isOfAxis ? calculation_->whole.at(step.index) : 0;
    const std::int64_t first = isOfAxis ? calculation_->origin.at(step.index) + at_.at(step.index) : 0;
    const auto valueAt = [&](std::int64_t index) {
      if (step.code == Code::POSITION) return static_cast<Real>(index);
      if (step.code == Code::FREQUENCY)
        return static_cast<Real>(index > (length - 1) / 2 ? index - length : index) / static_cast<Real>(length);
      return static_cast<Real>(step.code == Code::LENGTH   ? static_cast<double>(length)
                               : step.code == Code::NUMBER ? calculation_->numbers.at(step.index)
                                                           : constantOf(step));
    };
    if (step.index > 0) std::fill_n(target, count_, valueAt(first));
    for (int lane = 0; step.index == 0 && lane < count_; ++lane) target[lane] = valueAt(first + lane);
    return target;
  }

  const Real* converted(const Instruction& step, Real* target) const {
    const bool scales = step.code == Code::SCALE;
    const Scaling scaling{scales ? calculation_->numbers.at(step.index) : 1,
                          scales ? calculation_->numbers.at(step.index + 1) : 0};
    visitRealType(static_cast<ElementType>(step.part), [&](auto tag) {
      using T = typename decltype(tag)::Type;
      if constexpr (sizeof(T) <= 2 || std::is_same_v<T, float>) {
        vectorized([from = values_[step.arguments[0]], target, count = count_, scaling] {
          std::transform(from, from + count, target,
                         [scaling](double value) { return static_cast<Real>(convert<T>(scaling(value))); });
        });
      }
    });
    return target;
  }

  /// The index that a LOAD reads along one axis, before the boundary rule is applied.
  std::int64_t indexFor(const Instruction& load, int axis, int lane) const {
    if (calculation_->inputs[load.index].layout.dimensions[axis] == 1) return 0;
    const std::int64_t start =
        load.isAbsolute ? 0 : calculation_->shifts[load.index][axis] + at_[axis] + (axis == 0 ? lane : 0);
    return start + (load.arguments[axis] < 0 ? 0 : toWhole<std::int64_t>(values_[load.arguments[axis]][lane], reach_));
  }

  /// The first sample of the row, or -1 for zeros.
  std::int64_t rowFor(const Instruction& load, int lane) const {
    const Dimensions& size = calculation_->inputs[load.index].layout.dimensions;
    const std::int64_t y = resolve(indexFor(load, 1, lane), size[1], calculation_->boundary);
    const std::int64_t z = resolve(indexFor(load, 2, lane), size[2], calculation_->boundary);
    return y < 0 || z < 0 ? -1 : (z * size[1] + y) * size[0];
  }

  const Real* load(const Instruction& step, Real* target) const {
    const ConstArrayView& input = calculation_->inputs[step.index];
    const int parts = partsPerSample(input.layout);
    const auto rowAt = [&](std::int64_t sample) {
      return HostRow{partTypeOf(input.layout.type), input.data, sample * parts + step.part, parts};
    };
    const bool isReady =
        parts == 1 && input.layout.type == (sizeof(Real) == sizeof(float) ? ElementType::FLOAT : ElementType::DOUBLE);
    const auto runAt = [&](std::int64_t sample) {
      if (!isReady) loadRow(rowAt(sample), count_, target);
      return isReady ? static_cast<const Real*>(input.data) + sample : target;
    };
    const std::int64_t width = input.layout.dimensions[0];
    if (calculation_->isOwnSample(step) && input.layout.sampleCount() > 1) {
      if (isReady) prefetchAhead(static_cast<const Real*>(input.data), input.layout.sampleCount());
      return runAt(first_);
    }
    const bool isRun = !step.isAbsolute && width > 1 && std::ranges::all_of(step.arguments, [&](int offset) {
      return offset < 0 || plan_->isUniform[offset];
    });
    const std::int64_t row = isRun ? rowFor(step, 0) : -1;
    if (row < 0) return gather(step, target);
    const std::int64_t start = indexFor(step, 0, 0);
    if (start >= 0 && start + count_ <= width) return runAt(row + start);
    loadRowWithBoundary(rowAt(row), width, 1, calculation_->boundary, start, count_, target);
    return target;
  }

  const Real* gather(const Instruction& step, Real* target) const {
    const ConstArrayView& input = calculation_->inputs[step.index];
    const int parts = partsPerSample(input.layout);
    const bool isConstant = input.layout.dimensions[0] == 1 && step.arguments == std::array{-1, -1, -1};
    visitRealType(partTypeOf(input.layout.type), [&](auto tag) {
      const auto* const numbers = static_cast<const typename decltype(tag)::Type*>(input.data) + step.part;
      for (int lane = 0; lane < (isConstant ? 1 : count_); ++lane) {
        const std::int64_t row = rowFor(step, lane);
        const std::int64_t x = resolve(indexFor(step, 0, lane), input.layout.dimensions[0], calculation_->boundary);
        target[lane] = row < 0 || x < 0 ? 0 : static_cast<Real>(numbers[(row + x) * parts]);
      }
    });
    if (isConstant) std::fill_n(target, count_, target[0]);
    return target;
  }

  const Calculation* calculation_;
  const Plan* plan_;
  Real reach_ = static_cast<Real>(calculation_->reach());
  bool bypassesCache_ = calculation_->result.layout.byteCount() > mostCachedBytes;
  std::vector<Real> memory_;
  /// Where each instruction's values are: in its register, or in an input.
  std::vector<const Real*> values_;
  std::int64_t first_ = 0;
  int count_ = blockLength;
  Dimensions at_{};
};

template <class Real>
void calculateAs(const Calculation& calculation) {
  const Plan plan(calculation);
  const std::int64_t samples = calculation.result.layout.sampleCount();
  const std::int64_t rowLength = plan.goesByRows ? calculation.result.layout.dimensions[0] : samples;
  const auto blocksPerRow = divideRoundingUp<std::int64_t>(rowLength, blockLength);
  const int threads = samples * std::ssize(plan.registers) > 1 << 16 ? omp_get_max_threads() : 1;
  // Made here, since no exception may leave a parallel region.
  std::vector<Machine<Real>> machines;
  machines.reserve(threads);
  while (std::ssize(machines) < threads) machines.emplace_back(calculation, plan);
  const StopCheck isStopped;
#pragma omp parallel num_threads(threads)
  {
    bool skips = false;
    Machine<Real> machine = std::move(machines[omp_get_thread_num()]);
#pragma omp for schedule(static) nowait
    for (std::int64_t block = 0; block < samples / rowLength * blocksPerRow; ++block) {
      skips = skips || (block % 64 == 63 && isStopped());
      if (skips) continue;
      const std::int64_t x = block % blocksPerRow * blockLength;
      machine.runBlock(block / blocksPerRow * rowLength + x,
                       static_cast<int>(std::min<std::int64_t>(blockLength, rowLength - x)));
    }
    finishCopiesPastCache();
  }
}

}  // namespace

void calculateOnHost(const Calculation& calculation) {
  (calculation.needsDouble() ? calculateAs<double> : calculateAs<float>)(calculation);
}

}  // namespace inventor_cuda::algorithms::calculator
