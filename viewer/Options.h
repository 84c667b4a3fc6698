#pragma once

#include <inventor_cuda/SoCudaDevice.h>
#include <inventor_cuda/SoCudaRenderer.h>

#include <optional>
#include <string>
#include <vector>

#include "Toolkit.h"

namespace viewer {

/// NODE.field=VALUE
struct Assignment {
  std::string node;
  std::string field;
  std::string value;
};

struct Sweep {
  Assignment target;
  double from = 0;
  double to = 0;
};

struct Save {
  std::string node;
  std::string file;
};

/// The command line, checked as far as is possible without the scene.
struct Options : inventor_cuda::PictureOptions {
  enum class Command { VIEW, RENDER, RUN, INFO, DEVICES, NODES, EXAMPLES };

  Command command = Command::VIEW;

  std::string file;
  std::vector<Assignment> assignments;
  SoCudaDevice::Type deviceType = SoCudaDevice::AUTO;
  int deviceIndex = -1;
  std::size_t memoryLimit = 0;
  bool trustsSource = false;
  std::vector<std::string> plugins;

  bool isTransparent = false;
  bool hasPanes = false;
  bool hasAxes = false;
  bool hasScaleBar = false;
  double time = 0;
  std::optional<int> frames;
  bool stats = false;

  std::string output;
  double framesPerSecond = 30;
  std::vector<Sweep> sweeps;

  std::vector<Save> saves;
  std::vector<std::string> prints;
  std::string batchNode;
  std::vector<std::string> batchFiles;

  bool json = false;
  bool triesWindowOnly = false;
  std::string className;
};

/// Gives nothing after it has printed the help or the version. Throws a UsageError.
std::optional<Options> parseCommandLine(std::vector<std::string> arguments);

}  // namespace viewer
