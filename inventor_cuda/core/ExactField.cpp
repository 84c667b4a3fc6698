#include <Inventor/SoOutput.h>
#include <fmt/format.h>
#include <inventor_cuda/ExactField.h>

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <cstring>

#include "inventor_cuda/core/ExactInput.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace {

double withDigits(float number, int digits) {
  std::array<char, 32> text{};
  const char* const end =
      std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::scientific, digits - 1).ptr;
  double rounded = number;
  std::from_chars(text.data(), end, rounded);
  return rounded;
}

float nearestFloat(double number) { return static_cast<float>(std::clamp<double>(number, -FLT_MAX, FLT_MAX)); }

/// Coin writes floats with eight digits, so a scene that it has saved has 0.30000001 for 0.3.
double withoutFloatNoise(double number) {
  const float near = nearestFloat(number);
  const double typed = withDigits(near, FLT_DIG);
  return number != std::floor(number) && number == withDigits(near, 8) && nearestFloat(typed) == near ? typed : number;
}

template <class Exact>
SoField* makeLike(const SoField& field) {
  return dynamic_cast<const Exact*>(&field) ? new Exact : nullptr;
}

}  // namespace

double asTyped(float number) {
  if (number == 0 || number == 1) return number;
  const double typed = withDigits(number, FLT_DIG);
  return static_cast<float>(typed) == number ? typed : number;
}

template <class Field, int count>
auto ExactField<Field, count>::getExact() const -> Numbers {
  this->evaluate();
  std::array<float, count> floats{};
  static_assert(sizeof(floats) == sizeof(this->value));
  std::memcpy(floats.data(), static_cast<const void*>(&this->value), sizeof(floats));
  Numbers numbers = exact_;
  for (int index = 0; index < count; ++index) {
    if (this->isConnected() || nearestFloat(numbers[index]) != floats[index]) numbers[index] = asTyped(floats[index]);
  }
  return numbers;
}

template <class Field, int count>
void ExactField<Field, count>::store(const Numbers& numbers) {
  std::array<float, count> floats{};
  std::ranges::transform(numbers, floats.begin(), nearestFloat);
  std::memcpy(static_cast<void*>(&this->value), floats.data(), sizeof(floats));
  exact_ = numbers;
}

template <class Field, int count>
void ExactField<Field, count>::setExact(const Numbers& numbers) {
  store(numbers);
  this->valueChanged();
}

template <class Field, int count>
void ExactField<Field, count>::copyFrom(const SoField& other) {
  const auto* exact = dynamic_cast<const ExactField*>(&other);
  exact_ = exact ? exact->getExact() : Numbers{};
  Field::copyFrom(other);
}

template <class Field, int count>
SbBool ExactField<Field, count>::isSame(const SoField& other) const {
  const auto* exact = dynamic_cast<const ExactField*>(&other);
  return Field::isSame(other) && (!exact || exact->getExact() == getExact());
}

template <class Field, int count>
SbBool ExactField<Field, count>::readValue(SoInput* in) {
  Numbers numbers{};
  for (double& number : numbers) {
    float stored = 0;
    if (!(in->isBinary() ? in->read(stored) : readNumber(*in, number))) return FALSE;
    number = in->isBinary() ? asTyped(stored) : withoutFloatNoise(number);
  }
  store(numbers);
  return TRUE;
}

template <class Field, int count>
void ExactField<Field, count>::writeValue(SoOutput* out) const {
  const Numbers numbers = getExact();
  for (int index = 0; index < count; ++index) {
    if (out->isBinary()) {
      out->write(nearestFloat(numbers[index]));
    } else {
      out->write(fmt::format("{}{}", index == 0 ? "" : index % 4 == 0 ? "  " : " ", exactText(numbers[index])).c_str());
    }
  }
}

template class ExactField<SoSFFloat, 1>;
template class ExactField<SoSFVec2f, 2>;
template class ExactField<SoSFVec3f, 3>;
template class ExactField<SoSFMatrix, 16>;

std::unique_ptr<SoField> copyOf(const SoField& field) {
  std::unique_ptr<SoField> copy;
  for (const auto make : {makeLike<ExactFloat>, makeLike<ExactVec2f>, makeLike<ExactVec3f>, makeLike<ExactMatrix>}) {
    if (!copy) copy.reset(make(field));
  }
  if (!copy) copy.reset(static_cast<SoField*>(field.getTypeId().createInstance()));
  copy->copyFrom(field);
  return copy;
}

bool setExactly(SoField& field, const std::string& text) {
  const std::string closed = text + " }";
  ExactInput in;
  in.setBuffer(closed.data(), closed.size());
  // Coin's complaints would be about a file that does not exist.
  const ReadErrorFilter silence([](const SoError& /*error*/) { return false; });
  char next = 0;
  return field.read(&in, "value") && in.read(next) && next == '}' && !in.read(next);
}

}  // namespace inventor_cuda
