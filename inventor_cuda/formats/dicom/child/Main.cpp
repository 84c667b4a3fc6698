// The program read-dicom. GDCM ends its process on some damaged files, so the library does not link it.
#include <gdcmExplicitDataElement.h>
#include <gdcmReader.h>
#include <gdcmSwapper.h>
#include <gdcmTrace.h>
#include <zlib.h>

#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>

#include "inventor_cuda/formats/dicom/child/Elements.h"
#include "inventor_cuda/formats/dicom/child/Pixels.h"
#include "inventor_cuda/formats/dicom/child/Planes.h"
#include "inventor_cuda/formats/io/ChildProgram.h"

namespace inventor_cuda::dicom {
namespace {

/// Notices short reads, since GDCM accepts truncated pixels and pads them with zeros.
template <class Buffer>
struct Watched : Buffer {
  using Buffer::Buffer;

  std::streamsize xsgetn(char* bytes, std::streamsize count) override {
    const std::streamsize got = Buffer::xsgetn(bytes, count);
    // GDCM finds the end of the file by asking for one more tag.
    isCutShort |= got < count && count > 8;
    return got;
  }

  bool isCutShort = false;
};

/// `windowBits` tells zlib the wrapper.
std::string inflated(std::istream& source, int windowBits) {
  const std::string packed(std::istreambuf_iterator<char>(source), {});
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data())),
                  .avail_in = static_cast<uInt>(packed.size())};
  std::string bytes;
  int status = inflateInit2(&stream, windowBits);
  while (status == Z_OK) {
    stream.avail_out = 1 << 20;
    bytes.resize(stream.total_out + stream.avail_out);
    stream.next_out = reinterpret_cast<Bytef*>(&bytes[stream.total_out]);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  bytes.resize(stream.total_out);
  inflateEnd(&stream);
  if (status != Z_STREAM_END) throw Error("the file is truncated, or its compressed data is damaged");
  return bytes;
}

template <class Buffer>
void parse(Watched<Buffer>& buffer, gdcm::Reader& reader, bool needsPixels) {
  std::istream stream(&buffer);
  reader.SetStream(stream);
  const gdcm::Tag pixels(0x7fe0, 0x0010);
  const bool isRead = needsPixels ? reader.Read() : reader.ReadUpToTag(pixels, {pixels});
  const gdcm::FileMetaInformation& meta = reader.GetFile().GetHeader();
  if (isRead && meta.GetDataSetTransferSyntax() == gdcm::TransferSyntax::DeflatedExplicitVRLittleEndian) {
    stream.clear();
    stream.seekg(static_cast<std::uint32_t>(meta.GetFullLength()));
    inflated(stream, -MAX_WBITS);
  } else if (buffer.isCutShort) {
    throw Error("the file is truncated, or a length in it is damaged");
  }
  if (isRead) return;
  const std::string syntax = textIn(meta, 0x0002'0010);
  const bool isNew = syntax.starts_with("1.2.840.10008.1.2.") &&
                     syntax.find_first_not_of("0123456789.") == std::string::npos &&
                     gdcm::TransferSyntax::GetTSType(syntax.c_str()) == gdcm::TransferSyntax::TS_END;
  if (!isNew) throw Error("the DICOM data is damaged");
  // Pixels refuses the file, but its series must be known, so that the others in its folder can be read.
  stream.clear();
  stream.seekg(static_cast<std::uint32_t>(meta.GetFullLength()));
  reader.GetFile().GetDataSet().ReadUpToTag<gdcm::ExplicitDataElement, gdcm::SwapperNoOp>(stream, pixels, {pixels});
}

std::unique_ptr<gdcm::Reader> open(const std::string& path, bool needsPixels) {
  Watched<std::filebuf> file;
  if (!file.open(path, std::ios::in | std::ios::binary)) throw Error(std::generic_category().message(errno));
  child::allowStep(std::filesystem::file_size(path));
  auto reader = std::make_unique<gdcm::Reader>();
  const bool isGzipped = file.sbumpc() == 0x1f && file.sbumpc() == 0x8b;
  file.pubseekpos(0);
  if (std::istream stream(&file); isGzipped) {
    Watched<std::stringbuf> unpacked(inflated(stream, MAX_WBITS + 16));
    parse(unpacked, *reader, needsPixels);
  } else {
    parse(file, *reader, needsPixels);
  }
  return reader;
}

/// Keeps the last file and the last frame, since a frame is requested in pieces and a file may have many frames.
ChildMessage answer(ChildMessage& request, char* memory) {
  static struct {
    std::string path;
    std::unique_ptr<gdcm::Reader> reader;
    std::int64_t frame = -1;
    std::string bytes;
  } last;
  const auto wanted = request.take<Request>();
  const auto path = request.take<std::string>();
  if (wanted == Request::DESCRIBE) return ChildMessage::of(headerOf(open(path, false)->GetFile()));

  const auto frame = request.take<std::int64_t>();
  const auto frameBytes = request.take<std::size_t>();
  const auto first = request.take<std::size_t>();
  if (path != last.path) {
    last = {};
    last = {path, open(path, true)};
  }
  // Its samples may be widened, and an image is copied a few times.
  child::allowStep(std::filesystem::file_size(path) + 4 * frameBytes);
  if (const Pixels pixels(last.reader->GetFile()); frame != last.frame)
    last.bytes = frame < pixels.frameCount() ? pixels.decode(frame) : "";
  last.frame = frame;
  if (last.bytes.size() != frameBytes) throw Error("the file has changed while it was read");
  last.bytes.copy(memory, request.take<std::size_t>(), first);
  return {};
}

}  // namespace
}  // namespace inventor_cuda::dicom

int main() {
  using namespace inventor_cuda;
  gdcm::Trace::WarningOff();
  gdcm::Trace::ErrorOff();
  child::serve([](ChildMessage& request, char* memory) {
    try {
      return dicom::answer(request, memory);
    } catch (const Error&) {
      throw;
    } catch (...) {
      // GDCM's own words may quote the file.
      throw Error("the DICOM data is damaged");
    }
  });
}
