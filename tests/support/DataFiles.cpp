#include "tests/support/DataFiles.h"

#include <zlib.h>

#include "tests/support/Messages.h"

namespace test {

Ref<SoCudaFile> fileNode(const std::string& path) {
  Ref<SoCudaFile> file(new SoCudaFile);
  file->filename = path.c_str();
  return file;
}

std::string failureOf(SoCudaNode& node) {
  Messages messages;
  REQUIRE_FALSE(node.getOutput());
  return messages.takeOne();
}

std::string noticeOf(SoCudaNode& node) {
  Messages messages;
  const std::string error = node.getErrorMessage();
  REQUIRE(error.empty());
  return messages.takeOne();
}

std::string gzipped(const std::string& bytes) {
  const TempFolder folder;
  gzFile file = gzopen((folder / "a").c_str(), "wb");
  gzwrite(file, bytes.data(), bytes.size());
  REQUIRE(gzclose(file) == Z_OK);
  return readFile(folder / "a");
}

void checkMatrix(SoCudaNode& node, const std::array<double, 12>& rows) {
  const Matrix matrix = layoutOf(node).matrix;
  CAPTURE(matrix);
  for (std::size_t index = 0; index < rows.size(); ++index)
    CHECK(matrix[index / 4][index % 4] == Approx(rows[index]).epsilon(1e-6).margin(1e-6));
}

}  // namespace test
