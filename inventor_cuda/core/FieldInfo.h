#pragma once

#include <Inventor/SoType.h>
#include <inventor_cuda/Export.h>

#include <limits>
#include <optional>
#include <string>

class SoField;

/// Replaces SO_NODE_ADD_FIELD. After the default come a line of help, and any other members of FieldInfo:
///
///     SO_CUDA_ADD_FIELD(radius, (1), "How far it reaches, in samples", .range = {{0, 50}});
#define SO_CUDA_ADD_FIELD(field, value, ...) \
  SO_NODE_ADD_FIELD(field, value);           \
  SO_CUDA_DESCRIBE_FIELD(field, __VA_ARGS__)

/// Like SO_CUDA_ADD_FIELD, for a multiple-value field that starts empty.
#define SO_CUDA_ADD_LIST(field, ...) \
  SO_NODE_ADD_EMPTY_MFIELD(field);   \
  SO_CUDA_DESCRIBE_FIELD(field, __VA_ARGS__)

#define SO_CUDA_DESCRIBE_FIELD(field, ...) inventor_cuda::declareField(getClassTypeId(), #field, {.help = __VA_ARGS__})

namespace inventor_cuda {

/// No range includes NaN. A range includes infinity only if one of its ends is infinite.
struct INVENTOR_CUDA_API FieldRange {
  static FieldRange finite() { return {}; }
  static FieldRange atLeast(double low) { return {low}; }
  static FieldRange above(double low) { return {.low = low, .excludesLow = true}; }

  bool holds(double number) const { return (excludesLow ? number > low : number >= low) && number <= high; }
  /// The words that follow "it must be" in an error message.
  std::string text() const;

  double low = std::numeric_limits<double>::lowest();
  double high = std::numeric_limits<double>::max();
  bool excludesLow = false;
};

/// What a class says of one of its fields. Checks, help and sliders follow from it.
struct FieldInfo {
  /// Which property of the node's array gives the ends of the field's slider. LEVELS are the values of the node's
  /// input, and STRENGTHS lie around the input's noise level.
  enum class Span { NONE, FREQUENCIES, INDICES, FRAMES, VALUES, THICKNESSES, HEIGHTS, LEVELS, STRENGTHS };

  /// A LENGTH is in the unit of the input's world, unless the node has a field `units` that says SAMPLES.
  enum class Quantity { NONE, SAMPLES, LENGTH };

  const char* help = "";
  /// The range of each of the field's numbers. If a number is outside it, the node fails before it computes.
  std::optional<FieldRange> range = std::nullopt;
  /// For a field that is used only with some settings. The node then calls requireInRange() itself.
  bool isCheckedOnUse = false;
  /// The ends of the field's slider, if those of `range` do not suit.
  std::optional<FieldRange> slider = std::nullopt;
  /// Replaces the slider's ends once the array is known.
  Span span = Span::NONE;
  Quantity quantity = Quantity::NONE;
  /// An enum field, and its values for which this field has an effect, as in "mode BAND_PASS BAND_STOP".
  const char* countsWith = "";
};

INVENTOR_CUDA_API void declareField(SoType owner, const char* name, const FieldInfo& info);

/// Null unless the field's class has declared the field.
INVENTOR_CUDA_API const FieldInfo* infoOf(const SoField& field);

/// Throws a FieldError if the field is outside its declared range.
INVENTOR_CUDA_API void requireInRange(const SoField& field);

}  // namespace inventor_cuda
