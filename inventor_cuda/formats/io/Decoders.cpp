#include "inventor_cuda/formats/io/Decoders.h"

#include <Sonames.h>
#include <bzlib.h>
#include <fmt/format.h>
#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "interop/LateLibrary.h"
#include "inventor_cuda/formats/io/FileInput.h"

namespace inventor_cuda {
namespace {

constexpr std::size_t packedPieceBytes = 1 << 16;

struct Gzip {
  static constexpr const char* name = "gzip";
  static constexpr std::string_view signature = "\x1f\x8b";
  static constexpr std::size_t bestRatio = bestDeflateRatio;

  bool open() {
    constexpr int eitherWrapper = 32;
    return inflateInit2(&stream, MAX_WBITS + eitherWrapper) == Z_OK;
  }
  void close() { inflateEnd(&stream); }

  /// Returns whether the stream has ended.
  bool step() {
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
      throw Error(fmt::format("the gzip data is broken ({})", stream.msg ? stream.msg : zError(status)));
    return status == Z_STREAM_END;
  }

  z_stream stream{};
};

constexpr LateLibrary libbz2{sonames::bzip2, "bzip2 data"};

struct Bzip2 {
  static constexpr const char* name = "bzip2";
  static constexpr std::string_view signature = bzip2Signature;
  static constexpr std::size_t bestRatio = 2'000'000;

  bool open() { return LATE(libbz2, BZ2_bzDecompressInit)(&stream, 0, 0) == BZ_OK; }
  void close() { LATE(libbz2, BZ2_bzDecompressEnd)(&stream); }

  bool step() {
    const int status = LATE(libbz2, BZ2_bzDecompress)(&stream);
    if (status != BZ_OK && status != BZ_STREAM_END) throw Error("the bzip2 data is broken");
    return status == BZ_STREAM_END;
  }

  bz_stream stream{};
};

template <class Codec>
class Decompressor final : public Input {
 public:
  explicit Decompressor(std::shared_ptr<Input> source) : source_(std::move(source)) {
    mostLeft_ = std::min(source_->mostLeft(), std::numeric_limits<std::size_t>::max() / Codec::bestRatio);
    mostLeft_ = std::max<std::size_t>(mostLeft_, 1) * Codec::bestRatio;
    if (!codec_.open()) throw std::bad_alloc();
  }
  ~Decompressor() override { codec_.close(); }

 private:
  std::size_t fetch(char* destination, std::size_t bytes) override {
    auto& stream = codec_.stream;
    std::size_t done = 0;
    while (done < bytes && !hasEnded_) {
      const std::string_view packed = source_->peek(packedPieceBytes);
      const auto room = static_cast<unsigned>(std::min<std::size_t>(bytes - done, 1 << 30));
      stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(packed.data()));
      stream.avail_in = static_cast<unsigned>(packed.size());
      stream.next_out = reinterpret_cast<decltype(stream.next_out)>(destination + done);
      stream.avail_out = room;
      const bool isStreamEnd = codec_.step();
      if (!isStreamEnd && packed.empty() && stream.avail_out == room)
        throw Error(fmt::format("the file is truncated: its {} data ends early", Codec::name));
      source_->skip(packed.size() - stream.avail_in);
      done += room - stream.avail_out;
      if (isStreamEnd) startNextStream();
    }
    mostLeft_ -= std::min(done, mostLeft_);
    return done;
  }

  void startNextStream() {
    hasEnded_ = source_->peek(Codec::signature.size()) != Codec::signature;
    if (hasEnded_) return;
    codec_.close();
    if (!codec_.open()) throw std::bad_alloc();
  }

  std::size_t mostUnfetched() const override { return mostLeft_; }

  std::shared_ptr<Input> source_;
  Codec codec_;
  std::size_t mostLeft_ = 0;
  bool hasEnded_ = false;
};

}  // namespace

std::shared_ptr<Input> gunzipped(std::shared_ptr<Input> source) {
  return std::make_shared<Decompressor<Gzip>>(std::move(source));
}

std::shared_ptr<Input> bunzipped(std::shared_ptr<Input> source) {
  return std::make_shared<Decompressor<Bzip2>>(std::move(source));
}

bool startsAsUtf16(std::string_view bytes) { return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"); }

std::string toUtf8(std::string_view bytes) {
  using Encodings = std::vector<const char*>;
  for (const char* encoding :
       startsAsUtf16(bytes) ? Encodings{"UTF-16"} : Encodings{"UTF-8", "WINDOWS-1252", "ISO-8859-1"}) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1) continue;
    const std::shared_ptr<void> closer(converter, iconv_close);
    std::string text(3 * bytes.size(), '\0');
    char* in = const_cast<char*>(bytes.data());
    char* out = text.data();
    std::size_t inLeft = bytes.size();
    std::size_t outLeft = text.size();
    iconv(converter, &in, &inLeft, &out, &outLeft);
    if (inLeft == 0) return text.erase(text.size() - outLeft);
  }
  throw Error("its text is broken or truncated");
}

std::shared_ptr<Input> asUtf8(std::shared_ptr<Input> source) {
  if (startsAsUtf16(source->peek(2))) {
    Progress unseen;
    const std::shared_ptr<FileInput> file = asFile(source, unseen);
    return std::make_shared<MemoryInput>(toUtf8(file->take(file->mostLeft())));
  }
  if (source->peek(byteOrderMark.size()) == byteOrderMark) source->skip(byteOrderMark.size());
  return source;
}

}  // namespace inventor_cuda
