#include <Inventor/SoOutput.h>
#include <Inventor/nodes/SoNode.h>
#include <fmt/format.h>
#include <inventor_cuda/Fields.h>

#include <numeric>
#include <vector>

namespace inventor_cuda {
namespace {

void setNames(SoSFEnum& field, const std::vector<SbName>& names) {
  std::vector<int> values(names.size());
  std::iota(values.begin(), values.end(), 0);
  field.setEnums(static_cast<int>(names.size()), values.data(), names.data());
}

}  // namespace

void defineEnum(SoSFEnum& field, std::initializer_list<const char*> names) {
  setNames(field, {names.begin(), names.end()});
}

void defineTypeEnum(SoSFEnum& field) {
  std::vector<SbName> names(elementTypeCount);
  for (int type = 0; type < elementTypeCount; ++type) names[type] = nameOf(static_cast<ElementType>(type));
  setNames(field, names);
}

int readComponents(const SoSFInt32& components) {
  const int count = components.getValue();
  if (count < 1 || count > maxComponents) {
    throw FieldError(components, fmt::format("a sample has 1 to {} components, not {}", maxComponents, count));
  }
  return count;
}

Layout readLayout(ElementType type, const SoSFVec3i32& dimensions, int components) {
  const Layout layout{type, toDimensions(dimensions.getValue()), components};
  blaming(dimensions, [&] { return layout.byteCount(); });
  return layout;
}

void NodeListField::write1Value(SoOutput* out, int index) const {
  SoNode* const node = (*this)[index];
  node ? node->writeInstance(out) : out->write("NULL");
  if (!out->isBinary()) out->write(' ');
}

}  // namespace inventor_cuda
