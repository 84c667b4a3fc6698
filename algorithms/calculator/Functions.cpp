#include "algorithms/calculator/Functions.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "interop/Text.h"

namespace inventor_cuda::algorithms::calculator {
namespace {

using enum Code;
using Arguments = std::span<const Value>;

/// Spells complex arithmetic out in real steps. An argument may be real.
class ComplexMath {
 public:
  explicit ComplexMath(Builder& builder) : builder_(&builder) {}

  int op(Code code, int p, int q = -1, int r = -1) const { return builder_->apply(code, p, q, r); }
  int number(double value) const { return builder_->constant(value); }
  int im(Value z) const { return z.isComplex() ? z.im : number(0); }
  int truth(Value z) const { return z.isComplex() ? op(OR, z.re, z.im) : z.re; }
  int magnitude(Value z) const { return z.isComplex() ? op(HYPOT, z.re, z.im) : op(ABS, z.re); }
  int angle(Value z) const { return op(ATAN2, im(z), z.re); }

  Value each(Code code, Value z, int other = -1) const {
    return {op(code, z.re, other), z.isComplex() ? op(code, z.im, other) : -1};
  }
  Value pairwise(Code code, Value z, Value w) const { return {op(code, z.re, w.re), op(code, im(z), im(w))}; }
  Value polar(int length, int turn) const {
    return {op(MULTIPLY, length, op(COS, turn)), op(MULTIPLY, length, op(SIN, turn))};
  }
  Value conjugate(Value z) const { return {z.re, z.isComplex() ? op(NEGATE, z.im) : -1}; }

  Value multiply(Value z, Value w) const {
    if (!w.isComplex()) return each(MULTIPLY, z, w.re);
    if (!z.isComplex()) return each(MULTIPLY, w, z.re);
    return {op(SUBTRACT, op(MULTIPLY, z.re, w.re), op(MULTIPLY, z.im, w.im)),
            op(ADD, op(MULTIPLY, z.re, w.im), op(MULTIPLY, z.im, w.re))};
  }

  /// Normalizes the divisor first, since its squared magnitude could overflow.
  Value divide(Value z, Value w) const {
    if (!w.isComplex()) return each(DIVIDE, z, w.re);
    return each(DIVIDE, multiply(z, each(DIVIDE, conjugate(w), magnitude(w))), magnitude(w));
  }

  Value select(int condition, Value z, Value w) const {
    return {op(SELECT, condition, z.re, w.re),
            z.isComplex() || w.isComplex() ? op(SELECT, condition, im(z), im(w)) : -1};
  }

  Value exp(Value z) const { return polar(op(EXP, z.re), im(z)); }
  Value log(Value z) const { return {op(LOG, magnitude(z)), angle(z)}; }
  Value sqrt(Value z) const { return polar(op(SQRT, magnitude(z)), op(MULTIPLY, angle(z), number(0.5))); }
  Value sin(Value z) const {
    return {op(MULTIPLY, op(SIN, z.re), op(COSH, z.im)), op(MULTIPLY, op(COS, z.re), op(SINH, z.im))};
  }
  Value cos(Value z) const {
    return {op(MULTIPLY, op(COS, z.re), op(COSH, z.im)), op(NEGATE, op(MULTIPLY, op(SIN, z.re), op(SINH, z.im)))};
  }
  /// Far from the real axis the tangent is constant, and the sine and cosine would overflow.
  Value tan(Value z) const {
    const Value near{z.re, op(CLAMP, z.im, number(-40), number(40))};
    return divide(sin(near), cos(near));
  }
  Value timesI(Value z) const { return {op(NEGATE, z.im), z.re}; }
  Value overI(Value z) const { return {z.im, op(NEGATE, z.re)}; }

  /// Small whole powers are products, which are quicker and exact.
  Value power(Value z, Value w) const {
    const double exponent = w.isComplex() ? 0 : builder_->constantIn(w.re).value_or(0);
    if (exponent == 1) return z;
    if (exponent == 2 || exponent == 3 || exponent == 4) return multiply(power(z, {number(exponent - 1)}), z);
    if (w.isComplex()) return select(truth(z), exp(multiply(log(z), w)), {op(NOT, truth(w))});
    return z.isComplex() ? polar(op(POW, magnitude(z), w.re), op(MULTIPLY, angle(z), w.re))
                         : Value{op(POW, z.re, w.re)};
  }

  std::optional<Value> unary(Code code, Value z) const {
    switch (code) {
      case NEGATE: return each(NEGATE, z);
      case NOT: return Value{op(NOT, truth(z))};
      case ABS: return Value{magnitude(z)};
      case SIGN: return select(truth(z), each(DIVIDE, z, magnitude(z)), z);
      case IS_NAN:
      case IS_INF: return Value{truth(each(code, z))};
      case IS_FINITE: return Value{op(AND, op(code, z.re), op(code, z.im))};
      case SQRT: return sqrt(z);
      case EXP: return exp(z);
      case LOG: return log(z);
      case LOG10: return each(MULTIPLY, log(z), number(std::numbers::log10e));
      case SIN: return sin(z);
      case COS: return cos(z);
      case TAN: return tan(z);
      case SINH: return overI(sin(timesI(z)));
      case COSH: return cos(timesI(z));
      case TANH: return overI(tan(timesI(z)));
      default: return std::nullopt;
    }
  }

