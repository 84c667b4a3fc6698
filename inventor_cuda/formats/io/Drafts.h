#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <memory>

/// An output is written under another name, which is removed however the program ends.
namespace inventor_cuda {

/// A link is written through, as an ordinary write would.
std::filesystem::path withLinksResolved(const std::filesystem::path& path);

std::filesystem::path draftBeside(const std::filesystem::path& target);

/// A file, or a folder with all that it holds. It follows no link, and a signal's handler may call it.
void removeDraft(const char* name) noexcept;

/// Until the result goes, a signal that would end the program removes the draft first. `draft` must last as long.
std::shared_ptr<void> removeOnSignal(const std::filesystem::path& draft);

/// Keeps a thread from adding to a draft that such a signal is removing.
void pauseIfEnding();

/// Gives an open draft the owner and the rights of what it replaces.
void giveRightsOf(const struct stat& old, int draft);

}  // namespace inventor_cuda
