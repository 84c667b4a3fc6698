#include "scene/TextureFiles.h"

#include <Inventor/SbImage.h>
#include <inventor_cuda/SoCudaContext.h>
#include <inventor_cuda/SoCudaDevice.h>
#include <inventor_cuda/SoCudaFile.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>
#include <vector>

#include "scene/Ref.h"

namespace viewer {
namespace {

bool namesPicture(const std::filesystem::path& name) {
  const auto isExtension = [&](const char* known) { return strcasecmp(name.extension().c_str(), known) == 0; };
  std::error_code ignored;
  return std::ranges::any_of(std::array{".png", ".jpg", ".jpeg", ".tif", ".tiff"}, isExtension) &&
         exists(name, ignored);
}

SbBool readPicture(const SbString& path, SbImage* image, void* /*closure*/) {
  if (!namesPicture(path.getString())) return FALSE;
  auto* cpu = new SoCudaDevice;
  cpu->type = SoCudaDevice::CPU;
  auto* context = new SoCudaContext;
  context->device = cpu;
  const Ref<SoCudaFile> file(new SoCudaFile);
  file->context = context;
  file->filename = path;
  const std::optional<inventor_cuda::ConstArrayView> output = file->getOutput();
  if (!output) return FALSE;
  const auto [width, height, depth] = output->layout.dimensions;
  const inventor_cuda::ElementType type = output->layout.type;
  if (std::max(width, height) > SHRT_MAX ||
      (type != inventor_cuda::ElementType::UINT8 && type != inventor_cuda::ElementType::UINT16))
    return FALSE;

  // Coin wants bytes, and the bottom row first. A 16-bit sample has its high byte last.
  const auto sampleBytes = static_cast<std::int64_t>(sizeOf(output->layout.type));
  const std::int64_t rowLength = width * output->layout.components;
  std::vector<unsigned char> bytes(rowLength * height);
  for (std::int64_t index = 0; index < std::ssize(bytes); ++index) {
    const std::int64_t source = (height - 1 - index / rowLength) * rowLength + index % rowLength;
    bytes[index] = static_cast<const unsigned char*>(output->data)[(source + 1) * sampleBytes - 1];
  }
  image->setValue(SbVec2s(static_cast<short>(width), static_cast<short>(height)), output->layout.components,
                  bytes.data());
  return TRUE;
}

}  // namespace

void readTexturesThroughOurFormats() { SbImage::addReadImageCB(readPicture, nullptr); }

}  // namespace viewer
