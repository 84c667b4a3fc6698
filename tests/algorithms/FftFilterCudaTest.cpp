#include "tests/support/Properties.h"

using namespace test;

namespace {

/// Our own transforms, which take powers of two in single precision, beside cuFFT's in double.
class BothPrecisions {
 public:
  BothPrecisions(const Dimensions& size, int components, const std::string& fields)
      : scene_("DEF error SoCudaCalculator { expression \"abs(a - b)\"  a DEF single SoCudaFftFilter { " + fields +
               " input DEF noise SoCudaNoise { dimensions " + wordsOf(size) + " components " +
               std::to_string(components) + " } }  b DEF double SoCudaFftFilter { " + fields +
               " input SoCudaConvert { type DOUBLE  input USE noise } } }") {}

  void set(const std::string& field, const std::string& value) const {
    scene_.set("single." + field, value);
    scene_.set("double." + field, value);
  }

  void check() const {
    const inventor_cuda::Statistics error = statisticsOf(scene_.get("error"));
    CHECK(error.nanCount == 0);
    CHECK(error.max < 2e-6);
  }

  /// Our own transforms need none.
  std::int64_t plansOfSingle() const {
    return costOf(&Counters::plans, [&] { layoutOf(scene_.get("single")); });
  }

 private:
  TestScene scene_;
};

enum class Way { OURS, LIBRARY };

void checkFilter(const Dimensions& size, const std::string& fields = "mode HIGH_PASS", int components = 1,
                 Way way = Way::OURS) {
  CAPTURE(size, fields, components);
  const BothPrecisions filters(size, components, fields);
  const std::int64_t plans = filters.plansOfSingle();
  const bool holdsLongestColumns = SoCuda::getDefaultDevice().sharedMemoryPerBlock >= 144 << 10;
  if (holdsLongestColumns || std::ranges::max(size) <= 512) CHECK(plans == (way == Way::OURS ? 0 : 2));
  filters.check();
}

}  // namespace

TEST_CASE("an image's sides may be any powers of two") {
  const std::int64_t length = GENERATE(128, 256, 512, 1024, 2048, 4096, 8192, 16384);
  const Way way = length == 128 || length == 16384 ? Way::LIBRARY : Way::OURS;
  checkFilter({length, 256, 1}, "mode HIGH_PASS", 1, way);
  checkFilter({256, length, 1}, "mode HIGH_PASS", 1, way);
}

TEST_CASE("so may a volume's") {
  const Dimensions size = GENERATE(Dimensions{256, 256, 32}, Dimensions{512, 256, 64}, Dimensions{256, 512, 64},
                                   Dimensions{256, 256, 128}, Dimensions{256, 256, 256});
  checkFilter(size, "mode HIGH_PASS", 1, size[2] == 32 ? Way::LIBRARY : Way::OURS);
}

TEST_CASE("so may a long volume's", "[large]") {
  const std::int64_t length = GENERATE(512, 1024, 2048, 4096);
  if (!hasRoomFor(14.0 * static_cast<double>(length) / 4096)) return;
  checkFilter({256, 2 * length, 64});
  checkFilter({256, 256, length});
}

TEST_CASE("such sides go with every response, batch, boundary and choice of axes") {
  const std::string mode = GENERATE("LOW_PASS", "HIGH_PASS", "BAND_PASS", "BAND_STOP");
  const std::string response = "mode " + mode + GENERATE(" profile BUTTERWORTH", " cutoff 0.01  highCutoff 0.02");
  checkFilter({512, 256, 3}, response + " axes 1 1 0", 2);
  checkFilter({3, 256, 512}, response + " axes 0 1 1");
  checkFilter({128, 256, 1}, response + " boundary REFLECT");
  checkFilter({256, 256, 64}, response, 2);
}

TEST_CASE("columns that a narrow filter leaves out keep nothing of a wider one, and come back") {
  const BothPrecisions filters(GENERATE(Dimensions{512, 256, 1}, Dimensions{256, 256, 64}), 1, "");
  for (const char* cutoff : {"0.01", "0.3", "0.03", "0.002", "1e-9", "0.05", "1"}) {
    CAPTURE(cutoff);
    filters.set("cutoff", cutoff);
    filters.check();
  }
}

TEST_CASE("a filter may change between cuFFT and our own transforms") {
  const BothPrecisions filters({256, 256, 3}, 1, "");
  for (const auto& [axes, plans] : {std::pair{"1 1 0", 0}, {"1 1 1", 2}, {"1 1 0", 0}, {"1 1 1", 2}}) {
    CAPTURE(axes);
    filters.set("axes", axes);
    CHECK(filters.plansOfSingle() == plans);
    filters.check();
  }
}
