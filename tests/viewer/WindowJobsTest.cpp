// The manual's four jobs, in a real window.

#include <filesystem>
#include <iterator>
#include <ranges>
#include <sstream>

#include "tests/support/Arrays.h"
#include "tests/support/Session.h"

using namespace test;

namespace {

enum ButtonX { SLICES = 34, RULER = 90, MEASURE = 154, AXES = 217 };
constexpr int buttonRow = 64;
/// Of the picture, while the table is open below it.
constexpr int heightAboveTable = 418;

std::string madeFile(const TempFolder& folder, const std::string& name, const std::string& fields) {
  const std::string scene =
      folder.write("make.iv", "#Inventor V2.1 ascii\nDEF made SoCudaCalculator { " + fields + " }");
  REQUIRE(ivcuda({"run", scene, "--save", "made=" + folder / name}).status == 0);
  return folder / name;
}

void waitForTable(const Session& session) {
  REQUIRE(eventually([&] { return session.whole().pixel(990, 178) == Rgb{0x23, 0x26, 0x2d}; }));
}

/// Takes the name that the dialog offers, and gives the rows under the header.
std::vector<std::vector<double>> exported(const Session& session, const std::string& path) {
  session.press("Return");
  REQUIRE(eventually([&] { return std::filesystem::exists(path); }));
  std::istringstream text(readFile(path));
  std::vector<std::vector<double>> rows;
  for (std::string line; std::getline(text, line);) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream cells(line);
    rows.emplace_back(std::istream_iterator<double>(cells), std::istream_iterator<double>());
  }
  return {rows.begin() + 1, rows.end()};
}

std::string savedAs(const Session& session, const TempFolder& folder, const std::string& name) {
  session.press("ctrl+s");
  session.press("Return");
  REQUIRE(session.getsTitle("ivcuda - " + name));
  return folder / name;
}

std::vector<double> tripleAfter(const std::string& scene, const std::string& before, const std::string& field) {
  const std::string text = readFile(scene);
  std::istringstream numbers(text.substr(text.find("  " + field + ' ', text.find(before)) + 2 + field.size()));
  std::vector<double> triple(3);
  numbers >> triple[0] >> triple[1] >> triple[2];
  return triple;
}

}  // namespace

TEST_CASE("the grains of a scan are counted, sorted and found") {
  const TempFolder folder;
  const std::string scan = madeFile(folder, "core.nrrd", R"(a SoCudaNoise { dimensions 64 48 16 }
    expression "(hypot(mod(x, 16) - 8, mod(y, 16) - 8, z - 8) < (x > 48 && y > 32 ? 7 : 5)) + 0.3 * a")");
  const Screen screen;
  const Session session(screen, {scan});
  REQUIRE(session.comesToShow(renderedAsInWindow(scan)));
  session.click(MEASURE, buttonRow);
  waitForTable(session);
  session.click(500, 483);  // The heading of the volumes.
  session.click(500, 502);
  session.click(370, 459);
  const auto rows = exported(session, folder / "table.csv");
  REQUIRE(rows.size() == 12);
  CHECK(rows[0][0] == 1);
  CHECK(rows[0][2] == 1365);
  CHECK(rows[11][2] == 485);

  const std::string saved = savedAs(session, folder, "core.iv");
  CHECK(tripleAfter(saved, "SoCudaPanes", "position") == std::vector<double>{56, 40, 8});
}

TEST_CASE("a mask is laid over a head and measured, and the saved scene has the panes and the ruler") {
  const TempFolder folder;
  const std::string head = madeFile(folder, "head.nii", R"(dimensions 40 40 40  lengthUnit "mm"
    matrix 2 0 0 0  0 2 0 0  0 0 2 0  -40 -40 -40 1  expression "hypot(x - 20, y - 20, z - 20) < 18 ? x : -100")");
  const std::string mask = madeFile(folder, "mask.nii", R"(dimensions 10 10 10  lengthUnit "mm"
    matrix -4 0 0 0  0 4 0 0  0 0 4 0  19 -19 -19 1  expression "x < 3 && y > 2 && y < 7 && z > 2 && z < 8")");
  const Screen screen;
  const Session session(screen, {head});
  REQUIRE(session.comesToShow(renderedAsInWindow(head)));
  session.click(272, 39);
  session.enter(mask);
  REQUIRE(session.getsTitle("ivcuda - head.nii *"));
  // On the patient's right, which is the picture's left.
  CHECK(eventually([&] {
    const Rgb color = session.picture().pixel(167 - 52, 448);
    return color[0] > color[2] + 50;
  }));
  session.click(MEASURE, buttonRow);
  waitForTable(session);
  session.click(370, 459);
  const auto rows = exported(session, folder / "table.csv");
  REQUIRE(rows.size() == 1);
  CHECK(rows[0][2] == 3 * 4 * 5 * 64);
  CHECK(rows[0][3] == 15);

  session.click(RULER, buttonRow);
  session.drag(440, 100, 96, 0);
  session.drag(800, 380, 30, 20, 3);
  const std::string saved = savedAs(session, folder, "head.iv");
  const double millimetresPerPixel = 80 / (0.92 * heightAboveTable / 2);
  CHECK(tripleAfter(saved, "SoCudaRuler", "start")[0] - tripleAfter(saved, "SoCudaRuler", "end")[0] ==
        Approx(96 * millimetresPerPixel).epsilon(0.001));
  session.press("F12");
  session.press("Return");
  REQUIRE(eventually([&] { return std::filesystem::exists(folder / "picture.png"); }));
  CHECK(areAlike(readPicture(folder / "picture.png"), renderedAsInWindow(saved, {}, heightAboveTable)));
}

