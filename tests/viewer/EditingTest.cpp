#include <numeric>

#include "tests/support/Editing.h"

using namespace test;
using namespace viewer;

namespace {

/// Its value is x, so its mean is 3.5.
const std::string ramp = "DEF ramp SoCudaCalculator { dimensions 8 8 8  expression \"x\" }";
const std::string volume =
    "DEF volume SoCudaVolume { input " + ramp + " colorMap DEF colors SoCudaColorMap { range 0 7 } }";

}  // namespace

TEST_CASE("the outline has the nodes and engines inside fields, and opens a shared one once") {
  Editing editing("DEF group Separator { " + volume + R"( }
    DEF cube Cube { width = DEF figures SoCudaStatistics { input USE ramp } . max  height = USE ramp . t })");
  CHECK(editing.outline() == "group .volume ..ramp ..colors cube .figures ..ramp");
  const Snapshot snapshot = editing->snapshot();
  CHECK(snapshot.outline->at(3).field == "colorMap");
  CHECK(snapshot.outline->back().isRepeat);
  CHECK(valueOf(snapshot.selection).name == "volume");
  CHECK(editing.field("cube", "width").driver == "figures");
  CHECK(editing.field("cube", "width").values[0].numbers == std::vector{7.0});
}

TEST_CASE("a field's editor comes from its type") {
  using enum FieldView::Kind;
  Messages messages;
  Editing editing(R"(
    DEF kernel SoCudaKernel { fields [ SFVec2f Wind, SFUInt32 Seed, SFColor Tint ] Wind 1 -2.5  Seed 17 }
    DEF points Coordinate3 { point [ 0 0 0, 1 0 0, 2 0 0, 3 0 0, 4 0 0, 5 0 0, 6 0 0, 7 0 0, 8 0 0, 9 0 1 ] }
    DEF text Text3 { string "a \"b\"" }  DEF texture Texture2 { }  DEF filter SoCudaFftFilter { })");
  CHECK(editing.field("kernel", "Wind").values[0].numbers == std::vector{1.0, -2.5});
  CHECK(editing.field("kernel", "Seed").values[0].numbers == std::vector{17.0});
  CHECK(editing.field("kernel", "Tint").kind == COLOR);
  CHECK(editing.field("kernel", "dimensions").kind == INTEGERS);
  CHECK(editing.field("kernel", "checked").kind == FLAG);
  CHECK(editing.field("kernel", "matrix").values[0].numbers.size() == 16);
  CHECK(editing.field("kernel", "boundary").choices == std::vector<std::string>{"REFLECT", "NEAREST", "WRAP", "ZERO"});
  CHECK(editing.field("text", "string").values[0].text == "a \"b\"");
  CHECK(editing.field("text", "parts").kind == SCENE_TEXT);
  CHECK(editing.field("texture", "image").kind == TOO_LARGE);
  CHECK(valueOf(editing.field("filter", "cutoff").slider).isLogarithmic);
  editing.set("filter", "mode", "BAND_PASS");
  CHECK(valueOf(editing.field("filter", "highCutoff").slider).isLogarithmic);

  CHECK(editing.field("points", "point").count == 10);
  editing->showPage("point", 9);
  const FieldView page = valueOf(editing->snapshot().selection).fields[0];
  CHECK(page.first == 2);
  CHECK(page.values.back().numbers == std::vector{9.0, 0.0, 1.0});
  messages.takeAll();
}

TEST_CASE("every field of every class can be shown, set to what it shows, and undone") {
  Messages messages;
  for (const SoCuda::ClassInfo& info : SoCuda::getClasses()) {
    if (!info.type.canCreateInstance() || !info.type.isDerivedFrom(SoNode::getClassTypeId())) continue;
    Editing editing(std::string("DEF node ") + info.type.getName().getString() + " { }");
    const Inspection inspection = valueOf(editing.select("node").selection);
    for (const FieldView& field : inspection.fields) {
      CAPTURE(inspection.type, field.name);
      CHECK(field.kind != FieldView::Kind::TOO_LARGE);
      // A buffer takes its words in, and empties the field.
      if (field.kind == FieldView::Kind::NODE || field.name == "words") continue;
      const FieldEdit append{field.name, "", {}, FieldEdit::Action::APPEND};
      editing->change(inspection.id, {field.count ? append : FieldEdit{field.name, field.values.at(0).text}});
      CHECK(editing.field("node", field.name).isSet);
      editing->undo();
      CHECK(editing.field("node", field.name).isSet == field.isSet);
      CHECK(editing.field("node", field.name).count == field.count);
    }
    messages.takeAll();
  }
}

