#include "state/examples/renaming.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/text.h"
#include "base/url.h"
#include "state/values/fields.h"

namespace tracelore::state::examples {
namespace {

// These bound the work for one answer.
constexpr std::size_t kMaxEvents = 96;
constexpr std::size_t kMaxPairs = 96;
constexpr std::size_t kMaxChanges = 512;
// A shorter text stands inside others by chance, and a longer one is a document.
constexpr std::size_t kMinInnerBytes = 5;
constexpr std::size_t kMaxInnerBytes = 1024;

bool IsBoundary(std::string_view text, std::size_t at) {
  if (at == 0 || at >= text.size()) return true;
  const bool follows_escape = at >= 3 && text[at - 3] == '%';
  return !absl::ascii_isalnum(text[at - 1]) || !absl::ascii_isalnum(text[at]) || follows_escape;
}

// Where the word stands between spaces or quotes, and so not in a path, a version or a time.
std::size_t FindWord(std::string_view text, std::string_view word) {
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    const std::string_view rest = text.substr(at + word.size());
    if ((at == 0 || Contains(" '\"=#(", text.substr(at - 1, 1))) &&
        (rest == "." || Contains(" '\")", rest.substr(0, 1))))
      return at;
  }
  return std::string::npos;
}

// The words and path segments in which two texts differ.
std::pair<std::string_view, std::string_view> Difference(std::string_view old,
                                                         std::string_view now) {
  std::size_t start = std::ranges::mismatch(old, now).in1 - old.begin();
  start = start == 0 ? 0 : old.find_last_of(" /\"", start - 1) + 1;
  old.remove_prefix(start);
  now.remove_prefix(start);
  std::size_t same =
      std::mismatch(old.rbegin(), old.rend(), now.rbegin(), now.rend()).first - old.rbegin();
  same = old.size() - std::min(old.find_first_of(" /\"", old.size() - same), old.size());
  return {old.substr(0, old.size() - same), now.substr(0, now.size() - same)};
}

bool IsServiceMade(std::string_view name, std::string_view text) {
  return LooksMadeUp(text) || IsInstant(text) || NameRoleOf(name) == NameRole::kId ||
         NameRoleOf(name) == NameRole::kReference;
}

// Whether the word, as in /issues/1 or issue_id, is that of the record's collection.
bool IsCalled(const Record& record, std::string_view word) {
  const std::string noun = Referent(word);
  const std::size_t start = record.kind.rfind('/', record.kind.size() - 3);
  return (std::ranges::count(record.keys, word, &Field::name) > 0 &&
          NameRoleOf(word) == NameRole::kReference) ||
         (!noun.empty() && start != std::string::npos &&
          Contains(Normalised(record.kind.substr(start)),
                   Normalised(noun).substr(0, std::max<std::size_t>(noun.size(), 4) - 1)));
}

Hash NamedValue(std::string_view name, std::string_view text) { return HashOf(Lower(name), text); }

}  // namespace

void Renaming::AddChange(std::string_view old, std::string_view now) {
  if (old != now && old.size() >= kMinInnerBytes && old.size() <= kMaxInnerBytes &&
      changes_.size() < kMaxChanges)
    changes_.emplace_back(old, now);
}

void Renaming::EquateText(std::string_view old, std::string_view now) {
  if (old.empty() || !texts_.try_emplace(old, now).second || old == now) return;
  is_identity_ = false;
  AddChange(old, now);
  if (old.size() > kMaxInnerBytes || now.size() > kMaxInnerBytes) return;
  // As links, slugs and streams of words spell it.
  if (std::string encoded = PercentEncode(old); encoded != old && !Contains(old, "://"))
    AddChange(Own(std::move(encoded)), Own(PercentEncode(now)));
  if (std::string lower = Lower(old); lower != old && !LooksMadeUp(old) && !IsInstant(old))
    AddChange(Own(std::move(lower)), Own(Lower(now)));
  const auto [old_part, new_part] = Difference(old, now);
  const bool is_name = old_part.find_first_of("0123456789") != std::string::npos || splits_words_;
  if (is_name && old_part.size() < old.size() && now.starts_with(old.substr(0, old.size() / 2)) &&
      !IsInstant(old))
    AddChange(old_part, new_part);
}

