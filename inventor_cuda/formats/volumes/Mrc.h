#pragma once

#include <string_view>

#include "inventor_cuda/formats/Source.h"
#include "inventor_cuda/formats/samples/SampleRuns.h"

namespace inventor_cuda {

bool startsAsMrc(std::string_view start);

/// MRC2014, CCP4 and the older forms. The world is in ångströms.
Source openMrc(Reading& reading);

enum class MrcKind {
  VOLUME,
  CRYSTAL,  ///< The position is written as start indices where possible.
  IMAGES,
};

/// MRC2014, in ångströms. MRC has no mirrored axes, so the samples along such an axis are written in reverse.
void writeMrc(OutputFile& file, const SampleRuns& array, MrcKind kind);

namespace mrc {

inline constexpr std::size_t headerBytes = 1024;

/// The places of the header's four-byte words, under the specification's names. Triples run on from there.
enum Word {
  NX = 0,
  MODE = 3,
  NXSTART = 4,
  MX = 7,
  CELLA = 10,
  CELLB = 13,
  MAPC = 16,
  DMIN = 19,
  DMAX = 20,
  DMEAN = 21,
  ISPG = 22,
  NSYMBT = 23,
  NVERSION = 27,
  IMOD_STAMP = 38,
  IMOD_FLAGS = 39,
  ORIGIN = 49,
  MAP = 52,
  MACHST = 53,
  RMS = 54,
  NLABL = 55,
  LABELS = 56,
};

enum Mode { BYTES = 0, RGB = 16, NIBBLES = 101 };

}  // namespace mrc
}  // namespace inventor_cuda
