#include <Inventor/engines/SoEngine.h>
#include <Inventor/fields/SoMFNode.h>
#include <Inventor/lists/SoTypeList.h>
#include <Inventor/nodes/SoGroup.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaKernel.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/scene/Edit.h>
#include <inventor_cuda/toolkit/scene/FieldEdits.h>
#include <inventor_cuda/toolkit/scene/ObjectGraph.h>

#include <algorithm>

#include "inventor_cuda/python/Binding.h"
#include "inventor_cuda/python/Lease.h"

namespace inventor_cuda::python {
namespace {

/// Empty unless it is a node or an engine that can be made.
std::string className(Text name) {
  const SoType type = SoType::fromName(name.c_str());
  const bool isObject =
      !type.isBad() && (type.isDerivedFrom(SoNode::getClassTypeId()) || type.isDerivedFrom(SoEngine::getClassTypeId()));
  return isObject && type.canCreateInstance() ? type.getName().getString() : "";
}

std::vector<std::tuple<std::string, std::string>> classes() {
  std::vector<std::tuple<std::string, std::string>> all;
  for (const SoCuda::ClassInfo& info : SoCuda::getClasses()) {
    if (info.type.canCreateInstance()) all.emplace_back(info.type.getName().getString(), info.summary);
  }
  return all;
}

std::vector<std::string> allClassNames() {
  SoTypeList types;
  for (const SoType base : {SoNode::getClassTypeId(), SoEngine::getClassTypeId()})
    SoType::getAllDerivedFrom(base, types);
  std::vector<std::string> names;
  for (int index = 0; index < types.getLength(); ++index) {
    if (types[index].canCreateInstance()) names.emplace_back(types[index].getName().getString());
  }
  return names;
}

Handle create(Text name) {
  if (className(name).empty()) throw WrongType("there is no class of nodes or engines called " + name);
  return static_cast<Handle>(SoType::fromName(name.c_str()).createInstance());
}

std::string classOf(Handle object) { return object->getTypeId().getName().getString(); }

std::int64_t addressOf(Handle object) { return reinterpret_cast<std::intptr_t>(object); }

std::string defName(Handle object) { return object->getName().getString(); }

void rename(Handle object, Text name) {
  requireName(name);
  object->setName(name.c_str());
}

Handle named(Text name) {
  return static_cast<Handle>(SoBase::getNamedBase(name.c_str(), SoFieldContainer::getClassTypeId()));
}

std::vector<Handle> everythingUnder(Handle root) { return objectsUnder(*root); }

bool isNode(Handle object) { return object->isOfType(SoNode::getClassTypeId()); }

/// The number changes when the node changes, or anything that the node holds or is connected from.
std::int64_t revision(Handle object) {
  return static_cast<std::int64_t>(as<SoNode>(*object, "is an engine, and cannot be drawn").getNodeId());
}

void touch(Handle object) { object->touch(); }

std::vector<std::tuple<std::string, std::string>> fields(Handle object) {
  std::vector<std::tuple<std::string, std::string>> all;
  for (const NamedField& named : fieldsOf(*object))
    all.emplace_back(named.name, named.field->getTypeId().getName().getString());
  return all;
}

std::string fieldHelp(Handle object, Text name) { return helpOf(fieldNamed(*object, name)); }

std::vector<std::string> choices(Handle object, Text name) { return choiceListOf(fieldNamed(*object, name)); }

std::vector<std::string> getTexts(Handle object, Text name) {
  SoField& field = fieldNamed(*object, name);
  SoEngineOutput* output = nullptr;
  if (auto* engine =
          field.getConnectedEngine(output) ? dynamic_cast<ErrorSource*>(output->getFieldContainer()) : nullptr)
    requireSuccess(*engine);
  const auto* many = dynamic_cast<const SoMField*>(&field);
  std::vector<std::string> texts(many ? many->getNum() : 1);
  for (int item = 0; item < std::ssize(texts); ++item) texts[item] = textOf(field, item);
  return texts;
}

SoField& writableField(Handle object, Text name) {
  if (leaseOf(*object) && (name == "values" || name == "words"))
    throw UsageError("this node shows an array of yours: change that, and call touch()");
  return fieldNamed(*object, name);
}

void setText(Handle object, Text name, Text text) {
  writableField(object, name);
  Edit edit;
  try {
    changeField(edit, *object, {name, text});
  } catch (const std::runtime_error& error) {
    edit.toggle();
    throw UsageError(error.what());
  }
}

bool isSet(Handle object, Text name) { return inventor_cuda::isSet(fieldNamed(*object, name)); }

void reset(Handle object, Text name) {
  writableField(object, name);
  Edit edit;
  changeField(edit, *object, {name, "", {}, FieldEdit::Action::RESET});
}

void setStrings(Handle object, Text name, const std::vector<std::string>& texts) {
  auto& field = dynamic_cast<SoMField&>(fieldNamed(*object, name));
  field.disconnect();
  field.setNum(static_cast<int>(texts.size()));
  for (int item = 0; item < std::ssize(texts); ++item) setItem(field, item, texts[item]);
}

SoNode* asPartOf(Handle whole, Handle part) {
  auto* node = &as<SoNode>(*part, "is an engine, and no node: use connect()");
  requireNoCycle(*whole, *part);
  return node;
}

std::vector<Handle> getNodes(Handle object, Text name) {
  SoField& field = fieldNamed(*object, name);
  if (const auto* one = dynamic_cast<SoSFNode*>(&field))
    return one->getValue() ? std::vector<Handle>{one->getValue()} : std::vector<Handle>();
  const auto& many = dynamic_cast<SoMFNode&>(field);
  std::vector<Handle> nodes;
  for (int index = 0; index < many.getNum(); ++index) {
    if (many[index]) nodes.push_back(many[index]);
  }
  return nodes;
}

void setNodes(Handle object, Text name, const std::vector<Handle>& parts) {
  SoField& field = fieldNamed(*object, name);
  if (auto* one = dynamic_cast<SoSFNode*>(&field))
    return Edit().setNode(*one, parts.empty() ? nullptr : asPartOf(object, parts.front()));
  std::vector<const SoNode*> nodes(parts.size());
  std::ranges::transform(parts, nodes.begin(), [&](Handle part) { return asPartOf(object, part); });
  auto& many = dynamic_cast<SoMFNode&>(field);
  many.setNum(0);
  many.setValues(0, static_cast<int>(nodes.size()), nodes.data());
}

void connect(Handle object, Text name, Handle source, Text output) {
  SoField& field = writableField(object, name);
  const auto* engine = dynamic_cast<const SoEngine*>(source);
  SoEngineOutput* const fromEngine = engine ? engine->getOutput(output.c_str()) : nullptr;
  SoField* const fromField = source->getField(output.c_str());
  if (!fromEngine && !fromField) throw UsageError(labelOf(*source) + " has no output or field \"" + output + '"');
  if (!(fromEngine ? field.connectFrom(fromEngine) : field.connectFrom(fromField)))
    throw WrongType("Coin cannot convert " + labelOf(*source) + '.' + output + " for " + name);
}

SoGroup& asGroup(Handle object) {
  return as<SoGroup>(*object, "is no group; an input goes by its keyword, as in input=");
}

std::vector<Handle> children(Handle object) {
  const auto* group = dynamic_cast<const SoGroup*>(object);
  if (!group) return {};
  std::vector<Handle> all(group->getNumChildren());
  for (int index = 0; index < std::ssize(all); ++index) all[index] = group->getChild(index);
  return all;
}

void insertChild(Handle group, std::int64_t index, Handle child) {
  const std::int64_t count = asGroup(group).getNumChildren();
  asGroup(group).insertChild(asPartOf(group, child),
                             static_cast<int>(std::clamp<std::int64_t>(index < 0 ? index + count : index, 0, count)));
}

void removeChild(Handle group, Handle child) {
  const int index = asGroup(group).findChild(dynamic_cast<SoNode*>(child));
  if (index < 0) throw UsageError(labelOf(*child) + " is no child of " + labelOf(*group));
  asGroup(group).removeChild(index);
}

void declare(Handle object, Text name, Text type) {
  auto* kernel = dynamic_cast<SoCudaKernel*>(object);
  if (!kernel) throw WrongType("only an SoCudaKernel takes further fields");
  if (!kernel->declareField(name.c_str(), SoType::fromName(type.c_str()))) throw ReportedFailure();
}

bool isTrusted(Handle root) {
  return std::ranges::all_of(thoseOfType<SoCudaKernel>(objectsUnder(*root)), &SoCudaKernel::isTrusted);
}

void trust(Handle root) { trustAllUnder(*root); }

}  // namespace

Functions nodeFunctions() {
  return {bound<className>("class_name"),
          bound<classes>("classes"),
          bound<create>("create"),
          bound<classOf>("class_of"),
          bound<addressOf>("address_of"),
          bound<defName>("def_name"),
          bound<rename>("rename"),
          bound<named>("named"),
          bound<allClassNames>("all_class_names"),
          bound<isNode>("is_node"),
          bound<revision>("revision"),
          bound<isSet>("is_set"),
          bound<reset>("reset"),
          bound<everythingUnder>("objects_under"),
          bound<touch>("touch"),
          bound<fields>("fields"),
          bound<choices>("choices"),
          bound<fieldHelp>("help"),
          bound<getTexts>("get_texts"),
          bound<setText>("set_text"),
          bound<setStrings>("set_strings"),
          bound<getNodes>("get_nodes"),
          bound<setNodes>("set_nodes"),
          bound<connect>("connect"),
          bound<children>("children"),
          bound<insertChild>("insert_child"),
          bound<removeChild>("remove_child"),
          bound<declare>("declare"),
          bound<isTrusted>("is_trusted"),
          bound<trust>("trust")};
}

}  // namespace inventor_cuda::python
