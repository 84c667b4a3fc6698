#pragma once

#include <Inventor/SbColor.h>
#include <Inventor/SbVec2s.h>
#include <Inventor/SoPickedPoint.h>
#include <inventor_cuda/Export.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

class SoNode;

namespace inventor_cuda {

struct PictureOptions {
  SbVec2s size{1280, 720};
  SbColor background{0.09F, 0.10F, 0.12F};
  int samples = 4;  ///< For each pixel.
  /// The first view shows all of the scene from the positive end of the axis 0, 1 or 2.
  std::optional<int> viewAxis;
  /// If the camera is to go round the scene, the first view leaves room for that.
  std::optional<double> orbitDegrees;
};

}  // namespace inventor_cuda

/// Draws a scene with no display, and keeps what has not changed from one picture to the next. It adds a camera and a
/// light where the scene has none. Its OpenGL context is its own, and the thread's current one stays current.
class INVENTOR_CUDA_API SoCudaRenderer {
 public:
  /// It holds a reference to the scene.
  explicit SoCudaRenderer(SoNode& scene, const inventor_cuda::PictureOptions& options = {});
  SoCudaRenderer(const SoCudaRenderer&) = delete;
  SoCudaRenderer& operator=(const SoCudaRenderer&) = delete;
  ~SoCudaRenderer();

  /// Red, green and blue, with the top row first. Nothing if there is no OpenGL, or if a node that shows has failed.
  std::optional<std::vector<std::uint8_t>> render();
  /// Renders into a file, in the format of its extension.
  bool save(const std::string& filename);
  /// Why the last picture failed, or why no OpenGL context could be made. Empty if there is no error.
  const std::string& getErrorMessage() const { return error_; }

  /// Moves the camera round what it looks at, by degrees.
  void orbit(double right, double up = 0);
  /// Moves the camera along its line of sight until the whole scene is visible.
  void viewAll();

  /// What lies under a pixel, counted from the top left, or null. A hit on an InventorCuda shape or texture has an
  /// SoCudaDetail.
  std::unique_ptr<SoPickedPoint> pick(int column, int row);

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;  ///< Null without OpenGL.
  std::string error_;
};
