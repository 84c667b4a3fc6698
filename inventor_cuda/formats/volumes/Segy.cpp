// segyio is not used: it opens only uncompressed files, before version 1.9 knows neither the sample formats nor the
// long traces of revision 2, and gives wrong values for IBM floats that are not normalised.
#include "inventor_cuda/formats/volumes/Segy.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <nlohmann/json.hpp>
#include <numeric>
#include <utility>

#include "algorithms/core/Elements.h"
#include "interop/Boxes.h"
#include "interop/Text.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/FileInput.h"
#include "inventor_cuda/formats/io/Parallel.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

namespace inventor_cuda {
namespace segy {
namespace {

using enum StoredType::Kind;

/// The standard counts bytes from 1.
template <class Number>
Number fieldAt(const HeaderBytes& header, int byte) {
  return header.at<Number>(byte - 1);
}

std::optional<StoredType> typeOf(const HeaderBytes& header) {
  const bool isBig = header.isBigEndian;
  switch (fieldAt<std::int16_t>(header, FORMAT)) {
    case ibmFloatFormat:
    case 5: return StoredType{REAL, 4, isBig};
    case 2: return StoredType{SIGNED, 4, isBig};
    case 3: return StoredType{SIGNED, 2, isBig};
    case 6: return StoredType{REAL, 8, isBig};
    case 7: return StoredType{SIGNED, 3, isBig};
    case 8: return StoredType{SIGNED, 1, isBig};
    case 9: return StoredType{SIGNED, 8, isBig};
    case 10: return StoredType{UNSIGNED, 4, isBig};
    case 11: return StoredType{UNSIGNED, 2, isBig};
    case 12: return StoredType{UNSIGNED, 8, isBig};
    case 15: return StoredType{UNSIGNED, 3, isBig};
    case 16: return StoredType{UNSIGNED, 1, isBig};
    default: return std::nullopt;
  }
}

/// The format code is small, so its zero byte tells the byte order.
HeaderBytes fileHeaderIn(std::string_view start) { return {start, start[FORMAT] != 0 || start[FORMAT - 1] == 0}; }

struct Traces {
  std::size_t recordBytes() const { return headerBytes + samples * type.bytes; }

