#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/rendering/Photo.h>

#include <algorithm>

namespace inventor_cuda::toolkit {

Photo::Photo(Stage& stage, const Framebuffer& target, bool isTransparent)
    : size_(target.size()), pixels_(target.readRgb()) {
  if (!isTransparent) return;
  // Blending leaves no true alpha in the target, so alpha is derived from two backgrounds. Both are light, so that text
  // is dark on both.
  const auto drawnOn = [&](const SbColor& background) {
    stage.draw(size_, background);
    return target.readRgb();
  };
  const std::vector<std::uint8_t> onWhite = drawnOn({1, 1, 1});
  const std::vector<std::uint8_t> withoutRed = drawnOn({0, 1, 1});
  pixels_.clear();
  for (std::size_t first = 0; first < onWhite.size(); first += 3) {
    const int clear = std::clamp<int>(onWhite[first] - withoutRed[first], 0,
                                      std::min({onWhite[first], onWhite[first + 1], onWhite[first + 2]}));
    for (std::size_t part = first; part < first + 3; ++part)
      pixels_.push_back(static_cast<std::uint8_t>(clear < 255 ? (onWhite[part] - clear) * 255 / (255 - clear) : 255));
    pixels_.push_back(static_cast<std::uint8_t>(255 - clear));
  }
}

void Photo::save(const std::string& filename) const {
  const auto components = static_cast<int>(pixels_.size() / size_[0] / size_[1]);
  if (!SoCuda::writeArray(filename, {pixels_.data(), {ElementType::UINT8, {size_[0], size_[1], 1}, components}}))
    throw ReportedFailure();
}

}  // namespace inventor_cuda::toolkit
