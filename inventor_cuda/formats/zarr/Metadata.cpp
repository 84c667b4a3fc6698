#include "inventor_cuda/formats/zarr/Metadata.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "algorithms/core/Elements.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/FileInput.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda::zarr {
namespace {

namespace fs = std::filesystem;

/// In the order of StoredType::Kind.
constexpr std::array kindNames{"uint", "int", "float", "complex"};

/// Python writes NaN and Infinity without the quotes that JSON needs. This also limits the nesting, to protect
/// recursive code.
std::string asStrictJson(std::string_view text) {
  std::string strict;
  int depth = 0;
  for (bool isInString = false; !text.empty();) {
    std::size_t length = isInString && text[0] == '\\' ? 2 : 1;
    const char* quote = "";
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (isInString || !text.starts_with(word)) continue;
      length = word.size();
      quote = "\"";
    }
    if (text[0] == '"') isInString = !isInString;
    if (!isInString && (text[0] == '[' || text[0] == '{') && ++depth > 200) throw Error("it is nested too deeply");
    if (!isInString && (text[0] == ']' || text[0] == '}')) --depth;
    strict.append(quote).append(text.substr(0, length)).append(quote);
    text.remove_prefix(std::min(length, text.size()));
  }
  return strict;
}

Json readJson(const fs::path& path) try {
  Progress unseen;
  FileInput file(path, unseen);
  if (file.size() > 64 << 20) throw Error(fmt::format("it is implausibly long, at {}", bytesToText(file.size())));
  Json json = Json::parse(asStrictJson(toUtf8(file.take(file.size()))));
  if (!json.is_object()) throw Error("it holds no JSON object");
  return json;
} catch (const Json::exception& error) {
  const std::string_view cause = error.what();
  throw Error(fmt::format("its JSON is broken ({})", printable(cause.substr(cause.find(' ') + 1, 160))));
}

std::string shown(const Json& value) {
  return inQuotes(value.is_string() ? textOf(value) : value.dump(-1, ' ', true, Json::error_handler_t::replace));
}

[[noreturn]] void refuse(const char* what, const Json& value) {
  throw Error(fmt::format("its {} {} is not supported", what, shown(value)));
}

/// Zarr 3 gives each choice as a name, or as an object with a name and a configuration.
Json nameIn(const Json& choice) { return choice.contains("name") ? member(choice, "name") : choice; }
const Json& settingOf(const Json& choice, const char* key) { return member(member(choice, "configuration"), key); }

Shape shapeIn(const Json& list, const char* what) {
  constexpr std::size_t mostAxes = 32;
  const auto isLength = [](const Json& one) { return one.is_number_unsigned() && one.get<double>() < 0x1p62; };
  if (!list.is_array() || list.size() > mostAxes || !std::ranges::all_of(list, isLength))
    throw Error(fmt::format("its {} {} is no list of sizes", what, shown(list)));
  return list.get<Shape>();
}

Shape chunkShapeIn(const Json& list, const Shape& shape) {
  Shape chunk = shapeIn(list, "chunk shape");
  if (productOf(shape) == 0) std::ranges::replace(chunk, 0, 1);
  if (chunk.size() != shape.size() || productOf(chunk) == 0)
    throw Error(fmt::format("its chunk shape {} does not suit its shape", shown(list)));
  return chunk;
}

