#include <inventor_cuda/SoCudaFft.h>

#include "algorithms/fft/Fft.h"
#include "inventor_cuda/compute/FilterFields.h"

using namespace inventor_cuda;

namespace {

struct Fft final : dataflow::Operation {
  Fft(const algorithms::FftOptions& chosen, const Dimensions& whole) : options(chosen), size(whole) {}

  auto values() const { return std::tie(options.axes, options.inverse, options.centered); }
  dataflow::Reach reach() const override { return linesAlong(options.axes, size); }
  std::size_t workBytes(const Layout& output) const override { return 2 * output.byteCount(); }
  void run(const dataflow::Tile& tile) const override {
    algorithms::fft(tile.stream, tile.input(), tile.output, options, tile.state<algorithms::FftWorkspace>());
  }

  algorithms::FftOptions options;
  Dimensions size;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaFft, SoCudaNode)

SoCudaFft::SoCudaFft() {
  SO_NODE_CONSTRUCTOR(SoCudaFft);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The array to transform");
  SO_CUDA_ADD_FIELD(direction, (FORWARD), "To the spectrum, or back from it");
  SO_CUDA_ADD_FIELD(centered, (FALSE),
                    "Puts frequency zero in the middle, as fftshift does; a centred inverse undoes that");
  SO_CUDA_ADD_FIELD(axes, (1, 1, 1), "1 for each of x, y and z that is transformed", .range = {{0, 1}});
  defineEnum(direction, {"FORWARD", "INVERSE"});
}

void SoCudaFft::compute(Evaluation& run) const {
  const algorithms::FftOptions options{readAxes(axes), direction.getValue() == INVERSE, centered.getValue() != FALSE};
  const Operand source = run.describe(input);
  Layout layout = source.layout().asFloating().as(complexTypeFor(source.layout().type));
  layout.description.isSpectrum = direction.getValue() == FORWARD;
  run.apply(Fft(options, layout.dimensions), {source}, layout);
  stageByAxes(Memo::of(*this).applied(), options.axes, [&](const algorithms::FftAxes& some) {
    return std::make_shared<Fft>(algorithms::FftOptions{some, options.inverse, options.centered}, layout.dimensions);
  });
}
