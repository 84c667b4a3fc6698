#pragma once

#include <Inventor/SoInput.h>

#include <cstdint>

namespace inventor_cuda {

/// Reads the next number of a text scene. A number that the type cannot hold is posted as an error.
template <class Number>
bool readNumber(SoInput& in, Number& number);

/// Coin's own reader takes 010 for octal, lets integers overflow, and sums up a real's digits with rounding errors.
class ExactInput : public SoInput {
 public:
  using SoInput::read;
  SbBool read(int& number) override { return readAny(number); }
  SbBool read(unsigned& number) override { return readAny(number); }
  SbBool read(short& number) override { return readAny(number); }
  SbBool read(unsigned short& number) override { return readAny(number); }
  SbBool read(float& number) override { return readAny(number); }
  SbBool read(double& number) override { return readAny(number); }
  SbBool readByte(std::int8_t& number) override {
    return isBinary() ? SoInput::readByte(number) : readNumber(*this, number);
  }
  SbBool readByte(std::uint8_t& number) override {
    return isBinary() ? SoInput::readByte(number) : readNumber(*this, number);
  }

 private:
  template <class Number>
  bool readAny(Number& number) {
    return isBinary() ? SoInput::read(number) : readNumber(*this, number);
  }
};

}  // namespace inventor_cuda
