// Recursive descent that builds instructions as it goes. No text of the user's reaches them.
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numbers>
#include <set>
#include <utility>

#include "algorithms/calculator/Functions.h"
#include "algorithms/calculator/Tokens.h"

namespace inventor_cuda::algorithms::calculator {
namespace {

using enum Code;

constexpr std::size_t mostCharacters = 20'000;
constexpr int deepestNesting = 100;
constexpr std::size_t none = std::string_view::npos;

/// The precedence of <, <=, > and >=.
constexpr int orderPrecedence = 7;

struct Operator {
  std::string_view symbol;
  int precedence;
  Code code;
};

constexpr std::array<Operator, 18> binaryOperators{{
    {"||", 1, OR},
    {"&&", 2, AND},
    {"|", 3, BIT_OR},
    {"^", 4, BIT_XOR},
    {"&", 5, BIT_AND},
    {"==", 6, EQUAL},
    {"!=", 6, NOT_EQUAL},
    {"<", 7, LESS},
    {"<=", 7, LESS_EQUAL},
    {">", 7, GREATER},
    {">=", 7, GREATER_EQUAL},
    {"<<", 8, SHIFT_LEFT},
    {">>", 8, SHIFT_RIGHT},
    {"+", 9, ADD},
    {"-", 9, SUBTRACT},
    {"*", 10, MULTIPLY},
    {"/", 10, DIVIDE},
    {"%", 10, FMOD},
}};

/// The place of a one-letter name among `letters`, or -1.
int letterIn(std::string_view letters, std::string_view name) {
  return name.size() == 1 && letters.find(name) != none ? static_cast<int>(letters.find(name)) : -1;
}

/// Parses all the expressions once. An input that is named without a component stands for the given `component`.
class Parser {
 public:
  Parser(Builder& builder, const InputForms& inputs, const std::vector<std::string>& columns, int component)
      : builder_(&builder), inputs_(&inputs), columns_(&columns), component_(component) {}

  /// Statements between semicolons. The last may be a result, and the others name values for all that follows.
  std::optional<Value> read(std::string_view text, const std::string& label) {
    tokens_ = Tokens(text, label);
    while (tokens_.startsAssignment()) {
      const Token name = tokens_.take();
      if (inputNamed(name.text) >= 0)
        tokens_.fail(name, fmt::format("{} is an input; give the value another name", name.text));
      tokens_.take();
      const Value value = conditional();
      temporaries_[name.text] = value;
      if (tokens_.peek().kind != Token::END) tokens_.expect(";", "an operator");
    }
    if (tokens_.peek().kind == Token::END) return std::nullopt;
    const Value result = conditional();
    if (tokens_.skippedNumberAsComment())
      notices_.emplace("// starts a comment; for a whole quotient write floor(p / q)");
    const bool hasEnded = tokens_.accept(";");
    if (tokens_.peek().kind != Token::END)
      tokens_.failExpecting(hasEnded ? "the end after the result" : "an operator or the end");
    return result;
  }

  /// The most components among the inputs that were named without one.
  int componentsInUse() const { return componentsInUse_; }
  /// Warnings about text that is valid here, but means something else in another language.
  const std::set<std::string>& notices() const { return notices_; }

 private:
  int inputNamed(std::string_view name) const { return columns_->empty() ? letterIn("abcd", name) : -1; }

  Value defined(const Token& at, const std::optional<Value>& result) const {
    if (!result)
      tokens_.fail(at,
                   fmt::format("\"{}\" takes no complex numbers here; use real(), imag(), abs() or arg()", at.text));
    return *result;
  }

  Value apply(const Token& at, Code code, std::initializer_list<Value> arguments) const {
    return defined(at, applyTo(*builder_, code, arguments));
  }

  template <class Rule>
  Value nested(const Rule& rule) {
    if (++depth_ > deepestNesting)
      tokens_.fail(tokens_.peek(), fmt::format("it is nested more than {} deep", deepestNesting));
    const Value value = rule();
    --depth_;
    return value;
  }

  Value conditional() {
    return nested([&] {
      const Value condition = binary(1);
      const Token mark = tokens_.peek();
      if (!tokens_.accept("?")) return condition;
      const Value chosen = conditional();
      tokens_.expect(":");
      return apply(mark, SELECT, {condition, chosen, conditional()});
    });
  }

  Value binary(int leastPrecedence) {
    int lastPrecedence = 0;
    for (Value left = unary();;) {
      const auto* found = std::ranges::find(binaryOperators, tokens_.peek().text, &Operator::symbol);
      if (found == binaryOperators.end() || found->precedence < leastPrecedence) return left;
      const Token mark = tokens_.take();
      const Token& next = tokens_.peek();
      if (found->code == BIT_XOR && next.kind == Token::NUMBER && next.number > 0 && next.number < 10 &&
          next.number != 1)
        notices_.emplace("^ is an exclusive or, as in C; for a power write ** or pow()");
      if (std::exchange(lastPrecedence, found->precedence) == orderPrecedence && lastPrecedence == orderPrecedence)
        notices_.emplace("p < q < r compares 0 or 1 with r, as in C; write p < q && q < r");
      left = apply(mark, found->code, {left, binary(found->precedence + 1)});
    }
  }

