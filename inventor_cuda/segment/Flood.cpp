#include "inventor_cuda/segment/Flood.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "algorithms/segment/Labels.h"
#include "interop/Boxes.h"
#include "interop/Text.h"
#include "inventor_cuda/dataflow/Staging.h"
#include "inventor_cuda/segment/Labelling.h"
#include "inventor_cuda/segment/RegionTable.h"
#include "inventor_cuda/segment/Survey.h"

namespace inventor_cuda {
namespace {

struct MaskObjects {
  /// Each box has one more sample on every side, which holds the nearest background.
  std::vector<Box> boxes;
  std::int64_t samples = 0;
};

MaskObjects objectsOf(const dataflow::StepPtr& mask, algorithms::Connectivity connectivity,
                      const dataflow::NodeState& blamed) {
  const TemporaryNodeState nodeState(blamed);
  const algorithms::ObjectRule all{connectivity};
  const auto labels = dataflow::Step::of(FindObjects(all), {mask}, Layout{ElementType::UINT32, mask->layout.dimensions},
                                         mask->context, nodeState.get());
  labels->isRepeatable = false;
  stageInSlabs(*labels, all);
  algorithms::RegionSums sums;
  const std::shared_ptr<const RegionTable> table = RegionTable::of({labels}, *nodeState.get(), sums);
  const std::vector<std::string>& names = table->layout.description.names;
  const auto columnOf = [&](const char* name) { return std::ranges::find(names, name) - names.begin(); };
  const std::array columns{columnOf("count"), columnOf("firstX"), columnOf("lastX")};
  const std::vector<double> cells = table->onHost();
  MaskObjects objects;
  for (std::size_t row = 0; row < cells.size(); row += names.size()) {
    const auto at = [&](int column, int axis) {
      return static_cast<std::int64_t>(cells[row + columns[column] + axis]);
    };
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
      box.origin[axis] = at(1, axis) - 1;
      box.size[axis] = at(2, axis) - at(1, axis) + 3;
    }
    objects.boxes.push_back(overlapOf(box, mask->layout.box()));
    objects.samples += at(0, 0);
  }
  return objects;
}

/// Splits the objects in halves by position until the box around each group fits, or the group has only one object.
void addGroups(std::span<Box> objects, const std::function<bool(const Box&)>& fits, std::vector<Box>& groups) {
  if (objects.empty()) return;
  const Box hull = std::accumulate(objects.begin(), objects.end(), objects[0], hullOf);
  if (objects.size() == 1 || fits(hull)) return groups.push_back(hull);
  const int axis = std::ranges::max({2, 1, 0}, {}, [&](int along) { return hull.size[along]; });
  const std::size_t half = objects.size() / 2;
  std::ranges::nth_element(objects, objects.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](const Box& box) { return box.origin[axis] + box.end(axis); });
  addGroups(objects.first(half), fits, groups);
  addGroups(objects.subspan(half), fits, groups);
}

/// No flood leaves its object, so each box is flooded alone, without the objects that it cuts.
class BoxFlooder {
 public:
  BoxFlooder(const Flood& flood, const std::vector<dataflow::StepPtr>& inputs)
      : flood_(&flood), inputs_(&inputs), layout_{ElementType::UINT32, inputs[0]->layout.dimensions} {}

  std::size_t bytesFor(const Box& box, std::int64_t maskSamples) const {
    std::size_t sampleBytes = 2 * layout_.sampleBytes();
    for (const dataflow::StepPtr& input : *inputs_) sampleBytes += input->layout.sampleBytes();
    return box.sampleCount() * sampleBytes + algorithms::Components::workBytes(box.size) +
           algorithms::Basins::workBytes(box.size, maskSamples);
  }

  /// Without seeds, each basin gets the next number, and its first sample is added to `minima`.
  dataflow::Part flood(const Box& box, std::vector<std::int64_t>& minima) {
    Context& context = *inputs_->front()->context;
    const Stream stream = context.stream();
    const auto arrayIn = [&](Buffer& memory, const Layout& whole) {
      return ArrayView{memory.reserve(context, whole.sized(box.size).byteCount()), whole.sized(box.size)};
    };
    const ArrayView mask = arrayIn(mask_, layout_);
    const ArrayView result = arrayIn(result_, layout_);
    std::vector<ConstArrayView> views;
    for (const dataflow::StepPtr& input : *inputs_) {
      const ArrayView copy = arrayIn(copies_.at(views.size()), input->layout);
      request_.copyBoxTo(copy.data, *input, box);
      views.push_back(copy);
    }
    algorithms::Sides cuts{};
    for (int axis = 0; axis < 3; ++axis) cuts[axis] = {box.origin[axis] > 0, box.end(axis) < layout_.dimensions[axis]};
    const algorithms::ObjectRule whole{.connectivity = flood_->rule.connectivity, .clearsBorder = true};
    objects_.find(stream, std::exchange(views.back(), mask), whole);
    objects_.dropUnwanted(stream, whole, cuts);
    objects_.write(stream, whole, mask);

    basins_.find(stream, flood_->rule, flood_->named(views), result);
    std::vector<std::uint32_t> numbers;
    for (const std::int64_t sample : flood_->hasSeeds ? std::vector<std::int64_t>() : basins_.firstSamples(stream)) {
      const auto [x, y, z] = box.origin;
      const std::int64_t row = sample / box.size[0];
      minima.push_back(
          offsetIn(layout_.box(), {x + sample % box.size[0], y + row % box.size[1], z + row / box.size[1]}));
      numbers.push_back(static_cast<std::uint32_t>(minima.size()));
    }
    if (minima.size() > UINT32_MAX) throw Error("it has more basins than UINT32 can number");
    basins_.write(stream, result, numbers);
    return {result, box};
  }