  StoredType type;
  std::size_t start = fileHeaderBytes;
  std::size_t headerBytes = traceHeaderBytes;
  std::int64_t samples = 0;
  std::int64_t count = 0;
  double interval = 0;  ///< In seconds.
};

std::string bytesAt(const FileInput& file, std::size_t offset, std::size_t count) {
  std::string bytes(count, '\0');
  if (file.readAt(offset, bytes.data(), count) != count)
    throw Error("the file is truncated: it ends before its first trace");
  return bytes;
}

bool isRevision2(const HeaderBytes& header) { return header.bytes[REVISION - 1] == 2; }

std::size_t firstTraceOf(const FileInput& file, const HeaderBytes& header, const StoredType& type) {
  if (const auto given = fieldAt<std::uint64_t>(header, FIRST_TRACE); isRevision2(header) && given >= fileHeaderBytes)
    return given;
  const int texts = fieldAt<std::int16_t>(header, EXTRA_TEXTS);
  const std::size_t afterTexts = fileHeaderBytes + textBytes * std::max(texts, 0);
  // In revision 0 that count's bytes were free for any use, so it is believed only if the file's size agrees.
  const std::size_t record = traceHeaderBytes + fieldAt<std::uint16_t>(header, SAMPLES) * type.bytes;
  const auto tracesFitFrom = [&](std::size_t start) {
    return start < file.size() && (file.size() - start) % record == 0;
  };
  const bool isRevision0 = fieldAt<std::uint16_t>(header, REVISION) == 0;
  if (isRevision0 && tracesFitFrom(fileHeaderBytes) && (texts == -1 || !tracesFitFrom(afterTexts)))
    return fileHeaderBytes;
  if (texts != -1) return afterTexts;
  for (std::size_t start = fileHeaderBytes;;) {
    std::string text = bytesAt(file, start, textBytes);
    start += text.size();
    // A stanza's name has no letter case. In EBCDIC one bit makes a letter a capital.
    if (lowerCase(text).find("endtext") != std::string::npos) return start;
    for (char& letter : text) letter |= 0x40;
    if (text.find("\xc5\xd5\xc4\xe3\xc5\xe7\xe3") != std::string::npos) return start;
  }
}

void setTiming(Traces& traces, const HeaderBytes& header, const HeaderBytes& trace, FileFacts& facts) {
  double microseconds = isRevision2(header) ? fieldAt<double>(header, EXACT_INTERVAL) : 0;
  if (!std::isnormal(microseconds) || microseconds < 0) microseconds = fieldAt<std::uint16_t>(header, INTERVAL);
  if (microseconds == 0) microseconds = fieldAt<std::uint16_t>(trace, TRACE_INTERVAL);
  if (microseconds == 0) facts.notices.emplace_back("it gives no sample interval, so 4 ms was assumed");
  traces.interval = (microseconds == 0 ? 4000 : microseconds) / 1e6;
}

Traces tracesOf(const FileInput& file, const HeaderBytes& header, FileFacts& facts) {
  const std::optional<StoredType> type = typeOf(header);
  if (!type)
    throw Error(fmt::format("the SEG-Y sample format {} is not supported", fieldAt<std::int16_t>(header, FORMAT)));
  Traces traces{*type, firstTraceOf(file, header, *type)};
  const std::string first = bytesAt(file, traces.start, traceHeaderBytes);
  const HeaderBytes trace{first, header.isBigEndian};
  std::size_t bytes = file.size() - traces.start;
  if (isRevision2(header)) {
    traces.samples = fieldAt<std::uint32_t>(header, LONG_SAMPLES);
    // Revision 2.1 has given half of this count's bytes to the survey's type.
    const bool isRevision21 = header.bytes[REVISION] > 0;
    traces.headerBytes *= 1 + std::size_t{isRevision21 ? fieldAt<std::uint16_t>(header, EXTRA_TRACE_HEADERS)
                                                       : fieldAt<std::uint32_t>(header, EXTRA_TRACE_HEADERS)};
    bytes -= std::min<std::size_t>(bytes, std::max(fieldAt<std::int32_t>(header, TRAILERS), 0) * textBytes);
  }
  // Prefer the file header's count. The trace headers often keep the count of a file that this one was cut from.
  if (traces.samples == 0) traces.samples = fieldAt<std::uint16_t>(header, SAMPLES);
  if (traces.samples == 0) traces.samples = fieldAt<std::uint16_t>(trace, TRACE_SAMPLES);
  if (traces.samples == 0) throw Error("its headers give no count of samples");
  traces.count = static_cast<std::int64_t>(bytes / traces.recordBytes());
  if (traces.count == 0 || bytes % traces.recordBytes() != 0) {
    throw Error(fmt::format(
        "the file is truncated, or its traces differ in length: after {} traces of {} samples, {} bytes are left",
        traces.count, traces.samples, bytes % traces.recordBytes()));
  }
  setTiming(traces, header, trace, facts);
  return traces;
}

/// What a trace's header says of where it lies.
struct Place {
  std::array<std::int64_t, 2> lines;  ///< The crossline and the inline, which are the world's y and z.
  double delay;
};

/// Calls `visit(first, count)` on all cores, for runs of about a mebibyte.
template <class Visit>
void forEachRun(const Traces& traces, const Visit& visit) {
  const auto perTask = static_cast<std::int64_t>(std::max<std::size_t>((1 << 20) / traces.recordBytes(), 1));
  forEachTask((traces.count + perTask - 1) / perTask,
              [&](std::int64_t task) { visit(task * perTask, std::min(perTask, traces.count - task * perTask)); });
}

std::vector<Place> placesOf(const FileInput& file, const Traces& traces, const ReadOptions& options) {
  std::vector<Place> places(traces.count);
  forEachRun(traces, [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t index = first; index < first + count; ++index) {
      const std::string bytes = bytesAt(file, traces.start + index * traces.recordBytes(), traceHeaderBytes);
      const HeaderBytes trace{bytes, traces.type.isBigEndian};
      places[index] = {
          {fieldAt<std::int32_t>(trace, options.crosslineByte), fieldAt<std::int32_t>(trace, options.inlineByte)},
          delayOf(trace)};
    }
  });
  return places;
}

/// The evenly spaced inline or crossline numbers, in the direction in which the file first steps through them.
struct LineNumbers {
  LineNumbers(const std::vector<Place>& places, int kind) {
    std::int64_t low = places[0].lines[kind];
    std::int64_t high = low;
    std::int64_t firstStep = 0;
    for (const Place& place : places) {
      const std::int64_t offset = place.lines[kind] - places[0].lines[kind];
      if (firstStep == 0) firstStep = offset;
      step = std::gcd(step, offset);
      low = std::min(low, place.lines[kind]);
      high = std::max(high, place.lines[kind]);
    }
    step = std::max<std::int64_t>(step, 1);
    count = (high - low) / step + 1;
    first = firstStep < 0 ? high : low;
    step = firstStep < 0 ? -step : step;
  }

