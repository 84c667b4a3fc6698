#include <filesystem>

#include "tests/support/Editing.h"
#include "tests/support/Rendered.h"

using namespace test;
using namespace viewer;
namespace fs = std::filesystem;

namespace {

const std::string ball = R"iv(DEF surface SoCudaIsosurface { level -4
  input DEF distance SoCudaCalculator { dimensions 12 12 12  expression "-hypot(hypot(x - 5, y - 6), 2 * z - 11)" } })iv";

std::string constant(const std::string& value) { return "DEF fill SoCudaMemset { value " + value + " }"; }

void writeRow(const std::string& path, const std::vector<float>& values) {
  REQUIRE(SoCuda::writeArray(path, {values.data(), {ElementType::FLOAT, {std::ssize(values), 1, 1}}}));
}

}  // namespace

TEST_CASE("a saved scene renders the picture that the editor showed") {
  const std::string camera = GENERATE("", "PerspectiveCamera { position 5 6 30  focalDistance 24 }");
  const bool isOrthographic = GENERATE(false, true);
  Editing editing(camera + ball + " DEF cube Cube { width 9 }");
  editing->addFilter("Gaussian");
  editing->addView("Slice");
  editing->addView("Clip plane");
  editing->setShown(editing.id("cube"), false);
  editing->orbit({0.2F, 0.1F});
  editing->setOrthographic(isOrthographic);
  const Picture shown = editing.draw();
  REQUIRE(shown.countOf(black) < 96 * 62);

  const std::string path = editing.folder() / (isOrthographic ? "saved.iv.gz" : "saved.iv");
  editing->save(path);
  CHECK(readFile(path).starts_with(isOrthographic ? "\x1f\x8b" : "#Inventor V2.1 ascii"));
  CHECK_FALSE(editing->snapshot().isEdited);
  CHECK(rendered(path).differencesFrom(shown, 2) <= 2);
  editing->saveScreenshot(editing.folder() / "shot.png");
  CHECK(readPicture(editing.folder() / "shot.png").differencesFrom(shown) == 0);

  editing->undo();
  CHECK(editing->snapshot().isEdited);
  editing->open(path);
  editing->setShown(editing.id("cube"), true);
  CHECK_THAT(editing.outline(), mentions("clip surface .gaussian ..distance slice .gaussian .ColorMap cube"));
}

TEST_CASE("a user's text is saved as text") {
  Editing editing("DEF label Info { }");
  const std::string words = "\"a\" } # b\\n \\ nan, inf\nc";
  editing.set("label", "string", words);
  editing->save(editing.folder() / "scene.iv");
  editing->reload();
  CHECK(editing.field("label", "string").values[0].text == words);
  CHECK_FALSE(fs::exists(editing.folder() / "scene.iv~"));
}

TEST_CASE("a scene saved elsewhere still finds its files, and moves with them") {
  Editing editing("");
  const TempFolder& folder = editing.folder();
  fs::create_directories(folder / "a/scenes");
  writeRow(folder / "a/row.npy", {1, 3});
  folder.write("a/part.iv", "#Inventor V2.1 ascii\nDEF ball Sphere { }");
  editing->open(folder.write(
      "a/first.iv", "#Inventor V2.1 ascii\nDEF row SoCudaFile { filename \"row.npy\" } File { name \"part.iv\" }"));
  CHECK_THAT(editing.failureOf([&](Editor& editor) { editor.change(editing.id("ball"), {{"radius", "2"}}); }),
             mentions("part.iv"));
  editing->addFile(folder / "a/row.npy");
  editing->save(folder / "a/scenes/second.iv");
  CHECK(editing.field("row", "filename").values[0].text == "row.npy");
  editing->save(folder / "a/third.iv");

  fs::rename(folder / "a", folder / "b");
  editing->open(folder / "b/scenes/second.iv");
  CHECK(editing.meanOf("row") == 2);
  CHECK(editing.row("ball").type == "Sphere");
  editing->open(folder / "b/third.iv");
  CHECK(editing.meanOf("data") == 2);
}

TEST_CASE("saving over a file with comments keeps a copy of it") {
  Editing editing("# Why.\nCube { }");
  const std::string before = readFile(editing.folder() / "scene.iv");
  editing->save(editing.folder() / "scene.iv");
  CHECK(readFile(editing.folder() / "scene.iv~") == before);
  CHECK_THAT(editing->snapshot().notice.text, mentions("scene.iv~"));
}

