// The program read-hdf5, which alone links libhdf5. It reads nothing but the file that it is given.
#include <dlfcn.h>
#include <fmt/ranges.h>
#include <hdf5.h>
#include <zlib.h>

#include <bit>
#include <climits>
#include <cmath>
#include <functional>
#include <memory>

#include "inventor_cuda/formats/hdf5/Requests.h"
#include "inventor_cuda/formats/io/ChildProgram.h"
#include "inventor_cuda/formats/io/Words.h"

using namespace inventor_cuda;
using namespace hdf5;

namespace {

/// The fewest bytes that a chunk has unpacked to.
std::size_t shortestInflated = SIZE_MAX;

std::string causeOfFailure() {
  std::string cause;
  const auto takeInnermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, takeInnermost, &cause);
  return cause;
}

template <class Status>
Status checked(Status status) {
  if (status >= 0) return status;
  const std::string cause = causeOfFailure();
  throw Error(fmt::format("{} ({})",
                          cause.starts_with("truncated") ? "the file is truncated"
                          : cause.starts_with("bad version number")
                              ? "the HDF5 data is damaged, or needs a newer libhdf5"
                              : "the HDF5 data is damaged or not supported",
                          cause));
}

/// Owns what a function of libhdf5 has just returned, and throws if that failed.
class Id {
 public:
  Id(hid_t id) : id_(checked(id)) {}
  Id(const Id&) = delete;
  Id& operator=(const Id&) = delete;
  ~Id() { H5Idec_ref(id_); }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

hid_t file() {
  static const Id opened = [] {
    // A lock would keep the file's writer out, and fails on some network file systems.
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    checked(H5PLset_loading_state(0));
    checked(H5Lunregister(H5L_TYPE_EXTERNAL));
    const Id access = H5Pcreate(H5P_FILE_ACCESS);
    // The default driver needs the file's real path, which an unpacked or deleted file lacks. The stdio driver gives
    // poorer error messages.
    if (std::array<char, PATH_MAX> path{}; !realpath(child::fileName, path.data())) checked(H5Pset_fapl_stdio(access));
    // A file that is being written, or whose writer has crashed, opens only in SWMR mode.
    const hid_t usual = H5Fopen(child::fileName, H5F_ACC_RDONLY, access);
    const bool isShared = usual < 0 && causeOfFailure().find("open for write") != std::string::npos;
    return Id(isShared ? H5Fopen(child::fileName, H5F_ACC_RDONLY | H5F_ACC_SWMR_READ, access) : usual);
  }();
  return opened;
}

bool isNumber(hid_t type) {
  const H5T_class_t kind = H5Tget_class(type);
  return kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM || kind == H5T_BITFIELD;
}

std::size_t countOf(hid_t attribute) { return checked(H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute)))); }

Attribute attributeOf(hid_t object, const char* name) {
  Attribute result;
  if (checked(H5Aexists(object, name)) == 0) return result;
  const Id attribute = H5Aopen(object, name, H5P_DEFAULT);
  const Id type = H5Aget_type(attribute);
  const std::size_t count = countOf(attribute);
  if (count == 0 || count > 256) return result;
  if (isNumber(type) && H5Tget_class(type) != H5T_BITFIELD) {
    result.isReal = H5Tget_class(type) == H5T_FLOAT;
    result.numbers.resize(count);
    checked(H5Aread(attribute, H5T_NATIVE_DOUBLE, result.numbers.data()));
  } else if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> texts(count);
    checked(H5Aread(attribute, type, static_cast<void*>(texts.data())));
    for (char* text : texts) {
      result.texts.emplace_back(text ? text : "");
      H5free_memory(text);
    }
  } else if (H5Tget_class(type) == H5T_STRING) {
    const std::size_t length = H5Tget_size(type);
    std::string letters(count * length, '\0');
    checked(H5Aread(attribute, type, letters.data()));
    for (const char* text = letters.data(); result.texts.size() < count; text += length)
      result.texts.emplace_back(text, strnlen(text, length));
  }
  return result;
}

