#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaDenoise.h>
#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/SoCudaIterate.h>
#include <inventor_cuda/SoCudaMeshShape.h>
#include <inventor_cuda/SoCudaStatistics.h>
#include <inventor_cuda/SoCudaThreshold.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/Messages.h>
#include <inventor_cuda/toolkit/scene/ObjectGraph.h>
#include <inventor_cuda/toolkit/scene/SceneFile.h>
#include <strings.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "ReadProgress.h"
#include "Toolkit.h"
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

/// `contents` describes the file, if the array comes from one.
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

/// Both overloads add to `line`, print it, and return whether the node has a result.
bool print(Json line, SoCudaNode& node, ReadProgress& progress) {
  const std::optional<inventor_cuda::Statistics> figures = [&] {
    const WatchedWork work(progress);
    return node.getStatistics();
  }();
  const std::optional<inventor_cuda::Layout> described = node.getLayout();
  if (!figures || !described) return false;

  const inventor_cuda::Layout& layout = *described;
  auto* file = dynamic_cast<SoCudaFile*>(&node);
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
  return true;
}

bool print(Json line, SoCudaMeshShape& shape, ReadProgress& progress) {
  const std::optional<SoCudaMeshShape::Measures> found = [&] {
    const WatchedWork work(progress);
    return shape.measure();
  }();
  if (!found) return false;
  line.update({{"vertices", found->vertexCount},
               {"triangles", found->triangleCount},
               {"area", found->area},
               {"volume", found->volume.value_or(NAN)}});
  printLine(line);
  return true;
}

SoCudaMeshShape* shapeNamed(const Scene& scene, const std::string& name) {
  return dynamic_cast<SoCudaMeshShape*>(&scene.named(name));
}

bool saveArray(SoCudaNode& node, const std::string& filename) {
  if (!node.save(filename)) return false;
  auto* file = dynamic_cast<SoCudaFile*>(&node);
  if (!file || file->array.getValue() != "" ||
      strcasecmp(std::filesystem::path(filename).extension().c_str(), ".ply") != 0)
    return true;
  const std::optional<SoCudaFile::Contents> contents = file->getContents();
  if (contents && contents->layout.description.meaning == inventor_cuda::Meaning::VECTORS &&
      std::ranges::count(contents->arrayNames, "indices") + std::ranges::count(contents->arrayNames, "colors") > 0)
    printMessage("warning: \"" + filename +
                 "\" has the vertices only; for faces and colours save a shape, which for a data file is named mesh");
  return true;
}

/// Leaves out the nodes inside an iteration's step. They cannot run alone, and the iteration checks them.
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

/// Returns whether none has failed.
bool checkEveryNode(const Scene& scene) {
  const std::vector<SoFieldContainer*> objects = outsideSteps(scene.objects());
  std::set<const SoFieldContainer*> inputs;
  for (SoFieldContainer* object : objects) {
    for (const Link& link : linksFrom(*object)) {
      if (link.kind == Link::Kind::VALUE) inputs.insert(link.to);
    }
  }
  bool areSound = true;
  for (SoFieldContainer* object : objects) {
    // getError() evaluates the object, and a failure posts its own message.
    auto* const source = dynamic_cast<inventor_cuda::ErrorSource*>(object);
    const bool hasFailed = source && source->getError();
    // getError() skips tiled work, so getStatistics() runs the last node of each chain, which runs its inputs as
    // needed.
    auto* node = dynamic_cast<SoCudaNode*>(object);
    areSound &= !hasFailed && (!node || inputs.contains(node) || node->getStatistics());
  }
  return areSound;
}

/// The outputs for one file of a batch, with each {stem} replaced by that file's name.
std::vector<Save> savesFor(const Options& options, const std::string& file) {
  std::filesystem::path name = std::filesystem::path(file + '/').parent_path().filename();
  for (const char* ending : {".gz", "", ".ome"}) {
    if (*ending == 0 || name.extension() == ending) name.replace_extension();
  }
  std::vector<Save> saves = options.saves;
  constexpr std::string_view mark = "{stem}";
  for (Save& save : saves) {
    for (std::size_t at = 0; (at = save.file.find(mark, at)) != std::string::npos; at += name.native().size())
      save.file.replace(at, mark.size(), name);
  }
  return saves;
}

