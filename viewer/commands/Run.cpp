#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaDenoise.h>
#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/SoCudaIterate.h>
#include <inventor_cuda/SoCudaMeshShape.h>
#include <inventor_cuda/SoCudaStatistics.h>
#include <inventor_cuda/SoCudaThreshold.h>
#include <strings.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "Failure.h"
#include "Messages.h"
#include "ReadProgress.h"
#include "commands/Commands.h"
#include "commands/Json.h"
#include "scene/ObjectGraph.h"
#include "scene/Scene.h"
#include "scene/SceneFile.h"

namespace viewer {
namespace {

SoCudaNode& arrayNamed(const Scene& scene, const std::string& name) {
  SoFieldContainer& object = scene.named(name);
  const auto* engine = dynamic_cast<SoCudaStatistics*>(&object);
  auto* node = dynamic_cast<SoCudaNode*>(engine ? engine->input.getValue() : &object);
  if (!node)
    throw UsageError('"' + name + "\" is of class " + object.getTypeId().getName().getString() +
                     ", which has no array");
  return *node;
}

/// `contents` are those of the file, if the array is one.
Json describe(const inventor_cuda::Layout& layout, const std::optional<SoCudaFile::Contents>& contents) {
  const inventor_cuda::Description& said = layout.description;
  const auto [x, y, z] = said.world.axisUnits;
  Json line{{"type", nameOf(layout.type)},
            {"dimensions", layout.dimensions},
            {"components", layout.components},
            {"matrix", layout.matrix},
            {"hasMatrix", layout.hasMatrix()},
            {"meaning", nameOf(said.meaning)},
            {"axisUnits", std::array{nameOf(x), nameOf(y), nameOf(z)}},
            {"space", said.world.space},
            {"names", said.names.empty() && contents ? contents->channelNames : said.names},
            {"frames", contents ? contents->frameCount : 1},
            {"channels", contents ? contents->channelCount : layout.components},
            {"levels", contents ? contents->levelCount : 1}};
  if (!said.colors.empty()) line["colors"] = said.colors;
  if (!said.valueUnit.empty()) line["valueUnit"] = said.valueUnit;
  if (said.window) line["window"] = *said.window;
  return line;
}

void print(const std::string& name, SoCudaNode& node, ReadProgress& progress) {
  const std::optional<inventor_cuda::Statistics> figures = [&] {
    const WatchedWork work(progress);
    return node.getStatistics();
  }();
  const std::optional<inventor_cuda::Layout> described = node.getLayout();
  if (!figures || !described) return;

  const inventor_cuda::Layout& layout = *described;
  auto* file = dynamic_cast<SoCudaFile*>(&node);
  Json line{{"node", name}};
  line.update(describe(layout, file ? file->getContents() : std::nullopt));
  line.update({{"min", figures->min},
               {"max", figures->max},
               {"sum", figures->sum},
               {"mean", figures->mean},
               {"stddev", figures->stddev},
               {"count", figures->count},
               {"nanCount", figures->nanCount},
               {"integral", figures->integral}});
  if (isComplex(layout.type))
    line.update({{"imaginarySum", figures->imaginarySum}, {"imaginaryMean", figures->imaginaryMean}});
  if (auto* threshold = dynamic_cast<SoCudaThreshold*>(&node)) line["level"] = threshold->getLevel().value_or(NAN);
  if (auto* denoise = dynamic_cast<SoCudaDenoise*>(&node)) line["strength"] = denoise->getStrengths();
  printLine(line);
}

void print(const std::string& name, SoCudaMeshShape& shape, ReadProgress& progress) {
  const std::optional<SoCudaMeshShape::Measures> found = [&] {
    const WatchedWork work(progress);
    return shape.measure();
  }();
  if (!found) return;
  printLine({{"node", name},
             {"vertices", found->vertexCount},
             {"triangles", found->triangleCount},
             {"area", found->area},
             {"volume", found->volume.value_or(NAN)}});
}

SoCudaMeshShape* shapeNamed(const Scene& scene, const std::string& name) {
  return dynamic_cast<SoCudaMeshShape*>(&scene.named(name));
}

void saveArray(SoCudaNode& node, const std::string& filename) {
  auto* file = dynamic_cast<SoCudaFile*>(&node);
  if (!node.save(filename) || !file || file->array.getValue() != "" ||
      strcasecmp(std::filesystem::path(filename).extension().c_str(), ".ply") != 0)
    return;
  const std::optional<SoCudaFile::Contents> contents = file->getContents();
  if (contents && contents->layout.description.meaning == inventor_cuda::Meaning::VECTORS &&
      std::ranges::count(contents->arrayNames, "indices") + std::ranges::count(contents->arrayNames, "colors") > 0)
    printMessage("warning: \"" + filename +
                 "\" has the vertices only; for faces and colours save a shape, which for a data file is named mesh");
}

/// An iteration checks its own nodes, which cannot run without it.
std::vector<SoFieldContainer*> outsideSteps(std::vector<SoFieldContainer*> objects) {
  std::set<const SoFieldContainer*> inSteps;
  for (const SoCudaIterate* iteration : thoseOfType<SoCudaIterate>(objects)) {
    for (const SoSFNode* field : {&iteration->state, &iteration->next}) {
      if (!field->getValue()) continue;
      for (SoNode* node : thoseOfType<SoNode>(objectsUnder(*field->getValue()))) {
        if (node != iteration && iteration->isInStep(*node)) inSteps.insert(node);
      }
    }
  }
  std::erase_if(objects, [&](const SoFieldContainer* object) { return inSteps.contains(object); });
  return objects;
}

void checkEveryNode(const Scene& scene) {
  const std::vector<SoFieldContainer*> objects = outsideSteps(scene.objects());
  std::set<const SoFieldContainer*> inputs;
  for (SoFieldContainer* object : objects) {
    for (const Link& link : linksFrom(*object)) {
      if (link.kind == Link::Kind::VALUE) inputs.insert(link.to);
    }
  }
  for (SoFieldContainer* object : objects) {
    // Asking evaluates it, and a failure posts its own message.
    auto* const source = dynamic_cast<inventor_cuda::ErrorSource*>(object);
    if (!source || source->getError()) continue;
    // That leaves out work in tiles. The nodes after one ask for as much of it as they need.
    if (auto* node = dynamic_cast<SoCudaNode*>(object); node && !inputs.contains(node)) node->getStatistics();
  }
}

}  // namespace

void info(const Options& options) {
  if (isSceneFile(options.file))
    throw UsageError("info takes a data file; for a node of a scene, use run --print NODE");
  const Scene scene(options);
  const std::optional<SoCudaFile::Contents> contents = dynamic_cast<SoCudaFile&>(scene.named("data")).readHeader();
  if (!contents) throw ReportedFailure();
  Json line{{"format", contents->format}};
  line.update(describe(contents->layout, contents));
  line["arrays"] = contents->arrayNames;
  printLine(line);
}

void run(const Options& options) {
  // A wrong name is found before any work is done or any file is written. Opening a data file may already be work.
  std::vector<SoCuda::Output> outputs(options.saves.size());
  std::ranges::transform(options.saves, outputs.begin(), [](const Save& save) { return SoCuda::Output{save.file}; });
  if (!SoCuda::checkOutputs(outputs)) throw ReportedFailure();

  ReadProgress progress;
  const Scene scene(options);
  for (const std::string& name : options.prints) {
    if (!shapeNamed(scene, name)) arrayNamed(scene, name);
  }
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    outputs[index].isMesh = shapeNamed(scene, options.saves[index].node) != nullptr;
    if (!outputs[index].isMesh) arrayNamed(scene, options.saves[index].node);
  }
  if (!SoCuda::checkOutputs(outputs, &scene.root())) throw ReportedFailure();

  for (const std::string& name : options.prints) {
    SoCudaMeshShape* const shape = shapeNamed(scene, name);
    shape ? print(name, *shape, progress) : print(name, arrayNamed(scene, name), progress);
  }
  const WatchedWork work(progress);
  for (const Save& save : options.saves) {
    if (SoCudaMeshShape* shape = shapeNamed(scene, save.node)) {
      shape->save(save.file);
    } else {
      saveArray(arrayNamed(scene, save.node), save.file);
    }
  }
  if (options.prints.empty() && options.saves.empty()) checkEveryNode(scene);
}

}  // namespace viewer
