#include "scene/TextureFiles.h"

#include <Inventor/SbImage.h>
#include <inventor_cuda/SoCudaContext.h>
#include <inventor_cuda/SoCudaDevice.h>
#include <inventor_cuda/SoCudaFile.h>
#include <strings.h>

#include <climits>
#include <filesystem>
#include <vector>

#include "scene/Ref.h"

namespace viewer {
namespace {

SbBool readPng(const SbString& path, SbImage* image, void* /*closure*/) {
  const std::filesystem::path name(path.getString());
  if (std::error_code ignored; strcasecmp(name.extension().c_str(), ".png") != 0 || !exists(name, ignored))
    return FALSE;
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
  if (std::max(width, height) > SHRT_MAX) return FALSE;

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

void readTexturesThroughOurFormats() { SbImage::addReadImageCB(readPng, nullptr); }

}  // namespace viewer
