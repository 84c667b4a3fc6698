// test_hdf5.py has the rest, since it can write HDF5.
#include <sys/wait.h>

#include "tests/support/DataFiles.h"

using namespace test;

TEST_CASE("a program that has the library's code in itself finds the reader of HDF5, and leaves no zombie") {
  const TempFolder folder;
  CHECK_THAT(failureOf(*fileNode(folder.write("cut.h5", "\x89HDF\r\n\x1a\n"))), mentions("the HDF5 data is damaged"));
  CHECK(waitpid(-1, nullptr, WNOHANG) <= 0);
}
