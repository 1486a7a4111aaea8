// The text of expressions.
//   expression := operand (OPERATOR operand)*, with one kind of operator and no precedence
//   operand    := JSON | absent | variable | NAME(expression, ...) | (expression)
//   variable   := ROLE[.SECTION].FIELD, in backquotes if it has other characters
#include <fmt/core.h>
#include <re2/re2.h>

#include "base/json.h"
#include "base/text.h"
#include "state/program/expression.h"

namespace tracelore::state {
namespace {

constexpr int kMaxSyntaxDepth = 64;
constexpr const char* kName = R"(([A-Za-z_@][\w.@/|#:~*-]*))";

bool IsOperator(const Function* function) {
  return function != nullptr &&
         IsOneOf(function->name,
                 {"??", "==", "!=", "<", ">", "<=", ">=", "+", "-", "*", "/", "and", "or"});
}

Status Malformed(std::string_view cause) { return absl::InvalidArgumentError(std::string(cause)); }

class Parser {
 public:
  Parser(Pool& pool, std::string_view text) : pool_(pool), rest_(text.data(), text.size()) {}

  StatusOr<Expr> Whole() {
    ASSIGN_OR_RETURN(Expr expr, Chain(0));
    if (Take(R"($)")) return expr;
    return Unexpected();
  }

 private:
  bool Take(const std::string& pattern, std::string* captured = nullptr) {
    static thread_local absl::flat_hash_map<std::string, std::unique_ptr<RE2>> compiled;
    std::unique_ptr<RE2>& regex = compiled[pattern];
    if (!regex) regex = std::make_unique<RE2>("(?s)\\s*" + pattern, RE2::Latin1);
    return captured != nullptr ? RE2::Consume(&rest_, *regex, captured)
                               : RE2::Consume(&rest_, *regex);
  }

  Status Unexpected() const {
    const std::string rest(Trim({rest_.data(), rest_.size()}));
    return Malformed(
        rest.empty() ? "the expression ends too early"
                     : fmt::format("the expression cannot go on with '{}'", Abbreviated(rest, 20)));
  }

  StatusOr<Expr> Chain(int depth) {
    if (depth > kMaxSyntaxDepth) return Malformed("the expression nests too deeply");
    ASSIGN_OR_RETURN(Expr first, Operand(depth));
    Expr chain;
    for (std::string symbol; Take(R"((\?\?|==|!=|<=|>=|[-<>+*/]|and\b|or\b))", &symbol);) {
      if (chain.function == nullptr) chain = Call(symbol, {first});
      if (!chain.Calls(symbol)) return Malformed("mixed operators need parentheses");
      ASSIGN_OR_RETURN(chain.arguments.emplace_back(), Operand(depth));
    }
    return chain.function == nullptr ? first : Checked(std::move(chain));
  }

  static StatusOr<Expr> Checked(Expr call) {
    const Function& function = *call.function;
    if (call.arguments.size() >= function.min_arguments &&
        call.arguments.size() <= function.max_arguments)
      return call;
    return Malformed(fmt::format("'{}' cannot take {}", function.name,
                                 Counted(static_cast<double>(call.arguments.size()), "argument")));
  }

  StatusOr<Expr> Operand(int depth) {
    std::string text;
    if (Take(R"(\()")) {
      ASSIGN_OR_RETURN(Expr inner, Chain(depth + 1));
      if (Take(R"(\))")) return inner;
      return Unexpected();
    }
    if (Take(
            R"(("(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|true\b|false\b|null\b|\[\]|\{\}))",
            &text)) {
      const std::optional<Tree> literal = ParseJson(text);
      if (!literal) return Malformed(fmt::format("{} is not valid JSON", Abbreviated(text)));
      return Constant(pool_.From(*literal));
    }
    if (Take("`((?:[^`]|``)+)`", &text)) return ReadVariable(ReplaceAll(text, "``", "`"));
    if (!Take(kName, &text)) return Unexpected();
    if (text == "absent") return Expr();
    return Take(R"(\()") ? Arguments(text, depth) : ReadVariable(text);
  }

  StatusOr<Expr> Arguments(const std::string& name, int depth) {
    Expr call = Call(name, {});
    if (call.function == nullptr) return Malformed(fmt::format("there is no function '{}'", name));
    while (!Take(R"(\))")) {
      if (!call.arguments.empty() && !Take(",")) return Unexpected();
      ASSIGN_OR_RETURN(call.arguments.emplace_back(), Chain(depth + 1));
    }
    return Checked(std::move(call));
  }

  StatusOr<Expr> ReadVariable(std::string_view text) {
    const std::size_t dot = text.find('.');
    const std::optional<Role> role = Role::Parse(pool_, text.substr(0, dot));
    if (!role || dot == std::string_view::npos) {
      return Malformed(
          fmt::format("'{}' is not a variable such as request.json.name or it.sent.name", text));
    }
    Variable variable{*role};
    text.remove_prefix(dot + 1);
    const auto* section =
        std::find(kSectionNames.begin() + 1, kSectionNames.end(), text.substr(0, text.find('.')));
    if (role->holds_record() && section != kSectionNames.end() && Contains(text, ".")) {
      variable.section = static_cast<Section>(section - kSectionNames.begin());
      text.remove_prefix(section->size() + 1);
    }
    variable.field = pool_.String(text);
    return Read(variable);
  }

  Pool& pool_;
  re2::StringPiece rest_;
};

}  // namespace

std::string ToString(const Variable& variable) {
  static const RE2 plain(kName);
  const std::string_view section = kSectionNames.at(static_cast<std::size_t>(variable.section));
  const std::string text = fmt::format("{}.{}{}{}", variable.role.text(), section,
                                       section.empty() ? "" : ".", variable.field->text);
  return RE2::FullMatch(text, plain) ? text : "`" + ReplaceAll(text, "`", "``") + "`";
}

std::string ToString(const Expr& expr) {
  if (expr.is_variable()) return ToString(expr.variable);
  if (expr.function == nullptr)
    return expr.constant == nullptr ? "absent" : ToJson(ToTree(expr.constant));
  const bool is_operator = IsOperator(expr.function);
  std::vector<std::string> parts;
  for (const Expr& argument : expr.arguments) {
    parts.push_back(is_operator && IsOperator(argument.function) ? "(" + ToString(argument) + ")"
                                                                 : ToString(argument));
  }
  if (is_operator) return Join(parts, fmt::format(" {} ", expr.function->name));
  return fmt::format("{}({})", expr.function->name, Join(parts, ", "));
}

StatusOr<Expr> ParseExpr(Pool& pool, std::string_view text) { return Parser(pool, text).Whole(); }

}  // namespace tracelore::state
