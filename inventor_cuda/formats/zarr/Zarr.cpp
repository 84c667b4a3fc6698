#include "inventor_cuda/formats/zarr/Zarr.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/Quantities.h"
#include "inventor_cuda/formats/samples/StoredArray.h"
#include "inventor_cuda/formats/zarr/Chunks.h"
#include "inventor_cuda/formats/zarr/Multiscales.h"

namespace inventor_cuda {
namespace zarr {
namespace {

namespace fs = std::filesystem;

std::string joined(const std::string& group, const std::string& name) { return (fs::path(group) / name).string(); }
bool isImage(const Node& node) { return !node.isArray && !node.ome("multiscales").is_null(); }
bool isAmongLabels(const std::string& name) { return ('/' + name).find("/labels/") != std::string::npos; }

struct Store {
  /// Opens a group or an array, and records its metadata files in `reading`.
  Node open(const std::string& name) const {
    const fs::path folder = name.empty() ? root : root / name;
    if (name.find('\0') != std::string::npos || !liesWithin(folder, root))
      throw Error(fmt::format("the path {} leads outside the store", inQuotes(name)));
    Node node(folder, name);
    for (const fs::path& file : node.files) {
      reading.open(file);
      reading.facts.otherFiles.push_back(file);
    }
    return node;
  }

