#include "inventor_cuda/formats/Sink.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "interop/Text.h"
#include "inventor_cuda/formats/AddedFormats.h"
#include "inventor_cuda/formats/arrays/Npy.h"
#include "inventor_cuda/formats/images/Png.h"
#include "inventor_cuda/formats/images/Tiff.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/points/Meshes.h"
#include "inventor_cuda/formats/points/Ply.h"
#include "inventor_cuda/formats/points/Table.h"
#include "inventor_cuda/formats/volumes/Mrc.h"
#include "inventor_cuda/formats/volumes/Nifti.h"
#include "inventor_cuda/formats/volumes/Nrrd.h"
#include "inventor_cuda/formats/volumes/Segy.h"
#include "inventor_cuda/formats/zarr/Zarr.h"

namespace inventor_cuda {

struct Sink::Format {
  const char* extension;
  void (*writeArray)(OutputFile&, const SampleRuns&);
  bool holdsEmptyArrays = false;
  void (*writeMesh)(OutputFile&, const MeshArrays&) = nullptr;
  void (*writeFolder)(const std::filesystem::path&, const SampleRuns&) = nullptr;
};

namespace {

namespace fs = std::filesystem;

template <void (*write)(OutputFile&, const ConstArrayView&)>
void gathering(OutputFile& file, const SampleRuns& array) {
  write(file, array.gathered().view());
}

template <MrcKind kind>
void writeMrcAs(OutputFile& file, const SampleRuns& array) {
  writeMrc(file, array, kind);
}

constexpr std::array<Sink::Format, 22> writtenFormats{{
    {".npy", writeNpy, true},
    {".nrrd", writeNrrd},
    {".nii", writeNifti},
    {".nii.gz", writeNifti},
    {".ome.tif", writeOmeTiff},
    {".ome.tiff", writeOmeTiff},
    {".tif", writeTiff},
    {".tiff", writeTiff},
    {.extension = ".ome.zarr", .writeFolder = writeZarr},
    {.extension = ".zarr", .writeFolder = writeZarr},
    {".mrc", writeMrcAs<MrcKind::VOLUME>},
    {".rec", writeMrcAs<MrcKind::VOLUME>},
    {".mrcs", writeMrcAs<MrcKind::IMAGES>},
    {".map", writeMrcAs<MrcKind::CRYSTAL>},
    {".ccp4", writeMrcAs<MrcKind::CRYSTAL>},
    {".sgy", writeSegy},
    {".segy", writeSegy},
    {".png", gathering<writePng>},
    {".csv", gathering<writeCsv>, true},
    {".ply", gathering<writePly>, true, writePlyMesh},
    {.extension = ".stl", .writeMesh = writeStl},
    {.extension = ".obj", .writeMesh = writeObj},
}};

bool holdsKind(const Sink::Format& format, Sink::Kind kind) {
  return (kind != Sink::ARRAY && format.writeMesh) || (kind != Sink::MESH && (format.writeArray || format.writeFolder));
}

const Sink::Format* formatFor(const fs::path& path, Sink::Kind kind) {
  for (const Sink::Format& format : writtenFormats) {
    if (holdsKind(format, kind) && lowerCase(path.filename().string()).ends_with(format.extension)) return &format;
  }
  return nullptr;
}

std::string extensionsFor(Sink::Kind kind) {
  std::vector<std::string_view> extensions;
  for (const Sink::Format& format : writtenFormats) {
    if (holdsKind(format, kind)) extensions.emplace_back(format.extension);
  }
  return fmt::to_string(fmt::join(extensions, ", "));
}

std::string prefixFor(const fs::path& path) { return fmt::format("cannot write \"{}\": ", printable(path.string())); }

template <class Write>
void writeWhole(const fs::path& path, bool isGzipped, const Write& write) {
  withPrefix(prefixFor(path), [&] {
    OutputFile file(path, isGzipped);
    write(file);
    file.commit();
  });
}

}  // namespace

Sink::Sink(fs::path path, const std::vector<fs::path>& inputs, Kind kind) : path_(std::move(path)) {
  // A shell completes the name of a folder with a slash.
  if (!path_.has_filename() && extensionOf(path_.parent_path()) == ".zarr") path_ = path_.parent_path();
  withPrefix(prefixFor(path_), [&] {
    if (kind == BYTES) return requireWritable(path_, inputs);
    if (kind != MESH) added_ = addedWriterOf(path_);
    format_ = formatFor(path_, kind);
    if (const Format* any = formatFor(path_, EITHER); any && !format_ && !added_ && kind == ARRAY)
      throw Error(fmt::format("{} is for a shape, such as an isosurface; that of a data file is named mesh or surface",
                              any->extension));
    requireWritable(path_, inputs, !added_ && format_ && format_->writeFolder);
    if (!format_ && !added_)
      throw Error(fmt::format("{} must end in one of {}", kind == MESH ? "the name of a mesh's file" : "the name",
                              extensionsFor(kind)));
  });
}

void Sink::write(std::string_view bytes) const {
  writeWhole(path_, false, [&](OutputFile& file) { file.write(bytes); });
}

void Sink::write(const SampleRuns& array) const {
  if (added_) return writeWhole(path_, false, [&](OutputFile& file) { writeAdded(*added_, file, array); });
  SampleRuns consistent = array;
  consistent.layout = array.layout.consistent();
  withPrefix(prefixFor(path_), [&] {
    if (array.layout.byteCount() == 0 && !format_->holdsEmptyArrays)
      throw Error("the array is empty, which only npy, CSV and PLY can hold");
    if (format_->writeFolder) format_->writeFolder(path_, consistent);
  });
  if (format_->writeArray)
    writeWhole(path_, hasGzipName(path_), [&](OutputFile& file) { format_->writeArray(file, consistent); });
}

void Sink::write(const MeshArrays& mesh) const {
  writeWhole(path_, false, [&](OutputFile& file) { format_->writeMesh(file, mesh); });
}

}  // namespace inventor_cuda