  std::optional<Value> binary(Code code, Value z, Value w) const {
    switch (code) {
      case ADD:
      case SUBTRACT: return pairwise(code, z, w);
      case MULTIPLY: return multiply(z, w);
      case DIVIDE: return divide(z, w);
      case EQUAL: return Value{op(NOT, truth(pairwise(NOT_EQUAL, z, w)))};
      case NOT_EQUAL: return Value{truth(pairwise(NOT_EQUAL, z, w))};
      case AND:
      case OR: return Value{op(code, truth(z), truth(w))};
      default: return std::nullopt;
    }
  }

 private:
  Builder* builder_;
};

/// A function that is made of several operations.
struct Composite {
  std::string_view name;
  int arguments;
  bool takesComplex;
  Value (*make)(const ComplexMath&, Arguments);
};

Value smoothStep(const ComplexMath& m, Arguments a) {
  const int way = m.op(DIVIDE, m.op(SUBTRACT, a[2].re, a[0].re), m.op(SUBTRACT, a[1].re, a[0].re));
  const int t = m.op(CLAMP, way, m.number(0), m.number(1));
  return {m.op(MULTIPLY, m.op(MULTIPLY, t, t), m.op(SUBTRACT, m.number(3), m.op(ADD, t, t)))};
}

constexpr std::array composites{
    Composite{"real", 1, true, [](const ComplexMath& /*m*/, Arguments a) { return Value{a[0].re}; }},
    Composite{"imag", 1, true, [](const ComplexMath& m, Arguments a) { return Value{m.im(a[0])}; }},
    Composite{"arg", 1, true, [](const ComplexMath& m, Arguments a) { return Value{m.angle(a[0])}; }},
    Composite{"conj", 1, true, [](const ComplexMath& m, Arguments a) { return m.conjugate(a[0]); }},
    Composite{"complex", 2, false, [](const ComplexMath& /*m*/, Arguments a) { return Value{a[0].re, a[1].re}; }},
    Composite{"polar", 2, false, [](const ComplexMath& m, Arguments a) { return m.polar(a[0].re, a[1].re); }},
    Composite{"fmin", 2, false,
              [](const ComplexMath& m, Arguments a) {
                return m.select(m.op(OR, m.op(LESS, a[1].re, a[0].re), m.op(IS_NAN, a[0].re)), a[1], a[0]);
              }},
    Composite{"fmax", 2, false,
              [](const ComplexMath& m, Arguments a) {
                return m.select(m.op(OR, m.op(LESS, a[0].re, a[1].re), m.op(IS_NAN, a[0].re)), a[1], a[0]);
              }},
    Composite{"smoothstep", 3, false, smoothStep},
};

const Operation* findOperation(std::string_view name) {
  return std::ranges::find(operations, name == "fabs" ? "abs" : name == "lerp" ? "mix" : name, &Operation::name);
}

}  // namespace

std::optional<Value> applyTo(Builder& builder, Code code, Arguments a) {
  const ComplexMath math(builder);
  if (code == POW) return math.power(a[0], a[1]);
  if (code == SELECT) return math.select(math.truth(a[0]), a[1], a[2]);
  if (std::ranges::none_of(a, &Value::isComplex))
    return Value{builder.apply(code, a[0].re, a.size() > 1 ? a[1].re : -1, a.size() > 2 ? a[2].re : -1)};
  if (a.size() == 1) return math.unary(code, a[0]);
  if (a.size() == 2) return math.binary(code, a[0], a[1]);
  if (code != MIX || a[2].isComplex()) return std::nullopt;
  return Value{math.op(MIX, a[0].re, a[1].re, a[2].re), math.op(MIX, math.im(a[0]), math.im(a[1]), a[2].re)};
}

int argumentCountOf(std::string_view function) {
  if (const Operation* operation = findOperation(function); operation != operations.end()) return operation->arguments;
  const auto* composite = std::ranges::find(composites, function, &Composite::name);
  return composite == composites.end() ? 0 : composite->arguments;
}

std::optional<Value> call(Builder& builder, std::string_view function, Arguments arguments) {
  if (const Operation* operation = findOperation(function); operation != operations.end())
    return applyTo(builder, static_cast<Code>(operation - operations.begin()), arguments);
  const Composite& composite = *std::ranges::find(composites, function, &Composite::name);
  if (!composite.takesComplex && std::ranges::any_of(arguments, &Value::isComplex)) return std::nullopt;
  return composite.make(ComplexMath(builder), arguments);
}

std::string hintForFunction(std::string_view name) {
  constexpr std::array<std::string_view, 4> reductions{"mean", "sum", "std", "stddev"};
  if (std::ranges::count(reductions, name) > 0) return std::string(reductionHint);

  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> synonyms{{{"clip", "clamp"},
                                                                                   {"angle", "arg"},
                                                                                   {"ln", "log"},
                                                                                   {"power", "pow"},
                                                                                   {"minimum", "min"},
                                                                                   {"maximum", "max"},
                                                                                   {"length", "hypot"},
                                                                                   {"if", "where"}}};
  std::string ours = lowerCase(name);
  if (ours.starts_with("arc")) ours.replace(0, 3, "a");
  for (const auto& [theirs, known] : synonyms) {
    if (ours == theirs) ours = known;
  }
  return argumentCountOf(ours) > 0 ? "; write " + ours : "";
}

}  // namespace inventor_cuda::algorithms::calculator