  Reading& reading;
  fs::path root;
};

/// An image or an array.
struct Entry {
  std::string name;
  /// The entry of the highest rank is read by default: the first image, or else the largest array.
  double rank = -1;
};

/// It never looks into the folder of an array, which may have millions of files.
void listEntries(const fs::path& root, const std::string& group, std::vector<Entry>& entries, int depth = 0) {
  constexpr int deepest = 16;
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(root / group, error), end; entry != end; entry.increment(error)) {
    std::error_code ignored;
    const std::string name = entry->path().filename().string();
    if (!name.starts_with('.') && !entry->is_symlink(ignored) && entry->is_directory(ignored) &&
        hasZarrMetadata(entry->path()))
      names.push_back(joined(group, name));
  }
  std::ranges::sort(names,
                    [](const std::string& a, const std::string& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  for (const std::string& name : names) {
    StopCheck().throwIfStopped();
    try {
      const Node node(root / name, name);
      if (node.isArray) entries.push_back({name, productOf(ChunkedArray(node).shape)});
      if (isImage(node)) entries.push_back({name, isAmongLabels(name) ? 0 : HUGE_VAL});
      if (!node.isArray && depth < deepest)
        listEntries(root, isImage(node) ? joined(name, "labels") : name, entries, depth + 1);
    } catch (const Error&) {
      entries.push_back({name});  // Listed anyway, so that picking it reports the fault.
    }
  }
}

/// The name of the image or the array that is wanted, which is empty for the top of the store.
std::string chooseEntry(const Store& store, const Node& top) {
  if (top.isArray) return "";
  std::vector<Entry> entries;
  listEntries(store.root, isImage(top) ? "labels" : "", entries);
  std::vector<std::string>& names = store.reading.facts.arrayNames;
  for (const Entry& entry : entries) names.push_back(entry.name);

  if (const std::string& wanted = store.reading.options.array; !wanted.empty()) {
    if (std::ranges::count(names, wanted) > 0) return wanted;
    throw OptionError("array", fmt::format("it has no array {}{}{}", inQuotes(wanted), names.empty() ? "" : ", only ",
                                           listed(names)));
  }
  if (isImage(top)) return "";
  if (entries.empty()) throw Error("it is a Zarr group that holds no array");
  const std::string& chosen = std::ranges::max_element(entries, {}, &Entry::rank)->name;
  if (names.size() > 1) {
    store.reading.facts.notices.push_back(
        fmt::format("this is {} of its arrays {}; the field array picks another", inQuotes(chosen), listed(names)));
  }
  return chosen;
}

/// Axes without names are interpreted as those of an npy file are.
std::vector<Axis> axesOfPlain(const Node& node, const Shape& shape, int components) {
  const Json& names =
      node.version == 3 ? member(node.header, "dimension_names") : member(node.attributes, "_ARRAY_DIMENSIONS");
  std::vector<Axis> axes = axesIn(names);
  const bool areNamed = axes.size() == shape.size();
  if (!areNamed) axes.assign(shape.size(), {});
  if (shape.empty() || std::ranges::count(axes, Axis::CHANNEL, &Axis::kind) > 0) return axes;
  const bool looksLikeThem =
      !areNamed && shape.size() >= 2 && shape.back() <= maxComponents && shape.back() >= (shape.size() > 3 ? 1 : 2);
  if (components == 0 ? looksLikeThem : components > 1 && shape.back() == components) axes.back().kind = Axis::CHANNEL;
  return axes;
}

StoredArray storedArrayOf(const ChunkedArray& array, const std::vector<Axis>& axes, int components) {
  if (axes.size() != array.shape.size())
    throw Error(fmt::format("it has {} axes, and its multiscales name {}", array.shape.size(), axes.size()));
  StoredArray stored{array.type};
  int spaceAxes = 0;
  bool hasChannels = false;
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    StoredAxis& own = stored.axes.emplace_back(StoredAxis{StoredAxis::FRAME, array.shape[axis]});
    if (axes[axis].kind == Axis::SPACE && spaceAxes < 3) own.role = static_cast<StoredAxis::Role>(spaceAxes++);
    own.holdsChannels = axes[axis].kind == Axis::CHANNEL && !std::exchange(hasChannels, true);
    if (own.holdsChannels && own.length > 0 && own.length <= maxComponents && components != 1)
      own.role = StoredAxis::COMPONENT;
  }
  return stored;
}

Selection select(StoredArray& stored, Reading& reading) {
  stored.chooseChannel(reading);
  std::int64_t frame = reading.chooseFrame(stored.frameCount());
  Selection selection{.place = Shape(stored.axes.size())};
  int axis = static_cast<int>(stored.axes.size());
  for (const StoredAxis& own : stored.axes) {
    --axis;
    if (own.role <= StoredAxis::COMPONENT) selection.axes.at(own.role) = axis;
    if (own.role == StoredAxis::CHANNEL) selection.place[axis] = reading.options.channel.value_or(0);
    if (own.role == StoredAxis::FRAME) selection.place[axis] = std::exchange(frame, frame / own.length) % own.length;
  }
  if (stored.layout().components > 1) stored.description.meaning = Meaning::CHANNELS;
  return selection;
}

/// xarray writes a floating fill value as the base64 of a double.
double markIn(const Json& value) {
  const std::string text = value.is_string() ? value.get<std::string>() : "";
  if (text.size() != 12 || text.back() != '=') return value.is_number() ? value.get<double>() : NAN;
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::uint64_t bits = 0;
  for (int place = 0; place < 10; ++place) bits = bits << 6 | digits.find(text[place]);
  return std::bit_cast<double>(__builtin_bswap64(bits << 4 | digits.find(text[10]) >> 2));
}

/// xarray packs its numbers by the attributes of the CF conventions.
Packing packingOf(const Node& node, const StoredType& type) {
  const auto numberIn = [&](const char* key, double usual) {
    return member(node.attributes, key).is_number() ? member(node.attributes, key).get<double>() : usual;
  };
  Packing packing{numberIn("scale_factor", 1),
                  numberIn("add_offset", 0),
                  {markIn(member(node.attributes, "_FillValue")), numberIn("missing_value", NAN)}};
  // In version 2, xarray's no-data value is the fill value. Other programs name axes as xarray does, but their fill
  // value of 0 is real data.
  const double fill = node.version == 2 ? markIn(member(node.header, "fill_value")) : NAN;
  if (packing.isScaled() || (fill != 0 && member(node.attributes, "_ARRAY_DIMENSIONS").is_array()))
    packing.noDataValues.push_back(fill);
  for (double& mark : packing.noDataValues) mark = node.attributes.contains("_Unsigned") ? type.asUnsigned(mark) : mark;
  return packing;
}

std::string prefixFor(const std::string& name) {
  return name.empty() ? "" : fmt::format("its array {}: ", inQuotes(name));
}

Source openPlain(Reading& reading, const Node& node, const std::string& name) {
  const ChunkedArray array = withPrefix(prefixFor(name), [&] { return ChunkedArray(node); });
  const int components = reading.options.components;
  StoredArray stored = storedArrayOf(array, axesOfPlain(node, array.shape, components), components);
  const Selection selection = select(stored, reading);
  if (isAmongLabels(name)) stored.description.meaning = Meaning::LABELS;
  return unpacked(chunkedSource(reading, node, name, selection, stored.layout()), packingOf(node, array.type));
}

struct Level {
  std::string name;
  Node node;
  StoredArray stored;
};

/// If a coarse level cannot be used, only that level and the coarser ones are left out.
std::vector<Level> openLevels(const Store& store, const Multiscales& image, const std::string& group) {
  std::vector<Level> levels;
  for (const std::string& path : image.paths) {
    const std::string name = joined(group, path);
    try {
      Node node = store.open(name);
      StoredArray stored = withPrefix(prefixFor(name), [&] {
        return storedArrayOf(ChunkedArray(node), image.axes, store.reading.options.components);
      });
      const auto kindOf = [](const StoredArray& one) {
        return std::tuple(one.layout().type, one.layout().components, one.frameCount());
      };
      if (kindOf(stored) != kindOf(levels.empty() ? stored : levels[0].stored))
        throw Error(
            fmt::format("{} has another type, or other channels or frames, than the full size", inQuotes(name)));
      levels.push_back({name, std::move(node), std::move(stored)});
    } catch (const Error& error) {
      if (levels.empty() || store.reading.options.level >= std::ssize(levels)) throw;
      store.reading.facts.notices.push_back(
          fmt::format("its levels from {} on were left out: {}", levels.size(), error.what()));
      break;
    }
  }
  return levels;
}

Source openImage(const Store& store, const Node& group, const std::string& name) {
  Reading& reading = store.reading;
  const Multiscales image(group);
  if (const std::size_t count = group.ome("multiscales").size(); count > 1)
    reading.facts.notices.push_back(fmt::format("this is the first of its {} multiscales", count));
  std::vector<Level> levels = openLevels(store, image, name);
  std::vector<Dimensions> sizes(levels.size());
  std::ranges::transform(levels, sizes.begin(), [](const Level& one) { return one.stored.layout().dimensions; });
  const std::int64_t number = reading.chooseLevel(sizes);
  Level& level = levels[number];

  const Selection selection = select(level.stored, reading);
  Layout layout = level.stored.layout();
  if (isAmongLabels(name)) layout.description.meaning = Meaning::LABELS;
  std::array<double, 3> shrinkage{};
  for (int axis = 0; axis < 3; ++axis)
    shrinkage[axis] =
        static_cast<double>(sizes[0][axis]) / static_cast<double>(std::max<std::int64_t>(sizes[number][axis], 1));
  image.describe(layout, number, selection.axes, shrinkage);
  for (const Axis& axis : image.axes) {
    if (axis.kind == Axis::SPACE && !axis.unit.empty() && measureNamed(axis.unit).unit == Unit::NONE)
      reading.facts.notices.push_back(fmt::format("the unit {} is not known, and was left out", inQuotes(axis.unit)));
  }
  return chunkedSource(reading, level.node, level.name, selection, layout);
}

}  // namespace
}  // namespace zarr

Source openZarr(Reading& reading) {
  const zarr::Store store{reading, zarrFolderOf(reading.path).value_or(reading.path)};
  reading.facts.listsAllFiles = false;
  zarr::Node node = store.open("");
  const std::string name = zarr::chooseEntry(store, node);
  if (!name.empty()) node = store.open(name);
  return node.isArray ? zarr::openPlain(reading, node, name) : zarr::openImage(store, node, name);
}

}  // namespace inventor_cuda
