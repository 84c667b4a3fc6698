#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/toolkit/Ref.h>

#include <filesystem>

#include "Toolkit.h"
#include "tests/support/Editing.h"

using namespace test;
using viewer::Figure;
using viewer::Gesture;
using viewer::Spot;

namespace {

const std::string twoBalls =
    R"(DEF volume SoCudaVolume { input DEF scan SoCudaCalculator { dimensions 40 20 20  lengthUnit "um"
  matrix 2 0 0 0  0 2 0 0  0 0 2 0  0 0 0 1  expression "(hypot(abs(x - 20) - 10, y - 10, z - 10) < 4 + (x > 20)) * 100 + x / 8" } })";

viewer::Snapshot studied(Editing& editing) {
  editing.draw();
  editing->study();
  return editing->snapshot();
}

std::string layersIn(Editing& editing) {
  std::string names;
  for (const viewer::LayerRow& row : studied(editing).layers) names += row.name + (row.isShown == false ? "- " : " ");
  return names;
}

std::string fieldsIn(Editing& editing, const std::string& name) {
  std::string names;
  for (const viewer::FieldView& field : valueOf(editing.select(name).selection).fields)
    names += field.isRare ? "" : field.name + (field.unit.empty() ? " " : '/' + field.unit + ' ');
  return names;
}

}  // namespace

TEST_CASE("a click on an object picks its row, a row shows its object, and one undo takes the measuring back") {
  Editing editing(twoBalls);
  editing->showFigure(Figure::PANES, true);
  editing->measure();
  editing.set("threshold", "level", "50");
  CHECK(layersIn(editing) == "Calculator Slices Threshold Label Slices Volume Regions Panes ");
  const std::shared_ptr<const viewer::Table> table = studied(editing).table;
  REQUIRE(table->rowCount() == 2);
  CHECK(table->units[2] == "µm³");
  const double larger = table->at(table->order(2, true)[0], 0);

  editing->moveCrosshair({2, {0.74F, 0.48F}});
  CHECK(editing->snapshot().pickedLabel == larger);
  editing->moveCrosshair({2, {0.5F, 0.5F}});
  CHECK_FALSE(editing->snapshot().pickedLabel);
  editing->showObject(3 - larger);
  CHECK(editing.field("panes", "position").values[0].numbers == std::vector<double>{20, 20, 20});
  editing->undo();
  editing->undo();
  CHECK(layersIn(editing) == "Calculator Slices Volume Panes ");
  CHECK_FALSE(editing->snapshot().table);
}

TEST_CASE("labels that are given keep their numbers when they are measured") {
  Editing editing(
      R"iv(SoCudaSlice { input DEF tidy SoCudaMedian { input SoCudaBufferObject { type UINT8  dimensions 3 2 1
    values [ 0, 7, 9, 0, 7, 9 ]  meaning LABELS } } })iv");
  editing->measure();
  const std::shared_ptr<const viewer::Table> table = studied(editing).table;
  REQUIRE(table->rowCount() == 2);
  CHECK(table->at(1, 0) == 9);
}

TEST_CASE("the objects of the selected channel lie over the image") {
  Editing editing(R"iv(SoCudaSlice { channelMaps [ SoCudaColorMap { } , DEF second SoCudaColorMap { } ]
    input SoCudaCalculator { dimensions 30 20 1  expression [ "x", "9 * (mod(x, 10) > 5)" ]  meaning CHANNELS } })iv");
  editing.select("second");
  editing->measure();
  CHECK(studied(editing).table->rowCount() == 3);
  CHECK(layersIn(editing) == "Calculator Slice channel0 second Calculator Threshold Label Slice Regions ");
}

TEST_CASE("the pointer reads values with their places, and zooming keeps what lies under it") {
  Editing editing(twoBalls);
  editing->showFigure(Figure::PANES, true);
  const Spot spot{2, {0.74F, 0.48F}};
  editing->hover(spot);
  CHECK(studied(editing).readout == "scan 103.75   at x 60 µm, y 20 µm, z 20 µm, index 30, 10, 10");
  editing->zoomPanes(spot, 7);
  editing->pagePane(2, -2);
  CHECK(studied(editing).readout == "scan 103.75   at x 60 µm, y 20 µm, z 16 µm, index 30, 10, 8");
  editing->enlargePane(1);
  CHECK(studied(editing).areas.size() == 1);
}