 private:
  const Flood* flood_;
  const std::vector<dataflow::StepPtr>* inputs_;
  Layout layout_;
  dataflow::Request request_;
  std::array<Buffer, 3> copies_;
  Buffer mask_;
  Buffer result_;
  algorithms::Components objects_;
  algorithms::Basins basins_;
};

/// prepare() does all the flooding, and tiles only read the file.
struct FloodByObjects final : dataflow::Operation {
  FloodByObjects(Flood whole, const dataflow::Step& step)
      : flood(std::move(whole)), inputs(step.inputs), nodeState(step.nodeState), layout(step.layout) {}

  dataflow::Reach reach() const override { return dataflow::Reach::none(); }
  std::size_t workBytes(const Layout& /*output*/) const override { return sizeof(std::uint32_t) * numbers.size(); }

  void prepare() const override {
    if (file) return;
    const auto written = std::make_shared<dataflow::Spill>(layout);
    MaskObjects objects = objectsOf(inputs.back(), flood.rule.connectivity, *nodeState);
    BoxFlooder flooder(flood, inputs);
    // The extra quarter is for the inputs' own tiles.
    const auto bytesFor = [&](const Box& box) { return flooder.bytesFor(box, objects.samples) / 4 * 5; };
    const std::size_t room = dataflow::Request().roomBeside(*inputs[0]);
    std::vector<Box> groups;
    addGroups(
        objects.boxes, [&](const Box& box) { return 2 * bytesFor(box) <= room && box.sampleCount() < 1 << 30; },
        groups);
    if (const auto largest = std::ranges::max_element(groups, {}, bytesFor);
        largest != groups.end() && bytesFor(*largest) > room) {
      throw dataflow::OverBudget(
          *inputs[0]->context, bytesFor(*largest), room,
          fmt::format("; the mask's largest clump of touching objects is flooded at once, in a box of {}",
                      toText(largest->size))
              .c_str());
    }
    std::vector<std::int64_t> minima;
    for (const Box& group : groups) written->overlay(inputs[0]->context->stream(), flooder.flood(group, minima));

    // Boxes overlap, so a basin may have several numbers in the file.
    std::vector<std::int64_t> sorted = minima;
    std::ranges::sort(sorted);
    sorted.erase(std::ranges::unique(sorted).begin(), sorted.end());
    numbers.resize(minima.size());
    std::ranges::transform(minima, numbers.begin(), [&](std::int64_t first) {
      return std::ranges::upper_bound(sorted, first) - sorted.begin();
    });
    file = written;
  }

  void run(const dataflow::Tile& tile) const override {
    file->run(tile);
    if (numbers.empty()) return;
    auto* const onDevice = tile.state<Buffer>().reserveFor<std::uint32_t>(tile.stream.context(), std::ssize(numbers));
    tile.stream.upload(onDevice, numbers.data(), std::span(numbers).size_bytes());
    algorithms::lookUpLabels(tile.stream, tile.output,
                             {nullptr, onDevice, static_cast<std::uint32_t>(numbers.size()), 0}, tile.output);
  }

  Flood flood;
  std::vector<dataflow::StepPtr> inputs;
  std::shared_ptr<dataflow::NodeState> nodeState;
  Layout layout;
  mutable std::shared_ptr<dataflow::Spill> file;
  mutable std::vector<std::uint32_t> numbers;  ///< The final label for each label in the file.
};

}  // namespace

algorithms::WatershedInputs Flood::named(const std::vector<ConstArrayView>& inputs) const {
  std::size_t next = 0;
  const auto inputIf = [&](bool isThere) { return isThere ? inputs.at(next++) : ConstArrayView(); };
  return {inputIf(hasLandscape), inputIf(hasSeeds), inputIf(hasMask)};
}

void Flood::run(const dataflow::Tile& tile) const {
  if (tile.box.sampleCount() == 0) return;
  std::vector<ConstArrayView> views(tile.inputs.size());
  std::ranges::transform(tile.inputs, views.begin(), &dataflow::Part::view);
  auto& basins = tile.state<algorithms::Basins>();
  basins.find(tile.stream, rule, named(views), tile.output);
  basins.write(tile.stream, tile.output);
}

void stageByObjects(dataflow::Step& step, const Flood& flood) {
  stageAs(step, std::make_shared<FloodByObjects>(flood, step), {});
}

}  // namespace inventor_cuda
