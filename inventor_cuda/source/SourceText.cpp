#include "inventor_cuda/source/SourceText.h"

#include <Inventor/SoInput.h>
#include <fmt/format.h>
#include <inventor_cuda/SoCudaKernel.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <utility>

#include "inventor_cuda/core/SceneFolder.h"
#include "inventor_cuda/formats/io/Decoders.h"

namespace inventor_cuda {

namespace fs = std::filesystem;

SourceText::SourceText(SoCudaKernel& node) : node_(&node) {
  watch_.setInterval(0.2);
  watch_.setData(this);
  watch_.setFunction([](void* closure, SoSensor* /*sensor*/) {
    auto& self = *static_cast<SourceText*>(closure);
    if (const Stamp now = self.stampOfFile(); now != std::exchange(self.stamp_, now)) self.node_->touch();
  });
}

const std::string& SourceText::read() {
  const bool hasText = node_->source.getValue() != "";
  const bool hasFile = node_->filename.getValue() != "";
  if (hasText == hasFile)
    throw FieldError(node_->source,
                     hasText ? "it is set, and so is filename; give one of them" : "it is empty, and so is filename");
  if (hasText) {
    text_ = node_->source.getValue().getString();
    fileName_.reset();
    if (watch_.isScheduled()) watch_.unschedule();
  } else if (fileName_ != node_->filename.getValue().getString()) {
    readFile();
  }
  return text_;
}

fs::path SourceText::findFile() const {
  return findFileOfScene(origin_.scene.parent_path(), node_->filename.getValue().getString());
}

void SourceText::readFile() {
  fileName_.reset();
  const std::string name = node_->filename.getValue().getString();
  path_ = findFile();
  stamp_ = stampOfFile();
  if (!watch_.isScheduled()) watch_.schedule();
  const auto refuse = [&](const std::string& cause) {
    throw FieldError(node_->filename, fmt::format("cannot read \"{}\": {}", path_.string(), cause));
  };
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path_, error);
  if (error) refuse(error.message());
  if (size > 1 << 24) refuse("it is too large to be source");
  std::ifstream file(path_, std::ios::binary);
  if (!file) refuse(std::generic_category().message(errno));
  text_.assign(std::istreambuf_iterator(file), {});
  if (text_.starts_with(byteOrderMark)) text_.erase(0, byteOrderMark.size());
  if (text_.find('\0') != std::string::npos) refuse("it is not UTF-8 text; if it is UTF-16, save it as UTF-8");
  // An editor may empty a file before it writes it, and that should not run.
  if (text_.empty()) refuse("it is empty");
  fileName_ = name;
}

SourceText::Stamp SourceText::stampOfFile() const {
  std::error_code missing;
  return {fs::last_write_time(path_, missing), fs::file_size(path_, missing)};
}

const SoField& SourceText::field() const { return fileName_ ? node_->filename : node_->source; }

std::string SourceText::placeOf(int line) const {
  if (fileName_) return fmt::format("line {} of \"{}\"", line, path_.filename().string());
  if (origin_.scene.empty() || origin_.firstLine == 0 || origin_.text != text_) return fmt::format("line {}", line);
  return fmt::format("line {} of \"{}\"", origin_.firstLine + line - 1, origin_.scene.filename().string());
}

void SourceText::startReading(const SoInput& in) {
  std::error_code ignored;
  if (const char* scene = in.getCurFileName()) origin_.scene = fs::absolute(scene, ignored).lexically_normal();
  if (!fs::exists(origin_.scene, ignored)) origin_.scene.clear();
}

void SourceText::noticeField(const SoInput& in, const SoField& field) {
  if (&field != &node_->source) return;
  SbString location;
  in.getLocationString(location);
  const int place = location.find("at line ");
  origin_.firstLine = place < 0 ? 0 : std::atoi(location.getString() + place + 8);
}

void SourceText::endReading() {
  origin_.text = node_->source.isConnected() ? "" : node_->source.getValue().getString();
}

}  // namespace inventor_cuda
