#include "tests/support/TestScene.h"

#include <Inventor/SoDB.h>
#include <Inventor/SoOutput.h>
#include <Inventor/actions/SoGetBoundingBoxAction.h>
#include <Inventor/actions/SoWriteAction.h>
#include <inventor_cuda/toolkit/scene/FieldEdits.h>

#include <cstdlib>
#include <stdexcept>

#include "Toolkit.h"

namespace test {

TestScene::TestScene(const std::string& text)
    : text_(text.starts_with("#Inventor") ? text : "#Inventor V2.1 ascii\n" + text) {
  in_.setBuffer(text_.data(), text_.size());
  root_ = Ref<SoSeparator>(SoDB::readAll(&in_));
  if (!root_) throw std::runtime_error("the scene cannot be read");
}

SoBase& TestScene::find(const std::string& name) const {
  SoBase* object = in_.findReference(name.c_str());
  if (!object) throw std::runtime_error("nothing is named " + name);
  return *object;
}

SoField& TestScene::field(const std::string& target) const {
  const std::size_t dot = target.find('.');
  SoField* found = get<SoFieldContainer>(target.substr(0, dot)).getField(target.substr(dot + 1).c_str());
  if (!found) throw std::runtime_error("there is no field " + target);
  return *found;
}

void TestScene::set(const std::string& target, const std::string& value) const {
  viewer::setFromText(field(target), value);
}

void TestScene::set(const std::string& target, SoNode* node) const { dynamic_cast<SoSFNode&>(field(target)) = node; }

std::string TestScene::written(bool binary) const {
  SoOutput out;
  out.setBinary(binary);
  out.setBuffer(std::malloc(1), 1, [](void* memory, std::size_t size) { return std::realloc(memory, size); });
  SoWriteAction(&out).apply(root_.get());
  void* memory = nullptr;
  std::size_t size = 0;
  out.getBuffer(memory, size);
  std::string text(static_cast<const char*>(memory), size);
  std::free(memory);
  return text;
}

SbBox3f TestScene::bounds() const {
  SoGetBoundingBoxAction action{SbViewportRegion()};
  action.apply(root_.get());
  return action.getBoundingBox();
}

}  // namespace test
