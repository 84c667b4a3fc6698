#include <cmath>

#include "tests/support/CommaLocale.h"
#include "tests/support/DataFiles.h"

using namespace test;

TEST_CASE("an ESRI grid is an image with north up, in its place on the map") {
  const CommaLocale locale;
  const std::string header =
      GENERATE("ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 10\n",
               "\xef\xbb\xbfNCOLS  3\r\nNROWS  2\r\nXLLCENTER 105,0\r\nYLLCENTER 205\r\nDX 10\r\nDY 10\r\n");
  const TempFolder folder;
  const std::string cells =
      GENERATE("-9999\n 1 2.5 3\n4 5\n-9999\n", "-3.40282e+38\n1 2.5 3\n4 5 -3.4028234663852886e+38");
  const Ref<SoCudaFile> file = fileNode(folder.write("dem.asc", header + "NODATA_value " + cells));
  CHECK(layoutOf(*file).dimensions == Dimensions{3, 2, 1});
  checkMatrix(*file, {10, 0, 0, 105, 0, -10, 0, 215, 0, 0, 1, 0});
  Values values = valuesOf(*file);
  CHECK(std::isnan(values.back().real()));
  values.pop_back();
  CHECK(values == Values{1, 2.5, 3, 4, 5});
}

TEST_CASE("a broken ESRI grid gives its name and the cause") {
  const auto [contents, cause] = GENERATE(table<std::string, std::string>({
      {"ncols 2000000000\nnrows 2000000\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n", "truncated"},
      {"ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n", "promises 1 x 1 cells, and it has 2"},
      {"ncols 1\nnrows 1\n1\n", "lacks cellsize"},
      {"ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 two\n", "line 6 holds \"two\""},
  }));
  const TempFolder folder;
  CHECK_THAT(failureOf(*fileNode(folder.write("broken.asc", contents))), mentions("broken.asc") && mentions(cause));
}
