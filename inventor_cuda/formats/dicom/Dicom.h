#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "inventor_cuda/formats/Source.h"

namespace inventor_cuda {

bool startsAsDicom(std::string_view start);
bool isDicomFile(const std::filesystem::path& file);

/// Those in a folder and below it. None if the first thousand files there have none.
std::vector<std::filesystem::path> dicomFilesUnder(const std::filesystem::path& folder);

/// The series of `reading.path`, from the files beside it.
Source openDicom(Reading& reading);
/// The largest series among these files.
Source openDicomFiles(Reading& reading, const std::vector<std::filesystem::path>& files);

}  // namespace inventor_cuda
