// Numbers that are sums, differences or products of others.
#include <absl/container/flat_hash_set.h>

#include <set>

#include "base/text.h"
#include "state_learner/prior.h"
#include "state_learner/synthesis/proposal.h"
#include "virtualize/lexicon.h"

namespace tracelore::state {
namespace {

constexpr std::size_t kMaxTerms = 70;
constexpr std::size_t kMaxTriple = 28;
constexpr std::size_t kProbeRows = 10;
constexpr std::size_t kMaxKept = 6;

struct Term {
  Expr expr;
  std::vector<double> probes;  // Its value in each probe row; NaN where it has none.
  double price = 0;
  std::size_t hits = 0;     // The probes in which it alone is right.
  bool is_quantity = true;  // Not an id or a position, which can only be counted on.
  bool is_idle = true;      // Zero wherever it has a value.
};

void CollectNumberFields(Value object, const std::string& prefix, std::set<std::string>& names) {
  for (std::size_t i = 0; i < object->keys.size(); ++i) {
    const std::string name = prefix + object->keys[i]->text;
    if (object->items[i]->has_number() && !object->items[i]->has_time() && !NamesId(name))
      names.insert(name);
    if (prefix.empty()) CollectNumberFields(object->items[i], name + ".", names);
  }
}

class ArithmeticSearch {
 public:
  ArithmeticSearch(const Goal& goal, const RowSet& rows, const RowSet& open)
      : goal_(goal),
        rows_(rows),
        pool_(goal.examples.pool()),
        quotient_price_(HasWord(goal.name, {"pages", "page"}) ? prior.page_count
                                                              : prior.rounded_quotient) {
    // Rows with different values tell more.
    absl::flat_hash_set<Value> seen;
    std::vector<std::size_t> spread = SampleOf(open, kProbeRows);
    std::ranges::copy(SampleOf(open, 200), std::back_inserter(spread));
    for (const std::size_t row : spread) {
      if (probes_.size() < kProbeRows && seen.insert(goal.values[row]).second)
        probes_.push_back(row);
    }
    distinct_ = probes_.size();
    for (const std::size_t row : SampleOf(open, kProbeRows - probes_.size())) {
      if (std::ranges::count(probes_, row) == 0) probes_.push_back(row);
    }
    for (const std::size_t row : probes_) wanted_.push_back(goal.values[row]->number);
    wants_whole_ = std::ranges::all_of(wanted_, [](double n) { return n == std::round(n); });
    for (const Input& input : goal.examples.inputs()) AddTerms(input);
    std::ranges::stable_sort(terms_, {}, &Term::price);
    absl::flat_hash_set<std::string> patterns;
    std::erase_if(terms_, [&](const Term& term) {
      const std::string pattern(reinterpret_cast<const char*>(term.probes.data()),
                                term.probes.size() * sizeof(double));
      return !patterns.insert(pattern).second && term.price > 1.3;
    });
    if (terms_.size() > kMaxTerms) terms_.resize(kMaxTerms);
  }

  void Run(std::vector<Candidate>& candidates) {
    for (const Term& a : terms_) Single(a);
    const bool is_id = goal_.is_key || NamesId(goal_.name);
    std::erase_if(terms_, [](const Term& term) { return !term.is_quantity; });
    const bool has_evidence =
        distinct_ > 2 || std::ranges::any_of(wanted_, [](double n) { return std::abs(n) > 20; });
    for (std::size_t i = 0; i < terms_.size() && !is_id && has_evidence; ++i) {
      for (std::size_t j = 0; j < terms_.size(); ++j) {
        if (i != j) Pair(i, j);
      }
    }
    std::ranges::stable_sort(found_, {}, [](const Found& found) {
      return 1.6 * found.price - static_cast<double>(found.hits);
    });
    std::size_t kept = 0;
    for (const Found& found : std::span(found_).first(std::min(found_.size(), 4 * kMaxKept))) {
      Candidate candidate = Spelled(found);
      const std::size_t covered = candidate.cover.Count();
      const bool is_credible =
          5 * covered >= (candidate.defined & rows_).Count() && (covered > 1 || rows_.Count() < 4);
      if (is_credible && kept++ < kMaxKept) candidates.push_back(std::move(candidate));
    }
  }

 private:
  struct Found {
    Expr expr;
    double price;
    std::size_t hits;
  };

