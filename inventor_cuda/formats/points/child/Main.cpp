// The program read-laz. A request gives a first point and a count, and the program puts those points into shared memory
// in LAS format 8. LASzip is optional, so it is loaded by name and its few functions are declared here.
#include <array>
#include <cstdint>
#include <filesystem>

#include "interop/LateLibrary.h"
#include "inventor_cuda/formats/io/ChildProgram.h"

namespace inventor_cuda {
namespace {

constexpr LateLibrary laszip{"liblaszip.so.8", "LAZ; install LASzip 3, or unpack the file to LAS"};

/// The start of LASzip's laszip_point. Formats before 6 have their returns and class in the first fields.
struct LazPoint {
  std::array<char, 14> placeAndIntensity;
  std::uint8_t oldReturns;
  std::uint8_t oldClass;
  std::array<char, 2> angleAndUserData;
  std::uint16_t source;
  std::int16_t angle;
  std::uint8_t flags;
  std::uint8_t newClass;
  std::uint8_t newReturns;
  std::array<char, 7> padding;
  double time;
  std::array<std::uint16_t, 4> colors;
};

class LazReader {
 public:
  LazReader() {
    int isCompressed = 0;
    check(LATE_AS(laszip, laszip_create, int(void**))(&handle_));
    check(LATE_AS(laszip, laszip_open_reader, int(void*, const char*, int*))(handle_, child::fileName, &isCompressed));
    check(LATE_AS(laszip, laszip_get_point_pointer, int(void*, LazPoint**))(handle_, &point_));
    constexpr int placeOfFormat = 104;
    isOld_ = pread(CHILD_FILE, &isCompressed, 1, placeOfFormat) == 1 && (isCompressed & 63) < 6;
  }

  void read(std::int64_t first, std::int64_t count, char* record) {
    if (first != next_) check(LATE_AS(laszip, laszip_seek_point, int(void*, std::int64_t))(handle_, first));
    next_ = first + count;
    for (; count > 0; --count, record += 38) {
      check(LATE_AS(laszip, laszip_read_point, int(void*))(handle_));
      const LazPoint& point = *point_;
      std::memcpy(record, point.placeAndIntensity.data(), point.placeAndIntensity.size());
      record[14] = static_cast<char>(isOld_ ? (point.oldReturns & 7) | (point.oldReturns & 56) << 1 : point.newReturns);
      record[16] = static_cast<char>(isOld_ ? point.oldClass & 31 : point.newClass);
      std::memcpy(record + 20, &point.source, sizeof(point.source));
      std::memcpy(record + 22, &point.time, sizeof(point.time));
      std::memcpy(record + 30, point.colors.data(), sizeof(point.colors));
    }
  }

 private:
  void check(int status) const {
    if (status == 0) return;
    char* cause = nullptr;
    LATE_AS(laszip, laszip_get_error, int(void*, char**))(handle_, &cause);
    throw Error(std::string("the LAZ data is truncated or damaged (") + (cause ? cause : "") + ')');
  }

  void* handle_ = nullptr;
  LazPoint* point_ = nullptr;
  std::int64_t next_ = 0;
  bool isOld_ = false;
};

}  // namespace
}  // namespace inventor_cuda

int main() {
  using namespace inventor_cuda;
  child::serve([](ChildMessage& request, char* memory) {
    static LazReader reader;
    // A file without chunks is decoded from its start.
    child::allowStep(4 * std::filesystem::file_size(child::fileName) + (64 << 20));
    const auto first = request.take<std::int64_t>();
    reader.read(first, request.take<std::int64_t>(), memory);
    return ChildMessage();
  });
}
