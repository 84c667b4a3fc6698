#include "inventor_cuda/formats/images/Ome.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace {

using Nodes = std::vector<pugi::xml_node>;
/// A plane's indices along the three axes that pages count through, the slowest first.
using Plane = std::array<std::int64_t, 3>;

/// With any prefix for their namespace.
Nodes childrenOf(const pugi::xml_node& parent, std::string_view name) {
  Nodes found;
  for (const pugi::xml_node child : parent.children()) {
    const std::string_view whole = child.name();
    if (whole.substr(whole.find(':') + 1) == name) found.push_back(child);
  }
  return found;
}

pugi::xml_node childOf(const pugi::xml_node& parent, std::string_view name) {
  const Nodes found = childrenOf(parent, name);
  return found.empty() ? pugi::xml_node() : found[0];
}

std::int64_t countOf(const pugi::xml_node& node, const std::string& name, std::int64_t least) {
  return std::clamp<std::int64_t>(node.attribute(name.c_str()).as_llong(), least, INT32_MAX);
}

Nodes runsOf(const pugi::xml_node& image) {
  Nodes runs = childrenOf(childOf(image, "Pixels"), "TiffData");
  if (runs.empty()) runs.emplace_back();
  return runs;
}

/// Tells the runs of planes that this file holds from those of the other files of its set.
class OwnRuns {
 public:
  OwnRuns(const pugi::xml_node& root, const Reading& reading)
      : uuid_(root.attribute("UUID").value()), name_(reading.path.filename()) {
    std::set<std::string> names;
    for (const pugi::xml_node& image : childrenOf(root, "Image")) {
      for (const pugi::xml_node& run : runsOf(image)) names.insert(fileOf(run));
    }
    // A file that stands alone may have been renamed.
    if (names.size() == 1) name_ = *names.begin();
  }

  static std::string fileOf(const pugi::xml_node& run) { return childOf(run, "UUID").attribute("FileName").value(); }

  bool operator()(const pugi::xml_node& run) const {
    const pugi::xml_node link = childOf(run, "UUID");
    return link.empty() || (uuid_.empty() ? fileOf(run) == name_ : trimmed(link.child_value()) == uuid_);
  }

 private:
  std::string uuid_;
  std::string name_;
};

/// Images that share a name, or have none, go by their numbers.
pugi::xml_node chooseImage(const Nodes& images, const OwnRuns& isOwn, Reading& reading) {
  if (images.size() == 1) return images[0];
  std::vector<std::string>& names = reading.facts.arrayNames;
  std::multiset<std::string> given;
  for (const pugi::xml_node& image : images) given.insert(image.attribute("Name").value());
  for (const pugi::xml_node& image : images) {
    const std::string name = image.attribute("Name").value();
    names.push_back(name.empty() || given.count(name) > 1 ? std::to_string(names.size()) : name);
  }

  const std::string& wanted = reading.options.array;
  const auto isHere = [&](const pugi::xml_node& image) { return std::ranges::any_of(runsOf(image), isOwn); };
  if (wanted.empty()) {
    // Micro-Manager writes a file for each position, and describes all positions in each.
    const std::size_t first = (std::ranges::find_if(images, isHere) - images.begin()) % images.size();
    reading.facts.notices.push_back(fmt::format("this is {} of its images {}; the field array picks another",
                                                first == 0 ? "the first" : inQuotes(names[first]), listed(names)));
    return images[first];
  }
  const auto named = std::ranges::find(names, wanted);
  const std::size_t index =
      named != names.end() ? named - names.begin() : parseExactly<std::size_t>(wanted).value_or(names.size());
  if (index >= names.size())
    throw OptionError("array", fmt::format("it has no image {}, only {}", inQuotes(wanted), listed(names)));
  if (!isHere(images[index])) {
    throw OptionError("array", fmt::format("its image {} is in the file {}", inQuotes(wanted),
                                           inQuotes(OwnRuns::fileOf(runsOf(images[index])[0]))));
  }
  return images[index];
}

