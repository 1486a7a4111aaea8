#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "state/store/record.h"

// Sorting and paging of lists.
namespace tracelore::state {

// A sort key is a value, descending(KEY), or by(KEY, KEY, ...). Equal keys keep their order.
void SortByKey(std::vector<std::pair<Value, const Record*>>& records);

// How many items a page and those before it have at most.
inline double EndOfWindow(Value skip, Value limit) {
  if (limit == nullptr || !limit->has_number() || limit->number < 0) return HUGE_VAL;
  return limit->number + (skip != nullptr && skip->has_number() ? std::max(0.0, skip->number) : 0);
}

// Keeps one page.
template <typename Item>
void KeepWindow(Value skip, Value limit, std::vector<Item>& items) {
  const auto count = [&](Value number) {
    return static_cast<std::ptrdiff_t>(
        std::clamp(number->number, 0.0, static_cast<double>(items.size())));
  };
  if (skip != nullptr && skip->has_number())
    items.erase(items.begin(), items.begin() + count(skip));
  if (limit != nullptr && limit->has_number() && limit->number >= 0) items.resize(count(limit));
}

}  // namespace tracelore::state
