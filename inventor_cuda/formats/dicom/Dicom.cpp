#include "inventor_cuda/formats/dicom/Dicom.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "algorithms/core/Elements.h"
#include "inventor_cuda/formats/dicom/Stacks.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/ChildProcess.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/Parallel.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace dicom {
namespace {

namespace fs = std::filesystem;

fs::path folderOf(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

std::string prefixOf(const fs::path& file, const Reading& reading) {
  if (file == reading.path) return "";
  const std::string within = file.lexically_relative(reading.path).string();
  return fmt::format("its file \"{}\": ",
                     printable(within.starts_with("..") || within.empty() ? file.filename().string() : within));
}

bool isSound(const Header& header) {
  const auto liesInFrame = [&](const Plane& plane) {
    return plane.left >= 0 && plane.top >= 0 && plane.left <= header.frameWidth - header.width &&
           plane.top <= header.frameHeight - header.height &&
           std::isfinite(plane.corner.x + plane.corner.y + plane.corner.z + plane.time + plane.delay +
                         std::reduce(plane.diffusion.begin(), plane.diffusion.end()) + header.number +
                         header.acquisition);
  };
  return header.planes.empty() ||
         (header.width > 0 && header.height > 0 && header.frameWidth <= UINT16_MAX &&
          header.frameHeight <= UINT16_MAX && (header.components == 1 || header.components == 3) &&
          header.type >= ElementType::UINT8 && header.type <= ElementType::DOUBLE &&
          std::ranges::all_of(header.planes, liesInFrame));
}

/// The header of a file, or why it has none.
struct Answer {
  auto members() { return std::tie(header, fault); }

  Header header;
  std::string fault;
};

/// Playing a series opens it for each frame, so the answers are kept for as long as the files stay the same.
std::vector<Answer> describeAll(const std::vector<fs::path>& paths, ChildPool& children, Reading& reading) {
  std::string stamp;
  for (const fs::path& path : paths) {
    struct stat state{};
    stat(path.c_str(), &state);
    stamp += fmt::format("{} {} {} {} {}\n", state.st_dev, state.st_ino, state.st_size, state.st_ctim.tv_sec,
                         state.st_ctim.tv_nsec);
  }
  KeptFrames* const kept = reading.allFrames;
  if (kept && kept->source == stamp) return ChildMessage{kept->headers}.take<std::vector<Answer>>();

  std::vector<Answer> answers(paths.size());
  // A child takes as long to start as to read some dozens of headers.
  children.forEach(std::ssize(paths), 1 + std::ssize(paths) / 64, [&](ChildProcess& child, std::int64_t index) {
    auto& [header, fault] = answers[index];
    try {
      header = child.ask(ChildMessage::of(Request::DESCRIBE, fs::absolute(paths[index]).string())).take<Header>();
      fault = header.refusal;
      if (!isSound(header)) throw Error("the DICOM data is damaged (its size or its place is impossible)");
    } catch (const Error& error) {
      StopCheck().throwIfStopped();
      header = {};
      fault = error.what();
    }
  });
  if (kept) *kept = {Buffer(), stamp, ChildMessage::of(answers).bytes};
  return answers;
}

const Stack& chooseStack(const std::vector<Stack>& stacks, const File* named, Reading& reading) {
  std::vector<std::string>& names = reading.facts.arrayNames;
  for (const Stack& stack : stacks) names.push_back(stack.name);
  const std::string& wanted = reading.options.array;
  if (const auto found = std::ranges::find(stacks, wanted, &Stack::name); found != stacks.end()) return *found;

  std::vector<const Stack*> choices;
  for (const Stack& stack : stacks) {
    const bool isChoice = !wanted.empty() ? stack.name.starts_with(wanted + ' ')
                                          : !named || std::ranges::count(stack.slices, named, &Slice::file) > 0;
    if (isChoice) choices.push_back(&stack);
  }
  if (choices.empty() && !wanted.empty())
    throw OptionError("array", fmt::format("it has no series {}, only {}", inQuotes(wanted), listed(names)));
  if (choices.empty()) throw Error("it is DICOM without an image, such as a report or a plan");
  const Stack& largest = *std::ranges::max(
      choices, {}, [](const Stack* stack) { return std::pair(!stack->isLocalizer(), stack->sampleCount()); });
  const auto isOfSeries = [&](const Stack& stack) {
    return stack.header().series == largest.header().series &&
           stack.header().seriesNumber == largest.header().seriesNumber;
  };
  const auto isOfOtherStudy = [&](const Stack& stack) { return stack.header().study != largest.header().study; };
  if (choices.size() > 1 || (wanted.empty() && std::ranges::count_if(stacks, isOfSeries) > 1)) {
    reading.facts.notices.push_back(fmt::format(
        "this is the series {} among {}{}; the field array picks another", inQuotes(largest.name), listed(names),
        std::ranges::any_of(stacks, isOfOtherStudy) ? ", which are of several studies" : ""));
  }
  return largest;
}

/// The narrowest type that holds the rescaled values of every slice of the stack.
ElementType typeOf(const Stack& stack, bool isBlended) {
  double least = 0;
  double most = 0;
  bool isAsStored = !isBlended;
  bool isWhole = !isBlended;
  bool isWide = false;
  for (const auto& [file, plane, depth] : stack.slices) {
    const Header& header = file->header;
    isAsStored &= plane->slope == 1 && plane->intercept == 0 && header.type == stack.header().type;
    isWhole &= plane->slope == 1 && plane->intercept == std::floor(plane->intercept) && isInteger(header.type);
    isWide |= realTypeFor(header.type) == ElementType::DOUBLE;
    least = std::min(least, header.least + plane->intercept);
    most = std::max(most, header.most + plane->intercept);
  }
  if (isAsStored) return stack.header().type;
  if (isWhole && least >= INT16_MIN && most <= INT16_MAX) return ElementType::INT16;
  if (isWhole && least >= 0 && most <= UINT16_MAX) return ElementType::UINT16;
  return isWide ? ElementType::DOUBLE : ElementType::FLOAT;
}

Description descriptionOf(const Slice& middle) {
  const Header& header = middle.file->header;
  const Plane& plane = *middle.plane;
  Description said{header.components == 3              ? Meaning::COLORS
                   : header.isMask && header.most == 1 ? Meaning::LABELS
                                                       : Meaning::VALUES};
  said.world.isGiven = true;
  said.world.isPicture = header.place != Header::PATIENT;
  if (header.place == Header::PATIENT) {
    said.world.space = World::anatomical;
    said.world.definition = World::scanner;
  }
  if (header.place == Header::PATIENT || header.hasSpacing) said.world.setLengthUnit(Unit::MILLIMETER);
  said.valueUnit = printable(toUtf8(plane.unit));
  if (plane.windowLow < plane.windowHigh && header.components == 1) said.window = {plane.windowLow, plane.windowHigh};
  said.isNegative = header.isInverted != 0;
  return said;
}

/// One volume of a stack. It owns the files that its slices point to.
struct Volume {
  /// Whole rows, as the file has them.
  HostArray rowsOf(const Slice& slice, const Box& box, ChildProcess& child) const {
    const Header& header = slice.file->header;
    HostArray rows({header.type, {header.frameWidth, box.size[1], 1}, header.components});
    const std::size_t rowBytes = header.frameWidth * rows.layout.sampleBytes();
    withPrefix(prefixOf(slice.file->path, *reading), [&] {
      for (std::size_t done = 0; done < rows.layout.byteCount(); done += childMemoryBytes) {
        const std::size_t count = std::min(childMemoryBytes, rows.layout.byteCount() - done);
        child.ask(ChildMessage::of(Request::READ, (folder / slice.file->path).string(), slice.plane->frame,
                                   header.frameHeight * rowBytes, (slice.plane->top + box.origin[1]) * rowBytes + done,
                                   count));
        std::memcpy(rows.bytes() + done, child.memory(), count);
      }
    });
    return rows;
  }

  void readSlice(const Blend& blend, const Box& box, char* destination, ChildProcess& child) const {
    const std::int64_t parts = layout.components;
    std::vector<double> sums(box.size[0] * box.size[1] * parts);
    for (const auto& [slice, weight] : {std::pair(blend.near, 1 - blend.share), {blend.far, blend.share}}) {
      if (!slice) continue;
      const HostArray rows = rowsOf(*slice, box, child);
      const Plane& plane = *slice->plane;
      algorithms::visitRealType(rows.layout.type, [&, share = weight](auto tag) {
        const auto* row =
            static_cast<const typename decltype(tag)::Type*>(rows.memory.data()) + (plane.left + box.origin[0]) * parts;
        for (double* sum = sums.data(); sum < sums.data() + sums.size(); row += rows.layout.dimensions[0] * parts) {
          for (std::int64_t x = 0; x < box.size[0] * parts; ++x)
            *sum++ += share * (row[x] * plane.slope + plane.intercept);
        }
      });
    }
    algorithms::visitRealType(layout.type, [&](auto tag) {
      using Number = typename decltype(tag)::Type;
      std::ranges::transform(sums, reinterpret_cast<Number*>(destination), algorithms::convert<Number, double>);
    });
  }

  void read(const Box& box, char* destination) {
    // Each child holds a whole file in memory, which limits their number.
    std::error_code ignored;
    const auto room = static_cast<std::int64_t>((std::uintmax_t{1} << 30) /
                                                (fs::file_size(folder / slices[0].file->path, ignored) | 1));
    const std::int64_t worth = box.size[2] * layout.dimensions[0] * layout.dimensions[1] >> 20;
    children.forEach(box.size[2], std::min(room, worth), [&](ChildProcess& child, std::int64_t z) {
      readSlice(grid.blends[box.origin[2] + z], box, destination + z * box.size[0] * box.size[1] * layout.sampleBytes(),
                child);
      reading->progress.advance(1);
    });
  }

  Reading* reading;
  fs::path folder = fs::current_path();  ///< The host program may change its working directory.
  ChildPool children{"read-dicom"};
  std::vector<File> files;
  std::vector<Slice> slices;
  Grid grid;
  Layout layout;
};

std::vector<Slice> chooseFrame(std::vector<std::vector<Slice>> frames, const File* named, Reading& reading) {
  // If the named file is one of several images at the same position, its own frame is the default.
  const auto own =
      std::ranges::find_if(frames, [&](const auto& frame) { return frame.size() == 1 && frame[0].file == named; });
  if (reading.options.frame || own == frames.end() || own == frames.begin())
    return std::move(frames[reading.chooseFrame(std::ssize(frames))]);
  reading.facts.frameCount = std::ssize(frames);
  reading.facts.notices.push_back(
      fmt::format("this is frame {} of its series' {}, counted from 0; the field frame picks another",
                  own - frames.begin(), frames.size()));
  return std::move(*own);
}

/// Files whose names differ from those of the series only in digits, but which hold no DICOM.
std::vector<fs::path> lostMembersOf(const std::set<fs::path>& members) {
  const auto withoutDigits = [](const fs::path& file) {
    std::string name = file.filename().string();
    std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
    return name;
  };
  std::vector<fs::path> lost;
  if (members.size() < 2) return lost;
  const fs::path& first = *members.begin();
  std::error_code ignored;
  for (fs::directory_iterator entry(folderOf(first), ignored), end; entry != end; entry.increment(ignored)) {
    const fs::path file = first.parent_path() / entry->path().filename();
    if (!members.contains(file) && withoutDigits(file) == withoutDigits(first) && entry->is_regular_file(ignored) &&
        !isDicomFile(file))
      lost.push_back(file);
  }
  return lost;
}

/// A file that is not read, and does not name its series, may belong to any series in its folder.
void judgeFaults(std::map<fs::path, std::string> faults, const Volume& volume, const Stack& stack, bool isNamed,
                 Reading& reading) {
  const std::set<fs::path> members(reading.facts.otherFiles.begin(), reading.facts.otherFiles.end());
  for (const fs::path& file : lostMembersOf(members))
    faults[file] = prefixOf(file, reading) + "it is named as a slice, and is empty or no DICOM";
  for (const auto& [path, fault] : faults) {
    const auto file = std::ranges::find(volume.files, path, &File::path);
    if (file != volume.files.end() && !file->header.series.empty() && file->header.series != stack.header().series)
      continue;
    const auto isBeside = [&, folder = folderOf(path)](const fs::path& file) { return folderOf(file) == folder; };
    // A single-file series that the user has named is complete without the other files.
    if (std::ranges::any_of(members, isBeside) && (members.size() > 1 || !isNamed))
      throw Error(fault + "; it may be a part of this series, so replace it, or move it out of the folder");
  }
  if (!faults.empty())
    reading.facts.notices.push_back(
        fmt::format("{} files there were left out, such as {}", faults.size(), faults.begin()->second));
}

std::string noticeOfGaps(const Volume& volume) {
  const auto gapAfter = [&](std::size_t index) { return volume.slices[index + 1].depth - volume.slices[index].depth; };
  const std::size_t widest = std::ranges::max(std::views::iota(std::size_t{0}, volume.slices.size() - 1), {}, gapAfter);
  return fmt::format(
      "its {} slices are unevenly spaced, or some are missing, so {} were interpolated between them, {:g} mm apart; "
      "the widest gap is of {:g} mm, beside {}",
      volume.slices.size(), volume.grid.blends.size(), volume.layout.spacing(2), gapAfter(widest),
      inQuotes(volume.slices[widest].file->path.filename().string()));
}

/// With `isFirstNamed`, the series is that of the first file.
Source open(Reading& reading, const std::vector<fs::path>& paths, bool isFirstNamed) {
  const auto volume = std::make_shared<Volume>(&reading);
  std::map<fs::path, std::string> faults;
  for (std::size_t index = 0; Answer & answer : describeAll(paths, volume->children, reading)) {
    const fs::path& path = paths[index++];
    if (!answer.fault.empty()) faults[path] = prefixOf(path, reading) + answer.fault;
    if (!faults.empty() && index == 1 && isFirstNamed) throw Error(faults[path]);
    volume->files.push_back({path, std::move(answer.header)});
  }
  const std::vector<Stack> stacks = stacksOf(volume->files);
  if (stacks.empty() && !faults.empty()) throw Error(faults.begin()->second);
  const File* const named = isFirstNamed ? volume->files.data() : nullptr;
  const Stack& stack = chooseStack(stacks, named, reading);
  volume->slices = chooseFrame(framesOf(stack, reading.facts), named, reading);
  const Grid& grid = volume->grid = gridOf(volume->slices);

  std::set<fs::path> members;
  for (const Slice& slice : stack.slices) members.insert(slice.file->path);
  reading.facts.otherFiles.assign(members.begin(), members.end());
  judgeFaults(std::move(faults), *volume, stack, isFirstNamed, reading);
  const Header& header = stack.header();
  Layout& layout = volume->layout = {typeOf(stack, !grid.isEven && header.components == 1),
                                     {header.width, header.height, std::ssize(grid.blends)},
                                     header.components,
                                     grid.matrix,
                                     descriptionOf(volume->slices[volume->slices.size() / 2])};
  if (!grid.isEven) reading.facts.notices.push_back(noticeOfGaps(*volume));
  if (header.place == Header::PATIENT && !header.hasSpacing)
    reading.facts.notices.emplace_back("it gives no size of its pixels, which count as 1 mm");
  if (header.place == Header::STACK && layout.dimensions[2] > 1)
    reading.facts.notices.emplace_back("it gives no positions in the patient, so left and right are not known");

  // Read one file, since only that proves that it holds what its header says.
  const auto prepare = [volume, isDone = std::make_shared<bool>()] {
    if (*isDone) return true;
    volume->children.forEach(1, 1, [&](ChildProcess& child, std::int64_t /*index*/) {
      volume->rowsOf(volume->slices.back(), {{}, {1, 1, 1}}, child);
    });
    volume->reading->progress.expect(volume->grid.blends.size());
    return *isDone = true;
  };
  return {layout, prepare, std::bind_front(&Volume::read, volume)};
}

}  // namespace
}  // namespace dicom

