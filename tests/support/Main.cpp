// The same tests run on either device: --device cpu or --device cuda makes it the default one.
// With --device none, initialising the library is left to the test.
#define CATCH_CONFIG_RUNNER

#include <inventor_cuda/SoCuda.h>

#include <cstdlib>
#include <iostream>

#include "tests/support/Catch.h"
#include "tests/support/Messages.h"
#include "tests/support/TempFolder.h"

namespace {

constexpr int skippedStatus = 77;

int skipWithoutGpu() {
  const char* required = std::getenv("INVENTOR_CUDA_REQUIRE_GPU");
  const bool fails = required && std::string(required) == "1";
  std::cout << (fails ? "FAILED, since a GPU is required: " : "Skipped: ") << SoCuda::getUnavailableReason() << '\n';
  return fails ? EXIT_FAILURE : skippedStatus;
}

}  // namespace

int main(int argc, char** argv) try {
  const test::TempFolder cache;
  setenv("INVENTOR_CUDA_CACHE", cache.path().c_str(), 1);
  unsetenv("INVENTOR_CUDA_TRUST");
  SoCuda::getClasses();

  Catch::Session session;
  std::string device = "cuda";
#if __has_include(<catch2/catch_all.hpp>)
  using Catch::Clara::Opt;
#else
  using Catch::clara::Opt;
#endif
  session.cli(session.cli() | Opt(device, "cpu|cuda")["--device"]("where the tests compute (cuda)"));
  if (const int status = session.applyCommandLine(argc, argv); status != 0) return status;
  test::failOnUnexpectedMessages();
  if (device == "none") return session.run() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  if (device != "cpu" && device != "cuda") {
    std::cerr << "--device takes cpu or cuda\n";
    return EXIT_FAILURE;
  }
  if (device == "cuda" && !SoCuda::isAvailable()) return skipWithoutGpu();
  SoCuda::init();
  SoCuda::setDefaultDevice(device == "cuda" ? SoCudaDevice::CUDA : SoCudaDevice::CPU);
  session.configData().testsOrTags.emplace_back("~[alone]");
  if (device == "cpu") session.configData().testsOrTags.emplace_back("~[gpu]");
#ifndef INVENTOR_CUDA_HAS_FFTW
  if (device == "cpu") session.configData().testsOrTags.emplace_back("~[fft]");
#endif
  return session.run() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
