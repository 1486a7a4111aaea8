#include "virtualize/state/cassette.h"

#include <re2/re2.h>

#include <cmath>
#include <map>
#include <numeric>
#include <span>

#include "base/json.h"
#include "base/secret_names.h"
#include "base/text.h"
#include "traffic/message/message.h"
#include "traffic/session_lines.h"
#include "virtualize/state/values/times.h"

namespace tracelore::state {
namespace {

// A time this close to the recording is the service's present, or an expiry counted from it.
constexpr double kPastSeconds = 3600;
constexpr double kFutureSeconds = 400 * 86400;
constexpr std::size_t kMaxSubstitutes = 10'000;

double Seconds(Time time) { return std::chrono::duration<double>(time.time_since_epoch()).count(); }

// Headers that change what is asked, as opposed to who relays it or how the call is labelled.
bool IsDecisive(const std::string& header) {
  return NamesSecret(header) || header.starts_with("if-") ||
         IsOneOf(header, {"range", "depth", "destination", "prefer"}) ||
         HasWord(header, {"source", "user", "action", "soapaction", "target", "tenant"});
}

bool IsLabel(const std::string& path, const Tree& recorded) {
  return path == "json.id" && !recorded["json"]["method"].absent();
}

// Whether the requests ask the same. Adds the values in which they harmlessly differ.
bool Repeats(const Request& request, const Request& recorded, const std::vector<Field>& substitutes,
             std::vector<Field>& differences) {
  const Tree asked = RequestTree(request, {});
  const Tree before = RequestTree(recorded, {});
  std::map<std::string, std::string> leaves;
  ForEachLeaf(asked, "",
              [&](const std::string& path, const Tree& leaf) { leaves[path] = leaf.text(); });
  const auto matters = [](const std::string& path) {
    return path != "headers" && (!path.starts_with("headers.") || IsDecisive(path.substr(8)));
  };
  bool same = true;
  ForEachLeaf(before, "", [&](const std::string& path, const Tree& leaf) {
    auto now = leaves.extract(path);
    if (now && now.mapped() == leaf.text()) return;
    const Field difference{leaf.text(), now ? now.mapped() : ""};
    const bool is_known = now && std::ranges::count(substitutes, difference) > 0;
    same &= is_known || !matters(path) || (now && IsLabel(path, before));
    if (now && !is_known && !IsOneOf(path, {"headers.accept", "headers.content-type"}))
      differences.push_back(difference);
  });
  return same &&
         std::ranges::none_of(leaves, [&](const auto& leaf) { return matters(leaf.first); });
}

bool Mentions(const Request& request, const std::string& text) {
  return Contains(request.body, text) || Contains(request.target, text);
}

}  // namespace

const std::vector<Session>& Cassettes::sessions() const {
  std::call_once(parsed_, [&] {
    sessions_ = FromSessionLines(std::exchange(lines_, {}), "", 1).value_or(std::vector<Session>());
  });
  return sessions_;
}

std::optional<Response> Playhead::Play(const Request& request, Time now) {
  if (candidates_ && candidates_->empty()) return std::nullopt;
  const std::vector<Session>& sessions = cassettes_->sessions();
  if (!candidates_) {
    candidates_.emplace(sessions.size());
    std::iota(candidates_->begin(), candidates_->end(), 0);
  }
  std::vector<Field> differences;
  const Exchange* played = nullptr;
  std::erase_if(*candidates_, [&](std::size_t index) {
    if (position_ >= sessions[index].exchanges.size()) return true;
    const Exchange& exchange = sessions[index].exchanges[position_];
    const Request& recorded = exchange.request;
    std::vector<Field> own;
    const auto size_gap = std::abs(std::ssize(recorded.body) - std::ssize(request.body));
    if (recorded.method != request.method || recorded.path() != request.path() ||
        size_gap > std::ssize(recorded.body) + 64)
      return true;
    if (recorded != request && !Repeats(request, recorded, substitutes_, own)) return true;
    if (played != nullptr) return played->response.status != exchange.response.status;
    std::tie(played, differences) = std::pair(&exchange, own);
    return false;
  });
  if (played == nullptr) return std::nullopt;
  ++position_;

  Response response = played->response;
  const double recorded_at = Seconds(played->time);
  const auto present = [&](const std::string& text) {
    for (const std::vector<Field>* known : {&differences, &substitutes_}) {
      if (const auto found = std::ranges::find(*known, text, &Field::name); found != known->end())
        return found->value;
    }
    const double time = ReadInstant(text, ParseNumber(text).value_or(NAN));
    const Session& session = sessions[candidates_->front()];
    const bool is_sent =
        std::ranges::any_of(std::span(session.exchanges).first(position_),
                            [&](const Exchange& e) { return Mentions(e.request, text); });
    const double start = Seconds(session.exchanges.front().time);
    if (!(time > start - kPastSeconds && time < recorded_at + kFutureSeconds) || is_sent)
      return text;
    std::string moved =
        WriteInstant(time + std::round(Seconds(now) - recorded_at), InstantFormat(text));
    if (substitutes_.size() < kMaxSubstitutes) substitutes_.push_back({text, moved});
    return moved;
  };
  static const RE2 instant(
      R"((\d{4}-\d\d-\d\d[T ][\d:]{8}(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?|\w{3}, \d\d.\w{3}.\d{4} [\d:]{8} GMT|\b[12]\d{9}(?:\d{3})?\b))",
      RE2::Latin1);
  const auto move_times = [&](std::string& text) {
    std::string moved;
    re2::StringPiece rest(text);
    const char* done = text.data();
    for (re2::StringPiece found; RE2::FindAndConsume(&rest, instant, &found);
         done = found.data() + found.size()) {
      const std::string_view before(text.data(), found.data() - text.data());
      // A long number is a time only if its name says so.
      const bool is_time =
          !IsDigits({found.data(), found.size()}) ||
          HasWord(before.substr(before.size() - std::min<std::size_t>(before.size(), 24)),
                  {"at", "on", "time", "timestamp", "date", "created", "updated", "expires", "exp",
                   "iat"});
      moved.append(done, found.data())
          .append(is_time ? present(std::string(found)) : std::string(found));
    }
    text = moved + text.substr(done - text.data());
  };
  for (Field& header : response.headers) {
    header.value = std::ranges::count(differences, header.value, &Field::name) > 0
                       ? present(header.value)
                       : header.value;
    move_times(header.value);
  }
  move_times(response.body);
  if (std::optional<Tree> json = differences.empty() ? std::nullopt : ParseJson(response.body)) {
    const Tree sent = ParseJson(request.body).value_or(Tree());
    for (std::size_t i = 0; i < json->keys().size(); ++i) {
      Tree& member = json->items()[i];
      const bool is_echo = std::ranges::count(differences, member.text(), &Field::name) > 0;
      if (is_echo && json->keys()[i] == "id" && !sent["id"].absent())
        member = sent["id"];
      else if (is_echo && member.is_string() && member.text().size() >= 8)
        member = present(member.text());
    }
    response.body = ToJson(*json);
  }
  return response;
}

}  // namespace tracelore::state
