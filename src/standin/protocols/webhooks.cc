#include "standin/protocols/webhooks.h"

#include <algorithm>

#include <span>
#include "base/url.h"
#include "standin/protocols/carrier.h"
#include "traffic/callback_urls.h"
#include "traffic/message/body.h"
#include "traffic/message/fields.h"
#include "traffic/message/message.h"
#include "traffic/signatures.h"
#include "virtualize/translation.h"
#include "virtualize/triggers.h"

namespace tracelore {
namespace {

// Of one session. The oldest gives way.
constexpr std::size_t kMaxRegistrations = 1000;

std::set<std::string> LeavesOf(const Tree& tree) {
  std::set<std::string> leaves;
  ForEachLeaf(tree, "", [&](const std::string& place, const Tree& leaf) {
    leaves.insert(place);
    leaves.insert(place + "=" + leaf.text());
  });
  return leaves;
}

std::set<std::string> ValuesUnder(const Tree& tree, std::initializer_list<std::string_view> words) {
  std::set<std::string> values;
  ForEachLeaf(tree, "", [&](const std::string& place, const Tree& leaf) {
    if (leaf.is_string() && HasWord(LastName(place), words)) values.insert(leaf.text());
  });
  return values;
}

// The answer's own id, without those of its owner and the like.
std::set<std::string> OwnIds(const Tree& facts) {
  const Tree& answer = facts["answered"];
  return answer["id"].is_scalar() ? std::set{answer["id"].text()} : IdsIn(answer);
}

bool IsAbout(const Tree& facts, const Registration& registration) {
  const std::set<std::string> ids = OwnIds(registration.facts);
  return HoldsAnyOf(facts["path"], ids) ||
         std::ranges::any_of(IdsIn(facts["sent"]),
                             [&](const std::string& id) { return ids.contains(id); });
}

// False if the client chose its events, and not the one that this call is.
bool Wants(const Registration& live, const Registration& old, const Request& call) {
  const std::set<std::string> chosen = ValuesUnder(live.facts["sent"], {"events"});
  const Tree message = RequestTree(call, {});
  const std::set<std::string> then = ValuesUnder(old.facts["sent"], {"events"});
  return chosen.empty() || chosen.contains("*") || HoldsAnyOf(message, chosen) ||
         (!HoldsAnyOf(message, then) && !then.contains("*"));
}

}  // namespace

Webhooks::Webhooks(const std::vector<Protocols::Trigger>& triggers, const Namer& operation_of,
                   std::string secret)
    : secret_(std::move(secret)) {
  for (const auto& [exchange, webhooks] : triggers) {
    Trigger trigger{&exchange, FactsOf(exchange.request, exchange.response)};
    for (const Protocols::Webhook& webhook : webhooks) {
      const Exchange& asked = webhook.registration;
      Hook hook{
          &webhook,
          {operation_of(asked.request), webhook.place, "", FactsOf(asked.request, asked.response)}};
      hook.is_for_record = IsAbout(trigger.facts, hook.registration);
      places_.emplace(hook.registration.operation, webhook.place);
      trigger.hooks.push_back(std::move(hook));
    }
    triggers_.emplace(operation_of(exchange.request), std::move(trigger));
  }
}

std::vector<Callback> Webhooks::After(const std::string& operation, const Call& call,
                                      const Response& response,
                                      Subscriptions& subscriptions) const {
  if (IsSafeMethod(call.request.method) || response.status >= 400) return {};
  auto& standing = subscriptions.standing;
  const Tree facts = FactsOf(call.request, response);
  std::vector<std::shared_ptr<const Registration>> own;
  for (const auto& [place, url] : FindCallbackUrls(call.request)) {
    if (places_.contains({operation, place}))
      own.push_back(
          std::make_shared<const Registration>(Registration{operation, place, url, facts}));
  }
  std::vector<Callback> callbacks;
  if (const auto [first, last] = triggers_.equal_range(operation); first != last) {
    const std::set<std::string> live = LeavesOf(facts);
    const Trigger& trigger =
        std::ranges::max_element(first, last, {}, [&](const auto& entry) {
          return std::pair(
              std::ranges::count_if(LeavesOf(entry.second.facts),
                                    [&](const std::string& leaf) { return live.contains(leaf); }),
              !entry.second.hooks.empty());
        })->second;
    for (const Hook& hook : trigger.hooks) {
      for (const auto& registration :
           hook.recorded->registration.time == trigger.exchange->time ? own : standing) {
        if (registration->operation == hook.registration.operation &&
            registration->place == hook.registration.place &&
            (!hook.is_for_record || IsAbout(facts, *registration)) &&
            Wants(*registration, hook.registration, hook.recorded->call.request))
          callbacks.push_back(
              Remade(trigger, hook, *registration, facts, call, ++subscriptions.calls));
      }
    }
  }
  if (call.request.method == "DELETE") {
    std::erase_if(standing, [&](const auto& registration) {
      const std::vector<Tree>& path = facts["path"].items();
      return OwnIds(registration->facts).contains(path.back().text()) &&
             std::ranges::equal(std::span(path).first(path.size() - 1),
                                registration->facts["path"].items());
    });
  }
  standing.insert(standing.end(), own.begin(), own.end());
  if (standing.size() > kMaxRegistrations)
    standing.erase(standing.begin(), standing.end() - kMaxRegistrations);
  return callbacks;
}

Callback Webhooks::Remade(const Trigger& trigger, const Hook& hook, const Registration& live,
                          const Tree& facts, const Call& call, std::uint64_t number) const {
  const Exchange& recorded = hook.recorded->call;
  Carrier carrier(trigger.exchange->time, call.now);
  carrier.Equate(hook.registration.facts, live.facts);
  carrier.Equate(trigger.facts, facts);
  const Body body = ParseBody(recorded.request.headers, recorded.request.body);
  const Tree headers = FieldsToTree(recorded.request.headers);
  carrier.Renew(Tree::Array({body.tree, headers}),
                FormatTimestamp(call.now) + std::to_string(number));

  const Url url = SplitUrl(live.url);
  Request request{recorded.request.method,
                  url.target + carrier.Carried(recorded.request.target).text(),
                  recorded.request.headers};
  for (auto& [name, value] : request.headers) {
    if (!HasWord(name, {"content", "agent", "tracelore"}))
      value = carrier.Carried(value, name).text();
  }
  request.body = body.format == "bytes" ? recorded.request.body
                                        : FormatBody(body.format, carrier.Carried(body.tree));
  if (!trigger.exchange->origin.empty()) Relink(request, trigger.exchange->origin, call.base);
  const std::set<std::string> secrets = ValuesUnder(live.facts, {"secret"});
  Sign(secret_.empty() && !secrets.empty() ? *secrets.begin() : secret_, call.now, request);
  return {
      OriginOf(url), std::move(request),
      std::max(Duration(), recorded.time - trigger.exchange->time - trigger.exchange->duration)};
}

}  // namespace tracelore
