#include "state/examples/messages.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "base/url.h"
#include "traffic/message/body.h"
#include "traffic/message/graphql.h"
#include "traffic/message/message.h"
#include "traffic/rpc/codec.h"
#include "virtualize/http_rules.h"
#include "virtualize/lexicon.h"

namespace tracelore::state::examples {
namespace {

// Shorter parts of a text are words.
constexpr std::size_t kMinPartBytes = 8;

void CollectData(const Tree& node, Datum datum, std::vector<Datum>& data) {
  if (node.is_scalar()) {
    datum.value = &node;
    data.push_back(datum);
  }
  for (std::size_t i = 0; i < node.size(); ++i) {
    Datum inner = datum;
    if (node.is_object()) {
      const Hash key = StableHash(node.keys()[i]);
      if (!IsTyped(node)) inner.name = node.keys()[i];
      inner.is_in_key |= EqualsIgnoringCase(inner.name, "key");
      inner.place = HashOf(datum.place, key);
      inner.field = HashOf(datum.field, key);
    } else {
      inner.place = HashOf(datum.place, i);
      inner.is_in_array = true;
    }
    CollectData(node.items()[i], inner, data);
  }
}

void CollectPart(const Tree& node, Datum::Part part, std::vector<Datum>& data) {
  CollectData(node, {.part = part, .place = HashOf(part), .field = HashOf(part)}, data);
}

// card[number]=1 becomes {"card": {"number": "1"}}, as the answer shows it.
Tree Nested(Tree form) {
  if (std::ranges::none_of(form.keys(), [](const std::string& key) { return key.ends_with(']'); }))
    return form;
  Tree nested = Tree::Object();
  for (std::size_t i = 0; i < form.size(); ++i) {
    const std::vector<std::string> steps =
        absl::StrSplit(form.keys()[i], absl::ByAnyChar("[]"), absl::SkipEmpty());
    Tree* node = &nested;
    if (steps.empty() || steps.size() > limits::kMaxNesting) continue;
    for (std::size_t depth = 0; depth + 1 < steps.size(); ++depth) {
      if (!(*node)[steps[depth]].is_object()) node->Set(steps[depth], Tree::Object());
      node = node->Find(steps[depth]);
    }
    node->Set(steps.back(), std::move(form.items()[i]));
  }
  return nested;
}

void TakeParts(Tree& tree, Message& message) {
  for (std::size_t i = 0; i < tree.size(); ++i) {
    const std::string& part = tree.keys()[i];
    if (part == "headers") {
      message.headers = std::move(tree.items()[i]);
    } else if (part != "query" && part != "path") {
      message.format = part;
      message.body = std::move(tree.items()[i]);
    }
  }
}

Hash HashOfSelection(const std::vector<Selection>& selection) {
  Hash hash = 0;
  for (const Selection& field : selection)
    hash = HashOf(hash, field.name, field.alias, HashOfSelection(field.fields));
  return hash;
}

bool IsSigned(std::string_view authorization) {
  const std::string lower = Lower(authorization);
  return std::ranges::any_of(lexicon::kSignatureWords,
                             [&](std::string_view word) { return Contains(lower, word); });
}

bool IsPerCall(const Datum& datum, const Asked& asked) {
  if (datum.part == Datum::Part::kPath) return false;
  if (datum.name == "authorization") return IsSigned(datum.text());
  const bool numbers_call = datum.value == &asked.body["id"] && !asked.body["method"].absent();
  return numbers_call || (!datum.is_in_array && NamesPerCallValue(datum.name));
}

// Object stores name it in a header, as a path or as a URL.
std::string CopiedAddress(const Request& request) {
  const auto source = std::ranges::find_if(request.headers, [](const Field& header) {
    const std::string name = Lower(header.name);
    return name.ends_with("-copy-source") || name.ends_with("-copy-from");
  });
  if (source == request.headers.end()) return "";
  const std::string target =
      Contains(source->value, "://") ? SplitUrl(source->value).target : source->value;
  const std::string path = PercentDecode(target.substr(0, target.find('?')));
  return path.starts_with('/') ? path : "/" + path;
}

}  // namespace

std::string_view Route::collection() const {
  const auto word = std::find_if(steps.rbegin(), steps.rend(),
                                 [](const std::string& step) { return step != kAnyKey; });
  return word == steps.rend() ? std::string_view() : *word;
}

const Datum* Message::At(Hash place) const {
  const auto found = std::ranges::lower_bound(data, place, {}, &Datum::place);
  return found != data.end() && found->place == place ? &*found : nullptr;
}

std::shared_ptr<const Asked> ReadAsked(const Request& request, Tree tree,
                                       std::shared_ptr<const Route> route,
                                       const std::vector<std::string>& path,
                                       const std::vector<std::string>& members, Time time) {
  auto asked = std::make_shared<Asked>();
  asked->route = std::move(route);
  asked->path = Tree::Strings(path);
  asked->raw = request.body;
  asked->copied = CopiedAddress(request);
  asked->time = time;
  asked->omits_defaults = !rpc::WireType(request.headers).empty();
  asked->clients_time = ClocksOf(request, time).clients;
  asked->reads = asked->route->reads;
  if (Tree* query = tree.Find("query")) asked->query = Nested(std::move(*query));
  TakeParts(tree, *asked);
  if (const auto language = FindHeader(request.headers, "accept-language"))
    asked->headers.Add("accept-language", std::string(*language));
  if (asked->format == "form") asked->body = Nested(std::move(asked->body));
  if (asked->format == "graphql") {
    const GraphqlRequest graphql = *ParseGraphql(request);
    asked->reads = !graphql.mutates;
    asked->query.Set("selection", Tree::Int(HashOfSelection(graphql.selection)));
  }
  const auto has_members = [&](const Tree& node) {
    return std::ranges::any_of(node.keys(), [&](const std::string& key) {
      return std::ranges::binary_search(members, key);
    });
  };
  const bool is_bare = has_members(asked->body);
  asked->fields = is_bare ? &asked->body : &Core(asked->body);
  // A call often has its record beside a parent or a mask.
  for (const Tree& part : asked->body.items()) {
    if (asked->omits_defaults && !is_bare && has_members(part)) asked->fields = &part;
  }

  for (std::size_t i = 0; i < path.size(); ++i) {
    if (asked->route->steps[i] != kAnyKey) continue;
    // From the end, so that the keys of like routes have the same places.
    const Hash place = HashOf(Datum::Part::kPath, path.size() - i);
    asked->data.push_back({.part = Datum::Part::kPath,
                           .place = place,
                           .field = place,
                           .name = "/",
                           .value = &asked->path.items()[i]});
  }
  CollectPart(asked->query, Datum::Part::kQuery, asked->data);
  CollectPart(asked->headers, Datum::Part::kHeader, asked->data);
  CollectPart(asked->body, Datum::Part::kBody, asked->data);
  for (Datum& datum : asked->data) datum.is_per_call = IsPerCall(datum, *asked);
  std::ranges::sort(asked->data, {}, &Datum::place);
  return asked;
}

std::shared_ptr<const Answered> ReadAnswered(const Response& response,
                                             const RepeatedElements& repeated) {
  auto answered = std::make_shared<Answered>();
  Tree tree = ResponseTree(response, repeated);
  TakeParts(tree, *answered);
  answered->status = response.status;
  const Tree& error = answered->body["error"];
  answered->failed = response.status >= 400 || answered->body["ok"] == Tree::Bool(false) ||
                     (error.size() > 0 && !answered->body["jsonrpc"].absent());
  CollectPart(answered->headers, Datum::Part::kHeader, answered->data);
  CollectPart(answered->body, Datum::Part::kBody, answered->data);
  std::ranges::sort(answered->data, {}, &Datum::place);
  return answered;
}

std::vector<std::string_view> PartsOf(std::string_view text) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(" ,;=&?/\"<>", start), text.size());
    if (end - start >= kMinPartBytes && end - start < text.size())
      parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::vector<std::string_view> Stretches(std::string_view text) {
  std::vector<std::string_view> stretches;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find_first_of("\"<>,;=&\t", start), text.size());
    stretches.push_back(text.substr(start, end - start));
  }
  return stretches;
}

}  // namespace tracelore::state::examples
