#include "inventor_cuda/formats/AddedFormats.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <stdexcept>

#include "interop/Text.h"
#include "inventor_cuda/formats/io/FileNames.h"

namespace inventor_cuda {
namespace {

std::list<FileFormat>& addedFormats() {
  // Never destroyed, since a scene may outlive the program's statics.
  static auto* const all = new std::list<FileFormat>;
  return *all;
}

template <class Function>
const FileFormat* addedFormatOf(const std::filesystem::path& file, Function FileFormat::* function) {
  const std::string name = lowerCase(file.filename().string());
  const auto endsName = [&](const std::string& extension) { return name.ends_with(lowerCase(extension)); };
  for (const FileFormat& format : addedFormats()) {
    if (format.*function && std::ranges::any_of(format.extensions, endsName)) return &format;
  }
  return nullptr;
}

/// Converts standard exceptions to Error, since only an Error gets the file's name. Stops and the failures of nodes
/// pass through unchanged.
template <class Action>
auto throwingErrors(const Action& action) {
  try {
    return action();
  } catch (const Error&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw Error(error.what());
  } catch (const std::logic_error& error) {
    throw Error(error.what());
  }
}

}  // namespace

void addFormat(FileFormat format) {
  const auto isExtension = [](const std::string& text) { return text.size() > 1 && text[0] == '.'; };
  if (format.extensions.empty() || !std::ranges::all_of(format.extensions, isExtension))
    throw Error(fmt::format("the format \"{}\" needs extensions that start with a dot", format.name));
  addedFormats().push_front(std::move(format));
}

const FileFormat* addedReaderOf(const std::filesystem::path& file) { return addedFormatOf(file, &FileFormat::open); }

const FileFormat* addedWriterOf(const std::filesystem::path& file) { return addedFormatOf(file, &FileFormat::write); }

Source openAdded(Reading& reading) {
  // The images of a series are read in parallel.
  static std::mutex turn;
  const std::scoped_lock lock(turn);
  const FileFormat::Contents contents = throwingErrors([&] { return addedReaderOf(reading.path)->open(reading.path); });
  contents.layout.byteCount();
  reading.facts.otherFiles = contents.otherFiles;
  if (!contents.read) throw Error("its format has given no function to read it with");
  return {contents.layout, [] { return true; },
          [read = contents.read](const Box& box, char* destination) {
            const std::scoped_lock again(turn);
            throwingErrors([&] { read(box, destination); });
          }};
}

void writeAdded(const FileFormat& format, OutputFile& file, const SampleRuns& array) {
  const auto forEachRun = [&](const FileFormat::Put& take) {
    array.forEachRun([&](const ConstArrayView& run) { take(run.data, run.layout.byteCount()); });
  };
  throwingErrors([&] {
    format.write(array.layout, forEachRun, [&](const void* bytes, std::size_t count) { file.write(bytes, count); });
  });
}

}  // namespace inventor_cuda