TEST_CASE("a failed save leaves the old file whole, and the edits unsaved") {
  Editing editing("# Why.\nDEF cube Cube { depth = Calculator { a 1e30  expression \"oa = a * a\" } . oa }");
  const std::string path = editing.folder() / "scene.iv";
  const std::string before = readFile(path);
  editing.set("cube", "width", "3");
  const auto failureAt = [&](const std::string& target) {
    return editing.failureOf([&](Editor& editor) { editor.save(target); });
  };
  CHECK_THAT(failureAt(path), mentions("depth inf"));
  editing.set("cube", "depth", "3");
  CHECK_THAT(failureAt(editing.folder() / "none/scene.iv"), mentions("No such file"));
  CHECK_THAT(failureAt(editing.folder() / "scan.nii"), mentions(".iv"));
  CHECK(readFile(path) == before);
  CHECK(std::distance(fs::directory_iterator(editing.folder().path()), {}) == 1);
  CHECK(editing->snapshot().isEdited);
  CHECK(editing->snapshot().path == path);
}

TEST_CASE("a file that fails to open leaves the scene as it was, and gives the cause") {
  Editing editing(ball);
  editing.set("surface", "level", "-3");
  const Picture before = editing.draw();
  const auto [name, contents, cause] = GENERATE(table<std::string, std::string, std::string>(
      {{"none.iv", "", "No such file"},
       {"bad.iv", "#Inventor V2.1 ascii\nSoCudaNoise { sed 1 }", "unknown field \"sed\""},
       {"cut.npy", "\x93NUMPY\x01", "cut.npy"}}));
  const std::string path = contents.empty() ? editing.folder() / name : editing.folder().write(name, contents);
  CHECK_THAT(editing.failureOf([&](Editor& editor) { editor.open(path); }), mentions(cause));
  CHECK(editing.draw().differencesFrom(before) == 0);
  CHECK(editing->snapshot().undoLabel == "Change surface.level");
}

TEST_CASE("a scene that changes on disk is reloaded, with the camera and the selection kept") {
  Editing editing(ball + constant("1"));
  editing->orbit({0.3F, 0.1F});
  editing->setOrthographic(true);
  const Picture before = editing.draw();
  editing.select("fill");
  editing.write(ball + constant("22"));
  editing.followFiles();
  CHECK(valueOf(editing->snapshot().selection).name == "fill");
  CHECK(editing.meanOf("fill") == 22);
  CHECK(editing.draw().differencesFrom(before) == 0);

  CHECK_THAT(editing.failureOf([&](Editor& /*editor*/) {
    editing.write("Nonsense {");
    editing.followFiles();
  }),
             mentions("scene.iv"));
  CHECK(editing.meanOf("fill") == 22);
}

TEST_CASE("a change on disk asks before edits are lost, and our own saving is no change") {
  Editing editing(constant("1"));
  editing.set("fill", "value", "2");
  editing->save(editing.folder() / "scene.iv");
  editing->checkFilesNow();
  CHECK_FALSE(editing->followFiles());

  editing.set("fill", "value", "3");
  editing.write(constant("44"));
  editing.followFiles();
  CHECK(editing->snapshot().hasChangedOnDisk);
  CHECK(editing.meanOf("fill") == 3);
  editing->reload();
  CHECK_FALSE(editing->snapshot().hasChangedOnDisk);
  CHECK(editing.meanOf("fill") == 44);
}

TEST_CASE("saving in place never writes over what the user has not seen") {
  Editing editing(constant("1"));
  const std::string path = editing.folder() / "scene.iv";
  const auto save = [&](Editor& editor) { editor.saveInPlace(path); };
  editing.write("Half written {");
  CHECK_FALSE(editing->snapshot().canSaveInPlace);
  CHECK_THAT(editing.failureOf(save), mentions("has changed on disk"));
  CHECK_THAT(readFile(path), mentions("Half written"));
  editing->keepEdits();
  editing->saveInPlace(path);

  editing->open(editing.folder().write("other.iv", "#Inventor V2.1 ascii\nCube { }"));
  CHECK_THAT(editing.failureOf(save), mentions("closed"));
  CHECK_THAT(readFile(path), mentions("SoCudaMemset"));
}

