#include "inventor_cuda/formats/Source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <ranges>
#include <string_view>

#include "interop/Boxes.h"
#include "inventor_cuda/formats/AddedFormats.h"
#include "inventor_cuda/formats/Series.h"
#include "inventor_cuda/formats/arrays/Npy.h"
#include "inventor_cuda/formats/arrays/Raw.h"
#include "inventor_cuda/formats/dicom/Dicom.h"
#include "inventor_cuda/formats/hdf5/Hdf5.h"
#include "inventor_cuda/formats/images/EsriGrid.h"
#include "inventor_cuda/formats/images/Jpeg.h"
#include "inventor_cuda/formats/images/Png.h"
#include "inventor_cuda/formats/images/Tiff.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/FileInput.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/points/Las.h"
#include "inventor_cuda/formats/points/Meshes.h"
#include "inventor_cuda/formats/points/Ply.h"
#include "inventor_cuda/formats/points/Table.h"
#include "inventor_cuda/formats/samples/StoredArray.h"
#include "inventor_cuda/formats/volumes/MetaImage.h"
#include "inventor_cuda/formats/volumes/Mrc.h"
#include "inventor_cuda/formats/volumes/Nifti.h"
#include "inventor_cuda/formats/volumes/Nrrd.h"
#include "inventor_cuda/formats/volumes/Segy.h"
#include "inventor_cuda/formats/zarr/Zarr.h"

