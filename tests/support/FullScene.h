#pragma once

#include "tests/support/Canvas.h"

namespace test {

/// Every way to draw, and every kind of compute node that needs neither trust nor a file.
inline const std::string fullScene = unitView + R"(
  DirectionalLight { }
  DEF image SoCudaNoise { dimensions 12 10 1 }
  DEF scan SoCudaGaussian { input SoCudaNoise { dimensions 8 8 8 } }
  DEF weights SoCudaBufferObject { dimensions 3 1 1  values [ 0.25, 0.5, 0.25 ] }
  Separator {
    Scale { scaleFactor 0.3 0.3 1 }
    SoCudaTexture2 { input SoCudaFft { input USE image }  colorMap SoCudaColorMap { map MAGMA  scale LOG } })" +
                                     unitSquare + R"(}
  Separator {
    Translation { translation 0.35 0 0 }  Scale { scaleFactor 0.025 0.025 0.025 }
    SoCudaHeightField {
      input SoCudaIterate { initial SoCudaFftFilter { input USE image  cutoff 0.2 }  state DEF state SoCudaState { }
                            next SoCudaConvolution { input USE state  kernel USE weights }  steps 3 }
      colorMap SoCudaColorMap { map VIRIDIS  legend "height" }
    }
    Translation { translation 0 14 0 }
    SoCudaSlice { input SoCudaMedian { input SoCudaDeconvolve { input SoCudaDenoise { input USE scan }  iterations 1 } } }
    SoCudaSlice { input SoCudaGradient { input USE scan  magnitude TRUE }  colorMap SoCudaColorMap { opacity [ 0, 1 ] } }
    Translation { translation -12 0 0 }
    SoCudaVolume { input SoCudaConvert { input SoCudaCalculator { a USE scan  expression "a * a" }  type UINT8  scale 255 } }
    SoCudaVolume { input DEF labels SoCudaCalculator { a USE scan  expression "x > 2 ? 1 + (x > 5) * 1 : 0"  meaning LABELS } }
    SoCudaVolume { input SoCudaGradient { input USE scan }  channelMaps SoCudaColorMap { }  mode MAXIMUM }
    SoCudaIsosurface { input USE labels }
    Translation { translation 0 12 0 }
    SoCudaIsosurface { input USE scan  level = SoCudaStatistics { input USE scan } . mean }
    Translation { translation 12 0 0 }
    SoCudaHeightField { input SoCudaMatrixProduct {
      a SoCudaExtract { input SoCudaSeismic { input USE image }  size 8 8 1 }
      b SoCudaReduce { input USE scan  axis Z } } }
  }
  Separator {
    Translation { translation 0.7 0.7 0 }  Scale { scaleFactor 0.3 0.3 0.3 }
    SoCudaPointCloud { vertices DEF points SoCudaNoise { dimensions 30 1 1  components 3 }  colorMap SoCudaColorMap { } }
    Translation { translation 0 -1.1 0 }
    SoCudaShape { shapeType TRIANGLES  vertices SoCudaMemset { input USE points  value 0.5  size 1 1 1 }
                  colors SoCudaHistogram { input USE image  bins 30 }  colorMap SoCudaColorMap { } }
  })";

}  // namespace test
