#include "state_learner/synthesis/rewording.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include "base/text.h"

namespace tracelore::state {
namespace {

// In a sentence, at its start, in the name of a class, and in a code.
std::array<std::string, 4> Spellings(const std::string& noun) {
  const auto capitalised = [](std::string word) {
    if (!word.empty()) word[0] = absl::ascii_toupper(word[0]);
    return word;
  };
  std::string joined;
  for (const std::string& word : Split(noun, "_")) joined += capitalised(word);
  const std::string phrase = ReplaceAll(noun, "_", " ");
  return {phrase, capitalised(phrase), joined, absl::AsciiStrToUpper(noun)};
}

Value ValueWithNoun(Pool& pool, Value value, const std::string& old, const std::string& noun) {
  if (value->is_container()) {
    std::vector<Value> items = value->items;
    for (Value& item : items) item = ValueWithNoun(pool, item, old, noun);
    return value->is_array() ? pool.Array(std::move(items))
                             : pool.Object(value->keys, std::move(items));
  }
  if (!value->is_string()) return value;
  std::string text = value->text;
  const auto olds = Spellings(old);
  const auto news = Spellings(noun);
  for (std::size_t i = 0; i < olds.size() && text == value->text; ++i) {
    const RE2 whole("(^|[^a-z])" + RE2::QuoteMeta(olds.at(i)) + "($|[^a-z])");
    RE2::GlobalReplace(&text, whole, "\\1" + ReplaceAll(news.at(i), "\\", "") + "\\2");
  }
  return pool.String(text);
}

Expr ExprWithNoun(Pool& pool, Expr expr, const std::string& old, const std::string& noun) {
  for (Expr& argument : expr.arguments)
    argument = ExprWithNoun(pool, std::move(argument), old, noun);
  if (expr.constant != nullptr) expr.constant = ValueWithNoun(pool, expr.constant, old, noun);
  return expr;
}

}  // namespace

NodePtr WithNoun(Pool& pool, const NodePtr& node, const std::string& old, const std::string& noun) {
  Node changed = *node;
  changed.expr = ExprWithNoun(pool, node->expr, old, noun);
  for (NodePtr& child : changed.children) child = WithNoun(pool, child, old, noun);
  return changed.expr == node->expr && changed.children == node->children
             ? node
             : Share(std::move(changed));
}

}  // namespace tracelore::state
