#include "interop/ElementType.h"

#include <array>

namespace inventor_cuda {
namespace {

struct Traits {
  const char* name;
  std::size_t size;
};

constexpr std::array<Traits, elementTypeCount> traits{{
    {"UINT8", 1},
    {"INT8", 1},
    {"UINT16", 2},
    {"INT16", 2},
    {"UINT32", 4},
    {"INT32", 4},
    {"FLOAT", 4},
    {"DOUBLE", 8},
    {"COMPLEX_FLOAT", 8},
    {"COMPLEX_DOUBLE", 16},
}};

}  // namespace

std::size_t sizeOf(ElementType type) { return traits.at(static_cast<std::size_t>(type)).size; }

const char* nameOf(ElementType type) { return traits.at(static_cast<std::size_t>(type)).name; }

}  // namespace inventor_cuda
