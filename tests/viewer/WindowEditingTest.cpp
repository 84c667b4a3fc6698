#include <filesystem>
#include <thread>

#include "tests/support/Arrays.h"
#include "tests/support/Session.h"

using namespace test;

namespace {

/// From the top left. The panels have this colour nowhere else.
std::optional<std::pair<int, int>> firstSliderIn(const Picture& window) {
  for (int y = 0; y < window.height; ++y) {
    for (int x = 0; x < 330; ++x) {
      if (window.pixel(x, window.height - 1 - y) == Rgb{0x3b, 0x6f, 0xb8}) return std::pair(x + 3, y + 6);
    }
  }
  return std::nullopt;
}

std::string writeScan(const TempFolder& folder) {
  const std::string scene = folder.write("make.iv", R"iv(#Inventor V2.1 ascii
    DEF scan SoCudaCalculator { a SoCudaNoise { dimensions 24 20 16 }  expression "(hypot(x - 12, y - 10) < 7) + 0.6 * a" })iv");
  REQUIRE(ivcuda({"run", scene, "--save", "scan=" + folder / "scan.nrrd"}).status == 0);
  return folder / "scan.nrrd";
}

std::string writeSquare(const TempFolder& folder, const std::string& name, const std::string& array) {
  return folder.write(name, "#Inventor V2.1 ascii\nSoCudaSlice { input " + array +
                                " colorMap SoCudaColorMap { range 0 1  colors [ 1 0 0, 0 1 0 ] } }");
}

}  // namespace