  /// As in Python, -a**2 is -(a**2), and a power's exponent may have a sign.
  Value unary() {
    const Token mark = tokens_.peek();
    const auto operand = [&] { return nested([&] { return unary(); }); };
    if (tokens_.accept("+")) return operand();
    if (tokens_.accept("-")) return apply(mark, NEGATE, {operand()});
    if (tokens_.accept("!")) return apply(mark, NOT, {operand()});
    if (tokens_.accept("~")) {
      const Value bits = operand();
      if (builder_->isComparison(bits.re))
        notices_.emplace("~ turns over the bits, and gives -1 or -2 here; for \"not\" write !");
      return apply(mark, COMPLEMENT, {bits});
    }
    const Value base = primary();
    const Token power = tokens_.peek();
    return tokens_.accept("**") ? apply(power, POW, {base, operand()}) : base;
  }

  Value primary() {
    if (tokens_.accept("(")) {
      const Value inner = conditional();
      tokens_.expect(")", "an operator");
      return inner;
    }
    const Token::Kind kind = tokens_.peek().kind;
    if (kind == Token::END || kind == Token::SYMBOL) tokens_.failExpecting("a number, a name or \"(\"");
    const Token token = tokens_.take();
    if (kind == Token::NUMBER) return {builder_->constant(token.number)};
    if (kind == Token::IMAGINARY_NUMBER) return {builder_->constant(0), builder_->constant(token.number)};
    if (const int input = inputNamed(token.text); input >= 0) return neighbor(input);
    if (!tokens_.accept("(")) return named(token);
    return token.text == "sample" ? sample() : function(token);
  }

  std::optional<Value> variable(std::string_view name) const {
    const int axis = letterIn("xyz", name.substr(name.size() - 1));
    if (axis >= 0 && name.size() == 1) return Value{builder_->variable(POSITION, axis)};
    if (axis >= 0 && name.size() == 2 && letterIn("nf", name.substr(0, 1)) >= 0)
      return Value{builder_->variable(name[0] == 'n' ? LENGTH : FREQUENCY, axis)};
    if (const int number = letterIn("tuv", name); number >= 0) return Value{builder_->variable(NUMBER, number)};
    return name == "i" ? std::optional(Value{builder_->constant(0), builder_->constant(1)}) : std::nullopt;
  }

  std::optional<Value> column(std::string_view name) const {
    const auto found = std::ranges::find(*columns_, name);
    if (found == columns_->end()) return std::nullopt;
    return builder_->neighbor(0, 0, {builder_->constant(static_cast<double>(found - columns_->begin())), -1, -1});
  }

  Value named(const Token& name) const {
    if (const auto found = temporaries_.find(name.text); found != temporaries_.end()) return found->second;
    if (const std::optional<Value> value = columns_->empty() ? variable(name.text) : column(name.text)) return *value;
    using Limits = std::numeric_limits<double>;
    constexpr std::array<std::pair<std::string_view, double>, 6> constants{{{"pi", std::numbers::pi},
                                                                            {"M_PI", std::numbers::pi},
                                                                            {"e", std::numbers::e},
                                                                            {"M_E", std::numbers::e},
                                                                            {"inf", Limits::infinity()},
                                                                            {"nan", Limits::quiet_NaN()}}};
    for (const auto& [known, value] : constants) {
      if (name.text == known) return {builder_->constant(value)};
    }
    if (argumentCountOf(name.text) > 0 || name.text == "sample")
      tokens_.failExpecting(fmt::format("\"(\" after the function {}", name.text));
    std::string known = columns_->empty() ? "a b c d, t u v, x y z, nx ny nz, fx fy fz, pi, e, i, " : "";
    for (const std::string& column : *columns_) known += column + ", ";
    tokens_.fail(name, fmt::format("the name \"{}\" is unknown; there are {}and those given a value with =",
                                   name.text.substr(0, 40), known));
  }

  /// Starts after the opening bracket, and consumes the closing one.
  std::vector<Value> arguments() {
    std::vector<Value> values{conditional()};
    while (tokens_.accept(",")) values.push_back(conditional());
    tokens_.expect(")", "an operator, \",\"");
    return values;
  }

