#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include "base/secrets/patterns.h"
#include "base/string_pool.h"
#include "learn/hidden_values.h"
#include "traces/attribute_memo.h"
#include "traces/conventions.h"
#include "traces/span.h"

namespace tracelore {

// Assembles spans, which may arrive in any order and from any file, into traces. A span takes about
// 80 bytes, and 8 for each attribute.
class SpanStore {
 public:
  SpanStore() { texts_.Add(""); }

  // From now on, it learns what is hidden or shortened. It may be null, and must outlive the store.
  void NoteRealValuesIn(RealValues* real) { real_values_ = real; }

  // Hides its secrets. Shortens a long text, but keeps it distinct.
  TextId Intern(std::string_view text);
  const std::string& text(TextId id) const { return texts_[id]; }
  const std::string& key(KeyId id) const { return keys_[id]; }
  KeyRole role(KeyId id) const { return notes_[id].role; }

  // Adds an attribute to the next resource or span, under its name in current semantic conventions.
  // A value that is a JSON object gives an attribute for each field.
  void AddAttribute(std::string_view key, std::string_view value) {
    AddAttribute(key, value, memo_);
  }
  // The same with the caller's memo, which may serve only this store.
  void AddAttribute(std::string_view key, std::string_view value, AttributeMemo& memo);
  // Adds what such a memo has found.
  void AddAttributes(std::span<const Attribute> found) {
    pending_.insert(pending_.end(), found.begin(), found.end());
  }
  // Start to fetch what a value, or a span of that trace, will need.
  void ExpectText(std::string_view text) const { texts_.Expect(text); }
  void ExpectTrace(std::string_view id) const {
    if (trace_count() > 0) trace_ids_.Expect(id);
  }
  // Turns the attributes of a flag's evaluation, if some were just added, into one that is named
  // after the flag. Call it after each event; Add() does so for the span's own.
  void FoldFlag();
  void DropAttributes() { pending_.clear(); }
  // Returns the number by which spans refer to it.
  std::uint32_t AddResource();
  // False, and nothing is added, if an id is missing.
  bool Add(std::string_view trace_id, Span span);

  // Moves each span to a new trace for the part that `part_of` gives it. Part 0 stays.
  void SplitTrace(std::uint32_t trace, const std::map<const Span*, std::uint32_t>& part_of);

  // Empty if the span has no attribute in that role.
  TextId Find(const Span& span, KeyRole role) const;
  const Resource& resource(const Span& span) const { return resources_[span.resource]; }
  const Resource& resource(std::uint32_t number) const { return resources_[number]; }
  std::size_t span_count() const { return spans_.size(); }
  std::size_t refused_count() const { return refused_count_; }
  std::uint32_t trace_count() const { return trace_ids_.size(); }
  const std::string& trace_id(std::uint32_t trace) const;
  std::optional<std::uint32_t> FindTrace(std::string_view id) const;
  // Starts to fetch the spans of a trace that will soon be listed.
  void ExpectSpans(std::uint32_t trace) const;
  // Latest arrival first, with any duplicates.
  void ListSpans(std::uint32_t trace, std::vector<const Span*>& spans) const;

  static constexpr std::string_view kUnknownService = "unknown_service";

 private:
  struct KeyNote {
    KeyId current = 0;
    KeyRole role = KeyRole::kOther;
    Secrecy secrecy = Secrecy::kNone;
  };

  void AddNew(std::string_view key, std::string_view value);
  std::uint32_t NumberOfTrace(std::string_view id);
  // False if it is no id. Otherwise `latest_` has its trace.
  bool EnterTrace(std::string_view written);
  KeyId InternKey(std::string_view key);
  void AddPlain(KeyId key, std::string_view value);

  RealValues* real_values_ = nullptr;
  StringPool texts_;
  StringPool keys_;
  std::vector<KeyNote> notes_;
  AttributeMemo memo_;
  std::vector<Attribute> pending_;
  std::vector<std::vector<Attribute>> attribute_blocks_;  // Each stays within its capacity.

  std::deque<Resource> resources_;
  std::map<std::vector<Attribute>, std::uint32_t> resource_numbers_;
  std::size_t refused_count_ = 0;
  StringPool trace_ids_;
  std::string lowered_id_;
  // The latest id as it was written, and its trace. A trace's spans mostly come together.
  std::pair<std::string, std::uint32_t> latest_;
  // Some services keep only the low half of a trace id. Both of these stay empty until ids of both
  // lengths have come.
  std::array<bool, 2> has_length_{};
  absl::flat_hash_map<std::string, std::uint32_t> by_low_half_;
  absl::flat_hash_map<std::uint32_t, std::string> whole_ids_;  // Of those that first came short.
  bool has_flags_ = false;
  std::deque<Span> spans_;
  std::deque<std::uint32_t> earlier_span_;  // Of the same trace, counting from 1.
  std::vector<std::uint32_t> latest_span_;  // Of each trace, likewise.
};

}  // namespace tracelore
