// What a kernel's source can say.
#include <Inventor/fields/SoSFFloat.h>

#include "tests/support/CommaLocale.h"
#include "tests/support/DataFiles.h"
#include "tests/support/Messages.h"
#include "tests/support/Trust.h"

using namespace test;

namespace {

std::string kernelOf(const std::string& source, const std::string& fields) {
  return "DEF kernel SoCudaKernel { " + fields + " source \"" + source + "\" }";
}

Values resultOf(const std::string& source, const std::string& fields) {
  const Trust trust;
  return valuesOf(TestScene(kernelOf(source, fields)).get("kernel"));
}

std::string mistakeIn(const std::string& source, const std::string& fields) {
  const Trust trust;
  return failureOf(TestScene(kernelOf(source, fields)).get("kernel"));
}

const std::string row = "fields [ SFNode A ]  A SoCudaBufferObject { values [ 1, 2, 4 ] } ";

}  // namespace

TEST_CASE("a body knows its place, in an array of any shape") {
  const std::string size = GENERATE("5 3 2", "300 1 1", "1 300000 1", "1 1 70000");
  const Values found = resultOf(
      "out = index == (z * ny + y) * nx + x && count == nx * ny * nz ? x + 2 * y + 3 * z : -1;", "dimensions " + size);
  CHECK((
      found ==
      valuesOf(
          TestScene("DEF a SoCudaCalculator { expression \"x + 2 * y + 3 * z\"  dimensions " + size + " }").get("a"))));
}

TEST_CASE("neighbours, indices and interpolation find the boundary as the calculator does") {
  const std::string boundary = GENERATE("REFLECT", "NEAREST", "WRAP", "ZERO");
  const Trust trust;
  const TestScene scene(
      "DEF a SoCudaNoise { dimensions 7 5 3 } DEF b SoCudaNoise { dimensions 7 1 3  seed 1 }" +
      kernelOf("out = {A * B, A(-9, 1) - A(0, 0, 2), A.at(y, x), A.sample(x * 1.3f - 2, y + 0.25f, z - 0.5f) + "
               "B.sample(0.5f)};",
               "fields [ SFNode A, SFNode B ]  A USE a  B USE b  components 4  boundary " + boundary) +
      R"-(DEF expected SoCudaCalculator { a USE a  b USE b  expression [ "a * b", "a(-9, 1) - a(0, 0, 2)", "sample(a, y, x)",
          "sample(a, x * 1.3 - 2, y + 0.25, z - 0.5) + sample(b, 0.5, 0)" ]  boundary )-" +
      boundary + " }");
  CHECK(relativeError(valuesOf(scene.get("kernel")), valuesOf(scene.get("expected"))) < 1e-5);
}

TEST_CASE("every type of array passes through a body unchanged") {
  const Trust trust;
  for (const ElementType type : allTypes()) {
    const Layout layout{type, {9, 2, 1}, isComplex(type) ? 1 : 1 + static_cast<int>(type) % 4};
    CAPTURE(nameOf(type));
    const TestScene scene(kernelOf("out = A;", "fields [ SFNode A ]  type " + std::string(nameOf(type))));
    scene.set("kernel.A", bufferOf(layout, randomValues(layout)).get());
    CHECK(layoutOf(scene.get("kernel")) == layout);
    CHECK(valuesOf(scene.get("kernel")) == randomValues(layout));
  }
}

TEST_CASE("small integers are rounded and saturate") {
  CHECK(resultOf("const float given[] = {-3, 2.6f, 300, NAN}; out = given[x];", "type UINT8  dimensions 4 1 1") ==
        Values{0, 3, 255, 0});
}

TEST_CASE("every type of parameter arrives, whatever the locale") {
  const CommaLocale locale;
  CHECK(
      resultOf(
          "const double all[] = {F, D, T, double(I), double(U), double(B), P.y, Q.z, R.w, C.y, double(N.z), Unset, "
          "0.5, uint8_t(M_PI) + 0.0};"
          "out = all[x];",
          R"(fields [ SFFloat F, SFDouble D, SFTime T, SFInt32 I, SFUInt32 U, SFBool B, SFVec2f P, SFVec3f Q, SFVec4f R,
                             SFColor C, SFVec3i32 N, SFFloat Unset ]
                    F 1.5  D 0.1  T 3  I -4  U 4000000000  B TRUE  P 0 7  Q 0 0 8  R 0 0 0 9  C 0 0.25 0  N 0 0 -11
                    type DOUBLE  dimensions 14 1 1)") ==
      Values{1.5, 0.1, 3, -4, 4e9, 1, 7, 8, 9, 0.25, -11, 0, 0.5, 3});
}

