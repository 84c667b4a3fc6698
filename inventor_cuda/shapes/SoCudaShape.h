#pragma once

#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/SoCudaMeshShape.h>

/// Points, lines, triangles or a grid from arrays of any real type, which have a sample for each vertex.
class INVENTOR_CUDA_API SoCudaShape : public SoCudaMeshShape {
  SO_NODE_HEADER(SoCudaShape);

 public:
  /// GRID joins the samples of a two-dimensional array to their neighbours, and takes no indices.
  enum ShapeType { POINTS, LINES, LINE_STRIP, TRIANGLES, GRID };

  enum Binding { PER_VERTEX, PER_FACE };

  static void initClass();
  SoCudaShape();

  SoSFEnum shapeType;

  /// x and y, or x, y and z. A fourth component is ignored.
  SoSFNode vertices;

  /// Without them triangles are lit as facets, a grid is smooth, and points and lines are not lit.
  SoSFNode normals;

  /// RGB or RGBA (UINT8 up to 255, floats up to 1), or a scalar for `colorMap`.
  SoSFNode colors;
  /// With PER_FACE, `colors` has a sample for each triangle of `indices`.
  SoSFEnum colorBinding;
  SoSFNode colorMap;
  SoSFNode texCoords;

  /// Each element names a vertex, counting from 0. There are no separators.
  SoSFNode indices;

 protected:
  ~SoCudaShape() override = default;

 private:
  inventor_cuda::Mesh describe(inventor_cuda::Memo& run, bool isForDrawing) const override;
};
