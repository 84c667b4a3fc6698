#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "algorithms/core/Elements.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/points/Meshes.h"
#include "inventor_cuda/formats/samples/Quantities.h"

namespace inventor_cuda {
namespace obj {
namespace {

constexpr std::uint32_t none = UINT32_MAX;

/// Vertices, texture coordinates or normals, and which of them each corner of the faces has.
struct List {
  std::size_t count() const { return numbers.size() / width; }

  const char* name;
  std::size_t width;
  std::vector<double> numbers;
  std::vector<std::uint32_t> corners;
  bool hasNoNumber = false;  ///< Exporters write NaN for the normal of a face without area.
};

class Parser {
 public:
  explicit Parser(Input& file) : file_(&file) {
    std::string joined;
    while (const std::optional<std::string_view> line = file.takeLine()) {
      const std::string_view text = trimmed(*line);
      if (text.starts_with('#')) {
        if (vertices().count() == 0) comments.emplace_back(trimmed(text.substr(1)));
      } else if (text.ends_with('\\') && text.size() > 1 &&
                 (!joined.empty() || text.starts_with("f ") || text.starts_with('v'))) {
        (joined += text).back() = ' ';
      } else {
        take(joined.empty() ? text : joined += text);
        joined.clear();
      }
    }
    if (!joined.empty()) throw Error("the file is truncated: its last line is to go on");
    if (vertices().count() == 0) throw Error("it has no vertex");
    for (const List& list : lists) {
      const auto beyond =
          std::ranges::find_if(list.corners, [&](auto index) { return index != none && index >= list.count(); });
      if (beyond != list.corners.end() && list.count() > 0)
        throw Error(fmt::format("a face names the {} {}, and there are {}", list.name, *beyond + 1, list.count()));
    }
  }

  const List& vertices() const { return lists[0]; }

  /// Empty unless each vertex has one value in all its faces. Without faces they pair up in order.
  std::vector<double> perVertex(const List& list) const {
    if (list.hasNoNumber) return {};
    if (sizes.empty() || list.count() == 0)
      return list.count() == vertices().count() ? list.numbers : std::vector<double>();
    std::vector<double> numbers(vertices().count() * list.width);
    std::vector<bool> isSet(vertices().count());
    for (std::size_t corner = 0; corner < list.corners.size(); ++corner) {
      if (list.corners[corner] == none) return {};
      const std::size_t vertex = vertices().corners[corner];
      const std::span own(&list.numbers[list.corners[corner] * list.width], list.width);
      if (isSet[vertex] && !std::equal(own.begin(), own.end(), &numbers[vertex * list.width])) return {};
      std::ranges::copy(own, &numbers[vertex * list.width]);
      isSet[vertex] = true;
    }
    return numbers;
  }

  std::array<List, 3> lists{{{"vertex", 3}, {"texture coordinate", 2}, {"normal", 3}}};
  std::vector<double> colors;
  std::vector<std::uint32_t> sizes;  ///< Of the faces.
  std::vector<std::string> comments;
  bool hasCurves = false;

 private:
  [[noreturn]] void fail(std::string_view word, const char* wanted) const {
    throw Error(fmt::format("line {}{} where {} belongs", file_->linesTaken(),
                            word.empty() ? " ends" : " holds " + inQuotes(word), wanted));
  }

  void take(std::string_view line) {
    // Old Windows programs write NaN as -1.#IND.
    if (line.find(".#") == std::string_view::npos) line = line.substr(0, line.find('#'));
    const std::string_view key = takeWord(line);
    hasCurves |= key == "l" || key == "surf" || key == "curv";
    if (key == "f") return takeFace(line);
    if (key != "v" && key != "vt" && key != "vn") return;
    List& list = lists[key == "v" ? 0 : key == "vt" ? 1 : 2];
    std::array<double, 7> numbers{};
    std::size_t count = 0;
    for (std::string_view word; !(word = takeWord(line)).empty() || count < (key == "vt" ? 1 : 3); ++count) {
      const std::optional<double> number = parseReal(word);
      if (!number && (key == "v" || word.empty())) fail(word, "a number");
      numbers[std::min<std::size_t>(count, 6)] = number.value_or(NAN);
      list.hasNoNumber |= !std::isfinite(number.value_or(NAN));
    }
    list.numbers.insert(list.numbers.end(), numbers.data(), numbers.data() + list.width);
    if (key == "v" && count >= 6) colors.insert(colors.end(), &numbers[3], &numbers[6]);
  }

  void takeFace(std::string_view line) {
    std::uint32_t& size = sizes.emplace_back();
    for (std::string_view word; !(word = takeWord(line)).empty() || size < 3; ++size) {
      std::string_view rest = word;
      for (List& list : lists) {
        const std::string_view part = rest.substr(0, rest.find('/'));
        rest.remove_prefix(std::min(part.size() + 1, rest.size()));
        // Indices count from 1. Negative ones count back from the last item so far.
        const std::int64_t given = parseExactly<std::int64_t>(part).value_or(0);
        const std::int64_t index = given < 0 ? given + static_cast<std::int64_t>(list.count()) : given - 1;
        const bool isLeftOut = part.empty() && &list != lists.data();
        if (!isLeftOut && (index < 0 || index >= none)) fail(word, "the corner of a face");
        list.corners.push_back(isLeftOut ? none : static_cast<std::uint32_t>(index));
      }
    }
  }

