#include "inventor_cuda/scenes/IncludedFiles.h"

#include <Inventor/SbImage.h>
#include <Inventor/SbString.h>
#include <Inventor/SoInput.h>
#include <Inventor/lists/SbStringList.h>

#include <climits>

#include "inventor_cuda/formats/io/FileNames.h"

namespace inventor_cuda {

namespace fs = std::filesystem;

fs::path findAsCoinDoes(const std::string& name) {
  const SbStringList& folders = SoInput::getDirectories();
  std::error_code ignored;
  for (int index = -1; index < folders.getLength(); ++index) {
    fs::path path = index < 0 ? fs::path(name) : folders[index]->getString() / fs::path(name).relative_path();
    if (fs::exists(path, ignored) && !fs::is_directory(path, ignored)) return path;
  }
  return {};
}

fs::path findTextureAsCoinDoes(const std::string& name) {
  const SbStringList& folders = SoInput::getDirectories();
  return SbImage::searchForFile(name.c_str(), folders.getArrayPtr(), folders.getLength()).getString();
}

fs::path findTextureAsCoinDoes(const std::string& name, const fs::path& folder) {
  const SbString first(folder.c_str());
  const SbString* const folders = &first;
  return SbImage::searchForFile(name.c_str(), &folders, 1).getString();
}

fs::path findMovedFile(const fs::path& folder, const std::string& name) {
  const bool isRemote = name.find("://") != std::string::npos && !name.starts_with("file:");
  if (isRemote || name.size() > PATH_MAX) return {};
  constexpr const char* separators = "/\\";
  std::error_code ignored;
  for (std::size_t start = name.find_first_not_of(separators); start != std::string::npos;) {
    const std::string end = name.substr(start);
    if (fs::path near = findNamedFile(folder, end); fs::is_regular_file(near, ignored)) return near;
    start = name.find_first_not_of(separators, name.find_first_of(separators, start));
    // A bare name one folder up is too likely to be another file's.
    if (start == std::string::npos) break;
    if (fs::path above = findNamedFile(folder.parent_path(), end); fs::is_regular_file(above, ignored)) return above;
  }
  return {};
}

}  // namespace inventor_cuda
