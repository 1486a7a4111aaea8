#include "state/program/list_conventions.h"

#include "base/text.h"
#include "state/program/expression.h"
#include "state/values/fields.h"
#include "virtualize/lexicon.h"

namespace tracelore::state {
namespace {

Value FieldOf(const Facts& shown, const std::string& normalised) {
  const auto found = std::ranges::find_if(
      shown, [&](const Facts::Fact& fact) { return Normalised(fact.name->text) == normalised; });
  return found == shown.end() ? nullptr : found->value;
}

bool RelationHolds(Value value, const std::string& relation, Value operand) {
  if (value->is_array())
    return std::ranges::any_of(value->items,
                               [&](Value item) { return RelationHolds(item, relation, operand); });
  if (value->is_object())
    return value->Member("id") == nullptr || RelationHolds(value->Member("id"), relation, operand);
  if (relation.empty()) return value->loose == operand->loose || operand->text == "all";
  const int order = Compare(value, operand);
  return relation == "ne" ? order != 0
         : order == 0     ? relation.ends_with('e')
                          : (order > 0) == relation.starts_with('g');
}

}  // namespace

ListConventions::ListConventions(Pool& pool, const Facts& parameters) : pool_(pool) {
  for (const auto& [name, value] : parameters) {
    if (value->is_text_or_number() && !value->text.empty()) Read(name->text, value);
  }
}

void ListConventions::Read(const std::string& name, Value value) {
  const std::string plain = Normalised(name);
  const bool is_order = IsOneOf(plain, lexicon::kSortFields);
  if (IsOneOf(plain, lexicon::kUnrecordedLimitFields)) {
    limit_ = value;
  } else if (IsOneOf(plain, {"offset", "skip"})) {
    offset_ = value;
  } else if (plain == "page") {
    page_ = value;
  } else if (is_order && IsOneOf(Lower(value->text), {"asc", "desc"})) {
    descends_ = Lower(value->text) == "desc";
  } else if (is_order) {
    descends_ |= value->text.starts_with('-');
    sort_field_ = Normalised(value->text);
  } else {
    std::vector<std::string> words = Words(name);
    const bool compares = words.size() > 1 && IsOneOf(words.back(), lexicon::kComparisonSuffixes);
    const std::string relation = compares ? words.back() : "";
    if (compares) words.pop_back();
    tests_.push_back({Join(words, ""), relation, value});
  }
}

bool ListConventions::Admits(const Facts& shown) const {
  return std::ranges::all_of(tests_, [&](const Test& test) {
    const Value value = FieldOf(shown, test.field);
    return value == nullptr || RelationHolds(value, test.relation, test.operand);
  });
}

Value ListConventions::SortKey(const Facts& shown) const {
  const Value key = sort_field_.empty() ? nullptr : FieldOf(shown, sort_field_);
  if (key == nullptr || key->is_container()) return nullptr;
  return descends_ ? pool_.Array({key}) : key;
}

Value ListConventions::Skip(Value learned, Value limit) const {
  if (page_ != nullptr && limit != nullptr)
    return pool_.Number((page_->number - 1) * limit->number);
  return offset_ != nullptr ? offset_ : learned;
}

}  // namespace tracelore::state
