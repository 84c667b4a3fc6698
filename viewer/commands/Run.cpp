#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/SoCudaStatistics.h>

#include "Failure.h"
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

}  // namespace

void run(const Options& options) {
  const Scene scene(options);
  // A wrong name is found before any work is done or any file is written.
  for (const std::string& name : options.prints) arrayNamed(scene, name);
  for (const Save& save : options.saves) arrayNamed(scene, save.node);

  for (const std::string& name : options.prints) print(name, arrayNamed(scene, name));
  for (const Save& save : options.saves) arrayNamed(scene, save.node).save(save.file);
  if (!options.prints.empty() || !options.saves.empty()) return;
  for (SoFieldContainer* object : scene.objects()) {
    // Asking evaluates it, and a failure posts its own message.
    if (auto* source = dynamic_cast<inventor_cuda::ErrorSource*>(object)) source->getErrorMessage();
  }
}

}  // namespace viewer