bool startsAsDicom(std::string_view start) {
  // Without the preamble it starts with a tag of the groups 2 or 8.
  const bool isBare = start.size() > 8 && (start[0] == 2 || start[0] == 8) && start[1] == 0 && start[3] == 0;
  return holdsAt(start, 128, "DICM") || (isBare && start.substr(0, 512).find("1.2.840.10008.") != std::string::npos);
}

bool isDicomFile(const std::filesystem::path& file) try {
  if (std::error_code ignored; !is_regular_file(file, ignored) || file.filename().string().starts_with('.'))
    return false;
  if (extensionOf(file) == ".dcm") return true;
  Progress unseen;
  std::shared_ptr<Input> input = std::make_shared<FileInput>(file, unseen);
  if (input->peek(gzipSignature.size()) == gzipSignature) input = gunzipped(input);
  return startsAsDicom(input->peek(512));
} catch (const Error&) {
  StopCheck().throwIfStopped();
  return false;
}

std::vector<std::filesystem::path> dicomFilesUnder(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  constexpr int mostMisses = 1000;
  std::vector<fs::path> files;
  std::error_code error;
  int seen = 0;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error), end;
       entry != end && (!files.empty() || ++seen <= mostMisses); entry.increment(error)) {
    StopCheck().throwIfStopped();
    if (isDicomFile(entry->path())) files.push_back(entry->path());
  }
  if (error) throw Error(error.message());
  std::ranges::sort(files);
  return files;
}

Source openDicom(Reading& reading) {
  namespace fs = std::filesystem;
  const fs::path folder = dicom::folderOf(reading.path);
  if (lowerCase(reading.path.filename().string()) == "dicomdir")
    return openDicomFiles(reading, dicomFilesUnder(folder));
  std::vector files{reading.path};
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored)) {
    if (entry->path().filename() != reading.path.filename() && isDicomFile(entry->path()))
      files.push_back(reading.path.parent_path() / entry->path().filename());
  }
  std::sort(files.begin() + 1, files.end());
  return dicom::open(reading, files, true);
}

Source openDicomFiles(Reading& reading, const std::vector<std::filesystem::path>& files) {
  return dicom::open(reading, files, false);
}

}  // namespace inventor_cuda
