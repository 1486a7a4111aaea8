#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "state/values/value.h"

namespace tracelore::state {

// Values by name.
class Facts {
 public:
  struct Fact {
    Value name;
    Value value;

    bool operator==(const Fact&) const = default;
  };

  Value Get(Value name) const {
    const auto found = std::ranges::lower_bound(facts_, name, BySerial(), &Fact::name);
    return found != facts_.end() && found->name == name ? found->value : nullptr;
  }

  // An undefined value removes the name.
  void Set(Value name, Value value) {
    const auto found = std::ranges::lower_bound(facts_, name, BySerial(), &Fact::name);
    if (found == facts_.end() || found->name != name) {
      if (value != nullptr) facts_.insert(found, {name, value});
    } else if (value == nullptr) {
      facts_.erase(found);
    } else {
      found->value = value;
    }
  }

  // Returns whether the name was new.
  bool SetIfNew(Value name, Value value) {
    const bool is_new = Get(name) == nullptr;
    if (is_new) Set(name, value);
    return is_new;
  }

  // These facts, with those of `newer` in place of any of the same name.
  Facts Updated(const Facts& newer) const {
    Facts merged;
    merged.facts_.reserve(facts_.size() + newer.facts_.size());
    std::ranges::set_union(newer.facts_, facts_, std::back_inserter(merged.facts_), BySerial(),
                           &Fact::name, &Fact::name);
    return merged;
  }

  template <typename Predicate>
  void EraseIf(Predicate predicate) {
    std::erase_if(facts_, predicate);
  }

  void Shrink() { facts_.shrink_to_fit(); }

  auto begin() const { return facts_.begin(); }
  auto end() const { return facts_.end(); }
  bool empty() const { return facts_.empty(); }
  bool operator==(const Facts&) const = default;

 private:
  std::vector<Fact> facts_;
};

// Versions of a record share the facts that did not change.
using SharedFacts = std::shared_ptr<const Facts>;

inline SharedFacts Share(Facts facts) {
  facts.Shrink();
  return std::make_shared<const Facts>(std::move(facts));
}

}  // namespace tracelore::state