std::vector<std::string> scalesOf(hid_t set) {
  if (checked(H5Aexists(set, "DIMENSION_LIST")) == 0) return {};
  const Id attribute = H5Aopen(set, "DIMENSION_LIST", H5P_DEFAULT);
  if (H5Tget_class(Id(H5Aget_type(attribute))) != H5T_VLEN) return {};
  std::vector<hvl_t> lists(countOf(attribute));
  checked(H5Aread(attribute, Id(H5Tvlen_create(H5T_STD_REF_OBJ)), lists.data()));
  std::vector<std::string> names;
  for (const hvl_t& list : lists) {
    // A data set that was copied from another file refers to nothing.
    std::array<char, 1024> name{};
    if (list.len > 0) H5Rget_name(set, H5R_OBJECT, list.p, name.data(), name.size() - 1);
    names.emplace_back(name.data() + (name[0] == '/' ? 1 : 0));
    H5free_memory(list.p);
  }
  return names;
}

/// netCDF keeps an empty data set for a dimension that has no coordinates.
bool isOnlyDimension(hid_t set) {
  return attributeOf(set, "NAME").text().starts_with("This is a netCDF dimension but not");
}

Sizes shapeOf(hid_t set, hid_t creation) {
  // Asking a virtual data set for its size may open the files that it names.
  const bool isVirtual = H5Pget_layout(creation) == H5D_VIRTUAL;
  std::size_t parts = 0;
  if (isVirtual && (H5Pget_virtual_count(creation, &parts) < 0 || parts == 0)) return {0};
  const Id space = isVirtual ? H5Pget_virtual_vspace(creation, 0) : H5Dget_space(set);
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  std::vector<hsize_t> shape(checked(H5Sget_simple_extent_ndims(space)));
  std::vector<hsize_t> most = shape;
  checked(H5Sget_simple_extent_dims(space, shape.data(), most.data()));
  if (!std::ranges::equal(shape, most, std::less_equal()))
    throw Error("the HDF5 data is damaged (an array is larger than it may be)");
  return {shape.begin(), shape.end()};
}

herr_t addEntry(hid_t group, const char* name, const H5L_info_t* link, void* list) {
  child::allowStep();
  Entry entry{name};
  try {
    const Id set = H5Oopen(group, name, H5P_DEFAULT);
    if (H5Iget_type(set) != H5I_DATASET || isOnlyDimension(set)) return 0;
    const Id type = H5Dget_type(set);
    if (isNumber(type))
      entry.kind = attributeOf(set, "CLASS").text() == "DIMENSION_SCALE" ? Entry::COORDINATES : Entry::NUMBERS;
    entry.size = 1;
    for (const std::int64_t length : shapeOf(set, Id(H5Dget_create_plist(set))))
      entry.size *= static_cast<double>(length);
    entry.namesCoordinates = H5Aexists(set, "coordinates");
    entry.elementBytes = H5Tget_size(type);
  } catch (const Error&) {
    if (link->type == H5L_TYPE_HARD) entry.kind = Entry::DAMAGED;
    if (link->type != H5L_TYPE_HARD) entry.size = HUGE_VAL;
  }
  static_cast<std::vector<Entry>*>(list)->push_back(entry);
  return 0;
}

std::string refusalOfLink(const std::string& name) {
  H5L_info_t link{};
  for (std::size_t end = 0; end != std::string::npos;) {
    end = name.find('/', end + 1);
    if (H5Lget_info(file(), name.substr(0, end).c_str(), &link, H5P_DEFAULT) < 0) return "is not there";
    if (link.type > H5L_TYPE_SOFT) return "is an external link, which is not followed; open the file that it names";
  }
  const hid_t object = H5Oopen(file(), name.c_str(), H5P_DEFAULT);
  if (object < 0 && link.type == H5L_TYPE_SOFT) return "is a link that leads to nothing within the file";
  return H5Iget_type(Id(object)) != H5I_DATASET ? "is a group, and no array" : "";
}

