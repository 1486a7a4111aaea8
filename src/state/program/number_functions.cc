#include <fmt/core.h>

#include "base/text.h"
#include "state/program/functions.h"
#include "state/values/times.h"

namespace tracelore::state {
namespace {

// Ids can be longer than a double holds exactly.
template <int kSign>
Value Add(Arguments x, Machine& m) {
  std::optional<std::int64_t> whole = ParseInteger(x[0]->text);
  double sum = x[0]->has_number() ? x[0]->number : x[0]->time;
  for (const Value term : x.subspan(1)) {
    sum += kSign * term->number;
    const std::optional<std::int64_t> next = ParseInteger(term->text);
    if (!whole || !next || std::abs(sum) > 9e18 || std::abs(term->number) > 9e18) {
      whole.reset();
    } else {
      *whole += kSign * *next;
    }
  }
  return whole ? m.pool.Scalar(Tree::Kind::kNumber, std::to_string(*whole)) : m.pool.Number(sum);
}

Value Multiply(Arguments x, Machine& m) {
  double product = 1;
  for (const Value factor : x) product *= factor->number;
  return m.pool.Number(product);
}

int Decimals(Value count) {
  return count->has_number() ? static_cast<int>(std::clamp(count->number, 0.0, 12.0)) : 0;
}

// Halves go up, as they do in decimal, whatever binary makes of them.
double Rounded(double number, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(number * scale * (1 + 1e-13)) / scale;
}

Value Round(Arguments x, Machine& m) {
  return m.pool.Number(Rounded(x[0]->number, Decimals(x[1])));
}

Value Fixed(Arguments x, Machine& m) {
  return x[0]->has_number() ? m.pool.String(fmt::format(
                                  "{:.{}f}", Rounded(x[0]->number, Decimals(x[1])), Decimals(x[1])))
                            : nullptr;
}

Value Dig(Value object, std::string_view path) {
  if (const Value member = object->Member(path)) return member;
  const std::size_t dot = path.find('.');
  const Value inner = dot == std::string_view::npos ? nullptr : object->Member(path.substr(0, dot));
  return inner != nullptr ? Dig(inner, path.substr(dot + 1)) : nullptr;
}

// Of the items, of one of their fields, or of the product of several.
Value Sum(Arguments x, Machine& m) {
  double sum = 0;
  for (const Value item : x[0]->items) {
    double product = x.size() == 1 ? item->number : 1;
    for (const Value name : x.subspan(1)) {
      const Value factor = Dig(item, name->text);
      product *= factor != nullptr ? factor->number : 0;
    }
    sum += product;
  }
  return m.pool.Number(sum);
}

Value Length(Arguments x, Machine& m) {
  if (x[0] == nullptr) return m.pool.Number(0);
  return m.pool.Number(
      static_cast<double>(x[0]->is_container() ? x[0]->items.size() : x[0]->text.size()));
}

Value Instant(Arguments x, Machine& m) {
  const double seconds = x[0]->has_time() ? x[0]->time : x[0]->number;
  if (!(std::abs(seconds) < 1e11)) return nullptr;
  const std::string& format = x[1]->text;
  return m.pool.Scalar(format.starts_with("unix") ? Tree::Kind::kNumber : Tree::Kind::kString,
                       WriteInstant(seconds, format));
}

// A number above the given one that this session has not issued before.
Value Next(Arguments x, Machine& m) {
  if (m.generator == nullptr) return nullptr;
  m.generator->was_used = true;
  const std::array terms = {x[0], m.pool.Number(static_cast<double>(++m.generator->issued))};
  return Add<1>(terms, m);
}

Value By(Arguments x, Machine& m) {
  std::vector<Value> keys;
  for (const Value key : x) keys.push_back(key != nullptr ? key : m.pool.From(Tree::Null()));
  return m.pool.Array(std::move(keys));
}

Value AsNumber(Arguments x, Machine& m) {
  if (!x[0]->has_number()) return x[0];
  const std::optional<std::int64_t> whole = ParseInteger(x[0]->text);
  return whole ? m.pool.Scalar(Tree::Kind::kNumber, std::to_string(*whole))
               : m.pool.Number(x[0]->number);
}

constexpr std::array kNumberFunctions = {
    Function{"+", 2, kAnyNumber, Add<1>},
    Function{"-", 2, kAnyNumber, Add<-1>},
    Function{"*", 2, kAnyNumber, Multiply},
    Function{"/", 2, 2,
             [](Arguments x, Machine& m) {
               return x[1]->number == 0 ? nullptr : m.pool.Number(x[0]->number / x[1]->number);
             }},
    Function{"floor", 1, 1,
             [](Arguments x, Machine& m) { return m.pool.Number(std::floor(x[0]->number)); }},
    Function{"ceil", 1, 1,
             [](Arguments x, Machine& m) { return m.pool.Number(std::ceil(x[0]->number)); }},
    Function{"round", 2, 2, Round},
    Function{"fixed", 2, 2, Fixed},
    Function{"sum", 1, 3, Sum},
    Function{"length", 1, 1, Length, true},
    Function{"member", 2, 2, [](Arguments x, Machine&) { return Dig(x[0], x[1]->text); }},
    Function{"number", 1, 1, AsNumber},
    Function{"boolean", 1, 1,
             [](Arguments x, Machine& m) {
               return m.pool.Bool(EqualsIgnoringCase(x[0]->text, "true") || x[0]->text == "1");
             }},
    Function{"time", 2, 2, Instant},
    Function{"next", 1, 1, Next},
    Function{"by", 2, 4, By, true},
    Function{"descending", 1, 1, [](Arguments x, Machine& m) { return m.pool.Array({x[0]}); }},
};

}  // namespace

std::span<const Function> NumberFunctions() { return kNumberFunctions; }

}  // namespace tracelore::state