TEST_CASE("in the window a scan is opened, filtered, tuned, undone and saved, and then renders the same", "[fft]") {
  const TempFolder folder;
  const std::string scan = writeScan(folder);
  const Screen screen;
  Session session(screen, {});
  session.press("ctrl+o");
  session.enter(scan);
  REQUIRE(session.getsTitle("ivcuda - scan.nrrd"));
  const Picture plain = renderedAsInWindow(scan);
  REQUIRE(session.comesToShow(plain));

  session.pointAt(80, 39, {"click", "1"});
  session.enter("fft filter");
  REQUIRE(session.getsTitle("ivcuda - scan.nrrd *"));
  session.press("e");
  screen.xdotool({"type", "0.15"});
  session.press("ctrl+s");  // It applies what is being typed.
  session.press("Return");
  REQUIRE(session.getsTitle("ivcuda - scan.iv"));
  const std::string saved = folder / "scan.iv";
  CHECK_THAT(readFile(saved), mentions("cutoff 0.15"));
  CHECK_THAT(readFile(saved), mentions("filename \"scan.nrrd\""));
  const Picture tuned = renderedAsInWindow(saved);
  CHECK(tuned.differencesFrom(plain, 10) > 10'000);
  REQUIRE(session.comesToShow(tuned));

  const auto [x, y] = firstSliderIn(session.whole()).value_or(std::pair(0, 0));
  REQUIRE(x > 0);
  session.pointAt(x, y,
                  {"mousedown", "1", "mousemove_relative", "30", "0", "sleep", "0.2", "mousemove_relative", "200", "0",
                   "mouseup", "1"});
  CHECK(session.comesToShow(renderedAsInWindow(saved, {"--set", "fftFilter.cutoff=1"})));
  session.press("ctrl+z");
  CHECK(session.getsTitle("ivcuda - scan.iv"));
  CHECK(session.comesToShow(tuned));

  // The question about unsaved edits saves them, with the camera.
  session.press("ctrl+z");
  session.pointAt(700, 300, {"mousedown", "1", "mousemove_relative", "60", "30", "mouseup", "1"});
  session.press("F12");
  session.press("Return");
  REQUIRE(eventually([&] { return std::filesystem::exists(folder / "picture.png"); }));
  const Picture last = readPicture(folder / "picture.png");
  CHECK(session.comesToShow(last));
  session.press("q");
  session.press("Return");
  const Outcome outcome = session.viewer().wait();
  CHECK(outcome.status == 0);
  CHECK(outcome.err.empty());
  CHECK(last.differencesFrom(tuned, 10) > 10'000);
  CHECK(areAlike(renderedAsInWindow(saved), last));
}

TEST_CASE("a dropped file opens, after a question about edits, and its source runs only when the user agrees") {
  const TempFolder folder;
  const Screen screen;
  Session session(screen, {writeSquare(folder, "first.iv", "SoCudaMemset { dimensions 2 2 1 }"), "--trust"});
  const auto comesToShow = [&](const Rgb& color) {
    return eventually([&] { return session.picture().at(0.5, 0.1) == color; });
  };
  REQUIRE(comesToShow(red));
  session.drop(folder / "none.iv");
  const auto showsBanner = [&] { return session.picture().at(0.5, 0.95) != red; };
  REQUIRE(eventually(showsBanner));
  session.press("Escape");  // It closes the message, and not the window.
  REQUIRE(eventually(std::not_fn(showsBanner)));
  session.press("Delete");
  REQUIRE(comesToShow(black));

  const std::string source = "out = 1; // " + std::string(100'000, 'x');
  const std::string second =
      writeSquare(folder, "second.iv", "SoCudaKernel { dimensions 2 2 1  source \"" + source + "\" }");
  session.drop(second);
  session.press("Escape");
  session.press("ctrl+z");
  REQUIRE(comesToShow(red));
  session.press("h");
  REQUIRE(session.getsTitle("ivcuda - first.iv *"));
  session.drop(second);
  session.press("ctrl+d");
  REQUIRE(session.getsTitle("ivcuda - second.iv"));
  CHECK(eventually([&] { return session.viewer().errorsSoFar().find("was not run") != std::string::npos; }));
  session.press("ctrl+Return");
  CHECK(comesToShow(green));
  session.press("q");
  CHECK(session.viewer().wait().status == 1);  // For the errors on the way.
}

TEST_CASE("the window answers, and closes, while a file is being read") {
  const TempFolder folder;
  // A hole takes no room on the disk, and minutes to read.
  const std::string endless = folder.write("endless.iv", "#Inventor V2.1 ascii\n#");
  std::filesystem::resize_file(endless, std::uintmax_t{1} << 40);
  const Screen screen;
  Session session(screen, {endless});
  const Rgb dialog{0x2b, 0x2f, 0x38};
  session.press("F1");
  CHECK(eventually([&] { return session.picture().countOf(dialog) > 100'000; }));
  session.press("Escape");
  CHECK(eventually([&] { return session.picture().countOf(dialog) == 0; }));
  session.press("q");
  CHECK(session.viewer().wait().status == 0);
}

TEST_CASE("on a dense screen the window, its panels and the picture have more pixels") {
  const TempFolder folder;
  const Screen screen;
  const std::string scene = writeSquare(folder, "square.iv", "SoCudaMemset { dimensions 2 2 1 }");
  const std::shared_ptr<void> density = screen.setDotsPerInch(144);
  Session session(screen, {scene});
  // The first frames may show a picture of another size.
  const auto isDense = [&] {
    const Picture window = session.whole();
    if (window.width != 1500 || window.countOf(red) == 0) return false;
    int panelWidth = 0;
    while (panelWidth < window.width && window.pixel(panelWidth, 480) != black) ++panelWidth;
    // An enlarged picture would have soft edges.
    int sharp = 0;
    for (int x = panelWidth; x < window.width; ++x) {
      for (int y = 0; y < window.height; ++y) sharp += window.pixel(x, y) == red || window.pixel(x, y) == black ? 1 : 0;
    }
    return panelWidth == Approx(1.5 * 330).epsilon(0.03) && sharp == (1500 - panelWidth) * (960 - 2 * 31);
  };
  CHECK(eventually(isDense));
  session.press("q");
  CHECK(session.viewer().wait().status == 0);
}

TEST_CASE("Escape stops long work while a scene opens, and leaves the window open for other files") {
  const TempFolder folder;
  const Screen screen;
  const std::string endless =
      writeSquare(folder, "long.iv", "SoCudaReduce { input SoCudaNoise { dimensions 90000 90000 90000 } }");
  const Session session(screen, {endless, "--memory", "64M"});
  // The status line tells of the work from half a second on.
  std::this_thread::sleep_for(std::chrono::seconds(2));
  session.press("Escape");
  CHECK(session.getsTitle("ivcuda - long.iv"));
  const std::string last = writeSquare(folder, "last.iv", "SoCudaNoise { dimensions 3 5 1 }");
  session.drop(last);
  CHECK(session.getsTitle("ivcuda - last.iv"));
  CHECK(session.comesToShow(renderedAsInWindow(last)));
}
