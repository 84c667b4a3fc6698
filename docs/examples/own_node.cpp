#include <Inventor/SoInput.h>
#include <Inventor/fields/SoSFFloat.h>
#include <Inventor/nodes/SoSeparator.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaNode.h>

#include <algorithm>
#include <cstdio>
#include <string_view>

/// Multiplies FLOAT values by a factor, on the CPU.
class Amplify : public SoCudaNode {
  SO_NODE_HEADER(Amplify);

 public:
  static void initClass();
  Amplify() {
    SO_NODE_CONSTRUCTOR(Amplify);
    SO_CUDA_ADD_FIELD(input, (nullptr), "An array of floats");
    SO_CUDA_ADD_FIELD(factor, (1), "Multiplies each value");
  }

  SoSFNode input;
  SoSFFloat factor;

 protected:
  ~Amplify() override = default;

  void compute(Evaluation& run) const override {
    const inventor_cuda::ConstArrayView source = run.input(input);
    if (source.layout.type != inventor_cuda::ElementType::FLOAT)
      throw inventor_cuda::FieldError(input, "it must be FLOAT");
    if (!run.stream().isHost()) throw inventor_cuda::FieldError(context, "this node runs on the CPU only");
    const auto* values = static_cast<const float*>(source.data);
    std::transform(values, values + source.layout.elementCount(), static_cast<float*>(run.output(source.layout).data),
                   [gain = factor.getValue()](float value) { return gain * value; });
  }
};

SO_CUDA_NODE_SOURCE(Amplify, SoCudaNode)

int main() {
  SoCuda::init();
  Amplify::initClass();

  constexpr std::string_view text = R"(#Inventor V2.1 ascii
    Amplify {
      context SoCudaContext { device SoCudaDevice { type CPU } }
      input SoCudaBufferObject { values [ 1, 2, 3 ] }
    })";
  SoInput in;
  in.setBuffer(text.data(), text.size());
  SoSeparator* scene = SoDB::readAll(&in);
  if (!scene) return 1;
  scene->ref();

  auto* amplify = static_cast<Amplify*>(scene->getChild(0));
  for (const float factor : {1.0F, 10.0F}) {
    amplify->factor = factor;
    if (const auto figures = amplify->getStatistics()) std::printf("sum: %g\n", figures->sum);
  }
  scene->unref();
}
