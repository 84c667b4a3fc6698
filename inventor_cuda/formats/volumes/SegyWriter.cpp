#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "algorithms/core/Elements.h"
#include "inventor_cuda/formats/samples/Quantities.h"
#include "inventor_cuda/formats/volumes/Segy.h"

namespace inventor_cuda {
namespace segy {
namespace {

bool isWhole(double number) { return std::abs(number - std::round(number)) < 1e-4; }

/// Only for blanks, digits and capitals. EBCDIC has the capitals in three runs.
char toEbcdic(char letter) {
  return static_cast<char>(letter == ' '   ? 0x40
                           : letter <= '9' ? 0xf0 + letter - '0'
                           : letter <= 'I' ? 0xc1 + letter - 'A'
                           : letter <= 'R' ? 0xd1 + letter - 'J'
                                           : 0xe2 + letter - 'S');
}

/// Forty lines of eighty letters.
std::string textHeader() {
  std::string text;
  for (int line = 1; line <= 40; ++line) {
    text += fmt::format("C{}{} {}", line < 10 ? " " : "", line,
                        line == 1    ? "WRITTEN BY INVENTORCUDA"
                        : line == 2  ? "INLINE AT BYTE 189 AND CROSSLINE AT BYTE 193"
                        : line == 40 ? "END TEXTUAL HEADER"
                                     : "");
    text.resize(80 * static_cast<std::size_t>(line), ' ');
  }
  std::ranges::transform(text, text.begin(), toEbcdic);
  return text;
}

class TraceWriter {
 public:
  TraceWriter(OutputFile& file, const Layout& layout)
      : file_(&file),
        layout_(layout),
        source_(headersOf(layout.description.world).value_or(Headers{textHeader() + std::string(400, '\0')})),
        // Use only the sample formats that revision 1 has, which older programs can read.
        type_(layout.type == ElementType::INT8 || layout.type == ElementType::INT16 || layout.type == ElementType::INT32
                  ? layout.type
                  : ElementType::FLOAT) {
    const Matrix& m = layout.matrix;
    if (m[0][0] <= 0 || m[1][0] != 0 || m[2][0] != 0 || (layout.dimensions[1] > 1 && m[0][1] != 0) ||
        (layout.dimensions[2] > 1 && m[0][2] != 0))
      throw Error("SEG-Y needs traces that run along the array's x and the world's x, and this array is turned");
    // Depths stand where times would, with metres for milliseconds.
    const Unit unit = layout.description.world.axisUnits[0];
    const double toMilliseconds = unit == Unit::SECOND ? 1000 : metersIn(unit) > 0 ? metersIn(unit) : 1;
    microseconds_ = 1000 * toMilliseconds * m[0][0];
    delay_ = toMilliseconds * m[0][3];
    writeFileHeader();
  }

  void write(const ConstArrayView& samples) {
    const std::int64_t y = row_ % layout_.dimensions[1];
    const std::int64_t z = row_++ / layout_.dimensions[1];
    const auto lineAlong = [&](int axis) {
      const auto& row = layout_.matrix[axis];
      return row[1] * static_cast<double>(y) + row[2] * static_cast<double>(z) + row[3];
    };
    const HostArray trace = narrowed(samples, type_);
    std::string header = sourceHeaderAt(lineAlong(1), lineAlong(2));
    const auto isMissing = [](float sample) { return std::isnan(sample); };
    if (type_ == ElementType::FLOAT && header.empty() &&
        std::ranges::all_of(std::span(static_cast<const float*>(trace.memory.data()), layout_.dimensions[0]),
                            isMissing))
      return;
    ++written_;
    if (header.empty()) header = newHeader(lineAlong(1), lineAlong(2), y);
    set<std::uint16_t>(header, TRACE_SAMPLES, shortSamples());
    set<std::uint16_t>(header, TRACE_INTERVAL, shortInterval());
    if (std::abs(1000 * delayOf({header, source_.isBigEndian}) - delay_) > 1e-7 * microseconds_) setDelay(header);
    file_->write(header);
    const std::size_t size = sizeOf(type_);
    for (char* word = trace.bytes(); source_.isBigEndian && word < trace.bytes() + trace.layout.byteCount();
         word += size)
      std::reverse(word, word + size);
    file_->write(trace.bytes(), trace.layout.byteCount());
  }

  bool hasWritten() const { return written_ > 0; }

 private:
  template <class Number>
  void set(std::string& header, int byte, double value) const {
    auto word = std::bit_cast<std::array<char, sizeof(Number)>>(
        static_cast<Number>(std::is_integral_v<Number> ? std::round(value) : value));
    if (source_.isBigEndian) std::ranges::reverse(word);
    std::ranges::copy(word, &header[byte - 1]);
  }

  /// These are 0 where only revision 2 has room for the number.
  double shortSamples() const {
    return layout_.dimensions[0] <= UINT16_MAX ? static_cast<double>(layout_.dimensions[0]) : 0;
  }
  double shortInterval() const { return microseconds_ <= UINT16_MAX ? microseconds_ : 0; }

