#include "inventor_cuda/formats/zarr/Codecs.h"

#include <Sonames.h>
#include <blosc.h>
#include <fmt/format.h>
#include <zstd.h>

#include <array>
#include <cstring>
#include <ranges>

#include "interop/LateLibrary.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/Decoders.h"

namespace inventor_cuda::zarr {
namespace {

constexpr LateLibrary libblosc{sonames::blosc, "Zarr's blosc chunks"};

constexpr LateLibrary libzstd{sonames::zstd, "Zarr's zstd chunks"};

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
    std::size_t size = 0;
    const bool isSound =
        LATE(libblosc, blosc_cbuffer_validate)(packed.data(), packed.size(), &size) == 0 && size <= room;
    if (!isSound || LATE(libblosc, blosc_decompress_ctx)(packed.data(), result, size, 1) != static_cast<int>(size))
      throw Error("the blosc data is broken or truncated");
    return size;
  }
  if (!zstd_) zstd_.reset(LATE(libzstd, ZSTD_createDCtx)(), LATE(libzstd, ZSTD_freeDCtx));
  if (!zstd_) throw std::bad_alloc();
  const std::size_t size = LATE(libzstd, ZSTD_decompressDCtx)(zstd_.get(), result, room, packed.data(), packed.size());
  if (LATE(libzstd, ZSTD_isError)(size))
    throw Error(fmt::format("the zstd data is broken or truncated ({})", LATE(libzstd, ZSTD_getErrorName)(size)));
  return size;
}

void Decoder::decode(const std::vector<Codec>& codecs, std::size_t stored, std::size_t bytes) {
  // No codec has a higher compression ratio, so a small file cannot claim much memory.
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
  if (stored != bytes) throw Error(fmt::format("it holds {} bytes, where {} belong", stored, bytes));
}

std::string_view Encoder::encode(std::string_view samples) {
  if (!zstd_) zstd_.reset(LATE(libzstd, ZSTD_createCCtx)(), LATE(libzstd, ZSTD_freeCCtx));
  if (!zstd_) throw std::bad_alloc();
  LATE(libzstd, ZSTD_CCtx_setParameter)(zstd_.get(), ZSTD_c_compressionLevel, level);
  LATE(libzstd, ZSTD_CCtx_setParameter)(zstd_.get(), ZSTD_c_checksumFlag, 1);
  char* const packed = packed_.reserve(LATE(libzstd, ZSTD_compressBound)(samples.size()));
  const std::size_t size =
      LATE(libzstd, ZSTD_compress2)(zstd_.get(), packed, packed_.capacity, samples.data(), samples.size());
  if (LATE(libzstd, ZSTD_isError)(size))
    throw Error(fmt::format("zstd has failed ({})", LATE(libzstd, ZSTD_getErrorName)(size)));
  return {packed, size};
}

}  // namespace inventor_cuda::zarr
