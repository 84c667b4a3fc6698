#include "inventor_cuda/formats/images/TiffStack.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "inventor_cuda/formats/images/Ome.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace {

using enum StoredAxis::Role;
using Json = nlohmann::json;
using Keys = std::map<std::string, std::string>;

Keys keysIn(const std::string& text) {
  Keys keys;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) continue;
    // ImageJ escapes what is not ASCII as JSON does.
    const Json value = Json::parse(fmt::format("\"{}\"", trimmed(line.substr(equals + 1))), nullptr, false);
    if (value.is_string()) keys[line.substr(0, equals)] = value.get<std::string>();
  }
  return keys;
}

/// `kind` is a function number of ImageJ's CurveFitter. The result is empty for an unknown number.
std::function<double(double)> curveOf(int kind, const std::array<double, 5>& c) {
  switch (kind) {
    case 0:
    case 1:
    case 2:
    case 3: return [c](double x) { return c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * c[4]))); };
    case 4: return [c](double x) { return c[0] * std::exp(c[1] * x); };
    case 5: return [c](double x) { return c[0] * std::pow(x, c[1]); };
    case 6: return [c](double x) { return c[0] * std::log(c[1] * x); };
    case 7: return [c](double x) { return c[3] + (c[0] - c[3]) / (1 + std::pow(x / c[2], c[1])); };
    case 11: return [c](double x) { return c[0] * std::exp(-c[1] * x) + c[2]; };
    case 21: return [](double x) { return std::log10(255 / std::max(x, 0.5)); };
    default: return {};
  }
}

void readCalibration(Keys& keys, TiffStack& stack, FileFacts& facts) {
  constexpr int noFunction = 20;
  const int kind = parseExactly<int>(keys["cf"]).value_or(noFunction);
  std::array<double, 5> c{};
  for (std::size_t index = 0; index < c.size(); ++index)
    c[index] = parseReal(keys[fmt::format("c{}", index)]).value_or(0);
  if (kind == noFunction || (kind == 0 && c[0] == 0 && (c[1] == 1 || c[1] == 0))) return;
  stack.calibration = curveOf(kind, c);
  if (stack.calibration && keys["vunit"] != "Gray Value") stack.valueUnit = keys["vunit"];
  stack.isSigned = kind == 0 && c[0] == -32768 && c[1] == 1;
  if (!stack.calibration)
    facts.notices.push_back(
        fmt::format("ImageJ's calibration function {} is not known, so these are the stored numbers", kind));
}

/// The brightest colour of each channel's lookup table. The lists have a header that gives the kind and count of each.
std::vector<Color> channelColorsOf(const TiffFile& tiff) {
  const auto lengths = tiff.foreignTag<std::uint32_t>(IMAGEJ_LENGTHS, TIFF_LONG);
  const auto bytes = tiff.foreignTag<char>(IMAGEJ_METADATA, TIFF_BYTE);
  std::string_view rest(bytes.data(), bytes.size());
  if (lengths.empty() || lengths[0] > rest.size()) return {};
  const HeaderBytes header{rest.substr(0, lengths[0]), rest.starts_with("IJIJ")};
  rest.remove_prefix(lengths[0]);

  std::vector<Color> colors;
  std::size_t item = 1;
  for (std::size_t at = 4; at + 8 <= header.bytes.size(); at += 8) {
    const bool areTables = header.bytes.substr(at, 4) == (header.isBigEndian ? "luts" : "stul");
    for (auto left = header.at<std::uint32_t>(at + 4);
         left > 0 && item < lengths.size() && lengths[item] <= rest.size(); --left) {
      const auto level = [&](std::size_t index) { return static_cast<std::uint8_t>(rest[index]); };
      if (areTables && lengths[item] == 768) colors.push_back({level(255), level(511), level(767)});
      rest.remove_prefix(lengths[item++]);
    }
  }
  return colors;
}

void readImageJ(Keys keys, TiffStack& stack, FileFacts& facts) {
  const auto countOf = [&](const char* key) {
    return std::max<std::int64_t>(parseExactly<std::int64_t>(keys[key]).value_or(1), 1);
  };
  stack.axes = {
      stack.channelAxis(countOf("channels"), countOf("slices")), {Z, countOf("slices")}, {FRAME, countOf("frames")}};
  if (countOf("images") != stack.pageCount()) stack.axes = {{Z, countOf("images")}};
  const double spacing = parseReal(keys["spacing"]).value_or(0);
  // ImageJ leaves a spacing of one unit out.
  stack.spacing[2] = spacing == 0 && !keys["unit"].empty() ? 1 : spacing;
  stack.units = {keys["unit"], keys["yunit"], keys["zunit"]};
  readCalibration(keys, stack, facts);
  stack.mayLackDirectories = stack.isFromImageJ = true;
}

/// The description's fields are separated by bars. MPP is micrometres per pixel.
void readAperio(std::string text, TiffStack& stack) {
  std::ranges::replace(text, '|', '\n');
  const double spacing = parseReal(keysIn(text)["MPP "]).value_or(0);
  stack.spacing = {spacing, spacing, 0};
  if (spacing != 0) stack.units[0] = "um";
}

