#include "inventor_cuda/formats/samples/Projection.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>

#include "interop/Error.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace {

/// KEYWORD[item, item, ...], where an item is a number, a quoted name, or another of these.
struct WktNode {
  explicit WktNode(std::string_view text) {
    const std::size_t open = std::min(text.find('['), text.size());
    keyword = lowerCase(trimmed(text.substr(0, open)));
    bool isQuoted = false;
    for (std::size_t at = open + 1, start = at, depth = 1; at < text.size() && depth > 0; ++at) {
      isQuoted ^= text[at] == '"';
      if (isQuoted) continue;
      depth += text[at] == '[' ? 1 : text[at] == ']' ? -1 : 0;
      if (depth > 1 || (depth == 1 && text[at] != ',')) continue;
      const std::string_view item = trimmed(text.substr(start, at - start));
      items.push_back(item.size() > 1 && item.starts_with('"') ? item.substr(1, item.size() - 2) : item);
      start = at + 1;
    }
  }

  std::string_view item(std::size_t index) const { return index < items.size() ? items[index] : ""; }
  /// The first child with one of these keywords, or an empty node.
  WktNode child(std::string_view keywords) const {
    for (const std::string_view one : items) {
      if (WktNode node(one); std::ranges::count(wordsOf(keywords), node.keyword) > 0 && !node.items.empty())
        return node;
    }
    return WktNode("");
  }

  std::string keyword;
  std::vector<std::string_view> items;
};

bool isInMeters(const WktNode& system) {
  const WktNode unit = system.child("unit lengthunit");
  return parseReal((unit.items.empty() ? system.child("axis").child("lengthunit") : unit).item(1)) == 1;
}

}  // namespace

std::string nameOfProjection(std::string_view name, std::string_view numbers) {
  return fmt::format("{} #{:x}", printable(toUtf8(name)),
                     crc32_z(0, reinterpret_cast<const Bytef*>(numbers.data()), numbers.size()));
}

World worldOfWkt(std::string_view text) {
  WktNode system(text);
  const bool isCompound = system.keyword.starts_with("comp");
  const bool hasOtherHeights = isCompound && !isInMeters(WktNode(system.item(2)));
  if (isCompound) system = WktNode(text = system.item(1));
  const bool isGeographic = system.keyword.starts_with("geog");
  if (!isGeographic && !system.keyword.starts_with("proj")) return {.space = std::string(World::anyMap)};

  World world;
  const WktNode code = system.child("authority id");
  const std::optional<int> number = lowerCase(code.item(0)) == "epsg" ? parseExactly<int>(code.item(1)) : std::nullopt;
  world.space = number ? fmt::format("EPSG:{}", *number) : nameOfProjection(system.item(0), text);
  if (isGeographic) {
    world.axisUnits = {Unit::DEGREE, Unit::DEGREE};
  } else if (isInMeters(system)) {
    world.setLengthUnit(Unit::METER);
  }
  if (hasOtherHeights) world.axisUnits[2] = Unit::NONE;
  return world;
}

}  // namespace inventor_cuda
