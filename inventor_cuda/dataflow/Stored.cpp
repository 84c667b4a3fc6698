#include "inventor_cuda/dataflow/Stored.h"

#include <fmt/format.h>

#include <map>

#include "interop/TempFile.h"
#include "inventor_cuda/dataflow/Request.h"

namespace inventor_cuda::dataflow {
namespace {

std::map<Key, Stored::File::weak_type>& storedFiles() {
  // Never destroyed, since a scene may outlive the program's statics.
  static auto* const all = new std::map<Key, Stored::File::weak_type>;
  std::erase_if(*all, [](const auto& entry) { return entry.second.expired(); });
  return *all;
}

}  // namespace

Stored::Stored(StepPtr source, std::optional<Key> lastingKey)
    : source_(std::move(source)), file_(storedFiles()[source_->key].lock()) {
  if (lastingKey) name_ = fmt::format("{:x}{:x}.raw", lastingKey->shortened(), Key(*lastingKey).add(1).shortened());
  if (!file_) storedFiles()[source_->key] = file_ = std::make_shared<File::element_type>();
}

std::vector<Stored::File> Stored::writtenFiles() {
  std::vector<File> files;
  for (const auto& [key, weak] : storedFiles()) {
    if (const File file = weak.lock(); file && *file) files.push_back(file);
  }
  return files;
}

void Stored::prepare() const {
  if (*file_) return;
  const Layout& layout = source_->layout;
  if (const int kept = name_.empty() ? -1 : openKeptFile(name_, layout.byteCount()); kept >= 0) {
    *file_ = std::make_unique<Spill>(layout, kept);
    return;
  }
  auto file = std::make_unique<Spill>(layout);
  Request().forEachPart(*source_, layout.box(), [&](const Part& part, std::int64_t /*index*/, std::int64_t /*count*/) {
    file->write(source_->context->stream(), part);
  });
  if (!name_.empty()) keepTempFile(file->file(), name_);
  *file_ = std::move(file);
}

void Stored::run(const Tile& tile) const {
  prepare();
  (*file_)->run(tile);
}

}  // namespace inventor_cuda::dataflow
