#include "standin/protocols/conversation.h"

#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/url.h"
#include "traffic/message/fields.h"
#include "virtualize/operations/path_templates.h"

namespace tracelore {
namespace {

using BeatKind = Beat::Kind;

Tree OpeningOf(const Request& request) {
  return Tree::Object({{"target", std::string(request.path())},
                       {"path", Tree::Strings(PathSegments(request.path()))},
                       {"query", FieldsToTree(ParseForm(request.query()))}});
}

Tree ContentOf(const Tree& message) {
  const auto inner = PrefixedJson::In(message.text());
  return inner ? inner->json : message;
}

// Whether it is the same kind of message, whatever its values.
bool FitsRecorded(const Tree& recorded, const Tree& sent) {
  const Tree old = ContentOf(recorded);
  const Tree now = ContentOf(sent);
  if (old.kind() != now.kind()) return false;
  if (old.is_array())
    return old.size() == 0 || now.size() == 0 || !old.items()[0].is_string() ||
           IsDigits(old.items()[0].text()) || old.items()[0] == now.items()[0];
  for (const char* selector : {"type", "op", "method", "action", "event", "cmd", "command"}) {
    if (old[selector].is_scalar() && old[selector] != now[selector]) return false;
  }
  return old.size() == 0 || now.size() == 0 ||
         std::ranges::any_of(old.keys(),
                             [&](const std::string& key) { return !now[key].absent(); });
}

int SharedValues(const Tree& old, const Tree& now) {
  int shared = old.is_scalar() && old == now ? 1 : 0;
  for (std::size_t i = 0; i < old.size(); ++i) {
    if (old.is_object() || i < now.size())
      shared += SharedValues(old.items()[i], old.is_object() ? now[old.keys()[i]] : now.items()[i]);
  }
  return shared;
}

std::size_t FirstTurn(const Script& script) {
  return std::ranges::find_if(
             script.steps,
             [](const Script::Step& step) { return step.beat.kind != BeatKind::kReceived; }) -
         script.steps.begin();
}

// Below zero if the client did not send such a message at this step.
int Likeness(const Script& script, std::size_t step, const Tree& message) {
  if (step >= script.steps.size() || script.steps[step].beat.kind != BeatKind::kSent ||
      !FitsRecorded(script.steps[step].message, message))
    return -1;
  return SharedValues(ContentOf(script.steps[step].message), ContentOf(message));
}

}  // namespace

Script::Script(const Exchange& recorded) : exchange(&recorded) {
  const auto messages = [](const std::string& body) {
    const Tree tree = ParseJson(body).value_or(Tree::Array());
    return tree.is_array() ? tree.items() : std::vector{tree};
  };
  std::array sides = {messages(recorded.request.body), messages(recorded.response.body)};
  if (recorded.response.status >= 300) sides[1].clear();
  std::vector<Beat> beats = recorded.beats;
  if (beats.empty() && !recorded.is_socket()) {
    beats.resize(sides[0].size(), {BeatKind::kSent});
    beats.push_back({BeatKind::kEnd});
    beats.resize(beats.size() + sides[1].size(), {BeatKind::kReceived});
  }
  std::array<std::size_t, 2> next{};
  for (const Beat& beat : beats) {
    const auto side = static_cast<std::size_t>(beat.kind);
    if (beat.kind == BeatKind::kEnd) {
      steps.push_back({beat});
    } else if (next.at(side) < sides.at(side).size()) {
      steps.push_back({beat, std::move(sides.at(side)[next.at(side)++])});
    }
  }
}

std::vector<const Script*> ScriptsFor(const std::vector<Script>& scripts, const Request& request) {
  std::vector<const Script*> found;
  int best = 0;
  for (const Script& script : scripts) {
    const Request& old = script.exchange->request;
    if (old.method != request.method ||
        script.exchange->is_socket() != IsWebSocket(request.headers))
      continue;
    const int fit = old.target == request.target   ? 3
                    : old.path() == request.path() ? 2
                    : script.exchange->is_socket() &&
                            LikelyTemplate(old.path()) == LikelyTemplate(request.path())
                        ? 1
                        : -1;
    if (fit > best) found.clear();
    if (fit >= best) found.push_back(&script);
    best = std::max(best, fit);
  }
  return found;
}

Conversation::Conversation(std::vector<const Script*> scripts, const Request& request, Time now)
    : rivals_(std::move(scripts)), opening_(OpeningOf(request)), now_(now), carrier_(now, now) {
  Follow(*rivals_.front());
}

void Conversation::Follow(const Script& script) {
  Carrier carrier(script.exchange->time, now_);
  carrier.Equate(OpeningOf(script.exchange->request), opening_);
  // The client has heard the greeting of the script before.
  for (std::size_t i = 0; i < std::min(next_, FirstTurn(script)); ++i)
    carrier.Equate(script.steps[i].message, carrier_.Carried(script_->steps[i].message));
  if (script_ != nullptr) next_ = FirstTurn(script);
  script_ = &script;
  carrier_ = std::move(carrier);
}

Conversation::Lines Conversation::SayFrom(std::size_t& step) const {
  const std::vector<Script::Step>& steps = script_->steps;
  Lines lines;
  for (; step < steps.size() && steps[step].beat.kind == BeatKind::kReceived; ++step)
    lines.push_back({carrier_.Carried(steps[step].message),
                     steps[step].beat.at - (step == 0 ? Duration() : steps[step - 1].beat.at)});
  return lines;
}

std::optional<Conversation::Lines> Conversation::Hear(const Tree& message) {
  if (const std::vector<const Script*> rivals = std::exchange(rivals_, {}); !rivals.empty()) {
    const Script* const best = *std::ranges::max_element(rivals, {}, [&](const Script* script) {
      return Likeness(*script, FirstTurn(*script), message);
    });
    if (best != script_) Follow(*best);
  }
  // One that comes out of turn, such as a heartbeat, gets the answers of its like.
  std::size_t step = next_;
  for (std::size_t other = 0;
       Likeness(*script_, next_, message) < 0 && other < script_->steps.size(); ++other) {
    if (Likeness(*script_, other, message) > Likeness(*script_, step, message)) step = other;
  }
  if (Likeness(*script_, step, message) < 0) return std::nullopt;
  carrier_.Equate(script_->steps[step].message, message);
  return step == next_ ? SayFrom(++next_) : SayFrom(++step);
}

Conversation::Lines Conversation::End() {
  const std::vector<Script::Step>& steps = script_->steps;
  while (next_ < steps.size() && steps[next_++].beat.kind != BeatKind::kEnd) {
  }
  return SayFrom(next_);
}

Headers Conversation::Trailers() const {
  Headers headers = script_->exchange->response.headers;
  Headers trailers = TakeTrailers(headers);
  for (Field& trailer : trailers) {
    if (trailer.name != "grpc-status")
      trailer.value = carrier_.Carried(trailer.value, trailer.name).text();
  }
  return trailers;
}

}  // namespace tracelore
