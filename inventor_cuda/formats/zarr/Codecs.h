#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

/// The steps between the samples of a chunk and its bytes on disk. Each thread needs objects of its own.
namespace inventor_cuda::zarr {

enum class Codec { BLOSC, ZSTD, DEFLATE, CRC32C };

/// Memory that is reused from chunk to chunk, and is never cleared.
struct Scratch {
  char* reserve(std::size_t bytes);

  std::shared_ptr<char> memory;
  std::size_t capacity = 0;
};

class Decoder {
 public:
  /// Undoes `codecs`, the last first, on the `stored` bytes at the start of `data`. Throws unless that gives `bytes`.
  void decode(const std::vector<Codec>& codecs, std::size_t stored, std::size_t bytes);

  Scratch data;

 private:
  std::size_t unpack(Codec codec, std::string_view packed, std::size_t room);

  Scratch spare_;
  std::shared_ptr<ZSTD_DCtx_s> zstd_;
};

/// Compresses with zstd, and adds its checksum.
class Encoder {
 public:
  static constexpr int level = 1;

  /// The result lasts until the next call.
  std::string_view encode(std::string_view samples);

 private:
  Scratch packed_;
  std::shared_ptr<ZSTD_CCtx_s> zstd_;
};

}  // namespace inventor_cuda::zarr