  Value function(const Token& name) {
    const int count = argumentCountOf(name.text);
    if (count == 0 && temporaries_.contains(name.text))
      tokens_.fail(name, "only the inputs a, b, c and d have neighbours; work this value out in a node of its own");
    if (count == 0)
      tokens_.fail(
          name, fmt::format("the function \"{}\" is unknown{}", name.text.substr(0, 40), hintForFunction(name.text)));
    std::vector<Value> values = arguments();
    for (; (name.text == "min" || name.text == "max" || name.text == "hypot") && values.size() > 2; values.pop_back())
      values[0] = defined(name, call(*builder_, name.text, std::array{values[0], values.back()}));
    if (std::ssize(values) != count)
      tokens_.fail(name,
                   fmt::format("{} takes {}{}, and has {}{}", name.text, count, count == 1 ? " argument" : " arguments",
                               values.size(), name.text == "min" || name.text == "max" ? reductionHint : ""));
    return defined(name, call(*builder_, name.text, values));
  }

  std::array<int, 3> coordinates() {
    const Token first = tokens_.peek();
    const std::vector<Value> values = arguments();
    if (values.size() > 3 || std::ranges::any_of(values, &Value::isComplex))
      tokens_.fail(first, "expected real numbers for x, y and z at the most");
    std::array<int, 3> places{-1, -1, -1};
    std::ranges::transform(values, places.begin(), &Value::re);
    return places;
  }

  int componentsOf(int input) const {
    const std::optional<InputForm>& form = inputs_->at(input);
    if (!form) throw MissingInput(input);
    return form->components;
  }

  /// As in a.x, a.r or a[0].
  std::optional<int> namedComponent(int input) {
    const int count = componentsOf(input);
    const bool isIndexed = tokens_.accept("[");
    if (!isIndexed && !tokens_.accept(".")) return std::nullopt;
    const Token name = tokens_.peek();
    const int component =
        isIndexed ? letterIn("0123", name.text) : std::max(letterIn("xyzw", name.text), letterIn("rgba", name.text));
    if (component < 0)
      tokens_.failExpecting(isIndexed ? "the component 0, 1, 2 or 3 (a neighbour is a(dx, dy, dz))"
                                      : "one of x y z w, or of r g b a");
    if (component >= count)
      tokens_.fail(name, fmt::format("the input {} has only {}{}", "abcd"[input], count,
                                     count == 1 ? " component" : " components"));
    tokens_.take();
    if (isIndexed) tokens_.expect("]");
    return component;
  }

  /// The component may be named before the brackets or after them.
  int componentFor(int input, std::optional<int> component) {
    if (!component) component = namedComponent(input);
    if (component) return *component;
    componentsInUse_ = std::max(componentsInUse_, componentsOf(input));
    return componentsOf(input) == 1 ? 0 : component_;
  }

  Value neighbor(int input) {
    const std::optional<int> component = namedComponent(input);
    const std::array<int, 3> offsets = tokens_.accept("(") ? coordinates() : std::array{-1, -1, -1};
    return builder_->neighbor(input, componentFor(input, component), offsets);
  }

  Value sample() {
    const int input = inputNamed(tokens_.peek().text);
    if (input < 0) tokens_.failExpecting("one of the inputs a, b, c and d");
    tokens_.take();
    const std::optional<int> component = namedComponent(input);
    tokens_.expect(",");
    const std::array<int, 3> position = coordinates();
    return builder_->sample(input, componentFor(input, component), position);
  }

  Builder* builder_;
  const InputForms* inputs_;
  const std::vector<std::string>* columns_;
  int component_;
  Tokens tokens_{"", ""};
  std::map<std::string_view, Value> temporaries_;
  int depth_ = 0;
  int componentsInUse_ = 1;
  std::set<std::string> notices_;
};

}  // namespace

Program parse(const std::vector<std::string>& expressions, const InputForms& inputs,
              const std::vector<std::string>& columns) {
  std::size_t characters = 0;
  for (const std::string& text : expressions) characters += text.size() + 1;
  if (characters > mostCharacters)
    throw Error(fmt::format("it is too long: it has {} characters, and {} are allowed", characters, mostCharacters));

  Builder builder(inputs);
  std::vector<Value> components;
  std::set<std::string> notices;
  for (int component = 0, count = 1; component < count; ++component) {
    Parser parser(builder, inputs, columns, component);
    std::vector<Value> results;
    for (std::size_t index = 0; index < expressions.size(); ++index) {
      const std::optional<Value> result =
          parser.read(expressions[index], expressions.size() > 1 ? fmt::format("string {}, ", index + 1) : "");
      if (result) results.push_back(*result);
    }
    if (results.empty()) throw Error("it has no result; after any assignments, write an expression such as a + b");
    if (results.size() > maxComponents)
      throw Error(
          fmt::format("it has {} results, and an array has at most {} components", results.size(), maxComponents));
    count = results.size() > 1 ? static_cast<int>(results.size()) : parser.componentsInUse();
    components.push_back(results[results.size() > 1 ? component : 0]);
    notices = parser.notices();
  }
  Program program = builder.finish(components);
  program.notices.assign(notices.begin(), notices.end());
  return program;
}

}  // namespace inventor_cuda::algorithms::calculator
