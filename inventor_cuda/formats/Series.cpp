#include "inventor_cuda/formats/Series.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <set>

#include "algorithms/core/Elements.h"
#include "interop/Text.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/Parallel.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace {

namespace fs = std::filesystem;

/// A file name, split into text and numbers. With `takesReals`, a number may have a sign and a fraction.
struct SliceName {
  SliceName(const fs::path& file, bool takesReals) : path(file) {
    const std::string name = lowerCase(file.filename().string());
    for (auto start = name.begin(); start != name.end();) {
      auto number = std::find_if(start, name.end(), isDigit);
      auto end = std::find_if_not(number, name.end(), isDigit);
      if (takesReals && number != end) {
        if (number != start && number[-1] == '-') --number;
        if (name.end() - end > 1 && end[0] == '.' && isDigit(end[1]))
          end = std::find_if_not(end + 1, name.end(), isDigit);
      }
      pattern.append(start, number);
      if (number == end) break;
      pattern += '*';
      numbers.push_back(parseExactly<double>({number, end}).value_or(0));
      start = end;
    }
  }

  bool operator<(const SliceName& other) const {
    return std::tie(pattern, numbers, path) < std::tie(other.pattern, other.numbers, other.path);
  }

  fs::path path;
  std::string pattern;
  std::vector<double> numbers;
};

bool matches(const std::string& pattern, const std::string& name) {
  const std::optional<NumberedName> numbered = NumberedName::parse(pattern);
  if (!numbered) return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD | FNM_NOESCAPE) == 0;
  const std::size_t around = numbered->before.size() + numbered->after.size();
  if (name.size() <= around) return false;
  const std::string digits = name.substr(numbered->before.size(), name.size() - around);
  const std::optional<std::int64_t> number = parseExactly<std::int64_t>(digits);
  const std::string expected =
      numbered->width == 0 || !number ? numbered->before + digits + numbered->after : numbered->with(*number);
  return number && lowerCase(expected) == lowerCase(name);
}

std::vector<fs::path> filesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end; entry != end; entry.increment(error)) {
    std::error_code ignored;
    if (!entry->is_directory(ignored) && !entry->path().filename().string().starts_with('.'))
      files.emplace_back(entry->path());
  }
  if (error) throw Error(error.message());
  return files;
}

/// The position of the only number that differs between the names. Nothing if none or several differ.
std::optional<std::size_t> counterOf(const std::vector<SliceName>& files) {
  std::set<std::size_t> changing;
  for (const SliceName& file : files) {
    if (file.pattern != files.front().pattern || file.numbers.size() != files.front().numbers.size())
      return std::nullopt;
    for (std::size_t place = 0; place < file.numbers.size(); ++place) {
      if (file.numbers[place] != files.front().numbers[place]) changing.insert(place);
    }
  }
  return changing.size() == 1 ? std::optional(*changing.begin()) : std::nullopt;
}

/// The index of the counter's widest step. Nothing if all steps are about equal.
std::optional<std::size_t> gapIn(const std::vector<SliceName>& files, std::size_t counter) {
  std::vector<double> steps;
  for (std::size_t index = 1; index < files.size(); ++index)
    steps.push_back(files[index].numbers[counter] - files[index - 1].numbers[counter]);
  const auto widest = std::ranges::max_element(steps);
  constexpr double rounding = 1.2;  // As in 0.33, 0.67, 1.00.
  return *widest > rounding * std::ranges::min(steps) ? std::optional(widest - steps.begin()) : std::nullopt;
}

