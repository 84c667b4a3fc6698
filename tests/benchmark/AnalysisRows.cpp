// peers.py has rows of the same names. The scan is noise, blurred with σ 4; its top 12% make about 5,800 objects in
// 512³.
#include <fmt/format.h>

#include "tests/benchmark/Frames.h"

using namespace inventor_cuda;

namespace benchmark {
namespace {

constexpr double usualLevel = 0.50635;

struct AnalysisRow {
  std::string work;
  std::string node;
  double leastFaster = 0;  ///< Than the quickest peer on a GPU.
  double mostMilliseconds = 0;
  double level = usualLevel;
};

/// A result that counts as new after each touch(), at no cost.
test::Ref<SoCudaBufferObject> bufferWith(SoCudaNode& node) {
  const ConstArrayView array = node.getOutput().value_or(ConstArrayView());
  const auto edge = static_cast<int>(array.layout.dimensions[0]);
  test::Ref<SoCudaBufferObject> buffer(new SoCudaBufferObject);
  buffer->type = static_cast<int>(array.layout.type);
  buffer->dimensions.setValue(edge, edge, edge);
  stream().copy(buffer->getLocation(), array.data, array.layout.byteCount());
  return buffer;
}

std::string scanOf(int edge) {
  return fmt::format("DEF scan SoCudaGaussian {{ sigma 4 4 4  input SoCudaNoise {{ dimensions {} {} {} }} }}", edge,
                     edge, edge);
}

/// The row's node names its first input, and gets the array that `source` names there.
void addAnalysisRow(Report& report, const AnalysisRow& row, const std::string& field, const std::string& source) {
  const bool onCpu = stream().isHost();
  const int edge = onCpu ? 256 : 512;
  const std::string name = fmt::format("{}, {}³", row.work, edge);
  if (!report.wants(name)) return;
  const test::TestScene scene(
      fmt::format("{}DEF mask SoCudaThreshold {{ input USE scan  level {:g} }} "
                  "DEF labels SoCudaLabel {{ input USE mask }} DEF node {}",
                  scanOf(edge), row.level, row.node));
  const auto input = bufferWith(scene.get(source));
  scene.set("node." + field, input.get());
  const double milliseconds = timeOf([&] {
    input->touch();
    scene.get("node").getOutput();
  });
  if (onCpu || row.leastFaster > 0) report.addBesidePeer(name, milliseconds, "", onCpu ? 1.5 : row.leastFaster);
  if (!onCpu && row.mostMilliseconds > 0) report.addWithin(name, milliseconds, row.mostMilliseconds);
}

void addDragRow(Report& report) {
  const std::string name = "New threshold, labels, table and a lit frame, 512³";
  if (stream().isHost() || !report.wants(name)) return;
  const test::TestScene scene(
      fmt::format("{}{}DEF labels SoCudaLabel {{ input DEF mask SoCudaThreshold {{ input USE scan }} }} "
                  "DEF table SoCudaRegions {{ labels USE labels  values USE scan }} "
                  "Scale {{ scaleFactor 0.00195 0.00195 0.00195 }} Translation {{ translation 0 0 -256 }} SoCudaVolume "
                  "{{ input USE labels }}",
                  view, scanOf(512)));
  const double milliseconds = Frames().timeOf(scene, [&](int frame) {
    scene.set("mask.level", std::to_string(usualLevel + 1e-6 * (frame % 100)));
    scene.get("table").getOutput();
  });
  report.addWithin(name, milliseconds, 10);
}

}  // namespace

void addAnalysisRows(Report& report) {
  addDragRow(report);
  addAnalysisRow(report, {"Otsu's threshold", "SoCudaThreshold { }", 1}, "input", "scan");
  for (const AnalysisRow& row : std::vector<AnalysisRow>{
           {"Labels, 6 neighbours", "SoCudaLabel { }", 2.5},
           {"Labels, 26 neighbours", "SoCudaLabel { connectivity CORNER }", 2.5},
           {"Labels, half filled", "SoCudaLabel { }", 2.5, 0, 0.5},
           {"Exact distance", "SoCudaDistance { }", 2},
           {"Dilating a mask by a ball of radius 5", "SoCudaMorphology { operation DILATE  radius 5 5 5 }", 80},
           {"Filling holes", "SoCudaMorphology { operation FILL_HOLES }", 3}}) {
    addAnalysisRow(report, row, "input", "mask");
  }
  addAnalysisRow(report, {"Grey erosion by a box of 15", "SoCudaMorphology { footprint BOX  radius 7 7 7 }", 4},
                 "input", "scan");
  addAnalysisRow(report, {"Grey erosion by a box of 101", "SoCudaMorphology { footprint BOX  radius 50 50 50 }", 1},
                 "input", "scan");
  addAnalysisRow(report, {"Region table with values", "SoCudaRegions { values USE scan }", 5, 2.5}, "labels", "labels");
  addAnalysisRow(report, {"Watershed of the mask", "SoCudaWatershed { }", 0, 50}, "mask", "mask");
}

}  // namespace benchmark