void Renaming::Equate(std::string_view name, const Tree& old, const Tree& now) {
  if (!old.is_scalar() || !now.is_scalar() || old.text().empty() || now.text().empty() ||
      now.kind() == Tree::Kind::kNull || !(old.is_string() || old.is_number()))
    return;
  const bool is_id = name == "/" || NameRoleOf(name) == NameRole::kId;
  if (is_failure_ && equated_.empty() && old.text().size() < kMinInnerBytes &&
      old.text() != now.text() && (is_id || NameRoleOf(name) == NameRole::kReference)) {
    quoted_keys_.emplace_back(old.text(), now.text());
    is_identity_ = false;
  }
  // Every kind has an id 1.
  if (is_id && !IsTelling(old.text())) return;
  is_identity_ &= !by_name_.try_emplace(NamedValue(name, old.text()), now.text()).second ||
                  old.text() == now.text();
  if (old.is_string() || IsServiceMade(name, old.text())) EquateText(old.text(), now.text());
  // A text body, or a line of one, may hold several names.
  if (!name.empty() || old.text() == now.text()) return;
  const std::vector<std::string_view> olds = Stretches(old.text());
  const std::vector<std::string_view> nows = Stretches(now.text());
  for (std::size_t i = 0; olds.size() == nows.size() && i < olds.size(); ++i) {
    if (olds[i] != nows[i] && IsTelling(olds[i])) EquateText(olds[i], nows[i]);
  }
}

void Renaming::EquateKey(const Record& record, std::string_view old, std::string_view now) {
  if (old.size() < kMinInnerBytes) short_keys_.push_back({&record, old, now});
  is_identity_ &= old == now;
  if (IsTelling(old)) EquateText(old, now);
}

std::optional<std::string_view> Renaming::KeyFor(const Record& record, std::string_view old) const {
  const auto key = std::ranges::find_if(short_keys_, [&](const ShortKey& known) {
    return known.old == old && known.record->address == record.address;
  });
  return key == short_keys_.end() ? std::nullopt : std::optional(key->now);
}

const Renaming::ShortKey* Renaming::FindShortKey(std::string_view noun,
                                                 std::string_view old) const {
  const auto key = std::ranges::find_if(short_keys_, [&](const ShortKey& known) {
    return known.old == old && (!IsDigits(old) || IsCalled(*known.record, noun));
  });
  return key == short_keys_.end() ? nullptr : &*key;
}

void Renaming::EquateRequests(const Asked& old, const Asked& now) {
  for (const Datum::Part part :
       {Datum::Part::kPath, Datum::Part::kBody, Datum::Part::kQuery, Datum::Part::kHeader}) {
    for (const Datum& datum : old.data) {
      const Datum* twin = datum.part == part ? now.At(datum.place) : nullptr;
      if (twin == nullptr || IsOneOf(datum.name, {"accept", "content-type"})) continue;
      if (part == Datum::Part::kHeader && !IsTelling(datum.text())) continue;
      Equate(datum.name, *datum.value, *twin->value);
    }
  }
  if (!now.raw.text().empty()) EquateText(old.raw.text(), now.raw.text());
  // An empty body has a digest too.
  if (old.raw.text().empty() != now.raw.text().empty() &&
      texts_.try_emplace(old.raw.text(), now.raw.text()).second)
    is_identity_ = false;
}

void Renaming::EquateDocuments(const Tree& old, const Tree& now, std::string_view name) {
  if (IsKey(old) && IsServiceMade(name, old.text())) return Equate(name, old, now);
  // Of a list, only equal lengths say which item is which.
  if (old.kind() != now.kind() || (old.is_array() && old.size() != now.size())) return;
  for (std::size_t i = 0; i < old.size(); ++i) {
    old.is_array() ? EquateDocuments(old.items()[i], now.items()[i], name)
                   : EquateDocuments(old.items()[i], Member(now, old.keys()[i], i), old.keys()[i]);
  }
}

