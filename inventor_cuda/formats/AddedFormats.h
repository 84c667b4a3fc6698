#pragma once

#include "inventor_cuda/formats/FileFormat.h"
#include "inventor_cuda/formats/samples/SampleRuns.h"

/// The formats that applications have added.
namespace inventor_cuda {

void addFormat(FileFormat format);

/// The most recently added format that reads, or writes, files of this name. Null if there is none.
const FileFormat* addedReaderOf(const std::filesystem::path& file);
const FileFormat* addedWriterOf(const std::filesystem::path& file);

Source openAdded(Reading& reading);
void writeAdded(const FileFormat& format, OutputFile& file, const SampleRuns& array);

}  // namespace inventor_cuda
