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
  SoSFNode vertices;
  SoSFNode normals;
  SoSFNode colors;
  SoSFEnum colorBinding;
  SoSFNode colorMap;
  SoSFNode texCoords;
  SoSFNode indices;

 protected:
  ~SoCudaShape() override = default;

 private:
  inventor_cuda::Mesh describe(inventor_cuda::Memo& run, bool isForDrawing) const override;
};
