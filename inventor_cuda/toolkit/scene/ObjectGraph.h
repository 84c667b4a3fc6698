#pragma once

#include <Inventor/fields/SoFieldContainer.h>

#include <map>
#include <string>
#include <vector>

/// A scene as a graph of nodes and engines, which Coin's actions do not follow into fields.
namespace inventor_cuda::toolkit {

struct NamedField {
  std::string name;
  SoField* field;
};
std::vector<NamedField> fieldsOf(const SoFieldContainer& object);
std::string nameOf(const SoField& field);

/// The class name without its prefix "So" or "SoCuda".
std::string shortNameOf(SoType type);
/// The DEF name, or else the class.
std::string labelOf(const SoFieldContainer& object);

struct Link {
  enum class Kind { CHILD, VALUE, CONNECTION };

  Kind kind;
  SoFieldContainer* from;
  SoFieldContainer* to;
  SoField* field = nullptr;  ///< A field of `from`. Null for a child.
  int index = 0;             ///< Among the children, or the values of the field.
};

/// In the order of the file.
std::vector<Link> linksFrom(SoFieldContainer& object);
/// The root and all that it leads to, once each, in the order of the file.
std::vector<SoFieldContainer*> objectsUnder(SoFieldContainer& root);
/// Whether `other` can be reached from `object`, or is `object` itself.
bool leadsTo(SoFieldContainer& object, const SoFieldContainer& other);

/// The objects that come from another file, as through an SoFile, each with that file's name.
std::map<const SoFieldContainer*, std::string> includedAmong(const std::vector<SoFieldContainer*>& objects);

/// Marks the kernels that are now under `root` as trusted, so that they may run.
void trustAllUnder(SoFieldContainer& root);

template <class Object>
std::vector<Object*> thoseOfType(const std::vector<SoFieldContainer*>& objects) {
  std::vector<Object*> found;
  for (SoFieldContainer* object : objects) {
    if (auto* typed = dynamic_cast<Object*>(object)) found.push_back(typed);
  }
  return found;
}

}  // namespace inventor_cuda::toolkit
