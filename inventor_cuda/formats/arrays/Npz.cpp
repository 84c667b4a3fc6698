#include <Sonames.h>
#include <fmt/format.h>
#include <zip.h>

#include <algorithm>

#include "interop/LateLibrary.h"
#include "interop/Text.h"
#include "inventor_cuda/formats/arrays/Npy.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/FileInput.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace {

constexpr LateLibrary libzip{sonames::zip, "npz files"};

using Archive = std::shared_ptr<zip_t>;

[[noreturn]] void throwZipError(zip_error_t* error) {
  throw Error(fmt::format("the zip archive is broken or not supported ({})", LATE(libzip, zip_error_strerror)(error)));
}

Archive openArchive(const FileInput& file) {
  const auto open = LATE(libzip, zip_fdopen);
  const int copy = dup(file.descriptor());
  if (copy < 0) throwSystemError();
  int code = 0;
  if (zip_t* const archive = open(copy, 0, &code)) return {archive, LATE(libzip, zip_discard)};
  close(copy);
  if (code == ZIP_ER_NOZIP)
    throw Error("the file is truncated, or no zip archive: it has no list of contents at its end");
  zip_error_t error;
  LATE(libzip, zip_error_init_with_code)(&error, code);
  const std::unique_ptr<zip_error_t, decltype(&zip_error_fini)> owner(&error, LATE(libzip, zip_error_fini));
  throwZipError(&error);
}

class MemberInput final : public Input {
 public:
  MemberInput(Archive archive, const zip_stat_t& member, std::size_t archiveBytes, Progress& progress)
      : archive_(std::move(archive)),
        file_(LATE(libzip, zip_fopen_index)(archive_.get(), member.index, 0), LATE(libzip, zip_fclose)),
        progress_(&progress) {
    if (!file_) throwZipError(LATE(libzip, zip_get_error)(archive_.get()));
    // The sizes in the archive's directory cannot be trusted either.
    const std::size_t packed = std::min<std::size_t>(member.comp_size, archiveBytes);
    left_ = std::min<std::size_t>(member.size, packed * (member.comp_method == ZIP_CM_STORE ? 1 : bestDeflateRatio));
    packedShare_ = static_cast<double>(packed) / static_cast<double>(left_ + 1);
  }

 private:
  std::size_t fetch(char* destination, std::size_t bytes) override {
    constexpr std::size_t pieceBytes = 1 << 20;
    std::size_t done = 0;
    for (zip_int64_t count = 1; count > 0 && done < bytes; done += static_cast<std::size_t>(count)) {
      count = LATE(libzip, zip_fread)(file_.get(), destination + done, std::min(bytes - done, pieceBytes));
      if (count < 0) throwZipError(LATE(libzip, zip_file_get_error)(file_.get()));
      progress_->advance(static_cast<std::size_t>(static_cast<double>(count) * packedShare_));
    }
    left_ -= std::min(left_, done);
    return done;
  }

  std::size_t mostUnfetched() const override { return left_; }

  Archive archive_;
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_;
  Progress* progress_;
  std::size_t left_ = 0;
  double packedShare_ = 1;
};

/// Text labels and pickled objects often lie beside the data. A damaged member counts as numbers, so that its fault is
/// reported.
bool holdsNumbers(const Archive& archive, const zip_stat_t& member, std::size_t archiveBytes) try {
  Progress unseen;
  MemberInput input(archive, member, archiveBytes, unseen);
  return readNpyHeader(input).typeCode.find_first_of("biufc") == 0;
} catch (const Error&) {
  return true;
}

zip_stat_t chooseMember(const Archive& archive, std::size_t archiveBytes, Reading& reading) {
  std::vector<std::string>& names = reading.facts.arrayNames;
  std::vector<zip_stat_t> members;
  for (zip_int64_t index = 0; index < LATE(libzip, zip_get_num_entries)(archive.get(), 0); ++index) {
    zip_stat_t member;
    if (LATE(libzip, zip_stat_index)(archive.get(), index, 0, &member) != 0)
      throwZipError(LATE(libzip, zip_get_error)(archive.get()));
    const std::string_view name = member.name;
    if (!lowerCase(name).ends_with(".npy") || name.starts_with("__MACOSX/")) continue;
    members.push_back(member);
    names.emplace_back(name.substr(0, name.size() - 4));
  }
  if (members.empty()) throw Error("it is a zip archive that holds no npy file; unpack it, or save a sheet as CSV");

  const std::string& wanted = reading.options.array;
  if (!wanted.empty()) {
    const auto found = std::ranges::find(names, wanted);
    if (found == names.end())
      throw OptionError("array", fmt::format("it has no array {}, only {}", inQuotes(wanted), listed(names)));
    return members[found - names.begin()];
  }
  const auto largest = std::ranges::max_element(members, {}, [&](const zip_stat_t& member) {
    return std::pair(holdsNumbers(archive, member, archiveBytes), member.size);
  });
  if (members.size() > 1) {
    reading.facts.notices.push_back(
        fmt::format("this is {}, the largest array of numbers among {}; the field array picks another",
                    inQuotes(names[largest - members.begin()]), listed(names)));
  }
  return *largest;
}

}  // namespace

Source openNpz(Reading& reading) {
  const std::shared_ptr<FileInput> file = asFile(reading.input, reading.progress);
  const Archive archive = openArchive(*file);
  const zip_stat_t chosen = chooseMember(archive, file->size(), reading);
  reading.input = std::make_shared<MemberInput>(archive, chosen, file->size(), reading.progress);
  return openNpy(reading);
}

}  // namespace inventor_cuda
