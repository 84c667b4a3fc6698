#include "tests/support/Arrays.h"

#include <cstring>
#include <limits>
#include <random>
#include <stdexcept>

#include "interop/DeviceChoice.h"
#include "inventor_cuda/devices/DeviceFields.h"

namespace test {
namespace {

template <class T>
Values decode(const std::vector<unsigned char>& bytes) {
  std::vector<T> elements(bytes.size() / sizeof(T));
  if (!bytes.empty()) std::memcpy(static_cast<void*>(elements.data()), bytes.data(), bytes.size());
  return {elements.begin(), elements.end()};
}

template <class Result>
Result required(const std::optional<Result>& result, SoCudaNode& node) {
  if (!result) throw std::runtime_error(node.getErrorMessage());
  return *result;
}

}  // namespace

std::vector<ElementType> allTypes() {
  std::vector<ElementType> types(inventor_cuda::elementTypeCount);
  for (int type = 0; type < inventor_cuda::elementTypeCount; ++type) types[type] = static_cast<ElementType>(type);
  return types;
}

Values randomValues(const Layout& layout, unsigned seed) {
  std::mt19937 random(seed);
  const std::string name = nameOf(layout.type);
  const auto draw = [&] {
    if (!isInteger(layout.type)) return static_cast<double>(random() >> 8) / (1 << 22) - 2;
    const int bits = 8 * static_cast<int>(sizeOf(layout.type));
    return static_cast<double>(random() >> (32 - bits)) - (name.starts_with('U') ? 0 : std::ldexp(1, bits - 1));
  };
  Values values(layout.elementCount());
  for (auto& value : values) value = {draw(), isComplex(layout.type) ? draw() : 0};
  return values;
}

Ref<SoCudaBufferObject> bufferOf(const Layout& layout, const Values& values) {
  Ref<SoCudaBufferObject> buffer(new SoCudaBufferObject);
  buffer->type = static_cast<int>(layout.type);
  const auto [width, height, depth] = layout.dimensions;
  buffer->dimensions.setValue(static_cast<int>(width), static_cast<int>(height), static_cast<int>(depth));
  buffer->components = layout.components;
  std::vector<double> numbers;
  for (const auto& value : values) {
    numbers.push_back(value.real());
    if (isComplex(layout.type)) numbers.push_back(value.imag());
  }
  buffer->values.setValues(0, static_cast<int>(numbers.size()), numbers.data());
  return buffer;
}

Layout layoutOf(SoCudaNode& node) { return required(node.getOutput(), node).layout; }

inventor_cuda::Statistics statisticsOf(SoCudaNode& node) { return required(node.getStatistics(), node); }

std::vector<unsigned char> bytesOf(SoCudaNode& node) {
  std::vector<unsigned char> bytes(layoutOf(node).byteCount());
  if (!node.copyToHost(bytes.data(), bytes.size())) throw std::runtime_error("the copy to the host failed");
  return bytes;
}

Values valuesOf(SoCudaNode& node) {
  constexpr std::array decoders{
      decode<std::uint8_t>,        decode<std::int8_t>,         decode<std::uint16_t>, decode<std::int16_t>,
      decode<std::uint32_t>,       decode<std::int32_t>,        decode<float>,         decode<double>,
      decode<std::complex<float>>, decode<std::complex<double>>};
  return decoders.at(static_cast<std::size_t>(layoutOf(node).type))(bytesOf(node));
}

double relativeError(const Values& actual, const Values& expected) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (actual.size() != expected.size()) return infinity;
  double worst = 0;
  double largest = 0;
  for (std::size_t index = 0; index < actual.size(); ++index) {
    const double error = std::abs(actual[index] - expected[index]);
    if (std::isnan(error)) return infinity;
    worst = std::max(worst, error);
    largest = std::max(largest, std::abs(expected[index]));
  }
  return largest > 0 ? worst / largest : worst;
}

double toleranceFor(ElementType type) { return isDoublePrecision(type) ? 1e-12 : 5e-6; }

bool hasRoomFor(double gibibytes) {
  const bool hasRoom = static_cast<double>(inventor_cuda::defaultContext()->freeMemory()) > (gibibytes + 0.5) * 0x1p30;
  if (!hasRoom) WARN("left out, since it needs " << gibibytes << " GiB of free memory");
  return hasRoom;
}

SoCudaContext* posingAs(const inventor_cuda::DeviceProperties& card) {
  return &inventor_cuda::OpenContext::nodeForDefault(inventor_cuda::openCudaContext(card, {}));
}

bool onGpu() { return SoCuda::getDefaultDevice().isCuda(); }

}  // namespace test