std::string refusalOfStorage(hid_t set, hid_t creation) {
  if (H5Pget_layout(creation) == H5D_VIRTUAL)
    return "is a virtual data set, whose sources are not followed; open one of those";
  if (checked(H5Pget_external_count(creation)) > 0)
    return "has external storage, which is not followed; read that file as raw data";
  if (const Id type = H5Dget_type(set); !isNumber(type)) {
    return H5Tget_class(type) == H5T_STRING     ? "holds strings, and no numbers"
           : H5Tget_class(type) == H5T_COMPOUND ? "has a compound type; save each of its parts as an array of numbers"
                                                : "has a type that is no plain number";
  }
  for (int index = 0; index < checked(H5Pget_nfilters(creation)); ++index) {
    std::array<char, 40> name{};
    const H5Z_filter_t filter =
        checked(H5Pget_filter2(creation, index, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr));
    if (H5Zfilter_avail(filter) <= 0)
      return "needs the filter " + std::to_string(filter) + (name[0] ? " (" + std::string(name.data()) + ')' : "") +
             ", and plug-ins are not loaded; save it with gzip";
  }
  return isOnlyDimension(set) ? "is a dimension that has no values" : "";
}

/// Whether InventorCuda can decode this type itself, which is faster than libhdf5.
bool isPlain(hid_t number) {
  const std::size_t bytes = H5Tget_size(number);
  const std::size_t bias = bytes == 2 ? 15 : bytes == 4 ? 127 : 1023;
  return std::has_single_bit(bytes) && bytes <= 8 && H5Tget_precision(number) == 8 * bytes &&
         H5Tget_order(number) != H5T_ORDER_VAX && (H5Tget_class(number) != H5T_FLOAT || H5Tget_ebias(number) == bias);
}

/// An enumeration's integers, or else the type itself.
hid_t numberOf(hid_t type) { return H5Tget_class(type) == H5T_ENUM ? H5Tget_super(type) : H5Tcopy(type); }

/// The type in which the elements are handed over.
hid_t sentTypeOf(hid_t set) {
  const Id stored = H5Dget_type(set);
  const Id number = numberOf(stored);
  if (isPlain(number)) return H5Tcopy(stored);
  if (H5Tget_class(number) == H5T_FLOAT) return H5Tcopy(H5Tget_size(number) > 4 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT);
  return H5Tget_native_type(number, H5T_DIR_ASCEND);
}

Sizes chunkOf(hid_t creation) {
  if (H5Pget_layout(creation) != H5D_CHUNKED) return {};
  std::array<hsize_t, H5S_MAX_RANK> chunk{};
  return {chunk.begin(),
          chunk.begin() + std::min(checked(H5Pget_chunk(creation, chunk.size(), chunk.data())), H5S_MAX_RANK)};
}

/// The variable lies beside the data set, unless it has a path.
void addProjection(DataSet& said, const std::string& mapping) {
  const std::string name = mapping.starts_with('/') ? mapping : said.name.substr(0, said.name.rfind('/') + 1) + mapping;
  if (mapping.empty() || !refusalOfLink(name).empty()) return;
  const Id variable = H5Dopen2(file(), name.c_str(), H5P_DEFAULT);
  for (const char* const attribute : {"crs_wkt", "spatial_ref", "grid_mapping_name"}) {
    if (said.projection.empty()) said.projection = attributeOf(variable, attribute).text();
  }
  for (const char* const parameter :
       {"false_easting", "false_northing", "grid_north_pole_latitude", "grid_north_pole_longitude",
        "latitude_of_projection_origin", "longitude_of_central_meridian", "longitude_of_projection_origin",
        "scale_factor_at_central_meridian", "scale_factor_at_projection_origin", "standard_parallel",
        "straight_vertical_longitude_from_pole"}) {
    for (const double number : attributeOf(variable, parameter).numbers)
      said.projectionNumbers += parameter + ('=' + std::to_string(number));
  }
}

