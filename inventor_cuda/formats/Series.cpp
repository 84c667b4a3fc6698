#include "inventor_cuda/formats/Series.h"

#include <fnmatch.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "interop/Text.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/Parallel.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace {

namespace fs = std::filesystem;

/// A name, cut at its numbers: runs of digits, or with `takesReals` those with a sign and a fraction too.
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

/// The one number that counts the slices, or nothing if none does or several do.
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

/// The place of the widest step of the counter, unless all are alike.
std::optional<std::size_t> gapIn(const std::vector<SliceName>& files, std::size_t counter) {
  std::vector<double> steps;
  for (std::size_t index = 1; index < files.size(); ++index)
    steps.push_back(files[index].numbers[counter] - files[index - 1].numbers[counter]);
  const auto widest = std::ranges::max_element(steps);
  constexpr double rounding = 1.2;  // As in 0.33, 0.67, 1.00.
  return *widest > rounding * std::ranges::min(steps) ? std::optional(widest - steps.begin()) : std::nullopt;
}

/// "z-2" and "z1.25" hold a depth, but "slice-2" and "v1.25" a count. The reading that makes the better series wins.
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
    throw Error(concat("it is a directory of several series, so add one of these to its name: ", listed(series)));
  const std::size_t others =
      std::erase_if(files, [&](const SliceName& file) { return file.pattern != series.front(); });
  if (others > 0)
    facts.notices.push_back(
        concat("its series is ", inQuotes(series.front()), ", and ", others, " other images were left out"));
  if (!counterOf(files)) {
    throw Error(concat("it is a directory whose names do not count in one place, from ",
                       inQuotes(files.front().path.filename().string()), " to ",
                       inQuotes(files.back().path.filename().string()), "; name one series, with a * for its number"));
  }
}

void noteGaps(const std::vector<SliceName>& files, FileFacts& facts) {
  const std::optional<std::size_t> counter = counterOf(files);
  const std::optional<std::size_t> gap = counter ? gapIn(files, *counter) : std::nullopt;
  if (!gap) return;
  const SliceName* before = &files[*gap];
  facts.notices.push_back(concat("slices are missing, as between ", inQuotes(before->path.filename().string()), " and ",
                                 inQuotes(before[1].path.filename().string()),
                                 ", and the others were stacked without gaps"));
}

std::string summaryOf(const Layout& layout) {
  return concat(toText(layout.dimensions), " with ", layout.components, " ", nameOf(layout.type));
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
  noteGaps(files, facts);
  paths.clear();
  for (const SliceName& file : files) paths.push_back(file.path);
  return paths;
}

HostArray readSeries(Reading& reading, const std::vector<fs::path>& files, HostArray (*readOne)(Reading&)) {
  std::vector<FileFacts> facts(files.size());
  reading.progress.expect(files.size());
  const auto readSlice = [&](std::size_t index) {
    const std::string prefix = concat("its file \"", files[index].filename().string(), "\": ");
    try {
      Progress unseen;
      Reading one{files[index], reading.options, unseen};
      HostArray slice = readOne(one);
      facts[index] = one.facts;
      reading.progress.advance(1);
      return slice;
    } catch (const OptionError& error) {
      throw OptionError(error.option(), prefix + error.what());
    } catch (const Error& error) {
      throw Error(prefix + error.what(), error.code());
    }
  };

  const HostArray first = readSlice(0);
  if (first.layout.dimensions[2] != 1)
    throw Error(concat("a series is made of images, and ", inQuotes(files[0].filename().string()), " is ",
                       toText(first.layout.dimensions)));
  Layout layout = first.layout;
  layout.dimensions[2] = std::ssize(files);
  HostArray volume(layout);
  const auto place = [&](std::size_t index, const HostArray& slice) {
    if (summaryOf(slice.layout) != summaryOf(first.layout)) {
      throw Error(concat("its images differ in size or type: ", inQuotes(files[0].filename().string()), " is ",
                         summaryOf(first.layout), ", and ", inQuotes(files[index].filename().string()), " is ",
                         summaryOf(slice.layout)));
    }
    const std::size_t bytes = slice.layout.byteCount();
    std::copy_n(slice.bytes(), bytes, volume.bytes() + index * bytes);
  };
  place(0, first);
  forEachTask(std::ssize(files) - 1, [&](std::size_t task) { place(task + 1, readSlice(task + 1)); });

  std::vector<std::string>& notices = reading.facts.notices;
  for (const FileFacts& slice : facts) {
    for (const std::string& notice : slice.notices) {
      constexpr std::size_t mostNotices = 5;
      if (notices.size() < mostNotices && std::ranges::find(notices, notice) == notices.end())
        notices.push_back(notice);
    }
  }
  reading.facts.format = facts[0].format;
  reading.facts.frameCount = facts[0].frameCount;
  return volume;
}

}  // namespace inventor_cuda
