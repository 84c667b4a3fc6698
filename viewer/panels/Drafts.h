#pragma once

#include <imgui.h>

#include <map>

#include "panels/Channel.h"

namespace viewer {

/// Keeps the values that the user has edited until the editor has caught up. Otherwise a slider would jump back.
template <class Value>
class Drafts {
 public:
  /// The value to show for the widget whose id has been pushed.
  Value take(const Channel& channel, const Value& known) {
    std::erase_if(drafts_, [&](const auto& entry) {
      return channel.isDone(entry.second.ticket) && entry.second.heldInFrame < ImGui::GetFrameCount() - 1;
    });
    const auto found = drafts_.find(ImGui::GetID("draft"));
    return found == drafts_.end() ? known : found->second.value;
  }

  void hold(const Value& value) { draftOf(value).heldInFrame = ImGui::GetFrameCount(); }
  void keepUntil(Channel::Ticket ticket, const Value& value) { draftOf(value).ticket = ticket; }

 private:
  struct Draft {
    Value value;
    Channel::Ticket ticket = 0;
    int heldInFrame = -1;
  };

  Draft& draftOf(const Value& value) {
    Draft& draft = drafts_[ImGui::GetID("draft")];
    draft.value = value;
    return draft;
  }

  std::map<ImGuiID, Draft> drafts_;
};

}  // namespace viewer
