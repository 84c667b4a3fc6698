#include "algorithms/convert/Convert.h"
#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"

namespace inventor_cuda::algorithms {
namespace {

template <class T>
struct Convert {
  PORTABLE void operator()(std::int64_t index) const { result[index] = source.as<T>(index); }

  ElementReader source;
  T* result;
};

}  // namespace

void convertToFloating(Stream stream, const ConstArrayView& source, const ArrayView& result) {
  visitFloatingType(result.layout.type, [&](auto tag) {
    using T = typename decltype(tag)::Type;
    forEachIndex(stream, source.layout.elementCount(), Convert<T>{ElementReader(source), static_cast<T*>(result.data)});
  });
}

}  // namespace inventor_cuda::algorithms
