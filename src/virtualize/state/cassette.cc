#include "virtualize/state/cassette.h"

#include <re2/re2.h>

#include <cmath>
#include <map>
#include <numeric>
#include <span>

#include <ranges>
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
             std::vector<Field>& differences, bool by_anyone = false) {
  const Tree asked = RequestTree(request, {});
  const Tree before = RequestTree(recorded, {});
  std::map<std::string, std::string> leaves;
  ForEachLeaf(asked, "",
              [&](const std::string& path, const Tree& leaf) { leaves[path] = leaf.text(); });
  const auto matters = [&](const std::string& path) {
    if (by_anyone && path.starts_with("headers.") && NamesSecret(path.substr(8))) return false;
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

// Rules most requests out without parsing them.
bool MayRepeat(const Request& request, const Request& recorded) {
  const auto size_gap = std::abs(std::ssize(recorded.body) - std::ssize(request.body));
  return recorded.method == request.method && recorded.path() == request.path() &&
         size_gap <= std::ssize(recorded.body) + 64;
}

template <typename Move>
void MoveTimes(std::string& text, const Move& move) {
  static const RE2 instant(
      R"((\d{4}-\d\d-\d\d[T ][\d:]{8}(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?|\w{3}, \d\d.\w{3}.\d{4} [\d:]{8} GMT|\b[12]\d{9}(?:\d{3})?\b))",
      RE2::Latin1);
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
        .append(is_time ? move(std::string(found)) : std::string(found));
  }
  text = moved + text.substr(done - text.data());
}

void EchoInBody(const Request& request, const std::vector<Field>& differences, std::string& body) {
  std::optional<Tree> json = differences.empty() ? std::nullopt : ParseJson(body);
  if (!json) return;
  const Tree sent = ParseJson(request.body).value_or(Tree());
  for (std::size_t i = 0; i < json->keys().size(); ++i) {
    Tree& member = json->items()[i];
    const auto echo = std::ranges::find(differences, member.text(), &Field::name);
    if (echo == differences.end()) continue;
    if (json->keys()[i] == "id" && !sent["id"].absent()) {
      member = sent["id"];
    } else if (member.is_string() && member.text().size() >= 8) {
      member = echo->value;
    }
  }
  body = ToJson(*json);
}

bool Mentions(const Request& request, const std::string& text) {
  return Contains(request.body, text) || Contains(request.target, text);
}

}  // namespace

const std::vector<Session>& Cassettes::sessions() const {
  std::call_once(parsed_, [&] {
    sessions_ = FromSessionLines(std::exchange(lines_, {}), "", 1).value_or(std::vector<Session>());
    for (const Session& session : sessions_) {
      for (const Exchange& exchange : session.exchanges)
        by_path_[std::string(exchange.request.path())].push_back(&exchange);
    }
    for (auto& [path, exchanges] : by_path_)
      std::ranges::stable_sort(exchanges, {}, &Exchange::time);
  });
  return sessions_;
}

std::span<const Exchange* const> Cassettes::AtPath(const Request& request) const {
  sessions();
  const auto found = by_path_.find(request.path());
  return found == by_path_.end() ? std::span<const Exchange* const>() : found->second;
}

std::optional<Response> Playhead::Newest(const Request& request, int status, Time now) const {
  for (const Exchange* exchange : cassettes_->AtPath(request) | std::views::reverse) {
    std::vector<Field> differences;
    if (MayRepeat(request, exchange->request) &&
        (status == 0 || exchange->response.status == status) &&
        Repeats(request, exchange->request, {}, differences, /*by_anyone=*/true)) {
      return Playhead(*cassettes_).Present({exchange, 1}, request, differences, now);
    }
  }
  return std::nullopt;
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
    if (!MayRepeat(request, recorded)) return true;
    if (recorded != request && !Repeats(request, recorded, substitutes_, own)) return true;
    if (played != nullptr) return played->response.status != exchange.response.status;
    std::tie(played, differences) = std::pair(&exchange, own);
    return false;
  });
  if (played == nullptr) return std::nullopt;
  ++position_;

  return Present(std::span(sessions[candidates_->front()].exchanges).first(position_), request,
                 differences, now);
}

std::string Playhead::Move(const std::string& instant, std::span<const Exchange> earlier,
                           Time now) {
  const auto known = std::ranges::find(substitutes_, instant, &Field::name);
  if (known != substitutes_.end()) return known->value;
  const double time = ReadInstant(instant, ParseNumber(instant).value_or(NAN));
  const double recorded_at = Seconds(earlier.back().time);
  const bool is_near =
      time > Seconds(earlier.front().time) - kPastSeconds && time < recorded_at + kFutureSeconds;
  if (!is_near ||
      std::ranges::any_of(earlier, [&](const Exchange& e) { return Mentions(e.request, instant); }))
    return instant;
  std::string moved =
      WriteInstant(time + std::round(Seconds(now) - recorded_at), InstantFormat(instant));
  if (substitutes_.size() < kMaxSubstitutes) substitutes_.push_back({instant, moved});
  return moved;
}

Response Playhead::Present(std::span<const Exchange> earlier, const Request& request,
                           const std::vector<Field>& differences, Time now) {
  Response response = earlier.back().response;
  const auto move = [&](const std::string& instant) { return Move(instant, earlier, now); };
  for (Field& header : response.headers) {
    const auto echo = std::ranges::find(differences, header.value, &Field::name);
    if (echo != differences.end()) {
      header.value = echo->value;
    } else {
      MoveTimes(header.value, move);
    }
  }
  MoveTimes(response.body, move);
  EchoInBody(request, differences, response.body);
  return response;
}

}  // namespace tracelore::state