void Renaming::EquateEvents(const Event& old, const Event& now) {
  if (equated_.size() >= kMaxEvents || std::ranges::count(equated_, &old) > 0) return;
  equated_.push_back(&old);
  const auto pair = [&](RecordNumber before, RecordNumber after) {
    const Record* a = old_.Find(before);
    const Record* b = live_.Find(after);
    if (a != nullptr && b != nullptr && a->is_born == b->is_born && pairs_.size() < kMaxPairs &&
        CounterpartOf(*a) == nullptr && OriginalOf(*b) == nullptr)
      pairs_.emplace_back(a, b);
  };
  pair(old.made, now.made);
  for (const auto& [place, number] : old.named) {
    const auto twin = std::ranges::find(now.named, place, &std::pair<Hash, RecordNumber>::first);
    if (twin != now.named.end() && place != 0) pair(number, twin->second);
  }
  EquateRequests(*old.asked, *now.asked);
  EquateDocuments(old.answered->body, now.answered->body, "");
  EquateDocuments(old.answered->headers, now.answered->headers, "");
}

void Renaming::PairEvents(const Record& old, const Record& now) {
  const std::vector<SharedEvent>& olds = old.events;
  const std::vector<SharedEvent>& nows = now.events;
  if (olds.empty() || nows.empty()) return;
  // The latest come first, since theirs are the values that show.
  std::vector<const Event*> twins(olds.size());
  const bool is_parallel = old.lineage == now.lineage && olds.size() == nows.size();
  for (std::size_t i = 0; i < olds.size(); ++i) {
    if (is_parallel || (i == 0 && old.is_born && now.is_born)) twins[i] = nows[i].get();
  }
  for (const Hash Event::*likeness : {&Event::literal, &Event::form, &Event::variant}) {
    for (std::size_t i = olds.size(); i-- > 0;) {
      for (std::size_t j = nows.size(); twins[i] == nullptr && j-- > 0;) {
        if (*olds[i].*likeness == *nows[j].*likeness &&
            std::ranges::count(twins, nows[j].get()) == 0)
          twins[i] = nows[j].get();
      }
    }
  }
  for (std::size_t i = olds.size(); i-- > 0;) {
    if (twins[i] != nullptr) EquateEvents(*olds[i], *twins[i]);
  }
}

void Renaming::PairPending(bool only_own_writes) {
  for (; next_pair_ < pairs_.size(); ++next_pair_) {
    const auto [old, now] = pairs_[next_pair_];
    for (const auto& [name, key] : old->keys) {
      auto twin = std::ranges::find(now->keys, name, &Field::name);
      // One of them may be known only by its path.
      if (twin == now->keys.end() && !now->keys.empty() && (name == "/" || old->keys.size() == 1))
        twin = now->keys.begin();
      if (twin != now->keys.end()) EquateKey(*old, key, twin->value);
    }
    // A collection's writes are those of all its members.
    if ((!old->keys.empty() || old->sent) && (next_pair_ == 0 || !only_own_writes))
      PairEvents(*old, *now);
    EquateDocuments(old->document(), now->document(), "");
  }
}

void Renaming::Pair(const Record& old, const Record& now) {
  if (CounterpartOf(old) == nullptr && OriginalOf(now) == nullptr) pairs_.emplace_back(&old, &now);
}

void Renaming::PairRecentWrites() {
  PairPending();
  const std::vector<SharedEvent>& olds = old_.Find(Records::kService)->events;
  const std::vector<SharedEvent>& nows = live_.Find(Records::kService)->events;
  auto now = nows.rbegin();
  for (auto old = olds.rbegin(); old != olds.rend() && now != nows.rend(); ++old) {
    // Those that the records have paired may be interleaved with another test's.
    if (std::ranges::count(equated_, old->get()) > 0 && (*old)->form != (*now)->form) continue;
    if ((*old)->form != (*now)->form) break;
    EquateEvents(**old, **now++);
  }
  PairPending();
}

