#include <cmath>

#include "tests/support/DataFiles.h"

using namespace test;
using namespace std::string_literals;

namespace {

enum NiftiOffset {
  DIM = 40,
  DATATYPE = 70,
  PIXDIM = 76,
  VOX_OFFSET = 108,
  SCL_SLOPE = 112,
  QFORM_CODE = 252,
  QUATERN_B = 256,
  SROW_X = 280,
  MAGIC = 344
};

/// Of two 16-bit integers.
HeaderDraft nifti(bool isBigEndian = false) {
  HeaderDraft header{std::string(352, '\0'), isBigEndian};
  header.put(0, {348}).put<short>(DIM, {3, 2, 1, 1}).put<short>(DATATYPE, {4, 16}).put<float>(PIXDIM, {-1, 2, 3, 4});
  return header.put<float>(VOX_OFFSET, {352}).put(MAGIC, "n+1");
}

}  // namespace

TEST_CASE("NIfTI is scaled only by a finite slope that is not 0") {
  const auto [slope, intercept, type, expected] = GENERATE(table<float, float, ElementType, Values>({
      {0, 5, ElementType::INT16, {3, -4}},
      {NAN, NAN, ElementType::INT16, {3, -4}},
      {INFINITY, 5, ElementType::INT16, {3, -4}},
      {1, 0, ElementType::INT16, {3, -4}},
      {1, -1024, ElementType::FLOAT, {-1021, -1028}},
      {0.5, 10, ElementType::FLOAT, {11.5, 8}},
      {2, NAN, ElementType::FLOAT, {6, -8}},
  }));
  const bool isBig = GENERATE(false, true);
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(
      folder.write("a", nifti(isBig).put(SCL_SLOPE, {slope, intercept}).bytes + stored<short>({3, -4}, isBig)));
  CHECK(layoutOf(*file).type == type);
  CHECK(valuesOf(*file) == expected);
}

TEST_CASE("NIfTI's matrix is the sform, else the qform with its qfac, else the spacing") {
  const auto [qform, sform, rows] = GENERATE(table<short, short, std::array<double, 12>>({
      {1, 2, {0, 0, -1, 7, 2, 0.5, 0, 8, 0, 3, 0, 9}},
      {1, 0, {0, 0, -4, 10, 2, 0, 0, 20, 0, 3, 0, 30}},
      {0, 0, {2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 4, 0}},
  }));
  HeaderDraft header = nifti(GENERATE(false, true));
  // The quaternion takes x to y, y to z and z to x.
  header.put(QFORM_CODE, {qform, sform}).put<float>(QUATERN_B, {0.5, 0.5, 0.5, 10, 20, 30});
  header.put<float>(SROW_X, {0, 0, -1, 7, 2, 0.5, 0, 8, 0, 3, 0, 9});
  const TempFolder folder;
  checkMatrix(*fileNode(folder.write("a.nii.gz", gzipped(header.bytes + "1234"))), rows);
}

TEST_CASE("either file of a NIfTI or Analyze pair opens it") {
  const TempFolder folder;
  const bool isAnalyze = GENERATE(false, true);
  folder.write("Scan.HDR",
               nifti().put(MAGIC, isAnalyze ? "\0\0\0\0"s : "ni1\0"s).put<float>(VOX_OFFSET, {2}).bytes.substr(0, 348));
  folder.write("Scan.img.gz", gzipped("--" + stored<short>({3, -4})));
  const Ref<SoCudaFile> file = fileNode(folder / GENERATE("Scan.HDR", "Scan.img.gz"));
  if (isAnalyze) CHECK_THAT(noticeOf(*file), mentions("may be mirrored"));
  CHECK(valuesOf(*file) == Values{3, -4});
}

TEST_CASE("NIfTI's fourth axis is frames and its fifth components, and NaN stays") {
  const HeaderDraft header = nifti().put<short>(DIM, {5, 1, 1, 1, 2, 2}).put<short>(DATATYPE, {16, 32});
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("a.nii", header.bytes + stored<float>({NAN, 2, 3, 4})));
  file->frame = 1;
  CHECK(layoutOf(*file).components == 2);
  CHECK(valuesOf(*file) == Values{2, 4});
  file->frame = 0;
  CHECK(statisticsOf(*file).nanCount == 1);
}

TEST_CASE("a broken NIfTI file gives its name and the cause") {
  std::string damaged = gzipped(nifti().bytes + "1234");
  damaged[damaged.size() - 6] ^= 1;
  const auto [contents, cause] = GENERATE_COPY(table<std::string, std::string>({
      {nifti().bytes.substr(0, 100), "truncated"},
      {nifti().bytes + "123", "truncated"},
      {nifti().put<short>(DIM, {4, 2, 1, 1, 2}).bytes + "1234", "truncated"},
      {gzipped(nifti().put<short>(DIM, {4, 2, 1, 1, 2}).bytes + "1234"), "truncated"},
      {damaged, "incorrect data check"},
      {nifti().put<short>(DIM, {7, 32767, 32767, 32767, 32767, 32767, 1, 1}).bytes, "overflow"},
      {nifti().put<short>(DIM, {3, -2, 1, 1}).bytes, "negative"},
      {nifti().put<short>(DIM, {8}).bytes, "8 axes"},
      {nifti().put<short>(DATATYPE, {1536}).bytes, "data type 1536"},
      {nifti().put<float>(VOX_OFFSET, {NAN}).bytes, "offset"},
      {nifti().put(MAGIC, "ni1").bytes, "\"broken.img\" is missing"},
      {"<html>Not found</html>", "no NIfTI"},
  }));
  const TempFolder folder;
  CHECK_THAT(failureOf(*fileNode(folder.write("broken.nii", contents))), mentions("broken.nii") && mentions(cause));
}

TEST_CASE("a NIfTI-2 spacing whose volume overflows is left out") {
  HeaderDraft header{std::string(544, '\0')};
  header.put(0, {540}).put(4, "n+2").put<short>(12, {2, 8}).put<std::int64_t>(16, {1, 1});
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("a", header.put(104, {1.0, 1e200, 1e200, 1e200}).bytes + 'a'));
  CHECK_THAT(noticeOf(*file), mentions("too large or too small"));
  CHECK(layoutOf(*file).matrix == inventor_cuda::identityMatrix);
}
