#include "inventor_cuda/formats/io/Input.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "interop/Error.h"

namespace inventor_cuda {
namespace {

constexpr std::size_t bufferBytes = 1 << 16;
constexpr std::size_t longestLine = 1 << 28;
constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

void requireAll(std::size_t needed, std::size_t left) {
  if (needed > left)
    throw Error(fmt::format("the file is truncated: {} more bytes are needed and {} are left", needed, left));
}

}  // namespace

char lineEndOf(std::string_view start) {
  const std::size_t end = start.find_first_of("\r\n");
  const std::size_t next = start.find_first_not_of('\r', end);
  return end != std::string_view::npos && (next == std::string_view::npos || start[next] != '\n') ? '\r' : '\n';
}

std::string_view Input::peek(std::size_t bytes) {
  if (buffered().size() < bytes && mostUnfetched() > 0) {
    buffer_.erase(0, start_);
    start_ = 0;
    const std::size_t held = buffer_.size();
    buffer_.resize(held + std::min(std::max(bytes - held, bufferBytes), mostUnfetched()));
    buffer_.resize(held + fetch(&buffer_[held], buffer_.size() - held));
  }
  return buffered().substr(0, bytes);
}

std::string_view Input::take(std::size_t bytes) {
  if (buffered().size() < bytes) {
    require(bytes);
    requireAll(bytes, peek(bytes).size());
  }
  start_ += bytes;
  return {buffer_.data() + start_ - bytes, bytes};
}

std::size_t Input::readSome(void* destination, std::size_t bytes) {
  auto* const out = static_cast<char*>(destination);
  if (bytes < bufferBytes) peek(bytes);
  const std::size_t copied = buffered().copy(out, bytes);
  start_ += copied;
  return copied == bytes ? bytes : copied + fetch(out + copied, bytes - copied);
}

void Input::read(void* destination, std::size_t bytes) { requireAll(bytes, readSome(destination, bytes)); }

std::size_t Input::skipSome(std::size_t bytes) {
  const std::size_t dropped = std::min(bytes, buffered().size());
  start_ += dropped;
  return dropped == bytes ? bytes : dropped + discard(bytes - dropped);
}

void Input::skip(std::size_t bytes) {
  require(bytes);
  requireAll(bytes, skipSome(bytes));
}

std::size_t Input::finish() { return skipSome(unlimited); }

std::size_t Input::discard(std::size_t bytes) {
  std::vector<char> bin(bufferBytes);
  std::size_t done = 0;
  for (std::size_t count = 1; count > 0 && done < bytes; done += count)
    count = fetch(bin.data(), std::min(bin.size(), bytes - done));
  return done;
}

std::optional<std::string_view> Input::takeLine() {
  if (isAtEnd()) return std::nullopt;
  if (lineEnd_ == 0) lineEnd_ = lineEndOf(peek(bufferBytes));
  std::string_view line = buffered();
  std::size_t end = 0;
  while ((end = line.find(lineEnd_)) == std::string_view::npos) {
    const std::size_t searched = line.size();
    if (searched > longestLine) throw Error(fmt::format("line {} has no end", linesTaken_ + 1));
    line = peek(2 * searched);
    if (line.size() == searched) break;
  }
  line = line.substr(0, end);
  start_ += line.size() + (end == std::string_view::npos ? 0 : 1);
  while (line.ends_with('\r')) line.remove_suffix(1);
  ++linesTaken_;
  return line;
}

std::size_t Input::mostLeft() const {
  const std::size_t held = buffered().size();
  return std::min(mostUnfetched(), unlimited - held) + held;
}

void Input::require(std::size_t bytes) const {
  if (!isCompressed()) return requireAll(bytes, mostLeft());
  if (bytes > mostLeft())
    throw Error(
        fmt::format("the file is truncated: its compressed data cannot hold the {} bytes that are needed", bytes));
}

void Input::probe(std::size_t bytes) {
  require(bytes);
  constexpr std::size_t largestShare = 1 << 24;
  const std::size_t share = isCompressed() ? std::min(bytes / 256, largestShare) : 0;
  for (std::size_t ahead = bufferBytes; ahead <= share; ahead *= 2) {
    if (const std::size_t left = peek(ahead).size(); left < ahead) requireAll(bytes, left);
  }
}

std::size_t MemoryInput::fetch(char* destination, std::size_t bytes) {
  const std::size_t count = bytes_.copy(destination, bytes, position_);
  position_ += count;
  return count;
}

}  // namespace inventor_cuda