Shape axesInOrder(std::size_t count) {
  Shape order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// By the name of Zarr 3, or by NumPy's code, which Zarr 2 uses.
StoredType storedTypeOf(const Json& given) {
  const std::string name = textOf(nameIn(given));
  const std::string code = name.find_first_of("<>|") == 0 ? name.substr(1) : "";
  if (name == "bool" || code == "b1") return {};
  for (std::size_t kind = 0; kind < kindNames.size(); ++kind) {
    for (std::size_t bytes = 1; bytes <= 16; bytes *= 2) {
      const StoredType type{static_cast<StoredType::Kind>(kind), bytes};
      if (type.widened() && (name == typeNameOf(type) || code == kindNames[kind][0] + std::to_string(bytes)))
        return type;
    }
  }
  refuse("type", nameIn(given));
}

Codec codecNamed(const Json& given) {
  std::string name = textOf(given);
  if (name.starts_with("numcodecs.")) name.erase(0, name.find('.') + 1);
  if (name == "blosc") return Codec::BLOSC;
  if (name == "zstd") return Codec::ZSTD;
  if (name == "gzip" || name == "zlib") return Codec::DEFLATE;
  if (name == "crc32c") return Codec::CRC32C;
  refuse("codec", given);
}

Encoding encodingOf(const Json& codecs, std::size_t axisCount) {
  if (!codecs.is_array() || codecs.size() > 16) refuse("list of codecs", codecs);
  Encoding encoding{axesInOrder(axisCount)};
  bool areBytes = false;
  for (const Json& codec : codecs) {
    const std::string name = textOf(nameIn(codec));
    if (name == "sharding_indexed") throw Error("its codec \"sharding_indexed\" is supported only as the one codec");
    if (name == "transpose" && !areBytes) {
      Shape order = shapeIn(settingOf(codec, "order"), "order of axes");
      if (!std::ranges::is_permutation(order, encoding.order)) refuse("order of axes", settingOf(codec, "order"));
      for (std::int64_t& axis : order) axis = encoding.order[axis];
      encoding.order = order;
    } else if (name == "bytes" && !areBytes) {
      const Json& endian = settingOf(codec, "endian");
      encoding.isBigEndian = textOf(endian) == "big";
      if (!endian.is_null() && !encoding.isBigEndian && textOf(endian) != "little") refuse("byte order", endian);
      areBytes = true;
    } else {
      encoding.codecs.push_back(codecNamed(nameIn(codec)));
    }
  }
  if (!areBytes) throw Error("its codecs lack \"bytes\"");
  return encoding;
}

/// Of a real number, or of one part of a complex one.
double fillIn(const Json& value, StoredType type) {
  if (value.is_null()) return 0;
  if (value.is_boolean()) return value.get<bool>();
  if (type.kind == StoredType::COMPLEX) type = {StoredType::REAL, type.bytes / 2};
  const ElementType widened = type.widened().value_or(ElementType::DOUBLE);
  if (value.is_number() && algorithms::holds(widened, value.get<double>())) return value.get<double>();
  const std::string text = type.kind == StoredType::REAL ? textOf(value) : "";
  if (text == "NaN" || text == "Infinity" || text == "-Infinity") return parseExactly<double>(text).value_or(0);
  std::uint64_t bits = 0;
  const char* const end = text.data() + text.size();
  if (!text.starts_with("0x") || std::from_chars(text.data() + 2, end, bits, 16).ptr != end)
    refuse("fill value", value);
  FileFacts ignored;
  const ArrayView one{&bits, {widened, {1, 1, 1}}};
  decodeElements(one, type, ignored);
  return algorithms::ElementReader(one).as<double>(0);
}

void readVersion2(const Node& node, ChunkedArray& array) {
  const Json& header = node.header;
  array.chunk = chunkShapeIn(member(header, "chunks"), array.shape);
  array.type = storedTypeOf(member(header, "dtype"));
  array.encoding = {axesInOrder(array.shape.size()), textOf(member(header, "dtype")).starts_with('>')};
  const Json& order = member(header, "order");
  if (textOf(order) != "C" && textOf(order) != "F") refuse("order", order);
  if (textOf(order) == "F") std::ranges::reverse(array.encoding.order);

  for (const Json& filter : member(header, "filters"))
    array.encoding.codecs.push_back(codecNamed(member(filter, "id")));
  if (const Json& compressor = member(header, "compressor"); !compressor.is_null())
    array.encoding.codecs.push_back(codecNamed(member(compressor, "id")));

  array.keySeparator = textOf(member(header, "dimension_separator"));
  if (!array.keySeparator.empty()) return;
  // Early writers nested their chunks without saying so. The first chunk that is found tells.
  array.keySeparator = ".";
  std::error_code ignored;
  for (fs::directory_iterator entry(node.folder, ignored), end; entry != end; entry.increment(ignored)) {
    if (!isDigit(entry->path().filename().c_str()[0])) continue;
    if (entry->is_directory(ignored)) array.keySeparator = "/";
    break;
  }
}

void readShards(const Json& codec, ChunkedArray& array) {
  array.chunksInShard = std::exchange(array.chunk, chunkShapeIn(settingOf(codec, "chunk_shape"), array.shape));
  for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
    if (array.chunksInShard[axis] % array.chunk[axis] != 0) throw Error("its chunks do not divide its shards");
    array.chunksInShard[axis] /= array.chunk[axis];
  }
  if (productOf(array.chunksInShard) > 0x1p22) throw Error("its shards are too large: each has over 4194304 chunks");
  array.encoding = encodingOf(settingOf(codec, "codecs"), array.shape.size());
  const Json& indexCodecs = settingOf(codec, "index_codecs");
  const Encoding& index = array.indexEncoding = encodingOf(indexCodecs, array.shape.size() + 1);
  if (!std::ranges::is_sorted(index.order) ||
      std::ranges::count(index.codecs, Codec::CRC32C) != std::ssize(index.codecs))
    refuse("encoding of a shard's index", indexCodecs);
  array.isIndexAtStart = textOf(settingOf(codec, "index_location")) == "start";
}

