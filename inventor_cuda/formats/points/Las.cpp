#include "inventor_cuda/formats/points/Las.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "algorithms/core/Elements.h"
#include "inventor_cuda/formats/images/GeoTiff.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/ChildProcess.h"
#include "inventor_cuda/formats/io/Parallel.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/points/Meshes.h"
#include "inventor_cuda/formats/samples/Projection.h"
#include "inventor_cuda/formats/samples/Quantities.h"

namespace inventor_cuda {
namespace las {
namespace {

/// Offsets in the header.
enum Field {
  ENCODING = 6,
  MAJOR_VERSION = 24,
  MINOR_VERSION = 25,
  HEADER_BYTES = 94,
  FIRST_POINT = 96,
  RECORD_COUNT = 100,
  POINT_FORMAT = 104,
  POINT_BYTES = 105,
  OLD_COUNT = 107,
  SCALES = 131,
  FIRST_LONG_RECORD = 235,
  LONG_RECORD_COUNT = 243,
  COUNT = 247,
};

/// The smallest size in bytes of a point in each format.
constexpr std::array pointBytes{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
/// The program read-laz returns all points in this format.
constexpr int widestFormat = 8;

/// One attribute of a point record.
struct Column {
  const char* name;
  ElementType type;
  int offset;  ///< Negative if the format lacks the attribute.
  int components = 1;
  int shift = 0;
  int mask = -1;
};

std::vector<Column> columnsOf(int format) {
  using enum ElementType;
  const bool isOld = format < 6;
  constexpr std::array colors{-1, -1, 20, 28, -1, 28, -1, 30, 30, -1, 30};
  std::vector<Column> columns{{"vertices", INT32, 0, 3},
                              {"colors", UINT16, colors.at(format), 3},
                              {"intensity", UINT16, 12},
                              {"classification", UINT8, isOld ? 15 : 16, 1, 0, isOld ? 31 : 255},
                              {"returnNumber", UINT8, 14, 1, 0, isOld ? 7 : 15},
                              {"numberOfReturns", UINT8, 14, 1, isOld ? 3 : 4, isOld ? 7 : 15},
                              {"pointSource", UINT16, isOld ? 18 : 20},
                              {"gpsTime", DOUBLE,
                               format == 0 || format == 2 ? -1
                               : isOld                    ? 20
                                                          : 22},
                              {"infrared", UINT16, format == 8 || format == 10 ? 36 : -1}};
  std::erase_if(columns, [](const Column& column) { return column.offset < 0; });
  return columns;
}

std::string bytesAt(const FileInput& file, std::size_t offset, std::size_t count) {
  if (offset > file.size() || count > file.size() - offset)
    throw Error("the file is truncated, or its header is damaged");
  std::string bytes(count, '\0');
  if (file.readAt(offset, bytes.data(), count) != count) throw Error("the file has shrunk while it was read");
  return bytes;
}

template <class Number>
std::vector<Number> numbersIn(const std::string& bytes) {
  std::vector<Number> numbers(bytes.size() / sizeof(Number));
  bytes.copy(reinterpret_cast<char*>(numbers.data()), numbers.size() * sizeof(Number));
  return numbers;
}

/// What the records of variable length say of the projection.
struct ProjectionRecords {
  void search(const FileInput& file, std::size_t offset, std::uint32_t count, bool areLong) {
    for (; count > 0; --count) {
      const std::string start = bytesAt(file, offset, areLong ? 60 : 54);
      const HeaderBytes record{start};
      const std::size_t length = areLong ? record.at<std::uint64_t>(20) : record.at<std::uint16_t>(20);
      offset += start.size();
      if (length > file.size()) throw Error("the file is truncated, or its header is damaged");
      const int number = holdsAt(start, 2, "LASF_Projection") ? record.at<std::uint16_t>(18) : 0;
      constexpr int wktNumber = 2112;
      if (number == wktNumber) wkt = bytesAt(file, offset, length);
      if (number == GEO_KEYS) keys.directory = numbersIn<std::uint16_t>(bytesAt(file, offset, length));
      if (number == GEO_DOUBLES) keys.doubles = numbersIn<double>(bytesAt(file, offset, length));
      if (number == GEO_TEXTS) keys.texts = bytesAt(file, offset, length);
      offset += length;
    }
  }

  GeoKeys keys;
  std::string wkt;
};

World worldOf(const FileInput& file, const HeaderBytes& header, bool isVersion4) {
  ProjectionRecords records;
  records.search(file, header.at<std::uint16_t>(HEADER_BYTES), header.at<std::uint32_t>(RECORD_COUNT), false);
  if (isVersion4)
    records.search(file, header.at<std::uint64_t>(FIRST_LONG_RECORD), header.at<std::uint32_t>(LONG_RECORD_COUNT),
                   true);
  const auto& [keys, wkt] = records;
  const bool prefersWkt = (header.at<std::uint16_t>(ENCODING) & 16) != 0 || keys.directory.empty();
  World world = prefersWkt && !wkt.empty() ? worldOfWkt(wkt) : keys.directory.empty() ? World() : keys.world();
  world.isGiven = false;
  return world;
}

struct Points {
  /// Calls `visit(records, first, count)` on all cores.
  template <class Visit>
  void forEachRun(std::int64_t first, std::int64_t end, const Visit& visit) {
    // LAZ usually compresses chunks of this many points independently.
    constexpr std::size_t perChunk = 50'000;
    const std::int64_t perTask =
        isCompressed ? childMemoryBytes / pointBytes[widestFormat] / perChunk * perChunk : (4 << 20) / stride;
    const std::int64_t tasks = end > first ? (end - 1) / perTask - first / perTask + 1 : 0;
    const auto run = [&](ChildProcess* child, std::int64_t task) {
      const std::int64_t start = std::max((first / perTask + task) * perTask, first);
      const std::int64_t length = std::min((first / perTask + task + 1) * perTask, end) - start;
      if (child) child->ask(ChildMessage::of(start, length));
      visit(child ? child->memory() : bytesAt(*file, offset + start * stride, length * stride).data(), start, length);
    };
    if (!isCompressed) return forEachTask(tasks, [&](std::int64_t task) { run(nullptr, task); });
    children.forEach(tasks, tasks, [&](ChildProcess& child, std::int64_t task) { run(&child, task); });
  }

  std::shared_ptr<FileInput> file;
  std::size_t offset;
  std::int64_t stride;
  bool isCompressed;
  ChildPool children{"read-laz", file};
};

template <class Stored, class Number>
void copyColumn(const Column& column, const char* records, std::int64_t stride, std::span<Number> numbers,
                const std::array<double, 6>& scaling) {
  for (auto number = numbers.begin(); number != numbers.end(); records += stride) {
    for (int part = 0; part < column.components; ++part) {
      Stored stored{};
      std::memcpy(&stored, records + column.offset + part * sizeof(stored), sizeof(stored));
      if constexpr (sizeof(Stored) == 1) stored = stored >> column.shift & column.mask;
      *number++ = std::is_same_v<Stored, Number> ? stored : stored * scaling[part] + scaling[3 + part];
    }
  }
}

Source sourceOf(const std::shared_ptr<Points>& points, std::int64_t count, const Column& column,
                const std::array<double, 6>& scaling, Progress& progress) {
  const Layout layout{
      column.type == ElementType::INT32 ? ElementType::DOUBLE : column.type, {count, 1, 1}, column.components};
  // Read the last point, since only that proves that a LAZ file is complete.
  const auto prepare = [=, &progress, isDone = std::make_shared<bool>()] {
    if (*isDone) return true;
    points->forEachRun(std::max<std::int64_t>(count - 1, 0), count, [](auto&&...) {});
    progress.expect(count);
    return *isDone = true;
  };
  return {layout, prepare, [=, &progress](const Box& box, void* destination) {
            points->forEachRun(
                box.origin[0], box.end(0), [&](const char* records, std::int64_t first, std::int64_t length) {
                  algorithms::visitRealType(column.type, [&](auto tag) {
                    using Stored = typename decltype(tag)::Type;
                    using Number = std::conditional_t<std::is_same_v<Stored, std::int32_t>, double, Stored>;
                    const std::span numbers(
                        static_cast<Number*>(destination) + (first - box.origin[0]) * column.components,
                        length * column.components);
                    copyColumn<Stored>(column, records, points->stride, numbers, scaling);
                  });
                  progress.advance(length);
                });
          }};
}

/// The scales of x, y and z, and then their offsets.
std::array<double, 6> scalingOf(const HeaderBytes& header) {
  std::array<double, 6> scaling{};
  for (std::size_t index = 0; index < scaling.size(); ++index) {
    scaling[index] = header.at<double>(SCALES + 8 * index);
    if (index < 3 ? !std::isnormal(scaling[index]) : !std::isfinite(scaling[index]))
      throw Error("its header gives no usable scale or offset for the coordinates");
  }

  return scaling;
}

/// Many files have colour fields that hold only zeros.
bool areInUse(const Source& colors) {
  const std::int64_t count = colors.layout.sampleCount();
  const std::int64_t length = std::min<std::int64_t>(count, 1000);
  constexpr int probes = 32;
  const HostArray some(colors.layout.sized({length, 1, 1}));
  for (int probe = 0; probe <= probes; ++probe) {
    colors.read({{(count - length) * probe / probes, 0, 0}, {length, 1, 1}}, some.bytes());
    if (std::string_view(some.bytes(), some.layout.byteCount()).find_first_not_of('\0') != std::string::npos)
      return true;
  }
  return false;
}

/// For the ASPRS's classes: none, ground, three heights of plants, buildings, noise, water and so on.
std::vector<Color> colorsOfClasses() {
  std::vector<Color> colors{{200, 200, 200}, {170, 170, 170}, {190, 140, 85},  {170, 225, 110},
                            {90, 195, 80},   {40, 150, 70},   {235, 95, 70},   {255, 80, 220},
                            {240, 220, 90},  {80, 150, 255},  {150, 110, 200}, {120, 120, 135}};
  constexpr std::array<Color, 5> others{
      {{255, 180, 60}, {90, 220, 220}, {250, 240, 130}, {240, 150, 190}, {160, 170, 255}}};
  while (colors.size() < 256) colors.push_back(others[colors.size() % others.size()]);
  return colors;
}

}  // namespace
}  // namespace las

Source openLas(Reading& reading) {
  using namespace las;
  const std::shared_ptr<FileInput> file = asFile(reading.input, reading.progress);
  const std::string start(file->peek(375));
  const HeaderBytes header{start};
  if (!startsAsLas(start)) throw Error("it does not start with LASF, as a point cloud does; well logs are not read");
  const int major = header.at<std::uint8_t>(MAJOR_VERSION);
  const int minor = header.at<std::uint8_t>(MINOR_VERSION);
  if (major != 1 || minor > 4) throw Error(fmt::format("LAS {}.{} is not supported; 1.0 to 1.4 are", major, minor));
  const int format = header.at<std::uint8_t>(POINT_FORMAT) & 63;
  if (format >= std::ssize(pointBytes)) throw Error(fmt::format("LAS's point format {} is not supported", format));
  const std::int64_t stride = header.at<std::uint16_t>(POINT_BYTES);
  if (stride < pointBytes.at(format))
    throw Error(fmt::format("its points have {} bytes, too few for their format {}", stride, format));
  const bool isCompressed = header.at<std::uint8_t>(POINT_FORMAT) > 63;
  const auto points = std::make_shared<Points>(file, header.at<std::uint32_t>(FIRST_POINT),
                                               isCompressed ? pointBytes[widestFormat] : stride, isCompressed);
  const std::uint64_t count = minor == 4 && header.at<std::uint64_t>(COUNT) > 0 ? header.at<std::uint64_t>(COUNT)
                                                                                : header.at<std::uint32_t>(OLD_COUNT);
  const std::size_t bytes = file->size() - std::min(points->offset, file->size());
  // No real survey compresses to more than 1000 points for each byte.
  if (const std::size_t room = isCompressed ? 1000 * bytes : bytes / stride; count > room)
    throw Error(fmt::format("the file is truncated: it has room for {} of its {} points", room, count));
  // Later versions have records after the points.
  if (!isCompressed && minor < 3) reading.noteBytesLeft(bytes - count * stride);
  const std::array<double, 6> scaling = scalingOf(header);

  const auto sourceNamed = [&](const std::string& name, Progress& progress) {
    const std::vector<Column> columns = columnsOf(isCompressed ? widestFormat : format);
    return sourceOf(points, static_cast<std::int64_t>(count), *std::ranges::find(columns, name, &Column::name), scaling,
                    progress);
  };
  std::vector<std::string> names;
  for (const Column& column : columnsOf(format)) {
    const bool mayBeUnused = column.name == std::string_view("colors") && reading.options.array != "colors";
    if (Progress unseen; !mayBeUnused || areInUse(sourceNamed("colors", unseen))) names.emplace_back(column.name);
  }
  const std::string wanted = chooseMeshArray(reading, names);
  Source source = sourceNamed(wanted, reading.progress);
  if (wanted == "colors") return Source::of(asColors(source.readAll()));
  Description& said = source.layout.description;
  // The classes are not marked as labels, since class 0 is not background.
  if (wanted == "classification") said.palette = std::make_shared<const std::vector<Color>>(colorsOfClasses());
  if (wanted == "vertices")
    said = {.meaning = Meaning::VECTORS, .world = worldOf(*file, header, minor == 4), .names = {"x", "y", "z"}};
  return source;
}

}  // namespace inventor_cuda
