#include "tests/support/DataFiles.h"

using namespace test;

namespace {

/// The standard's byte numbers, less one.
enum SegyOffset {
  INTERVAL = 3216,
  SAMPLES = 3220,
  FORMAT = 3224,
  LONG_SAMPLES = 3268,
  EXACT_INTERVAL = 3272,
  REVISION = 3500,
  TEXTS = 3504
};

/// For traces of two 16-bit integers, 2 ms apart.
HeaderDraft segy(bool isBigEndian = true) {
  HeaderDraft header{std::string(3200, '\x40') + std::string(400, '\0'), isBigEndian};
  return header.put<short>(INTERVAL, {2000}).put<short>(SAMPLES, {2}).put<short>(FORMAT, {3});
}

/// Its header claims 99 samples, and a delay of 100 ms.
std::string trace(int inlineNumber, int crossline, const std::string& samples, bool isBigEndian = true,
                  int place = 188) {
  HeaderDraft header{std::string(240, '\0'), isBigEndian};
  return header.put<short>(108, {100}).put<short>(114, {99}).put(place, {inlineNumber, crossline}).bytes + samples;
}

std::string traces(const std::vector<std::array<int, 2>>& lines, bool isBigEndian = true, int place = 188) {
  std::string bytes;
  short value = 0;
  for (const auto [inlineNumber, crossline] : lines) {
    ++value;
    bytes += trace(inlineNumber, crossline, stored<short>({value, static_cast<short>(-value)}, isBigEndian),
                   isBigEndian, place);
  }
  return bytes;
}

}  // namespace

TEST_CASE("in SEG-Y x is seconds, y the crossline and z the inline, and the binary header's sample count wins") {
  using Lines = std::vector<std::array<int, 2>>;
  const auto [lines, size, rows] = GENERATE(table<Lines, Dimensions, std::array<double, 12>>({
      {{{7, 20}, {7, 22}, {7, 24}, {6, 20}, {6, 22}, {6, 24}}, {2, 3, 2}, {0.002, 0, 0, 0.1, 0, 2, 0, 20, 0, 0, -1, 7}},
      {{{6, 20}, {7, 20}, {6, 22}, {7, 22}, {6, 24}, {7, 24}}, {2, 2, 3}, {0.002, 0, 0, 0.1, 0, 0, 2, 20, 0, 1, 0, 6}},
  }));
  const bool isBig = GENERATE(true, false);
  const std::string contents = segy(isBig).bytes + traces(lines, isBig);
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("a", isBig ? contents : gzipped(contents)));
  CHECK(layoutOf(*file).dimensions == size);
  CHECK(valuesOf(*file) == Values{1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6});
  checkMatrix(*file, rows);
}

TEST_CASE("SEG-Y traces on no regular grid are a list, and fields name other header bytes") {
  const TempFolder folder;
  const Ref<SoCudaFile> ragged = fileNode(folder.write("a", segy().bytes + traces({{1, 1}, {2, 2}, {3, 3}, {4, 4}})));
  CHECK_THAT(noticeOf(*ragged), mentions("4 traces are read as a list"));
  CHECK(layoutOf(*ragged).dimensions == Dimensions{2, 4, 1});

  const Ref<SoCudaFile> moved =
      fileNode(folder.write("b", segy().bytes + traces({{1, 1}, {1, 2}, {2, 1}, {2, 2}}, true, 16)));
  moved->inlineByte = 17;
  moved->crosslineByte = 21;
  CHECK(layoutOf(*moved).dimensions == Dimensions{2, 2, 2});
  moved->inlineByte = 238;
  CHECK_THAT(failureOf(*moved), mentions("inlineByte: 238"));
}

