#include "inventor_cuda/formats/ArrayFile.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "interop/Error.h"
#include "interop/Text.h"
#include "inventor_cuda/formats/Npy.h"
#include "inventor_cuda/formats/Png.h"

namespace inventor_cuda {
namespace {

struct Format {
  const char* extension;
  std::string_view signature;
  HostArray (*read)(InputFile&);
  void (*write)(OutputFile&, const ConstArrayView&);
};

constexpr std::array formats{
    Format{".npy", npySignature, readNpy, writeNpy},
    Format{".png", "\x89PNG", readPng, writePng},
};

std::string knownExtensions() {
  std::string list;
  for (const Format& format : formats) list += concat(list.empty() ? "" : ", ", format.extension);
  return list;
}

}  // namespace

HostArray readArrayFile(const std::filesystem::path& path) {
  try {
    InputFile file(path);
    if (file.remaining() == 0) throw Error("the file is empty");
    const auto* format =
        std::ranges::find_if(formats, [&](const Format& known) { return file.startsWith(known.signature); });
    if (format == formats.end())
      throw Error(concat("its content is of none of the known formats (", knownExtensions(), ")"));
    return format->read(file);
  } catch (const Error& error) {
    throw Error(concat("cannot read \"", path.string(), "\": ", error.what()));
  }
}

void writeArrayFile(const std::filesystem::path& path, const ConstArrayView& array) {
  try {
    const auto* format = std::ranges::find_if(
        formats, [&](const Format& known) { return strcasecmp(path.extension().c_str(), known.extension) == 0; });
    if (format == formats.end()) throw Error(concat("the name must end in one of ", knownExtensions()));
    OutputFile file(path);
    format->write(file, array);
    file.commit();
  } catch (const Error& error) {
    throw Error(concat("cannot write \"", path.string(), "\": ", error.what()));
  }
}

}  // namespace inventor_cuda
