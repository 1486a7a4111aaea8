#include <re2/re2.h>

#include "base/text.h"
#include "state/program/functions.h"

namespace tracelore::state {
namespace {

// Whether the two can be put in order at all.
bool Comparable(Value a, Value b) {
  return a != nullptr && b != nullptr &&
         ((a->has_time() && b->has_time()) || (a->has_number() && b->has_number()));
}

bool Equal(Value a, Value b) { return a != nullptr && b != nullptr && a->loose == b->loose; }

bool HoldsPart(Value whole, Value part) {
  if (whole->is_container()) {
    return whole->loose == part->loose ||
           std::ranges::any_of(whole->items, [&](Value item) { return HoldsPart(item, part); });
  }
  return whole->loose == part->loose;
}

Value ContainsPart(Arguments x, Machine& m) {
  if (x[0]->is_container()) return m.pool.Bool(HoldsPart(x[0], x[1]));
  return m.pool.Bool(!x[1]->text.empty() && Contains(x[0]->text, x[1]->text));
}

// Ignores plain words, which name fields as often as they are data.
bool AllWithin(Value part, Value whole) {
  if (part->is_container()) {
    return std::ranges::all_of(part->items, [&](Value item) { return AllWithin(item, whole); });
  }
  return !part->is_string() || !part->has_digit || HoldsPart(whole, part);
}

Value Looks(Arguments x, Machine& m) {
  static const std::array<RE2, kForms.size()> patterns = {
      RE2(R"(\d+)"),
      RE2(R"([0-9a-fA-F]+)"),
      RE2(R"(([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?)"),
      RE2(R"([0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})"),
      RE2(R"([^@\s]+@[^@\s]+\.\w+)"),
      RE2(R"(\w+://\S+)"),
      RE2(R"(\d{4}-\d\d-\d\d.*)"),
      RE2(R"([\w-]+)"),
      RE2(R"((?s).*\s.*)"),
      RE2(R"(\d.*)"),
      RE2(R"(\W.*)"),
      RE2(R"([^a-z]*[A-Z][^a-z]*)")};
  const auto* form = std::ranges::find(kForms, x[1]->text);
  return m.pool.Bool(form != kForms.end() &&
                     RE2::FullMatch(x[0]->text, patterns.at(form - kForms.begin())));
}

// case(x, A, RESULT, B, RESULT, ...)
Value Case(Arguments x, Machine& /*m*/) {
  for (std::size_t i = 1; i + 1 < x.size(); i += 2) {
    if (Equal(x[0], x[i])) return x[i + 1];
  }
  return nullptr;
}

Value TypeOf(Arguments x, Machine& m) {
  static constexpr std::array kNames = {"absent", "null",  "boolean", "number",
                                        "string", "array", "object"};
  return m.pool.String(kNames.at(static_cast<std::size_t>(x[0]->kind)));
}

constexpr std::array kLogicFunctions = {
    Function{"??", 2, kAnyNumber, [](Arguments, Machine&) -> Value { return nullptr; }, true},
    Function{"not", 1, 1, [](Arguments x, Machine& m) { return m.pool.Bool(!IsTrue(x[0])); }, true},
    Function{"and", 2, kAnyNumber,
             [](Arguments x, Machine& m) { return m.pool.Bool(std::ranges::all_of(x, IsTrue)); },
             true},
    Function{"or", 2, kAnyNumber,
             [](Arguments x, Machine& m) { return m.pool.Bool(std::ranges::any_of(x, IsTrue)); },
             true},
    Function{"has", 1, 1, [](Arguments x, Machine& m) { return m.pool.Bool(x[0] != nullptr); },
             true},
    Function{"==", 2, 2, [](Arguments x, Machine& m) { return m.pool.Bool(Equal(x[0], x[1])); },
             true},
    Function{"!=", 2, 2,
             [](Arguments x, Machine& m) { return m.pool.Bool(x[0]->loose != x[1]->loose); }},
    Function{"<", 2, 2,
             [](Arguments x, Machine& m) {
               return m.pool.Bool(Comparable(x[0], x[1]) && Compare(x[0], x[1]) < 0);
             }},
    Function{">", 2, 2,
             [](Arguments x, Machine& m) {
               return m.pool.Bool(Comparable(x[0], x[1]) && Compare(x[0], x[1]) > 0);
             }},
    Function{"<=", 2, 2,
             [](Arguments x, Machine& m) {
               return m.pool.Bool(Comparable(x[0], x[1]) && Compare(x[0], x[1]) <= 0);
             }},
    Function{">=", 2, 2,
             [](Arguments x, Machine& m) {
               return m.pool.Bool(Comparable(x[0], x[1]) && Compare(x[0], x[1]) >= 0);
             }},
    Function{"later", 2, 2,
             [](Arguments x, Machine& m) {
               return m.pool.Bool(x[0] != nullptr && (x[1] == nullptr || Compare(x[0], x[1]) > 0));
             },
             true},
    Function{"empty", 1, 1,
             [](Arguments x, Machine& m) {
               return m.pool.Bool(x[0]->text.empty() && x[0]->items.empty());
             }},
    Function{"starts", 2, 2,
             [](Arguments x, Machine& m) {
               return m.pool.Bool(x[1]->is_string() && x[0]->text.starts_with(x[1]->text));
             }},
    Function{"contains", 2, 2, ContainsPart},
    Function{"within", 2, 2,
             [](Arguments x, Machine& m) { return m.pool.Bool(AllWithin(x[0], x[1])); }},
    Function{"looks", 2, 2, Looks},
    Function{"type", 1, 1, TypeOf},
    Function{"case", 3, kAnyNumber, Case, true},
};

}  // namespace

std::span<const Function> LogicFunctions() { return kLogicFunctions; }

int Compare(Value a, Value b) {
  const auto order = [](double x, double y) { return x < y ? -1 : x > y ? 1 : 0; };
  if (a->has_time() && b->has_time()) return order(a->time, b->time);
  if (a->has_number() && b->has_number()) return order(a->number, b->number);
  return a->text.compare(b->text);
}

const Function* FindFunction(std::string_view name) {
  static const auto by_name = [] {
    absl::flat_hash_map<std::string_view, const Function*> functions;
    for (const std::span<const Function> group :
         {LogicFunctions(), NumberFunctions(), TextFunctions()}) {
      for (const Function& function : group) functions[function.name] = &function;
    }
    return functions;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

}  // namespace tracelore::state