  void AddTerm(Expr expr, double price, bool is_quantity) {
    Term term{std::move(expr), {}, price, 0, is_quantity};
    for (const std::size_t row : probes_) {
      const Value value = goal_.examples.Compute(term.expr, row);
      term.probes.push_back(value != nullptr && !value->has_time() ? value->number : NAN);
      term.is_idle &= term.probes.back() == 0 || std::isnan(term.probes.back());
      term.hits += std::abs(term.probes.back() - goal_.values[row]->number) <= kSlack ? 1 : 0;
    }
    if (std::ranges::any_of(term.probes, [](double n) { return !std::isnan(n); }))
      terms_.push_back(std::move(term));
  }

  void AddTerms(const Input& input) {
    const std::string& field = input.field();
    // A result is not named like its terms. They are most often shown beside it.
    const bool is_field = input.variable.section == Section::kSent ||
                          (input.role().is(Role::kRequest) && Contains(field, ".") &&
                           goal_.examples.purpose() != Examples::Purpose::kView);
    const double price = std::min(
        Price(input, goal_),
        input.role().is(Role::kOut)
            ? prior.term_output + 0.001 * static_cast<double>(field.size()) +
                  (Contains(field, ".0.") || Contains(field, ".last.") ? prior.term_in_list : 0)
        : is_field ? prior.term_field
                   : 9);
    if (price > 4 || (field.starts_with("last.") && price > 1.3)) return;
    if (input.sample->has_number() && !input.sample->has_time() &&
        (input.varies || price < 1.6 || rows_.Count() < 8)) {
      const bool is_stale =
          input.variable.section >= Section::kBorn && !HasWord(goal_.name, lexicon::kRevisionWords);
      if (!is_stale)
        AddTerm(Read(input.variable), price,
                !NamesId(field) && !IsOneOf(field, {"key", "rank", "sequence"}));
    }
    if (!input.sample->is_array() || input.variable.section > Section::kFirst ||
        IsOneOf(field, {"scope", "links"}))
      return;
    const double base = input.role().is(Role::kOut) ? prior.array_output : prior.array_stored;
    const bool is_count = HasWord(goal_.name, lexicon::kCountWords);
    AddTerm(Call("length", {Read(input.variable)}), base + (is_count ? 0 : prior.length_as_other),
            true);
    std::set<std::string> names;
    for (const std::size_t row : probes_) {
      if (input.cells[row] != nullptr && !input.cells[row]->items.empty())
        CollectNumberFields(input.cells[row]->items[0], "", names);
    }
    for (const std::string& name : names.size() <= 8 ? names : std::set<std::string>()) {
      const Expr sum = Call("sum", {Read(input.variable), Constant(pool_.String(name))});
      AddTerm(sum, base + prior.sum, true);
      for (auto other = names.upper_bound(name); other != names.end(); ++other) {
        Expr products = sum;
        products.arguments.push_back(Constant(pool_.String(*other)));
        AddTerm(std::move(products), base + prior.sum_of_products, true);
      }
    }
  }

  // Keeps a formula that is right in a good share of the probe rows.
  template <typename Formula, typename Make>
  bool Consider(Formula formula, double slack, double price, Make make) {
    std::size_t hits = 0;
    std::size_t nonzero_hits = 0;
    std::size_t defined = 0;
    const std::size_t share = probes_.size() + (price > 2.5 ? probes_.size() / 2 : 0);
    const std::size_t needed = std::max(hits_to_beat_ + 1, price < 2 ? 0 : (share + 2) / 3);
    for (std::size_t i = 0; i < probes_.size(); ++i) {
      if (hits + probes_.size() - i < needed) return false;
      const double made = formula(i);
      const bool is_hit = std::abs(made - wanted_[i]) <= slack;
      defined += std::isnan(made) ? 0 : 1;
      hits += is_hit ? 1 : 0;
      nonzero_hits += is_hit && wanted_[i] != 0 ? 1 : 0;
    }
    const bool is_kept = nonzero_hits > 0 && hits > hits_to_beat_ &&
                         (3 * hits >= share || (hits == defined && price < 2)) &&
                         found_.size() < 2000;
    if (is_kept) found_.push_back({make(), price, hits});
    return is_kept;
  }