  Input* file_;
};

Source trianglesOf(const Parser& mesh) {
  const List& vertices = mesh.vertices();
  const ConstArrayView places{vertices.numbers.data(),
                              {ElementType::DOUBLE, {static_cast<std::int64_t>(vertices.count()), 1, 1}, 3}};
  std::vector<std::uint32_t> triangles;
  std::span<const std::uint32_t> rest = vertices.corners;
  for (const std::uint32_t size : mesh.sizes) {
    triangulate(rest.first(size), places, triangles);
    rest = rest.subspan(size);
  }
  return listOf(triangles, ElementType::UINT32, 3, Meaning::VALUES);
}

/// The shortest text that gives each number back.
void append(std::string& line, const ConstArrayView& array, std::int64_t sample, int count, double scale = 1) {
  for (int part = 0; part < count; ++part) {
    const double number = algorithms::ElementReader(array).as<double>(sample * array.layout.components + part) * scale;
    std::array<char, 32> text{' '};
    line.append(text.data(), array.layout.type == ElementType::DOUBLE
                                 ? std::to_chars(&text[1], &text.back(), number).ptr
                                 : std::to_chars(&text[1], &text.back(), static_cast<float>(number)).ptr);
  }
}

void writeVertices(OutputFile& file, const MeshArrays& mesh) {
  const std::int64_t count = mesh.vertices.layout.sampleCount();
  std::string line;
  for (std::int64_t vertex = 0; vertex < count; ++vertex) {
    append(line = "v", mesh.vertices, vertex, 3);
    if (mesh.colors) append(line, *mesh.colors, vertex, 3, 1.0 / 255);
    if (mesh.texCoords) append(line += "\nvt", *mesh.texCoords, vertex, 2);
    if (mesh.normals) append(line += "\nvn", *mesh.normals, vertex, 3);
    file.write(line += '\n');
  }
}

}  // namespace
}  // namespace obj

Source openObj(Reading& reading) {
  reading.progress.expect(reading.input->isCompressed() ? 0 : reading.input->mostLeft());
  const obj::Parser mesh(*asUtf8(reading.input));
  const std::vector<double> normals = mesh.perVertex(mesh.lists[2]);
  const std::vector<double> texCoords = mesh.perVertex(mesh.lists[1]);
  std::vector<std::string> names{"vertices"};
  if (!normals.empty()) names.emplace_back("normals");
  if (mesh.colors.size() == mesh.vertices().numbers.size()) names.emplace_back("colors");
  if (!texCoords.empty()) names.emplace_back("texCoords");
  if (!mesh.sizes.empty()) names.emplace_back("indices");
  const std::string wanted = chooseMeshArray(reading, names);
  if (mesh.hasCurves && wanted == "vertices")
    reading.facts.notices.emplace_back("its lines and free-form surfaces are not read");

  using enum ElementType;
  if (wanted == "indices") return obj::trianglesOf(mesh);
  if (wanted == "texCoords") return listOf(texCoords, DOUBLE, 2, Meaning::CHANNELS);
  if (wanted == "colors") return Source::of(asColors(listOf(mesh.colors, DOUBLE, 3, Meaning::COLORS).readAll()));
  return inCommentedSpace(listOf(wanted == "normals" ? normals : mesh.vertices().numbers, DOUBLE, 3, Meaning::VECTORS),
                          mesh.comments);
}

void writeObj(OutputFile& file, const MeshArrays& mesh) {
  for (const std::string& comment : commentsOn(mesh.vertices.layout.description.world))
    file.write(fmt::format("# {}\n", comment));
  obj::writeVertices(file, mesh);
  if (!mesh.indices) return;
  const int corners = mesh.indices->layout.components;
  const auto* const indices = static_cast<const std::uint32_t*>(mesh.indices->data);
  const auto labelOf = [&](std::int64_t primitive) {
    return mesh.labels ? algorithms::ElementReader(*mesh.labels).as<double>(indices[corners * primitive]) : 0;
  };
  const char* const beforeNormal = mesh.texCoords ? "/" : "//";
  // Each label is an object of its own.
  std::vector<std::int64_t> order(mesh.indices->layout.sampleCount());
  std::iota(order.begin(), order.end(), 0);
  if (mesh.labels) std::ranges::stable_sort(order, {}, labelOf);
  for (std::optional<double> label; const std::int64_t primitive : order) {
    if (mesh.labels && std::exchange(label, labelOf(primitive)) != labelOf(primitive))
      file.write(fmt::format("o label_{}\n", exactText(labelOf(primitive))));
    std::string line = corners == 3 ? "f" : "l";
    for (int corner = 0; corner < corners; ++corner) {
      const std::string number = std::to_string(indices[corners * primitive + corner] + 1ULL);
      (line += ' ') += number;
      if (mesh.texCoords) (line += '/') += number;
      if (mesh.normals && corners == 3) (line += beforeNormal) += number;
    }
    file.write(line += '\n');
  }
}

}  // namespace inventor_cuda
