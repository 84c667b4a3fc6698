#include "editing/Sources.h"

#include <inventor_cuda/SoCudaKernel.h>
#include <inventor_cuda/toolkit/scene/ObjectGraph.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "Toolkit.h"

namespace viewer {
namespace {

std::string textIn(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return "(It cannot be read: " + error.message() + ')';
  if (size > 1 << 24) return "(It is too large to be source.)";
  std::ifstream file(path, std::ios::binary);
  return file ? std::string(std::istreambuf_iterator(file), {}) : "(It cannot be read.)";
}

/// A compiler ends a line at a lone carriage return too, so one must not make code look like part of a comment.
std::string withAllLinesShown(std::string text) {
  for (std::size_t at = 0; (at = text.find('\r', at)) != std::string::npos; ++at)
    text[at] = at + 1 < text.size() && text[at + 1] == '\n' ? ' ' : '\n';
  std::ranges::replace(text, '\0', ' ');
  return text;
}

}  // namespace

std::vector<SourceView> untrustedSourcesAmong(const std::vector<SoFieldContainer*>& objects) {
  std::vector<SourceView> sources;
  for (const SoCudaKernel* kernel : thoseOfType<SoCudaKernel>(objects)) {
    if (kernel->isTrusted()) continue;
    const bool hasFile = kernel->filename.getValue() != "";
    if (hasFile)
      sources.push_back(
          {labelOf(*kernel) + ", from " + kernel->getPath(), withAllLinesShown(textIn(kernel->getPath()))});
    if (!hasFile || kernel->source.getValue() != "")
      sources.push_back({labelOf(*kernel), withAllLinesShown(kernel->source.getValue().getString())});
  }
  return sources;
}

}  // namespace viewer
