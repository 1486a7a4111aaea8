#include "standin/protocols/carrier.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "base/hash.h"
#include "base/json.h"
#include "base/secrets/values.h"
#include "base/text.h"

namespace tracelore {
namespace {

constexpr std::size_t kMaxPrefixBytes = 32;
// Shorter texts count only whole, and under their own name.
constexpr std::size_t kTellingBytes = 4;
constexpr std::size_t kLeastIdBytes = 8;
// A time further from its exchange is data, such as a date of birth.
constexpr std::chrono::hours kNearTime(24);
constexpr std::size_t kSecondsOfTimestamp = 19;
// A long conversation must not take memory without end.
constexpr std::size_t kMaxCarriedValues = 1000;

// A request's `id` comes back as `reply_to` or `ref`.
std::string RoleOf(const std::string& name) {
  return HasWord(name, {"id", "ref", "reply", "seq", "ack", "correlation"}) ? "#id" : name;
}

}  // namespace

std::optional<PrefixedJson> PrefixedJson::In(std::string_view text) {
  const std::size_t start = text.substr(0, kMaxPrefixBytes).find_first_of("{[");
  std::optional<Tree> json =
      start == std::string_view::npos ? std::nullopt : ParseJson(text.substr(start));
  if (!json) return std::nullopt;
  return PrefixedJson{std::string(text.substr(0, start)), *std::move(json)};
}

void Carrier::Equate(const Tree& old, const Tree& now, const std::string& name) {
  for (std::size_t i = 0; i < old.size(); ++i) {
    if (old.is_object()) {
      Equate(old.items()[i], now[old.keys()[i]], old.keys()[i]);
    } else if (now.is_array() && i < now.size()) {
      Equate(old.items()[i], now.items()[i], name);
    }
  }
  if (!old.is_scalar() || !now.is_scalar() || old.text().empty()) return;
  if (const auto inner = PrefixedJson::In(old.text())) {
    if (const auto live = PrefixedJson::In(now.text())) Equate(inner->json, live->json, name);
    return;
  }
  if (by_name_.size() >= kMaxCarriedValues) *this = Carrier(then_, then_ + shift_);
  by_name_[{name, old.text()}] = by_name_[{RoleOf(name), old.text()}] = now;
  if (name == "path" && IsDigits(old.text())) by_name_[{"#id", old.text()}] = now;
  if (old.text().size() >= kTellingBytes && (old.is_string() || old.is_number()))
    texts_[old.text()] = now.text();
  const std::vector<std::string> olds = Split(old.text(), " ");
  const std::vector<std::string> nows = Split(now.text(), " ");
  // A command in plain text, such as "join lobby".
  for (std::size_t i = 0; name.empty() && olds.size() == nows.size() && i < olds.size(); ++i) {
    if (olds[i].size() >= kTellingBytes) texts_[olds[i]] = nows[i];
  }
}

void Carrier::Renew(const Tree& recorded, std::string_view salt, const std::string& name) {
  for (std::size_t i = 0; i < recorded.size(); ++i)
    Renew(recorded.items()[i], salt, recorded.is_object() ? recorded.keys()[i] : name);
  std::string text = recorded.text();
  const bool is_own_id = IsOneOf(Lower(name), {"id", "event_id", "eventid"}) &&
                         text.size() >= kLeastIdBytes && !IsDigits(text) &&
                         std::ranges::any_of(text, absl::ascii_isdigit);
  if (!IsOneOf(Words(name).empty() ? "" : Words(name).back(), {"id", "uuid", "delivery"}) ||
      (!is_own_id && !LooksRandom(text)) || texts_.contains(text))
    return;
  const std::string fresh = Sha256(text + std::string(salt));
  const bool is_uuid = std::ranges::count(text, '-') == 4;
  constexpr std::size_t kVersionOfUuid = 14;
  constexpr std::size_t kVariantOfUuid = 19;
  for (std::size_t i = is_uuid ? 0 : text.find_last_of("_-") + 1; i < text.size(); ++i) {
    const bool is_fixed = is_uuid && (i == kVersionOfUuid || i == kVariantOfUuid);
    if (absl::ascii_isalnum(text[i]) && !is_fixed) text[i] = fresh[i % fresh.size()];
  }
  texts_[recorded.text()] = text;
}

std::optional<Tree> Carrier::Moved(const Tree& value) const {
  const auto is_near = [&](Time time) { return std::chrono::abs(time - then_) < kNearTime; };
  const std::string& text = value.text();
  if (const auto time = text.size() >= kSecondsOfTimestamp
                            ? ParseTimestamp(text.substr(0, kSecondsOfTimestamp))
                            : std::nullopt;
      time && is_near(*time)) {
    std::string moved = FormatTimestamp(*time + shift_).substr(0, kSecondsOfTimestamp);
    moved[moved.find('T')] = text[moved.find('T')];
    return moved + text.substr(kSecondsOfTimestamp);
  }
  const std::int64_t number = ParseInteger(text).value_or(0);
  const std::int64_t then =
      std::chrono::floor<std::chrono::seconds>(then_).time_since_epoch().count();
  for (const std::int64_t unit : {1, 1000}) {
    if (number > 0 && std::chrono::seconds(std::abs(number / unit - then)) < kNearTime)
      return Tree(value.kind(), std::to_string(number + shift_.count() * unit));
  }
  return std::nullopt;
}

std::string Carrier::CarriedText(const std::string& text) const {
  if (const auto inner = PrefixedJson::In(text)) {
    const Tree carried = Carried(inner->json);
    return carried == inner->json ? text : inner->prefix + ToJson(carried);
  }
  return absl::StrReplaceAll(text, texts_);
}

Tree Carrier::Carried(const Tree& recorded, const std::string& name) const {
  if (recorded.is_container()) {
    Tree carried = recorded;
    for (std::size_t i = 0; i < carried.size(); ++i)
      carried.items()[i] =
          Carried(recorded.items()[i], recorded.is_object() ? recorded.keys()[i] : name);
    return carried;
  }
  const auto typed = [&](const std::string& text) {
    return recorded.is_number() && IsJson(text) && ParseNumber(text) ? Tree(recorded.kind(), text)
                                                                     : Tree(text);
  };
  if (const auto found = by_name_.find({name, recorded.text()}); found != by_name_.end())
    return found->second;
  if (const auto found = by_name_.find({RoleOf(name), recorded.text()}); found != by_name_.end())
    return typed(found->second.text());
  if (const auto found = texts_.find(recorded.text()); found != texts_.end())
    return typed(found->second);
  return Moved(recorded).value_or(recorded.is_string() ? Tree(CarriedText(recorded.text()))
                                                       : recorded);
}

}  // namespace tracelore
