#include "tests/support/Editing.h"

#include <algorithm>

#include "tests/support/Catch.h"
#include "tests/support/Screen.h"

namespace test {

using namespace viewer;

OutlineRow Editing::row(const std::string& name) {
  const Snapshot snapshot = editor_.snapshot();
  const auto found = std::ranges::find_if(
      *snapshot.outline, [&](const OutlineRow& row) { return (row.name.empty() ? row.type : row.name) == name; });
  if (found == snapshot.outline->end()) throw std::runtime_error("the outline has no " + name + ": " + outline());
  return *found;
}

std::string Editing::outline() {
  std::string text;
  const Snapshot snapshot = editor_.snapshot();
  for (const OutlineRow& row : *snapshot.outline) {
    const bool isHidden = row.isShown == false;
    text.append(text.empty() ? "" : " ").append(row.depth, '.').append(isHidden ? "(" : "");
    text.append(row.name.empty() ? row.type : row.name).append(isHidden ? ")" : "");
  }
  return text;
}

Snapshot Editing::select(const std::string& name) {
  editor_.select(id(name));
  // The study of an array that has only just been studied would be put off.
  for (const bool isStudying : {false, true}) {
    editor_.setStudying(isStudying);
    editor_.study();
  }
  return editor_.snapshot();
}

FieldView Editing::field(const std::string& name, const std::string& field) {
  const viewer::Inspection inspection = valueOf(select(name).selection);
  for (const FieldView& view : inspection.fields) {
    if (view.name == field) return view;
  }
  throw std::runtime_error(name + " shows no field " + field);
}

double Editing::meanOf(const std::string& name) { return valueOf(select(name).array).statistics.mean; }

void Editing::set(const std::string& name, const std::string& field, const std::string& value, int gesture) {
  editor_.change(id(name), {{field, value}}, Gesture{static_cast<std::uint64_t>(gesture)});
}

std::string Editing::failureOf(const std::function<void(Editor&)>& command) {
  Messages messages;
  const int before = editor_.snapshot().notice.serial;
  editor_.perform(command);
  messages.takeAll();
  const Notice notice = editor_.snapshot().notice;
  CHECK(notice.serial > before);
  CHECK(notice.kind == Notice::Kind::FAILURE);
  return notice.text;
}

void Editing::followFiles() {
  REQUIRE(eventually([&] { return editor_.followFiles(); }));
}

Picture Editing::draw() {
  const Framebuffer target(editor_.size(), 4);
  editor_.tick();
  editor_.draw();
  return {editor_.size()[0], editor_.size()[1], target.readRgb()};
}

}  // namespace test
