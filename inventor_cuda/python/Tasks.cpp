#include "inventor_cuda/core/Tasks.h"

#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/scene/ObjectGraph.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "inventor_cuda/python/Binding.h"

namespace inventor_cuda::python {
namespace {

/// The origin and then the size, each along x, y and z.
using Numbers = std::vector<std::int64_t>;

Box toBox(const Numbers& all) { return {{all.at(0), all.at(1), all.at(2)}, {all.at(3), all.at(4), all.at(5)}}; }

Numbers toNumbers(const Dimensions& first, const Dimensions& second) {
  return {first[0], first[1], first[2], second[0], second[1], second[2]};
}

SoCudaNode& nodeOf(Handle object) { return as<SoCudaNode>(*object, "has no array"); }

SoCudaThreshold& thresholdOf(Handle object) { return as<SoCudaThreshold>(*object, "is no threshold"); }

std::vector<std::string> wholeLinesFor(Handle object) {
  const std::array names = tasks::wholeLinesFor(nodeOf(object));
  return {names.begin(), names.end()};
}

std::vector<std::vector<std::vector<Numbers>>> boxesRead(Handle object, const std::vector<Numbers>& wanted,
                                                         const std::vector<Handle>& sources) {
  std::vector<Box> boxes(wanted.size());
  std::ranges::transform(wanted, boxes.begin(), toBox);
  std::vector<std::vector<std::vector<Numbers>>> all;
  for (const auto& ofOne : tasks::boxesRead(nodeOf(object), boxes, thoseOfType<SoCudaNode>(sources))) {
    all.emplace_back();
    for (const std::vector<Box>& ofSource : ofOne) {
      all.back().emplace_back();
      for (const Box& box : ofSource) all.back().back().push_back(toNumbers(box.origin, box.size));
    }
  }
  return all;
}

std::vector<std::string> dataFilesUnder(Handle object) {
  std::vector<std::string> files;
  for (const SoCudaFile* reader : thoseOfType<SoCudaFile>(objectsUnder(*object))) {
    files.push_back(reader->getPath());
    std::ranges::copy(reader->getFiles(), std::back_inserter(files));
  }
  return files;
}

std::tuple<double, double> finiteRange(Handle part) {
  const auto [low, high] = tasks::finiteRangeOf(nodeOf(part));
  return {low, high};
}

std::vector<double> countsForLevel(Handle threshold, double low, double high, Handle part) {
  return tasks::countsForLevel(thresholdOf(threshold), {low, high}, nodeOf(part));
}

double levelFor(Handle threshold, double low, double high, const std::vector<double>& counts) {
  return tasks::levelFor(thresholdOf(threshold), {low, high}, counts);
}

void setLevel(Handle object, double level) {
  SoCudaThreshold& threshold = thresholdOf(object);
  // The field would refuse a NaN level. "Above infinity" has the same effect: no sample passes.
  if (std::isnan(level)) threshold.below = FALSE;
  threshold.level.setExact({std::isnan(level) ? INFINITY : level});
}

/// The files that `scene` reads must not be overwritten.
Object beginZarr(Handle object, Text path, Handle scene) {
  if (!SoCuda::checkOutputs({{path}}, dynamic_cast<SoNode*>(scene))) throw ReportedFailure();
  return capsuleOf(std::make_unique<tasks::SharedZarr>(path, nodeOf(object)));
}

/// The folder of the unfinished store, and for each level its size and its block size.
std::tuple<std::string, std::vector<Numbers>> zarrLevels(PyObject* capsule) {
  const auto& zarr = heldBy<tasks::SharedZarr>(capsule);
  std::vector<Numbers> levels;
  for (const auto& [size, block] : zarr.levels()) levels.push_back(toNumbers(size, block));
  return {zarr.draft(), levels};
}

void writeZarr(Text draft, Handle object, std::int64_t level, const Numbers& box, std::int64_t samples) {
  tasks::SharedZarr::write(draft, nodeOf(object), level, toBox(box), pointerAt<const void>(samples));
}

// These two may wait for the disk, and Dask's client needs its thread meanwhile.

void finishZarr(PyObject* capsule) {
  interruptibly([&zarr = heldBy<tasks::SharedZarr>(capsule)] { zarr.finish(); }, true);
}

void abandonZarr(PyObject* capsule) {
  interruptibly([&zarr = heldBy<tasks::SharedZarr>(capsule)] { zarr.abandon(); }, true);
}

}  // namespace

Functions taskFunctions() {
  return {bound<wholeLinesFor>("whole_lines_for"),
          bound<boxesRead>("boxes_read"),
          bound<dataFilesUnder>("data_files_under"),
          bound<finiteRange>("finite_range"),
          bound<countsForLevel>("counts_for_level"),
          bound<levelFor>("level_for"),
          bound<setLevel>("set_level"),
          bound<beginZarr>("begin_zarr"),
          bound<zarrLevels>("zarr_levels"),
          bound<writeZarr>("write_zarr"),
          bound<finishZarr>("finish_zarr"),
          bound<abandonZarr>("abandon_zarr")};
}

}  // namespace inventor_cuda::python
