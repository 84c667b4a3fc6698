// An input is a line of options, such as "frame=1 array=x gzip=1", and then files, each after a line "--- NAME".
// A name may have folders.
// The first file is read, unless the option open gives a name or a pattern. An empty one means the folder.
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "inventor_cuda/formats/Source.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/StoredArray.h"
#include "tests/fuzz/Fuzzer.h"
#include "tests/support/TempFolder.h"

using namespace inventor_cuda;
using namespace test;
namespace fs = std::filesystem;

// The linker's --wrap puts the second of each pair in the place of the first.
// NOLINTBEGIN(misc-use-internal-linkage)
fs::path findAnywhere(const fs::path& folder, const std::string& name) asm("__real_" FIND_NAMED_FILE);
fs::path findInFolder(const fs::path& folder, const std::string& name) asm("__wrap_" FIND_NAMED_FILE);
int allocate(void** memory, std::size_t alignment, std::size_t bytes) asm("__real_posix_memalign");
int allocateFilled(void** memory, std::size_t alignment, std::size_t bytes) asm("__wrap_posix_memalign");
// NOLINTEND(misc-use-internal-linkage)

namespace {

using Words = std::map<std::string, std::string>;

/// Larger arrays are not read twice, which would take the time of many inputs.
constexpr std::size_t mostComparedBytes = 1 << 20;
int filler = 0;

bool staysInFolder(std::string_view name) {
  return name.find_first_of("/\\") == std::string_view::npos && !name.starts_with("..");
}

/// Makes the folders of a file's name, unless it leads elsewhere.
bool makeRoomFor(const TempFolder& folder, const std::string& name) {
  if (name.starts_with('/') || name.find("..") != std::string::npos) return false;
  std::error_code ignored;
  fs::create_directories(fs::path(folder / name).parent_path(), ignored);
  return true;
}

/// libpng would refuse nearly every changed chunk by its checksum.
void mendPngChecksums(std::string& png) {
  for (std::size_t chunk = 8; chunk + 12 <= png.size();) {
    const auto length = HeaderBytes{png, true}.at<std::uint32_t>(chunk);
    if (length > png.size() - chunk - 12) return;
    const std::uint32_t sum = __builtin_bswap32(crc32(0, reinterpret_cast<const Bytef*>(&png[chunk + 4]), length + 4));
    std::memcpy(&png[chunk + 8 + length], &sum, sizeof(sum));
    chunk += length + 12;
  }
}

void writeFile(const std::string& path, std::string contents, bool isPacked) {
  if (contents.starts_with("\x89PNG")) mendPngChecksums(contents);
  gzFile file = gzopen(path.c_str(), isPacked ? "wb1" : "wbT");
  if (!file) return;
  gzwrite(file, contents.data(), contents.size());
  gzclose(file);
}

/// Within the ranges that SoCudaFile lets through.
ReadOptions optionsIn(Words& words) {
  const auto number = [&](const char* key, int least, int most) {
    const std::optional<int> given = parseExactly<int>(words[key]);
    return given ? std::optional(std::clamp(*given, least, most)) : std::nullopt;
  };
  ReadOptions options{.frame = number("frame", -1, INT_MAX),
                      .channel = number("channel", 0, INT_MAX),
                      .level = number("level", 0, INT_MAX).value_or(0),
                      .array = words["array"],
                      .components = number("components", 0, maxComponents).value_or(0),
                      .offset = static_cast<std::size_t>(number("offset", 0, INT_MAX).value_or(0)),
                      .decimalMark = static_cast<DecimalMark>(number("decimalMark", 0, 2).value_or(0))};
  options.inlineByte = number("inlineByte", 1, 237).value_or(options.inlineByte);
  if (const auto order = number("bigEndian", 0, 1)) options.bigEndian = *order == 1;
  if (const auto type = number("type", 0, elementTypeCount - 1)) options.type = static_cast<ElementType>(*type);
  if (const auto width = number("width", 1, INT_MAX))
    options.dimensions = {*width, number("height", 0, INT_MAX).value_or(1), 1};
  return options;
}

std::optional<HostArray> read(const fs::path& path, const ReadOptions& options, KeptFrames& kept) try {
  Progress progress;
  Reading reading{path, options, progress, &kept};
  const Source source = openSource(reading);
  Box box = source.layout.box();
  // A store may leave its chunks out, and so be of any size. Its far corner has the largest indices.
  for (int axis = 0; axis < 3 && reading.facts.format == "Zarr"; ++axis) {
    box.size[axis] = std::min<std::int64_t>(box.size[axis], 12);
    box.origin[axis] = source.layout.dimensions[axis] - box.size[axis];
  }
  return source.readBox(box);
} catch (const Error& error) {
  require(error.code() != ErrorCode::OUT_OF_MEMORY, error.what());
  if (std::getenv("FUZZ_SHOW_ERRORS")) std::cerr << error.what() << '\n';
  return std::nullopt;
}

void checkReading(const fs::path& path, const ReadOptions& options) {
  KeptFrames kept;
  filler = 0;
  const std::optional<HostArray> first = read(path, options, kept);
  if (!first) return;
  require(isUsable(first->layout.matrix), "the matrix is singular or not finite");
  const std::size_t bytes = first->layout.byteCount();
  if (bytes > mostComparedBytes) return;
  filler = 0xff;
  const std::optional<HostArray> second = read(path, options, kept);
  require(second && second->layout == first->layout &&
              std::string_view(first->bytes(), bytes) == std::string_view(second->bytes(), bytes),
          "a second reading differs, as where samples are never written");
}

}  // namespace

/// A header may name any file, and the fuzzer must open only its own.
fs::path findInFolder(const fs::path& folder, const std::string& name) {
  if (!staysInFolder(name)) throw Error("it names a file in another folder");
  return findAnywhere(folder, name);
}

int allocateFilled(void** memory, std::size_t alignment, std::size_t bytes) {
  const int error = allocate(memory, alignment, bytes);
  if (error == 0 && bytes <= mostComparedBytes) std::memset(*memory, filler, bytes);
  return error;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t mostFiles = 8;
  const std::vector<std::string_view> parts = partsOf(textOf(data, size), "\n--- ");
  if (parts.size() < 2 || parts.size() > 1 + mostFiles) return -1;
  Words words;
  for (const std::string& word : wordsOf(parts[0]))
    words[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);

  const TempFolder folder;
  for (const std::string_view part : std::span(parts).subspan(1)) {
    const std::string name(part.substr(0, part.find('\n')));
    if (name.size() == part.size() || !makeRoomFor(folder, name)) return -1;
    writeFile(folder / name, std::string(part.substr(name.size() + 1)), words["gzip"] == "1");
    words.try_emplace("open", name);
  }
  if (!staysInFolder(words["open"])) return -1;
  checkReading(folder / words["open"], optionsIn(words));
  return 0;
}