const Record* Renaming::CounterpartOf(const Record& old) const {
  const auto found = std::ranges::find_if(pairs_, [&](const auto& pair) {
    return pair.first->number == old.number
               ? old.number != kNone || pair.first == &old
               : pair.first->number == kNone && pair.first->address == old.address;
  });
  return found == pairs_.end() ? nullptr : found->second;
}

const Record* Renaming::OriginalOf(const Record& now) const {
  const auto found = std::ranges::find_if(pairs_, [&](const auto& pair) {
    return pair.second->number == now.number && pair.second->address == now.address;
  });
  return found == pairs_.end() ? nullptr : found->first;
}

std::optional<std::string> Renaming::RenameWhole(std::string_view text) const {
  if (const auto digest = customs_.digests.find(StableHash(text));
      digest != customs_.digests.end()) {
    if (const auto source = texts_.find(digest->second.source); source != texts_.end())
      return digest->second.of(source->second);
  }
  const auto found = IsTelling(text) ? texts_.find(text) : texts_.end();
  return found == texts_.end() ? std::nullopt : std::optional(std::string(found->second));
}

std::string Renaming::RenameInside(const std::string& text) const {
  struct Edit {
    std::size_t at;
    std::size_t length;
    std::string replacement;
  };
  std::vector<Edit> edits;
  for (const auto& [old, now] : changes_) {
    for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + 1)) {
      if (IsBoundary(text, at) && IsBoundary(text, at + old.size()))
        edits.push_back({at, old.size(), std::string(now)});
    }
  }
  for (const auto& [old, now] : quoted_keys_) {
    const std::size_t at = FindWord(text, old);
    if (at != std::string::npos) edits.push_back({at, old.size(), std::string(now)});
  }
  if (!customs_.digests.empty() && text.size() <= kMaxInnerBytes) {
    for (const std::string_view part : PartsOf(text)) {
      if (std::optional<std::string> renamed = RenameWhole(part))
        edits.push_back(
            {static_cast<std::size_t>(part.data() - text.data()), part.size(), *renamed});
    }
  }
  // Short keys count as segments of a link or a name.
  for (std::size_t at = text.find_first_of("/:");
       at != std::string::npos && !short_keys_.empty();) {
    const std::size_t end = std::min(text.find_first_of("/?#>\". ", at + 1), text.size());
    const std::size_t start = at == 0 ? 0 : text.rfind('/', at - 1) + 1;
    const std::string_view view = text;
    if (const ShortKey* key =
            FindShortKey(view.substr(start, at - start), view.substr(at + 1, end - at - 1)))
      edits.push_back({at + 1, key->old.size(), std::string(key->now)});
    at = text.find_first_of("/:", at + 1);
  }
  std::ranges::stable_sort(edits, [](const Edit& a, const Edit& b) {
    return std::pair(a.at, b.length) < std::pair(b.at, a.length);
  });
  std::string renamed;
  std::size_t done = 0;
  for (const Edit& edit : edits) {
    if (edit.at < done) continue;
    renamed.append(text, done, edit.at - done).append(edit.replacement);
    done = edit.at + edit.length;
  }
  return renamed.append(text, done);
}

std::optional<std::string> Renaming::Rename(const Tree& value, std::string_view name) const {
  const std::string& text = value.text();
  if (text.empty() || !(value.is_string() || value.is_number())) return std::nullopt;
  if (const auto named = by_name_.find(NamedValue(name, text)); named != by_name_.end())
    return std::string(named->second);
  if (customs_.constants.contains(HashOf(name, text)) && texts_.contains(text)) return std::nullopt;
  if (std::optional<std::string> whole = RenameWhole(text)) return whole;
  if (NameRoleOf(name) == NameRole::kReference ||
      (NameRoleOf(name) == NameRole::kName && !IsDigits(text))) {
    if (const ShortKey* key = FindShortKey(name, text)) return std::string(key->now);
  }
  if (!value.is_string() || is_identity_) return std::nullopt;
  std::string renamed = RenameInside(text);
  return renamed == text ? std::nullopt : std::optional(std::move(renamed));
}

}  // namespace tracelore::state::examples
