#include "standin/stubs/json_equality.h"

#include <algorithm>

#include "base/text.h"
#include "standin/stubs/matcher.h"

namespace tracelore {
namespace {

constexpr std::string_view kPlaceholder = "${json-unit.";
constexpr std::string_view kRegex = "regex}";

// Either mark may open it.
bool IsJsonUnitMark(std::string_view text) {
  return text.starts_with(kPlaceholder) || text.starts_with("#{json-unit.");
}

// Nothing if there is no such placeholder.
std::optional<bool> FitsPlaceholder(const Tree& given, std::string_view name) {
  if (name == "ignore}") return !given.absent();
  if (name == "ignore-element}") return true;
  if (name == "any-string}") return given.is_string();
  if (name == "any-number}") return given.is_number();
  if (name == "any-boolean}") return given.kind() == Tree::Kind::kBool;
  const auto regex = ReadRegex(std::string(name.substr(std::min(name.size(), kRegex.size()))), "");
  if (!name.starts_with(kRegex) || !regex.ok()) return std::nullopt;
  return given.is_string() && RE2::FullMatch(given.text(), **regex);
}

// Such numbers are compared by their digits, since a double cannot tell long ids apart.
bool IsWhole(const Tree& number) {
  return number.text().find_first_of(".eE") == std::string::npos && number.text() != "-0";
}

// Gives each wanted item a given one of its own, moving earlier ones aside where it must.
class Pairing {
 public:
  Pairing(const Tree& given, const Tree& wanted, JsonLeeway leeway)
      : given_(given.items()), wanted_(wanted.items()), leeway_(leeway), owners_(given.size()) {}

  bool PairsAll() {
    for (std::size_t i = 0; i < wanted_.size(); ++i) {
      std::vector<bool> tried(given_.size());
      if (!Pair(i, tried)) return false;
    }
    return true;
  }

 private:
  bool Pair(std::size_t item, std::vector<bool>& tried) {
    for (const bool displaces : {false, true}) {
      for (std::size_t i = 0; i < given_.size(); ++i) {
        if (tried[i] || owners_[i].has_value() != displaces ||
            !FitsJson(given_[i], wanted_[item], leeway_))
          continue;
        tried[i] = true;
        if (displaces && !Pair(*owners_[i], tried)) continue;
        owners_[i] = item;
        return true;
      }
    }
    return false;
  }

  const std::vector<Tree>& given_;
  const std::vector<Tree>& wanted_;
  JsonLeeway leeway_;
  std::vector<std::optional<std::size_t>> owners_;
};

}  // namespace

bool FitsJson(const Tree& given, const Tree& wanted, JsonLeeway leeway) {
  if (IsJsonUnitMark(wanted.text()))
    return FitsPlaceholder(given, wanted.text().substr(kPlaceholder.size()))
        .value_or(given == wanted);
  if (given.kind() != wanted.kind()) return false;
  if (wanted.is_number() && !(IsWhole(given) && IsWhole(wanted)))
    return ParseNumber(given.text()) == ParseNumber(wanted.text());
  if (!wanted.is_container()) return given.text() == wanted.text();
  if (wanted.is_array()) {
    if (leeway.extra_parts ? given.size() < wanted.size() : given.size() != wanted.size())
      return false;
    if (leeway.any_order) return Pairing(given, wanted, leeway).PairsAll();
  } else if (!leeway.extra_parts && std::ranges::any_of(given.keys(), [&](const std::string& key) {
               return wanted[key].absent();
             })) {
    return false;
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (!FitsJson(wanted.is_array() ? given.items()[i] : given[wanted.keys()[i]], wanted.items()[i],
                  leeway))
      return false;
  }
  return true;
}

Status CheckUnorderedLists(const Tree& wanted, const std::string& pointer) {
  constexpr std::size_t kMaxUnorderedItems = 5000;
  for (const Tree& item : wanted.items()) RETURN_IF_ERROR(CheckUnorderedLists(item, pointer));
  if (!wanted.is_array() || wanted.size() <= kMaxUnorderedItems) return OkStatus();
  return BadStub(pointer, "with ignoreArrayOrder, a list may have at most 5,000 items");
}

Status CheckPlaceholders(const Tree& wanted, const std::string& pointer) {
  for (const Tree& item : wanted.items()) RETURN_IF_ERROR(CheckPlaceholders(item, pointer));
  if (!IsJsonUnitMark(wanted.text()) ||
      FitsPlaceholder({}, wanted.text().substr(kPlaceholder.size())))
    return OkStatus();
  return BadStub(pointer, "the placeholder '" + wanted.text() + "' is not supported");
}

}  // namespace tracelore
