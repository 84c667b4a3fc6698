#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

#include "inventor_cuda/formats/samples/StoredArray.h"
#include "inventor_cuda/formats/zarr/Codecs.h"

namespace inventor_cuda::zarr {

using Json = nlohmann::json;
/// A number for each axis of an array, the slowest first.
using Shape = std::vector<std::int64_t>;

/// These two return a JSON null for a missing member or item.
const Json& member(const Json& object, const char* key);
const Json& item(const Json& list, std::size_t index);
/// Empty for anything but a string.
std::string textOf(const Json& value);

/// A group or an array, of Zarr 2 or 3.
struct Node {
  /// `name` is the node's path within the store, for error messages.
  Node(std::filesystem::path place, const std::string& name);

  /// One of the attributes of OME-Zarr, which 0.5 has moved into "ome".
  const Json& ome(const char* key) const;

  std::filesystem::path folder;
  std::vector<std::filesystem::path> files;  ///< The first is the one that `header` is from.
  int version = 3;
  bool isArray = false;
  Json header;
  Json attributes;
};

/// How a block of numbers has been turned into bytes.
struct Encoding {
  Shape order;  ///< The axes as they are stored, the slowest first.
  bool isBigEndian = false;
  std::vector<Codec> codecs;
};

/// What it takes to find and decode the chunks of an array.
struct ChunkedArray {
  /// Throws for what is not valid, or not supported.
  explicit ChunkedArray(const Node& node);

  bool isSharded() const { return !chunksInShard.empty(); }
  /// The file of a chunk or a shard, within the array's folder.
  std::string keyOf(const Shape& place) const;

  Shape shape;
  Shape chunk;  ///< Of the inner chunks, if there are shards.
  StoredType type;
  Encoding encoding;
  /// The real and the imaginary part of each sample of a missing chunk.
  std::array<double, 2> fill{};
  std::string keyPrefix;
  std::string keySeparator;

  Shape chunksInShard;
  Encoding indexEncoding;
  bool isIndexAtStart = false;
};

/// The product of the lengths, as a double, since an integer may overflow.
double productOf(const Shape& shape);

/// Such as "uint16".
std::string typeNameOf(const StoredType& type);

}  // namespace inventor_cuda::zarr
