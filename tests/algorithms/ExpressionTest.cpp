// The calculator's parser, its source for CUDA and the scanners of kernel source, none of which needs a GPU.
#include <fmt/format.h>

#include "algorithms/calculator/KernelSource.h"
#include "algorithms/source/Wrapping.h"
#include "interop/RuntimeCompiler.h"
#include "tests/support/Properties.h"
#include "tests/support/Repeated.h"

#ifdef INVENTOR_CUDA_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

using namespace test;
using namespace inventor_cuda;
using namespace inventor_cuda::algorithms::calculator;

namespace {

const InputForms forms{InputForm{}, InputForm{ElementType::COMPLEX_FLOAT}, InputForm{ElementType::UINT8, 3}};

std::string sourceOf(const Program& program, ElementType type = ElementType::FLOAT) {
  Calculation calculation{program, {}};
  for (int input = 0; input < 3; ++input) {
    const InputForm form = forms.at(input).value_or(InputForm{});
    calculation.inputs.at(input).layout = {form.type, {5, 4, 3}, form.components};
  }
  calculation.result.layout = {type, {5, 4, 3}, static_cast<int>(program.results.size())};
  return kernelSourceFor(calculation).text;
}

}  // namespace

TEST_CASE("a mistake in an expression gives its column and what was expected") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"a +", "column 4: expected a number, a name or \"(\", and found the end"},
      {"(a + 1", "column 7: expected an operator or \")\""},
      {"2a", "column 2: expected an operator or the end, and found \"a\""},
      {"a ? 1", "column 6: expected \":\""},
      {"a × 2", "column 3: expected an operator or the end, and found \"×\""},
      {"p = 1;\n  q + p", "line 2, column 3: the name \"q\" is unknown"},
      {"1 + sine(a)", "column 5: the function \"sine\" is unknown"},
      {"Arctan2(a, 1)", "is unknown; write atan2"},
      {"clip(a, 0, 1)", "is unknown; write clamp"},
      {"a - mean(a)", "SoCudaReduce"},
      {"a / max(a)", "SoCudaReduce"},
      {"q = 2 * a; q(1)", "column 12: only the inputs a, b, c and d have neighbours"},
      {"sin a", "column 5: expected \"(\" after the function sin"},
      {"atan2(a)", "atan2 takes 2 arguments, and has 1"},
      {"a = 1; a", "column 1: a is an input"},
      {"a.y", "column 3: the input a has only 1 component"},
      {"b < 1", "column 3: \"<\" takes no complex numbers"},
      {"a(1, 2, 3, 4)", "x, y and z at the most"},
      {"sample(2, x)", "column 8: expected one of the inputs"},
      {"1e999", "column 1: this number is malformed or out of range"},
      {"p = 1", "no result"},
      {"", "no result"},
      {repeated("(", 5000), "nested more than 100 deep"},
      {repeated("-", 5000), "nested more than 100 deep"},
      {repeated("a**", 5000), "nested more than 100 deep"},
      {repeated("a+", 10001), "too long"},
      {repeated("a+", 5000) + "a", "more than 2000 steps"},
  }));
  CAPTURE(text.substr(0, 40));
  CHECK_THROWS_WITH(parse({text}, forms), mentions(message));
}

TEST_CASE("a likely habit from another language gets a notice") {
  CHECK_THAT(parse({"a^2"}, forms).notices.at(0), mentions("**"));
  CHECK_THAT(parse({"100 < a < 200"}, forms).notices.at(0), mentions("&&"));
  CHECK_THAT(parse({"~(a > 1)"}, forms).notices.at(0), mentions("write !"));
  CHECK_THAT(parse({"a // 2"}, forms).notices.at(0), mentions("floor"));
  CHECK(parse({"(a^255) + (1 < a && a < 2) + ((1 < a) < 2) + ~a // fine"}, forms).notices.empty());
}

