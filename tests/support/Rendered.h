#pragma once

#include <png.h>

#include "tests/support/Canvas.h"
#include "tests/support/Catch.h"
#include "tests/support/Process.h"
#include "tests/support/TempFolder.h"

namespace test {

inline Picture readPicture(const std::string& path) {
  png_image image{.version = PNG_IMAGE_VERSION};
  REQUIRE(png_image_begin_read_from_file(&image, path.c_str()));
  image.format = PNG_FORMAT_RGB;
  Picture picture{static_cast<int>(image.width), static_cast<int>(image.height)};
  picture.rgb.resize(std::size_t{3} * image.width * image.height);
  REQUIRE(png_image_finish_read(&image, nullptr, picture.rgb.data(), 0, nullptr));
  return picture;
}

/// What ivcuda draws, at 96 by 64 on black.
inline Picture rendered(const std::string& file, const Command& options = {}) {
  const TempFolder folder;
  Command arguments{"render", file, "-o", folder / "out.png", "--size", "96x64", "--background", "black"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  const Outcome outcome = ivcuda(arguments);
  CHECK(outcome.err.empty());
  REQUIRE(outcome.status == 0);
  return readPicture(folder / "out.png");
}

}  // namespace test
