#include "editing/Filters.h"

#include <Inventor/fields/SoMFNode.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaCalculator.h>
#include <inventor_cuda/SoCudaIterate.h>
#include <inventor_cuda/SoCudaKernel.h>
#include <inventor_cuda/SoCudaMatrixProduct.h>
#include <inventor_cuda/SoCudaMemset.h>
#include <inventor_cuda/SoCudaPanes.h>
#include <inventor_cuda/SoCudaRegions.h>
#include <inventor_cuda/SoCudaState.h>
#include <inventor_cuda/SoCudaWatershed.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/views/VolumeLook.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "Toolkit.h"
#include "editing/Arrays.h"
#include "editing/ColorFitting.h"
#include "editing/Figures.h"
#include "editing/Visibility.h"

namespace viewer {
namespace {

using inventor_cuda::Layout;

/// Creates a node with the fields that it needs to take an array.
Ref<SoCudaNode> makeNode(SoType type) {
  Ref<SoCudaNode> node(static_cast<SoCudaNode*>(type.createInstance()));
  if (auto* kernel = dynamic_cast<SoCudaKernel*>(node.get())) {
    kernel->declareField("In", SoSFNode::getClassTypeId());
    kernel->source = "out = In;\n";
    kernel->setTrusted(true);
  }
  return node;
}

/// Sets fields for the classes whose defaults would fail, or leave nothing to look at.
void preset(SoCudaNode& node, const std::optional<Layout>& input) {
  static const std::map<std::string, const char*> settings{
      {"Convolution", "kernel SoCudaBufferObject { values [ 0.25, 0.5, 0.25 ] } separable TRUE"},
      {"Fft", "centered TRUE"},
      {"Gradient", "magnitude TRUE"},
      {"Reduce", "operation MAX axis Z"}};
  if (const auto found = settings.find(shortNameOf(node.getTypeId())); found != settings.end()) node.set(found->second);
  if (auto* product = dynamic_cast<SoCudaMatrixProduct*>(&node)) product->b = product->a.getValue();
  if (auto* fill = dynamic_cast<SoCudaMemset*>(&node); fill && input) {
    const auto halfOf = [&](int axis) { return static_cast<int>(input->dimensions[axis] / 2); };
    fill->origin.setValue(halfOf(0), halfOf(1), halfOf(2));
  }
  if (auto* basins = dynamic_cast<SoCudaWatershed*>(&node);
      basins && input && input->description.meaning == inventor_cuda::Meaning::LABELS) {
    basins->mask = basins->input.getValue();
    basins->input = nullptr;
  }
  if (auto* iteration = dynamic_cast<SoCudaIterate*>(&node)) {
    auto* step = new SoCudaCalculator;
    iteration->state = new SoCudaState;
    iteration->next = step;
    step->a = iteration->state.getValue();
    step->expression = "(a(-1) + a(1) + a(0, -1) + a(0, 1) + a(0, 0, -1) + a(0, 0, 1) + 2 * a) / 8";
  }
}

/// Whether a shape that shows one array can show the other.
bool areOfOneKind(const Layout& one, const Layout& other) {
  const auto isLong = [](std::int64_t length) { return length > 1; };
  const auto isTable = [](const Layout& layout) { return layout.description.meaning == inventor_cuda::Meaning::TABLE; };
  return isTable(one) == isTable(other) && one.components == other.components &&
         std::ranges::equal(one.dimensions, other.dimensions, {}, isLong, isLong);
}

std::vector<SoCuda::ClassInfo> filterClasses() {
  std::vector<SoCuda::ClassInfo> classes = SoCuda::getClasses();
  std::erase_if(classes, [](const SoCuda::ClassInfo& info) {
    return !info.type.isDerivedFrom(SoCudaNode::getClassTypeId()) || !info.type.canCreateInstance() ||
           inputFieldsOf(*makeNode(info.type)).empty();
  });
  return classes;
}

}  // namespace

const std::vector<Offer>& filterOffers() {
  static const std::vector<Offer> offers = [] {
    std::vector<Offer> all;
    for (const SoCuda::ClassInfo& info : filterClasses()) all.push_back({shortNameOf(info.type), info.summary});
    std::ranges::sort(all, {}, &Offer::name);
    return all;
  }();
  return offers;
}

SoCudaNode& addFilter(Edit& edit, const SceneIndex& scene, SoCudaNode& array, const std::string& name) {
  const std::vector<SoCuda::ClassInfo> classes = filterClasses();
  const auto found = std::ranges::find(classes, name, [](const auto& info) { return shortNameOf(info.type); });
  if (found == classes.end()) throw Failure("there is no compute node \"" + name + "\" that takes an array");

  const Ref<SoCudaNode> node = makeNode(found->type);
  node->setName(scene.freeName(static_cast<char>(std::tolower(name[0])) + name.substr(1)).c_str());
  inputFieldsOf(*node).front()->setValue(&array);
  const std::optional<Layout> before = layoutOf(array);
  preset(*node, before);
  const std::optional<Layout> after = layoutOf(*node);
  const bool fits = !before || (after && areOfOneKind(*before, *after));
  // Nodes that read labels cannot use distances or sizes made from them, so only shapes move to such a result.
  const bool endsLabels = fits && before && areLabels(*before) && !areLabels(*after);
  // On slices and images, labels lie over the values that they come from.
  const bool startsLabels = fits && before && !areLabels(*before) && areLabels(*after);
  std::vector<SoSFNode*> followers = endsLabels || startsLabels ? scene.usesOf(array) : std::vector<SoSFNode*>();
  std::erase_if(followers, [&](const SoSFNode* use) {
    const auto* channels = dynamic_cast<const SoMFNode*>(use->getContainer()->getField("channelMaps"));
    return !drawsArray(*use->getContainer()) ||
           (startsLabels && (showsFlat(*use->getContainer()) || (channels && channels->getNum() > 0)));
  });
  if (fits && (!(endsLabels || startsLabels) || !followers.empty())) putIntoChain(edit, scene, *node, followers);
  if (startsLabels) addOverlays(edit, scene, *node, array);
  if (!leadsTo(scene.root(), *node)) edit.appendChild(scene.root(), *node);
  if (fits) fitToSuccessor(edit, scene, array, *node);
  return *node;
}

SoCudaNode& addMeasurement(Edit& edit, SoGroup& root, SoCudaNode& array, SoCudaNode* scan) {
  SoCudaNode* labels = &array;
  const auto apply = [&](const char* name) { return &addFilter(edit, SceneIndex(root), *labels, name); };
  if (!isSegmented(array) && !looksLikeLabels(array)) labels = apply("Threshold");
  // A mask that the user supplies is one object, but a computed mask is split into connected objects.
  const bool isFound = isSegmented(*labels) && !isSegmented(valuesBehind(*labels)) &&
                       labels->getLayout().value_or(Layout()).type == inventor_cuda::ElementType::UINT8;
  if (isFound) labels = apply("Label");
  auto& table = *static_cast<SoCudaRegions*>(apply("Regions"));
  SoCudaNode* const values = isSegmented(valuesBehind(array)) ? scan : &valuesBehind(array);
  if (values && values != labels && !isSegmented(*values) && values->getLayout().value_or(Layout()).components == 1)
    edit.setNode(table.values, values);
  return table;
}

}  // namespace viewer
