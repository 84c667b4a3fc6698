
#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/core/Words.h"
#include "algorithms/segment/Labels.h"
#include "interop/Error.h"
#include "interop/Text.h"

namespace inventor_cuda::algorithms {
namespace {

template <class Real>
struct ToLabel {
  PORTABLE void operator()(std::int64_t index) const {
    const Real value = source.as<Real>(index);
    const bool isLabel = value >= 0 && value < static_cast<Real>(0x1p32) && value == std::trunc(value);
    result[index] = isLabel ? static_cast<std::uint32_t>(value) : 0;
    if (!isLabel && !std::isnan(value) && peek(*mistake) < ~static_cast<std::uint64_t>(index))
      raiseAtomically(*mistake, ~static_cast<std::uint64_t>(index));
  }

  ElementReader source;
  std::uint32_t* result;
  std::uint64_t* mistake;  ///< The bitwise complement of the first invalid sample's index, or 0.
};

struct LookUpLabel {
  PORTABLE void operator()(std::int64_t index) const {
    const std::uint32_t label = labels[index];
    result[index] = label == 0 || table.count == 0 ? table.background : table.values[rowOf(label)];
  }

  /// A binary search, whose first guess is right if the labels have no gaps, as is usual.
  PORTABLE std::uint32_t rowOf(std::uint32_t label) const {
    std::uint32_t last = lesserOf(label, table.count) - 1;
    for (std::uint32_t first = 0; table.labels && table.labels[last] != label && first < last;) {
      const std::uint32_t middle = first + (last - first) / 2;
      if (table.labels[middle] < label) {
        first = middle + 1;
      } else {
        last = middle;
      }
    }
    return last;
  }

  const std::uint32_t* labels;
  LabelTable table;
  std::uint32_t* result;
};

}  // namespace

void convertToLabels(Stream stream, const ConstArrayView& source, const ArrayView& result, Buffer& scratch) {
  auto* const onDevice = scratch.reserveFor<std::uint64_t>(stream.context(), 1);
  stream.context().zero(stream.handle(), onDevice, sizeof(*onDevice));
  visitPrecision(source.layout.type, [&](auto tag) {
    forEachIndex(stream, source.layout.sampleCount(),
                 ToLabel<typename decltype(tag)::Type>{ElementReader(source), static_cast<std::uint32_t*>(result.data),
                                                       onDevice});
  });
  std::uint64_t mistake = 0;
  stream.download(&mistake, onDevice, sizeof(mistake));
  if (mistake == 0) return;
  const std::size_t bytes = source.layout.sampleBytes();
  alignas(double) std::array<std::byte, sizeof(Complex<double>)> sample{};
  stream.download(sample.data(), static_cast<const std::byte*>(source.data) + ~mistake * bytes, bytes);
  throw Error("it holds " + exactText(ElementReader({sample.data(), source.layout}).as<double>(0)) +
              ", and a label is a whole number from 0 to 4294967295");
}

void lookUpLabels(Stream stream, const ConstArrayView& labels, const LabelTable& table, const ArrayView& result) {
  forEachIndex(
      stream, labels.layout.sampleCount(),
      LookUpLabel{static_cast<const std::uint32_t*>(labels.data), table, static_cast<std::uint32_t*>(result.data)});
}

}  // namespace inventor_cuda::algorithms
