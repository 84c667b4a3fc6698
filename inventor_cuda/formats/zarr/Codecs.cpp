#include "inventor_cuda/formats/zarr/Codecs.h"

#include <Sonames.h>
#include <blosc.h>
#include <zstd.h>

#include <array>
#include <cstring>
#include <ranges>

#include "interop/SharedLibrary.h"
#include "interop/Text.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/Decoders.h"

namespace inventor_cuda::zarr {
namespace {

struct Libblosc {
  SharedLibrary library{sonames::blosc, "Zarr's blosc chunks"};
  LIBRARY_FUNCTION(library, blosc_cbuffer_validate);
  LIBRARY_FUNCTION(library, blosc_decompress_ctx);
};

struct Libzstd {
  SharedLibrary library{sonames::zstd, "Zarr's zstd chunks"};
  LIBRARY_FUNCTION(library, ZSTD_CCtx_setParameter);
  LIBRARY_FUNCTION(library, ZSTD_compress2);
  LIBRARY_FUNCTION(library, ZSTD_compressBound);
  LIBRARY_FUNCTION(library, ZSTD_createCCtx);
  LIBRARY_FUNCTION(library, ZSTD_createDCtx);
  LIBRARY_FUNCTION(library, ZSTD_decompressDCtx);
  LIBRARY_FUNCTION(library, ZSTD_freeCCtx);
  LIBRARY_FUNCTION(library, ZSTD_freeDCtx);
  LIBRARY_FUNCTION(library, ZSTD_getErrorName);
  LIBRARY_FUNCTION(library, ZSTD_isError);
};

/// Table n has the remainder of each byte that n zeros follow, so that eight bytes take one step.
auto makeCrcTables() {
  constexpr std::uint32_t castagnoli = 0x82f63b78;
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t rest = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) rest = rest >> 1 ^ (rest & 1) * castagnoli;
      table[byte] = rest;
    }
  }
  return tables;
}

std::uint32_t crc32cOf(std::string_view bytes) {
  static const auto tables = makeCrcTables();
  std::uint32_t rest = ~0U;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    const std::uint64_t word = HeaderBytes{bytes}.at<std::uint64_t>(0) ^ rest;
    rest = 0;
#pragma GCC unroll 8
    for (int place = 0; place < 8; ++place) rest ^= tables[7 - place][word >> 8 * place & 255];
  }
  for (const char byte : bytes) rest = rest >> 8 ^ tables[0][(rest ^ static_cast<std::uint8_t>(byte)) & 255];
  return ~rest;
}

}  // namespace

char* Scratch::reserve(std::size_t bytes) {
  if (!memory || bytes > capacity) {
    memory.reset(static_cast<char*>(operator new(bytes)), [](char* finished) { operator delete(finished); });
    capacity = bytes;
  }
  return memory.get();
}

std::size_t Decoder::unpack(Codec codec, std::string_view packed, std::size_t room) {
  char* const result = spare_.reserve(room);
  if (codec == Codec::DEFLATE)
    return gunzipped(std::make_shared<MemoryInput>(std::string(packed)))->readSome(result, room);
  if (codec == Codec::BLOSC) {
    const auto& blosc = loaded<Libblosc>();
    std::size_t size = 0;
    const bool isSound = blosc.blosc_cbuffer_validate(packed.data(), packed.size(), &size) == 0 && size <= room;
    if (!isSound || blosc.blosc_decompress_ctx(packed.data(), result, size, 1) != static_cast<int>(size))
      throw Error("the blosc data is broken or truncated");
    return size;
  }
  const auto& zstd = loaded<Libzstd>();
  if (!zstd_) zstd_.reset(zstd.ZSTD_createDCtx(), zstd.ZSTD_freeDCtx);
  if (!zstd_) throw std::bad_alloc();
  const std::size_t size = zstd.ZSTD_decompressDCtx(zstd_.get(), result, room, packed.data(), packed.size());
  if (zstd.ZSTD_isError(size))
    throw Error(concat("the zstd data is broken or truncated (", zstd.ZSTD_getErrorName(size), ')'));
  return size;
}

void Decoder::decode(const std::vector<Codec>& codecs, std::size_t stored, std::size_t bytes) {
  // No codec gives more than this for a byte, so a small file cannot claim much memory.
  constexpr std::size_t bestRatio = 1 << 16;
  for (const Codec codec : codecs | std::views::reverse) {
    const std::string_view packed(data.memory.get(), stored);
    if (codec != Codec::CRC32C) {
      // The codecs before this one may have added to the samples.
      stored = unpack(codec, packed, std::min(bytes + bytes / 8, stored * bestRatio) + 1024);
      std::swap(data, spare_);
    } else if (stored >= 4 &&
               crc32cOf(packed.substr(0, stored - 4)) == HeaderBytes{packed}.at<std::uint32_t>(stored - 4)) {
      stored -= 4;
    } else {
      throw Error("it fails its crc32c checksum");
    }
  }
  if (stored != bytes) throw Error(concat("it holds ", stored, " bytes, where ", bytes, " belong"));
}

std::string_view Encoder::encode(std::string_view samples) {
  const auto& zstd = loaded<Libzstd>();
  if (!zstd_) zstd_.reset(zstd.ZSTD_createCCtx(), zstd.ZSTD_freeCCtx);
  if (!zstd_) throw std::bad_alloc();
  zstd.ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_compressionLevel, level);
  zstd.ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_checksumFlag, 1);
  char* const packed = packed_.reserve(zstd.ZSTD_compressBound(samples.size()));
  const std::size_t size = zstd.ZSTD_compress2(zstd_.get(), packed, packed_.capacity, samples.data(), samples.size());
  if (zstd.ZSTD_isError(size)) throw Error(concat("zstd has failed (", zstd.ZSTD_getErrorName(size), ')'));
  return {packed, size};
}

}  // namespace inventor_cuda::zarr
