#include "state/program/ordering.h"

namespace tracelore::state {
namespace {

using KeyedRecords = std::vector<std::pair<Value, const Record*>>;

struct Part {
  Value value = nullptr;
  bool descends = false;
};

std::size_t Width(Value key) {
  return key != nullptr && key->items.size() > 1 ? key->items.size() : 1;
}

Part PartOf(Value key, std::size_t column) {
  if (column >= Width(key)) return {};
  if (Width(key) > 1) key = key->items[column];
  const bool descends = key != nullptr && key->items.size() == 1;
  if (descends) key = key->items[0];
  return {key != nullptr && key->kind == Tree::Kind::kNull ? nullptr : key, descends};
}

void SortByColumn(KeyedRecords& records, std::size_t column) {
  // Numbers and text have no common order, so a mixed list is sorted as text.
  bool by_number = true;
  bool by_time = true;
  bool descends = false;
  for (const auto& [key, record] : records) {
    const Part part = PartOf(key, column);
    by_number &= part.value == nullptr || part.value->has_number();
    by_time &= part.value == nullptr || part.value->has_time();
    descends |= part.descends;
  }
  const auto signed_value = [&](const Part& part) {
    return (by_number ? part.value->number : part.value->time) * (part.descends ? -1 : 1);
  };
  std::ranges::stable_sort(records, [&](const auto& first, const auto& second) {
    const Part a = PartOf(first.first, column);
    const Part b = PartOf(second.first, column);
    if (a.value == nullptr || b.value == nullptr)
      return a.value != b.value && (a.value == nullptr) == descends;
    if (by_number || by_time) return signed_value(a) < signed_value(b);
    return descends ? b.value->text < a.value->text : a.value->text < b.value->text;
  });
}

}  // namespace

void SortByKey(KeyedRecords& records) {
  std::size_t columns = 1;
  for (const auto& [key, record] : records) columns = std::max(columns, Width(key));
  while (columns-- > 0) SortByColumn(records, columns);
}

}  // namespace tracelore::state
