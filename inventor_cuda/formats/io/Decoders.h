#pragma once

#include <memory>
#include <string_view>

#include "inventor_cuda/formats/io/Input.h"

/// Each decoder starts at the current position of its source.
namespace inventor_cuda {

inline constexpr std::string_view gzipSignature = "\x1f\x8b\x08";
inline constexpr std::string_view bzip2Signature = "BZh";
inline constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

constexpr std::string_view withoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
}

/// The highest compression ratio that deflate can reach.
inline constexpr std::size_t bestDeflateRatio = 1032;

/// Concatenated streams, as bgzip and pbzip2 write them, are read as one.
std::shared_ptr<Input> gunzipped(std::shared_ptr<Input> source);
std::shared_ptr<Input> bunzipped(std::shared_ptr<Input> source);

/// From UTF-16 with its mark, from UTF-8, or else from Windows-1252.
std::string toUtf8(std::string_view bytes);

/// Drops a byte-order mark, and converts the text if the mark says UTF-16.
std::shared_ptr<Input> asUtf8(std::shared_ptr<Input> source);
bool startsAsUtf16(std::string_view bytes);

}  // namespace inventor_cuda
