#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "state/examples/customs.h"
#include "state/examples/example.h"

namespace tracelore::state::examples {

// What the client has in place of the values and records of an example. The first word on a value
// counts. The texts that it is given must outlive it.
class Renaming {
 public:
  Renaming(const Customs& customs, const Example& example, const Situation& live)
      : customs_(customs),
        old_(example.situation),
        live_(live),
        is_failure_(example.answered->failed),
        splits_words_(example.answered->format.ends_with("lines") ||
                      example.answered->format == "events") {}

  // `name` is that of the member which has the value.
  void Equate(std::string_view name, const Tree& old, const Tree& now);
  // A key that is too short to tell counts only in links and members that name the record's kind.
  void EquateKey(const Record& record, std::string_view old, std::string_view now);
  // What the record has in place of a key. Nothing if it has no such key.
  std::optional<std::string_view> KeyFor(const Record& record, std::string_view old) const;
  void EquateText(std::string_view old, std::string_view now);
  // Keeps a text for as long as the renaming lives.
  std::string_view Own(std::string text) { return owned_.emplace_back(std::move(text)); }

  void EquateRequests(const Asked& old, const Asked& now);
  void Pair(const Record& old, const Record& now);
  // Equates the values of the paired records, pairs those that their writes named, and so on.
  // With `only_own_writes` it leaves out the writes of the records above the first.
  void PairPending(bool only_own_writes = false);
  // The same, and then for the writes that came right before, as far as they are alike.
  void PairRecentWrites();

  // Null if the record has none.
  const Record* CounterpartOf(const Record& old) const;
  const Record* OriginalOf(const Record& now) const;

  bool Has(std::string_view old) const { return texts_.contains(old); }
  const std::vector<std::pair<std::string_view, std::string_view>>& changes() const {
    return changes_;
  }
  bool is_identity() const { return is_identity_; }

  // Nothing if no word was said on the value, or on any part of it.
  std::optional<std::string> Rename(const Tree& value, std::string_view name) const;
  std::string RenameInside(const std::string& text) const;

 private:
  struct ShortKey;

  void EquateEvents(const Event& old, const Event& now);
  void EquateDocuments(const Tree& old, const Tree& now, std::string_view name);
  void PairEvents(const Record& old, const Record& now);
  void AddChange(std::string_view old, std::string_view now);
  std::optional<std::string> RenameWhole(std::string_view text) const;
  const ShortKey* FindShortKey(std::string_view noun, std::string_view old) const;

  const Customs& customs_;
  const Situation& old_;
  const Situation& live_;
  bool is_failure_;
  bool splits_words_;  // The answer may bring a text word by word.
  absl::flat_hash_map<std::string_view, std::string_view> texts_;
  absl::flat_hash_map<Hash, std::string_view> by_name_;
  struct ShortKey {
    const Record* record;
    std::string_view old;
    std::string_view now;
  };
  std::vector<ShortKey> short_keys_;
  std::vector<std::pair<std::string_view, std::string_view>>
      changes_;  // Those that also count inside texts.
  // The short keys of the request itself, which the message of a failure may quote.
  std::vector<std::pair<std::string_view, std::string_view>> quoted_keys_;
  bool is_identity_ = true;
  std::deque<std::string> owned_;

  std::vector<std::pair<const Record*, const Record*>> pairs_;
  std::size_t next_pair_ = 0;  // The first whose writes are not yet equated.
  std::vector<const Event*> equated_;
};

}  // namespace tracelore::state::examples