  void Single(const Term& a) {
    if (!a.expr.is_variable())
      Consider([&](std::size_t i) { return a.probes[i]; }, kSlack, a.price, [&] { return a.expr; });
    std::set<double> offsets;
    for (std::size_t i = 0; i < probes_.size(); ++i) {
      if (std::abs(wanted_[i] - a.probes[i]) > 0) offsets.insert(wanted_[i] - a.probes[i]);
    }
    const bool is_ordinal = a.expr.is_variable() &&
                            IsOneOf(a.expr.variable.field->text, {"number", "rank"}) && a.price < 1;
    for (const double offset : offsets) {
      const bool is_step = std::abs(offset) == 1;
      if (offset != std::round(offset) || (!is_step && !is_ordinal && distinct_ < 3)) continue;
      const auto formula = [&](std::size_t i) { return a.probes[i] + offset; };
      Consider(
          formula, kSlack,
          a.price + (is_ordinal ? prior.ordinal_offset
                     : is_step  ? prior.offset_of_one
                                : prior.other_offset),
          [&] {
            return Call(offset < 0 ? "-" : "+", {a.expr, Constant(pool_.Number(std::abs(offset)))});
          });
    }
    if (a.is_quantity && !NamesId(goal_.name)) Proportion(a);
  }

  // Such as a tax rate.
  void Proportion(const Term& a) {
    const auto largest = std::ranges::max_element(wanted_) - wanted_.begin();
    const double ratio = wanted_[largest] / a.probes[largest];
    if (!std::isfinite(ratio) || ratio == 0 || wanted_[largest] < 10 || distinct_ < 2) return;
    for (const double scale : {100.0, 10000.0}) {
      const double factor = std::round(ratio * scale) / scale;
      const Expr product = Call("*", {a.expr, Constant(pool_.Number(factor))});
      const auto formula = [&](std::size_t i) { return a.probes[i] * factor; };
      const double price = a.price + prior.proportion;
      if (factor == 1 || factor == 0) continue;
      if (!wants_whole_) Consider(formula, 0.0051, price, [&] { return Expr(product); });
      if (!wants_whole_) continue;
      Consider([&](std::size_t i) { return std::round(formula(i)); }, kSlack, price,
               [&] {
                 return Call("round", {product, Constant(pool_.Number(0))});
               });
      Consider([&](std::size_t i) { return std::floor(formula(i)); }, kSlack, price + 0.1,
               [&] { return Call("floor", {product}); });
    }
  }

  // A discount or a surcharge of `b` per cent.
  void Percentages(const Term& a, const Term& b, double price) {
    if (std::ranges::any_of(b.probes, [](double n) { return n < 0 || n > 100; })) return;
    for (const int sign : {0, -1, 1}) {
      const auto formula = [&](std::size_t i) {
        return a.probes[i] * (sign == 0 ? b.probes[i] : 100 + sign * b.probes[i]) / 100;
      };
      const auto make = [&] {
        const Expr hundred = Constant(pool_.Number(100));
        const Expr share = sign == 0 ? b.expr : Call(sign < 0 ? "-" : "+", {hundred, b.expr});
        return Call("/", {Call("*", {a.expr, share}), hundred});
      };
      if (!wants_whole_) Consider(formula, 0.0051, price, make);
      if (!wants_whole_ || *std::ranges::max_element(wanted_) < 100) continue;
      Consider([&](std::size_t i) { return std::round(formula(i)); }, kSlack, price,
               [&] {
                 return Call("round", {make(), Constant(pool_.Number(0))});
               });
      Consider([&](std::size_t i) { return std::floor(formula(i)); }, kSlack, price + 0.1,
               [&] { return Call("floor", {make()}); });
    }
  }

