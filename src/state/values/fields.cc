#include "state/values/fields.h"

#include <deque>

#include <absl/strings/ascii.h>
#include <re2/re2.h>
#include "base/text.h"
#include "traffic/message/message.h"
#include "virtualize/lexicon.h"

namespace tracelore::state {
namespace {

constexpr std::size_t kNamedElements = 4;
constexpr std::size_t kMaxShortNames = 600;

void CollectLeavesBelow(Pool& pool, const Leaf& at, std::vector<Leaf>& leaves) {
  if (at.value->is_text_or_number()) leaves.push_back(at);
  for (std::size_t i = 0; i < at.value->items.size(); ++i) {
    Leaf child = at;
    child.value = at.value->items[i];
    child.place = at.value->is_object() ? MemberPlace(pool, at.place, at.value->keys[i])
                                        : ElementPlace(pool, at.place, i);
    if (at.element == nullptr && at.value->is_array() && child.place.text().ends_with('*')) {
      child.element = child.value;
      child.index = static_cast<int>(i);
    }
    CollectLeavesBelow(pool, child, leaves);
  }
}

Value Index(Pool& pool, std::size_t index) { return pool.String(std::to_string(index)); }

bool IsIdWord(const std::string& word) { return IsOneOf(word, lexicon::kIdWords); }

// The words of the last name, with "pageid" as two.
std::vector<std::string> NameWords(std::string_view path) {
  static const RE2 word(
      R"(.*(valid|paid|laid|said|oid|grid|brid|fluid|quid|solid|rapid|acid|vivid|humid|amid|uid|maid|braid|rigid|forbid))");
  std::vector<std::string> words = Words(LastName(path));
  if (!words.empty() && words.back().size() > 4 && words.back().ends_with("id") &&
      !RE2::FullMatch(words.back(), word)) {
    words.back().resize(words.back().size() - 2);
    words.emplace_back("id");
  }
  return words;
}

struct Meaning {
  bool is_id = false;
  bool is_key = false;
  std::string referent;
};

Meaning ReadName(std::string_view path) {
  std::vector<std::string> words = NameWords(path);
  const bool is_id = !words.empty() && IsIdWord(words.back());
  const bool is_key = is_id || (!words.empty() && IsOneOf(words.back(), lexicon::kKeyWords));
  if (is_id) words.pop_back();
  std::string noun = Join(words, "_");
  if (noun == "object" && is_id) {
    noun.clear();
  } else if (noun.ends_with("ies")) {
    noun.replace(noun.size() - 3, 3, "y");
  } else if (noun.ends_with('s') && !noun.ends_with("ss") && !noun.ends_with("us")) {
    noun.pop_back();
  }
  return {is_id, is_key, std::move(noun)};
}

// The same few names are asked about millions of times. Valid until the next call.
const Meaning& MeaningOf(std::string_view path) {
  constexpr std::size_t kMostKeptBytes = 1 << 20;
  thread_local absl::flat_hash_map<std::string, Meaning> known;
  thread_local std::size_t bytes = 0;
  if (const auto found = known.find(absl::string_view(path.data(), path.size()));
      found != known.end())
    return found->second;
  if (bytes += path.size() + sizeof(Meaning); bytes > kMostKeptBytes) {
    known.clear();
    bytes = 0;
  }
  return known.emplace(path, ReadName(path)).first->second;
}

class ShortNamer {
 public:
  ShortNamer(Pool& pool, bool enter_arrays) : pool_(pool), enter_arrays_(enter_arrays) {}

  Facts Name(Value root) {
    pending_.push_back({root, nullptr, true});
    for (; !pending_.empty() && named_ < kMaxShortNames; pending_.pop_front()) {
      const Pending parent = pending_.front();
      if (parent.value->is_object()) NameMembers(parent);
      if (parent.value->is_array() && enter_arrays_) NameElements(parent);
    }
    return std::move(facts_);
  }

 private:
  struct Pending {
    Value value;
    Value name;
    bool claims_bare_names;
  };

