#include "inventor_cuda/core/SceneFolder.h"

#include <Inventor/SbString.h>
#include <Inventor/SoInput.h>
#include <Inventor/lists/SbStringList.h>

#include "inventor_cuda/formats/io/FileNames.h"

namespace inventor_cuda {

namespace fs = std::filesystem;

fs::path findFileOfScene(const fs::path& sceneFolder, const std::string& name) {
  fs::path preferred = findNamedFile(sceneFolder, name);
  std::error_code ignored;
  if (fs::exists(preferred, ignored)) return preferred;
  const SbStringList& folders = SoInput::getDirectories();
  for (int index = 0; index < folders.getLength(); ++index) {
    fs::path candidate = folders[index]->getString() / fs::path(name);
    if (fs::exists(candidate, ignored)) return candidate;
  }
  return preferred;
}

}  // namespace inventor_cuda