void readVersion3(const Json& header, ChunkedArray& array) {
  const Json& grid = member(header, "chunk_grid");
  if (textOf(nameIn(grid)) != "regular") refuse("chunk grid", nameIn(grid));
  array.chunk = chunkShapeIn(settingOf(grid, "chunk_shape"), array.shape);
  array.type = storedTypeOf(member(header, "data_type"));
  for (const Json& transformer : member(header, "storage_transformers"))
    refuse("storage transformer", nameIn(transformer));

  const Json& keys = member(header, "chunk_key_encoding");
  const bool isDefault = textOf(nameIn(keys)) == "default";
  if (!isDefault && textOf(nameIn(keys)) != "v2") refuse("chunk key encoding", nameIn(keys));
  array.keyPrefix = isDefault ? "c" : "";
  array.keySeparator = textOf(settingOf(keys, "separator"));
  if (array.keySeparator.empty()) array.keySeparator = isDefault ? "/" : ".";

  const Json& codecs = member(header, "codecs");
  if (codecs.size() == 1 && textOf(nameIn(item(codecs, 0))) == "sharding_indexed")
    return readShards(item(codecs, 0), array);
  array.encoding = encodingOf(codecs, array.shape.size());
}

/// Version 3 lets an extension change what the chunks mean, unless it says that it does not.
void requireKnownKeys(const Json& header) {
  const std::vector known = wordsOf(
      "zarr_format node_type attributes consolidated_metadata shape data_type chunk_grid chunk_key_encoding fill_value "
      "codecs storage_transformers dimension_names");
  for (const auto& entry : header.items()) {
    if (std::ranges::count(known, entry.key()) == 0 && member(entry.value(), "must_understand") != false)
      refuse("extension", entry.key());
  }
}

}  // namespace

const Json& item(const Json& list, std::size_t index) {
  static const Json null;
  return list.is_array() && index < list.size() ? list[index] : null;
}

const Json& member(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() ? item(object, SIZE_MAX) : *found;
}

std::string textOf(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

double productOf(const Shape& shape) {
  double product = 1;
  for (const std::int64_t length : shape) product = std::min(product * static_cast<double>(length), 1e100);
  return product;
}

std::string typeNameOf(const StoredType& type) { return kindNames.at(type.kind) + std::to_string(8 * type.bytes); }

Node::Node(fs::path place, const std::string& name) : folder(std::move(place)) {
  const auto read = [&](const char* file, Json& json) {
    if (std::error_code ignored; !exists(symlink_status(folder / file, ignored))) return false;
    json = withPrefix(fmt::format("its file {}: ", inQuotes((fs::path(name) / file).string())),
                      [&] { return readJson(folder / file); });
    files.push_back(folder / file);
    return true;
  };
  if (read("zarr.json", header)) {
    isArray = textOf(member(header, "node_type")) == "array";
    attributes = member(header, "attributes");
    requireKnownKeys(header);
  } else {
    version = 2;
    isArray = read(".zarray", header);
    if (!isArray && !read(".zgroup", header))
      throw Error(fmt::format("{} has no zarr.json, .zarray or .zgroup", name.empty() ? "it" : inQuotes(name)));
    read(".zattrs", attributes);
  }
  const Json& format = member(header, "zarr_format");
  if (!format.is_number() || format.get<double>() != version) refuse("zarr_format", format);
}

const Json& Node::ome(const char* key) const {
  return member(attributes.contains("ome") ? member(attributes, "ome") : attributes, key);
}

ChunkedArray::ChunkedArray(const Node& node) {
  if (!node.isArray) throw Error("it is a group, where an array belongs");
  shape = shapeIn(member(node.header, "shape"), "shape");
  node.version == 2 ? readVersion2(node, *this) : readVersion3(node.header, *this);
  if (keySeparator != "/" && keySeparator != ".") refuse("separator", keySeparator);
  if (productOf(chunk) * static_cast<double>(type.bytes) > 0x1p31)
    throw Error("its chunks are too large: each has over 2 GiB");
  const Json& value = member(node.header, "fill_value");
  const bool isPair = type.kind == StoredType::COMPLEX && value.is_array();
  fill = {fillIn(isPair ? item(value, 0) : value, type), isPair ? fillIn(item(value, 1), type) : 0};
  type.isBigEndian = encoding.isBigEndian;
  // xarray keeps netCDF's attribute _Unsigned.
  if (type.kind != StoredType::SIGNED || lowerCase(textOf(member(node.attributes, "_Unsigned"))) != "true") return;
  type.kind = StoredType::UNSIGNED;
  fill = {type.asUnsigned(fill[0]), 0};
}

std::string ChunkedArray::keyOf(const Shape& place) const {
  std::string key = keyPrefix;
  for (const std::int64_t index : place) key += (key.empty() ? "" : keySeparator) + std::to_string(index);
  return key.empty() ? "0" : key;
}

}  // namespace inventor_cuda::zarr
