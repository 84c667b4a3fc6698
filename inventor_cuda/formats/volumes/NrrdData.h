#pragma once

#include "inventor_cuda/formats/samples/StoredArray.h"
#include "inventor_cuda/formats/volumes/NrrdHeader.h"

namespace inventor_cuda {

/// Whether the samples are written as numbers in text, and so have no byte order.
bool hasTextEncoding(const NrrdHeader& header);

std::vector<std::filesystem::path> nrrdDataFilesOf(const Reading& reading, const NrrdHeader& header);

/// The stored bytes, from wherever and in whatever encoding the header says.
std::shared_ptr<Input> openNrrdData(Reading& reading, const NrrdHeader& header, const StoredArray& stored);

}  // namespace inventor_cuda
