#include "inventor_cuda/formats/images/TiffStack.h"

#include <algorithm>

#include "interop/Text.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace {

using enum StoredAxis::Role;

/// What stands between `opening` and the next of `closings`, or nothing.
std::string_view between(std::string_view text, std::string_view opening, std::string_view closings) {
  const std::size_t start = text.find(opening);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + opening.size());
  return trimmed(text.substr(0, text.find_first_of(closings)));
}

std::int64_t countIn(std::string_view text) {
  return std::max<std::int64_t>(parseExactly<std::int64_t>(text).value_or(1), 1);
}

/// Many channels and no slices is also how tifffile labels a plain stack for ImageJ.
StoredAxis channelAxis(std::int64_t channels, std::int64_t& slices, std::int64_t samplesPerPixel) {
  if (channels <= maxComponents && samplesPerPixel == 1) return {COMPONENT, channels};
  if (slices > 1) return {FRAME, channels};
  slices = channels;
  return {FRAME, 1};
}

void readImageJ(std::string_view text, std::int64_t samplesPerPixel, TiffStack& stack) {
  const auto valueOf = [&](const char* key) { return between(text, concat('\n', key, '='), "\n"); };
  std::int64_t slices = countIn(valueOf("slices"));
  const StoredAxis channels = channelAxis(countIn(valueOf("channels")), slices, samplesPerPixel);
  stack.axes = {channels, {Z, slices}, {FRAME, countIn(valueOf("frames"))}};
  if (const std::int64_t images = countIn(valueOf("images")); images != stack.pageCount()) stack.axes = {{Z, images}};
  const double spacing = parseReal(valueOf("spacing")).value_or(0);
  // ImageJ leaves a spacing of one unit out.
  stack.spacing[2] = spacing == 0 && !valueOf("unit").empty() ? 1 : spacing;
  stack.mayLackDirectories = stack.isFromImageJ = true;
}

void readOme(std::string_view text, std::int64_t samplesPerPixel, TiffStack& stack) {
  std::string pixels = concat(' ', between(text, "Pixels", ">"));
  std::ranges::replace_if(pixels, isBlank, ' ');
  std::ranges::replace(pixels, '\'', '"');
  const auto valueOf = [&](const std::string& key) { return between(pixels, concat(' ', key, "=\""), "\""); };
  std::int64_t slices = countIn(valueOf("SizeZ"));
  const StoredAxis channels =
      channelAxis(std::max<std::int64_t>(countIn(valueOf("SizeC")) / samplesPerPixel, 1), slices, samplesPerPixel);
  const std::string_view order = valueOf("DimensionOrder");
  if (!std::ranges::is_permutation(order, std::string_view("XYZCT"))) return;
  for (const char letter : order) {
    if (letter == 'Z') stack.axes.push_back({Z, slices});
    if (letter == 'C') stack.axes.push_back(channels);
    if (letter == 'T') stack.axes.push_back({FRAME, countIn(valueOf("SizeT"))});
  }
  for (int axis = 0; axis < 3; ++axis)
    stack.spacing[axis] = parseReal(valueOf(concat("PhysicalSize", "XYZ"[axis]))).value_or(0);
}

/// tifffile gives NumPy's shape, which ends with that of a page.
void readShape(std::string_view text, const Dimensions& pageSize, TiffStack& stack) {
  std::string numbers(between(text, "\"shape\": [", "]"));
  std::ranges::replace(numbers, ',', ' ');
  const std::vector<std::string> shape = wordsOf(numbers);
  double inPage = 1;
  for (auto word = shape.rbegin(); word != shape.rend(); ++word) {
    const std::int64_t length = countIn(*word);
    if (inPage < static_cast<double>(pageSize[0]) * static_cast<double>(pageSize[1] * pageSize[2])) {
      inPage *= static_cast<double>(length);
    } else if (length > 1) {
      stack.axes.push_back({stack.axes.empty() ? Z : FRAME, length});
    }
  }
  stack.mayLackDirectories = text.find("\"truncated\": true") != std::string_view::npos;
}

}  // namespace

TiffStack::TiffStack(std::string_view description, const Dimensions& pageSize) {
  if (description.starts_with("ImageJ=") || description.starts_with("SCIFIO=")) {
    readImageJ(description, pageSize[2], *this);
  } else if (description.find("openmicroscopy.org") != std::string_view::npos) {
    readOme(description, pageSize[2], *this);
  } else if (description.starts_with('{')) {
    readShape(description, pageSize, *this);
  }
}

std::int64_t TiffStack::pageCount() const { return static_cast<std::int64_t>(StoredArray{{}, axes}.byteCount()); }

}  // namespace inventor_cuda
