#include <Inventor/SbImage.h>
#include <Inventor/SoDB.h>
#include <Inventor/SoOffscreenRenderer.h>
#include <Inventor/errors/SoDebugError.h>
#include <Inventor/sensors/SoSensorManager.h>
#include <inventor_cuda/SoCudaContext.h>
#include <inventor_cuda/SoCudaDevice.h>
#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/Messages.h>
#include <inventor_cuda/toolkit/Ref.h>
#include <inventor_cuda/toolkit/scene/TextureFiles.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

namespace inventor_cuda::toolkit {
namespace {

thread_local unsigned requests = 0;

bool hasOurFormat(const std::filesystem::path& name) {
  const auto isExtension = [&](const char* known) { return strcasecmp(name.extension().c_str(), known) == 0; };
  return std::ranges::any_of(std::array{".png", ".jpg", ".jpeg", ".tif", ".tiff"}, isExtension);
}

/// Coin cannot be asked whether it has simage, but simage can always write this format.
bool coinHasSimage() { return SoOffscreenRenderer(SbViewportRegion()).isWriteSupported("rgb"); }

Failure unreadable(const std::string& path, const std::string& cause) {
  return Failure{"cannot read \"" + path + "\": " + cause};
}

void warn(const std::string& text) { SoDebugError::postWarning("texture", "%s", text.c_str()); }

/// SoCudaFile gives samples as they are stored, so white is 1, 3 or 15 in a grey PNG of fewer than 8 bits.
int scaleToBytes(const std::string& path) {
  constexpr std::size_t bitsAt = 24;
  std::string header(bitsAt + 2, '\0');
  std::ifstream(path, std::ios::binary).read(header.data(), std::ssize(header));
  const int bits = static_cast<unsigned char>(header[bitsAt]);
  const bool isGreyPng = header.starts_with("\x89PNG") && header.back() == 0;
  return isGreyPng && bits > 0 && bits < 8 ? 255 / ((1 << bits) - 1) : 1;
}

/// Coin wants bytes, and the bottom row first. A 16-bit sample has its high byte last.
void copyInto(SbImage& image, const ConstArrayView& picture, int scale) {
  const auto [width, height, depth] = picture.layout.dimensions;
  const auto sampleBytes = static_cast<std::int64_t>(sizeOf(picture.layout.type));
  const std::int64_t rowLength = width * picture.layout.components;
  std::vector<unsigned char> bytes(rowLength * height);
  for (std::int64_t index = 0; index < std::ssize(bytes); ++index) {
    const std::int64_t source = (height - 1 - index / rowLength) * rowLength + index % rowLength;
    const unsigned char sample = static_cast<const unsigned char*>(picture.data)[(source + 1) * sampleBytes - 1];
    bytes[index] = static_cast<unsigned char>(sample * scale);
  }
  image.setValue(SbVec2s(static_cast<short>(width), static_cast<short>(height)), picture.layout.components,
                 bytes.data());
}

/// The node is not in the user's scene, so its messages are passed on as the texture's.
ConstArrayView outputOf(SoCudaFile& file, const std::string& path) {
  std::optional<MessageLog> log(std::in_place, true);
  const std::optional<ConstArrayView> output = file.getOutput();
  const std::vector<Message> messages = log->take();
  log.reset();
  if (!output) {
    excuseFailure();
    const NodeError error = file.getError().value_or(NodeError());
    throw error.field == "filename" ? Failure(error.cause) : unreadable(path, error.cause);
  }
  for (const Message& notice : messages) warn(notice.text.substr(notice.text.find(' ') + 1));
  return *output;
}

void readInto(SbImage& image, const std::string& path) {
  auto* cpu = new SoCudaDevice;
  cpu->type = SoCudaDevice::CPU;
  auto* context = new SoCudaContext;
  context->device = cpu;
  const Ref<SoCudaFile> file(new SoCudaFile);
  file->context = context;
  file->filename = path.c_str();
  const ConstArrayView picture = outputOf(*file, path);

  const Layout& layout = picture.layout;
  if (std::max(layout.dimensions[0], layout.dimensions[1]) > SHRT_MAX)
    throw unreadable(path, "Coin's images have at most 32767 pixels a side");
  if (layout.type != ElementType::UINT8 && layout.type != ElementType::UINT16)
    throw unreadable(path, "its samples are not unsigned, of 8 or 16 bits; use SoCudaTexture2 with an SoCudaFile");
  if (layout.components > 4) throw unreadable(path, "Coin's images have at most 4 channels");
  copyInto(image, picture, scaleToBytes(path));
}

/// Coin's own message names the file and the line, but no cause.
SbBool readPicture(const SbString& name, SbImage* image, void* /*closure*/) {
  // If a file exists but cannot be read, Coin asks again with the name as the scene spells it.
  thread_local bool expectsRepeat = false;
  const bool isRepeat = std::exchange(expectsRepeat, false);

  ++requests;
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
    if (!isRepeat) warn(error.what());
  }
  expectsRepeat = isFound && !isRepeat;
  return FALSE;
}

}  // namespace

void readTexturesThroughOurFormats() { SbImage::addReadImageCB(readPicture, nullptr); }

bool readDelayedTextures() {
  const unsigned before = requests;
  SoDB::getSensorManager()->processDelayQueue(TRUE);
  return requests != before;
}

}  // namespace inventor_cuda::toolkit
