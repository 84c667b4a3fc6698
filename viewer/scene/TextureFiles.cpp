#include "scene/TextureFiles.h"

#include <Inventor/SbImage.h>
#include <Inventor/SoInput.h>
#include <Inventor/SoOffscreenRenderer.h>
#include <Inventor/VRMLnodes/SoVRMLImageTexture.h>
#include <Inventor/errors/SoDebugError.h>
#include <Inventor/lists/SbStringList.h>
#include <inventor_cuda/SoCudaContext.h>
#include <inventor_cuda/SoCudaDevice.h>
#include <inventor_cuda/SoCudaFile.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "Failure.h"
#include "Messages.h"
#include "scene/Ref.h"

namespace viewer {
namespace {

using inventor_cuda::ConstArrayView;
using inventor_cuda::ElementType;

bool hasOurFormat(const std::filesystem::path& name) {
  const auto isExtension = [&](const char* known) { return strcasecmp(name.extension().c_str(), known) == 0; };
  return std::ranges::any_of(std::array{".png", ".jpg", ".jpeg", ".tif", ".tiff"}, isExtension);
}

/// Coin has no call that asks for the library itself, which always writes this format.
bool coinHasSimage() { return SoOffscreenRenderer(SbViewportRegion()).isWriteSupported("rgb"); }

Failure unreadable(const std::string& path, const std::string& cause) {
  return Failure("cannot read \"" + path + "\": " + cause);
}

/// Coin wants bytes, and the bottom row first. A 16-bit sample has its high byte last.
void copyInto(SbImage& image, const ConstArrayView& picture) {
  const auto [width, height, depth] = picture.layout.dimensions;
  const auto sampleBytes = static_cast<std::int64_t>(sizeOf(picture.layout.type));
  const std::int64_t rowLength = width * picture.layout.components;
  std::vector<unsigned char> bytes(rowLength * height);
  for (std::int64_t index = 0; index < std::ssize(bytes); ++index) {
    const std::int64_t source = (height - 1 - index / rowLength) * rowLength + index % rowLength;
    bytes[index] = static_cast<const unsigned char*>(picture.data)[(source + 1) * sampleBytes - 1];
  }
  image.setValue(SbVec2s(static_cast<short>(width), static_cast<short>(height)), picture.layout.components,
                 bytes.data());
}

void readInto(SbImage& image, const std::string& path) {
  auto* cpu = new SoCudaDevice;
  cpu->type = SoCudaDevice::CPU;
  auto* context = new SoCudaContext;
  context->device = cpu;
  const Ref<SoCudaFile> file(new SoCudaFile);
  file->context = context;
  file->filename = path.c_str();
  // Its messages would name a node that is not in the user's scene.
  const MessageLog unheard(true);
  const std::optional<ConstArrayView> picture = file->getOutput();
  if (!picture) {
    const std::string message = file->getErrorMessage();
    const std::size_t start = message.find("cannot read");
    throw start == std::string::npos ? unreadable(path, message) : Failure(message.substr(start));
  }

  const inventor_cuda::Layout& layout = picture->layout;
  if (std::max(layout.dimensions[0], layout.dimensions[1]) > SHRT_MAX)
    throw unreadable(path, "Coin's images have at most 32767 pixels a side");
  if (layout.type != ElementType::UINT8 && layout.type != ElementType::UINT16)
    throw unreadable(path, "its samples are not unsigned, of 8 or 16 bits; use SoCudaTexture2 with an SoCudaFile");
  if (layout.components > 4) throw unreadable(path, "Coin's images have at most 4 channels");
  copyInto(image, *picture);
}

/// Coin's own message names the file and the line, but no cause.
SbBool readPicture(const SbString& name, SbImage* image, void* /*closure*/) {
  // When a file that it has found fails, Coin asks again with the name as the scene has it.
  thread_local bool expectsRepeat = false;
  const bool isRepeat = std::exchange(expectsRepeat, false);

  const std::string path = name.getString();
  std::error_code ignored;
  const bool isFound = std::filesystem::exists(path, ignored) && !std::filesystem::is_directory(path, ignored);
  try {
    if (!isFound) throw unreadable(path, "there is no such file");
    if (hasOurFormat(path)) {
      readInto(*image, path);
      return TRUE;
    }
    if (!coinHasSimage())
      throw unreadable(path, "for formats other than PNG, JPEG and TIFF, Coin needs the simage library");
  } catch (const std::exception& error) {
    if (!isRepeat) SoDebugError::postWarning("texture", "%s", error.what());
  }
  expectsRepeat = isFound && !isRepeat;
  return FALSE;
}

/// Only a missing file is an error of the scene, as when Coin delays the read.
SbBool readVrmlPicture(const SbString& url, void* /*closure*/, SoVRMLImageTexture* texture) {
  const SbStringList& folders = SoInput::getDirectories();
  SbImage image;
  if (!image.readFile(url, folders.getArrayPtr(), folders.getLength()))
    return SbImage::searchForFile(url, folders.getArrayPtr(), folders.getLength()).getLength() > 0;
  texture->setImage(image);
  return TRUE;
}

}  // namespace

void readTexturesThroughOurFormats() {
  SbImage::addReadImageCB(readPicture, nullptr);
  // Coin would read these after the first frame, and in some builds on another thread.
  SoVRMLImageTexture::setDelayFetchURL(FALSE);
  SoVRMLImageTexture::setPrequalifyFileCallBack(readVrmlPicture, nullptr);
  // It would also drop an unused one, and look for it again when the scene's folder is no longer searched.
  SoVRMLImageTexture::setImageDataMaxAge(INT_MAX);
}

}  // namespace viewer
