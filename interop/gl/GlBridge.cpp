#include "interop/gl/GlBridge.h"

#include "interop/gl/Gl.h"

#include <algorithm>
#include <vector>

#include "interop/Error.h"
#include "interop/Tally.h"

namespace inventor_cuda {
namespace {

/// Keeps one object's failure from stopping the others.
template <class Step>
void attempt(GlWrite& write, const Step& step) {
  if (write.failure) return;
  try {
    step();
  } catch (...) {
    write.failure = std::current_exception();
  }
}

}  // namespace

void GlBridge::handOver(std::span<GlWrite> writes) {
  std::vector<GlWrite*> pending;
  for (GlWrite& write : writes) {
    if (write.object->usedBytes() > 0) pending.push_back(&write);
  }
  for (auto first = pending.begin(); first != pending.end();) {
    Context& context = *(*first)->context;
    const auto last = std::partition(first, pending.end(), [&](GlWrite* write) { return write->context == &context; });
    const Batch batch(first, last);
    if (!tryInPlace(context, batch)) writeThroughHost(context, batch);
    for (GlWrite* write : batch) write->object->written();
    tally(&Counters::handOvers);
    first = last;
  }
}

void GlBridge::mapAhead(SharedObject& object, Context& context) {
  if (!object.registration_ || object.mappedAhead_) return;
  try {
    context.glSharing()->map(std::array{object.registration_.get()});
    object.mappedAhead_ = context.shared_from_this();
  } catch (const Error&) {
    // The hand-over will try again, and knows what to do if that fails too.
    object.unregister();
  }
}

bool GlBridge::tryInPlace(Context& context, Batch batch) {
  const DeviceProperties& device = context.device();
  if (!context.glSharing() || devicesThatCannotShare_.contains(device.cudaIndex)) return false;
  try {
    writeInPlace(context, batch);
    return true;
  } catch (const Error& error) {
    if (meansCannotShare(error)) {
      devicesThatCannotShare_.insert(device.cudaIndex);
      notice_(whyNotShared(device.name, error));
    }
    return false;
  }
}

void GlBridge::writeInPlace(Context& context, Batch batch) {
  GlSharing& sharing = *context.glSharing();
  std::vector<GlRegistration*> registrations;
  std::vector<GlRegistration*> unmapped;
  for (GlWrite* write : batch) {
    SharedObject& object = *write->object;
    if (!object.registration_ || object.registeredDevice_ != context.device().cudaIndex) {
      object.unregister();
      object.staging_.release();
      object.pinned_.release();
      object.registration_ = sharing.share(object.kind_, object.name_);
      object.registeredDevice_ = context.device().cudaIndex;
    }
    registrations.push_back(object.registration_.get());
    if (!object.mappedAhead_) unmapped.push_back(registrations.back());
  }

  if (!unmapped.empty()) sharing.map(unmapped);
  for (GlWrite* write : batch) write->object->mappedAhead_.reset();
  try {
    for (GlWrite* write : batch) {
      const Destination destination = write->object->registration_->destination();
      attempt(*write, [&] { write->write(context.stream(), destination); });
    }
  } catch (...) {
    sharing.unmap(registrations);
    throw;
  }
  sharing.unmap(registrations);
}

void GlBridge::writeThroughHost(Context& context, Batch batch) {
  for (GlWrite* write : batch) {
    attempt(*write, [&] {
      SharedObject& object = *write->object;
      const std::size_t bytes = object.usedBytes();
      object.unregister();
      void* const staging = object.staging_.reserve(context, object.heldBytes());
      void* const host = context.isHost() ? staging : object.pinned_.reserve(context, object.heldBytes());
      if (write->isRead) object.download(host);
      if (write->isRead && host != staging) context.stream().upload(staging, host, bytes);
      write->write(context.stream(), {.memory = staging});
      if (host != staging) context.stream().download(host, staging, bytes);
      object.upload(host);
      tally(&Counters::bytesToDevice, static_cast<std::int64_t>(bytes));
    });
  }
  tally(&Counters::stagedHandOvers);
}

}  // namespace inventor_cuda
