#include "inventor_cuda/formats/ArrayFile.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "interop/Text.h"
#include "inventor_cuda/formats/Series.h"
#include "inventor_cuda/formats/arrays/Npy.h"
#include "inventor_cuda/formats/arrays/Raw.h"
#include "inventor_cuda/formats/images/EsriGrid.h"
#include "inventor_cuda/formats/images/Jpeg.h"
#include "inventor_cuda/formats/images/Png.h"
#include "inventor_cuda/formats/images/Tiff.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/FileInput.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/points/Table.h"
#include "inventor_cuda/formats/samples/StoredArray.h"
#include "inventor_cuda/formats/volumes/Mrc.h"
#include "inventor_cuda/formats/volumes/Nifti.h"
#include "inventor_cuda/formats/volumes/Nrrd.h"
#include "inventor_cuda/formats/volumes/Segy.h"

namespace inventor_cuda {
namespace {

namespace fs = std::filesystem;
using Start = std::string_view;

constexpr std::size_t startBytes = 1 << 14;

[[noreturn]] void refuseDicom() {
  throw Error("it is DICOM, which is not read; convert its folder to NIfTI with dcm2niix");
}

struct Format {
  const char* name;
  std::string_view extensions;
  bool (*isStart)(Start);
  HostArray (*read)(Reading&);
  /// Whether its start only makes it likely, so that another format's extension counts for more.
  bool isGuessed = false;
};

/// DICOM is first, since its preamble may be that of a TIFF file.
constexpr std::array formats{
    Format{"DICOM", ".dcm .dicom .ima", [](Start start) { return holdsAt(start, 128, "DICM"); },
           [](Reading& /*reading*/) -> HostArray { refuseDicom(); }},
    Format{"npy", ".npy", [](Start start) { return start.starts_with(npySignature); }, readNpy},
    Format{"npz", ".npz", [](Start start) { return start.starts_with("PK\3\4") || start.starts_with("PK\5\6"); },
           readNpz},
    Format{"NRRD", ".nrrd .nhdr", [](Start start) { return start.substr(0, 9).find("NRRD00") != Start::npos; },
           readNrrd},
    Format{"PNG", ".png", [](Start start) { return start.starts_with("\x89PNG"); }, readPng},
    Format{"JPEG", ".jpg .jpeg .jpe .jfif", [](Start start) { return start.starts_with("\xff\xd8\xff"); }, readJpeg},
    Format{"TIFF", ".tif .tiff .btf .tf8", startsAsTiff, readTiff},
    Format{"PLY", ".ply", startsAsPly, readPly},
    Format{"NIfTI", ".nii .hdr .img", startsAsNifti, readNifti},
    Format{"MRC", ".mrc .mrcs .map .ccp4 .rec .st .ali", startsAsMrc, readMrc},
    Format{"ESRI grid", "", startsAsEsriGrid, readEsriGrid},
    Format{"SEG-Y", ".sgy .segy", startsAsSegy, readSegy, true},
    Format{"CSV", ".csv .tsv .xyz .xyzn .xyzrgb .pts .txt .asc", startsAsTable, readTable, true},
    Format{"raw", ".raw .bin .vol", [](Start /*start*/) { return false; }, readRaw},
};

const Format* formatNamedBy(const fs::path& path) {
  const auto* found = std::ranges::find_if(formats, [extension = extensionOf(path)](const Format& format) {
    return std::ranges::count(wordsOf(format.extensions), extension) > 0;
  });
  return found == formats.end() ? nullptr : found;
}

const Format& formatOf(Reading& reading) {
  if (reading.options.dimensions) return formats.back();
  const Start start = reading.input->peek(startBytes);
  if (start.empty()) throw Error("the file is empty");
  const Format* named = formatNamedBy(reading.path);
  for (const Format& format : formats) {
    // Raw data can look like anything.
    const bool isOverruled =
        format.isGuessed && named && (named == &format || named->read == readRaw || named->read == readTable);
    if (!isOverruled && format.isStart(start)) return format;
  }
  if (named) return *named;
  if (reading.options.type) return formats.back();
  std::string names;
  for (const Format& format : std::span(formats).subspan(1, formats.size() - 2))
    names += concat(names.empty() ? "" : ", ", format.name);
  throw Error(concat("its content is of none of the known formats (", names,
                     "); for raw data, set the fields type and dimensions"));
}

void noteUnusedOptions(Reading& reading, const Format& format) {
  const ReadOptions& options = reading.options;
  const auto note = [&](bool isGiven, const char* field, std::string_view itsFormat, const char* hint = "") {
    if (isGiven && format.name != itsFormat) {
      reading.facts.notices.push_back(concat("the field ", field, " is for ", itsFormat,
                                             " data, and was not used, since the file is ", format.name, hint));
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

HostArray readOneFile(Reading& reading) {
  reading.input = reading.open(reading.path);
  // A browser may unpack a file and keep its name, or pack it twice.
  const bool mayBePacked = !reading.options.dimensions || hasGzipName(reading.path);
  for (int layer = 0; layer < 2 && mayBePacked && reading.input->peek(gzipSignature.size()) == gzipSignature; ++layer)
    reading.input = gunzipped(reading.input);
  const Format& format = formatOf(reading);
  reading.facts.format = format.name;
  HostArray array = format.read(reading);
  reading.input.reset();
  noteUnusedOptions(reading, format);
  if (!isUsable(array.layout.matrix)) {
    reading.facts.notices.emplace_back(
        "its spacing or origin is too large or too small to work with, and was left out");
    array.layout.matrix = identityMatrix;
  }

  const ReadOptions& options = reading.options;
  if (reading.facts.frameCount == 1) reading.chooseFrame(1);
  if (!options.array.empty() && reading.facts.arrayNames.empty())
    throw OptionError("array", concat("a file of the format ", format.name, " holds one array, which has no name"));
  if (options.components > 0 && options.components != array.layout.components)
    throw OptionError("components", concat("its samples have ", array.layout.components,
                                           ", and cannot be read as having ", options.components));
  return array;
}

/// DICOM files often have no extension, and their folder is what people name.
bool isSlice(const fs::path& file) {
  const Format* named = formatNamedBy(file);
  if (named == formats.data()) refuseDicom();
  if (named) return named->read != readTable && named->read != readPly;
  if (std::error_code ignored; !is_regular_file(file, ignored)) return false;
  Progress unseen;
  if (formats.front().isStart(FileInput(file, unseen).peek(256))) refuseDicom();
  return false;
}

struct Writer {
  const char* extension;
  void (*write)(OutputFile&, const ConstArrayView&);
  bool holdsEmptyArrays = false;
};

constexpr std::array writers{
    Writer{".npy", writeNpy, true}, Writer{".nrrd", writeNrrd},     Writer{".nii", writeNifti},
    Writer{".nii.gz", writeNifti},  Writer{".tif", writeTiff},      Writer{".tiff", writeTiff},
    Writer{".png", writePng},       Writer{".ply", writePly, true},
};

template <class Write>
void writeAtomically(const fs::path& path, const Write& write) try {
  OutputFile file(path, hasGzipName(path));
  write(file, lowerCase(path.filename().string()));
  file.commit();
} catch (const Error& error) {
  throw Error(concat("cannot write \"", path.string(), "\": ", error.what()), error.code());
}

}  // namespace

HostArray readArrayFile(Reading& reading) {
  const std::string prefix = concat("cannot read \"", reading.path.string(), "\": ");
  try {
    if (!namesSeries(reading.path)) return readOneFile(reading);
    return readSeries(reading, listSeries(reading.path, isSlice, reading.facts), readOneFile);
  } catch (const OptionError& error) {
    throw OptionError(error.option(), prefix + error.what());
  } catch (const Error& error) {
    throw Error(prefix + error.what(), error.code());
  } catch (const std::bad_alloc&) {
    throw Error(prefix + "there is not enough memory", ErrorCode::OUT_OF_MEMORY);
  }
}

void writeArrayFile(const fs::path& path, const ConstArrayView& array) {
  writeAtomically(path, [&](OutputFile& file, const std::string& name) {
    const auto* writer =
        std::ranges::find_if(writers, [&](const Writer& known) { return name.ends_with(known.extension); });
    if (writer == writers.end()) {
      std::string extensions;
      for (const Writer& known : writers) extensions += concat(extensions.empty() ? "" : ", ", known.extension);
      throw Error("the name must end in one of " + extensions);
    }
    if (array.layout.byteCount() == 0 && !writer->holdsEmptyArrays)
      throw Error("the array is empty, which only npy and PLY can hold");
    writer->write(file, array);
  });
}

void writeMeshFile(const fs::path& path, const MeshArrays& mesh) {
  writeAtomically(path, [&](OutputFile& file, const std::string& name) {
    if (!name.ends_with(".ply")) throw Error("the name of a mesh's file must end in .ply");
    writePlyMesh(file, mesh);
  });
}

}  // namespace inventor_cuda