TEST_CASE("a ruler is one step of undo, and has the profile along it") {
  Editing editing(twoBalls);
  editing->showFigure(Figure::PANES, true);
  for (const float end : {0.5F, 0.73F}) editing->dragRuler({2, {0.27F, 0.9F}}, {end, 0.9F}, Gesture{7});
  editing.set("ruler", "start", "0 2 20");
  editing.set("ruler", "end", "60 2 20");
  const std::shared_ptr<const viewer::Table> profile = studied(editing).profile;
  CHECK(profile->title == "60 µm");
  REQUIRE(profile->rowCount() == 31);
  CHECK(profile->at(24, 0) == 48);
  CHECK(profile->at(24, 4) == Approx(3));
  editing->exportProfile(editing.folder() / "line.csv");
  CHECK(readFile(editing.folder() / "line.csv").starts_with("distance,x,y,z,value"));
  for (int step = 0; step < 3; ++step) editing->undo();
  CHECK(layersIn(editing) == "Calculator Slices Volume Panes ");
}

TEST_CASE("an image pans, has a window, and takes a mask by index") {
  Editing editing(
      R"iv(DEF image SoCudaCalculator { dimensions 30 20 1  expression "x"  matrix 0.5 0 0 0  0 0.5 0 0  0 0 1 0  0 0 0 1 }
    DEF spot SoCudaCalculator { dimensions 30 20 1  expression "255 * (x < 15)" })iv");
  editing.select("image");
  editing->exportArray(editing.folder() / "image.tif");
  editing.select("spot");
  editing->exportArray(editing.folder() / "spot.npy");
  editing->open(editing.folder() / "image.tif");
  REQUIRE(studied(editing).isFlat);
  editing->addFile(editing.folder() / "spot.npy");
  const Picture masked = editing.draw();
  CHECK(masked.pixel(40, 32)[0] > masked.pixel(40, 32)[2] + 50);
  CHECK(masked.pixel(56, 32)[0] == masked.pixel(56, 32)[2]);
  editing->hover(Spot{.place = {0.44F, 0.48F}});
  CHECK_THAT(studied(editing).readout, mentions("mask 255") && mentions("data 13"));

  editing->orbit({0.25F, 0});
  CHECK(editing.draw().pixel(56, 32) == masked.pixel(40, 32));
  editing->setWindow(10, 4);
  editing->dragWindow({0.25F, 0.5F}, Gesture{3});
  CHECK(editing.field("colors", "range").values[0].numbers == std::vector<double>{10, 18});
  CHECK(fieldsIn(editing, "data") == "filename ");
  editing->measure();
  CHECK(studied(editing).table->at(0, 0) == 255);
}

TEST_CASE("fields have their units, and those without a say are left out") {
  Editing editing(twoBalls +
                  "DEF blur SoCudaGaussian { input USE scan }  DEF clean SoCudaDenoise { input USE scan  strength 1 }");
  CHECK(fieldsIn(editing, "blur") == "input sigma/samples units boundary ");
  editing.set("blur", "units", "WORLD");
  CHECK(fieldsIn(editing, "blur") == "input sigma/µm units boundary ");
  CHECK(fieldsIn(editing, "clean") == "input method strength ");
  editing.set("clean", "method", "TOTAL_VARIATION");
  CHECK(fieldsIn(editing, "clean") == "input method strength iterations ");
}

TEST_CASE("the slices of a seismic cube have their true names") {
  Editing editing(
      R"(DEF made SoCudaCalculator { dimensions 9 8 7  expression "z - 3"  matrix 4 0 0 0  0 1 0 0  0 0 1 0  0 300 100 1 })");
  editing->exportArray(editing.folder() / "cube.sgy");
  editing->open(editing.folder() / "cube.sgy");
  CHECK(editing.field("inline", "axis").values[0].text == "Z");
  CHECK_THAT(fieldsIn(editing, "data"), mentions("inlineByte"));
  editing->showFigure(Figure::PANES, true);
  editing->hover(Spot{2, {0.52F, 0.5F}});
  CHECK(studied(editing).readout == "data 0   at time 0.016 s, crossline 304, inline 103, index 4, 4, 3");
}

TEST_CASE("a frame that has been read ahead is that frame, unless its file has changed since") {
  const TempFolder folder;
  const std::string path = folder.write("a_2x1x1_uint8.raw", "aabbcc");
  const viewer::Ref<SoCudaFile> file(new SoCudaFile);
  file->filename = path.c_str();
  const auto firstOf = [&](int frame) {
    file->frame = frame;
    return valueOf(file->getStatistics()).min;
  };
  CHECK(firstOf(0) == 'a');
  file->readAhead(path, 1);
  CHECK(firstOf(2) == 'c');
  CHECK(firstOf(1) == 'b');
  file->readAhead(path, 0);
  std::filesystem::rename(folder.write("new", "xxyyzz"), path);
  CHECK(firstOf(0) == 'x');
}
