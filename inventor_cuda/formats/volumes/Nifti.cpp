// nifti_clib gives the headers, their byte order and the quaternions. Its reader is not used: that prints to standard
// error, turns NaN into 0, and takes only names that it knows.
#include "inventor_cuda/formats/volumes/Nifti.h"

#include <Sonames.h>
#include <fmt/format.h>
#include <nifti2_io.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "interop/LateLibrary.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/Notes.h"
#include "inventor_cuda/formats/samples/Quantities.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

namespace inventor_cuda {
namespace {

constexpr LateLibrary libnifti{sonames::nifti, "NIfTI files"};

namespace fs = std::filesystem;
using namespace std::string_view_literals;
using enum StoredType::Kind;

struct NiftiType {
  int code;
  StoredType::Kind kind;
  std::size_t bytes;
  int colors = 1;
};

constexpr std::array<NiftiType, 14> niftiTypes{{
    {DT_RGB24, UNSIGNED, 1, 3},
    {DT_RGBA32, UNSIGNED, 1, 4},
    {DT_UINT8, UNSIGNED, 1},
    {DT_INT8, SIGNED, 1},
    {DT_UINT16, UNSIGNED, 2},
    {DT_INT16, SIGNED, 2},
    {DT_UINT32, UNSIGNED, 4},
    {DT_INT32, SIGNED, 4},
    {DT_UINT64, UNSIGNED, 8},
    {DT_INT64, SIGNED, 8},
    {DT_FLOAT32, REAL, 4},
    {DT_FLOAT64, REAL, 8},
    {DT_COMPLEX64, COMPLEX, 8},
    {DT_COMPLEX128, COMPLEX, 16},
}};

template <class Header>
constexpr int versionOf = std::is_same_v<Header, nifti_1_header> ? 1 : 2;

/// The header, and four bytes that say whether extensions follow.
template <class Header>
constexpr std::size_t leastDataOffset = sizeof(Header) + 4;

template <class Header>
bool hasSizeOf(std::string_view start, bool isBigEndian) {
  return start.size() >= 4 && HeaderBytes{start, isBigEndian}.at<std::uint32_t>(0) == sizeof(Header);
}

std::shared_ptr<Input> openPartner(Reading& reading, const char* extension) {
  const fs::path stem = (hasGzipName(reading.path) ? reading.path.stem() : reading.path).stem();
  for (const char* packing : {"", ".gz"}) {
    const fs::path partner = findNamedFile(reading.path.parent_path(), stem.string() + extension + packing);
    if (std::error_code ignored; !exists(partner, ignored)) continue;
    reading.facts.otherFiles.push_back(partner);
    const std::shared_ptr<Input> file = reading.open(partner);
    return hasGzipName(partner) ? gunzipped(file) : file;
  }
  throw Error(
      fmt::format("it is half of a NIfTI or Analyze pair, and {} is missing", inQuotes(stem.string() + extension)));
}

template <class Header>
std::vector<StoredAxis> axesOf(const Header& header, int colors) {
  const std::int64_t rank = header.dim[0];
  if (rank < 1 || rank > 7) throw Error(fmt::format("its header gives {} axes, and NIfTI has 1 to 7", rank));
  std::vector<StoredAxis> axes;
  if (colors > 1) axes.push_back({StoredAxis::COMPONENT, colors});
  for (int axis = 0; axis < rank; ++axis) {
    // Some programs leave the lengths of axes that they do not use at 0.
    const std::int64_t length = axis >= 2 && header.dim[axis + 1] == 0 ? 1 : header.dim[axis + 1];
    const bool isVector = axis == 4 && colors == 1 && length <= maxComponents;
    axes.push_back({axis < 3   ? static_cast<StoredAxis::Role>(axis)
                    : isVector ? StoredAxis::COMPONENT
                               : StoredAxis::FRAME,
                    length, axis == 4});
  }
  return axes;
}

template <class Header>
Matrix matrixOf(const Header& header, bool isAnalyze, World& world, FileFacts& facts) {
  world.isGiven = true;
  world.definition = isAnalyze ? "" : "0";
  const auto inSpace = [&](int code, const Matrix& matrix) {
    world.space = World::anatomical;
    world.definition = std::to_string(code);
    return matrix;
  };
  Matrix spacing = identityMatrix;
  for (int axis = 0; axis < 3; ++axis) setSpacing(spacing, axis, std::abs(header.pixdim[axis + 1]));
  if (isAnalyze) {
    facts.notices.emplace_back(
        "Analyze gives no orientation, so left and right may be mirrored; SPM's .mat file is not read");
    return spacing;
  }

  Matrix matrix = identityMatrix;
  if (header.sform_code > 0) {
    for (int column = 0; column < 4; ++column) {
      matrix[0][column] = header.srow_x[column];
      matrix[1][column] = header.srow_y[column];
      matrix[2][column] = header.srow_z[column];
    }
    if (isUsable(matrix)) return inSpace(header.sform_code, matrix);
    facts.notices.emplace_back("its sform is singular or not finite, and was left out");
  }
  if (header.qform_code > 0) {
    const nifti_dmat44 qform = LATE(libnifti, nifti_quatern_to_dmat44)(
        header.quatern_b, header.quatern_c, header.quatern_d, header.qoffset_x, header.qoffset_y, header.qoffset_z,
        spacing[0][0], spacing[1][1], spacing[2][2], header.pixdim[0] < 0 ? -1 : 1);
    std::memcpy(matrix.data(), qform.m, sizeof(matrix));
    if (isUsable(matrix)) return inSpace(header.qform_code, matrix);
    facts.notices.emplace_back("its qform is not finite, and was left out");
  }
  return spacing;
}

Meaning meaningOf(int intent, int colors, int planes) {
  if (colors > 1 || intent == NIFTI_INTENT_RGB_VECTOR || intent == NIFTI_INTENT_RGBA_VECTOR) return Meaning::COLORS;
  if (intent == NIFTI_INTENT_LABEL || intent == NIFTI_INTENT_NEURONAME) return Meaning::LABELS;
  if (planes == 1) return Meaning::VALUES;
  return intent == NIFTI_INTENT_VECTOR || intent == NIFTI_INTENT_DISPVECT ? Meaning::VECTORS : Meaning::CHANNELS;
}

/// By NIFTI_UNITS_UNKNOWN, _METER, _MM and _MICRON.
constexpr std::array lengthUnits{Unit::NONE, Unit::METER, Unit::MILLIMETER, Unit::MICROMETER};

/// Our notes are a comment in the first extension. `file` is just after the header.
std::string_view notesIn(Input& file, std::size_t bytesBeforeData, bool isBigEndian) {
  constexpr std::size_t textStart = 12;
  const std::string_view extensions = file.peek(std::min<std::size_t>(bytesBeforeData, 1 << 20));
  if (!holdsAt(extensions, textStart, notesKey) ||
      HeaderBytes{extensions, isBigEndian}.at<int>(8) != NIFTI_ECODE_COMMENT)
    return {};
  const std::string_view text = extensions.substr(textStart + std::string_view(notesKey).size());
  return text.substr(0, text.find('\0'));
}

template <class Header>
Source openVersion(Reading& reading, const std::shared_ptr<Input>& headerFile, bool isBigEndian) {
  Header header{};
  headerFile->read(&header, sizeof(header));
  if (isBigEndian) LATE(libnifti, swap_nifti_header)(&header, versionOf<Header>);
  const std::string_view magic(header.magic, 4);
  const bool isAnalyze = magic[0] != 'n' || (magic[1] != '+' && magic[1] != 'i') || magic[2] != '0' + versionOf<Header>;

  const auto* type = std::ranges::find(niftiTypes, header.datatype, &NiftiType::code);
  if (type == niftiTypes.end()) throw Error(fmt::format("the NIfTI data type {} is not supported", header.datatype));
  StoredArray stored{{type->kind, type->bytes, isBigEndian}, axesOf(header, type->colors)};
  Description& said = stored.description;
  stored.matrix = matrixOf(header, isAnalyze, said.world, reading.facts);
  if (!isAnalyze) {
    said.isDisplacement = header.intent_code == NIFTI_INTENT_DISPVECT;
    said.meaning = meaningOf(header.intent_code, type->colors, stored.layout().components);
    if (const std::size_t code = XYZT_TO_SPACE(header.xyzt_units); code < lengthUnits.size())
      said.world.setLengthUnit(lengthUnits[code]);
  }

  const auto offset = static_cast<double>(header.vox_offset);
  const bool isInRange = offset >= 0 && offset < 0x1p62;
  if (!isInRange) throw Error(fmt::format("its header gives the data offset {:g}", offset));
  const bool isPair =
      headerFile != reading.input || (isAnalyze ? extensionOf(reading.path) != ".nii" : magic[1] == 'i');
  const std::shared_ptr<Input>& data =
      isPair && headerFile == reading.input ? openPartner(reading, ".img") : reading.input;
  const auto start = static_cast<std::size_t>(offset);
  const std::size_t gap = isPair ? start : std::max(start, leastDataOffset<Header>) - sizeof(Header);
  if (!isPair) applyNotes(notesIn(*data, gap, isBigEndian), said);
  Source source = sourceOf(reading, stored, [=] {
    data->skip(gap);
    return data;
  });

  const double slope = header.scl_slope;
  const double intercept = std::isfinite(header.scl_inter) ? header.scl_inter : 0;
  const bool scales = std::isfinite(slope) && slope != 0 && (slope != 1 || intercept != 0) && type->colors == 1;
  if (!scales) return source;
  const bool hasPairs = isComplex(source.layout.type);
  return converted(source, source.layout.asFloating().type, [=](double number, int part) {
    return number * slope + (hasPairs && part % 2 == 1 ? 0 : intercept);
  });
}

/// The qform holds a rotation only, so a matrix that shears is left to the sform.
bool hasRightAngles(const Matrix& m) {
  const auto dot = [&](int a, int b) { return m[0][a] * m[0][b] + m[1][a] * m[1][b] + m[2][a] * m[2][b]; };
  const auto areSquare = [&](int a, int b) { return std::abs(dot(a, b)) < 1e-4 * std::sqrt(dot(a, a) * dot(b, b)); };
  return areSquare(0, 1) && areSquare(1, 2) && areSquare(0, 2);
}

template <class Header>
void setPlacement(Header& header, const Matrix& matrix, int code) {
  using Real = decltype(header.quatern_b);
  for (int column = 0; column < 4; ++column) {
    header.srow_x[column] = static_cast<Real>(matrix[0][column]);
    header.srow_y[column] = static_cast<Real>(matrix[1][column]);
    header.srow_z[column] = static_cast<Real>(matrix[2][column]);
  }
  nifti_dmat44 form{};
  std::memcpy(form.m, matrix.data(), sizeof(matrix));
  std::array<double, 3> turn{};
  std::array<double, 3> origin{};
  std::array<double, 8> pixdim{1, 1, 1, 1, 1, 1, 1, 1};
  LATE(libnifti, nifti_dmat44_to_quatern)(form, turn.data(), &turn[1], &turn[2], origin.data(), &origin[1], &origin[2],
                                          &pixdim[1], &pixdim[2], &pixdim[3], pixdim.data());
  for (std::size_t axis = 0; axis < pixdim.size(); ++axis) header.pixdim[axis] = static_cast<Real>(pixdim[axis]);
  header.quatern_b = static_cast<Real>(turn[0]);
  header.quatern_c = static_cast<Real>(turn[1]);
  header.quatern_d = static_cast<Real>(turn[2]);
  header.qoffset_x = static_cast<Real>(origin[0]);
  header.qoffset_y = static_cast<Real>(origin[1]);
  header.qoffset_z = static_cast<Real>(origin[2]);
  header.sform_code = static_cast<short>(code);
  header.qform_code = static_cast<short>(hasRightAngles(matrix) ? code : NIFTI_XFORM_UNKNOWN);
}

/// Readers use a matrix only if its code names a space. For one that is not anatomy, "aligned" claims the least.
int spaceCodeFor(const Layout& layout) {
  const World& world = layout.description.world;
  const int given = parseExactly<short>(world.definition).value_or(-1);
  if (world.space == World::anatomical) return given > 0 ? given : NIFTI_XFORM_SCANNER_ANAT;
  Matrix spacing = identityMatrix;
  for (int axis = 0; axis < 3; ++axis) spacing[axis][axis] = layout.spacing(axis);
  return !layout.hasMatrix() || (given == 0 && layout.matrix == spacing) ? NIFTI_XFORM_UNKNOWN
                                                                         : NIFTI_XFORM_ALIGNED_ANAT;
}

int intentFor(const Description& said, int planes) {
  const Meaning meaning = said.meaning;
  if (planes == 1) return meaning == Meaning::LABELS ? NIFTI_INTENT_LABEL : NIFTI_INTENT_NONE;
  if (meaning == Meaning::COLORS && planes > 2) return planes == 3 ? NIFTI_INTENT_RGB_VECTOR : NIFTI_INTENT_RGBA_VECTOR;
  return meaning == Meaning::CHANNELS ? NIFTI_INTENT_NONE
         : said.isDisplacement        ? NIFTI_INTENT_DISPVECT
                                      : NIFTI_INTENT_VECTOR;
}

/// The four bytes that follow every header, and the notes as an extension if there are any.
std::string extensionsWith(const std::string& notes) {
  if (notes.empty()) return {"\0\0\0\0", 4};
  std::string text = fmt::format("{} {}", notesKey, notes);
  text.resize((text.size() + 8) / 16 * 16 + 8);
  const std::array<std::int32_t, 3> words{1, static_cast<std::int32_t>(text.size() + 8), NIFTI_ECODE_COMMENT};
  return std::string(reinterpret_cast<const char*>(words.data()), sizeof(words)) + text;
}

/// NIfTI has no unit below the micrometre.
Layout inKnownUnits(Layout layout) {
  World& world = layout.description.world;
  if (std::ranges::count(lengthUnits, world.lengthUnit()) > 0) return layout;
  const Measure measure{Unit::MICROMETER, metersIn(world.lengthUnit()) / metersIn(Unit::MICROMETER)};
  std::array<Measure, 3> measures;
  std::ranges::transform(world.axisUnits, measures.begin(),
                         [&](Unit unit) { return metersIn(unit) > 0 ? measure : Measure{unit}; });
  world.axisUnits = unifyUnits(layout.matrix, measures);
  return layout;
}

/// NIfTI-1 has 16-bit sizes, and its floats would round an origin on a map.
bool fitsVersion1(const Layout& layout) {
  const double finest = std::min({layout.spacing(0), layout.spacing(1), layout.spacing(2)});
  return std::ranges::max(layout.dimensions) <= std::numeric_limits<short>::max() &&
         std::ranges::all_of(layout.matrix, [&](const auto& row) {
           return std::abs(row[3]) < 1e30 && std::abs(static_cast<float>(row[3]) - row[3]) <= 1e-3 * finest;
         });
}

template <class Header>
void writeVersion(OutputFile& file, const SampleRuns& array) {
  const Layout layout = inKnownUnits(array.layout);
  const Description& said = layout.description;
  const bool mayBeColors = said.meaning == Meaning::COLORS || said.meaning == Meaning::VALUES;
  const StoredType stored = StoredType::of(layout.type);
  const NiftiType& type = *std::ranges::find_if(niftiTypes, [&](const NiftiType& known) {
    return known.kind == stored.kind && known.bytes == stored.bytes &&
           (known.colors == 1 || (mayBeColors && known.colors == layout.components));
  });
  const int planes = layout.components / type.colors;

  Header header{};
  header.sizeof_hdr = sizeof(Header);
  (versionOf<Header> == 1 ? "n+1\0"sv : "n+2\0\r\n\x1a\n"sv).copy(header.magic, sizeof(header.magic));
  const auto [width, height, depth] = layout.dimensions;
  const std::array<std::int64_t, 8> dim{planes > 1 ? 5 : 3, width, height, depth, 1, planes, 1, 1};
  for (std::size_t axis = 0; axis < dim.size(); ++axis)
    header.dim[axis] = static_cast<std::remove_extent_t<decltype(header.dim)>>(dim[axis]);
  header.intent_code = static_cast<short>(intentFor(said, planes));
  header.datatype = static_cast<short>(type.code);
  header.bitpix = static_cast<short>(8 * type.bytes * type.colors);
  header.scl_slope = 1;
  header.xyzt_units =
      static_cast<std::uint8_t>(std::ranges::find(lengthUnits, said.world.lengthUnit()) - lengthUnits.begin());
  setPlacement(header, layout.matrix, spaceCodeFor(layout));

  Description native{meaningOf(header.intent_code, type.colors, planes)};
  native.world.setLengthUnit(said.world.lengthUnit());
  // A user who sets a matrix and saves as NIfTI accepts NIfTI's anatomical space, so no note contradicts it.
  const bool isUsersChoice = said.world.space.empty() && said.world.definition == World::aligned;
  if (header.sform_code > 0 && !isUsersChoice) native.world.space = World::anatomical;
  const std::string extensions = extensionsWith(notesOn(said, native));
  header.vox_offset = static_cast<decltype(header.vox_offset)>(sizeof(header) + extensions.size());

  file.write(&header, sizeof(header));
  file.write(extensions);
  if (planes == 1) return array.writeTo(file);
  for (int plane = 0; plane < planes; ++plane) {
    array.forEachRun([&](const ConstArrayView& run) {
      for (std::int64_t element = plane; element < run.layout.elementCount(); element += planes)
        file.write(static_cast<const char*>(run.data) + element * type.bytes, type.bytes);
    });
  }
}

}  // namespace

bool startsAsNifti(std::string_view start) {
  const auto hasMagic = [&](std::size_t offset, char version) {
    return holdsAt(start, offset, fmt::format("n+{}", version) + '\0') ||
           holdsAt(start, offset, fmt::format("ni{}", version) + '\0');
  };
  return hasMagic(offsetof(nifti_1_header, magic), '1') || hasMagic(offsetof(nifti_2_header, magic), '2');
}

Source openNifti(Reading& reading) {
  const bool isDataFile =
      extensionOf(reading.path) == ".img" && !startsAsNifti(reading.input->peek(sizeof(nifti_1_header)));
  const std::shared_ptr<Input> header = isDataFile ? openPartner(reading, ".hdr") : reading.input;
  for (const bool isBigEndian : {false, true}) {
    if (hasSizeOf<nifti_1_header>(header->peek(4), isBigEndian))
      return openVersion<nifti_1_header>(reading, header, isBigEndian);
    if (hasSizeOf<nifti_2_header>(header->peek(4), isBigEndian))
      return openVersion<nifti_2_header>(reading, header, isBigEndian);
  }
  throw Error("it has no NIfTI or Analyze header");
}

void writeNifti(OutputFile& file, const SampleRuns& array) {
  (fitsVersion1(array.layout) ? writeVersion<nifti_1_header> : writeVersion<nifti_2_header>)(file, array);
}

}  // namespace inventor_cuda
