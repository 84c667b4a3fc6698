#pragma once

#include <Inventor/SoType.h>
#include <inventor_cuda/Export.h>

#include <limits>
#include <optional>
#include <string>

class SoField;

/// Stands for SO_NODE_ADD_FIELD. After the default come a line of help, and any other members of FieldInfo:
///
///     SO_CUDA_ADD_FIELD(radius, (1), "How far it reaches, in samples", .range = {{0, 50}});
#define SO_CUDA_ADD_FIELD(field, value, ...) \
  SO_NODE_ADD_FIELD(field, value);           \
  SO_CUDA_DESCRIBE_FIELD(field, __VA_ARGS__)

/// The same for a field with many values that starts with none.
#define SO_CUDA_ADD_LIST(field, ...) \
  SO_NODE_ADD_EMPTY_MFIELD(field);   \
  SO_CUDA_DESCRIBE_FIELD(field, __VA_ARGS__)

#define SO_CUDA_DESCRIBE_FIELD(field, ...) inventor_cuda::declareField(getClassTypeId(), #field, {.help = __VA_ARGS__})

namespace inventor_cuda {

/// No range holds NaN, and one holds infinity only if an end says so.
struct INVENTOR_CUDA_API FieldRange {
  static FieldRange finite() { return {}; }
  static FieldRange atLeast(double low) { return {low}; }
  static FieldRange above(double low) { return {.low = low, .excludesLow = true}; }

  bool holds(double number) const { return (excludesLow ? number > low : number >= low) && number <= high; }
  /// What follows "it must be".
  std::string text() const;

  double low = std::numeric_limits<double>::lowest();
  double high = std::numeric_limits<double>::max();
  bool excludesLow = false;
};

/// What a class says of one of its fields. Checks, help and sliders follow from it.
struct FieldInfo {
  /// What the array that a node reads, draws or gives offers to choose from. LEVELS are the values of its input, and
  /// STRENGTHS lie around its noise.
  enum class Span { NONE, FREQUENCIES, INDICES, FRAMES, VALUES, THICKNESSES, HEIGHTS, LEVELS, STRENGTHS };

  /// A LENGTH is in the unit of the input's world, unless the node has a field `units` that says SAMPLES.
  enum class Quantity { NONE, SAMPLES, LENGTH };

  const char* help = "";
  /// Of each of its numbers. The node fails, before it computes, while one is outside.
  std::optional<FieldRange> range = std::nullopt;
  /// For a field that counts only with some settings. The node then calls requireInRange() itself.
  bool isCheckedOnUse = false;
  /// The ends of its slider, if those of the range do not suit.
  std::optional<FieldRange> slider = std::nullopt;
  /// Replaces those ends once the array is known.
  Span span = Span::NONE;
  Quantity quantity = Quantity::NONE;
  /// An enum field and those of its values with which this one counts, as in "mode BAND_PASS BAND_STOP".
  const char* countsWith = "";
};

INVENTOR_CUDA_API void declareField(SoType owner, const char* name, const FieldInfo& info);

/// Null unless its class has declared it.
INVENTOR_CUDA_API const FieldInfo* infoOf(const SoField& field);

/// Throws a FieldError.
INVENTOR_CUDA_API void requireInRange(const SoField& field);

}  // namespace inventor_cuda