TEST_CASE("any run of words gives a program or an error") {
  Dice dice(1);
  int programs = 0;
  for (int attempt = 0; attempt < 20000; ++attempt) {
    std::string text;
    for (int words = dice.between(1, 7); words > 0; --words) {
      text +=
          dice.oneOf({"a",  "b", "c",  "d", "x", "1e308", "0x", "2i", "(",       ")",    ",",    ".",  "[0]", "+",
                      "**", "-", "<<", "?", ":", ";",     "p=", "p",  "sample(", "min(", "\xff", "\"", "//",  "\n"});
    }
    try {
      programs += parse({text}, forms).results.empty() ? 0 : 1;
    } catch (const Error& error) {
      REQUIRE(std::string(error.what()).size() > 20);
    }
  }
  CHECK(programs > 200);
}

TEST_CASE("no text of the user's reaches the source") {
  CHECK(sourceOf(parse({"asm = a * 2.0; // */ #include <x>\n asm"}, forms)) == sourceOf(parse({"a*2"}, forms)));
}

TEST_CASE("very long kernel source is scanned whole") {
  namespace source = algorithms::source;
  const std::string part = GENERATE("__global__\n", "__launch_bounds__(", "A(1) /* a neighbour */;\n");
  const source::Signature signature{.inputs = {{"A"}}};
  CHECK_NOTHROW(source::wrapBody(signature, source::outlineOf(repeated(part, 50'000))));
  CHECK(source::outlineOf("\n__global__ void f() {}\n\n__global__ void g() {}").functions.at(1).line == 4);
}

TEST_CASE("NVRTC's target is a cubin wherever one runs") {
  const std::array supported{75, 80, 86, 90};
  CHECK(chooseArchitecture(supported, 86) == "sm_86");
  CHECK(chooseArchitecture(supported, 89) == "sm_86");
  CHECK(chooseArchitecture(supported, 120) == "compute_90");
  CHECK_THROWS_AS(chooseArchitecture(supported, 61), Error);
}

TEST_CASE("a Tegra's cubin goes to that Tegra alone, which takes no other") {
  const std::array supported{80, 86, 87, 90, 100, 101, 120};
  CHECK(chooseArchitecture(supported, 87) == "sm_87");
  CHECK(chooseArchitecture(supported, 103) == "sm_100");
  CHECK(chooseArchitecture(std::array{90, 100}, 101) == "compute_100");
}

#ifdef INVENTOR_CUDA_HAS_CUDA
TEST_CASE("NVRTC needs no headers, and reports a typo once, at its line") {
  const DeviceProperties device{.computeMajor = 8, .computeMinor = 6};
  const std::string start = "extern \"C\" __global__ void write(uint8_t* bytes) {\n  bytes[0] = M_PI;\n";
  CHECK(compileFor(device, start + "}", "mine").starts_with("\177ELF"));
  CHECK_THROWS_WITH(compileFor(device, start + "  bytes[1] = typo;\n}", "mine"),
                    mentions("mine(3): error") && mentions("1 error detected"));
}

TEST_CASE("compiled code is known by the versions of NVRTC and the driver, and by the GPU") {
  const std::string identity = compilerIdentity({.computeMajor = 8, .computeMinor = 6});
  int driver = -1;
  cudaDriverGetVersion(&driver);
  CHECK_THAT(identity, mentions(fmt::format("NVRTC {}.", CUDART_VERSION / 1000)) &&
                           mentions(fmt::format("driver {},", driver)) && mentions("capability 8.6"));
}

TEST_CASE("every operation compiles for CUDA, in both precisions") {
  std::string text = "c.y + real(b(1, t)) + sample(a, fx, ny, z) + -a + !a + ~a";
  for (const Operation& operation : operations) {
    if (!operation.name.empty())
      text += " + " + std::string(operation.name) + "(a" + repeated(", u", operation.arguments - 1) + ')';
  }
  for (const char* symbol : {"-", "*", "/", "<", "<=", ">", ">=", "==", "!=", "&&", "||", "&", "|", "^", "<<", ">>"})
    text += std::string(" + (a ") + symbol + " v)";
  const std::string source = sourceOf(parse({text}, forms), GENERATE(ElementType::FLOAT, ElementType::DOUBLE));
  CHECK(compileFor({.computeMajor = 9}, source, "calculator").starts_with("\177ELF"));
}
#endif