  std::int64_t indexOf(std::int64_t number) const { return (number - first) / step; }

  std::int64_t first = 0;
  std::int64_t step = 0;
  std::int64_t count = 1;
};

/// Returns each trace's row in the array, and sets the layout to the grid. Empty if the traces lie on no grid.
std::vector<std::int64_t> placeOnGrid(const std::vector<Place>& places, Layout& layout) {
  std::array<std::int64_t, 2> changes{};
  for (std::size_t index = 1; index < places.size(); ++index) {
    for (int kind = 0; kind < 2; ++kind)
      changes[kind] += places[index].lines[kind] != places[index - 1].lines[kind] ? 1 : 0;
  }
  const int fast = changes[1] > changes[0] ? 1 : 0;
  const LineNumbers along(places, fast);
  const LineNumbers across(places, 1 - fast);
  // A survey's outline leaves gaps. A line that runs aslant through a survey is nearly all gaps.
  const auto count = static_cast<double>(places.size());
  const bool isAslant = across.count > 1 && count <= static_cast<double>(std::max(along.count, across.count));
  if (isAslant || static_cast<double>(along.count) * static_cast<double>(across.count) > 4 * count) return {};

  std::vector<std::int64_t> rows;
  std::vector<bool> isTaken(along.count * across.count);
  for (const Place& place : places) {
    rows.push_back(across.indexOf(place.lines[1 - fast]) * along.count + along.indexOf(place.lines[fast]));
    if (isTaken[rows.back()]) return {};
    isTaken[rows.back()] = true;
  }
  layout.dimensions[1] = along.count;
  layout.dimensions[2] = across.count;
  layout.matrix[1 + fast] = {0, static_cast<double>(along.step), 0, static_cast<double>(along.first)};
  layout.matrix[2 - fast] = {0, 0, static_cast<double>(across.step), static_cast<double>(across.first)};
  return rows;
}

/// Sets the layout, and gives the index in it of each trace's first sample.
std::vector<std::int64_t> arrange(const std::vector<Place>& places, const Traces& traces, Layout& layout,
                                  Reading& reading) {
  const auto [earliest, latest] = std::ranges::minmax(places, {}, &Place::delay);
  const double spread = std::round((latest.delay - earliest.delay) / traces.interval);
  if (spread > 16 * static_cast<double>(traces.samples) + 4096)
    throw Error(
        fmt::format("its traces start from {:g} to {:g} s, too far apart for one array", earliest.delay, latest.delay));
  layout.dimensions = {traces.samples + static_cast<std::int64_t>(spread), traces.count, 1};
  layout.matrix[0] = {traces.interval, 0, 0, earliest.delay};

  std::vector<std::int64_t> starts = placeOnGrid(places, layout);
  if (starts.empty()) {
    reading.facts.notices.push_back(
        fmt::format("its {} traces are read as a list, since the numbers at bytes {} and {} of their headers make no "
                    "regular grid; the fields inlineByte and crosslineByte name other bytes",
                    traces.count, reading.options.inlineByte, reading.options.crosslineByte));
    starts.resize(places.size());
    std::iota(starts.begin(), starts.end(), 0);
  }
  for (std::size_t index = 0; index < places.size(); ++index)
    starts[index] =
        starts[index] * layout.dimensions[0] + std::llround((places[index].delay - earliest.delay) / traces.interval);
  return starts;
}

/// A sign, a power of 16 in 7 bits with a bias of 64, and a fraction of 24 bits. A double holds each such number
/// exactly.
float fromIbmFloat(std::uint32_t word) {
  const std::uint64_t exponent = 1023 + 4 * (word >> 24 & 0x7f) - 4 * 64 - 24;
  const auto unit = std::bit_cast<double>(std::uint64_t{word >> 31} << 63 | exponent << 52);
  const double number = unit * (word & 0xffffff);
  // Such numbers mark missing samples, which reductions skip as NaN.
  if (std::abs(number) > std::numeric_limits<float>::max()) return std::numeric_limits<float>::quiet_NaN();
  return static_cast<float>(number);
}

void convertIbmFloats(HostArray& array, bool isBigEndian) {
  constexpr std::int64_t perTask = 1 << 18;
  const std::int64_t count = array.layout.elementCount();
  forEachTask((count + perTask - 1) / perTask, [&](std::int64_t task) {
    const std::span words(static_cast<std::uint32_t*>(array.memory.data()) + task * perTask,
                          std::min(perTask, count - task * perTask));
    for (std::uint32_t& word : words)
      word = std::bit_cast<std::uint32_t>(fromIbmFloat(isBigEndian ? __builtin_bswap32(word) : word));
  });
}

/// Where the traces lie in the file and in the array.
struct Survey {
  /// A missing trace is NaN. A trace that starts late or ends early is padded with zeros, so that it can still be
  /// filtered.
  void read(const Box& box, char* destination, FileFacts& facts) {
    std::vector<std::int64_t> wanted;
    forEachPart(box, {box.size[0], 1, 1}, [&](const Box& row) {
      wanted.push_back(traceOfRow[row.origin[2] * layout.dimensions[1] + row.origin[1]]);
    });
    const auto perTask = static_cast<std::int64_t>(std::max<std::size_t>((1 << 20) / traces.recordBytes(), 1));
    forEachTask((std::ssize(wanted) + perTask - 1) / perTask, [&](std::int64_t task) {
      const auto some =
          std::span(wanted).subspan(task * perTask, std::min(perTask, std::ssize(wanted) - task * perTask));
      FileFacts own;
      const HostArray list = readTraces(some, own);
      for (std::int64_t index = 0; index < std::ssize(some); ++index)
        place(list, index, some[index], box,
              destination + (task * perTask + index) * box.size[0] * layout.sampleBytes());
#pragma omp critical(inventorCudaSegyNotices)
      if (!own.notices.empty() && !std::exchange(hasRounded, true)) facts.notices.push_back(own.notices[0]);
    });
  }