/// The directory of each plane that this file holds. `order` and `sizes` have the slowest axis first.
std::map<Plane, std::int64_t> planesOf(const pugi::xml_node& pixels, const std::string& order, const Plane& sizes,
                                       std::int64_t directoryCount, const OwnRuns& isOwn) {
  std::map<Plane, std::int64_t> planes;
  std::int64_t room = directoryCount;  // Bounds the work, whatever the counts say.
  for (const pugi::xml_node& run : runsOf(pixels.parent())) {
    if (!isOwn(run)) continue;
    Plane plane{};
    for (int axis = 0; axis < 3; ++axis) plane[axis] = countOf(run, fmt::format("First{}", order[axis]), 0);
    const std::int64_t first = countOf(run, "IFD", 0);
    const std::int64_t usual = run.attribute("IFD").empty() ? directoryCount : 1;
    const std::int64_t count =
        std::min<std::int64_t>(run.attribute("PlaneCount").as_llong(usual), directoryCount - first);
    for (std::int64_t index = 0; index < count && plane[0] < sizes[0] && room-- > 0; ++index) {
      planes[plane] = first + index;
      for (int axis = 2; ++plane[axis] >= sizes[axis] && axis > 0; --axis) plane[axis] = 0;
    }
  }
  return planes;
}

/// The indices that occur along each axis.
std::array<std::set<std::int64_t>, 3> indicesIn(const std::map<Plane, std::int64_t>& planes) {
  std::array<std::set<std::int64_t>, 3> indices;
  for (const auto& [plane, directory] : planes) {
    for (int axis = 0; axis < 3; ++axis) indices[axis].insert(plane[axis]);
  }
  return indices;
}

bool fillTheirBox(const std::map<Plane, std::int64_t>& planes) {
  const auto indices = indicesIn(planes);
  return !planes.empty() && indices[0].size() * indices[1].size() * indices[2].size() == planes.size();
}

void readChannels(const pugi::xml_node& pixels, const std::set<std::int64_t>& present, TiffStack& stack) {
  const Nodes channels = childrenOf(pixels, "Channel");
  for (const std::int64_t index : present) {
    const pugi::xml_node channel = index < std::ssize(channels) ? channels[index] : pugi::xml_node();
    stack.names.emplace_back(channel.attribute("Name").value());
    // Red is the highest byte of a signed number, and white is the default.
    const auto color = static_cast<std::uint32_t>(channel.attribute("Color").as_llong(-1));
    stack.colors.push_back({static_cast<std::uint8_t>(color >> 24), static_cast<std::uint8_t>(color >> 16),
                            static_cast<std::uint8_t>(color >> 8)});
  }
  if (std::ranges::all_of(stack.names, &std::string::empty)) stack.names.clear();
  if (std::ranges::count(stack.colors, Color{255, 255, 255}) == std::ssize(stack.colors)) stack.colors.clear();
}

const char* omeNameOf(Unit unit) {
  return unit == Unit::MICROMETER ? "\u00b5m" : unit == Unit::ANGSTROM ? "\u00c5" : nameOf(unit);
}

}  // namespace

namespace {

/// A recording that was stopped early has an incomplete last step along its slowest axis.
void dropUnfinishedStep(std::map<Plane, std::int64_t>& planes) {
  for (int axis = 0; axis < 2 && !planes.empty() && !fillTheirBox(planes); ++axis) {
    const std::set<std::int64_t> steps = indicesIn(planes)[axis];
    if (steps.size() > 1)
      std::erase_if(planes, [&](const auto& entry) { return entry.first[axis] == *steps.rbegin(); });
  }
}

}  // namespace

