#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "inventor_cuda/formats/Source.h"

namespace inventor_cuda {

bool startsAsDicom(std::string_view start);
bool isDicomFile(const std::filesystem::path& file);

/// The DICOM files in a folder and below it. Gives up if the first thousand entries include none.
std::vector<std::filesystem::path> dicomFilesUnder(const std::filesystem::path& folder);

/// Opens the series that `reading.path` belongs to, from the files in the same folder.
Source openDicom(Reading& reading);
/// The largest series among these files.
Source openDicomFiles(Reading& reading, const std::vector<std::filesystem::path>& files);

}  // namespace inventor_cuda
