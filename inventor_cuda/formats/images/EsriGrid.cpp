#include "inventor_cuda/formats/images/EsriGrid.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "interop/Text.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

namespace inventor_cuda {
namespace {

using Keys = std::map<std::string, double>;

double valueOf(const Keys& keys, const std::string& key) {
  if (!keys.contains(key)) throw Error("its header lacks " + key);
  return keys.at(key);
}

double numberOf(std::string_view word, const Input& file) {
  const std::optional<double> number = parseReal(word);
  if (!number) throw Error(concat("line ", file.linesTaken(), " holds ", inQuotes(word), ", which is no number"));
  return *number;
}

Layout layoutOf(const Keys& keys, std::size_t cellCount) {
  const double columns = valueOf(keys, "ncols");
  const double rows = valueOf(keys, "nrows");
  const auto found = static_cast<double>(cellCount);
  const bool areCounts = columns >= 1 && rows >= 1 && columns == std::floor(columns) && rows == std::floor(rows);
  if (!areCounts || columns * rows != found) {
    throw Error(concat(found < columns * rows ? "the file is truncated: " : "", "its header promises ",
                       exactText(columns), " x ", exactText(rows), " cells, and it has ", cellCount));
  }
  Layout layout{ElementType::DOUBLE, {static_cast<std::int64_t>(columns), static_cast<std::int64_t>(rows), 1}};
  for (int axis = 0; axis < 2; ++axis) {
    const std::string name(1, "xy"[axis]);
    const double step = valueOf(keys, keys.contains('d' + name) ? 'd' + name : "cellsize");
    const double lowest = keys.contains(name + "llcenter") ? valueOf(keys, name + "llcenter")
                                                           : valueOf(keys, name + "llcorner") + step / 2;
    layout.matrix[axis][axis] = axis == 0 ? step : -step;
    layout.matrix[axis][3] = axis == 0 ? lowest : lowest + (rows - 1) * step;
  }
  if (!isUsable(layout.matrix)) throw Error("its cell size is 0, or its place is not finite");
  return layout;
}

}  // namespace

bool startsAsEsriGrid(std::string_view start) {
  start = withoutByteOrderMark(start);
  const std::string key = lowerCase(takeWord(start));
  return (key == "ncols" || key == "nrows") && parseReal(takeWord(start));
}

HostArray readEsriGrid(Reading& reading) {
  const std::shared_ptr<Input> file = asUtf8(reading.input);
  Keys keys;
  std::vector<double> cells;
  while (std::optional<std::string_view> line = file->takeLine()) {
    std::string_view word = takeWord(*line);
    if (cells.empty() && !word.empty() && !parseReal(word)) {
      keys[lowerCase(word)] = numberOf(takeWord(*line), *file);
      continue;
    }
    for (; !word.empty(); word = takeWord(*line)) cells.push_back(numberOf(word, *file));
  }
  HostArray grid(layoutOf(keys, cells.size()));
  if (keys.contains("nodata_value")) {
    // The least float is the usual mark, and is written with more digits in one place than in another.
    const double mark = keys.at("nodata_value");
    const double room = std::abs(mark) > 1e30 && std::isfinite(mark) ? 1e-5 * std::abs(mark) : 0;
    std::ranges::replace_if(
        cells, [&](double cell) { return cell == mark || std::abs(cell - mark) <= room; }, std::nan(""));
  }
  std::ranges::copy(cells, static_cast<double*>(grid.memory.data()));
  return grid;
}

}  // namespace inventor_cuda