/// "z-2" and "z1.25" hold a depth, but "slice-2" and "v1.25" a count. Try both, and keep the more regular series.
std::vector<SliceName> inOrder(const std::vector<fs::path>& paths) {
  const auto read = [&](bool takesReals) {
    std::vector<SliceName> files;
    files.reserve(paths.size());
    for (const fs::path& path : paths) files.emplace_back(path, takesReals);
    std::ranges::sort(files, std::less<>());
    return files;
  };
  const auto meritOf = [](const std::vector<SliceName>& files) {
    const std::optional<std::size_t> counter = counterOf(files);
    return !counter ? 0 : gapIn(files, *counter) ? 1 : 2;
  };
  const std::vector<SliceName> counted = read(false);
  const std::vector<SliceName> measured = read(true);
  return meritOf(measured) > meritOf(counted) ? measured : counted;
}

void keepTheFolderSeries(std::vector<SliceName>& files, FileFacts& facts) {
  std::map<std::string, int> counts;
  for (const SliceName& file : files) ++counts[file.pattern];
  std::vector<std::string> series;
  for (const auto& [pattern, count] : counts) {
    if (count > 1) series.push_back(pattern);
  }
  if (series.empty()) throw Error("it is a directory that holds no numbered series of images");
  if (series.size() > 1)
    throw Error(
        fmt::format("it is a directory of several series, so add one of these to its name: {}", listed(series)));
  const std::size_t others =
      std::erase_if(files, [&](const SliceName& file) { return file.pattern != series.front(); });
  if (others > 0)
    facts.notices.push_back(
        fmt::format("its series is {}, and {} other images were left out", inQuotes(series.front()), others));
  if (!counterOf(files)) {
    throw Error(
        fmt::format("it is a directory whose names do not count in one place, from {} to {}; name one series, with a * "
                    "for its number",
                    inQuotes(files.front().path.filename().string()), inQuotes(files.back().path.filename().string())));
  }
}

/// Puts empty paths into gaps, since closing a gap would move all later slices.
std::vector<fs::path> withGapsFilled(const std::vector<SliceName>& files, FileFacts& facts) {
  std::vector<fs::path> paths(files.size());
  std::ranges::transform(files, paths.begin(), &SliceName::path);
  const std::optional<std::size_t> counter = counterOf(files);
  const std::optional<std::size_t> gap = counter ? gapIn(files, *counter) : std::nullopt;
  if (!gap) return paths;

  const auto stepAfter = [&](std::size_t index) {
    return files[index + 1].numbers[*counter] - files[index].numbers[*counter];
  };
  double step = stepAfter(0);
  for (std::size_t index = 1; index + 1 < files.size(); ++index) step = std::min(step, stepAfter(index));
  // Numbers that mostly leave gaps give only the order, not positions.
  const double span = files.back().numbers[*counter] - files.front().numbers[*counter];
  const bool arePlaces = span < 2 * step * static_cast<double>(files.size() - 1);
  facts.notices.push_back(fmt::format(
      "{}{} and {}{}", arePlaces ? "slices are missing, as between " : "its numbers are uneven, as between ",
      inQuotes(paths[*gap].filename().string()), inQuotes(paths[*gap + 1].filename().string()),
      arePlaces ? ", and are NaN" : ", and give only the order"));
  if (!arePlaces) return paths;

  paths.resize(1);
  for (std::size_t index = 0; index + 1 < files.size(); ++index) {
    paths.resize(paths.size() + std::llround(stepAfter(index) / step));
    paths.back() = files[index + 1].path;
  }
  return paths;
}

std::string summaryOf(const Layout& layout) {
  return fmt::format("{} with {} {}", toText(layout.dimensions), layout.components, nameOf(layout.type));
}

}  // namespace

bool namesSeries(const fs::path& path) {
  std::error_code ignored;
  if (exists(path, ignored)) return is_directory(path, ignored);
  const std::string name = path.filename().string();
  return name.find_first_of("*?") != std::string::npos || NumberedName::parse(name);
}

