#include "Options.h"

#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <strings.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <ranges>
#include <regex>
#include <string>
#include <string_view>

#include "Examples.h"
#include "Toolkit.h"
#include "scene/Movie.h"

namespace viewer {
namespace {

/// The message shows the right form of the value.
[[noreturn]] void reject(const char* option, const std::string& text, const char* form) {
  throw UsageError(std::string(option) + " takes " + form + ", not \"" + text + '"');
}

template <class Number, class... Base>
std::optional<Number> toNumber(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc{} && end == text.end() && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

/// Empty unless every part is a number.
template <class Number>
std::vector<Number> toNumbers(std::string_view text, std::string_view separators) {
  std::vector<Number> numbers;
  for (std::size_t start = 0; (start = text.find_first_not_of(separators, start)) != std::string_view::npos;) {
    const std::string_view part = text.substr(start, text.find_first_of(separators, start) - start);
    const std::optional<Number> number = toNumber<Number>(part);
    if (!number) return {};
    numbers.push_back(*number);
    start += part.size();
  }
  return numbers;
}

std::optional<Assignment> splitAssignment(const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::size_t dot = text.rfind('.', equals);
  if (equals == std::string::npos || dot == std::string::npos || dot == 0 || dot + 1 == equals) return std::nullopt;
  return Assignment{text.substr(0, dot), text.substr(dot + 1, equals - dot - 1), text.substr(equals + 1)};
}

Assignment parseAssignment(const std::string& text) {
  const std::optional<Assignment> assignment = splitAssignment(text);
  if (!assignment) reject("--set", text, "NODE.field=VALUE");
  return *assignment;
}

Sweep parseSweep(const std::string& text) {
  const std::optional<Assignment> target = splitAssignment(text);
  const std::vector<double> ends = target ? toNumbers<double>(target->value, ":") : std::vector<double>{};
  if (!target || ends.size() != 2) reject("--sweep", text, "NODE.field=FROM:TO");
  return {*target, ends[0], ends[1]};
}

Save parseSave(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == text.size()) reject("--save", text, "NODE=FILE");
  return {text.substr(0, equals), text.substr(equals + 1)};
}

SbVec2s parseSize(const std::string& text) {
  const std::vector<short> sides = toNumbers<short>(text, "xX");
  if (sides.size() != 2 || std::ranges::min(sides) < 1) reject("--size", text, "WxH, each from 1 to 32767");
  return {sides[0], sides[1]};
}

std::size_t parseBytes(const std::string& text) {
  std::smatch parts;
  const bool hasForm =
      std::regex_match(text, parts, std::regex(R"(([0-9]{1,9}(\.[0-9]{1,9})?) ?([KMGT])(iB|B)?)", std::regex::icase));
  const auto power =
      static_cast<int>(hasForm ? std::string_view("KMGT").find(static_cast<char>(parts.str(3)[0] & ~0x20)) + 1 : 0);
  const double bytes = hasForm ? std::ldexp(std::stod(parts[1]), 10 * power) : 0;
  if (bytes < 1 || bytes > 0x1p60)
    throw UsageError("--memory takes a size with its unit, such as 512M or 8G, and not \"" + text + '"');
  return static_cast<std::size_t>(bytes);
}

SbColor parseColor(const std::string& text) {
  constexpr std::array<std::pair<std::string_view, unsigned>, 7> named{{{"black", 0x000000},
                                                                        {"white", 0xffffff},
                                                                        {"gray", 0x808080},
                                                                        {"grey", 0x808080},
                                                                        {"red", 0xff0000},
                                                                        {"green", 0x00ff00},
                                                                        {"blue", 0x0000ff}}};
  const std::string_view digits = std::string_view(text).substr(text.starts_with('#') ? 1 : 0);
  constexpr unsigned none = ~0U;
  unsigned rgb = digits.size() == 6 ? toNumber<unsigned>(digits, 16).value_or(none) : none;
  for (const auto& [name, value] : named) {
    if (name == text) rgb = value;
  }
  if (rgb != none) {
    float transparency = 0;
    return SbColor().setPackedValue(rgb << 8, transparency);
  }
  const std::vector<float> parts = toNumbers<float>(text, ", ");
  if (parts.size() != 3 || std::ranges::min(parts) < 0 || std::ranges::max(parts) > 1) {
    reject("--background", text, "#RRGGBB, R,G,B from 0 to 1, or black, white, gray, red, green, blue or transparent");
  }
  return {parts[0], parts[1], parts[2]};
}

void parseDevice(const std::string& text, Options& options) {
  const int index = toNumber<int>(text).value_or(-1);
  if (index < 0 && text != "auto" && text != "cpu" && text != "cuda")
    reject("--device, like INVENTOR_CUDA_DEVICE,", text, "auto, cpu, cuda or an index");
  options.deviceType = text == "auto" ? SoCudaDevice::AUTO : text == "cpu" ? SoCudaDevice::CPU : SoCudaDevice::CUDA;
  options.deviceIndex = index;
}

using Text = const std::string&;

CLI::Option* addOption(CLI::App& command, const char* name, const char* form, const char* help,
                       const std::function<void(Text)>& take) {
  return command.add_option_function<std::string>(name, take, help)->type_name(form);
}

void addRepeatable(CLI::App& command, const char* name, const char* form, const char* help,
                   const std::function<void(Text)>& take) {
  addOption(command, name, form, help, take)->trigger_on_parse();
}

CLI::App& addCommand(CLI::App& app, Options& options, Options::Command command, const char* name, const char* help) {
  return *app.add_subcommand(name, help)->callback([&options, command] { options.command = command; });
}

void addDeviceOption(CLI::App& command, Options& options) {
  addOption(command, "--device", "auto|cpu|cuda|INDEX", "Where to compute; only auto falls back to the CPU",
            [&](Text text) { parseDevice(text, options); })
      ->envname("INVENTOR_CUDA_DEVICE");
}

void addPluginOption(CLI::App& command, Options& options) {
  addRepeatable(command, "--plugin", "LIB", "Load a library of nodes, shapes and formats, which is native code",
                [&](Text text) { options.plugins.push_back(text); });
}

void addSceneOptions(CLI::App& command, Options& options) {
  command
      .add_option("FILE", options.file,
                  "An .iv scene, example:NAME, a data file, or a series of images as a folder or a quoted 'slice*.png'")
      ->required(command.get_name() != "view");
  addRepeatable(command, "--set", "NODE.field=VALUE", "Set a field of the node with this DEF name",
                [&](Text text) { options.assignments.push_back(parseAssignment(text)); });
  addDeviceOption(command, options);
  addOption(command, "--memory", "SIZE", "The most to hold on the device, such as 512M or 8G (80% of what is free)",
            [&](Text text) { options.memoryLimit = parseBytes(text); });
  command.add_flag("--trust", options.trustsSource,
                   "Run the scene's own source, which is native code with all your rights");
  addPluginOption(command, options);
  command.add_option("--time", options.time, "The scene time to start at")->type_name("SECONDS");
}

void addPictureOptions(CLI::App& command, Options& options) {
  addOption(command, "--size", "WxH", "In pixels (1280x720)", [&](Text text) { options.size = parseSize(text); });
  addOption(command, "--view", "VIEW", "Look from the positive end of an axis, or show three slices beside the scene",
            [&](Text text) {
              options.hasPanes = text == "slices";
              if (!options.hasPanes) options.viewAxis = text[0] - 'x';
            })
      ->check(CLI::IsMember({"x", "y", "z", "slices"}));
  command.add_flag("--axes", options.hasAxes, "Add ticks in the data's units");
  command.add_flag("--scale-bar", options.hasScaleBar, "Add a bar of a round length");
  addOption(command, "--background", "COLOR", "#RRGGBB, R,G,B from 0 to 1, a name such as white, or transparent",
            [&](Text text) {
              options.isTransparent = text == "transparent";
              options.background = parseColor(options.isTransparent ? "white" : text);
            });
  command.add_option("--samples", options.samples, "Samples a pixel, to smooth edges (4)")->check(CLI::Range(1, 32));
  command
      .add_option_function<int>(
          "--frames", [&](int count) { options.frames = count; }, "Draw this many frames, then end")
      ->check(CLI::Range(1, 1'000'000'000));
  command.add_flag("--stats", options.stats, "At the end, print what a frame cost as one line of JSON");
}

void define(CLI::App& app, Options& options) {
  using enum Options::Command;
  app.set_version_flag("--version", std::string("ivcuda ") + SoCuda::getVersion());
  app.require_subcommand(1);

  CLI::App& view = addCommand(app, options, VIEW, "view", "Show and edit a file in a window (the default command)");
  addSceneOptions(view, options);
  addPictureOptions(view, options);
  view.footer(
      "Drag to orbit, drag with Shift or the middle button to pan, and scroll or right-drag to zoom.\n"
      "F1 lists the keys. Without a FILE the window starts empty.");

  CLI::App& render =
      addCommand(app, options, RENDER, "render", "Draw a file into a picture or a movie, with no display");
  addSceneOptions(render, options);
  render
      .add_option("-o,--output", options.output,
                  "A .png, which with %04d in it is written for every frame; or an .mp4 or .gif")
      ->type_name("OUT")
      ->required();
  addPictureOptions(render, options);
  render.add_option("--fps", options.framesPerSecond, "Frames to a second of scene time (30)")->type_name("RATE");
  render
      .add_option_function<double>(
          "--orbit", [&](double degrees) { options.orbitDegrees = degrees; },
          "Take the camera this far round the scene")
      ->type_name("DEGREES");
  addRepeatable(render, "--sweep", "NODE.field=FROM:TO", "Move a number evenly from the first frame to the last",
                [&](Text text) { options.sweeps.push_back(parseSweep(text)); });

  CLI::App& run =
      addCommand(app, options, RUN, "run", "Compute with no OpenGL; without --save or --print, check every node");
  addSceneOptions(run, options);
  addRepeatable(run, "--save", "NODE=OUT",
                "Write an array as .npy, .nrrd, .nii, .nii.gz, .tif, .ome.tif, .ome.zarr, .mrc, .sgy, .png, .csv or "
                ".ply, or a shape as "
                ".ply, .stl or .obj",
                [&](Text text) { options.saves.push_back(parseSave(text)); });
  addRepeatable(run, "--print", "NODE", "Print a node's layout, description and statistics as one line of JSON",
                [&](Text text) { options.prints.push_back(text); });

  run.add_option_function<std::vector<std::string>>(
         "--each",
         [&](const std::vector<std::string>& words) {
           options.batchNode = words[0];
           options.batchFiles.assign(words.begin() + 1, words.end());
         },
         "Run once for each file, as that of this SoCudaFile; {stem} in an OUT is its name")
      ->expected(2, -1)
      ->type_name("NODE FILE");

  CLI::App& info = addCommand(app, options, INFO, "info", "Describe a data file from its header, as one line of JSON");
  info.add_option("FILE", options.file, "A data file, or a series of images")->required();
  addRepeatable(info, "--set", "data.field=VALUE", "Set a field of the SoCudaFile, such as data.channel=1",
                [&](Text text) { options.assignments.push_back(parseAssignment(text)); });
  addPluginOption(info, options);

  CLI::App& devices =
      addCommand(app, options, DEVICES, "devices", "List the devices, and try whether OpenGL shares memory with CUDA");
  devices.add_flag("--json", options.json, "As one line of JSON");
  devices.add_flag("--window-only", options.triesWindowOnly)->group("");  // Hidden: the command calls itself with it.
  addDeviceOption(devices, options);
  CLI::App& nodes = addCommand(app, options, NODES, "nodes", "List the classes, or the fields of one");
  nodes.add_option("CLASS", options.className);
  addPluginOption(nodes, options);
  addCommand(app, options, EXAMPLES, "examples", "List the example scenes");
}

bool namesNoCommand(const CLI::App& app, const std::string& first) {
  const auto isNamed = [&](const CLI::App* command) { return command->get_name() == first; };
  return app.get_subcommands(isNamed).empty() && first != "-h" && first != "--help" && first != "--version";
}

void check(const Options& options) {
  if (!std::isfinite(options.time)) throw UsageError("--time takes a finite number of seconds");
  if (!std::isfinite(options.framesPerSecond) || options.framesPerSecond <= 0)
    throw UsageError("--fps takes a rate above 0");
  if (!options.sweeps.empty() && !options.frames) throw UsageError("--sweep needs --frames");
  if (options.command == Options::Command::VIEW && options.file.empty() && !options.assignments.empty())
    throw UsageError("--set needs a FILE");
  if (!std::isfinite(options.orbitDegrees.value_or(0))) throw UsageError("--orbit takes a finite number of degrees");
  const bool isPng = strcasecmp(std::filesystem::path(options.output).extension().c_str(), ".png") == 0;
  if (options.command == Options::Command::RENDER && !isPng && !namesMovie(options.output))
    throw UsageError("-o takes a name that ends in .png, .mp4 or .gif");
  if (options.isTransparent && namesMovie(options.output))
    throw UsageError("a movie cannot be transparent; write its frames, as in -o frame%04d.png");
}

}  // namespace

std::optional<Options> parseCommandLine(std::vector<std::string> arguments) {
  Options options;
  CLI::App app("Computes, draws and shows Inventor scenes that hold InventorCuda's nodes.", "ivcuda");
  define(app, options);
  if (arguments.empty()) throw UsageError("name a file to view, or a command; ivcuda view opens an empty window");
  const bool impliesView = namesNoCommand(app, arguments.front());
  if (impliesView) arguments.insert(arguments.begin(), "view");
  try {
    std::ranges::reverse(arguments);  // CLI11 takes the last argument first.
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ExtrasError& error) {
    std::error_code ignored;
    const std::vector<std::string> extras = app.remaining(true);
    if (!extras.empty() && std::filesystem::exists(options.file, ignored) &&
        std::filesystem::exists(extras.front(), ignored))
      throw UsageError("it takes one file; for a series of images, name their folder or put the pattern in quotes");
    throw UsageError(std::string(error.what()) +
                     (impliesView ? "\nThe first word is none of the commands view, render, run, info, "
                                    "devices, nodes and examples, so view was assumed."
                                  : ""));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  check(options);
  options.file = resolveExample(options.file);
  return options;
}

}  // namespace viewer
