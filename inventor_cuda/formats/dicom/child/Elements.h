#pragma once

#include <fmt/format.h>
#include <gdcmDataSet.h>
#include <gdcmDicts.h>
#include <gdcmGlobal.h>
#include <gdcmSequenceOfItems.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "interop/Error.h"
#include "inventor_cuda/formats/io/Words.h"

/// The values of a data set, whatever its transfer syntax. A tag is its group and its element, as in 0x0028'0010.
namespace inventor_cuda::dicom {

inline std::string_view bytesOf(const gdcm::DataElement& element) {
  const gdcm::ByteValue* const value = element.GetByteValue();
  return value && value->GetPointer() ? std::string_view(value->GetPointer(), value->GetLength()) : "";
}

inline std::string_view bytesIn(const gdcm::DataSet& set, std::uint32_t tag) {
  return set.FindDataElement(gdcm::Tag(tag)) ? bytesOf(set.GetDataElement(gdcm::Tag(tag))) : "";
}

inline std::string textIn(const gdcm::DataSet& set, std::uint32_t tag) {
  const std::string_view bytes = bytesIn(set, tag);
  return std::string(trimmed(bytes.substr(0, bytes.find('\0'))));
}

template <class Number>
std::vector<double> binaryNumbers(std::string_view bytes) {
  std::vector<double> numbers;
  for (Number number{}; bytes.size() >= sizeof(number); bytes.remove_prefix(sizeof(number))) {
    bytes.copy(reinterpret_cast<char*>(&number), sizeof(number));
    numbers.push_back(number);
  }
  return numbers;
}

/// Empty if the element is missing or empty. `form` is the VR of a private element in a file with implicit VRs.
inline std::vector<double> numbersIn(const gdcm::DataSet& set, std::uint32_t tag,
                                     gdcm::VR::VRType form = gdcm::VR::INVALID) {
  const std::string_view bytes = bytesIn(set, tag);
  if (bytes.empty()) return {};
  const gdcm::VR::VRType given = set.GetDataElement(gdcm::Tag(tag)).GetVR();
  if (given != gdcm::VR::INVALID && given != gdcm::VR::UN) form = given;
  if (form == gdcm::VR::INVALID) form = gdcm::Global::GetInstance().GetDicts().GetDictEntry(gdcm::Tag(tag)).GetVR();
  switch (form) {
    case gdcm::VR::DS:
    case gdcm::VR::IS: break;
    case gdcm::VR::SS: return binaryNumbers<std::int16_t>(bytes);
    case gdcm::VR::UL: return binaryNumbers<std::uint32_t>(bytes);
    case gdcm::VR::SL: return binaryNumbers<std::int32_t>(bytes);
    case gdcm::VR::FL: return binaryNumbers<float>(bytes);
    case gdcm::VR::FD: return binaryNumbers<double>(bytes);
    default: return binaryNumbers<std::uint16_t>(bytes);
  }
  std::string text = textIn(set, tag);
  std::ranges::replace(text, '\\', ' ');
  // Some programs write the decimal mark of their country.
  std::ranges::replace(text, ',', '.');
  std::vector<double> numbers;
  std::string_view rest = text;
  for (std::string_view word; !(word = takeWord(rest)).empty();) {
    const std::optional<double> number = parseExactly<double>(word);
    if (!number || !std::isfinite(*number))
      throw Error(fmt::format("the DICOM data is damaged (the element ({:04x},{:04x}) holds no number)", tag >> 16,
                              tag & 0xffff));
    numbers.push_back(*number);
  }
  return numbers;
}

inline double numberIn(const gdcm::DataSet& set, std::uint32_t tag, double otherwise,
                       gdcm::VR::VRType form = gdcm::VR::INVALID) {
  const std::vector<double> numbers = numbersIn(set, tag, form);
  return numbers.empty() ? otherwise : numbers[0];
}

/// Copies of a data set share their values.
inline std::vector<gdcm::DataSet> itemsIn(const gdcm::DataSet& set, std::uint32_t tag) {
  std::vector<gdcm::DataSet> items;
  if (!set.FindDataElement(gdcm::Tag(tag))) return items;
  const gdcm::SmartPointer<gdcm::SequenceOfItems> sequence = set.GetDataElement(gdcm::Tag(tag)).GetValueAsSQ();
  for (std::size_t index = 1; sequence && index <= sequence->GetNumberOfItems(); ++index)
    items.push_back(sequence->GetItem(index).GetNestedDataSet());
  return items;
}

inline gdcm::DataSet firstItemIn(const gdcm::DataSet& set, std::uint32_t tag) {
  const std::vector<gdcm::DataSet> items = itemsIn(set, tag);
  return items.empty() ? gdcm::DataSet() : items[0];
}

}  // namespace inventor_cuda::dicom