  void Pair(std::size_t first, std::size_t second) {
    const Term& a = terms_[first];
    const Term& b = terms_[second];
    const double price = prior.operation + prior.term_share * (a.price + b.price);
    const auto call = [&](std::string_view name) {
      return [&, name] { return Call(name, {a.expr, b.expr}); };
    };
    if (a.is_idle || b.is_idle) return;
    hits_to_beat_ = std::max(a.hits, b.hits);
    Consider([&](std::size_t i) { return a.probes[i] - b.probes[i]; }, kSlack, price, call("-"));
    Consider([&](std::size_t i) { return std::ceil(a.probes[i] / b.probes[i]); }, kSlack,
             price + quotient_price_,
             [&] {
               return Call("ceil", {Call("/", {a.expr, b.expr})});
             });
    Percentages(a, b, price + prior.percentage);
    if (first > second) return;
    Consider([&](std::size_t i) { return a.probes[i] + b.probes[i]; }, kSlack, price, call("+"));
    Consider([&](std::size_t i) { return a.probes[i] * b.probes[i]; }, kSlack, price, call("*"));
    if (second >= kMaxTriple || distinct_ < 4) return;
    for (const Term& c : std::span(terms_).first(std::min(terms_.size(), kMaxTerms))) {
      if (&c == &a || &c == &b) continue;
      hits_to_beat_ = std::max({a.hits, b.hits, c.hits});
      const double dearer = price + prior.third_term + prior.term_share * c.price;
      for (const int sign : {1, -1}) {
        const char* name = sign > 0 ? "+" : "-";
        Consider([&](std::size_t i) { return a.probes[i] + b.probes[i] + sign * c.probes[i]; },
                 kSlack, dearer,
                 [&] {
                   return Call(name, {call("+")(), c.expr});
                 });
        Consider([&](std::size_t i) { return c.probes[i] + sign * a.probes[i] * b.probes[i]; },
                 kSlack, dearer,
                 [&] {
                   return Call(name, {c.expr, call("*")()});
                 });
      }
      Consider([&](std::size_t i) { return c.probes[i] - a.probes[i] - b.probes[i]; }, kSlack,
               dearer,
               [&] {
                 return Call("-", {c.expr, a.expr, b.expr});
               });
    }
  }

  // As the service writes its numbers: as they fall, rounded, or as text with fixed decimals.
  Candidate Spelled(const Found& found) const {
    const Value example = goal_.values[*std::ranges::max_element(
        probes_, {}, [&](std::size_t row) { return goal_.values[row]->text.size(); })];
    const std::size_t point = example->text.find('.');
    const Expr two = Constant(pool_.Number(2));
    if (example->is_string() && point != std::string::npos) {
      return goal_.Try(Call("fixed", {found.expr, Constant(pool_.Number(static_cast<double>(
                                                      example->text.size() - point - 1)))}),
                       found.price);
    }
    Candidate plain = goal_.Try(goal_.Typed(found.expr, two.constant, example), found.price);
    if (std::ranges::all_of(wanted_, [](double n) { return n == std::round(n); })) return plain;
    Candidate rounded = goal_.Try(
        goal_.Typed(Call("round", {found.expr, two}), two.constant, example), found.price);
    return rounded.cover.Count() >= plain.cover.Count() ? rounded : plain;
  }

  static constexpr double kSlack = 1e-6;

  const Goal& goal_;
  RowSet rows_;
  Pool& pool_;
  double quotient_price_;
  bool wants_whole_ = false;
  std::vector<std::size_t> probes_;
  std::size_t distinct_ = 0;
  std::size_t hits_to_beat_ = 0;  // A formula must do better than any of its terms.
  std::vector<double> wanted_;
  std::vector<Term> terms_;
  std::vector<Found> found_;
};

}  // namespace

void ProposeArithmetic(const Goal& goal, const RowSet& open, std::vector<Candidate>& candidates) {
  RowSet numbers = goal.examples.None();
  goal.Scalars().ForEach([&](std::size_t row) {
    const Value value = goal.values[row];
    if (value->has_number() && !value->has_time() && value->text.size() < 18) numbers.Add(row);
  });
  RowSet left = numbers & open;
  // The usual case, such as no discount, would hide the formula of the others.
  for (int round = 0; round < 2 && left.Count() > (round == 0 ? 0 : 2); ++round) {
    ArithmeticSearch(goal, numbers, left).Run(candidates);
    const auto best = std::ranges::max_element(candidates, {}, [&](const Candidate& candidate) {
      const bool is_remembered = AnyPart(candidate.expr, [](const Expr& part) {
        return part.variable.section >= Section::kAnswered;
      });
      return is_remembered ? 0 : candidate.cover.CountShared(left);
    });
    if (best == candidates.end() || 3 * best->cover.CountShared(left) < left.Count()) break;
    left -= best->cover;
  }
}

}  // namespace tracelore::state