  HostArray readTraces(std::span<const std::int64_t> numbers, FileFacts& facts) const {
    HostArray list({traces.type.widened().value_or(layout.type), {traces.samples, std::ssize(numbers), 1}});
    const std::size_t record = traces.recordBytes();
    const std::size_t sampleBytes = record - traces.headerBytes;
    for (std::size_t first = 0, end = 0; first < numbers.size(); first = end) {
      for (end = first + 1; numbers[first] >= 0 && end < numbers.size() && numbers[end] == numbers[end - 1] + 1;) ++end;
      const std::string records = numbers[first] < 0
                                      ? std::string(record, '\0')
                                      : bytesAt(*file, traces.start + numbers[first] * record, (end - first) * record);
      for (std::size_t index = first; index < end; ++index)
        records.copy(list.bytes() + index * sampleBytes, sampleBytes, (index - first) * record + traces.headerBytes);
    }
    isIbm ? convertIbmFloats(list, traces.type.isBigEndian) : decodeElements(list.view(), traces.type, facts);
    return list;
  }

  void place(const HostArray& list, std::int64_t index, std::int64_t trace, const Box& box, char* row) const {
    const std::int64_t first = trace < 0 ? 0 : box.origin[0] - starts[trace] % layout.dimensions[0];
    if (trace >= 0 && list.layout.type == layout.type && first >= 0 && first + box.size[0] <= traces.samples) {
      std::memcpy(row, list.bytes() + (index * traces.samples + first) * layout.sampleBytes(),
                  box.size[0] * layout.sampleBytes());
      return;
    }
    const algorithms::ElementReader reader(list.view());
    for (std::int64_t x = 0; x < box.size[0]; ++x) {
      const bool isInside = first + x >= 0 && first + x < traces.samples;
      algorithms::storeAs(layout.type, row, x,
                          trace < 0  ? std::nan("")
                          : isInside ? reader.as<double>(index * traces.samples + first + x)
                                     : 0);
    }
  }