namespace inventor_cuda {
namespace {

namespace fs = std::filesystem;
using Start = std::string_view;

constexpr std::size_t startBytes = 1 << 14;

struct Format {
  const char* name;
  std::string_view extensions;
  bool (*isStart)(Start);
  Source (*open)(Reading&);
  /// Whether the content check is only a guess, which another format's extension can overrule.
  bool isGuessed = false;
};

/// DICOM is first, since its preamble may be that of a TIFF file.
constexpr std::array formats{
    Format{"DICOM", ".dcm .dicom .ima", startsAsDicom, openDicom},
    Format{"npy", ".npy", [](Start start) { return start.starts_with(npySignature); }, openNpy},
    Format{"npz", ".npz", [](Start start) { return start.starts_with("PK\3\4") || start.starts_with("PK\5\6"); },
           openNpz},
    Format{"NRRD", ".nrrd .nhdr", [](Start start) { return start.substr(0, 9).find("NRRD00") != Start::npos; },
           openNrrd},
    Format{"PNG", ".png", [](Start start) { return start.starts_with("\x89PNG"); }, openPng},
    Format{"JPEG", ".jpg .jpeg .jpe .jfif", [](Start start) { return start.starts_with("\xff\xd8\xff"); }, openJpeg},
    Format{"TIFF", ".tif .tiff .btf .tf8", startsAsTiff, openTiff},
    Format{"HDF5", ".h5 .hdf5 .hdf .he5 .nc .nc4 .ims", startsAsHdf5, openHdf5},
    Format{"PLY", ".ply", startsAsPly, openPly},
    Format{"LAS", ".las .laz", startsAsLas, openLas},
    Format{"STL", ".stl", startsAsStl, openStl},
    Format{"OBJ", ".obj", [](Start /*start*/) { return false; }, openObj},
    Format{"MetaImage", ".mha .mhd", startsAsMetaImage, openMetaImage},
    Format{"NIfTI", ".nii .hdr .img", startsAsNifti, openNifti},
    Format{"MRC", ".mrc .mrcs .map .ccp4 .rec .st .ali", startsAsMrc, openMrc},
    Format{"ESRI grid", "", startsAsEsriGrid, openEsriGrid},
    Format{"SEG-Y", ".sgy .segy", startsAsSegy, openSegy, true},
    Format{"CSV", ".csv .tsv .xyz .xyzn .xyzrgb .pts .txt .asc", startsAsTable, openTable, true},
    Format{"raw", ".raw .bin .vol", [](Start /*start*/) { return false; }, openRaw},
};

const Format* formatNamedBy(const fs::path& path) {
  const auto* found = std::ranges::find_if(formats, [extension = extensionOf(path)](const Format& format) {
    return std::ranges::count(wordsOf(format.extensions), extension) > 0;
  });
  return found == formats.end() ? nullptr : found;
}

Format formatOf(Reading& reading) {
  if (reading.options.dimensions) return formats.back();
  if (const FileFormat* added = addedReaderOf(reading.path)) return {added->name.c_str(), "", nullptr, openAdded};
  const Start start = reading.input->peek(startBytes);
  if (start.empty()) throw Error("the file is empty");
  const Format* named = formatNamedBy(reading.path);
  for (const Format& format : formats) {
    // Raw data can look like anything.
    const bool isOverruled =
        format.isGuessed && named && (named == &format || named->open == openRaw || named->open == openTable);
    if (!isOverruled && format.isStart(start)) return format;
  }
  if (named) return *named;
  if (reading.options.type) return formats.back();
  const auto names = std::views::transform(std::span(formats).first(formats.size() - 1), &Format::name);
  throw Error(
      fmt::format("its content is of none of the known formats ({}); for raw data, set the fields type and dimensions",
                  fmt::join(names, ", ")));
}

void noteUnusedOptions(Reading& reading, const Format& format) {
  const ReadOptions& options = reading.options;
  const auto note = [&](bool isGiven, const char* field, std::string_view itsFormat, const char* hint = "") {
    if (isGiven && format.name != itsFormat) {
      reading.facts.notices.push_back(
          fmt::format("the field {} is for {} data, and was not used, since the file is {}{}", field, itsFormat,
                      format.name, hint));
    }
  };
  const char* const hint = "; dimensions would make it raw";
  note(options.type.has_value(), "type", "raw", hint);
  note(options.offset > 0, "offset", "raw", hint);
  note(options.bigEndian.value_or(false), "bigEndian", "raw", hint);
  note(options.decimalMark != DecimalMark::AUTO, "decimalMark", "CSV");
  note(options.inlineByte != ReadOptions().inlineByte, "inlineByte", "SEG-Y");
  note(options.crosslineByte != ReadOptions().crosslineByte, "crosslineByte", "SEG-Y");
}

Source oneComponentOf(const Source& all, std::int64_t component) {
  Layout layout = all.layout;
  layout.components = 1;
  return all.mapped(layout, [component](const HostArray& whole, const ArrayView& one) {
    const std::size_t bytes = sizeOf(one.layout.type);
    for (std::int64_t sample = 0; sample < one.layout.sampleCount(); ++sample)
      std::memcpy(static_cast<char*>(one.data) + sample * bytes,
                  whole.bytes() + (sample * whole.layout.components + component) * bytes, bytes);
  });
}

Source withChosenChannel(Source source, Reading& reading) {
  FileFacts& facts = reading.facts;
  if (facts.channelCount == 0) {
    const std::optional<std::int64_t> channel = reading.chooseChannel(source.layout.components);
    if (channel && source.layout.components > 1) source = oneComponentOf(source, *channel);
  }
  Description& said = source.layout.description;
  if (std::ssize(said.names) == facts.channelCount) facts.channelNames = said.names;
  if (const std::optional<std::int64_t> channel = reading.options.channel; channel && facts.channelCount > 1) {
    if (std::ssize(said.names) == facts.channelCount) said.names = {said.names[*channel]};
    if (std::ssize(said.colors) == facts.channelCount) said.colors = {said.colors[*channel]};
    if (said.meaning == Meaning::COLORS && source.layout.components == 1) said.meaning = Meaning::VALUES;
  }
  return source;
}

void unpack(Reading& reading) {
  reading.input = reading.open(reading.path);
  // A browser may unpack a file and keep its name, or pack it twice.
  const bool mayBePacked = !reading.options.dimensions || hasGzipName(reading.path);
  for (int layer = 0; layer < 2 && mayBePacked && reading.input->peek(gzipSignature.size()) == gzipSignature; ++layer)
    reading.input = gunzipped(reading.input);
}

/// Finds the format. This also opens the file, unless the path is a Zarr folder.
Format identify(Reading& reading) {
  if (zarrFolderOf(reading.path)) return {"Zarr", "", nullptr, openZarr};
  unpack(reading);
  return formatOf(reading);
}

/// Makes the checks that are the same for all formats.
Source checked(const Format& format, const Source& opened, Reading& reading) {
  reading.facts.format = format.name;
  Source source = withChosenChannel(opened, reading);
  Layout& layout = source.layout;
  layout = layout.consistent();
  layout.byteCount();
  noteUnusedOptions(reading, format);
  if (!isUsable(layout.matrix)) {
    reading.facts.notices.emplace_back(
        "its spacing or origin is too large or too small to work with, and was left out");
    layout.matrix = identityMatrix;
    layout.description.world = {};
  }

  const ReadOptions& options = reading.options;
  if (reading.facts.frameCount == 1) reading.chooseFrame(1);
  if (reading.facts.levels.empty()) reading.chooseLevel({layout.dimensions});
  if (!options.array.empty() && reading.facts.arrayNames.empty())
    throw OptionError("array", fmt::format("a file of the format {} holds one array, which has no name", format.name));
  if (options.components > 0 && options.components != layout.components && !options.channel)
    throw OptionError("components", fmt::format("its samples have {}, and cannot be read as having {}",
                                                layout.components, options.components));
  return source;
}

Source openOneFile(Reading& reading) {
  const Format format = identify(reading);
  return checked(format, format.open(reading), reading);
}

bool isSlice(const fs::path& file) {
  const Format* named = formatNamedBy(file);
  const std::array others{openDicom, openTable, openPly, openLas, openStl, openObj};
  return addedReaderOf(file) || (named && std::ranges::count(others, named->open) == 0);
}

/// The files that a folder or a pattern means. A folder without a series of images may have DICOM files, at any depth.
std::vector<fs::path> membersOf(const fs::path& path, FileFacts& facts) {
  std::error_code ignored;
  try {
    std::vector<fs::path> images = listSeries(path, isSlice, facts);
    // A study may come with a few key images.
    std::size_t others = 0;
    for (fs::directory_iterator entry(path, ignored), end; entry != end; entry.increment(ignored))
      others += !isSlice(entry->path()) && isDicomFile(entry->path()) ? 1 : 0;
    if (others > images.size()) return dicomFilesUnder(path);
    return images;
  } catch (const Error&) {
    std::vector<fs::path> files = is_directory(path, ignored) ? dicomFilesUnder(path) : std::vector<fs::path>();
    if (files.empty()) throw;
    return files;
  }
}

Source openMembers(Reading& reading) {
  FileFacts ofNames;
  std::vector<fs::path> files = membersOf(reading.path, ofNames);
  if (reading.options.dimensions || addedReaderOf(files[0]) || !isDicomFile(files[0])) {
    reading.facts = ofNames;
    return openSeries(reading, files, openOneFile);
  }
  // DICOM files are ordered by their headers, not by their names.
  std::erase_if(files, std::not_fn(isDicomFile));
  return checked(formats[0], openDicomFiles(reading, files), reading);
}

void requireInFile(const char* option, std::int64_t index, std::int64_t count) {
  if (index < 0 || index >= count)
    throw OptionError(option,
                      fmt::format("there is no {} {}: the first is 0, and the last is {}", option, index, count - 1));
}

}  // namespace

std::shared_ptr<Input> Reading::open(const fs::path& file) {
  auto opened = std::make_shared<FileInput>(file, progress);
  struct stat state{};
  if (fstat(opened->descriptor(), &state) != 0) throwSystemError();
  openedFiles += fmt::format("{} {} {} {} {}\n", state.st_dev, state.st_ino, state.st_size, state.st_mtim.tv_sec,
                             state.st_mtim.tv_nsec);
  return opened;
}

std::int64_t Reading::chooseFrame(std::int64_t frameCount) {
  facts.frameCount = frameCount;
  const std::int64_t frame = options.frame.value_or(0);
  if (frameCount == 0) throw Error("it holds no frame");
  requireInFile("frame", frame, frameCount);
  if (frameCount > 1 && !options.frame) {
    const bool countsChannels = facts.channelCount > maxComponents && !options.channel;
    facts.notices.push_back(
        countsChannels ? fmt::format("an array cannot hold its {} channels; the field channel picks one, and without "
                                     "that this is the first of {} frames",
                                     facts.channelCount, frameCount)
                       : fmt::format("this is the first of {} frames; the field frame picks another", frameCount));
  }
  return frame;
}

std::optional<std::int64_t> Reading::chooseChannel(std::int64_t channelCount) {
  facts.channelCount = channelCount;
  if (options.channel) requireInFile("channel", *options.channel, channelCount);
  return options.channel;
}

std::int64_t Reading::chooseLevel(std::vector<Dimensions> sizes) {
  facts.levels = std::move(sizes);
  requireInFile("level", options.level, std::ssize(facts.levels));
  return options.level;
}

void Reading::noteBytesLeft(std::size_t left) {
  if (left > 2) facts.notices.push_back(fmt::format("its last {} bytes lie beyond the array, and were not read", left));
}

Source Source::of(HostArray array) {
  const auto held = std::make_shared<HostArray>(std::move(array));
  return decodedBy(held->layout, [held] { return std::move(*held); });
}

Source Source::decodedBy(const Layout& layout, std::function<HostArray()> decode) {
  const auto held = std::make_shared<std::optional<HostArray>>();
  return {layout,
          [held, decode = std::move(decode)] {
            if (!*held) *held = decode();
            return true;
          },
          [held, layout](const Box& box, char* destination) {
            copyBox(hostContext()->stream(), box, layout.sampleBytes(), held->value().bytes(), layout.box(),
                    destination, box);
          }};
}

Source Source::mapped(const Layout& other, std::function<void(const HostArray&, const ArrayView&)> change) const {
  return {other, prepare, [stored = *this, other, change = std::move(change)](const Box& box, void* destination) {
            change(stored.readBox(box), {destination, other.sized(box.size)});
          }};
}

HostArray Source::readBox(const Box& box) const {
  prepare();
  HostArray array(layout.sized(box.size));
  read(box, array.bytes());
  return array;
}

Source openSource(Reading& reading) {
  const std::string prefix = fmt::format("cannot read \"{}\": ", printable(reading.path.string()));
  Source source = withPrefix(prefix, [&] {
    return !zarrFolderOf(reading.path) && namesSeries(reading.path) ? openMembers(reading) : openOneFile(reading);
  });
  std::error_code ignored;
  source.layout.description.world.lineage = hash_value(fs::weakly_canonical(reading.path, ignored));
  return {source.layout, [prefix, source] { return withPrefix(prefix, source.prepare); },
          [prefix, source](const Box& box, char* destination) {
            withPrefix(prefix, [&] { source.read(box, destination); });
          }};
}

std::vector<fs::path> filesOf(const fs::path& path) {
  std::vector<fs::path> files{zarrFolderOf(path).value_or(path)};
  try {
    FileFacts ignored;
    if (!zarrFolderOf(path) && namesSeries(path)) files = membersOf(path, ignored);
  } catch (const Error&) {
    return files;
  }
  if (namesSeries(path) && isDicomFile(files[0])) return files;
  for (const fs::path& file : std::vector(files)) {
    const ReadOptions options;
    Progress unseen;
    Reading reading{file, options, unseen};
    try {
      const Format format = identify(reading);
      const std::array withOthers{openNrrd, openNifti, openMetaImage, openDicom, openZarr, openAdded};
      if (std::ranges::count(withOthers, format.open) > 0) format.open(reading);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reading it will tell of the fault.
    }
    files.insert(files.end(), reading.facts.otherFiles.begin(), reading.facts.otherFiles.end());
  }
  return files;
}

}  // namespace inventor_cuda
