#include "inventor_cuda/formats/io/OutputFolder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "inventor_cuda/formats/io/Drafts.h"
#include "inventor_cuda/formats/io/OutputFile.h"

namespace inventor_cuda {
namespace {

namespace fs = std::filesystem;

/// Afterwards `draft` names the old folder.
void exchangeFolders(const fs::path& draft, const fs::path& target) {
  constexpr unsigned exchange = 2;  // RENAME_EXCHANGE, which older C libraries lack.
  if (syscall(SYS_renameat2, AT_FDCWD, draft.c_str(), AT_FDCWD, target.c_str(), exchange) == 0) return;
  // Network file systems cannot do it in one step.
  const fs::path aside = draftBeside(target);
  if (rename(target.c_str(), aside.c_str()) != 0) throwSystemError();
  std::error_code error;
  std::error_code ignored;
  fs::rename(draft, target, error);
  fs::rename(aside, error ? target : draft, ignored);
  if (error) throw Error(error.message());
}

}  // namespace

OutputFolder::OutputFolder(const fs::path& path)
    : target_(withLinksResolved(path)), draft_(draftBeside(target_)), removalOnSignal_(removeOnSignal(draft_)) {
  // The draft of a store that exists is private until it gets that store's rights.
  if (mkdir(draft_.c_str(), access(target_.c_str(), F_OK) == 0 ? 0700 : 0777) != 0) throwSystemError();
}

OutputFolder::~OutputFolder() { removeDraft(draft_.c_str()); }

void OutputFolder::commit() {
  // Something else may have taken the name since the work began.
  requireWritable(target_, {}, true);
  struct stat old{};
  if (stat(target_.c_str(), &old) != 0) {
    if (rename(draft_.c_str(), target_.c_str()) != 0) throwSystemError();
    return;
  }
  const Descriptor folder(open(draft_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  giveRightsOf(old, folder.number());
  // Otherwise a power cut could leave neither the old contents nor the new.
  if (syncfs(folder.number()) != 0 && errno != ENOSYS) throwSystemError();
  exchangeFolders(draft_, target_);
}

void writeIntoDraft(const fs::path& draft, const std::string& name, std::string_view bytes) {
  pauseIfEnding();
  // A worker that was killed may have left a part of it.
  const auto create = [path = draft / name] {
    return open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  };
  int number = create();
  if (number < 0 && errno == ENOENT) {
    for (std::size_t end = 0; (end = name.find('/', end + 1)) != std::string::npos;) {
      if (mkdir((draft / name.substr(0, end)).c_str(), 0777) != 0 && errno != EEXIST) throwSystemError();
    }
    number = create();
  }
  Descriptor file(number);
  file.write(bytes.data(), bytes.size());
  file.close();
}

}  // namespace inventor_cuda
