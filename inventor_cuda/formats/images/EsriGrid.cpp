#include "inventor_cuda/formats/images/EsriGrid.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "interop/Text.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

namespace inventor_cuda {
namespace {

/// In lower case, and without GRASS's colon.
using Keys = std::map<std::string, std::string>;

/// The usual words for no value, which a header need not name.
bool marksNoData(std::string_view word) { return word == "*" || lowerCase(word) == "null"; }

double valueOf(const Keys& keys, const std::string& key) {
  if (!keys.contains(key)) throw Error("its header lacks " + key);
  const std::optional<double> number = parseReal(keys.at(key));
  if (!number) throw Error(fmt::format("its header's {} is {}, which is no number", key, inQuotes(keys.at(key))));
  return *number;
}

Keys readHeader(Input& file) {
  Keys keys;
  while (!file.isAtEnd()) {
    std::string_view ahead = file.peek(256);
    const std::string word(takeWord(ahead));
    const auto mark = keys.find(keys.contains("null") ? "null" : "nodata_value");
    if (parseReal(word) || marksNoData(word) || (mark != keys.end() && word == mark->second)) break;
    std::string line(file.takeLine().value_or(""));
    if (const std::size_t colon = line.find(':'); colon != std::string::npos) line[colon] = ' ';
    const std::vector<std::string> words = wordsOf(line);
    if (words.size() == 1)
      throw Error(fmt::format("line {} holds {}, which is no number", file.linesTaken(), inQuotes(line)));
    if (!words.empty()) keys[lowerCase(words[0])] = words[1];
  }
  return keys;
}

Layout layoutOf(const Keys& keys) {
  const bool isGrass = keys.contains("north");
  const std::array counts{valueOf(keys, isGrass ? "cols" : "ncols"), valueOf(keys, isGrass ? "rows" : "nrows")};
  Layout layout{ElementType::DOUBLE, {1, 1, 1}};
  for (int axis = 0; axis < 2; ++axis) {
    const double count = counts[axis];
    const bool isCount = count >= 1 && count <= INT32_MAX && count == std::floor(count);
    if (!isCount)
      throw Error(fmt::format("its header promises {} x {} cells", exactText(counts[0]), exactText(counts[1])));
    layout.dimensions[axis] = static_cast<std::int64_t>(count);

    const std::string name(1, "xy"[axis]);
    const std::string corner = isGrass ? std::array{"west", "south"}[axis] : name + "llcorner";
    const double step = isGrass ? (valueOf(keys, std::array{"east", "north"}[axis]) - valueOf(keys, corner)) / count
                                : valueOf(keys, keys.contains('d' + name) ? 'd' + name : "cellsize");
    const double lowest =
        keys.contains(name + "llcenter") ? valueOf(keys, name + "llcenter") : valueOf(keys, corner) + step / 2;
    layout.matrix[axis][axis] = axis == 0 ? step : -step;
    layout.matrix[axis][3] = axis == 0 ? lowest : lowest + (count - 1) * step;
  }
  if (!isUsable(layout.matrix)) throw Error("its cell size is 0, or its place is not finite");
  layout.description.world = {.space = std::string(World::anyMap), .isGiven = true};
  return layout;
}

HostArray readCells(Input& file, const Keys& keys, const Layout& layout) {
  const std::string key = keys.contains("north") ? "null" : "nodata_value";
  const std::string markText = keys.contains(key) ? keys.at(key) : key == "null" ? "*" : "-9999";
  const double mark = parseReal(markText).value_or(std::nan(""));
  // The lowest float is the usual no-data value, and the header and the cells may round it differently.
  const double room = std::abs(mark) > 1e30 && std::isfinite(mark) ? 1e-5 * std::abs(mark) : 0;
  const double factor = keys.contains("multiplier") ? valueOf(keys, "multiplier") : 1;

  std::vector<double> cells;
  while (std::optional<std::string_view> line = file.takeLine()) {
    for (std::string_view word; !(word = takeWord(*line)).empty();) {
      const std::optional<double> cell = parseReal(word);
      if (!cell && word != markText && !marksNoData(word))
        throw Error(fmt::format("line {} holds {}, which is no number", file.linesTaken(), inQuotes(word)));
      cells.push_back(!cell || *cell == mark || std::abs(*cell - mark) <= room ? std::nan("") : *cell * factor);
    }
  }
  if (std::ssize(cells) != layout.sampleCount()) {
    throw Error(fmt::format("{}its header promises {} x {} cells, and it has {}",
                            std::ssize(cells) < layout.sampleCount() ? "the file is truncated: " : "",
                            layout.dimensions[0], layout.dimensions[1], cells.size()));
  }
  HostArray grid(layout);
  std::ranges::copy(cells, static_cast<double*>(grid.memory.data()));
  return grid;
}

}  // namespace

bool startsAsEsriGrid(std::string_view start) {
  const std::string text = lowerCase(withoutByteOrderMark(start.substr(0, 512)));
  std::string_view rest = text;
  const std::string_view key = takeWord(rest);
  if (key == "ncols" || key == "nrows") return parseReal(takeWord(rest)).has_value();
  const auto has = [&](const char* name) { return text.find(name) != std::string::npos; };
  return key.find(':') != std::string_view::npos && has("north:") && has("west:") && has("rows:") && has("cols:");
}

Source openEsriGrid(Reading& reading) {
  const std::shared_ptr<Input> file = asUtf8(reading.input);
  const Keys keys = readHeader(*file);
  const Layout layout = layoutOf(keys);
  return Source::decodedBy(layout, [=] { return readCells(*file, keys, layout); });
}

}  // namespace inventor_cuda
