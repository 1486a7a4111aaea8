#include "state/store/matcher.h"

#include <ranges>

#include <array>
#include "base/text.h"
#include "traffic/message/message.h"
#include "virtualize/lexicon.h"

namespace tracelore::state {
namespace {

// An object shows the record with most points, if that has enough. One shared key is enough, and
// so is one text of several words, but a small number or a common word needs further support.
constexpr double kEnough = 0.7;
constexpr double kAnySupport = 0.1;  // Without it, names and expectations add nothing.

// For a value that only this record holds, anywhere in the object.
constexpr double kKey = 1.5;
constexpr double kRichText = 1;
constexpr double kLargeNumberAsKey = 0.6;
constexpr double kWord = 0.45;
constexpr double kTime = 0.3;
constexpr double kSmallNumberAsKey = 0.15;
constexpr double kLeastLargeNumber = 100;  // Counts and positions are mostly below it.
// What lies deeper may belong to a record that this one embeds.
constexpr std::array kShareAtDepth = {1.0, 1.0, 0.6, 0.5};

// For a member, compared with the record's member of that name.
constexpr double kSameId = 0.6;
constexpr double kIdNotYetShown = 0.25;
constexpr double kSameAsSent = 0.2;
constexpr double kSameAsAnswered = 0.01;
constexpr double kAllNamesKnown = 0.4;
// An object with another key shows another record, however many values of this one it embeds.
constexpr double kOtherKey = -3;
constexpr double kOtherNameInReference = -0.7;
constexpr double kOtherId = -0.6;
constexpr double kOtherValue = -0.02;
constexpr std::size_t kMostMembersOfReference = 3;

// For the record as a whole.
constexpr double kShowsItsLink = 1.2;
constexpr double kNamedAsItsKind = 0.45;
constexpr double kNamedAsOtherKind = -0.6;
constexpr double kExpected = 0.35;
constexpr double kIsItsKey = 0.3;
constexpr double kAlive = 0.05;
constexpr double kNewer = 1e-6;  // Breaks ties.

// These bound the work for a large object or a common value.
constexpr std::size_t kMaxMatchedHolders = 24;
constexpr int kMaxMatchDepth = 5;
constexpr int kMaxElements = 8;
constexpr int kMaxMembers = 200;

double Significance(Value value, bool is_key) {
  if (value->is_small_integer() && !is_key) return 0;
  if (value->is_small_integer())
    return value->number < kLeastLargeNumber ? kSmallNumberAsKey : kLargeNumberAsKey;
  if (is_key) return kKey;
  if (value->has_time()) return kTime;
  return value->has_digit || Contains(value->text, " ") ? kRichText : kWord;
}

struct Agreement {
  double score = 0;
  int fields = 0;
};

bool IsOwnId(Value name) { return IsOneOf(name->text, lexicon::kOwnIdNames); }

double Mismatch(Value node, Value name, bool was_sent) {
  if (IsOwnId(name)) return kOtherId;
  const bool is_reference = node->keys.size() <= kMostMembersOfReference;
  return was_sent && name->text == "name" && is_reference ? kOtherNameInReference : kOtherValue;
}

// A member's name, as all records are asked for it.
struct AskedName {
  Value name;
  bool is_own_id;
  bool may_be_key;  // Of some kind.
};
using AskedNames = absl::InlinedVector<AskedName, 16>;

AskedNames NamesToAsk(Pool& pool, Value node, const KeyMembers& key_members) {
  AskedNames names;
  for (const Value written : node->keys) {
    const Value name = WithoutPrefix(pool, written);
    names.push_back({name, IsOwnId(name), key_members.contains({nullptr, name})});
  }
  return names;
}

// The most that any record can get beside its votes, its age and being expected.
double MostBeyondVotes(Value node, const AskedNames& names) {
  double most = kAllNamesKnown + kNamedAsItsKind + kAlive + (names.empty() ? kIsItsKey : 0);
  bool may_show_link = false;
  for (std::size_t i = 0; i < names.size(); ++i) {
    may_show_link |= NamesId(node->keys[i]->text);
    if (!node->items[i]->is_container())
      most += names[i].is_own_id || names[i].may_be_key ? kSameId : kSameAsSent;
  }
  return most + (may_show_link ? kShowsItsLink : 0);
}

// Compares members by name, which tells records apart whose values are all common.
Agreement AgreementWith(Value node, const AskedNames& names, const Record& record, Value key,
                        const KeyMembers& key_members) {
  Agreement agreement;
  std::size_t known = 0;
  for (std::size_t i = 0; i < node->keys.size(); ++i) {
    const auto [name, is_own_id, may_be_key] = names[i];
    const Value value = node->items[i];
    const Value sent = record[Section::kSent].Get(name);
    const Value held = sent != nullptr ? sent : record[Section::kAnswered].Get(name);
    if (held != nullptr) ++known;
    if (value->is_container()) continue;
    const bool is_key = may_be_key && key != nullptr && key_members.contains({record.kind, name});
    agreement.score += kOtherKey * static_cast<double>(is_key && value->loose != key);
    const bool is_id = is_key || is_own_id;
    if (held != nullptr && held->loose == value->loose) {
      agreement.score += is_id && value->loose == key ? kSameId
                         : sent != nullptr            ? kSameAsSent
                                                      : kSameAsAnswered;
      // An envelope repeats its own constants in every answer.
      agreement.fields += sent != nullptr || (value->has_digit && value->text != "0") ? 1 : 0;
    } else if (value->loose == key &&
               (!value->is_small_integer() ||
                (value->number >= kLeastLargeNumber && NamesId(name->text)))) {
      ++agreement.fields;
    } else if (held == nullptr && is_id && value->loose == key) {
      agreement.score += kIdNotYetShown;
      ++agreement.fields;
    } else if (held != nullptr) {
      agreement.score += Mismatch(node, name, sent != nullptr);
    }
  }
  if (known > 0)
    agreement.score +=
        kAllNamesKnown * static_cast<double>(known) / static_cast<double>(node->keys.size());
  return agreement;
}

// A comment shows its own key and that of its post, and perhaps more of the post than of itself.
bool ShowsReference(Value node, const Record& record, const History& history, Value key_name) {
  const auto shows_key = [&](const Record& keyed) {
    const Value key = history.Latest(keyed.id)[Section::kOwn].Get(key_name);
    for (std::size_t i = 0; key != nullptr && i < node->keys.size(); ++i) {
      if (node->items[i]->loose == key && NamesId(node->keys[i]->text) &&
          (!key->is_small_integer() || Referent(node->keys[i]->text) == keyed.kind->text))
        return true;
    }
    return false;
  };
  return !record.links.empty() && shows_key(record) &&
         std::ranges::any_of(record.links, [&](const Record::Link& link) {
           return history.Latest(link.target).kind != record.kind &&
                  shows_key(history.Latest(link.target));
         });
}

}  // namespace

Matcher::Matcher(Pool& pool, const Schema& schema) {
  KeyMembers members;
  for (const OperationSchema& operation : schema.operations) {
    for (const KeySource& source : operation.key_sources) {
      const auto is_rival = [&](const KeySource& other) {
        return other.domain == source.domain &&
               (!other.in_response ||
                (&other != &source && other.place.depth() <= source.place.depth()));
      };
      if (!source.in_response || std::ranges::any_of(operation.key_sources, is_rival)) continue;
      const Value name = pool.String(LastName(source.place.text()));
      members.insert({{source.domain, name}, {nullptr, name}});
    }
  }
  key_members_ = std::make_shared<const KeyMembers>(std::move(members));
}

void Matcher::Index(Pool& pool, RecordId record, Value value, bool is_key) {
  if (value == nullptr || !value->is_text_or_number() ||
      (!is_key && (value->text.size() < 3 || value->is_small_integer())))
    return;
  auto& holders = holders_.Edit(value->loose);
  const auto recent = holders | std::views::reverse | std::views::take(kMaxMatchedHolders);
  if (const auto known = std::ranges::find(recent, record, &Holder::record);
      known != recent.end()) {
    known->is_key |= is_key;
    return;
  }
  holders.push_back({record, is_key});
  if (const Value decoded = Decoded(pool, value)) Index(pool, record, decoded, is_key);
}

void Matcher::Vote(const History& history, int moment, Value node, int depth,
                   absl::flat_hash_map<RecordId, double>& votes) const {
  if (depth < kMaxMatchDepth) {
    for (const Value item :
         node->items | std::views::take(node->is_array() ? kMaxElements : kMaxMembers)) {
      Vote(history, moment, item, depth + 1, votes);
    }
  }
  if (node->is_container()) return;
  absl::InlinedVector<Holder, 4> existing;
  for (const Holder& holder : holders_[node->loose] | std::views::reverse) {
    if (history.At(holder.record, moment) != nullptr) existing.push_back(holder);
    if (existing.size() == kMaxMatchedHolders) break;
  }
  const double weight = kShareAtDepth[std::min<std::size_t>(depth, kShareAtDepth.size() - 1)];
  for (const Holder& holder : existing) {
    const double rivals = holder.is_key ? 1 : static_cast<double>(existing.size());
    votes[holder.record] += weight * Significance(node, holder.is_key) / std::sqrt(rivals);
  }
}

Match Matcher::Find(Pool& pool, const History& history, int moment, Value node,
                    std::span<const Record* const> likely, std::string_view name) const {
  const Value type = node->Member("__typename");
  const std::string noun = Referent(type != nullptr ? type->text : name);
  const bool names_kind = !history.OfKind(pool.String(noun)).empty();
  absl::flat_hash_map<RecordId, double> votes;
  Vote(history, moment, node, 0, votes);
  const Value key_name = pool.String("key");
  const auto is_there = [](const Record* record) { return record != nullptr; };
  Match best{.score = kEnough};
  if (votes.empty() && std::ranges::none_of(likely, is_there)) return best;
  const AskedNames names = NamesToAsk(pool, node, *key_members_);
  const auto consider = [&](const Record* record, double bonus) {
    // A new record gets its key from the very response that shows it.
    const Value key = history.Latest(record->id)[Section::kOwn].Get(key_name);
    const Agreement agreement =
        AgreementWith(node, names, *record, key != nullptr ? key->loose : nullptr, *key_members_);
    const auto vote = votes.find(record->id);
    double score = (vote == votes.end() ? 0 : vote->second) + agreement.score;
    if (score > kAnySupport)
      score += noun.ends_with(record->kind->text) ? kNamedAsItsKind
               : names_kind                       ? kNamedAsOtherKind
                                                  : 0;
    if (node->loose == key && node->number >= kLeastLargeNumber) score += kIsItsKey;
    if (score > kAnySupport)
      score += bonus + (ShowsReference(node, *record, history, key_name) ? kShowsItsLink : 0);
    score += (history.At(record->id, moment)->alive ? kAlive : 0) + kNewer * record->id;
    if (score > best.score) best = {record, score, agreement.fields};
  };
  for (const Record* record : likely) {
    if (record != nullptr) consider(record, kExpected);
  }
  // Most have only a common value's vote, and cannot beat those that come first.
  absl::InlinedVector<std::pair<double, RecordId>, 32> voted;
  for (const auto& [record, vote] : votes) voted.emplace_back(vote, record);
  std::ranges::sort(voted, std::greater());
  const double most = MostBeyondVotes(node, names) + kNewer;
  for (const auto& [vote, record] : voted) {
    if (vote + most + kNewer * record > best.score) consider(history.At(record, moment), 0);
  }
  return best;
}

}  // namespace tracelore::state