TEST_CASE("vectors, complex numbers and the small functions work on inputs too") {
  const Values found = resultOf(R"(
      float3 v = cross(V, make_float3(0, 0, 1));
      v *= 2;
      const cfloat c = exp(cfloat(0, M_PI / 2)) * cfloat(1, 2) / cfloat(0, 2) + A.at(0);
      const float all[] = {v.x, v.y, length(V), normalize(V).y, mix(V, -V, 0.25f).x, c.re, conj(c).im, abs(cfloat(3, 4)),
                           min(A, 3), max(0, 1.5f), max(NAN, 2.0f), clamp(A, 0, 3.5f), fract(-0.25f), smoothstep(2, 6, A), sqrtf(A)};
      out = all[x];)",
                                "fields [ SFNode A, SFNode V ]  A SoCudaBufferObject { values [ 1, 4 ] }  V "
                                "SoCudaMemset { dimensions 1 1 1  value [ 3, 4, 0 ] }"
                                "dimensions 15 1 1");
  CHECK(relativeError(found, {8, -6, 5, 0.8, 1.5, 1.5, -1, 5, 3, 1.5, 2, 3.5, 0.75, 0.5, 2}) < 1e-6);
}

TEST_CASE("an input's bare name is a plain value") {
  CHECK(resultOf("out = A > 1 ? A : 0;", "fields [ SFNode A ]  A SoCudaBufferObject { values [ 0.5, 1.5 ] }") ==
        Values{0, 1.5});
  CHECK(resultOf("auto twice = x ? V : make_float2(0, 1); twice *= 2; out = clamp(abs(twice), 1, 5);",
                 "fields [ SFNode V ]  V SoCudaMemset { dimensions 2 1 1  value [ -2, 3 ] }") == Values{1, 2, 4, 5});
  CHECK(resultOf("auto rise = [](auto f) { return f(1) - f(); }; out = rise(A.array()); // A(", row) ==
        Values{1, 2, 0});
}

TEST_CASE("a real seed is not rounded") {
  const Values drawn =
      resultOf("out = {uniform(3, 0), uniform(3, 0.0f), uniform(3, 0.9f)};", "dimensions 1 1 1  components 3");
  CHECK(drawn[0] == drawn[1]);
  CHECK(drawn[0] != drawn[2]);
}

TEST_CASE("random numbers have their moments, and seeds are independent") {
  const Values values = resultOf("const float g = gaussian(x, 1); out = {uniform(x), g, g * g, g * gaussian(x, 2)};",
                                 "dimensions 100000 1 1  components 4");
  std::array<double, 4> means{};
  for (std::size_t index = 0; index < values.size(); ++index) means[index % 4] += values[index].real() / 1e5;
  CHECK(relativeError({means.begin(), means.end()}, {0.5, 0, 1, 0}) < 0.015);
}

TEST_CASE("an engine drives a parameter, which compiles and allocates nothing") {
  const Trust trust;
  const TestScene scene(kernelOf(
      "out = 2 * Gain;",
      "fields [ SFFloat Gain ]  dimensions 1 1 1  Gain = DEF engine Calculator { a 3  expression \"oa = a\" } . oa"));
  CHECK(valuesOf(scene.get("kernel")) == Values{6});
  scene.set("engine.a", "4");
  const Counters before = SoCuda::getCounters();
  CHECK(valuesOf(scene.get("kernel")) == Values{8});
  CHECK(SoCuda::getCounters().compilations == before.compilations);
  CHECK(SoCuda::getCounters().allocations == before.allocations);
}

TEST_CASE("declared fields belong to one instance, and survive copying and saving") {
  const Trust trust;
  const TestScene scene(
      kernelOf("out = A * Gain + Unset;",
               "fields [ SFNode A, SFFloat Gain, SFFloat Unset ]  Gain 3  A SoCudaBufferObject { values 2 }"));
  const Ref<SoCudaKernel> other(new SoCudaKernel);
  CHECK(other->getField("Gain") == nullptr);
  const Ref<SoCudaNode> copy(static_cast<SoCudaNode*>(scene.get("kernel").copy()));
  CHECK(valuesOf(TestScene(scene.written(GENERATE(false, true))).get("kernel")) == Values{6});
  scene.set("kernel.Gain", "5");
  CHECK(valuesOf(*copy) == Values{6});

  other->copyFieldValues(&scene.get<SoCudaKernel>("kernel"));
  CHECK(valuesOf(*other) == Values{10});
  other->source = "out = NAN;";
  static_cast<SoSFFloat*>(other->declareField("NAN", SoSFFloat::getClassTypeId()))->setValue(7);
  CHECK(valuesOf(*other) == Values{7});
  Messages messages;
  CHECK(other->declareField("Bad; name", SoSFFloat::getClassTypeId()) == nullptr);
  CHECK_THAT(messages.takeOne(), mentions("must be a capital letter, and then letters"));
}

