#include <algorithm>

#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/fft/Packing.h"

namespace inventor_cuda::algorithms {

struct Packing::Addressing {
  struct Place {
    std::int64_t inArray;
    std::int64_t packed;
    bool isMirrored;  ///< The packed element is that of the opposite frequency, whose conjugate this one is.
  };

  PORTABLE Place locate(std::int64_t x, std::int64_t y, std::int64_t z) const {
    Dimensions index{x, y, z};
    Place place{((z * size[1] + y) * size[0] + x) * components, 0, false};
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      index[axis] += shift[axis];
      if (index[axis] >= size[axis]) index[axis] -= size[axis];
      if (axis == halvedAxis) place.isMirrored = 2 * index[axis] > size[axis];
      // The halved axis is the first transformed one, so no earlier axis needs mirroring.
      if (place.isMirrored && isTransformed[axis] && index[axis] > 0) index[axis] = size[axis] - index[axis];
      place.packed += index[axis] * stride[axis];
    }
    return place;
  }

  Dimensions size;
  Dimensions shift;
  Dimensions stride;
  std::int64_t componentStride;
  int components;
  int halvedAxis;
  FftAxes isTransformed;
};

namespace {

template <class T>
PORTABLE T scaled(T value, double scale) {
  if constexpr (isComplexValue<T>) {
    return value * static_cast<decltype(value.re)>(scale);
  } else {
    return value * static_cast<T>(scale);
  }
}

template <class T>
struct Pack {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const auto place = addressing.locate(x, y, z);
    for (int component = 0; component < addressing.components; ++component) {
      packed[place.packed + component * addressing.componentStride] =
          scaled(source.as<T>(place.inArray + component), scale);
    }
  }

  Packing::Addressing addressing;
  ElementReader source;
  T* packed;
  double scale;
};

template <class T>
struct Unpack {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const auto place = addressing.locate(x, y, z);
    for (int component = 0; component < addressing.components; ++component) {
      T value = packed[place.packed + component * addressing.componentStride];
      if constexpr (isComplexValue<T>) {
        if (place.isMirrored != conjugated) value.im = -value.im;
      }
      result[place.inArray + component] = scaled(value, scale);
    }
  }

  Packing::Addressing addressing;
  const T* packed;
  T* result;
  double scale;
  bool conjugated;
};

}  // namespace

Packing::Packing(const Layout& layout, const FftAxes& axes) : layout_(layout), order_{0, 1, 2} {
  bool passedAnAxis = layout.components > 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (layout.dimensions[axis] <= 1) continue;
    axes_[axis] = axes[axis];
    if (axes[axis]) ++rank_;
    if (axes[axis] && passedAnAxis) keepsOrder_ = false;
    if (!axes[axis]) passedAnAxis = true;
  }
  std::ranges::stable_partition(order_, [&](int axis) { return axes_[axis]; });
}

FftShape Packing::shape(FftKind kind) const {
  FftShape shape{.kind = kind, .isDoublePrecision = realTypeFor(layout_.type) == ElementType::DOUBLE, .rank = rank_};
  for (int place = 0; place < rank_; ++place) shape.lengths[place] = layout_.dimensions[order_[place]];
  shape.batch = layout_.elementCount() / shape.transformSize();
  return shape;
}

Packing::Addressing Packing::addressing(const Options& options) const {
  Addressing result{layout_.dimensions, {}, {}, 1, layout_.components, options.halved ? order_[0] : -1, axes_};
  for (const int axis : order_) {
    const std::int64_t length = layout_.dimensions[axis];
    result.shift[axis] = options.centered && axes_[axis] ? length - length / 2 : 0;
    result.stride[axis] = result.componentStride;
    result.componentStride *= axis == result.halvedAxis ? length / 2 + 1 : length;
  }
  if (transformsNothing()) {  // Then packing is a plain conversion, which keeps the components together.
    for (std::int64_t& stride : result.stride) stride *= layout_.components;
    result.componentStride = 1;
  }
  return result;
}

void Packing::pack(Stream stream, const ConstArrayView& source, void* packed, ElementType type,
                   const Options& options) const {
  visitFloatingType(type, [&](auto tag) {
    using T = typename decltype(tag)::Type;
    forEach(stream, layout_.dimensions,
            Pack<T>{addressing(options), ElementReader(source), static_cast<T*>(packed), options.scale});
  });
}

void Packing::unpack(Stream stream, const void* packed, const ArrayView& result, const Options& options) const {
  visitFloatingType(result.layout.type, [&](auto tag) {
    using T = typename decltype(tag)::Type;
    forEach(stream, layout_.dimensions,
            Unpack<T>{addressing(options), static_cast<const T*>(packed), static_cast<T*>(result.data), options.scale,
                      options.conjugated});
  });
}

}  // namespace inventor_cuda::algorithms
