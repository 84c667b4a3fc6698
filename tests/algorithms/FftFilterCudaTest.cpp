// Lengths that are too great for a direct DFT, beside the CPU, whose transforms are FFTW's.

#include "tests/support/Properties.h"

using namespace test;

namespace {

/// `sharedBytes` poses as a smaller card.
void checkBesideCpu(const Dimensions& size, const std::string& fields, std::size_t sharedBytes,
                    const std::string& type = "FLOAT") {
  CAPTURE(size, fields, sharedBytes, type);
  const TestScene scene("DEF error SoCudaCalculator { expression \"abs(a - b)\"  a DEF gpu SoCudaFftFilter { " +
                        fields + " input DEF noise SoCudaConvert { type " + type + " input SoCudaNoise { dimensions " +
                        wordsOf(size) + " } } }  b SoCudaFftFilter { " + fields +
                        " context SoCudaContext { device SoCudaDevice { type CPU } }" +
                        " input SoCudaConvert { type DOUBLE  input USE noise } } }");
  inventor_cuda::DeviceProperties card = SoCuda::getDefaultDevice();
  card.sharedMemoryPerBlock = std::min(card.sharedMemoryPerBlock, sharedBytes);
  scene.set("gpu.context", posingAs(card));
  const inventor_cuda::Statistics error = statisticsOf(scene.get("error"));
  CHECK(error.nanCount == 0);
  CHECK(error.max < (type == "FLOAT" ? 1e-6 : 1e-14));
}

}  // namespace

TEST_CASE("the sides of real images are filtered on cards with any shared memory", "[fft]") {
  const std::int64_t length = GENERATE(373, 512, 1000, 1501, 3601, 4092, 4096, 5760, 8192, 16384);
  const std::size_t sharedBytes = GENERATE(64 << 10, 227 << 10);
  checkBesideCpu({length, 21, 1}, length % 2 == 0 ? "mode HIGH_PASS" : "boundary WRAP", sharedBytes);
  checkBesideCpu({21, length, 1}, length % 2 == 0 ? "boundary WRAP" : "mode HIGH_PASS", sharedBytes);
}

TEST_CASE("so are those of volumes", "[fft]") {
  checkBesideCpu({181, 217, 181}, "cutoff 0.03", 64 << 10);
  checkBesideCpu({360, 500, 37}, "cutoff 0.03  boundary WRAP", 99 << 10);
  checkBesideCpu({373, 1000, 6}, "mode HIGH_PASS", 99 << 10, "DOUBLE");
}

TEST_CASE("a volume of more than 2^31 samples is indexed right", "[large]") {
  if (!hasRoomFor(19)) return;
  const TestScene scene(R"(DEF corner SoCudaExtract { origin 2044 1020 1036  input SoCudaFftFilter {
    input SoCudaMemset { type UINT8  dimensions 2048 1024 1040  value 100  origin 2000 1000 1000 } } })");
  const inventor_cuda::Statistics found = statisticsOf(scene.get("corner"));
  CHECK(found.min == Approx(100).epsilon(1e-5));
  CHECK(found.max == Approx(100).epsilon(1e-5));
}