TEST_CASE("sliders span the array, and show what an unset field stands for") {
  Editing editing("DEF slice SoCudaSlice { input " + ramp + " } DEF surface SoCudaIsosurface { input USE ramp }");
  const FieldView index = editing.field("slice", "index");
  CHECK(valueOf(index.slider).high == 7);
  CHECK(index.values[0].numbers[0] == 4);
  CHECK(editing.field("surface", "level").values[0].numbers[0] == 3.5);
}

TEST_CASE("a drag is one step, and undo restores the value, its being unset, and its engine") {
  Editing editing(
      "DEF sum SoCudaCalculator { dimensions 2 1 1  expression \"t + u\"  t = Calculator { a 5  expression \"oa = a\" "
      "} . oa }");
  for (const char* value : {"1", "2", "3"}) editing.set("sum", "u", value, 7);
  editing.set("sum", "t", "10", 8);
  CHECK(editing.meanOf("sum") == 13);
  CHECK(editing.outline() == "sum");
  CHECK(editing->snapshot().undoLabel == "Change sum.t");

  editing->undo();
  editing.set("Calculator", "a", "6");
  CHECK(editing.meanOf("sum") == 9);
  CHECK(editing->snapshot().redoLabel.empty());
  editing->undo();
  editing->undo();
  CHECK(editing.meanOf("sum") == 5);
  CHECK_FALSE(editing.field("sum", "u").isSet);
  CHECK_FALSE(editing->snapshot().isEdited);
  editing->redo();
  CHECK(editing.meanOf("sum") == 8);
  CHECK(editing->snapshot().isEdited);
}

TEST_CASE("a bad value is refused with its cause, and changes nothing") {
  Editing editing(volume);
  const auto [value, cause] =
      GENERATE(table<std::string, std::string>({{"1 x", "no value for colors.range"}, {"0 1e39", "finite"}}));
  const std::vector<FieldEdit> changes{{"map", "MAGMA"}, {"range", value}};
  CHECK_THAT(editing.failureOf([&](Editor& editor) { editor.change(editing.id("colors"), changes); }), mentions(cause));
  CHECK(editing.field("colors", "range").values[0].numbers == std::vector{0.0, 7.0});
  CHECK_FALSE(editing.field("colors", "map").isSet);
  CHECK_THAT(editing.failureOf([&](Editor& editor) { editor.rename(editing.id("ramp"), "a b"); }), mentions("spaces"));
  CHECK_FALSE(editing->snapshot().isEdited);
}

TEST_CASE("a filter goes between an array and what shows it, and can be set aside, removed and undone") {
  Editing editing(volume);
  const Picture plain = editing.draw();
  editing->addFilter("Convert");
  CHECK(editing.outline() == "volume .convert ..ramp .colors");
  CHECK(valueOf(editing->snapshot().selection).name == "convert");
  editing.set("convert", "scale", "0.5");
  const Picture dimmed = editing.draw();
  CHECK(dimmed.differencesFrom(plain) > 1000);

  editing->setShown(editing.id("convert"), false);
  CHECK(editing.outline() == "volume .ramp .colors (convert) .ramp");
  CHECK(editing.draw().differencesFrom(plain) == 0);
  editing->setShown(editing.id("convert"), true);
  CHECK(editing.outline() == "volume .convert ..ramp .colors");
  editing->remove(editing.id("convert"));
  CHECK(editing.draw().differencesFrom(plain) == 0);
  editing->undo();
  CHECK(editing.draw().differencesFrom(dimmed) == 0);
  while (editing->snapshot().isEdited) editing->undo();
  CHECK(editing.outline() == "volume .ramp .colors");
  CHECK(valueOf(editing->snapshot().selection).name == "volume");
}

