#pragma once

#include <optional>
#include <string>
#include <vector>

#include "state/values/facts.h"

namespace tracelore::state {

// What query parameters that no recording has would usually mean for a list: FIELD=VALUE and
// FIELD_gte=VALUE filter it, sort=-FIELD orders it, and limit, offset and page cut it.
class ListConventions {
 public:
  // `parameters` are the unrecorded ones.
  ListConventions(Pool& pool, const Facts& parameters);

  bool Sorts() const { return !sort_field_.empty(); }
  bool ReadsItems() const { return Sorts() || !tests_.empty(); }
  // `shown` are the fields of an item. A parameter that names none of them lets it pass.
  bool Admits(const Facts& shown) const;
  // Null if no parameter orders the list.
  Value SortKey(const Facts& shown) const;
  // In place of those that the program gives.
  Value Limit(Value learned) const { return limit_ != nullptr ? limit_ : learned; }
  Value Skip(Value learned, Value limit) const;

 private:
  struct Test {
    std::string field;
    std::string relation;
    Value operand;
  };

  void Read(const std::string& name, Value value);

  Pool& pool_;
  std::vector<Test> tests_;
  std::string sort_field_;
  bool descends_ = false;
  Value limit_ = nullptr;
  Value offset_ = nullptr;
  Value page_ = nullptr;
};

}  // namespace tracelore::state
