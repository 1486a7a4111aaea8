#include "standin/templates/text_template.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <ranges>

#include "base/text.h"
#include "standin/templates/helpers.h"
#include "traffic/message/multipart.h"

namespace tracelore {
namespace handlebars {
namespace {

// A tag costs one step for each so many bytes that it handles, so loops over a large body end too.
constexpr std::size_t kMostRenderSteps = 1'000'000;
constexpr std::size_t kBytesPerStep = 256;

Status CheckHelpers(const Term& term, bool is_block) {
  if (term.is_call && FindHelper(term.name) == nullptr &&
      !(is_block && IsOneOf(term.name, {"each", "with"})))
    return absl::InvalidArgumentError(fmt::format("the helper '{}' is not supported", term.name));
  if (term.name == "hostname")
    return absl::InvalidArgumentError("the helper 'hostname' is not supported");
  for (const Term& argument : term.arguments) RETURN_IF_ERROR(CheckHelpers(argument, false));
  return OkStatus();
}

Status CheckHelpers(const std::vector<Node>& nodes) {
  for (const Node& node : nodes) {
    RETURN_IF_ERROR(CheckHelpers(node.term, node.is_block));
    RETURN_IF_ERROR(CheckHelpers(node.body));
    RETURN_IF_ERROR(CheckHelpers(node.otherwise));
  }
  return OkStatus();
}

class Renderer {
 public:
  Renderer(const Tree& model, Time now, std::mt19937_64& random) : now_(now), random_(random) {
    frames_.push_back({&model});
  }

  bool is_exhausted() const { return steps_ > kMostRenderSteps; }

  void Render(const std::vector<Node>& nodes, std::string& out) {
    for (const Node& node : nodes) {
      steps_ += out.size() > kMaxRenderedBytes ? kMostRenderSteps : 1;
      if (is_exhausted()) return;
      out += node.text;
      if (node.is_block) {
        Block(node, out);
      } else if (!node.term.name.empty() || !node.term.literal.absent()) {
        out += Shown(Evaluate(node.term, true));
      }
    }
  }

 private:
  struct Frame {
    const Tree* self = nullptr;
    Tree locals = Tree::Object();
  };

  Tree Lookup(const std::string& path) const {
    static const RE2 step(R"([./]?(?:\[([^\]]*)\]|([^./\[]+)))", RE2::Latin1);
    re2::StringPiece rest(path);
    std::size_t level = frames_.size() - 1;
    for (; rest.starts_with("../"); rest.remove_prefix(3)) level -= level > 0 ? 1 : 0;
    const Tree* value = nullptr;
    for (std::string braced, bare; RE2::Consume(&rest, step, &braced, &bare);) {
      const std::string name = braced + bare;
      if (value != nullptr) {
        value = &MemberOf(*value, name);
      } else if (bare == "this" || bare == "@root") {
        value = frames_[bare == "this" ? level : 0].self;
      } else {
        value = &Variable(name, level);
      }
    }
    return value != nullptr ? *value : *frames_[level].self;
  }

  const Tree& Variable(const std::string& name, std::size_t level) const {
    for (const Frame& frame : frames_ | std::views::take(level + 1) | std::views::reverse) {
      if (!frame.locals[name].absent()) return frame.locals[name];
      if (const Tree& member = (*frame.self)[name]; !member.absent()) return member;
    }
    return assigned_[name];
  }

  Invocation Prepare(const Term& term) {
    Invocation call{.name = term.name, .now = now_, .random = random_};
    for (const Term& argument : term.arguments) {
      Tree value = Evaluate(argument, false);
      steps_ += 1 + value.size() + value.text().size() / kBytesPerStep;
      argument.option.empty() ? call.arguments.push_back(std::move(value))
                              : call.options.Set(argument.option, std::move(value));
    }
    return call;
  }

  // Some helpers keep their result under a name, and show nothing.
  Tree Invoke(const Invocation& call) {
    if (is_exhausted()) return {};
    Tree result = FindHelper(call.name)(call);
    const Tree& name = call.name == "regexExtract" ? call[2]
                       : IsOneOf(call.name, {"assign", "formData", "parseJson"})
                           ? call[1]
                           : call.options["assign"];
    if (!name.is_string()) return result;
    assigned_.Set(name.text(), std::move(result));
    return {};
  }

  Tree Evaluate(const Term& term, bool may_be_helper) {
    if (term.name.empty()) return term.literal;
    const bool is_helper =
        term.is_call ||
        (may_be_helper && IsOneOf(term.name, {"now", "randomInt", "randomDecimal", "randomValue"}));
    return is_helper ? Invoke(Prepare(term)) : Lookup(term.name);
  }

