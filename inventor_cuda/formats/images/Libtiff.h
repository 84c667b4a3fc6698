#pragma once

#include <Sonames.h>
#include <tiffio.h>

#include "interop/SharedLibrary.h"

namespace inventor_cuda {

struct Libtiff {
  SharedLibrary library{sonames::tiff, "TIFF files"};
  LIBRARY_FUNCTION(library, TIFFClientOpenExt);
  LIBRARY_FUNCTION(library, TIFFClose);
  LIBRARY_FUNCTION(library, TIFFCurrentDirOffset);
  LIBRARY_FUNCTION(library, TIFFFieldDataType);
  LIBRARY_FUNCTION(library, TIFFFieldPassCount);
  LIBRARY_FUNCTION(library, TIFFFindField);
  LIBRARY_FUNCTION(library, TIFFGetField);
  LIBRARY_FUNCTION(library, TIFFGetStrileByteCount);
  LIBRARY_FUNCTION(library, TIFFGetStrileOffset);
  LIBRARY_FUNCTION(library, TIFFIsBigEndian);
  LIBRARY_FUNCTION(library, TIFFIsCODECConfigured);
  LIBRARY_FUNCTION(library, TIFFIsTiled);
  LIBRARY_FUNCTION(library, TIFFLastDirectory);
  LIBRARY_FUNCTION(library, TIFFNumberOfStrips);
  LIBRARY_FUNCTION(library, TIFFNumberOfTiles);
  LIBRARY_FUNCTION(library, TIFFOpenOptionsAlloc);
  LIBRARY_FUNCTION(library, TIFFOpenOptionsFree);
  LIBRARY_FUNCTION(library, TIFFOpenOptionsSetErrorHandlerExtR);
  LIBRARY_FUNCTION(library, TIFFOpenOptionsSetWarningHandlerExtR);
  LIBRARY_FUNCTION(library, TIFFReadDirectory);
  LIBRARY_FUNCTION(library, TIFFReadEncodedStrip);
  LIBRARY_FUNCTION(library, TIFFReadEncodedTile);
  LIBRARY_FUNCTION(library, TIFFSetField);
  LIBRARY_FUNCTION(library, TIFFSetSubDirectory);
};

inline const Libtiff& libtiff() { return loaded<Libtiff>(); }

}  // namespace inventor_cuda
