#pragma once

#include <array>

#include "algorithms/fft/FftPlan.h"

namespace inventor_cuda::algorithms {

/// Which of x, y and z to transform.
using FftAxes = std::array<bool, 3>;

/// The order that FFT libraries are quickest in: the transformed axes first, then the others, then the
/// components. Most arrays are in it already. For the rest, one copy also converts, shifts and scales.
class Packing {
 public:
  /// Axes of length 1 are left alone.
  Packing(const Layout& layout, const FftAxes& axes);

  bool transformsNothing() const { return rank_ == 0; }
  bool keepsOrder() const { return keepsOrder_; }
  FftShape shape(FftKind kind) const;
  /// The array's axes, as the packed form has them.
  const std::array<int, 3>& order() const { return order_; }

  struct Options {
    bool centered = false;  ///< The array, not its packed form, has frequency zero in the middle.
    double scale = 1;
    bool halved = false;      ///< For unpack(): the packed form is the half spectrum of real data.
    bool conjugated = false;  ///< For unpack().
  };

  /// Converts to `type`, which is floating.
  void pack(Stream stream, const ConstArrayView& source, void* packed, ElementType type, const Options& options) const;

  /// The packed elements have the result's type.
  void unpack(Stream stream, const void* packed, const ArrayView& result, const Options& options) const;

  /// Where the samples of the array lie in the packed form.
  struct Addressing;

 private:
  Addressing addressing(const Options& options) const;

  Layout layout_;
  FftAxes axes_{};
  std::array<int, 3> order_{};
  int rank_ = 0;
  bool keepsOrder_ = true;
};

}  // namespace inventor_cuda::algorithms
