#pragma once

#include <Inventor/SbColor.h>
#include <Inventor/SbVec2f.h>
#include <inventor_cuda/ArrayView.h>
#include <inventor_cuda/Statistics.h>
#include <inventor_cuda/toolkit/scene/FieldEdits.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "Toolkit.h"

/// What the panels show, as plain values. The panels run in another thread than Coin, and never see a node.
namespace viewer {

enum class ObjectId : std::uintptr_t { NONE };

/// Edits with the same number, other than NONE, belong to one drag and are undone together.
enum class Gesture : std::uint64_t { NONE = 0, SEEKING = UINT64_MAX - 1, STEPPING_PLANE = UINT64_MAX };

struct OutlineRow {
  enum class Role { OTHER, ARRAY, SHAPE, ENGINE };

  ObjectId id;
  int depth = 0;
  std::string field;  ///< The parent's field that holds the object, or empty for a child.
  std::string name;
  std::string type;
  Role role = Role::OTHER;
  bool hasRowsBelow = false;
  bool isRepeat = false;        ///< An earlier row has the same object, with what lies below it.
  std::optional<bool> isShown;  ///< Nothing if it cannot be hidden.
};
using Outline = std::vector<OutlineRow>;

/// A row of the layer panel.
struct LayerRow {
  enum class Kind { DATA, STEP, VIEW, CHANNEL, FIGURE };

  ObjectId id;
  Kind kind;
  std::string name;
  std::string detail;
  std::optional<bool> isShown;
  std::optional<bool> isOutlined;  ///< For a slice of labels.
  ObjectId map = ObjectId::NONE;
  std::vector<SbColor> colors;  ///< A channel has one.
  std::optional<SbVec2f> range;
};

struct RunState {
  std::string error;
  bool failedUpstream = false;
  std::optional<double> milliseconds;
};

struct FieldValue {
  std::vector<double> numbers;
  std::string text;
};

struct NodeChoice {
  ObjectId id;
  std::string label;
};

struct FieldView {
  using Kind = FieldKind;
  struct Slider {
    double low;
    double high;
    bool isLogarithmic = false;
  };
  static constexpr int pageLength = 8;

  std::string name;
  Kind kind = Kind::SCENE_TEXT;
  bool isSet = false;
  bool isRare = false;
  std::string driver;  ///< The engine or field that this field is connected to.
  std::string help;
  std::string unit;

  std::optional<int> count;  ///< Set for a multiple-value field. `values` is then the page that starts at `first`.
  int first = 0;
  std::vector<FieldValue> values;

  std::optional<Slider> slider;
  std::vector<std::string> choices;
  ObjectId node = ObjectId::NONE;
  std::vector<NodeChoice> nodes;  ///< The nodes that the field could hold.
  bool takesColorMap = false;
};

struct Histogram {
  /// A part is 0 at the low end and 1 at the high one.
  double valueAt(double part) const {
    return isLogarithmic ? low * std::pow(high / low, part) : std::lerp(low, high, part);
  }
  double partAt(double value) const {
    return isLogarithmic ? std::log(std::max(value / low, 1e-30)) / std::log(high / low) : (value - low) / (high - low);
  }

  double low = 0;
  double high = 0;
  bool isLogarithmic = false;
  std::vector<double> counts;
};

struct ArrayFacts {
  ObjectId id;
  std::string name;
  std::string problem;  ///< If this is not empty, the members below mean nothing.
  inventor_cuda::Layout layout;
  inventor_cuda::Statistics statistics;
  Histogram histogram;
  SbVec2f coloredRange{0, 0};  ///< Of the values that a colour map gets.
  /// The level of a threshold, or the strength of denoising.
  double level = 0;
  std::array<double, 2> inputRange{};
  std::string inputUnit;
  std::string remark;  ///< What the statistics cover, if not all values.
  bool isZoomed = false;
  bool isOfChannel = false;  ///< The statistics still cover all channels.
  /// These four describe a file.
  std::int64_t frameCount = 1;
  std::int64_t channelCount = 1;
  std::int64_t levelCount = 1;
  std::vector<std::string> arrayNames;
  std::int64_t stepCount = 0;  ///< Of an iteration.
};

struct ColorsView {
  ObjectId id;
  std::optional<SbVec2f> range;  ///< Nothing while the range follows the data.
  std::vector<SbColor> ramp;     ///< Evenly spaced colours, enough to draw the map.
  std::vector<SbColor> stops;    ///< Empty for a named map.
  std::vector<float> opacities;
  std::string map;
  std::vector<std::string> maps;
  bool isLogarithmic = false;
  bool growsDenser = false;  ///< Whether opacity rises with the value by default, as in a composite volume.
};

struct SimulationView {
  std::int64_t stepCount = 0;
  bool isPlaying = false;
};

struct Inspection {
  ObjectId id;
  std::string name;
  std::string type;
  std::string summary;
  std::string includedFrom;  ///< The file, if it is not the document's own.
  std::vector<FieldView> fields;
  std::optional<ColorsView> colors;
  std::optional<SimulationView> simulation;
};

/// Places are in fractions of the picture, from its top left.
struct PlaneHandle {
  ObjectId id;
  std::vector<SbVec2f> outline;
  SbVec2f knob;
  SbVec2f centre;
  SbVec2f tip;  ///< Of the normal.
};

struct ProbeView {
  SbVec2f place;
  std::string text;
};

enum class Figure { PANES, AXES, SCALE_BAR };

/// A part of the picture, in fractions from its top left.
struct Area {
  static constexpr int scene = -1;