TEST_CASE("an included file's name is relative to the scene when it is changed and undone") {
  Editing editing("");
  editing.folder().write("a.iv", "#Inventor V2.1 ascii\nDEF part Sphere { }");
  editing.folder().write("b.iv", "#Inventor V2.1 ascii\nDEF part Cone { }");
  editing.write(R"(DEF file File { name "a.iv" })");
  editing->reload();
  editing.set("file", "name", "b.iv");
  CHECK(editing.row("part").type == "Cone");
  editing->undo();
  CHECK(editing.row("part").type == "Sphere");
}

TEST_CASE("a camera of the scene's own comes back as it was from a change of kind") {
  Editing editing("PerspectiveCamera { heightAngle 0.25  position 0 0 12  focalDistance 12 } Cube { }");
  const Picture before = editing.draw();
  editing->setOrthographic(true);
  editing.draw();
  editing->setOrthographic(false);
  CHECK(editing.draw().differencesFrom(before) == 0);
  editing->save(editing.folder() / "scene.iv");
  CHECK_THAT(readFile(editing.folder() / "scene.iv"), mentions("heightAngle 0.25"));
}

TEST_CASE("data that changes on disk is read again under the edits, unless it is broken") {
  Editing editing("");
  const std::string path = editing.folder() / "row.npy";
  writeRow(path, {1, 3});
  editing->open(path);
  editing.select("data");
  editing->addFilter("Convert");
  writeRow(path, {4, 5, 6});
  editing.followFiles();
  CHECK(editing.meanOf("convert") == 5);

  CHECK_THAT(editing.failureOf([&](Editor& /*editor*/) {
    fs::resize_file(path, fs::file_size(path) - 1);
    editing->checkFilesNow();
    editing.followFiles();
  }),
             mentions("row.npy"));
  CHECK(editing.meanOf("convert") == 5);
}

TEST_CASE("an array and a mesh are exported") {
  Editing editing(ball);
  const double mean = editing.meanOf("distance");
  editing->exportArray(editing.folder() / "distance.nrrd");
  editing->exportMesh(editing.folder() / "ball.ply");
  CHECK_THAT(editing.failureOf([&](Editor& editor) { editor.exportArray(editing.folder() / "a.doc"); }),
             mentions("a.doc"));
  editing->open(editing.folder() / "distance.nrrd");
  CHECK(editing.meanOf("data") == Approx(mean));
  CHECK_THAT(editing.failureOf([&](Editor& editor) { editor.exportArray(editing.folder() / "./distance.nrrd"); }),
             mentions("distance.nrrd\": the scene reads"));
  editing->open(editing.folder() / "ball.ply");
  CHECK(editing.field("mesh", "shapeType").values[0].text == "TRIANGLES");
}

TEST_CASE("source is shown before it runs, and trust holds for its file alone") {
  const auto sceneWith = [](const std::string& value) {
    return R"(DEF own SoCudaKernel { dimensions 1 1 1  source "out = )" + value +
           R"(;" } SoCudaKernel { filename "a.cu" })";
  };
  Messages messages;
  Editing editing(sceneWith("2"));
  editing.folder().write("a.cu", "// Harmless.\rout = 1;");
  editing->reload();
  const Snapshot untrusted = editing.select("own");
  REQUIRE(untrusted.untrustedSources->size() == 2);
  CHECK(untrusted.untrustedSources->front().text == "out = 2;");
  CHECK(untrusted.untrustedSources->back().text == "// Harmless.\nout = 1;");
  CHECK_THAT(messages.takeOne(), mentions("not run"));

  editing.folder().write("a.cu", "out = 5;");
  CHECK_THAT(editing.failureOf([&](Editor& editor) { editor.trust(*untrusted.untrustedSources); }),
             mentions("has changed"));
  const Snapshot changed = editing->snapshot();
  CHECK(changed.untrustedSources->back().text == "out = 5;");
  editing->trust(*changed.untrustedSources);
  CHECK(editing.meanOf("own") == 2);
  editing.write(sceneWith("3"));
  editing->reload();
  CHECK(editing.meanOf("own") == 3);
  editing->open(editing.folder().write("other.iv", "#Inventor V2.1 ascii\n" + sceneWith("4")));
  CHECK(editing->snapshot().untrustedSources->size() == 2);
}
