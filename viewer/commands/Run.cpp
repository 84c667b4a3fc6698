#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/SoCudaIterate.h>
#include <inventor_cuda/SoCudaMeshShape.h>
#include <inventor_cuda/SoCudaStatistics.h>
#include <strings.h>

#include <algorithm>
#include <filesystem>

#include "Failure.h"
#include "Messages.h"
#include "ReadProgress.h"
#include "commands/Commands.h"
#include "commands/Json.h"
#include "scene/Scene.h"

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

void print(const std::string& name, SoCudaNode& node) {
  const std::optional<inventor_cuda::Statistics> figures = node.getStatistics();
  const std::optional<inventor_cuda::ConstArrayView> output = node.getOutput();
  if (!figures || !output) return;
  const inventor_cuda::Layout& layout = output->layout;
  Json line{{"node", name},
            {"type", nameOf(layout.type)},
            {"dimensions", layout.dimensions},
            {"components", layout.components},
            {"matrix", layout.matrix},
            {"min", figures->min},
            {"max", figures->max},
            {"sum", figures->sum},
            {"mean", figures->mean},
            {"stddev", figures->stddev},
            {"count", figures->count},
            {"nanCount", figures->nanCount},
            {"integral", figures->integral}};
  if (isComplex(layout.type))
    line.update({{"imaginarySum", figures->imaginarySum}, {"imaginaryMean", figures->imaginaryMean}});
  printLine(line);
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
  if (contents && contents->format != "npz" &&
      std::ranges::count(contents->arrayNames, "indices") + std::ranges::count(contents->arrayNames, "colors") > 0)
    printMessage("warning: \"" + filename +
                 "\" has the vertices only; for faces and colours save a shape, which for a data file is named mesh");
}

/// An iteration checks its own nodes, which cannot run without it.
std::vector<SoFieldContainer*> outsideSteps(std::vector<SoFieldContainer*> objects) {
  for (const SoFieldContainer* object : std::vector(objects)) {
    const auto* iteration = dynamic_cast<const SoCudaIterate*>(object);
    if (!iteration) continue;
    std::erase_if(objects, [&](const SoFieldContainer* other) {
      const auto* node = dynamic_cast<const SoNode*>(other);
      return node && node != iteration && iteration->isInStep(*node);
    });
  }
  return objects;
}

}  // namespace

void run(const Options& options) {
  const ReadProgress progress;
  const Scene scene(options);
  // A wrong name is found before any work is done or any file is written.
  for (const std::string& name : options.prints) arrayNamed(scene, name);
  for (const Save& save : options.saves) {
    if (!shapeNamed(scene, save.node)) arrayNamed(scene, save.node);
  }

  for (const std::string& name : options.prints) print(name, arrayNamed(scene, name));
  for (const Save& save : options.saves) {
    if (SoCudaMeshShape* shape = shapeNamed(scene, save.node)) {
      shape->save(save.file);
    } else {
      saveArray(arrayNamed(scene, save.node), save.file);
    }
  }
  if (!options.prints.empty() || !options.saves.empty()) return;
  for (SoFieldContainer* object : outsideSteps(scene.objects())) {
    // Asking evaluates it, and a failure posts its own message.
    if (auto* source = dynamic_cast<inventor_cuda::ErrorSource*>(object)) source->getErrorMessage();
  }
}

}  // namespace viewer
