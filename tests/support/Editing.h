#pragma once

#include <inventor_cuda/toolkit/rendering/Renderer.h>

#include "Options.h"
#include "Toolkit.h"
#include "editing/Editor.h"
#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"
#include "tests/support/Messages.h"
#include "tests/support/TempFolder.h"

namespace test {

template <class Value>
Value valueOf(const std::optional<Value>& given) {
  if (!given) throw std::runtime_error("there is no value");
  return *given;
}

/// The editor with a scene in a folder of its own, and no window. Objects are found by their names.
class Editing {
 public:
  /// The header line is left out.
  explicit Editing(const std::string& text) : editor_(optionsFor(write(text))) {}

  viewer::Editor* operator->() { return &editor_; }
  const TempFolder& folder() const { return folder_; }
  /// Over the scene's file, whose path it returns.
  std::string write(const std::string& text) const {
    return folder_.write("scene.iv", "#Inventor V2.1 ascii\n" + text);
  }

  viewer::OutlineRow row(const std::string& name);
  viewer::ObjectId id(const std::string& name) { return row(name).id; }
  /// Each row's name or else its class, after a dot for each level of depth, and in brackets if it is hidden.
  std::string outline();

  /// These select the object.
  viewer::Snapshot select(const std::string& name);
  viewer::FieldView field(const std::string& name, const std::string& field);
  double meanOf(const std::string& name);

  void set(const std::string& name, const std::string& field, const std::string& value, int gesture = 0);
  /// The text of the notice, which must tell of a failure.
  std::string failureOf(const std::function<void(viewer::Editor&)>& command);
  /// Waits until the editor has seen a file change.
  void followFiles();
  /// On black, at 96 by 64.
  Picture draw();

 private:
  static viewer::Options optionsFor(const std::string& path) {
    return {{.size = {96, 64}, .background = {0, 0, 0}}, viewer::Options::Command::VIEW, path};
  }

  TempFolder folder_;
  viewer::HeadlessContext context_;
  viewer::Editor editor_;
};

}  // namespace test
