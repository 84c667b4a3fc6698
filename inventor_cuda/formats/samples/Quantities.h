#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "algorithms/core/Elements.h"
#include "inventor_cuda/formats/Source.h"

/// Converts the numbers that a file stores to the physical values that they stand for.
namespace inventor_cuda {

/// The source in another type, with `function(number, part)` applied to each real number. `part` is the number's index
/// within its sample.
template <class Function>
Source converted(const Source& stored, ElementType type, const Function& function) {
  return stored.mapped(stored.layout.as(type), [=](const HostArray& numbers, const ArrayView& result) {
    const Layout& layout = result.layout;
    const algorithms::ElementReader reader({numbers.bytes(), layout.as(algorithms::partTypeOf(numbers.layout.type))});
    const ElementType partType = algorithms::partTypeOf(type);
    const int parts = algorithms::partsPerSample(layout);
    const std::int64_t samples = layout.sampleCount();
#pragma omp parallel for if (samples > 1 << 16)
    for (std::int64_t sample = 0; sample < samples; ++sample) {
      for (int part = 0; part < parts; ++part) {
        const std::int64_t index = sample * parts + part;
        algorithms::storeAs(partType, result.data, index, function(reader.as<double>(index), part));
      }
    }
  });
}

/// Packing as in the CF conventions. `no-data values`, `least` and `most` are stored numbers, before scaling.
struct Packing {
  double scale = 1;
  double offset = 0;
  std::vector<double> noDataValues;  ///< Values that mean no data.
  double least = -HUGE_VAL;
  double most = HUGE_VAL;

  bool isScaled() const { return scale != 1 || offset != 0; }
};

/// Applies the scale and the offset, and turns what is marked or out of range into NaN.
Source unpacked(Source stored, Packing packing);

/// A copy in one of the few types that a format has. Doubles are rounded. Throws on overflow, or if an integer such as
/// a label would change.
HostArray narrowed(const ConstArrayView& array, ElementType type);

/// Multiplies real vectors of two or three components by the matrix. Integers become floating.
Source turned(const Source& vectors, const Matrix& turn);

/// Takes left-posterior-superior to right-anterior-superior.
inline constexpr Matrix fromLps{{{-1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

/// Scales the matrix's rows so that all lengths have the unit of the first, and returns the units.
std::array<Unit, 3> unifyUnits(Matrix& matrix, const std::array<Measure, 3>& measures);

/// Point files give no scale for colours, while shapes assume 1 for floats and the type's limit for integers. This
/// picks the type that fits the numbers, and drops an opacity that is 0 everywhere.
HostArray asColors(const HostArray& stored);

}  // namespace inventor_cuda