/// Imaris pads its arrays to whole chunks. Its attributes are arrays of single characters.
void cropToImaris(DataSet& said) {
  const auto lettersOf = [](hid_t group, const std::string& name) {
    return fmt::to_string(fmt::join(attributeOf(group, name.c_str()).texts, ""));
  };
  const Id channel = H5Gopen2(file(), said.name.substr(0, said.name.rfind('/') + 1).c_str(), H5P_DEFAULT);
  if (checked(H5Aexists(channel, "ImageSizeX")) == 0) return;
  const Id image = H5Gopen2(file(), "DataSetInfo/Image", H5P_DEFAULT);
  const std::string unit = lettersOf(image, "Unit");
  const double micrometers = unit == "m" ? 1e6 : unit == "mm" ? 1e3 : unit == "nm" ? 1e-3 : 1;
  for (int axis = 0; axis < 3; ++axis) {
    const auto length =
        parseExactly<std::int64_t>(lettersOf(channel, fmt::format("ImageSize{}", "ZYX"[axis]))).value_or(0);
    if (length < 1 || length > said.shape[axis])
      throw Error("the Imaris data is damaged (its size does not suit its array)");
    const auto endOf = [&](const char* name, double otherwise) {
      return parseExactly<double>(lettersOf(image, name + std::to_string(2 - axis))).value_or(otherwise) * micrometers;
    };
    const double step =
        (endOf("ExtMax", static_cast<double>(length)) - endOf("ExtMin", 0)) / static_cast<double>(length);
    said.shape[axis] = length;
    said.elementSize.numbers.push_back(step);
    said.origin.numbers.push_back(endOf("ExtMin", 0) + step / 2);
  }
  said.offset = 0;
}

DataSet describe(const std::string& name) {
  DataSet said{name, refusalOfLink(name)};
  if (!said.refusal.empty()) return said;
  const Id set = H5Dopen2(file(), name.c_str(), H5P_DEFAULT);
  const Id creation = H5Dget_create_plist(set);
  said.refusal = refusalOfStorage(set, creation);
  if (!said.refusal.empty()) return said;

  said.shape = shapeOf(set, creation);
  said.chunk = chunkOf(creation);
  const Id sent = sentTypeOf(set);
  const Id number = numberOf(sent);
  said.isReal = H5Tget_class(number) == H5T_FLOAT;
  said.isSigned = H5Tget_class(number) == H5T_INTEGER && H5Tget_sign(number) == H5T_SGN_2;
  said.isBigEndian = H5Tget_order(number) == H5T_ORDER_BE;
  said.elementBytes = H5Tget_size(sent);
  if (H5Pget_layout(creation) == H5D_CONTIGUOUS && H5Tequal(sent, Id(H5Dget_type(set))) > 0) {
    std::uint64_t bytes = said.elementBytes;
    for (const std::int64_t length : said.shape) bytes *= length;
    // A data set has no storage until it is written to.
    const hsize_t stored = H5Dget_storage_size(set);
    if (stored > 0 && stored < bytes) throw Error("the HDF5 data is damaged (an array is larger than its storage)");
    if (stored > 0) said.offset = H5Dget_offset(set);
  }

  said.scales = scalesOf(set);
  said.labels = attributeOf(set, "DIMENSION_LABELS");
  said.units = attributeOf(set, "units");
  said.axis = attributeOf(set, "axis");
  said.standardName = attributeOf(set, "standard_name");
  said.isUnsigned = attributeOf(set, "_Unsigned");
  said.scaleFactor = attributeOf(set, "scale_factor");
  said.addOffset = attributeOf(set, "add_offset");
  said.fillValue = attributeOf(set, "_FillValue");
  said.missingValue = attributeOf(set, "missing_value");
  said.validRange = attributeOf(set, "valid_range");
  said.validMin = attributeOf(set, "valid_min");
  said.validMax = attributeOf(set, "valid_max");
  said.elementSize = attributeOf(set, "element_size_um");
  said.positive = attributeOf(set, "positive");
  // The long form is "crs: x y".
  const std::string mapping = attributeOf(set, "grid_mapping").text();
  addProjection(said, mapping.substr(0, mapping.find(':')));
  if (name.ends_with("/Data") && said.shape.size() == 3) cropToImaris(said);
  return said;
}

