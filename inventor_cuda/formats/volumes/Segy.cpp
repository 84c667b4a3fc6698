// segyio is not used: it opens only uncompressed files, before version 1.9 knows neither the sample formats nor the
// long traces of revision 2, and gives wrong values for IBM floats that are not normalised.
#include "inventor_cuda/formats/volumes/Segy.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <limits>

#include "interop/Text.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/FileInput.h"
#include "inventor_cuda/formats/io/Parallel.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

namespace inventor_cuda {
namespace {

using enum StoredType::Kind;

constexpr std::size_t textBytes = 3200;
constexpr std::size_t fileHeaderBytes = textBytes + 400;
constexpr std::size_t traceHeaderBytes = 240;
constexpr int ibmFloatFormat = 1;

enum FileField { INTERVAL = 3217, SAMPLES = 3221, FORMAT = 3225, REVISION = 3501, EXTRA_TEXTS = 3505 };
enum TraceField { DELAY = 109, TRACE_SAMPLES = 115, TRACE_INTERVAL = 117, TIME_SCALAR = 215 };

/// What revision 2 added.
enum LaterField {
  LONG_SAMPLES = 3269,
  EXACT_INTERVAL = 3273,
  EXTRA_TRACE_HEADERS = 3507,
  FIRST_TRACE = 3521,
  TRAILERS = 3529
};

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
  double delay = 0;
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
  constexpr std::string_view endTextInEbcdic = "\xc5\x95\x84\xe3\x85\xa7\xa3";
  for (std::size_t start = fileHeaderBytes;;) {
    const std::string text = bytesAt(file, start, textBytes);
    start += text.size();
    if (text.find("EndText") != std::string::npos || text.find(endTextInEbcdic) != std::string::npos) return start;
  }
}

double delayOf(const HeaderBytes& trace) {
  // Before revision 1 the scalar's bytes were free for any use, so only the values that the standard lists count.
  const int scalar = fieldAt<std::int16_t>(trace, TIME_SCALAR);
  const int size = std::abs(scalar);
  const double factor = size == 10 || size == 100 || size == 1000 || size == 10000 ? size : 1;
  const double delay = fieldAt<std::int16_t>(trace, DELAY);
  return (scalar < 0 ? delay / factor : delay * factor) / 1e3;
}

void setTiming(Traces& traces, const HeaderBytes& header, const HeaderBytes& trace, FileFacts& facts) {
  double microseconds = isRevision2(header) ? fieldAt<double>(header, EXACT_INTERVAL) : 0;
  if (!std::isnormal(microseconds) || microseconds < 0) microseconds = fieldAt<std::uint16_t>(header, INTERVAL);
  if (microseconds == 0) microseconds = fieldAt<std::uint16_t>(trace, TRACE_INTERVAL);
  if (microseconds == 0) facts.notices.emplace_back("it gives no sample interval, so 4 ms was assumed");
  traces.interval = (microseconds == 0 ? 4000 : microseconds) / 1e6;
  traces.delay = delayOf(trace);
}

Traces tracesOf(const FileInput& file, const HeaderBytes& header, FileFacts& facts) {
  const std::optional<StoredType> type = typeOf(header);
  if (!type)
    throw Error(concat("the SEG-Y sample format ", fieldAt<std::int16_t>(header, FORMAT), " is not supported"));
  Traces traces{*type, firstTraceOf(file, header, *type)};
  const std::string first = bytesAt(file, traces.start, traceHeaderBytes);
  const HeaderBytes trace{first, header.isBigEndian};
  std::size_t bytes = file.size() - traces.start;
  if (isRevision2(header)) {
    traces.samples = fieldAt<std::uint32_t>(header, LONG_SAMPLES);
    traces.headerBytes *= 1 + std::size_t{fieldAt<std::uint32_t>(header, EXTRA_TRACE_HEADERS)};
    bytes -= std::min<std::size_t>(bytes, std::max(fieldAt<std::int32_t>(header, TRAILERS), 0) * textBytes);
  }
  // The trace headers' count is often that of a file which this one was cut from.
  if (traces.samples == 0) traces.samples = fieldAt<std::uint16_t>(header, SAMPLES);
  if (traces.samples == 0) traces.samples = fieldAt<std::uint16_t>(trace, TRACE_SAMPLES);
  if (traces.samples == 0) throw Error("its headers give no count of samples");
  traces.count = static_cast<std::int64_t>(bytes / traces.recordBytes());
  if (traces.count == 0 || bytes % traces.recordBytes() != 0) {
    throw Error(concat("the file is truncated, or its traces differ in length: after ", traces.count, " traces of ",
                       traces.samples, " samples, ", bytes % traces.recordBytes(), " bytes are left"));
  }
  setTiming(traces, header, trace, facts);
  return traces;
}

/// The crossline and the inline, which are the world's y and z.
using Place = std::array<std::int64_t, 2>;

/// Returns whether the places step evenly along one kind of line and then the other, and if so makes them the layout.
bool placeOnGrid(const std::vector<Place>& places, Layout& layout) {
  const std::int64_t count = std::ssize(places);
  const int fast = count > 1 && places[1][0] == places[0][0] ? 1 : 0;
  const int slow = 1 - fast;
  std::int64_t length = 1;
  while (length < count && places[length][slow] == places[0][slow]) ++length;
  const std::int64_t fastStep = length > 1 ? places[1][fast] - places[0][fast] : 1;
  const std::int64_t slowStep = length < count ? places[length][slow] - places[0][slow] : 1;
  if (fastStep == 0 || count % length != 0) return false;
  for (std::int64_t index = 0; index < count; ++index) {
    if (places[index][fast] != places[0][fast] + index % length * fastStep ||
        places[index][slow] != places[0][slow] + index / length * slowStep)
      return false;
  }
  layout.dimensions[1] = length;
  layout.dimensions[2] = count / length;
  layout.matrix[1 + fast] = {0, static_cast<double>(fastStep), 0, static_cast<double>(places[0][fast])};
  layout.matrix[1 + slow] = {0, 0, static_cast<double>(slowStep), static_cast<double>(places[0][slow])};
  return true;
}

/// Copies the stored samples to the start of `array`, and returns where each trace lies.
std::vector<Place> readTraces(const FileInput& file, const Traces& traces, Reading& reading, HostArray& array) {
  const ReadOptions& options = reading.options;
  std::atomic<bool> delaysDiffer = false;
  std::vector<Place> places(traces.count);
  const std::size_t record = traces.recordBytes();
  const std::size_t sampleBytes = record - traces.headerBytes;
  const auto perTask = static_cast<std::int64_t>(std::max<std::size_t>((1 << 20) / record, 1));
  forEachTask((traces.count + perTask - 1) / perTask, [&](std::int64_t task) {
    const std::int64_t first = task * perTask;
    const std::int64_t count = std::min(perTask, traces.count - first);
    const std::string records = bytesAt(file, traces.start + first * record, count * record);
    for (std::int64_t index = 0; index < count; ++index) {
      const HeaderBytes trace{std::string_view(records).substr(index * record), traces.type.isBigEndian};
      places[first + index] = {fieldAt<std::int32_t>(trace, options.crosslineByte),
                               fieldAt<std::int32_t>(trace, options.inlineByte)};
      if (delayOf(trace) != traces.delay) delaysDiffer = true;
      trace.bytes.copy(array.bytes() + (first + index) * sampleBytes, sampleBytes, traces.headerBytes);
    }
  });
  if (delaysDiffer)
    reading.facts.notices.emplace_back("its traces start at different times, and all were given that of the first");
  return places;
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

}  // namespace

bool startsAsSegy(std::string_view start) {
  if (start.size() < fileHeaderBytes) return false;
  const HeaderBytes header = fileHeaderIn(start);
  // Printable in ASCII or EBCDIC, or left empty. Data seldom keeps that up for a whole text header.
  const auto isText = [](unsigned char letter) {
    return letter >= ' ' || letter == 0 || letter == '\n' || letter == '\r';
  };
  return typeOf(header) && fieldAt<std::uint16_t>(header, SAMPLES) > 0 &&
         std::ranges::count_if(start.substr(0, textBytes), isText) > std::ptrdiff_t{textBytes} - 100;
}

HostArray readSegy(Reading& reading) {
  const std::shared_ptr<FileInput> file = asFile(reading.input, reading.progress);
  const std::string start(file->take(fileHeaderBytes));
  const HeaderBytes header = fileHeaderIn(start);
  const Traces traces = tracesOf(*file, header, reading.facts);

  StoredArray stored{traces.type, {{StoredAxis::X, traces.samples}, {StoredAxis::Y, traces.count}}};
  stored.matrix[0] = {traces.interval, 0, 0, traces.delay};
  HostArray array(stored.layout());
  const std::vector<Place> places = readTraces(*file, traces, reading, array);
  if (fieldAt<std::int16_t>(header, FORMAT) == ibmFloatFormat) {
    convertIbmFloats(array, header.isBigEndian);
  } else {
    decodeElements(array, traces.type, reading.facts);
  }
  if (!placeOnGrid(places, array.layout)) {
    reading.facts.notices.push_back(
        concat("its ", traces.count, " traces are read as a list, since the numbers at bytes ",
               reading.options.inlineByte, " and ", reading.options.crosslineByte,
               " of their headers make no regular grid; the fields inlineByte and crosslineByte name other bytes"));
  }
  return array;
}

}  // namespace inventor_cuda