void readOme(const std::string& text, std::int64_t samplesPerPixel, std::int64_t directoryCount, TiffStack& stack,
             Reading& reading) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_string(text.c_str());
  const pugi::xml_node root = childOf(document, "OME");
  if (!root.empty() && !parsed)
    throw Error(fmt::format("its OME-XML is broken at byte {} ({})", parsed.offset, parsed.description()));
  const Nodes images = childrenOf(root, "Image");
  if (const pugi::xml_node link = childOf(root, "BinaryOnly"); !link.empty()) {
    reading.facts.notices.push_back(
        fmt::format("it is a part of what {} describes, and its own pages were read as slices",
                    inQuotes(link.attribute("MetadataFile").value())));
  }
  if (images.empty()) return;
  const OwnRuns isOwn(root, reading);
  const pugi::xml_node pixels = childOf(chooseImage(images, isOwn, reading), "Pixels");

  for (int axis = 0; axis < 3; ++axis) {
    const std::string name = fmt::format("PhysicalSize{}", "XYZ"[axis]);
    stack.spacing[axis] = parseReal(pixels.attribute(name.c_str()).value()).value_or(0);
    if (stack.spacing[axis] != 0) stack.units[axis] = pixels.attribute((name + "Unit").c_str()).as_string("um");
  }

  std::string order = pixels.attribute("DimensionOrder").value();
  if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYZCT")))
    throw Error(fmt::format("its OME-XML has the DimensionOrder {}, where one such as XYZCT belongs", inQuotes(order)));
  order = {order[4], order[3], order[2]};
  Plane sizes{};
  for (int axis = 0; axis < 3; ++axis)
    sizes[axis] = std::max<std::int64_t>(
        countOf(pixels, fmt::format("Size{}", order[axis]), 1) / (order[axis] == 'C' ? samplesPerPixel : 1), 1);

  std::map<Plane, std::int64_t> planes = planesOf(pixels, order, sizes, directoryCount, isOwn);
  dropUnfinishedStep(planes);
  if (planes.empty()) {
    reading.facts.notices.emplace_back("its description places none of its pages, which were read as slices");
    return;
  }
  if (!fillTheirBox(planes)) throw Error("its OME-XML leaves gaps among the planes of its image");

  const auto indices = indicesIn(planes);
  const double promised = static_cast<double>(sizes[0] * sizes[1]) * static_cast<double>(sizes[2]);
  if (promised > static_cast<double>(planes.size()))
    reading.facts.notices.push_back(fmt::format("its description promises {} pages, and this file gives {} of them",
                                                exactText(promised), planes.size()));
  const std::int64_t slices = std::ssize(indices[order.find('Z')]);
  for (int axis = 2; axis >= 0; --axis) {
    const std::int64_t length = std::ssize(indices[axis]);
    stack.axes.push_back(order[axis] == 'C'
                             ? stack.channelAxis(length, slices)
                             : StoredAxis{order[axis] == 'Z' ? StoredAxis::Z : StoredAxis::FRAME, length});
  }
  for (const auto& [plane, directory] : planes) stack.directories.push_back(directory);
  if (samplesPerPixel == 1) readChannels(pixels, indices[order.find('C')], stack);
}

std::string omeXmlOf(const Layout& layout, bool hasPagePerChannel) {
  constexpr std::array types{"uint8", "int8",  "uint16", "int16",   "uint32",
                             "int32", "float", "double", "complex", "double-complex"};
  const Description& said = layout.description;
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("OME");
  root.append_attribute("xmlns") = "http://www.openmicroscopy.org/Schemas/OME/2016-06";
  pugi::xml_node image = root.append_child("Image");
  image.append_attribute("ID") = "Image:0";
  pugi::xml_node pixels = image.append_child("Pixels");
  const auto set = [&](const std::string& name, const auto& value) {
    pixels.append_attribute(name.c_str()) = fmt::to_string(value).c_str();
  };
  set("ID", "Pixels:0");
  set("DimensionOrder", "XYCZT");
  set("Type", types.at(static_cast<std::size_t>(layout.type)));
  set("SizeC", layout.components);
  set("SizeT", 1);
  for (int axis = 0; axis < 3; ++axis) {
    set(fmt::format("Size{}", "XYZ"[axis]), layout.dimensions[axis]);
    if (said.world.lengthUnit() == Unit::NONE) continue;
    set(fmt::format("PhysicalSize{}", "XYZ"[axis]), exactText(layout.spacing(axis)));
    set(fmt::format("PhysicalSize{}Unit", "XYZ"[axis]), omeNameOf(said.world.lengthUnit()));
  }

  const int channels = hasPagePerChannel ? layout.components : 1;
  for (int index = 0; index < channels; ++index) {
    pugi::xml_node channel = pixels.append_child("Channel");
    channel.append_attribute("ID") = fmt::format("Channel:0:{}", index).c_str();
    channel.append_attribute("SamplesPerPixel") = layout.components / channels;
    if (std::ssize(said.names) == channels) channel.append_attribute("Name") = said.names[index].c_str();
    if (std::ssize(said.colors) != channels) continue;
    const auto [red, green, blue] = said.colors[index];
    channel.append_attribute("Color") =
        static_cast<std::int32_t>(std::uint32_t{red} << 24 | green << 16 | blue << 8 | 255);
  }
  pixels.append_child("TiffData");

  std::ostringstream text;
  text << R"(<?xml version="1.0" encoding="UTF-8"?>)";
  root.print(text, "", pugi::format_raw);
  return text.str();
}

}  // namespace inventor_cuda