/// A data set that stays open from one request to the next, for the sake of its cache.
class Reader {
 public:
  explicit Reader(std::string name)
      : name_(std::move(name)), set_(open()), creation_(H5Dget_create_plist(set_)), type_(sentTypeOf(set_)) {}

  const std::string& name() const { return name_; }

  void read(const Sizes& start, const Sizes& count, char* memory) {
    try {
      readAtOnce(start, count, memory);
    } catch (const Error&) {
      // libhdf5 does not say which chunk has failed, so each is tried alone.
      if (chunk_.size() == start.size() && !start.empty()) blameChunk(start, count, memory);
      throw;
    }
  }

 private:
  void blameChunk(Sizes place, const Sizes& count, char* memory, std::size_t axis = 0) {
    if (axis < place.size()) {
      const std::int64_t end = place[axis] + count[axis];
      for (place[axis] -= place[axis] % chunk_[axis]; place[axis] < end; place[axis] += chunk_[axis])
        blameChunk(place, count, memory, axis + 1);
      return;
    }
    try {
      readAtOnce(place, Sizes(place.size(), 1), memory);
    } catch (const Error& error) {
      throw Error(fmt::format("in the chunk at [{}], {}", fmt::join(place, ", "), error.what()));
    }
  }

  void readAtOnce(const Sizes& start, const Sizes& count, char* memory) {
    const Id all = H5Dget_space(set_);
    const std::vector<hsize_t> first(start.begin(), start.end());
    const std::vector<hsize_t> size(count.begin(), count.end());
    const Id part = H5Screate_simple(static_cast<int>(size.size()), size.data(), nullptr);
    if (H5Sget_simple_extent_ndims(all) != std::ssize(size) ||
        H5Sget_simple_extent_npoints(part) * H5Tget_size(type_) > childMemoryBytes)
      throw Error("the file has changed while it was read");
    if (!size.empty()) checked(H5Sselect_hyperslab(all, H5S_SELECT_SET, first.data(), nullptr, size.data(), nullptr));
    if (mayLoseChunks_ && lacksChunk(first, size)) requireUnwrittenChunks();
    child::allowStep(childMemoryBytes + chunkBytes_);
    fillWhereLibraryWillNot(part, memory);
    shortestInflated = SIZE_MAX;
    checked(H5Dread(set_, type_, part, all, H5P_DEFAULT, memory));
    if (inflatesToChunks_ && shortestInflated < chunkBytes_)
      throw Error("the HDF5 data is damaged (a chunk unpacks to too few bytes)");
  }

