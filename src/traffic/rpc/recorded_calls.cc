#include "traffic/rpc/recorded_calls.h"

#include <algorithm>

#include <span>
#include "base/json.h"
#include "base/limits.h"
#include "traffic/rpc/numbered.h"
#include "traffic/rpc/reflection.h"

namespace tracelore::rpc {
namespace {

using Kind = Dialect::Kind;

// Without names, only the method can tell that its texts are secrets. Of several texts in a login,
// the first is taken for the user's name.
void MarkSecrets(std::string_view path, const char* mark, bool spares_first, std::string& body) {
  if (!HasWord(path.substr(path.rfind('/')),
               {"login", "logon", "signin", "sign", "signup", "register", "auth", "authenticate",
                "password", "token", "secret", "credential", "credentials"}) ||
      HasWord(path.substr(path.rfind('/')), {"list"}))
    return;
  Tree message = ParseJson(body).value_or(Tree());
  for (std::size_t i = 0; i < message.keys().size(); ++i) {
    if (message.items()[i].is_string() && IsDigits(message.keys()[i]) &&
        (!spares_first || i > 0 || message.size() == 1))
      message.Rename(i, message.keys()[i] + mark);
  }
  body = ToJson(message);
}

StatusOr<Exchange> Translated(const Codec& codec, bool by_numbers, bool is_list,
                              std::size_t max_bytes, Exchange exchange) {
  const Dialect asked = Dialect::Of(exchange.request.headers);
  const Dialect answered = asked.is_call() ? asked : Dialect::Of(exchange.response.headers);
  Translator request(codec, exchange.request, asked);
  Translator response(codec, exchange.request, answered);
  if (by_numbers) request.IgnoreSchema();
  if (by_numbers || (!asked.is_call() && exchange.response.status >= 300)) response.IgnoreSchema();
  const std::string path(exchange.request.path());
  if (asked.is_call() || (asked.kind == Kind::kBare && !IsSafeMethod(exchange.request.method))) {
    ASSIGN_OR_RETURN(exchange.request,
                     request.Plain(std::move(exchange.request), max_bytes, is_list));
    if (request.method() == nullptr) MarkSecrets(path, kPasswordMark, true, exchange.request.body);
    is_list |= request.Streams(Side::kRequest);
  }
  if (asked.is_call() || (answered.kind == Kind::kBare && exchange.response.status < 300)) {
    ASSIGN_OR_RETURN(exchange.response,
                     response.Plain(std::move(exchange.response), max_bytes, is_list));
    if (response.method() == nullptr) MarkSecrets(path, kTokenMark, false, exchange.response.body);
  }
  return exchange;
}

// One method's messages that are in the plain form, and no failure.
struct Calls {
  struct Body {
    Side side;
    std::string* text;
    Tree tree;
  };