std::vector<fs::path> listSeries(const fs::path& path, const std::function<bool(const fs::path&)>& isSlice,
                                 FileFacts& facts) {
  std::error_code ignored;
  const bool isFolder = is_directory(path, ignored);
  std::vector<fs::path> paths = filesIn(isFolder ? path : path.parent_path());
  std::erase_if(paths, [&](const fs::path& file) {
    return !(isFolder ? isSlice(file) : matches(path.filename().string(), file.filename().string()));
  });
  std::vector<SliceName> files = inOrder(paths);
  if (isFolder) keepTheFolderSeries(files, facts);
  if (files.empty()) throw Error("no file has a name of this pattern");
  return withGapsFilled(files, facts);
}

namespace {

void addNewNotices(const FileFacts& slice, std::vector<std::string>& all) {
  constexpr std::size_t mostNotices = 5;
  for (const std::string& notice : slice.notices) {
    if (all.size() < mostNotices && std::ranges::find(all, notice) == all.end()) all.push_back(notice);
  }
}

}  // namespace

Source openSeries(Reading& reading, const std::vector<fs::path>& files, Source (*openOne)(Reading&)) {
  const auto withSlice = [&reading, openOne](const fs::path& file, const auto& use) {
    return withPrefix(fmt::format("its file \"{}\": ", printable(file.filename().string())), [&] {
      Progress unseen;
      Reading one{file, reading.options, unseen};
      use(openOne(one));
      return one.facts;
    });
  };

  Layout first;
  const std::vector<std::string> notices = reading.facts.notices;
  reading.facts = withSlice(files[0], [&](const Source& slice) { first = slice.layout; });
  reading.facts.notices = notices;
  if (first.dimensions[2] != 1)
    throw Error(fmt::format("a series is made of images, and {} is {}", inQuotes(files[0].filename().string()),
                            toText(first.dimensions)));
  Layout layout = std::ranges::any_of(files, &fs::path::empty) ? first.asFloating() : first;
  layout.dimensions[2] = std::ssize(files);

  for (const fs::path& file : files) {
    if (!file.empty()) reading.facts.otherFiles.push_back(file);
  }

  // Read the first file, since only that proves that it holds what its header says.
  const auto prepare = [=, &reading, isDone = std::make_shared<bool>()] {
    if (*isDone) return true;
    withSlice(files[0], [](const Source& slice) { slice.prepare(); });
    reading.progress.expect(files.size());
    return *isDone = true;
  };
  const auto readSlice = [=](const fs::path& file, const Box& box, char* destination) {
    const auto fill = [&](const auto& valueAt) {
      for (std::int64_t element = 0; element < box.sampleCount() * layout.components; ++element)
        algorithms::storeAs(layout.type, destination, element, valueAt(element));
    };
    if (file.empty()) {
      fill([](std::int64_t /*element*/) { return std::nan(""); });
      return FileFacts();
    }
    Layout found;
    FileFacts facts = withSlice(file, [&](const Source& slice) {
      found = slice.layout;
      if (summaryOf(found) != summaryOf(first)) return;
      slice.prepare();
      if (layout.type == first.type) return slice.read(box, destination);
      const HostArray image = slice.readBox(box);
      fill([reader = algorithms::ElementReader(image.view())](std::int64_t element) {
        return reader.as<double>(element);
      });
    });
    if (summaryOf(found) != summaryOf(first)) {
      throw Error(fmt::format("its images differ in size or type: {} is {}, and {} is {}",
                              inQuotes(files[0].filename().string()), summaryOf(first),
                              inQuotes(file.filename().string()), summaryOf(found)));
    }
    return facts;
  };
  return {layout.consistent(), prepare, [=, &reading](const Box& box, char* destination) {
            const Box image{{box.origin[0], box.origin[1], 0}, {box.size[0], box.size[1], 1}};
            std::vector<FileFacts> facts(box.size[2]);
            forEachTask(box.size[2], [&](std::int64_t z) {
              facts[z] = readSlice(files[box.origin[2] + z], image,
                                   destination + z * image.sampleCount() * layout.sampleBytes());
              reading.progress.advance(1);
            });
            for (const FileFacts& slice : facts) addNewNotices(slice, reading.facts.notices);
          }};
}

}  // namespace inventor_cuda
