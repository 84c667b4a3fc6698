// The guards that lend cuBLAS's handle and FFT plans. Nodes have their own, so nothing that foreign code sets on these
// can spoil a scene's results.
#include <fmt/format.h>
#include <inventor_cuda/SoCudaGuards.h>

#include <algorithm>
#include <list>

#include "algorithms/fft/FftPlan.h"
#include "algorithms/matrix/Blas.h"
#include "interop/Buffer.h"
#include "interop/Text.h"
#include "inventor_cuda/core/ApiCall.h"
#include "inventor_cuda/devices/DeviceFields.h"

namespace inventor_cuda {

struct LentPlan {
  algorithms::FftShape shape;
  std::shared_ptr<Context> context;
  algorithms::FftPlanner planner;
  Buffer work;
};

struct LentLibraries {
  std::unique_ptr<algorithms::Blas> blas;
  std::list<std::shared_ptr<LentPlan>> plans;  ///< The last used comes first.
};

}  // namespace inventor_cuda

using namespace inventor_cuda;

namespace {

static_assert(SoCudaFftPlanLock::TO_REAL == static_cast<int>(algorithms::FftKind::TO_REAL));

LentLibraries& librariesOf(const SoCudaContext& bound) {
  std::shared_ptr<LentLibraries>& libraries = OpenContext::of(bound)->libraries;
  if (!libraries) libraries = std::make_shared<LentLibraries>();
  return *libraries;
}

algorithms::FftShape toFftShape(const SoCudaFftPlanLock::Shape& shape) {
  const auto [width, height, depth] = shape.size;
  if (std::min({width, height, depth, shape.batch}) < 1)
    throw Error(fmt::format("there is no FFT of {} in a batch of {}: an unused axis has length 1", toText(shape.size),
                            shape.batch));
  const Layout one{ElementType::COMPLEX_DOUBLE, shape.size};
  Layout{ElementType::UINT8, {static_cast<std::int64_t>(one.byteCount()), shape.batch, 1}}.byteCount();
  return {static_cast<algorithms::FftKind>(shape.kind), shape.isDoublePrecision,
          depth > 1    ? 3
          : height > 1 ? 2
                       : 1,
          shape.size, shape.batch};
}

std::shared_ptr<LentPlan> planFor(const SoCudaContext& bound, const algorithms::FftShape& shape) {
  constexpr std::size_t mostPlans = 8;
  std::list<std::shared_ptr<LentPlan>>& plans = librariesOf(bound).plans;
  if (const auto known = std::ranges::find(plans, shape, &LentPlan::shape); known != plans.end()) {
    plans.splice(plans.begin(), plans, known);
  } else {
    auto plan = std::make_shared<LentPlan>();
    plan->shape = shape;
    plan->context = boundContext();
    plan->work.reserve(*plan->context, plan->planner.prepare(*plan->context, shape));
    plans.push_front(std::move(plan));
    if (plans.size() > mostPlans) plans.pop_back();
  }
  return plans.front();
}

}  // namespace

SoCudaBlasLock::SoCudaBlasLock(SoCudaContext* context, SoCudaError earlier) : SoCudaContextLock(context, earlier) {
  proceed([&] {
    return apiCall("SoCudaBlasLock", [&] {
      std::unique_ptr<algorithms::Blas>& blas = librariesOf(*context).blas;
      if (!blas) blas = algorithms::makeBlas(boundContext()->device());
      handle_ = blas->lend(boundContext()->stream());
    });
  });
}

SoCudaFftPlanLock::SoCudaFftPlanLock(SoCudaContext* context, const Shape& shape, SoCudaError earlier)
    : SoCudaContextLock(context, earlier) {
  proceed([&] {
    return apiCall("SoCudaFftPlanLock", [&] {
      plan_ = planFor(*context, toFftShape(shape));
      handle_ = plan_->planner.lend(plan_->context->stream(), plan_->work.data());
    });
  });
}

SoCuda::SoCudaError SoCudaFftPlanLock::execute(void* input, void* output) const {
  if (getError() != SoCuda::SO_CUDA_SUCCESS) return getError();
  return apiCall("SoCudaFftPlanLock::execute", [&] {
    if (!*this) throw Error("the lock has been released");
    if (!input || !output) throw Error("an address is null");
    if (input == output && plan_->shape.isReal()) throw Error("a real transform cannot work in place");
    plan_->planner.execute(plan_->context->stream(), input, output, plan_->work.data());
  });
}
