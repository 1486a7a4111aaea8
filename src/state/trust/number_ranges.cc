#include "state/trust/number_ranges.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "state/values/fields.h"
#include "traffic/message/message.h"

namespace tracelore::state {
namespace {

// Limits and discounts seldom start this close to the values that tests use.
constexpr double kFarFactor = 2;

}  // namespace

void NumberRanges::Widen(Ranges& ranges, const Tree& message) {
  ForEachLeaf(message, "", [&](std::string path, const Tree& leaf) {
    static const RE2 position(R"(\.\d+\b)");
    if (!leaf.is_number() || NamesKey(path)) return;
    RE2::GlobalReplace(&path, position, ".*");
    const double number = ParseNumber(leaf.text()).value_or(0);
    Range& range = ranges.try_emplace(path, Range{number, number}).first->second;
    range = {std::min(range.least, number), std::max(range.most, number)};
  });
}

void NumberRanges::Add(const Tree& request, const Tree& response) {
  Widen(sent_, request);
  Widen(answered_, response);
}

bool NumberRanges::IsFarOutside(const Tree& request) const {
  Ranges own;
  Widen(own, request);
  return std::ranges::any_of(own, [&](const auto& field) {
    const auto known = sent_.find(field.first);
    if (known == sent_.end()) return false;
    const auto [least, most] = known->second;
    return field.second.most > most + (kFarFactor - 1) * std::max(std::abs(most), 1.0) ||
           field.second.least < least - std::abs(least) / kFarFactor;
  });
}

std::vector<std::string> NumberRanges::Constants() const {
  const auto is_sent = [&](const std::string& path) {
    return std::ranges::any_of(
        sent_, [&](const auto& field) { return LastName(field.first) == LastName(path); });
  };
  std::vector<std::string> fields;
  for (const auto& [path, range] : answered_) {
    if (range.least == range.most && !is_sent(path)) fields.push_back(path);
  }
  return fields;
}

}  // namespace tracelore::state