TEST_CASE("SEG-Y's sample formats and extended headers give exact values") {
  const std::string ending = "((SEG: EndText))" + std::string(3184, ' ');
  const auto [contents, expected] = GENERATE_COPY(table<std::string, Values>({
      {segy().put<short>(FORMAT, {1}).bytes + trace(1, 1, stored({0xc276a000U, 0x40280000U}, true)),
       {-118.625, 0.15625}},
      {segy(false).put<short>(FORMAT, {1}).bytes + trace(1, 1, stored({0xc276a000U, 0U}), false), {-118.625, 0}},
      {segy().put<short>(FORMAT, {6}).bytes + trace(1, 1, stored({0.1, -2.0}, true)), {0.1, -2}},
      {segy().put<short>(FORMAT, {7}).bytes + trace(1, 1, "\xff\xff\xfe\x01\x02\x03"), {-2, 0x010203}},
      {segy().put<short>(TEXTS, {1}).bytes + ending + traces({{1, 1}}), {1, -1}},
      {segy().put<short>(TEXTS, {-1}).bytes + std::string(3200, ' ') + ending + traces({{1, 1}}), {1, -1}},
      {segy().put(REVISION, "\2").put<short>(SAMPLES, {0}).put(LONG_SAMPLES, {2}).bytes + traces({{1, 1}}), {1, -1}},
  }));
  const TempFolder folder;
  CHECK(valuesOf(*fileNode(folder.write("a.SGY", contents))) == expected);
}

TEST_CASE("a broken SEG-Y file gives its name and the cause") {
  const auto [contents, cause] = GENERATE(table<std::string, std::string>({
      {segy().bytes.substr(0, 3300), "truncated"},
      {segy().bytes, "truncated"},
      {segy().bytes + traces({{1, 1}, {1, 2}}).substr(0, 487), "truncated"},
      {segy().put<short>(REVISION, {0x100}).put<short>(TEXTS, {-1}).bytes + traces({{1, 1}}), "truncated"},
      {segy().put<short>(FORMAT, {4}).bytes + traces({{1, 1}}), "sample format 4"},
  }));
  const TempFolder folder;
  CHECK_THAT(failureOf(*fileNode(folder.write("broken.sgy", contents))), mentions("broken.sgy") && mentions(cause));
}

TEST_CASE("in revision 0 the bytes that later count text headers may hold anything") {
  const TempFolder folder;
  const short junk = GENERATE(short{1}, short{-1}, short{12345});
  CHECK(valuesOf(*fileNode(folder.write("a.sgy", segy().put<short>(TEXTS, {junk}).bytes + traces({{1, 1}, {1, 2}})))) ==
        Values{1, -1, 2, -2});
}

TEST_CASE("a sample interval that is all but 0 is left out") {
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(
      folder.write("a.sgy", segy().put(REVISION, "\2").put(EXACT_INTERVAL, {1e-307}).bytes + traces({{1, 1}})));
  CHECK_THAT(noticeOf(*file), mentions("too large or too small"));
  CHECK(layoutOf(*file).matrix == inventor_cuda::identityMatrix);
}

TEST_CASE("IBM floats are exact, normalised or not") {
  const bool isBigEndian = GENERATE(true, false);
  const auto [word, value] = GENERATE(table<std::uint32_t, double>({
      {0xc276a000, -118.625},
      {0x43064000, 100},
      {0x46000001, 1},
      {0x42000000, 0},
      {0x20100000, 0x1p-132},
  }));
  const TempFolder folder;
  const std::string contents = segy(isBigEndian).put<short>(FORMAT, {1}).bytes +
                               trace(1, 1, stored<std::uint32_t>({word, 0}, isBigEndian), isBigEndian);
  CHECK(valuesOf(*fileNode(folder.write("a.sgy", contents))) == Values{value, 0});
}

TEST_CASE("an IBM float beyond a float's range is a missing sample") {
  const TempFolder folder;
  const std::uint32_t word = GENERATE(0x7fffffffU, 0xffffffffU);
  const std::string contents =
      segy(true).put<short>(FORMAT, {1}).bytes + trace(1, 1, stored<std::uint32_t>({word, 0x43064000}, true), true);
  const auto statistics = statisticsOf(*fileNode(folder.write("a.sgy", contents)));
  CHECK(statistics.nanCount == 1);
  CHECK(statistics.mean == 100);
}
