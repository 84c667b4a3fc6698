#pragma once

#include <string_view>

#include "inventor_cuda/formats/Source.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/samples/SampleRuns.h"

namespace inventor_cuda {

bool startsAsSegy(std::string_view start);

/// The world's x is time in seconds, y the crossline and z the inline. Gaps are NaN. Traces on no regular grid follow
/// one another along y.
Source openSegy(Reading& reading);

/// x runs along the traces. If the array comes from SEG-Y, each trace gets the header of the source's trace at the same
/// position.
void writeSegy(OutputFile& file, const SampleRuns& array);

namespace segy {

inline constexpr std::size_t textBytes = 3200;
inline constexpr std::size_t fileHeaderBytes = textBytes + 400;
inline constexpr std::size_t traceHeaderBytes = 240;
inline constexpr int ibmFloatFormat = 1;

enum FileField {
  INTERVAL = 3217,
  SAMPLES = 3221,
  FORMAT = 3225,
  REVISION = 3501,
  FIXED_LENGTH = 3503,
  EXTRA_TEXTS = 3505
};
enum TraceField {
  IN_LINE = 1,
  IN_FILE = 5,
  TRACE_KIND = 29,
  DELAY = 109,
  TRACE_SAMPLES = 115,
  TRACE_INTERVAL = 117,
  TIME_SCALAR = 215
};

/// What revision 2 added.
enum LaterField {
  LONG_SAMPLES = 3269,
  EXACT_INTERVAL = 3273,
  BYTE_ORDER_MARK = 3297,
  EXTRA_TRACE_HEADERS = 3507,
  TRACE_COUNT = 3513,
  FIRST_TRACE = 3521,
  TRAILERS = 3529
};

/// In seconds.
double delayOf(const HeaderBytes& trace);

/// All of a file but its samples.
struct Headers {
  std::string ofFile;  ///< Up to the first trace.
  bool isBigEndian = true;
  std::size_t traceBytes = traceHeaderBytes;
  Layout layout;
  int inlineByte = ReadOptions().inlineByte;
  int crosslineByte = ReadOptions().crosslineByte;
  /// A trace's header, by its row in the array. Empty where the file has no trace.
  std::function<std::string(std::int64_t)> ofTrace;
};

/// The headers of the file that an array has come from, if that file is SEG-Y.
std::optional<Headers> headersOf(const World& world);

}  // namespace segy
}  // namespace inventor_cuda