  std::shared_ptr<FileInput> file;
  Traces traces;
  bool isIbm;
  Layout layout;
  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> traceOfRow;  ///< -1 where there is none.
  bool hasRounded = false;
};

std::shared_ptr<Survey> surveyOf(Reading& reading) {
  const std::shared_ptr<FileInput> file = asFile(reading.input, reading.progress);
  const std::string start(file->take(fileHeaderBytes));
  const HeaderBytes header = fileHeaderIn(start);
  const Traces traces = tracesOf(*file, header, reading.facts);

  const Layout list =
      StoredArray{traces.type, {{StoredAxis::X, traces.samples}, {StoredAxis::Y, traces.count}}}.layout();
  reading.progress.expect(traces.count * traceHeaderBytes);

  Layout layout = list;
  std::vector<std::int64_t> starts = arrange(placesOf(*file, traces, reading.options), traces, layout, reading);

  if (layout.dimensions[1] * layout.dimensions[2] > traces.count) layout = layout.asFloating();
  layout.description.world = {.axisUnits = {Unit::SECOND}, .isGiven = true};

  const bool isIbm = fieldAt<std::int16_t>(header, FORMAT) == ibmFloatFormat;
  std::vector<std::int64_t> traceOfRow(layout.dimensions[1] * layout.dimensions[2], -1);
  for (std::int64_t trace = 0; trace < traces.count; ++trace) traceOfRow[starts[trace] / layout.dimensions[0]] = trace;
  return std::make_shared<Survey>(file, traces, isIbm, layout, std::move(starts), std::move(traceOfRow));
}

}  // namespace

double delayOf(const HeaderBytes& trace) {
  // Before revision 1 the scalar's bytes were free for any use, so only the values that the standard lists count.
  const int scalar = fieldAt<std::int16_t>(trace, TIME_SCALAR);
  const int size = std::abs(scalar);
  const double factor = size == 10 || size == 100 || size == 1000 || size == 10000 ? size : 1;
  const double delay = fieldAt<std::int16_t>(trace, DELAY);
  return (scalar < 0 ? delay / factor : delay * factor) / 1e3;
}

std::optional<Headers> headersOf(const World& world) {
  if (world.traceSource.empty()) return std::nullopt;
  const nlohmann::json origin = nlohmann::json::parse(world.traceSource);
  struct Opened {
    ReadOptions options;
    Progress unseen;
    Reading reading{{}, options, unseen};
  };
  const auto opened = std::make_shared<Opened>();
  opened->options = {.inlineByte = origin.at("inline"), .crosslineByte = origin.at("crossline")};
  Reading& reading = opened->reading;
  const auto name = origin.at("segy").get<std::vector<char>>();
  reading.path = std::string(name.begin(), name.end());
  return withPrefix(fmt::format("its headers come from \"{}\": ", printable(reading.path.string())), [&] {
    reading.input = reading.open(reading.path);
    if (reading.openedFiles != origin.at("state").get<std::string>()) throw Error("it has changed since it was read");
    while (reading.input->peek(gzipSignature.size()) == gzipSignature) reading.input = gunzipped(reading.input);
    const std::shared_ptr<const Survey> survey = surveyOf(reading);
    const Traces& traces = survey->traces;
    return Headers{bytesAt(*survey->file, 0, traces.start),
                   traces.type.isBigEndian,
                   traces.headerBytes,
                   survey->layout,
                   reading.options.inlineByte,
                   reading.options.crosslineByte,
                   [opened, survey](std::int64_t row) {
                     const std::int64_t trace = survey->traceOfRow.at(row);
                     const Traces& all = survey->traces;
                     return trace < 0 ? ""
                                      : bytesAt(*survey->file, all.start + trace * all.recordBytes(), all.headerBytes);
                   }};
  });
}

}  // namespace segy

bool startsAsSegy(std::string_view start) {
  using namespace segy;
  if (start.size() < fileHeaderBytes) return false;
  const HeaderBytes header = fileHeaderIn(start);
  // Printable in ASCII or EBCDIC, or left empty. Data seldom keeps that up for a whole text header.
  const auto isText = [](unsigned char letter) {
    return letter >= ' ' || letter == 0 || letter == '\n' || letter == '\r';
  };
  return typeOf(header) && fieldAt<std::uint16_t>(header, SAMPLES) > 0 &&
         std::ranges::count_if(start.substr(0, textBytes), isText) > std::ptrdiff_t{textBytes} - 100;
}

Source openSegy(Reading& reading) {
  const std::shared_ptr<segy::Survey> survey = segy::surveyOf(reading);
  Layout layout = survey->layout;
  // A path need not be UTF-8, as JSON's strings must.
  const std::string path = std::filesystem::absolute(reading.path);
  layout.description.world.traceSource = nlohmann::json{
      {"segy", std::vector(path.begin(), path.end())},
      {"state", reading.openedFiles},
      {"inline", reading.options.inlineByte},
      {"crossline",
       reading.options.crosslineByte}}.dump();
  return {layout, [] { return true; },
          [survey, &reading](const Box& box, char* destination) { survey->read(box, destination, reading.facts); }};
}

}  // namespace inventor_cuda