TEST_CASE("a time series of three channels plays, steps, and loses a channel by its eye") {
  const TempFolder folder;
  std::string samples;
  for (int frame = 0; frame < 4; ++frame) {
    for (int sample = 0; sample < 12 * 10; ++sample)
      samples += {static_cast<char>(20 + 30 * frame), 100, static_cast<char>(sample)};
  }
  const std::string series = folder.write("cells_12x10x1_uint8.raw", samples);
  Command settings{"--set", "data.components=3", "--set", "data.meaning=CHANNELS"};
  for (const std::string channel : {"0", "1", "2"})
    settings.insert(settings.end(), {"--set", "channel" + channel + ".range=0 127.5"});
  const auto rendered = [&](const std::string& setting) {
    Command all = settings;
    all.insert(all.end(), {"--set", setting});
    return renderedAsInWindow(series, all);
  };
  Command arguments = settings;
  arguments.push_back(series);
  const Screen screen;
  const Session session(screen, arguments);
  REQUIRE(session.comesToShow(rendered("data.frame=0")));
  session.press("space");
  CHECK(session.comesToShow(rendered("data.frame=3")));
  for (const char* key : {"space", "r", "period", "period"}) session.press(key);
  CHECK(session.comesToShow(rendered("data.frame=2")));
  CHECK(session.getsTitle("ivcuda - cells_12x10x1_uint8.raw"));
  session.click(18, 180);
  CHECK(eventually([&] {
    const Rgb color = session.picture().pixel(335, 300);
    return color[0] == 160 && color[1] == 0;
  }));
}

TEST_CASE("a seismic cube gets axes, and its slices tell the inline and the time") {
  const TempFolder folder;
  const std::string cube = madeFile(folder, "cube.sgy", R"iv(dimensions 50 30 20  expression "sin(x + y / 5 + z / 3)"
    matrix 4 0 0 0  0 1 0 0  0 0 1 0  0 300 100 1 )iv");
  const Screen screen;
  const Session session(screen, {cube});
  REQUIRE(
      eventually([&] { return session.picture().countOf(black) < 350'000 && session.picture().countOf(black) > 0; }));
  session.click(AXES, buttonRow);
  session.press("F12");
  session.press("Return");
  REQUIRE(eventually([&] { return std::filesystem::exists(folder / "picture.png"); }));
  CHECK(areAlike(readPicture(folder / "picture.png"), renderedAsInWindow(cube, {"--axes"})));

  const Picture before = session.picture();
  session.click(SLICES, buttonRow);
  REQUIRE(eventually([&] { return session.picture().pixel(334, 590) != before.pixel(334, 590); }));
  // The section is 0.7 of the pane's width wide, and its 0.2 s are 0.7 of that high.
  session.click(330 + 167, 21 + 149 + 41);
  for (int notch = 0; notch < 3; ++notch) session.click(500, 170, 4);
  const std::vector<double> position = tripleAfter(savedAs(session, folder, "cube.iv"), "SoCudaPanes", "position");
  CHECK(position[0] == Approx(0.148));
  CHECK(position[2] == 113);
}

TEST_CASE("the camera answers while a filter runs") {
  const TempFolder folder;
  const auto write = [&](int iterations) {
    return folder.write(
        "slow.iv",
        "#Inventor V2.1 ascii\nSoCudaVolume { input SoCudaDenoise { method TOTAL_VARIATION  strength 0.1  iterations " +
            std::to_string(iterations) + "  input SoCudaNoise { dimensions 160 160 160 } } }");
  };
  const std::string scene = write(1);
  const Screen screen;
  const Session session(screen, {scene});
  const Picture first = renderedAsInWindow(scene);
  REQUIRE(session.comesToShow(first));
  write(100'000);
  // The status line's warning that it works.
  REQUIRE(eventually([&] {
    const Picture all = session.whole();
    return std::ranges::any_of(std::views::iota(0, all.width),
                               [&](int x) { return all.pixel(x, 10)[0] > all.pixel(x, 10)[2] + 40; });
  }));
  session.drag(700, 300, 150, 0, 2);
  CHECK(eventually([&] { return session.picture().differencesFrom(first, 20) > 20'000; }));
}