TEST_CASE("a field that cannot be declared is a read error that says why") {
  const auto [fields, cause] = GENERATE(table<std::string, std::string>({
      {"fields [ SFFloat rate ]  rate 1", "starts with a capital letter"},
      {"Rate 1", "is first declared"},
      {"fields [ MFString Names ]", "the type of Names must be one of SFNode SFFloat"},
      {"fields [ SFFloat A, SFNode A ]", "A is an SFFloat already"},
  }));
  Messages messages;
  CHECK_THROWS(TestScene(kernelOf("", fields)));
  CHECK_THAT(messages.takeAll().at(0), mentions(cause));
}

TEST_CASE("a mistake names the field and the cause") {
  const auto [source, fields, cause] = GENERATE_COPY(table<std::string, std::string, std::string>({
      {"out = 1;\n\n  out += nothing;\nout += more;", row, "source: line 3: "},
      {"if (x) {\nout = 1;\n", row, "source: line 1: this { is not closed"},
      {"\nout = A(0.5f);", row, "an index is an integer"},
      {"out = make_float2(1, 2);", row, "out, which is one float;"},
      {"auto f = [](auto A) { return A(1); };", row, "A is an input already"},
      {"\nout = A.sample(1, 2, 3, 4);", row, "source: line 2: "},
      {"", row, "source: it is empty"},
      {"#include <math.h>\n#include <vector>", row, "source: line 2: no header can be included"},
      {"out = 1;", "", "dimensions: with no input"},
      {"out = 1;", "fields [ SFNode A ]", "A: the field is empty"},
      {"out = 1;", "fields [ SFNode A ]  A SoCudaBufferObject { }  dimensions 1 1 1", "A: the array is empty"},
      {"out = 1; // __global__ void f() { }", row + "entry \"f\"",
       "entry: the source has no __global__ function \"f\""},
      {"__global__ void f() { } __global__ void g();\n__global__ void h() { }", row,
       "entry: it must name one of the __global__ functions: f, h"},
      {"\n__global__ void f(float* result) { }", row,
       "line 2: nothing is named \"result\"; a parameter is one of A, A_count"},
      {"out = A[x + 1];", row + "checked TRUE",
       "A[3] is out of bounds: there are 3. It was reached by the sample at 2 0 0"},
  }));
  CHECK_THAT(mistakeIn(source, fields), mentions("SoCudaKernel \"kernel\"") && mentions(cause));
}

TEST_CASE("a __global__ function has its launch shape, shared memory and atomics") {
  const std::string source = R"(
    #include <cuda_runtime.h>
    __device__ float twice(float value) { return 2 * value; }
    __global__ void other(int unknown) { }
    extern \"C\" __global__ void __launch_bounds__(64)
    total(float Scale, float* out, const float2* __restrict__ A, /* all, (of them) */ int A_count) {
      extern __shared__ float parts[];
      parts[threadIdx.x] = 0;
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < A_count; i += gridDim.x * blockDim.x) parts[threadIdx.x] += A[i].y;
      __syncthreads();
      if (threadIdx.x == 0) for (int i = 0; i < 64; ++i) atomicAdd(out + 1, twice(parts[i]) * Scale);
    })";
  const std::string fields =
      "fields [ SFNode A, SFFloat Scale ]  A SoCudaMemset { dimensions 50 20 1  value [ 0, 3 ] }  Scale 10  entry "
      "\"total\""
      " dimensions 2 1 1  components 1  grid 3 1 1  block 64 1 1  sharedMemory 256  checked " +
      std::string(GENERATE("FALSE", "TRUE"));
  if (onGpu()) {
    CHECK(resultOf(source, fields) == Values{0, 60000});
  } else {
    CHECK_THAT(mistakeIn(source, fields), mentions("a __global__ function needs a GPU"));
  }
}

TEST_CASE("a __global__ function's mistakes are named", "[gpu]") {
  const auto [source, fields, cause] = GENERATE_COPY(table<std::string, std::string, std::string>({
      {"__global__ void f(float* out) { if (threadIdx.x == 1) out[7] = 1; }", "checked TRUE",
       "out[7] is out of bounds: there are 3. It was reached by the thread at 1 0 0"},
      {"__global__ void f(const float* A,\n float* out) { *out = *(A - 1); }", "checked TRUE",
       "A[-1] is out of bounds"},
      {"\n__global__ void f(const double* A) { }", "", "source: line 2: "},
      {"__global__ void f(float* out) {\n\n out[0] = typo; }", "", "source: line 3: identifier \"typo\" is undefined"},
      {"__global__ void f() { }", "block 0 1 1", "block: its x must be from 1 to 1024"},
      {"__global__ void f() { }", "block 64 64 1", "a block has 4096 threads"},
  }));
  CHECK_THAT(mistakeIn(source, row + fields), mentions(cause));
}