/// Without a scene, only the file names are checked.
void checkSaves(const Options& options, const Scene* scene) {
  std::vector<Save> saves = options.batchFiles.empty() ? options.saves : std::vector<Save>();
  for (const std::string& file : options.batchFiles)
    std::ranges::copy(savesFor(options, file), std::back_inserter(saves));
  std::vector<SoCuda::Output> outputs;
  for (const Save& save : saves) {
    outputs.push_back({save.file, scene && shapeNamed(*scene, save.node)});
    if (scene && !outputs.back().isMesh) arrayNamed(*scene, save.node);
  }
  for (const Save& save : options.saves) {
    if (options.batchFiles.size() > 1 && save.file.find("{stem}") == std::string::npos)
      throw UsageError("with --each, \"" + inventor_cuda::printable(save.file) + "\" needs {stem} in its name");
  }
  // No output may overwrite an input file of the batch.
  const Ref<SoGroup> readers(new SoGroup);
  if (scene) readers->addChild(&scene->root());
  for (const std::string& file : scene && !saves.empty() ? options.batchFiles : std::vector<std::string>()) {
    auto* reader = new SoCudaFile;
    reader->filename = std::filesystem::absolute(file).c_str();
    readers->addChild(reader);
  }
  if (!SoCuda::checkOutputs(outputs, !scene ? nullptr : options.batchFiles.empty() ? &scene->root() : readers.get()))
    throw ReportedFailure();
}

/// Returns whether every print and save has succeeded.
bool runOnce(const Options& options, const Scene& scene, const std::string& file, ReadProgress& progress) {
  bool isWhole = true;
  for (const std::string& name : options.prints) {
    Json line{{"node", name}};
    if (!file.empty()) line["file"] = file;
    SoCudaMeshShape* const shape = shapeNamed(scene, name);
    isWhole &= shape ? print(line, *shape, progress) : print(line, arrayNamed(scene, name), progress);
  }
  const WatchedWork work(progress);
  for (const Save& save : file.empty() ? options.saves : savesFor(options, file)) {
    SoCudaMeshShape* const shape = shapeNamed(scene, save.node);
    isWhole &= shape ? shape->save(save.file) : saveArray(arrayNamed(scene, save.node), save.file);
  }
  if (options.prints.empty() && options.saves.empty()) return checkEveryNode(scene);
  return isWhole;
}

void runBatch(const Options& options, const Scene& scene, ReadProgress& progress) {
  auto* reader = dynamic_cast<SoCudaFile*>(&scene.named(options.batchNode));
  if (!reader) throw UsageError("--each takes the name of an SoCudaFile, and \"" + options.batchNode + "\" is none");
  const std::vector<std::string>& files = options.batchFiles;
  std::size_t failures = 0;
  for (std::size_t index = 0; index < files.size(); ++index) {
    MessageLog log;
    reader->filename = std::filesystem::absolute(files[index]).c_str();
    if (index + 1 < files.size())
      reader->readAhead(std::filesystem::absolute(files[index + 1]), reader->frame.getValue());
    if (!reader->getLayout() || !runOnce(options, scene, files[index], progress)) {
      // A node does not repeat its error.
      const bool hasCause = std::ranges::count(log.take(), Message::Kind::ERROR, &Message::kind) > 0;
      printMessage("error: \"" + inventor_cuda::printable(files[index]) +
                   (hasCause ? "\" has failed" : "\" has failed, as the one before"));
      ++failures;
    }
    std::cout.flush();
  }
  if (failures > 0)
    throw Failure(std::to_string(failures) + " of " + std::to_string(files.size()) + " files have failed");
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
  checkSaves(options, nullptr);
  ReadProgress progress;
  const Scene scene(options);
  for (const std::string& name : options.prints) {
    if (!shapeNamed(scene, name)) arrayNamed(scene, name);
  }
  checkSaves(options, &scene);
  if (!options.batchFiles.empty()) return runBatch(options, scene, progress);
  runOnce(options, scene, "", progress);
}

}  // namespace viewer
