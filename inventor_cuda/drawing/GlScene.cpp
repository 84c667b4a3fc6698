#include "inventor_cuda/drawing/GlScene.h"

#include "interop/gl/Gl.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoGLCacheContextElement.h>
#include <Inventor/misc/SoContextHandler.h>
#include <Inventor/nodes/SoNode.h>

#include <utility>

#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/drawing/Screen.h"

namespace inventor_cuda {
namespace {

using Scenes = std::map<std::uint32_t, std::unique_ptr<GlScene>>;

Scenes& scenes() {
  // Never destroyed: many programs end without telling Coin, and then no GL call may be made.
  static auto* const all = new Scenes;
  return *all;
}

void onContextDestruction(std::uint32_t context, void* /*closure*/) { scenes().erase(context); }

void destroyCopy(void* copy, std::uint32_t /*context*/) { delete static_cast<GlCopy*>(copy); }

void addToTimes(GlWrite& write, RunTimes& times) {
  write.write = [&times, untimed = std::move(write.write)](Stream stream, Destination destination) {
    times.addToRun(stream.context(), [&] { untimed(stream, destination); });
  };
}

}  // namespace

GlScene::GlScene() : bridge_([](const std::string& message) { postNotice("InventorCuda", message); }) {}

GlScene::~GlScene() {
  for (auto& [drawable, entry] : entries_) drop(entry);
}

GlScene& GlScene::of(SoGLRenderAction& action) {
  if (const auto known = scenes().find(action.getCacheContext()); known != scenes().end()) return *known->second;
  requireUsableGl();
  // Coin calls the newest callback first, so the callbacks of our SoGLImages have run before ours deletes the images.
  [[maybe_unused]] static const bool isWatching =
      (SoContextHandler::addContextDestructionCallback(onContextDestruction, nullptr), true);
  return *scenes().emplace(action.getCacheContext(), std::unique_ptr<GlScene>(new GlScene)).first->second;
}

void GlScene::forget(Drawable& drawable) {
  for (const auto& [context, scene] : scenes()) {
    auto removed = scene->entries_.extract(&drawable);
    if (!removed || !removed.mapped().copy) continue;
    removed.mapped().copy->releaseCoinObjects();
    SoGLCacheContextElement::scheduleDeleteCallback(context, destroyCopy, removed.mapped().copy.release());
  }
}

void GlScene::drop(Entry& entry) {
  if (entry.copy) entry.copy->releaseCoinObjects();
  entry.copy.reset();
  entry.isShown = false;
}

GlCopy* GlScene::currentCopy(Drawable& drawable) {
  Entry& entry = entries_[&drawable];
  entry.isShown = true;
  if (entry.version != drawable.memo().version()) {
    // Without this test, each shape of a new scene would check all the shapes before it again.
    const bool mayOthersBeStale = std::exchange(nodeIdAtUpdate_, SoNode::getNextNodeId()) != SoNode::getNextNodeId();
    update(mayOthersBeStale ? shown() : std::vector{&drawable});
  }
  entry.isShown = true;
  return entry.copy.get();
}

void GlScene::fill(std::span<GlWrite> writes) {
  bridge_.handOver(writes);
  for (const GlWrite& write : writes) {
    if (write.failure) std::rethrow_exception(write.failure);
  }
}

std::shared_ptr<Screen> GlScene::screenFor(Context& context) {
  std::erase_if(screens_, [](const auto& item) { return item.second.expired(); });
  std::shared_ptr<Screen> screen = screens_[&context].lock();
  if (!screen) screens_[&context] = screen = std::make_shared<Screen>(*this, context);
  return screen;
}

std::vector<Drawable*> GlScene::shown() const {
  std::vector<Drawable*> drawables;
  for (const auto& [drawable, entry] : entries_) {
    if (entry.isShown) drawables.push_back(drawable);
  }
  return drawables;
}

void GlScene::update(const std::vector<Drawable*>& drawables) {
  // Some drawables may have been switched off since they were drawn, and then their failures should not be reported.
  const DeferredReports deferred;
  std::vector<GlWrite> writes;
  std::vector<Drawable*> writers;
  for (Drawable* const drawable : drawables) {
    // The evaluation of an earlier drawable may have deleted this one.
    const auto found = entries_.find(drawable);
    if (found == entries_.end()) continue;
    Entry& entry = found->second;
    Memo& memo = drawable->memo();
    const bool isPlanned = memo.use([&] {
      if (entry.version == memo.version()) return;
      if (!entry.copy) entry.copy = drawable->makeGlCopy();
      entry.copy->plan(writes);
      entry.version = memo.version();
      entry.isShown = false;
    });
    if (isPlanned) {
      writers.resize(writes.size(), drawable);
    } else {
      writes.resize(writers.size());
      drop(entry);
    }
  }

  for (std::size_t index = 0; RunTimes::isOn() && index < writes.size(); ++index)
    addToTimes(writes[index], writers[index]->memo().times());
  bridge_.handOver(writes);
  for (std::size_t index = 0; index < writes.size(); ++index) {
    if (!writes[index].failure) continue;
    writers[index]->memo().use([&] { std::rethrow_exception(writes[index].failure); });
    drop(entries_[writers[index]]);
  }
  for (Drawable* writer : writers) {
    if (!writer->memo().failure()) writer->memo().confirmUses();
  }
}

}  // namespace inventor_cuda
