#pragma once

#include <Inventor/SoDB.h>
#include <Inventor/SoOutput.h>
#include <Inventor/actions/SoWriteAction.h>
#include <Inventor/nodes/SoSubNode.h>
#include <inventor_cuda/Export.h>
#include <inventor_cuda/FieldInfo.h>

/// Replaces SO_NODE_SOURCE, and also defines an initClass() that may be called at any time and more than once.
#define SO_CUDA_NODE_SOURCE(Class, Parent) \
  SO_NODE_SOURCE(Class)                    \
  SO_CUDA_INIT_CLASS_SOURCE(Class, Parent, SO_NODE_INIT_CLASS)

#define SO_CUDA_NODE_ABSTRACT_SOURCE(Class, Parent) \
  SO_NODE_ABSTRACT_SOURCE(Class)                    \
  SO_CUDA_INIT_CLASS_SOURCE(Class, Parent, SO_NODE_INIT_ABSTRACT_CLASS)

#define SO_CUDA_INIT_CLASS_SOURCE(Class, Parent, REGISTER)     \
  void Class::initClass() {                                    \
    if (!getClassTypeId().isBad()) return;                     \
    SoDB::init();                                              \
    if (Parent::getClassTypeId().isBad()) Parent::initClass(); \
    REGISTER(Class, Parent, #Parent);                          \
  }

namespace inventor_cuda {

/// Reads an object's fields, with or without a `fields` line. Coin's own reader corrupts the class if that
/// line names a field that the class lacks, as a file from a later release would.
INVENTOR_CUDA_API bool readFields(SoInput& in, SoFieldContainer& object);

/// Writes an object's fields without its empty node fields, whose NULL Coin cannot read back.
INVENTOR_CUDA_API void writeFields(SoOutput& out, SoFieldContainer& object);

/// Makes a class that derives from the Coin node class `Base` use readFields() and writeFields().
template <class Base>
class INVENTOR_CUDA_API SceneFileIo : public Base {
 public:
  void write(SoWriteAction* action) override {
    SoOutput* out = action->getOutput();
    if (out->getStage() != SoOutput::WRITE) return Base::write(action);
    if (this->writeHeader(out, FALSE, FALSE)) return;
    writeFields(*out, *this);
    this->writeFooter(out);
  }

 protected:
  SbBool readInstance(SoInput* in, unsigned short /*flags*/) override { return readFields(*in, *this); }
};

}  // namespace inventor_cuda