  std::string path;
  std::vector<Body> bodies;
};

std::span<const Tree> Each(const Tree& body) {
  return body.is_array() ? std::span(body.items()) : std::span(&body, 1);
}

bool HasNames(const Tree& body) {
  return std::ranges::any_of(Each(body), [](const Tree& message) {
    return !message.is_object() || (message.size() > 0 && FieldNumber(message.keys()[0]) == 0);
  });
}

// Changes nothing unless all fit. With `to_names` false, it goes the other way.
bool Convert(const Method& method, bool to_names, Calls& calls) {
  std::vector<Tree> converted;
  for (const auto& [side, text, tree] : calls.bodies) {
    if (HasNames(tree) == to_names) {
      converted.push_back(tree);
      continue;
    }
    Tree list = Tree::Array();
    for (const Tree& message : Each(tree)) {
      const auto other = to_names ? method.ToJson(side, FromNumbers(message), true)
                                  : method.FromJson(side, ToJson(message), false);
      if (!other.ok()) return false;
      list.Push((to_names ? ParseJson(*other) : ByNumbers(*other)).value_or(Tree::Object()));
    }
    converted.push_back(tree.is_array() || method.Streams(side) ? list : list.items().front());
  }
  for (std::size_t i = 0; i < converted.size(); ++i) {
    calls.bodies[i].tree = std::move(converted[i]);
    *calls.bodies[i].text = ToJson(calls.bodies[i].tree);
  }
  return true;
}

Form ChooseForm(const Schema& schema, Calls& calls) {
  const Method* const method = schema.Find(calls.path);
  if (method != nullptr ? Convert(*method, true, calls) || !Convert(*method, false, calls)
                        : std::ranges::any_of(calls.bodies, HasNames, &Calls::Body::tree))
    return {.is_named = true};
  Form form;
  for (const Calls::Body& body : calls.bodies)
    (body.side == Side::kRequest ? form.request : form.response).Note(body.tree);
  return form;
}

void DecodeAll(const Schema& schema, Recording& recording) {
  for (Session& session : recording.sessions) {
    std::erase_if(session.exchanges, [&](Exchange& exchange) {
      if (!IsOnWire(exchange)) return false;
      if (IsReflection(exchange.request.path())) return true;
      const bool is_lost = !MakePlain(schema, false, limits::kMaxBodyBytes, exchange).ok() &&
                           Dialect::Of(exchange.request.headers).is_call();
      if (is_lost) recording.skipped.Add("a call whose messages cannot be read", session.name);
      return is_lost;
    });
  }
}

bool HasPlainRequest(const Exchange& exchange) {
  return !WireType(exchange.request.headers).empty();
}
bool HasPlainAnswer(const Exchange& exchange) {
  return !WireType(exchange.response.headers).empty() && exchange.response.status < 300;
}
std::string KeyOf(const Exchange& exchange) {
  return Codec::KeyOf(exchange.request, IsPlainCall(exchange.request.headers));
}

}  // namespace

bool IsOnWire(const Exchange& exchange) {
  return Dialect::Of(exchange.request.headers).kind != Kind::kNone ||
         Dialect::Of(exchange.response.headers).kind == Kind::kBare;
}

StatusOr<const Method*> MakePlain(const Schema& schema, bool is_conversation, std::size_t max_bytes,
                                  Exchange& exchange) {
  const Codec codec{.schema = schema, .is_recording = true};
  const Method* const method = schema.Find(exchange.request.path());
  StatusOr<Exchange> plain = Translated(codec, false, is_conversation, max_bytes, exchange);
  const bool fits = plain.ok();
  if (!fits && method != nullptr)
    plain = Translated(codec, true, is_conversation, max_bytes, exchange);
  RETURN_IF_ERROR(plain.status());
  exchange = *std::move(plain);
  return fits ? method : nullptr;
}

Codec Unify(Schema given, Recording& recording) {
  Codec codec{std::move(given)};
  for (const std::string& set : recording.descriptors) codec.schema.Add(set);
  DecodeAll(codec.schema, recording);
  std::map<std::string, Calls> methods;
  std::vector<const Exchange*> all;
  for (Session& session : recording.sessions) {
    for (Exchange& exchange : session.exchanges) {
      if (!HasPlainRequest(exchange) && !HasPlainAnswer(exchange)) continue;
      all.push_back(&exchange);
      Calls& calls = methods[KeyOf(exchange)];
      calls.path = exchange.request.path();
      const auto add = [&](Side side, std::string& text) {
        calls.bodies.push_back({side, &text, ParseJson(text).value_or(Tree::Object())});
      };
      if (HasPlainRequest(exchange)) add(Side::kRequest, exchange.request.body);
      if (HasPlainAnswer(exchange)) add(Side::kResponse, exchange.response.body);
    }
  }
  for (auto& [key, calls] : methods) codec.forms[key] = ChooseForm(codec.schema, calls);

  std::vector<Sample> samples;
  for (const Exchange* exchange : all) {
    Form& form = codec.forms[KeyOf(*exchange)];
    if (form.is_named) continue;
    const auto tree = [](bool is_plain, const std::string& body) {
      return is_plain ? ParseJson(body).value_or(Tree()) : Tree();
    };
    samples.push_back({KeyOf(*exchange), &form.request,
                       tree(HasPlainRequest(*exchange), exchange->request.body), &form.response,
                       tree(HasPlainAnswer(*exchange), exchange->response.body)});
  }
  NameFields(samples);
  for (const auto& [key, calls] : methods) {
    const Form& form = codec.forms[key];
    for (const Calls::Body& body :
         form.is_named ? std::span<const Calls::Body>() : std::span(calls.bodies))
      *body.text = ToJson(form.Of(body.side).Named(body.tree));
  }
  return codec;
}

}  // namespace tracelore::rpc