  int pane = scene;  ///< `scene`, or the axis that is normal to the pane's slice.
  SbVec2f corner{0, 0};
  SbVec2f size{1, 1};
};

/// In fractions of an area, from its top left.
struct Spot {
  int pane = Area::scene;
  SbVec2f place{0, 0};

  bool operator==(const Spot&) const = default;
};

/// How the camera saw the scene: from its focal point, along its own axes, in lengths of the picture's shorter side.
struct CameraView {
  std::vector<SbVec3f> corners;  ///< Of the scene's box, as cornersOf() gives them.
  SbVec3f vertical{0, 1, 0};
  float eyeDistance = INFINITY;
  SbColor background{0, 0, 0};
};

struct Timeline {
  enum class Kind { FRAMES, SECONDS, STEPS };

  Kind kind;
  double position;
  double end;
  bool isPlaying;
  float framesPerSecond = 0;
};

struct Table {
  std::size_t rowCount() const { return names.empty() ? 0 : cells.size() / names.size(); }
  double at(std::size_t row, std::size_t column) const { return cells[row * names.size() + column]; }
  /// The row indices, sorted by a column. NaN comes last.
  std::vector<std::size_t> order(std::size_t column, bool isDescending) const;

  ObjectId id = ObjectId::NONE;
  std::string title;
  std::vector<std::string> names;
  std::vector<std::string> units;  ///< One for each name.
  std::vector<double> cells;
  bool isOfObjects = false;  ///< If so, the first column holds the objects' labels.
};

struct Offer {
  std::string name;
  std::string summary;
};

struct SourceView {
  std::string title;
  std::string text;

  bool operator==(const SourceView&) const = default;
};

struct Notice {
  enum class Kind { NEWS, WARNING, FAILURE };

  int serial = 0;
  Kind kind = Kind::NEWS;
  std::string text;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there are few, and its members go by their topics.
struct Snapshot {
  int opening = 0;  ///< Counts the scenes that have been opened or reloaded.
  std::string path;
  bool canSaveInPlace = false;
  bool isEdited = false;
  bool hasChangedOnDisk = false;
  std::string undoLabel;  ///< Empty if there is nothing to undo.
  std::string redoLabel;
  std::shared_ptr<const std::vector<SourceView>> untrustedSources = std::make_shared<std::vector<SourceView>>();
  Notice notice;

  std::shared_ptr<const Outline> outline = std::make_shared<Outline>();
  std::map<ObjectId, RunState> runs;
  std::optional<Inspection> selection;
  std::optional<ArrayFacts> array;
  std::vector<Offer> filters;
  std::vector<Offer> views;
  bool selectsMesh = false;

  std::vector<LayerRow> layers;
  std::set<Figure> figures;
  std::vector<Area> areas{{}};
  bool hasVolume = false;
  bool isFlat = false;     ///< An image, which cannot be orbited.
  bool hasWindow = false;  ///< Whether a pane or an image has a range to drag.
  std::string readout;     ///< The values under the pointer.
  std::shared_ptr<const Table> table;
  std::optional<double> pickedLabel;
  std::shared_ptr<const Table> profile;  ///< Along the selected ruler: distance, x, y, z, and the values.

  /// These three are in the scene's area.
  std::optional<SbVec2f> crosshair;
  std::vector<PlaneHandle> planes;
  std::optional<ProbeView> probe;
  bool isOrthographic = false;

  std::optional<Timeline> timeline;
  bool isPreview = false;
  bool isSharpening = false;
  bool lacksRoom = false;

  std::string device;
  std::optional<bool> hasInterop;  ///< Nothing until a kernel has written an OpenGL object.
  std::optional<double> frameMilliseconds;
  std::int64_t bytesHeld = 0;
  std::int64_t budget = 0;
};

}  // namespace viewer
