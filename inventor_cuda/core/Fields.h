#pragma once

#include <Inventor/fields/SoMFNode.h>
#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFInt32.h>
#include <Inventor/fields/SoSFVec3i32.h>
#include <inventor_cuda/ArrayView.h>
#include <inventor_cuda/Error.h>

#include <initializer_list>
#include <string>

/// What nodes need to define and read their fields.
namespace inventor_cuda {

/// Throw this from compute() to blame a field. The names of the node and the field are added to `cause`.
class INVENTOR_CUDA_API FieldError : public Error {
 public:
  FieldError(const SoField& field, const std::string& cause, ErrorCode code = ErrorCode::INVALID_VALUE)
      : Error(cause, code), field_(&field) {}

  const SoField& field() const { return *field_; }

 private:
  const SoField* field_;
};

/// To Coin this is an SoMFNode. A plain SoMFNode writes "USE name,", and then reads the comma as part of the name.
class INVENTOR_CUDA_API NodeListField : public SoMFNode {
 public:
  using SoMFNode::operator=;

 private:
  void write1Value(SoOutput* out, int index) const override;
};

/// Runs `action`, and blames `field` for any Error that does not already blame a field.
template <class Action>
auto blaming(const SoField& field, const Action& action) {
  try {
    return action();
  } catch (const FieldError&) {
    throw;
  } catch (const Error& error) {
    throw FieldError(field, error.what(), error.code());
  }
}

/// For a field that has an automatic value until it is set. Coin's ignore flag, `~` in a file, unsets it again.
inline bool isSet(const SoField& field) { return !field.isDefault() && !field.isIgnored(); }

/// Names the values 0, 1, 2 and so on.
INVENTOR_CUDA_API void defineEnum(SoSFEnum& field, std::initializer_list<const char*> names);

/// Names the values of SoCudaNode::Type.
INVENTOR_CUDA_API void defineTypeEnum(SoSFEnum& field);

/// These throw a FieldError if a value is out of range.
INVENTOR_CUDA_API int readComponents(const SoSFInt32& components);
INVENTOR_CUDA_API Layout readLayout(ElementType type, const SoSFVec3i32& dimensions, int components);

inline Dimensions toDimensions(const SbVec3i32& size) { return {size[0], size[1], size[2]}; }

}  // namespace inventor_cuda