TEST_CASE("a filter that was set aside comes back only to those that had it") {
  Editing editing("DEF a SoCudaSlice { input DEF blur SoCudaGaussian { input " + ramp +
                  " } } DEF b SoCudaSlice { input USE ramp }");
  editing->setShown(editing.id("blur"), false);
  editing->setShown(editing.id("blur"), true);
  CHECK(editing.outline() == "a .blur ..ramp b .ramp");
}

TEST_CASE("every filter and every view that is offered works as it is added", "[fft]") {
  const std::string size = GENERATE("8 8 8", "8 8 1", "8 1 1");
  const std::string expression = GENERATE("\"x * x + y\"", "[ \"x\", \"y\", \"x * y\" ]");
  Editing editing("DEF array SoCudaCalculator { dimensions " + size + " expression " + expression + " }");
  const Snapshot snapshot = editing.select("array");
  const auto requireNoFailure = [&] {
    const Snapshot after = editing->snapshot();
    for (const auto& [id, run] : after.runs) CHECK(run.error.empty());
    editing->undo();
    CHECK(editing.outline() == "array");
  };
  CHECK(snapshot.views.size() > 1);
  for (const Offer& view : snapshot.views) {
    if (view.name == "Clip plane") continue;
    CAPTURE(size, expression, view.name);
    editing->addView(view.name);
    editing->viewAll();
    CHECK(editing.draw().countOf(black) < 96 * 64);
    requireNoFailure();
  }
  CHECK(snapshot.filters.size() >= 15);
  for (const Offer& filter : expression.starts_with('[') ? std::vector<Offer>() : snapshot.filters) {
    CAPTURE(size, filter.name);
    editing->addFilter(filter.name);
    CHECK(editing->snapshot().runs.size() > 1);
    requireNoFailure();
  }
}

TEST_CASE("a result of another kind stands on its own, and other values get other colours") {
  Editing editing(volume);
  editing->addFilter("Histogram");
  CHECK(editing.outline() == "volume .ramp .colors histogram .ramp");
  CHECK_THAT(editing->snapshot().notice.text, mentions("Nothing shows histogram"));

  editing.set("ramp", "expression", "1000 + x * x");
  editing.set("colors", "range", "1000 1049");
  editing.select("volume");
  editing->addFilter("Gradient");
  CHECK(editing.field("colors", "range").values[0].numbers[1] <= 13);
  editing->undo();
  CHECK(editing.field("colors", "range").values[0].numbers[1] == 1049);
}

TEST_CASE("a hidden shape computes nothing, and a removed one gives up its memory and leaves its array") {
  Editing editing("DEF slice SoCudaSlice { input DEF noise SoCudaNoise { dimensions 256 256 1 } }");
  const Picture shown = editing.draw();
  editing->setShown(editing.id("slice"), false);
  CHECK(editing.outline() == "(slice) .noise");
  editing.set("noise", "seed", "1");
  CHECK(costOf(&Counters::evaluations, [&] {
          CHECK(editing.draw().countOf(black) == 96 * 64);
          editing->snapshot();
        }) == 0);
  editing->undo();
  editing->setShown(editing.id("slice"), true);
  CHECK(editing.draw().differencesFrom(shown) == 0);

  editing->remove(editing.id("slice"));
  CHECK(editing.outline() == "noise");
  CHECK(costOf(&Counters::bytesHeld, [&] { editing->remove(editing.id("noise")); }) <= -256 * 256 * 4);
  editing->undo();
  editing->undo();
  CHECK(editing.draw().differencesFrom(shown) == 0);
}

TEST_CASE("a node field offers no node that would make a cycle") {
  Editing editing("DEF last SoCudaGaussian { input DEF middle SoCudaGaussian { input " + ramp +
                  " } } DEF noise SoCudaNoise { }");
  const FieldView input = editing.field("middle", "input");
  REQUIRE(input.nodes.size() == 2);
  CHECK_THAT(editing.failureOf([&](Editor& editor) { editor.link(editing.id("middle"), "input", editing.id("last")); }),
             mentions("cycle"));
  editing->link(editing.id("middle"), "input", input.nodes[1].id);
  CHECK(editing.outline() == "last .middle ..noise noise ramp");
}

