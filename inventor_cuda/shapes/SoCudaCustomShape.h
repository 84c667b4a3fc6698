#pragma once

#include <Inventor/SbBox3f.h>
#include <inventor_cuda/Evaluation.h>
#include <inventor_cuda/Fields.h>
#include <inventor_cuda/SoCudaMeshShape.h>

#include <cstdint>
#include <functional>
#include <optional>

/// The base of an application's own shapes. A derived class says how to write its vertices, and gets drawing with no
/// copy, a bounding box, picks, saving and error reports.
class INVENTOR_CUDA_API SoCudaCustomShape : public SoCudaMeshShape {
  SO_NODE_ABSTRACT_HEADER(SoCudaCustomShape);

 public:
  static void initClass();

  /// Each function fills memory of the stream's device, in the order of that stream. The memory may be OpenGL's. A
  /// function may be called any number of times until the next build(), and the inputs' arrays stay valid until then.
  struct Geometry {
    enum Primitive { POINTS, LINES, LINE_STRIP, TRIANGLES };
    template <class Element>
    using Write = std::function<void(inventor_cuda::Stream, Element*)>;

    Primitive primitive = TRIANGLES;
    std::int64_t vertexCount = 0;
    Write<float> positions;      ///< x, y and z of each vertex. The other functions may be left empty.
    Write<float> normals;        ///< Without normals the shape is not lit.
    Write<std::uint8_t> colors;  ///< Red, green, blue and opacity.
    std::int64_t indexCount = 0;
    Write<std::uint32_t> indices;  ///< Each is below the count of vertices.
    bool isTranslucent = false;
    /// If the box is given, the positions need not be written once more to find it.
    std::optional<SbBox3f> bounds;
  };

 protected:
  using Evaluation = inventor_cuda::Evaluation;

  SoCudaCustomShape();
  ~SoCudaCustomShape() override = default;

  /// Is called when a field or an input has changed. `run` is as for a compute node, but there is no output.
  virtual Geometry build(Evaluation& run) const = 0;

 private:
  inventor_cuda::Mesh describe(inventor_cuda::Memo& run, bool isForDrawing) const final;
};