  hid_t open() {
    {
      const Id set = H5Dopen2(file(), name_.c_str(), H5P_DEFAULT);
      const Id creation = H5Dget_create_plist(set);
      if (!refusalOfStorage(set, creation).empty()) throw Error("the file has changed while it was read");
      chunkBytes_ = H5Tget_size(Id(H5Dget_type(set)));
      chunk_ = chunkOf(creation);
      for (const std::int64_t length : chunk_) chunkBytes_ *= length;
      H5D_chunk_index_t kind{};
      mayLoseChunks_ = !chunk_.empty() && H5Dget_chunk_index_type(set, &kind) >= 0 && kind == H5D_CHUNK_IDX_BTREE;
      // HDF5 has no chunk of 4 GiB.
      chunkBytes_ = std::min<std::size_t>(chunkBytes_, UINT32_MAX);
      for (int index = 0; index < H5Pget_nfilters(creation); ++index) {
        const H5Z_filter_t filter = H5Pget_filter2(creation, index, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
        inflatesToChunks_ &= filter <= H5Z_FILTER_FLETCHER32;
      }
    }
    // Chunks that share a slot throw each other out, which a large prime makes rare.
    constexpr std::size_t slots = 65521;
    const Id access = H5Pcreate(H5P_DATASET_ACCESS);
    checked(H5Pset_chunk_cache(access, slots, std::max(cacheBytes, chunkBytes_), H5D_CHUNK_CACHE_W0_DEFAULT));
    return H5Dopen2(file(), name_.c_str(), access);
  }

  bool lacksChunk(std::vector<hsize_t> place, const std::vector<hsize_t>& size, std::size_t axis = 0) const {
    hsize_t bytes = 0;
    if (axis == place.size()) return H5Dget_chunk_storage_size(set_, place.data(), &bytes) < 0 || bytes == 0;
    const hsize_t end = place[axis] + size[axis];
    const hsize_t step = chunk_.at(axis);
    for (place[axis] -= place[axis] % step; place[axis] < end; place[axis] += step) {
      if (lacksChunk(place, size, axis + 1)) return true;
    }
    return false;
  }

  /// A chunk with a damaged key looks unwritten, but is still included in the count of chunks.
  void requireUnwrittenChunks() {
    const Sizes shape = shapeOf(set_, creation_);
    hsize_t places = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) places *= (shape[axis] - 1) / chunk_[axis] + 1;
    constexpr std::size_t largeIndexBytes = 256 << 20;
    child::allowStep(largeIndexBytes);
    hsize_t written = 0;
    checked(H5Dget_num_chunks(set_, Id(H5Dget_space(set_)), &written));
    if (written >= places) throw Error("the HDF5 data is damaged (its index has lost a chunk)");
    mayLoseChunks_ = false;
  }

  /// A file can tell libhdf5 not to fill unwritten elements, which would leave old data in the memory.
  void fillWhereLibraryWillNot(hid_t part, char* memory) const {
    H5D_fill_time_t time{};
    H5D_fill_value_t state{};
    checked(H5Pget_fill_time(creation_, &time));
    checked(H5Pfill_value_defined(creation_, &state));
    if (time != H5D_FILL_TIME_NEVER && state != H5D_FILL_VALUE_UNDEFINED) return;
    std::array<char, 16> value{};
    if (state == H5D_FILL_VALUE_USER_DEFINED) checked(H5Pget_fill_value(creation_, type_, value.data()));
    checked(H5Dfill(value.data(), type_, memory, type_, part));
  }

  std::string name_;
  Sizes chunk_;
  std::size_t chunkBytes_ = 0;
  /// Only the oldest kind of index has no checksums.
  bool mayLoseChunks_ = false;
  /// Whether no filter but deflate makes a chunk shorter.
  bool inflatesToChunks_ = true;
  Id set_;
  Id creation_;
  Id type_;
};

ChildMessage answer(ChildMessage& request, char* memory) {
  const auto kind = request.take<Request>();
  if (kind == Request::LIST) {
    std::vector<Entry> entries;
    checked(H5Lvisit(file(), H5_INDEX_NAME, H5_ITER_INC, addEntry, &entries));
    return ChildMessage::of(std::move(entries));
  }
  const auto name = request.take<std::string>();
  if (kind == Request::DESCRIBE) return ChildMessage::of(describe(name));

  static std::unique_ptr<Reader> reader;
  if (!reader || reader->name() != name) reader = std::make_unique<Reader>(name);
  const auto start = request.take<Sizes>();
  reader->read(start, request.take<Sizes>(), memory);
  return {};
}

}  // namespace

/// libhdf5 does not check the length of an unpacked chunk, and makes up the rest. Interposing this zlib function is the
/// only way to learn that length without unpacking twice.
extern "C" [[gnu::visibility("default")]] int inflateEnd(z_streamp strm) {
  static const auto inZlib = reinterpret_cast<decltype(&inflateEnd)>(dlsym(RTLD_NEXT, "inflateEnd"));
  shortestInflated = std::min<std::size_t>(shortestInflated, strm->total_out);
  return inZlib(strm);
}

int main() { child::serve(answer); }