  void Within(const Node& node, const Tree& self, Tree locals, std::string& out) {
    if (!node.aliases.empty()) locals.Add(node.aliases[0], self);
    if (node.aliases.size() > 1) locals.Add(node.aliases[1], locals["@key"]);
    frames_.push_back({&self, std::move(locals)});
    Render(node.body, out);
    frames_.pop_back();
  }

  void Each(const Node& node, const Tree& items, std::string& out) {
    for (std::size_t i = 0; i < items.size() && !is_exhausted(); ++i) {
      Within(node, items.items()[i],
             Tree::Object({{"@index", Tree::Int(i)},
                           {"@key", items.is_object() ? Tree(items.keys()[i]) : Tree::Int(i)},
                           {"@first", Tree::Bool(i == 0)},
                           {"@last", Tree::Bool(i + 1 == items.size())}}),
             out);
    }
  }

  void Block(const Node& node, std::string& out) {
    const std::string& name = node.term.name;
    if (IsCondition(name))
      return Render(IsTruthy(Invoke(Prepare(node.term))) ? node.body : node.otherwise, out);
    if (FindHelper(name) != nullptr) {
      Invocation call = Prepare(node.term);
      std::string body;
      Render(node.body, body);
      call.arguments.insert(call.arguments.begin(), body);
      out += Shown(Invoke(call));
      return;
    }
    const Tree subject = node.term.is_call ? Prepare(node.term)[0] : Lookup(name);
    if (!IsTruthy(subject)) return Render(node.otherwise, out);
    const bool is_loop = name == "each" || (name != "with" && subject.is_array());
    is_loop ? Each(node, subject, out) : Within(node, subject, Tree::Object(), out);
  }

  Time now_;
  std::mt19937_64& random_;
  std::vector<Frame> frames_;
  Tree assigned_ = Tree::Object();
  std::size_t steps_ = 0;
};

Tree ByName(const std::vector<Field>& fields) {
  Tree map = Tree::Object();
  for (const auto& [name, value] : fields) {
    Tree* const known = map.Find(name);
    known != nullptr ? known->Push(value) : map.Add(name, Several({value}));
  }
  return map;
}

}  // namespace
}  // namespace handlebars

StatusOr<TextTemplate> TextTemplate::Parse(std::string_view text) {
  TextTemplate parsed;
  ASSIGN_OR_RETURN(parsed.nodes_, handlebars::Parse(text));
  RETURN_IF_ERROR(handlebars::CheckHelpers(parsed.nodes_));
  return parsed;
}

StatusOr<std::string> TextTemplate::Render(const Tree& model, Time now,
                                           std::mt19937_64& random) const {
  handlebars::Renderer renderer(model, now, random);
  std::string text;
  renderer.Render(nodes_, text);
  if (renderer.is_exhausted())
    return absl::ResourceExhaustedError("the template makes too much, or takes too many steps");
  return text;
}

Tree RequestModel(const Addressed& asked, std::string_view path_template) {
  const Request& request = asked.request;
  Tree segments(Tree::Kind::kArray, std::string(request.path()));
  for (const std::string& segment : Split(request.path().substr(1), "/")) segments.Push(segment);
  Tree path = segments;
  if (const auto variables = PathVariables(path_template, request.path())) {
    path = Tree(Tree::Kind::kObject, segments.text());
    for (const auto& [name, value] : *variables) path.Add(name, value);
    for (std::size_t i = 0; i < segments.size(); ++i)
      path.Add(std::to_string(i), segments.items()[i]);
  }
  Tree parts = Tree::Object();
  for (const BodyPart& part :
       SplitMultipart(request.headers, request.body).value_or(std::vector<BodyPart>()))
    parts.Set(part.name, Tree::Object({{"name", part.name},
                                       {"headers", handlebars::ByName(part.headers)},
                                       {"body", part.content}}));
  Tree model = Tree::Object({{"url", request.target},
                             {"path", path},
                             {"pathSegments", segments},
                             {"query", handlebars::ByName(StubQuery(request))},
                             {"baseUrl", std::string(asked.base)}});
  for (const char* part : {"method", "scheme", "host", "port"})
    model.Add(part, PartOf(asked, part)[0]);
  model.Add("requestLine", model);
  model.Add("headers", handlebars::ByName(request.headers));
  model.Add("cookies", handlebars::ByName(StubCookies(request)));
  model.Add("body", request.body);
  model.Add("bodyAsBase64", EncodeBase64(request.body));
  model.Add("multipart", Tree::Bool(parts.size() > 0));
  model.Add("parts", std::move(parts));
  return model;
}

}  // namespace tracelore
