// A node, a shape and a file format, for `ivcuda --plugin libown_plugin.so` and inventor_cuda.load_plugin().
// To need no CUDA compiler, they compute on the host. Yours would launch kernels in the stream's handle().
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaCustomShape.h>
#include <inventor_cuda/SoCudaNode.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <stdexcept>
#include <vector>

using namespace inventor_cuda;

namespace {

void requireFloats(const SoField& field, const Layout& layout) {
  if (layout.type != ElementType::FLOAT || layout.components != 1)
    throw FieldError(field, "it must be FLOAT, with one component");
}

std::vector<float> downloaded(Stream stream, const ConstArrayView& array) {
  std::vector<float> values(array.layout.elementCount());
  stream.download(values.data(), array.data, array.layout.byteCount());
  return values;
}

struct MaximumAlongX final : dataflow::Operation {
  explicit MaximumAlongX(std::int64_t samples) : radius(samples) {}

  auto values() const { return std::tie(radius); }
  dataflow::Reach reach() const override { return dataflow::Reach::around({radius, 0, 0}); }
  bool onlyLaunches() const override { return false; }

  void run(const dataflow::Tile& tile) const override {
    const std::vector<float> in = downloaded(tile.stream, tile.input());
    std::vector<float> out(in.size());
    const std::int64_t width = tile.box.size[0];
    for (std::int64_t index = 0; index < std::ssize(in); ++index) {
      const std::int64_t x = index % width;
      out[index] = *std::max_element(in.data() + index - std::min(radius, x),
                                     in.data() + index + std::min(radius + 1, width - x));
    }
    tile.stream.upload(tile.output.data, out.data(), tile.output.layout.byteCount());
  }

  std::int64_t radius;
};

}  // namespace

class Smear : public SoCudaNode {
  SO_NODE_HEADER(Smear);

 public:
  static void initClass();
  Smear() {
    SO_NODE_CONSTRUCTOR(Smear);
    SO_CUDA_ADD_FIELD(input, (nullptr), "An array of floats");
    SO_CUDA_ADD_FIELD(radius, (1), "How far it reaches, in samples", .range = {{0, 50}});
  }

  SoSFNode input;
  SoSFInt32 radius;

 protected:
  ~Smear() override = default;

  void compute(Evaluation& run) const override {
    const Operand source = run.describe(input);
    requireFloats(input, source.layout());
    run.apply(MaximumAlongX(radius.getValue()), {source}, source.layout());
  }
};

class Stems : public SoCudaCustomShape {
  SO_NODE_HEADER(Stems);

 public:
  static void initClass();
  Stems() {
    SO_NODE_CONSTRUCTOR(Stems);
    SO_CUDA_ADD_FIELD(input, (nullptr), "The length of each line");
  }

  SoSFNode input;

 protected:
  ~Stems() override = default;

  Geometry build(Evaluation& run) const override {
    const ConstArrayView lengths = run.input(input);
    requireFloats(input, lengths.layout);
    const auto write = [lengths](Stream stream, float* positions) {
      std::vector<float> ends;
      for (int index = 0; const float length : downloaded(stream, lengths)) {
        const auto x = static_cast<float>(index++);
        ends.insert(ends.end(), {x, 0, 0, x, length, 0});
      }
      stream.upload(positions, ends.data(), ends.size() * sizeof(float));
    };
    return {.primitive = Geometry::LINES, .vertexCount = 2 * lengths.layout.sampleCount(), .positions = write};
  }
};

SO_CUDA_NODE_SOURCE(Smear, SoCudaNode)
SO_CUDA_NODE_SOURCE(Stems, SoCudaCustomShape)

namespace {

// A .cube file has its three sizes in 64 bits each, and then the floats.

FileFormat::Contents openCube(const std::filesystem::path& path) {
  const auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
  Layout layout;
  if (!file->read(reinterpret_cast<char*>(&layout.dimensions), sizeof(Dimensions)) ||
      std::filesystem::file_size(path) - sizeof(Dimensions) != layout.byteCount())
    throw std::runtime_error("its size is not what its header says");
  return {layout, [file, size = layout.dimensions](const Box& box, void* samples) {
            constexpr std::int64_t bytes = sizeof(float);
            auto* next = static_cast<char*>(samples);
            for (std::int64_t z = box.origin[2]; z < box.end(2); ++z) {
              for (std::int64_t y = box.origin[1]; y < box.end(1); ++y, next += box.size[0] * bytes) {
                file->seekg(std::int64_t{sizeof(Dimensions)} + ((z * size[1] + y) * size[0] + box.origin[0]) * bytes);
                if (!file->read(next, box.size[0] * bytes)) throw std::runtime_error("it ends too soon");
              }
            }
          }};
}

void writeCube(const Layout& layout, const std::function<void(const FileFormat::Put&)>& forEachRun,
               const FileFormat::Put& put) {
  if (layout.type != ElementType::FLOAT || layout.components != 1)
    throw std::runtime_error("a cube holds single floats");
  put(&layout.dimensions, sizeof(Dimensions));
  forEachRun(put);
}

}  // namespace

void initInventorCudaPlugin() {
  SoCuda::addClass<Smear>("The greatest value within a radius along x");
  SoCuda::addClass<Stems>("An upright line for each value");
  SoCuda::addFormat({"cube", {".cube"}, openCube, writeCube});
}
