#pragma once

#include "algorithms/calculator/Calculator.h"

namespace inventor_cuda::algorithms::calculator {

inline constexpr int calculatorThreads = 256;

/// The kernel's only parameter. The struct Arguments in the kernel's source must have the same layout.
struct KernelArguments {
  std::array<const void*, inputCount> inputs{};
  std::array<Dimensions, inputCount> inputSizes{};
  void* result = nullptr;
  Dimensions size{};
  std::array<double, mostNumbers> numbers{};
  std::array<Dimensions, inputCount> shifts{};
  Dimensions origin{};
  Dimensions whole{};
  std::int64_t firstBlock = 0;
};

struct KernelSource {
  std::string text;
  int samplesPerThread = 1;
};

/// One fused kernel named "calculate". It is made of fixed text and of numbers.
KernelSource kernelSourceFor(const Calculation& calculation);

}  // namespace inventor_cuda::algorithms::calculator
