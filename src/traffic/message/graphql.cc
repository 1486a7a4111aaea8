// The executable part of the GraphQL language, read leniently: the service has the schema, and
// this reader does not.
#include "traffic/message/graphql.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "base/json.h"
#include "base/limits.h"
#include "base/text.h"

namespace tracelore {
namespace {

// Fragments that spread each other can multiply without end.
constexpr int kMaxSteps = 200'000;

std::optional<std::vector<std::string>> Tokenize(const std::string& text) {
  static const RE2 ignored(R"((?:[\s,\x{FEFF}]|#[^\r\n]*)*)");
  static const RE2 token(
      R"re((?s)("""(?:\\"""|.)*?"""|"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*|\w+|\.\.\.|[!$():=@\[\]{}|&]))re");
  std::vector<std::string> tokens;
  for (re2::StringPiece rest(text); RE2::Consume(&rest, ignored) && !rest.empty();) {
    if (!RE2::Consume(&rest, token, &tokens.emplace_back())) return std::nullopt;
  }
  return tokens;
}

// The value of a block string: without its common indentation and the blank lines around it.
std::string BlockString(std::string_view token) {
  const std::string raw = ReplaceAll(token.substr(3, token.size() - 6), R"(\""")", R"(""")");
  std::vector<std::string> lines =
      Split(ReplaceAll(ReplaceAll(raw, "\r\n", "\n"), "\r", "\n"), "\n");
  std::size_t indent = std::string::npos;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    indent = std::min(indent, lines[i].find_first_not_of(" \t"));
  }
  for (std::size_t i = 1; i < lines.size(); ++i) lines[i].erase(0, indent);
  const auto has_text = [](const std::string& line) { return !Trim(line).empty(); };
  lines.erase(lines.begin(), std::ranges::find_if(lines, has_text));
  while (!lines.empty() && !has_text(lines.back())) lines.pop_back();
  return Join(lines, "\n");
}

class Parser {
 public:
  Parser(std::vector<std::string> tokens, const Tree& variables)
      : tokens_(std::move(tokens)),
        variables_(variables.is_object() ? variables : Tree::Object()) {}

  std::optional<GraphqlRequest> Parse(const std::string& operation_name) {
    std::optional<std::size_t> start;
    while (!failed_ && at_ < tokens_.size()) {
      const std::size_t definition = at_;
      const std::string keyword = Peek();
      if (!IsOneOf(keyword, {"{", "query", "mutation", "fragment"})) return std::nullopt;
      const std::string name = keyword == "{" || at_ + 1 == tokens_.size() ? "" : tokens_[at_ + 1];
      while (!failed_ && Peek() != "{") Peek() == "(" ? SkipGroup() : Skip();
      if (keyword == "fragment") {
        fragments_[name] = at_;
      } else if (!start || name == operation_name) {
        start = definition;
      }
      SkipGroup();
    }
    if (failed_ || !start) return std::nullopt;

    at_ = *start;
    GraphqlRequest request{.mutates = Peek() == "mutation"};
    while (!failed_ && Peek() != "{") Peek() == "(" ? ReadDefaults() : Skip();
    ReadSelection(request.selection, false, 0);
    return failed_ || request.selection.empty() ? std::nullopt : std::optional(std::move(request));
  }

 private:
  std::string Peek() const { return at_ < tokens_.size() ? tokens_[at_] : ""; }
  void Skip() { failed_ |= at_++ >= tokens_.size() || ++steps_ > kMaxSteps; }

  std::string Next() {
    std::string token = Peek();
    Skip();
    return token;
  }

  bool Take(std::string_view token) {
    const bool found = Peek() == token;
    if (found) Skip();
    return found;
  }

  void SkipGroup() {
    for (int depth = 0; !failed_;) {
      const std::string token = Next();
      if (token == "{" || token == "(") ++depth;
      if ((token == "}" || token == ")") && --depth == 0) return;
    }
  }

  void ReadDefaults() {
    Skip();
    for (std::string name; !failed_ && !Take(")");) {
      if (Take("$")) {
        name = Next();
      } else if (Take("=")) {
        const Tree fallback = ReadValue(0);
        if (variables_[name].absent()) variables_.Add(name, fallback);
      } else {
        Skip();
      }
    }
  }

  Tree ReadMembers(std::string_view end, int depth) {
    Tree object = Tree::Object();
    while (!failed_ && !Take(end)) {
      std::string name = Next();
      failed_ |= !Take(":");
      object.Add(std::move(name), ReadValue(depth + 1));
    }
    return object;
  }