  void NameMembers(const Pending& parent) {
    for (std::size_t i = 0; i < parent.value->items.size() && named_ < kMaxShortNames; ++i) {
      const Value child = parent.value->items[i];
      const Value key = WithoutPrefix(pool_, parent.value->keys[i]);
      // Such a member is its parent's content, in a wrapper.
      if (key->text.starts_with('#') && parent.name != nullptr && key->text != "#lines") {
        facts_.Set(parent.name, child);
        Enqueue(child, parent.name, parent.claims_bare_names);
        continue;
      }
      const bool is_bare = parent.claims_bare_names && facts_.SetIfNew(key, child);
      const Value qualified = pool_.Dotted(parent.name, key);
      if (!is_bare || IsOneOf(key->text, {"id", "name", "key", "value", "type"}))
        facts_.SetIfNew(qualified, child);
      Enqueue(child, is_bare ? key : qualified, parent.claims_bare_names);
    }
  }

  void NameElements(const Pending& parent) {
    const std::vector<Value>& items = parent.value->items;
    const bool has_one_object = std::ranges::count_if(items, &Atom::is_object) == 1;
    const bool are_arguments =
        parent.name != nullptr && IsOneOf(parent.name->text, lexicon::kArgumentLists);
    for (std::size_t i = 0; i < std::min(items.size(), (are_arguments ? 2 : 1) * kNamedElements);
         ++i) {
      const Value name = pool_.Dotted(parent.name, Index(pool_, i));
      facts_.SetIfNew(name, items[i]);
      Enqueue(items[i], name, parent.claims_bare_names && (has_one_object || are_arguments));
    }
  }

  void Enqueue(Value value, Value name, bool claims_bare_names) {
    ++named_;
    if (value->is_container()) pending_.push_back({value, name, claims_bare_names});
  }

  Pool& pool_;
  bool enter_arrays_;
  std::deque<Pending> pending_;
  std::size_t named_ = 0;
  Facts facts_;
};

}  // namespace

Place ElementPlace(Pool& pool, Place array_place, std::size_t index) {
  const bool is_positional =
      array_place.is_set() && index < 16 &&
      (array_place.text().ends_with(".params") || array_place.text().ends_with(".args"));
  return MemberPlace(pool, array_place, is_positional ? Index(pool, index) : pool.String("*"));
}

void CollectLeaves(Pool& pool, Value value, Place place, std::vector<Leaf>& leaves) {
  if (value != nullptr) CollectLeavesBelow(pool, {place, value}, leaves);
}

void Flatten(Pool& pool, Value value, Value path, int depth, Facts& facts) {
  if (value == nullptr) return;
  if (path != nullptr) facts.Set(path, value);
  const std::size_t limit = value->is_array() ? 2 * kNamedElements : kMaxShortNames;
  for (std::size_t i = 0; depth > 0 && i < std::min(value->items.size(), limit); ++i) {
    Flatten(pool, value->items[i],
            pool.Dotted(path, value->is_object() ? value->keys[i] : Index(pool, i)), depth - 1,
            facts);
  }
}

Facts ByShortName(Pool& pool, Value value, bool enter_arrays) {
  return value == nullptr ? Facts() : ShortNamer(pool, enter_arrays).Name(value);
}

Value WithoutPrefix(Pool& pool, Value key) {
  const std::string& name = key->text;
  const auto start =
      std::find_if(name.rbegin(), name.rend(), [](char c) { return c == ':' || c == '@'; }).base();
  return start == name.begin() || start == name.end() ? key : pool.String({start, name.end()});
}

bool IsCallEnvelope(Value object) {
  return object->keys.size() <= 4 && object->Member("result") != nullptr &&
         (object->Member("jsonrpc") != nullptr || object->Member("id") != nullptr);
}

Value Unwrapped(Value value, Value record) {
  if (value != nullptr && IsCallEnvelope(value)) value = value->Member("result");
  while (value != nullptr && value->is_object()) {
    const auto is_content = [](Value key) {
      return !key->text.starts_with("@xmlns") && !key->text.ends_with("Header");
    };
    const auto content = std::ranges::find_if(value->keys, is_content);
    if (std::ranges::count_if(value->keys, is_content) != 1 ||
        !value->items[content - value->keys.begin()]->is_object() ||
        (record != nullptr && record->Member((*content)->text) != nullptr))
      break;
    value = value->items[content - value->keys.begin()];
  }
  return value;
}

std::string Normalised(std::string_view name) {
  std::string letters;
  for (const char c : name) {
    if (absl::ascii_isalnum(c)) letters += absl::ascii_tolower(c);
  }
  return letters;
}

bool NamesId(std::string_view path) { return MeaningOf(path).is_id; }
bool NamesKey(std::string_view path) { return MeaningOf(path).is_key; }
std::string Referent(std::string_view path) { return MeaningOf(path).referent; }

}  // namespace tracelore::state
