#include <Inventor/VRMLnodes/SoVRMLInline.h>
#include <Inventor/engines/SoEngineOutput.h>
#include <Inventor/fields/SoMFNode.h>
#include <Inventor/fields/SoSFNode.h>
#include <Inventor/lists/SoFieldList.h>
#include <Inventor/misc/SoChildList.h>
#include <Inventor/nodes/SoFile.h>
#include <Inventor/nodes/SoGroup.h>
#include <Inventor/nodes/SoWWWInline.h>
#include <inventor_cuda/SoCudaKernel.h>
#include <inventor_cuda/toolkit/scene/ObjectGraph.h>

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace inventor_cuda::toolkit {
namespace {

std::string fileIncludedBy(const SoFieldContainer& object) {
  if (const auto* file = dynamic_cast<const SoFile*>(&object)) return file->name.getValue().getString();
  if (const auto* file = dynamic_cast<const SoWWWInline*>(&object)) return file->name.getValue().getString();
  const auto* file = dynamic_cast<const SoVRMLInline*>(&object);
  return file && file->url.getNum() > 0 ? file->url[0].getString() : "";
}

}  // namespace

std::vector<NamedField> fieldsOf(const SoFieldContainer& object) {
  std::vector<NamedField> named;
  SoFieldList fields;
  for (int index = 0, count = object.getFields(fields); index < count; ++index)
    named.push_back({nameOf(*fields[index]), fields[index]});
  return named;
}

std::string nameOf(const SoField& field) {
  SbName name;
  field.getContainer()->getFieldName(&field, name);
  return name.getString();
}

std::string shortNameOf(SoType type) {
  const std::string name = type.getName().getString();
  return name.substr(name.starts_with("SoCuda") ? 6 : name.starts_with("So") ? 2 : 0);
}

std::string labelOf(const SoFieldContainer& object) {
  return !object.getName() ? shortNameOf(object.getTypeId()) : object.getName().getString();
}

std::vector<Link> linksFrom(SoFieldContainer& object) {
  using enum Link::Kind;
  std::vector<Link> links;
  // VRML nodes and node kits have their children in fields too.
  const bool isGroup = dynamic_cast<SoGroup*>(&object) != nullptr;
  SoFieldList fields;
  for (int index = 0, count = object.getFields(fields); index < count; ++index) {
    SoField* const field = fields[index];
    SoField* master = nullptr;
    SoEngineOutput* output = nullptr;
    if (field->getConnectedField(master)) links.push_back({CONNECTION, &object, master->getContainer(), field});
    if (field->getConnectedEngine(output)) links.push_back({CONNECTION, &object, output->getFieldContainer(), field});
    if (const auto* one = dynamic_cast<SoSFNode*>(field)) links.push_back({VALUE, &object, one->getValue(), field});
    const auto* many = isGroup ? nullptr : dynamic_cast<SoMFNode*>(field);
    for (int item = 0; many && item < many->getNum(); ++item)
      links.push_back({VALUE, &object, (*many)[item], field, item});
  }
  const auto* node = dynamic_cast<const SoNode*>(&object);
  const SoChildList* children = node ? node->getChildren() : nullptr;
  std::unordered_set<const SoFieldContainer*> linked;
  if (children && !isGroup) {
    for (const Link& link : links) linked.insert(link.to);
  }
  for (int index = 0; children && index < children->getLength(); ++index) {
    if (isGroup || linked.insert((*children)[index]).second)
      links.push_back({CHILD, &object, (*children)[index], nullptr, index});
  }
  std::erase_if(links, [](const Link& link) { return !link.to; });
  return links;
}

std::vector<SoFieldContainer*> objectsUnder(SoFieldContainer& root) {
  std::vector<SoFieldContainer*> found;
  std::unordered_set<SoFieldContainer*> seen;
  for (std::vector<SoFieldContainer*> open{&root}; !open.empty();) {
    SoFieldContainer* const object = open.back();
    open.pop_back();
    if (!seen.insert(object).second) continue;
    found.push_back(object);
    const std::vector<Link> links = linksFrom(*object);
    for (const Link& link : links | std::views::reverse) open.push_back(link.to);
  }
  return found;
}

bool leadsTo(SoFieldContainer& object, const SoFieldContainer& other) {
  return std::ranges::count(objectsUnder(object), &other) > 0;
}

std::map<const SoFieldContainer*, std::string> includedAmong(const std::vector<SoFieldContainer*>& objects) {
  std::map<const SoFieldContainer*, std::string> files;
  for (SoFieldContainer* object : objects) {
    const std::string file = fileIncludedBy(*object);
    for (const Link& link : file.empty() ? std::vector<Link>() : linksFrom(*object)) {
      if (link.kind != Link::Kind::CHILD) continue;
      for (const SoFieldContainer* part : objectsUnder(*link.to)) files[part] = file;
    }
  }
  return files;
}

void trustAllUnder(SoFieldContainer& root) {
  for (SoCudaKernel* kernel : thoseOfType<SoCudaKernel>(objectsUnder(root))) kernel->setTrusted(true);
}

}  // namespace inventor_cuda::toolkit