TEST_CASE("a failure shows at its node, and each node that has run has a time") {
  Editing editing("DEF slice SoCudaSlice { input DEF blur SoCudaGaussian { input " + ramp + " } }");
  editing.draw();
  for (const char* name : {"slice", "blur", "ramp"})
    CHECK(valueOf(editing->snapshot().runs.at(editing.id(name)).milliseconds) > 0);

  Messages messages;
  editing.set("blur", "sigma", "-1 0 0");
  editing.draw();
  messages.takeOne();
  const Snapshot snapshot = editing->snapshot();
  CHECK_THAT(snapshot.runs.at(editing.id("blur")).error, mentions("sigma"));
  CHECK_FALSE(snapshot.runs.at(editing.id("blur")).failedUpstream);
  CHECK(snapshot.runs.at(editing.id("slice")).failedUpstream);
  CHECK(snapshot.runs.at(editing.id("ramp")).error.empty());
}

TEST_CASE("the selected array has its statistics and histogram, and those of a step are not asked for") {
  Editing editing(R"(
    DEF bytes SoCudaBufferObject { type UINT8  values [ 3, 3, 4, 6 ] }
    DEF holes SoCudaCalculator { dimensions 5 1 1  expression "x == 0 ? nan : x == 1 ? 1 / 0 : x" }
    DEF loop SoCudaIterate { initial USE bytes  state DEF s SoCudaState { }  next DEF step SoCudaConvert { input USE s } })");
  const ArrayFacts bytes = valueOf(editing.select("bytes").array);
  CHECK(bytes.layout.type == ElementType::UINT8);
  CHECK(bytes.statistics.mean == 4);
  CHECK(bytes.histogram.counts == std::vector{2.0, 1.0, 0.0, 1.0});
  const ArrayFacts holes = valueOf(editing.select("holes").array);
  CHECK(holes.statistics.nanCount == 1);
  CHECK((holes.histogram.low == 2 && holes.histogram.high == 4));
  CHECK(std::reduce(holes.histogram.counts.begin(), holes.histogram.counts.end()) == Approx(3));
  CHECK_THAT(valueOf(editing.select("step").array).problem, mentions("iteration"));
}

TEST_CASE("time pauses, steps and restarts, and takes a simulation with it") {
  Editing editing(R"(DEF loop SoCudaIterate { initial SoCudaMemset { }  state DEF s SoCudaState { }
    next SoCudaCalculator { a USE s  expression "a + 1" }  timeLimit 0
    steps = Calculator { a = ElapsedTime { } . timeOut  expression "oa = 0.5 + 60 * a" } . oa })");
  CHECK(editing->secondsUntilDue(true).has_value());
  editing->stepTime();
  editing->stepSimulation();
  CHECK_FALSE(valueOf(editing->snapshot().timeline).isPlaying);
  CHECK_FALSE(editing->secondsUntilDue(true).has_value());
  CHECK(editing.meanOf("loop") == 4);
  editing->restartTime();
  CHECK(editing.meanOf("loop") == 0);
  CHECK_FALSE(editing->snapshot().isEdited);

  editing->togglePause();
  editing.set("loop", "steps", "5");
  CHECK(valueOf(editing->snapshot().timeline).kind == Timeline::Kind::STEPS);
  editing->playSimulation(true);
  editing->tick();
  editing->tick();
  editing->stepSimulation();
  editing->tick();
  CHECK(valueOf(valueOf(editing.select("loop").selection).simulation).stepCount == 8);
  editing->restartSimulation();
  CHECK(editing.meanOf("loop") == 0);
}

TEST_CASE("a playing simulation and a drag beside it are one step each") {
  Editing editing(R"(DEF loop SoCudaIterate { initial SoCudaMemset { }  state DEF s SoCudaState { }  steps 0
    next DEF step SoCudaCalculator { a USE s  expression "a + u" } })");
  editing.select("loop");
  editing->playSimulation(true);
  for (int frame = 1; frame <= 5; ++frame) {
    editing->tick();
    editing.set("step", "u", std::to_string(frame), 1);
  }
  CHECK(editing.meanOf("loop") == 25);
  editing->undo();
  editing->undo();
  CHECK_FALSE(editing->snapshot().isEdited);
  CHECK(editing.field("loop", "steps").values[0].numbers[0] == 0);
}