  void writeFileHeader() {
    std::string header = source_.ofFile;
    const bool needsRevision2 = shortSamples() == 0 || shortInterval() < 1 || !isWhole(microseconds_);
    if (layout_.dimensions[0] > INT32_MAX) throw Error("SEG-Y cannot hold traces of 2^31 samples");
    if (header[REVISION - 1] != 2) {
      // Revision 0 left these bytes free for any use.
      if (needsRevision2) std::fill(&header[3260], &header[fileHeaderBytes], '\0');
      header[REVISION - 1] = needsRevision2 ? 2 : 1;
      header[REVISION] = 0;
      set<std::int16_t>(header, EXTRA_TEXTS,
                        std::floor(static_cast<double>(header.size() - fileHeaderBytes) / textBytes));
    }
    set<std::uint16_t>(header, INTERVAL, shortInterval());
    set<std::uint16_t>(header, SAMPLES, shortSamples());
    set<std::int16_t>(header, FORMAT,
                      type_ == ElementType::INT8    ? 8
                      : type_ == ElementType::INT16 ? 3
                      : type_ == ElementType::INT32 ? 2
                                                    : 5);
    set<std::int16_t>(header, FIXED_LENGTH, 1);
    if (header[REVISION - 1] == 2) {
      set<std::int32_t>(header, LONG_SAMPLES, static_cast<double>(layout_.dimensions[0]));
      set<double>(header, EXACT_INTERVAL, microseconds_);
      set<std::int32_t>(header, BYTE_ORDER_MARK, 0x01020304);
      set<std::uint64_t>(header, TRACE_COUNT, 0);
      set<std::int32_t>(header, TRAILERS, 0);
    }
    file_->write(header);
  }

  std::string sourceHeaderAt(double crossline, double line) const {
    if (!source_.ofTrace) return "";
    const Matrix& m = source_.layout.matrix;
    const double determinant = m[1][1] * m[2][2] - m[1][2] * m[2][1];
    const std::array index{((crossline - m[1][3]) * m[2][2] - (line - m[2][3]) * m[1][2]) / determinant,
                           ((line - m[2][3]) * m[1][1] - (crossline - m[1][3]) * m[2][1]) / determinant};
    for (int axis = 0; axis < 2; ++axis) {
      if (!isWhole(index[axis]) || index[axis] < -0.5 ||
          index[axis] > static_cast<double>(source_.layout.dimensions[axis + 1]) - 0.5)
        return "";
    }
    return source_.ofTrace(std::llround(index[1]) * source_.layout.dimensions[1] + std::llround(index[0]));
  }

  std::string newHeader(double crossline, double line, std::int64_t y) const {
    std::string header(source_.traceBytes, '\0');
    for (const auto& [byte, number] : {std::pair(source_.crosslineByte, crossline), {source_.inlineByte, line}}) {
      if (!isWhole(number) || std::abs(number) > INT32_MAX) {
        throw Error(
            fmt::format("SEG-Y numbers its lines by the world's y and z, and {:g} is no whole number of 32 bits; the "
                        "field matrix can number them",
                        number));
      }
      set<std::int32_t>(header, byte, number);
    }
    if (source_.ofTrace) return header;
    set<std::int32_t>(header, IN_LINE, static_cast<double>(y % INT32_MAX + 1));
    set<std::int32_t>(header, IN_FILE, static_cast<double>(written_ % INT32_MAX));
    set<std::int16_t>(header, TRACE_KIND, 1);
    return header;
  }

  void setDelay(std::string& header) const {
    for (const int scalar : {1, -10, -100, -1000, 10, 100, 1000}) {
      const double number = scalar < 0 ? delay_ * -scalar : delay_ / scalar;
      if (!isWhole(number) || std::abs(number) > INT16_MAX) continue;
      set<std::int16_t>(header, DELAY, number);
      return set<std::int16_t>(header, TIME_SCALAR, scalar);
    }
    throw Error(fmt::format("SEG-Y has too few digits for traces that start at {:g} ms", delay_));
  }

  OutputFile* file_;
  Layout layout_;
  Headers source_;
  ElementType type_;
  double microseconds_ = 0;
  double delay_ = 0;  ///< In milliseconds.
  std::int64_t row_ = 0;
  std::int64_t written_ = 0;
};

}  // namespace
}  // namespace segy

void writeSegy(OutputFile& file, const SampleRuns& array) {
  const Layout& layout = array.layout;
  if (layout.components > 1 || isComplex(layout.type))
    throw Error("SEG-Y holds one real value in a sample; an SoCudaCalculator can pick one");
  segy::TraceWriter writer(file, layout);
  const Layout trace{layout.type, {layout.dimensions[0], 1, 1}};
  std::string pending;
  array.forEachRun([&](const ConstArrayView& run) {
    for (std::string_view rest(static_cast<const char*>(run.data), run.layout.byteCount()); !rest.empty();) {
      const std::string_view part = rest.substr(0, trace.byteCount() - pending.size());
      rest.remove_prefix(part.size());
      pending += part;
      if (pending.size() < trace.byteCount()) continue;
      writer.write({pending.data(), trace});
      pending.clear();
    }
  });
  if (!writer.hasWritten()) throw Error("all its traces are missing");
}

}  // namespace inventor_cuda
