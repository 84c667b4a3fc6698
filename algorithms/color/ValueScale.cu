#include "algorithms/color/ValueScale.h"
#include "algorithms/core/ForEach.h"

namespace inventor_cuda::algorithms {
namespace {

struct Resolve {
  PORTABLE void operator()(std::int64_t /*index*/) const { *result = rule.resolve(bounds, components); }

  ScaleRule rule;
  const Statistics* bounds;
  int components;
  ValueScale* result;
};

}  // namespace

void resolveScale(Stream stream, const ScaleRule& rule, const Statistics* bounds, int components, ValueScale* result) {
  forEachIndex(stream, 1, Resolve{rule, bounds, components, result});
}

}  // namespace inventor_cuda::algorithms
