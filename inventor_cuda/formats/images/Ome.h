#pragma once

#include <cstdint>
#include <string>

#include "inventor_cuda/formats/images/TiffStack.h"

/// OME-XML, which microscopes write into a TIFF file's description.
namespace inventor_cuda {

/// Fills the stack from the image that the options name, or else the first. Text that is no OME-XML changes nothing.
void readOme(const std::string& text, std::int64_t samplesPerPixel, std::int64_t directoryCount, TiffStack& stack,
             Reading& reading);

/// For pages that count through the channels, if each has one, and then through the slices.
std::string omeXmlOf(const Layout& layout, bool hasPagePerChannel);

}  // namespace inventor_cuda
