#include "inventor_cuda/python/LazyArray.h"

namespace inventor_cuda::python {
namespace {

struct ReadLazily final : dataflow::Operation {
  ReadLazily(std::shared_ptr<Lease> array, dataflow::Key key) : source(std::move(array)), identity(key) {}

  auto values() const { return std::tie(identity); }
  dataflow::Reach reach() const override { return dataflow::Reach::none(); }
  /// The Python library returns each box in memory of its own.
  std::size_t workBytes(const Layout& output) const override { return output.byteCount(); }
  bool onlyLaunches() const override { return false; }
  void run(const dataflow::Tile& tile) const override {
    const std::size_t bytes = tile.output.layout.byteCount();
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would first be filled with zeros.
    const auto staging = std::make_unique_for_overwrite<std::byte[]>(tile.stream.isHost() ? 0 : bytes);
    void* const host = tile.stream.isHost() ? tile.output.data : staging.get();
    const auto listOf = [](const Dimensions& all) { return toPython(std::vector(all.begin(), all.end())); };
    inPython([&] {
      owned(PyObject_CallMethod(source->source(), "read", "OOn", listOf(tile.box.origin).get(),
                                listOf(tile.box.size).get(), reinterpret_cast<Py_ssize_t>(host)));
    });
    if (!tile.stream.isHost()) tile.stream.upload(tile.output.data, host, bytes);
  }

  std::shared_ptr<Lease> source;
  dataflow::Key identity;
};

}  // namespace
}  // namespace inventor_cuda::python

SO_CUDA_NODE_SOURCE(SoCudaLazyArray, SoCudaNode)

SoCudaLazyArray::SoCudaLazyArray() { SO_NODE_CONSTRUCTOR(SoCudaLazyArray); }

void SoCudaLazyArray::show(PyObject* source, const inventor_cuda::Layout& layout) {
  lease = source_ = std::make_shared<inventor_cuda::python::Lease>(source);
  layout_ = layout;
}

void SoCudaLazyArray::compute(Evaluation& run) const {
  if (!source_) throw inventor_cuda::Error("it has no array; from_array() makes one that has");
  run.apply(inventor_cuda::python::ReadLazily(source_, identity_), {}, layout_);
}
