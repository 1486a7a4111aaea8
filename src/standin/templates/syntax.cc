#include "standin/templates/syntax.h"

#include <re2/re2.h>

#include <utility>

#include "base/text.h"
#include "base/yaml.h"

namespace tracelore::handlebars {
namespace {

constexpr int kDeepestTemplate = 40;
constexpr const char* kBlanks = " \t\r\n";

class TemplateParser {
 public:
  explicit TemplateParser(std::string_view text) : rest_(text) {}

  // Up to the tag that ends them, which is left in `ending_`.
  StatusOr<std::vector<Node>> Nodes(int depth) {
    static const RE2 comment(R"((?s)\{\{~?!(?:--.*?--|.*?)~?\}\})", RE2::Latin1);
    static const RE2 opening(R"(\{\{(\{?)(~?)\s*(#|/|\^|else\b|)&?)", RE2::Latin1);
    if (depth > kDeepestTemplate) return Flaw("it nests too deeply");
    std::vector<Node> nodes;
    while (true) {
      std::string& text = nodes.emplace_back(Node{.text = Text()}).text;
      if (RE2::Consume(&rest_, comment)) continue;
      std::string brace;
      std::string trim;
      if (!RE2::Consume(&rest_, opening, &brace, &trim, &ending_)) {
        ending_.clear();
        return nodes;
      }
      if (!trim.empty()) text.erase(text.find_last_not_of(kBlanks) + 1);
      is_triple_ = !brace.empty();
      if (!IsOneOf(ending_, {"", "#"})) return nodes;
      ASSIGN_OR_RETURN(nodes.emplace_back(), Tag(ending_ == "#", depth));
    }
  }

  Status CheckEnd() const {
    return ending_.empty() ? OkStatus() : Flaw("a block ends that never began");
  }

 private:
  Status Flaw(const std::string& cause) const {
    return absl::InvalidArgumentError(
        rest_.empty() ? cause : cause + " at '" + Abbreviated(std::string(rest_), 30) + "'");
  }

  std::string Text() {
    std::string text;
    while (true) {
      const std::size_t length = std::min(rest_.find("{{"), rest_.size());
      text.append(rest_.data(), length);
      rest_.remove_prefix(length);
      if (rest_.empty() || !text.ends_with('\\')) return text;
      text.replace(text.size() - 1, 1, "{{");
      rest_.remove_prefix(2);
    }
  }

  Status Close() {
    static const RE2 closing(R"(\s*(?:\}\}|~\}\}\s*))", RE2::Latin1);
    static const RE2 triple(R"(\s*(?:\}\}\}|(?:~\}\}\}|\}~\}\})\s*))", RE2::Latin1);
    return RE2::Consume(&rest_, is_triple_ ? triple : closing) ? OkStatus()
                                                               : Flaw("a tag is not closed");
  }

  StatusOr<Node> Tag(bool is_block, int depth) {
    static const RE2 aliases(R"(\s*as\s*\|\s*([^|]*?)\s*\|)", RE2::Latin1);
    Node node{.is_block = is_block};
    ASSIGN_OR_RETURN(node.term, Call(depth));
    if (std::string names; RE2::Consume(&rest_, aliases, &names)) node.aliases = Split(names, " ");
    RETURN_IF_ERROR(Close());
    if (!is_block) return node;
    ASSIGN_OR_RETURN(node.body, Nodes(depth + 1));
    if (IsOneOf(ending_, {"else", "^"})) {
      // In "else if", the inner block takes the closing tag.
      if (!Close().ok()) {
        ASSIGN_OR_RETURN(node.otherwise.emplace_back(), Tag(true, depth + 1));
        return node;
      }
      ASSIGN_OR_RETURN(node.otherwise, Nodes(depth + 1));
    }
    if (ending_ != "/") return Flaw("the block '" + node.term.name + "' does not end");
    RETURN_IF_ERROR(Argument(depth).status());
    RETURN_IF_ERROR(Close());
    return node;
  }

  StatusOr<Term> Call(int depth) {
    static const RE2 end(R"(^\s*(?:[)}~]|as\s*\||$))", RE2::Latin1);
    static const RE2 option(R"(\s*([\w-]+)\s*=)", RE2::Latin1);
    ASSIGN_OR_RETURN(Term term, Argument(depth));
    while (!RE2::PartialMatch(rest_, end)) {
      std::string name;
      RE2::Consume(&rest_, option, &name);
      ASSIGN_OR_RETURN(term.arguments.emplace_back(), Argument(depth));
      term.arguments.back().option = name;
      term.is_call = true;
    }
    return term;
  }

  StatusOr<Term> Argument(int depth) {
    static const RE2 quoted(R"re(\s*(?:'((?:\\'|[^'])*)'|"((?:\\"|[^"])*)"))re", RE2::Latin1);
    static const RE2 word(R"re(\s*((?:\[[^\]]*\]|[^\s\[(){}~='"|>])+))re", RE2::Latin1);
    static const RE2 open(R"(\s*\()", RE2::Latin1);
    static const RE2 close(R"(\s*\))", RE2::Latin1);
    std::string text;
    if (std::string other; RE2::Consume(&rest_, quoted, &text, &other))
      return Term{ReplaceAll(text, "\\'", "'") + ReplaceAll(other, "\\\"", "\"")};
    if (RE2::Consume(&rest_, word, &text)) {
      const Tree plain = FromPlainScalar(text);
      return plain.is_string() ? Term{.name = text} : Term{plain};
    }
    if (depth > kDeepestTemplate || !RE2::Consume(&rest_, open)) return Flaw("a value is missing");
    ASSIGN_OR_RETURN(Term inner, Call(depth + 1));
    inner.is_call = true;
    if (!RE2::Consume(&rest_, close)) return Flaw("a parenthesis is not closed");
    return inner;
  }

  re2::StringPiece rest_;
  std::string ending_;
  bool is_triple_ = false;
};

}  // namespace

StatusOr<std::vector<Node>> Parse(std::string_view text) {
  TemplateParser parser(text);
  ASSIGN_OR_RETURN(std::vector<Node> nodes, parser.Nodes(0));
  RETURN_IF_ERROR(parser.CheckEnd());
  return nodes;
}

}  // namespace tracelore::handlebars