  Tree ReadValue(int depth) {
    failed_ |= depth > limits::kMaxNesting;
    if (failed_) return {};
    if (Take("$")) return variables_[Next()];
    if (Take("{")) return ReadMembers("}", depth);
    if (Take("[")) {
      Tree list = Tree::Array();
      while (!failed_ && !Take("]")) {
        Tree item = ReadValue(depth + 1);
        list.Push(item.absent() ? Tree::Null() : std::move(item));
      }
      return list;
    }
    const std::string token = Next();
    if (token.starts_with(R"(""")")) return BlockString(token);
    return ParseJson(token).value_or(token);
  }

  // Returns whether @skip and @include let the selection stand.
  bool ReadDirectives() {
    bool included = true;
    while (!failed_ && Take("@")) {
      const std::string name = Next();
      const bool condition = Take("(") && ReadMembers(")", 0)["if"].text() == "true";
      included &= name == "skip" ? !condition : name != "include" || condition;
    }
    return included;
  }

  void ReadFragment(std::vector<Selection>& into, int depth) {
    const bool is_inline = IsOneOf(Peek(), {"on", "{", "@"});
    const std::string name = !is_inline || Take("on") ? Next() : "";
    std::vector<Selection> excluded;
    std::vector<Selection>& target = ReadDirectives() ? into : excluded;
    const std::size_t resume = at_;
    failed_ |= !is_inline && !fragments_.contains(name);
    if (!is_inline) at_ = fragments_[name];
    ReadSelection(target, true, depth + 1);
    if (!is_inline) at_ = resume;
  }

  void ReadSelection(std::vector<Selection>& into, bool in_fragment, int depth) {
    failed_ |= depth > limits::kMaxNesting || !Take("{");
    while (!failed_ && !Take("}")) {
      if (Take("...")) {
        ReadFragment(into, depth);
        continue;
      }
      Selection field{.alias = Next(), .depends_on_type = in_fragment};
      field.name = Take(":") ? Next() : field.alias;
      if (Take("(")) field.arguments = ReadMembers(")", 0);
      const bool included = ReadDirectives();
      const auto same = std::ranges::find(into, field.alias, &Selection::alias);
      if (Peek() == "{")
        ReadSelection(included && same != into.end() ? same->fields : field.fields, false,
                      depth + 1);
      if (included && same != into.end()) same->depends_on_type &= in_fragment;
      if (included && same == into.end()) into.push_back(std::move(field));
    }
  }

  std::vector<std::string> tokens_;
  Tree variables_;
  std::map<std::string, std::size_t> fragments_;
  std::size_t at_ = 0;
  int steps_ = 0;
  bool failed_ = false;
};

Tree ArgumentsOf(const Selection& field) {
  Tree arguments = field.arguments;
  for (const Selection& nested : field.fields) {
    Tree inner = ArgumentsOf(nested);
    if (inner.size() > 0 && arguments[nested.name].absent())
      arguments.Add(nested.name, std::move(inner));
  }
  return arguments;
}

}  // namespace

Tree GraphqlRequest::Arguments() const {
  Tree roots = Tree::Object();
  for (const Selection& field : selection) {
    if (field.name != "__typename" || selection.size() == 1)
      roots.Set(field.name, ArgumentsOf(field));
  }
  return roots;
}

std::optional<GraphqlRequest> ParseGraphql(const Request& request) {
  if (!Contains(request.body, R"("query")")) return std::nullopt;
  const Tree json = ParseJson(request.body).value_or(Tree());
  std::optional<std::vector<std::string>> tokens = Tokenize(json["query"].text());
  if (!tokens) return std::nullopt;
  return Parser(std::move(*tokens), json["variables"]).Parse(json["operationName"].text());
}

Tree WithoutAliases(const Tree& data, const std::vector<Selection>& selection) {
  if (selection.empty() || !data.is_container()) return data;
  Tree plain(data.kind());
  for (std::size_t i = 0; i < data.size(); ++i) {
    if (data.is_array()) {
      plain.Push(WithoutAliases(data.items()[i], selection));
    } else if (const auto field = std::ranges::find(selection, data.keys()[i], &Selection::alias);
               field != selection.end()) {
      plain.Set(field->name, WithoutAliases(data.items()[i], field->fields));
    }
  }
  return plain;
}

Tree Select(const Tree& data, const std::vector<Selection>& selection, bool& complete) {
  if (selection.empty() || !data.is_container()) return data;
  Tree selected(data.kind());
  if (data.is_array()) {
    for (const Tree& item : data.items()) selected.Push(Select(item, selection, complete));
    return selected;
  }
  for (const Selection& field : selection) {
    const Tree& value = data[field.name];
    // The same field twice has different arguments, and `data` answers only one.
    const auto differs = [&](const Selection& other) {
      return other.name == field.name && other.arguments != field.arguments;
    };
    complete &= std::ranges::none_of(selection, differs);
    if (value.absent() && field.depends_on_type) continue;
    complete &= !value.absent();
    selected.Add(field.alias,
                 value.absent() ? Tree::Null() : Select(value, field.fields, complete));
  }
  return selected;
}

}  // namespace tracelore
