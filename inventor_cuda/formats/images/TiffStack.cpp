#include "inventor_cuda/formats/images/TiffStack.h"

#include <algorithm>
#include <utility>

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
StoredAxis channelAxis(std::int64_t channels, std::int64_t& slices, bool mayBeComponents) {
  if (channels <= maxComponents && mayBeComponents) return {COMPONENT, channels};
  if (slices > 1) return {FRAME, channels};
  slices = channels;
  return {FRAME, 1};
}

/// 0 for a unit that is not known.
double metresIn(std::string_view unit) {
  constexpr std::array<std::pair<double, std::string_view>, 7> units{{
      {1e-10, "Å Å &#197; A \\u00C5 angstrom"},
      {1e-9, "nm"},
      {1e-6, "um µm μm &#181;m \\u00B5m micron microns"},
      {1e-3, "mm"},
      {1e-2, "cm"},
      {0.0254, "in inch"},
      {1, "m meter"},
  }};
  const auto* found = std::ranges::find_if(
      units, [&](const auto& known) { return std::ranges::count(wordsOf(known.second), unit) > 0; });
  return found == units.end() ? 0 : found->first;
}

void setUnit(int axis, std::string_view unit, std::string_view unitOfX, TiffStack& stack) {
  if (unit.empty() || unit == unitOfX) return;
  const bool areKnown = metresIn(unit) > 0 && metresIn(unitOfX) > 0;
  if (areKnown) stack.unitRatios.at(axis) = metresIn(unit) / metresIn(unitOfX);
  stack.hasUnlikeUnits |= !areKnown;
}

void readImageJ(std::string_view text, bool mayHaveComponents, TiffStack& stack) {
  const auto valueOf = [&](const char* key) { return between(text, concat('\n', key, '='), "\n"); };
  std::int64_t slices = countIn(valueOf("slices"));
  const StoredAxis channels = channelAxis(countIn(valueOf("channels")), slices, mayHaveComponents);
  stack.axes = {channels, {Z, slices}, {FRAME, countIn(valueOf("frames"))}};
  if (const std::int64_t images = countIn(valueOf("images")); images != stack.pageCount()) stack.axes = {{Z, images}};
  const double spacing = parseReal(valueOf("spacing")).value_or(0);
  // ImageJ leaves a spacing of one unit out.
  stack.spacing[2] = spacing == 0 && !valueOf("unit").empty() ? 1 : spacing;
  setUnit(1, valueOf("yunit"), valueOf("unit"), stack);
  setUnit(2, valueOf("zunit"), valueOf("unit"), stack);
  stack.hasCalibration = !valueOf("cf").empty();
  stack.mayLackDirectories = stack.isFromImageJ = true;
}

void readOme(std::string_view text, std::int64_t samplesPerPixel, bool mayHaveComponents, TiffStack& stack) {
  std::string pixels = concat(' ', between(text, "Pixels", ">"));
  std::ranges::replace_if(pixels, isBlank, ' ');
  std::ranges::replace(pixels, '\'', '"');
  const auto valueOf = [&](const std::string& key) { return between(pixels, concat(' ', key, "=\""), "\""); };
  std::int64_t slices = countIn(valueOf("SizeZ"));
  const StoredAxis channels =
      channelAxis(std::max<std::int64_t>(countIn(valueOf("SizeC")) / samplesPerPixel, 1), slices, mayHaveComponents);
  const std::string_view order = valueOf("DimensionOrder");
  if (!std::ranges::is_permutation(order, std::string_view("XYZCT"))) return;
  for (const char letter : order) {
    if (letter == 'Z') stack.axes.push_back({Z, slices});
    if (letter == 'C') stack.axes.push_back(channels);
    if (letter == 'T') stack.axes.push_back({FRAME, countIn(valueOf("SizeT"))});
  }
  const auto unitOf = [&](int axis) {
    const std::string_view unit = valueOf(concat("PhysicalSize", "XYZ"[axis], "Unit"));
    return unit.empty() ? "um" : unit;
  };
  for (int axis = 0; axis < 3; ++axis) {
    stack.spacing[axis] = parseReal(valueOf(concat("PhysicalSize", "XYZ"[axis]))).value_or(0);
    if (stack.spacing[axis] != 0) setUnit(axis, unitOf(axis), unitOf(0), stack);
  }
}

/// tifffile gives NumPy's shape, which ends with that of a page, and perhaps a letter for each axis.
void readShape(std::string_view text, const Dimensions& pageSize, bool mayHaveComponents, TiffStack& stack) {
  std::string numbers(between(text, "\"shape\": [", "]"));
  std::ranges::replace(numbers, ',', ' ');
  const std::vector<std::string> shape = wordsOf(numbers);
  std::string letters(between(text, R"("axes": ")", "\""));
  if (letters.size() != shape.size()) letters.assign(shape.size(), 'Q');
  double inPage = 1;
  bool hasSlices = letters.find('Z') != std::string::npos;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const std::int64_t length = countIn(shape[axis]);
    const char letter = letters[axis];
    if (inPage < static_cast<double>(pageSize[0]) * static_cast<double>(pageSize[1] * pageSize[2])) {
      inPage *= static_cast<double>(length);
    } else if (letter == 'C' && length <= maxComponents && std::exchange(mayHaveComponents, false)) {
      stack.axes.push_back({COMPONENT, length});
    } else if (length > 1) {
      const bool isSlices = axis == letters.find('Z') || (letter != 'T' && !std::exchange(hasSlices, true));
      stack.axes.push_back({isSlices ? Z : FRAME, length});
    }
  }
  stack.mayLackDirectories = text.find("\"truncated\": true") != std::string_view::npos;
}

}  // namespace

TiffStack::TiffStack(std::string_view description, const Dimensions& pageSize, bool wantsComponents) {
  const bool mayHaveComponents = wantsComponents && pageSize[2] == 1;
  if (description.starts_with("ImageJ=") || description.starts_with("SCIFIO=")) {
    readImageJ(description, mayHaveComponents, *this);
  } else if (description.find("openmicroscopy.org") != std::string_view::npos) {
    readOme(description, pageSize[2], mayHaveComponents, *this);
  } else if (description.starts_with('{')) {
    readShape(description, pageSize, mayHaveComponents, *this);
  }
}

std::int64_t TiffStack::pageCount() const { return static_cast<std::int64_t>(StoredArray{{}, axes}.byteCount()); }

}  // namespace inventor_cuda