/// tifffile gives NumPy's shape, which ends with that of a page, and perhaps a letter for each axis.
void readShape(const std::string& text, const Dimensions& pageSize, TiffStack& stack) try {
  const Json json = Json::parse(text);
  const std::vector<std::int64_t> shape = json.at("shape");
  std::string letters = json.value("axes", "");
  if (letters.size() != shape.size()) letters.assign(shape.size(), 'Q');
  stack.mayLackDirectories = json.value("truncated", false);

  double inPage = 1;
  bool hasSlices = letters.find('Z') != std::string::npos;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const std::int64_t length = std::max<std::int64_t>(shape[axis], 1);
    const char letter = letters[axis];
    if (inPage < static_cast<double>(pageSize[0]) * static_cast<double>(pageSize[1] * pageSize[2])) {
      inPage *= static_cast<double>(length);
    } else if (letter == 'C' && length <= maxComponents && std::exchange(stack.mayHaveComponents, false)) {
      stack.axes.push_back({COMPONENT, length, true});
    } else if (length > 1) {
      const bool isSlices = axis == letters.find('Z') || (letter != 'T' && !std::exchange(hasSlices, true));
      stack.axes.push_back({isSlices ? Z : FRAME, length, letter == 'C'});
    }
  }
} catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch): other programs write JSON of their own there.
}

}  // namespace

TiffStack::TiffStack(const TiffFile& tiff, const Dimensions& pageSize, std::int64_t directoryCount, Reading& reading)
    : mayHaveComponents(reading.options.components != 1 && pageSize[2] == 1) {
  const std::string text = toUtf8(tiff.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION, ""));
  if (text.starts_with("ImageJ=") || text.starts_with("SCIFIO=")) {
    readImageJ(keysIn(text), *this, reading.facts);
    colors = channelColorsOf(tiff);
  } else if (text.starts_with(aperioSignature)) {
    readAperio(text, *this);
  } else if (text.starts_with('{')) {
    readShape(text, pageSize, *this);
  } else {
    readOme(text, pageSize[2], directoryCount, *this, reading);
  }
}

std::int64_t TiffStack::pageCount() const { return static_cast<std::int64_t>(StoredArray{{}, axes}.byteCount()); }

StoredAxis TiffStack::channelAxis(std::int64_t channels, std::int64_t slices) const {
  return {channels <= maxComponents && mayHaveComponents ? COMPONENT
          : slices > 1 || channels == 1                  ? FRAME
                                                         : Z,
          channels, true};
}

namespace {

/// Whether both sides are scaled by the same factor, up to rounding. The reduced flag is not enough, since a photo of a
/// slide's label has it too.
bool isSmallerCopy(const TiffPage& page, const TiffPage& full) {
  const auto shareOf = [](std::int64_t part, std::int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  return page.samplesPerPixel == full.samplesPerPixel && page.bits == full.bits && page.type == full.type &&
         page.width <= full.width && page.height <= full.height &&
         page.width + page.height < full.width + full.height &&
         std::abs(shareOf(page.width, full.width) - shareOf(page.height, full.height)) <=
             shareOf(1, full.width) + shareOf(1, full.height);
}

/// For each level's size, the largest first, its index in TiffPage::reduced.
using TiffLevels = std::map<Dimensions, std::size_t, std::greater<>>;

TiffLevels findTiffLevels(const FileInput& file, const std::vector<TiffPage>& pages, std::int64_t depth,
                          FileFacts& facts) {
  constexpr std::size_t mostLevels = 64;
  std::size_t count = mostLevels;
  for (const TiffPage& page : pages) count = std::min(count, page.reduced.size());
  TiffLevels levels;
  for (std::size_t index = 0; index < count; ++index) {
    try {
      TiffFile tiff(file);
      tiff.goToPage(pages[0].reduced[index]);
      if ((tiff.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE, 0) & FILETYPE_MASK) != 0) continue;
      if (const TiffPage page(tiff, file.size()); isSmallerCopy(page, pages[0]))
        levels.emplace(Dimensions{page.width, page.height, depth}, index);
    } catch (const Error& error) {
      // The full image may well be sound.
      const std::string notice = fmt::format("a smaller copy of its image was left out: {}", error.what());
      if (std::ranges::count(facts.notices, notice) == 0) facts.notices.push_back(notice);
    }
  }
  return levels;
}

}  // namespace

Dimensions pageSizeOf(const TiffFile& tiff) {
  return {tiff.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0), tiff.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0),
          tiff.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1)};
}

void chooseTiffLevel(Reading& reading, const FileInput& file, std::vector<TiffPage>& pages, StoredArray& stored) {
  const Dimensions full = stored.layout().dimensions;
  const TiffLevels levels = findTiffLevels(file, pages, full[2], reading.facts);
  std::vector sizes{full};
  for (const auto& [size, index] : levels) sizes.push_back(size);
  const std::int64_t level = reading.chooseLevel(sizes);
  if (level == 0) return;

  const Dimensions size = sizes[level];
  TiffFile tiff(file);
  for (TiffPage& page : pages) {
    tiff.goToPage(page.reduced[levels.at(size)]);
    page = TiffPage(tiff, file.size());
    if (page.summary() != pages[0].summary()) {
      throw Error(fmt::format("the pages of its level {} differ: the first is {}, and another is {}", level,
                              pages[0].summary(), page.summary()));
    }
  }
  for (StoredAxis& axis : stored.axes) {
    if (axis.role > StoredAxis::Y) continue;
    // The outer edges of the outer pixels stay where they are.
    const double factor = static_cast<double>(axis.length) / static_cast<double>(size[axis.role]);
    for (auto& row : stored.matrix) {
      row[3] += row[axis.role] * (factor - 1) / 2;
      row[axis.role] *= factor;
    }
    axis.length = size[axis.role];
  }
  stored.description.world.isGiven = true;
}

}  // namespace inventor_cuda
