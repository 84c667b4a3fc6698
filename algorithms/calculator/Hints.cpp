#include "algorithms/calculator/Hints.h"

#include <algorithm>
#include <array>

#include "algorithms/calculator/Functions.h"
#include "interop/Text.h"

namespace inventor_cuda::algorithms::calculator {

std::string hintForFunction(std::string_view name) {
  constexpr std::array<std::string_view, 4> reductions{"mean", "sum", "std", "stddev"};
  if (std::ranges::count(reductions, name) > 0) return std::string(reductionHint);

  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> synonyms{{{"clip", "clamp"},
                                                                                   {"angle", "arg"},
                                                                                   {"ln", "log"},
                                                                                   {"power", "pow"},
                                                                                   {"minimum", "min"},
                                                                                   {"maximum", "max"},
                                                                                   {"length", "hypot"},
                                                                                   {"if", "where"}}};
  std::string ours = lowerCase(name);
  if (ours.starts_with("arc")) ours.replace(0, 3, "a");
  for (const auto& [theirs, known] : synonyms) {
    if (ours == theirs) ours = known;
  }
  return argumentCountOf(ours) > 0 ? "; write " + ours : "";
}

}  // namespace inventor_cuda::algorithms::calculator
