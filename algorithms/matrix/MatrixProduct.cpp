#include "algorithms/matrix/MatrixProduct.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "algorithms/convert/Convert.h"
#include "algorithms/fill/Fill.h"
#include "interop/Error.h"
#include "interop/Text.h"

namespace inventor_cuda::algorithms {
namespace {

using Shape = std::vector<std::int64_t>;

std::string toText(const Shape& shape) { return fmt::format("({})", fmt::join(shape, ", ")); }

/// Up to two axes of a batch, and a matrix. A vector is a row.
struct Stack {
  explicit Stack(const Layout& layout) : shape(layout.numpyShape()) { std::ranges::copy_backward(shape, padded.end()); }

  /// To the right of `left`, a vector is a column. But an array cannot tell (1, n) from (n), and after a single column
  /// only the row makes sense: that is the outer product.
  Stack(const Layout& layout, const Stack& left) : Stack(layout) {
    if (shape.size() > 1) return;
    if (left.columns() == 1 && columns() != 1) {
      shape.insert(shape.begin(), 1);
    } else {
      std::swap(padded[2], padded[3]);
    }
  }

  std::int64_t rows() const { return padded[2]; }
  std::int64_t columns() const { return padded[3]; }
  /// In elements, and 0 along an axis that is broadcast.
  std::int64_t stride(int axis) const {
    return padded[axis] == 1 ? 0 : (axis == 0 ? padded[1] : 1) * rows() * columns();
  }

  Shape shape;
  std::array<std::int64_t, 4> padded{1, 1, 1, 1};
};

std::int64_t batchLength(const Stack& a, const Stack& b, int axis) {
  return a.padded[axis] == 1 ? b.padded[axis] : a.padded[axis];
}

Shape resultShape(const Stack& a, const Stack& b) {
  const auto refuse = [&](const std::string& cause) {
    throw Error(fmt::format("a has the NumPy shape {} and b {}: {}", toText(a.shape), toText(b.shape), cause));
  };
  if (a.columns() != b.rows()) refuse(fmt::format("{} columns do not meet {} rows", a.columns(), b.rows()));
  Shape shape;
  for (int axis = 0; axis < 2; ++axis) {
    if (b.padded[axis] != 1 && b.padded[axis] != batchLength(a, b, axis)) refuse("their leading axes do not broadcast");
    if (std::max(std::ssize(a.shape), std::ssize(b.shape)) >= 4 - axis) shape.push_back(batchLength(a, b, axis));
  }
  if (a.shape.size() > 1) shape.push_back(a.rows());
  if (b.shape.size() > 1) shape.push_back(b.columns());
  if (shape.size() == 4 && (shape.back() < 1 || shape.back() > maxComponents)) {
    refuse(fmt::format("the result's four axes, {}, must end in 1 to 4 components", toText(shape)));
  }
  return shape;
}

const std::byte* converted(Stream stream, const ConstArrayView& source, ElementType type, Buffer& room) {
  if (source.layout.type == type) return static_cast<const std::byte*>(source.data);
  const ArrayView copy{room.reserve(stream.context(), source.layout.as(type).byteCount()), source.layout.as(type)};
  convertToFloating(stream, source, copy);
  return static_cast<const std::byte*>(copy.data);
}

}  // namespace

Layout productLayout(const Layout& a, const Layout& b) {
  const Stack left(a);
  const Stack right(b, left);
  Shape shape = resultShape(left, right);
  const ElementType precision = realTypeFor(a.type) == ElementType::DOUBLE ? a.type : b.type;
  Layout layout{isComplex(a.type) || isComplex(b.type) ? complexTypeFor(precision) : realTypeFor(precision), {1, 1, 1}};

  // Vectors that went in as components come out as components, so that points stay drawable.
  const bool hadComponents = (a.components > 1 || b.components > 1) && right.shape.size() > 1;
  if (shape.size() == 4 || (hadComponents && shape.size() > 1 && shape.back() >= 2 && shape.back() <= maxComponents)) {
    layout.components = static_cast<int>(shape.back());
    shape.pop_back();
  }
  std::ranges::reverse_copy(shape, layout.dimensions.begin());
  if (layout.dimensions == a.dimensions) {
    layout.matrix = a.matrix;
    layout.description = a.description.placeOnly();
  }
  return layout;
}

void matrixProduct(Stream stream, const ConstArrayView& a, const ConstArrayView& b, const ArrayView& result,
                   MatrixWorkspace& workspace) {
  const Stack left(a.layout);
  const Stack right(b.layout, left);
  if (result.layout.elementCount() == 0 || left.columns() == 0) return clear(stream, result);

  const ElementType type = result.layout.type;
  const std::byte* const valuesOfA = converted(stream, a, type, workspace.convertedA);
  const std::byte* const valuesOfB = converted(stream, b, type, workspace.convertedB);
  if (!workspace.blas) workspace.blas = makeBlas(stream.device());

  Products products{type,      left.rows(),    left.columns(), right.columns(), batchLength(left, right, 1),
                    valuesOfA, left.stride(1), valuesOfB,      right.stride(1), result.data};
  if (right.stride(0) == 0 && right.stride(1) == 0) {
    // With one matrix on the right, the whole stack is one tall product.
    products.rows *= left.padded[0] * std::exchange(products.batch, 1);
    return workspace.blas->multiply(stream, products);
  }
  const auto elementBytes = static_cast<std::int64_t>(sizeOf(type));
  for (std::int64_t outer = 0; outer < batchLength(left, right, 0); ++outer) {
    products.a = valuesOfA + outer * left.stride(0) * elementBytes;
    products.b = valuesOfB + outer * right.stride(0) * elementBytes;
    products.result =
        static_cast<std::byte*>(result.data) + outer * products.batch * products.rows * products.columns * elementBytes;
    workspace.blas->multiply(stream, products);
  }
}

}  // namespace inventor_cuda::algorithms
