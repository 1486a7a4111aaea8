// At each node of the tree:
//   - a candidate that is right wherever it is defined goes first, with the rest as its fallback;
//   - else the cheapest candidate that covers all examples is taken;
//   - else the examples are labelled by greedy set cover, and split on the feature whose
//     information gain most exceeds its price.
#include "state_learner/synthesis/decision.h"

#include <map>
#include <memory>

#include "base/secrets/names.h"
#include "state_learner/prior.h"

namespace tracelore::state {
namespace {

constexpr int kMaxDepth = 12;
constexpr std::size_t kMaxLabels = 10;
constexpr std::size_t kTellingExamples = 3;

struct DecisionPlan {
  Node::Form form = Node::Form::kValue;
  const Candidate* candidate = nullptr;
  Expr test;
  std::vector<DecisionPlan> branches;
  std::size_t examples = 0;
  std::size_t errors = 0;
  double bits = 0;  // Of its tests and candidates.
  bool is_doubted = false;
  RowSet rows;  // Those that its own candidate answers.

  bool SameAs(const DecisionPlan& other) const {
    return form == other.form && candidate == other.candidate && test == other.test &&
           std::ranges::equal(
               branches, other.branches,
               [](const DecisionPlan& a, const DecisionPlan& b) { return a.SameAs(b); });
  }
};

double WeightedLog(std::size_t count) {
  static const std::vector<double> small = [] {
    std::vector<double> logs(4096);
    for (std::size_t i = 1; i < logs.size(); ++i)
      logs[i] = static_cast<double>(i) * std::log2(static_cast<double>(i));
    return logs;
  }();
  return count < small.size() ? small[count]
                              : static_cast<double>(count) * std::log2(static_cast<double>(count));
}

// What was once answered goes stale, where what it follows from can change.
bool IsRemembered(const Expr& expr) {
  return AnyPart(expr,
                 [](const Expr& part) { return part.variable.section >= Section::kAnswered; });
}

bool IsComputed(const Candidate& candidate) {
  const auto is_arithmetic = [](const Expr& part) {
    return part.Calls("digest") || part.Calls("*") || part.Calls("sum") || part.Calls("+") ||
           part.Calls("-");
  };
  const auto is_made_up = [](const Expr& part) {
    return part.Calls("fresh") || part.Calls("time") ||
           (part.is_variable() && part.variable.role.is(Role::kState));
  };
  return AnyPart(candidate.expr, is_arithmetic) && !AnyPart(candidate.expr, is_made_up);
}

double PriceFactor(std::size_t examples) {
  return examples < 12   ? prior.scale_for_few
         : examples < 60 ? prior.scale_for_some
                         : prior.scale_for_many;
}

// Among thousands of tests, some always sort out part of a field that nothing explains.
bool Pays(const DecisionPlan& split, const DecisionPlan& leaf) {
  if (split.errors == 0) return true;
  const auto count = static_cast<double>(leaf.examples);
  const auto errors = static_cast<double>(leaf.errors);
  const double saved =
      (errors - static_cast<double>(split.errors)) * (prior.error + std::log2(count / errors));
  const bool is_noisy = 4 * split.errors > leaf.errors;
  return saved >
         (is_noisy ? prior.noisy_split_scale : prior.clean_split_scale) * (split.bits - leaf.bits) +
             (is_noisy && count > 30 ? prior.noisy_split : 0);
}

class Grower {
 public:
  Grower(Examples& examples, const std::vector<Candidate>& candidates, bool by_request)
      : examples_(examples), candidates_(candidates), by_request_(by_request) {}

  DecisionPlan Grow(const RowSet& rows, int depth) {
    const Candidate* best = Best(rows);
    const std::size_t count = rows.Count();
    DecisionPlan plan{
        .candidate = best, .examples = count, .errors = count - best->cover.CountShared(rows)};
    plan.bits = PriceFactor(count) * std::max(0.0, best->price);
    plan.rows = rows;
    if (best->is_guess) plan.errors = count;
    if (depth >= kMaxDepth) return plan;
    if (const Candidate* leading = Leading(rows, *best, plan.errors == 0)) {
      DecisionPlan rest = Grow(rows - leading->defined, depth + 1);
      return {Node::Form::kFallback,
              leading,
              {},
              {rest},
              count,
              rest.errors,
              rest.bits + leading->price,
              false,
              rows & leading->defined};
    }
    const Feature* feature = plan.errors > 0 ? BestSplit(rows) : nullptr;
    if (feature == nullptr) return plan;
    const RowSet passing = feature->rows & rows;
    DecisionPlan split{.form = Node::Form::kIf,
                       .test = feature->expr,
                       .examples = count,
                       .bits = PriceFactor(count) * feature->price};
    for (const RowSet& part : {passing, rows - passing}) {
      const DecisionPlan& branch = split.branches.emplace_back(Grow(part, depth + 1));
      split.errors += branch.errors;
      split.bits += branch.bits;
    }
    if (!split.branches[0].SameAs(split.branches[1])) return Pays(split, plan) ? split : plan;
    return split.branches[0].form == Node::Form::kValue ? plan : split.branches[0];
  }

 private:
  const Candidate* Best(const RowSet& rows) const {
    // A dear candidate must cover clearly more than a cheap one, or it fits only by chance.
    const double count = static_cast<double>(rows.Count());
    const double examples_per_bit = count > 40 ? 0.3 : 0.01;
    return &*std::ranges::max_element(candidates_, {}, [&](const Candidate& candidate) {
      const auto covered = static_cast<double>(candidate.cover.CountShared(rows));
      return covered == 0
                 ? -1e3 - candidate.price
                 : covered + (covered == count ? 10 : 0) - examples_per_bit * candidate.price;
    });
  }

  const Candidate* Leading(const RowSet& rows, const Candidate& best, bool best_is_full) const {
    const std::size_t count = rows.Count();
    const Candidate* leading = nullptr;
    double leading_merit = 0;
    for (const Candidate& candidate : candidates_) {
      if (candidate.price > prior.max_before_fallback ||
          (best_is_full && candidate.price > best.price - prior.fallback) ||
          candidate.defined.empty())
        continue;
      if (best_is_full && IsRemembered(candidate.expr) && IsComputed(best)) continue;
      const RowSet own = candidate.defined & rows;
      const std::size_t size = own.Count();
      const std::size_t wrong = size - own.CountShared(candidate.cover);
      const bool has_support =
          candidate.price < 1 || ((size > 1 || count < 8) && 25 * size > count);
      if (size == 0 || size == count || 100 * wrong > size || !has_support) continue;
      // A value that happens to be the same everywhere says nothing.
      const bool is_constant_too =
          candidate.price > 1 && std::ranges::any_of(candidates_, [&](const Candidate& other) {
            return other.expr.constant != nullptr && !other.is_guess &&
                   other.cover.CountShared(own) == size;
          });
      const double merit =
          3 + static_cast<double>(size) / static_cast<double>(count) - candidate.price;
      if (!is_constant_too && merit > leading_merit)
        std::tie(leading, leading_merit) = std::pair(&candidate, merit);
    }
    return leading;
  }

  // The bits needed to say which label each of the rows has, with one more for each that has none.
  static double Bits(const std::vector<RowSet>& labels, RowSet& rows, std::size_t count) {
    double bits = WeightedLog(count);
    std::array<std::pair<std::size_t, const RowSet*>, kMaxLabels> order{};
    for (std::size_t i = 0; i < labels.size(); ++i)
      order.at(i) = {labels[i].CountShared(rows), &labels[i]};
    std::stable_sort(order.begin(), order.begin() + std::ssize(labels),
                     [](const auto& a, const auto& b) { return a.first > b.first; });
    for (std::size_t i = 0; i < labels.size() && count > 0 && order.at(i).first > 0; ++i) {
      const std::size_t taken = i == 0 ? order[0].first : order.at(i).second->CountShared(rows);
      bits -= WeightedLog(taken);
      count -= taken;
      rows -= *order.at(i).second;
    }
    return bits - WeightedLog(count) + static_cast<double>(count);
  }

  const Feature* BestSplit(const RowSet& rows) {
    std::vector<RowSet> labels;
    for (RowSet open = rows; labels.size() < kMaxLabels && !open.empty();) {
      const Candidate& label = *Best(open);
      if (label.cover.CountShared(open) == 0 || (label.is_guess && !labels.empty())) break;
      labels.push_back(label.cover & rows);
      open -= label.cover;
    }
    const std::size_t count = rows.Count();
    RowSet scratch = rows;
    const double before = Bits(labels, scratch, count);
    const double price_factor = PriceFactor(count);
    const Feature* best = nullptr;
    double best_gain = 0;
    for (const Feature& feature : examples_.features()) {
      const double price = price_factor * feature.price;
      const std::size_t passing = before - price > best_gain ? feature.rows.CountShared(rows) : 0;
      if (passing == 0 || passing == count) continue;
      scratch = rows;
      scratch &= feature.rows;
      double gain = before - price - Bits(labels, scratch, passing);
      if (gain <= best_gain) continue;
      scratch = rows;
      scratch -= feature.rows;
      gain -= Bits(labels, scratch, count - passing);
      const auto is_stored = [](const Expr& part) {
        return part.is_variable() && !part.variable.role.is(Role::kRequest);
      };
      if (gain > best_gain && (!by_request_ || !AnyPart(feature.expr, is_stored)))
        std::tie(best, best_gain) = std::pair(&feature, gain);
    }
    return best;
  }

  Examples& examples_;
  const std::vector<Candidate>& candidates_;
  bool by_request_;
};

template <typename Visit>
void ForEachPlanLeaf(const DecisionPlan& plan, const Visit& visit) {
  if (plan.candidate != nullptr) visit(plan);
  for (const DecisionPlan& branch : plan.branches) ForEachPlanLeaf(branch, visit);
}

double BitsToSpell(Value value) {
  double bits = prior.unexplained_value;
  if (value != nullptr && !value->items.empty()) {
    for (const Value item : value->items) bits += BitsToSpell(item) / 2;
  }
  return bits;
}

// Adds the description length of the rows to their operations.
void Charge(const DecisionPlan& plan, const Examples& examples, const std::vector<Value>& values) {
  Corpus& corpus = examples.corpus();
  double bits = plan.bits - prior.branch;
  ForEachPlanLeaf(plan, [&](const DecisionPlan& leaf) {
    bits += leaf.form == Node::Form::kValue ? prior.branch : 0;
  });
  ForEachPlanLeaf(plan, [&](const DecisionPlan& leaf) {
    const Candidate& candidate = *leaf.candidate;
    const bool is_made_up = AnyPart(
        candidate.expr, [](const Expr& part) { return part.Calls("fresh") || part.Calls("next"); });
    leaf.rows.ForEach([&](std::size_t row) {
      const std::size_t operation = examples.row(row).step->request.operation;
      corpus.program_bits[operation] += bits / static_cast<double>(plan.examples);
      if (candidate.is_guess || !candidate.cover.Has(row)) {
        corpus.unexplained_bits[operation] +=
            values.empty() ? prior.unexplained_outcome : BitsToSpell(values[row]);
      } else if (is_made_up) {
        corpus.program_bits[operation] += prior.unexplained_value;
      }
    });
  });
}

// Presence, a password, and the very value that was recorded need no second example.
bool IsPlausible(const Expr& test, bool passes) {
  if (test.arguments.empty() || !test.arguments[0].is_variable()) return false;
  if (!test.Calls("==")) return test.Calls("has");
  return NamesSecret(test.arguments[0].variable.field->text) ||
         (passes && test.arguments[1].constant != nullptr);
}

// Some test of a value always sets one or two examples apart, so that proves little.
void DoubtThinBranches(DecisionPlan& plan) {
  for (DecisionPlan& branch : plan.branches) {
    branch.is_doubted = plan.form == Node::Form::kIf && branch.examples < kTellingExamples &&
                        !IsPlausible(plan.test, &branch == plan.branches.data());
    DoubtThinBranches(branch);
  }
}

// A recorded value of the right type serves a client better than a missing member.
Expr WithStandIn(const DecisionPlan& leaf, const std::vector<Value>& values) {
  const Candidate& candidate = *leaf.candidate;
  if (values.empty() || candidate.defined.empty()) return candidate.expr;
  const std::vector<std::uint32_t> holes = (leaf.rows - candidate.defined).ToVector();
  const auto has_scalar = [&](std::size_t row) {
    return values[row] != nullptr && !values[row]->is_container();
  };
  if (holes.empty() || !std::ranges::all_of(holes, has_scalar)) return candidate.expr;
  return Call("??", {candidate.expr, Constant(values[holes.back()])});
}

NodePtr Realise(const DecisionPlan& plan, const std::map<const Candidate*, NodePtr>& built,
                const std::vector<Value>& values) {
  Node node{.form = plan.form};
  for (const DecisionPlan& branch : plan.branches)
    node.children.push_back(Realise(branch, built, values));
  if (plan.form == Node::Form::kIf) {
    node.expr = plan.test;
    return Share(std::move(node));
  }
  node.expr = plan.candidate->expr;
  if (plan.form == Node::Form::kValue) {
    node.expr = WithStandIn(plan, values);
    if (const auto own = built.find(plan.candidate); own != built.end()) node = *own->second;
    node.right *= plan.candidate->is_guess
                      ? 0
                      : 1 - static_cast<double>(plan.errors) /
                                static_cast<double>(std::max<std::size_t>(plan.examples, 1));
    if (plan.is_doubted) node.right = std::min(node.right, Node::kDoubted);
    return Share(std::move(node));
  }
  const Node rest = *node.children[0];
  const bool is_inline = rest.expr.constant == nullptr || rest.expr.constant->items.empty();
  if (rest.form != Node::Form::kValue || rest.right < 1 || !is_inline)
    return Share(std::move(node));
  if (rest.expr == Expr()) return ValueNode(node.expr);
  Expr chain = Call("??", rest.expr.Calls("??") ? rest.expr.arguments : std::vector{rest.expr});
  chain.arguments.insert(chain.arguments.begin(), node.expr);
  return ValueNode(std::move(chain));
}

}  // namespace

NodePtr DecideByRequest(Examples& examples, const std::vector<Candidate>& candidates,
                        const RowSet& rows) {
  return Realise(Grower(examples, candidates, /*by_request=*/true).Grow(rows, 0), {}, {});
}

NodePtr Decide(Examples& examples, const std::vector<Candidate>& candidates, const RowSet& rows,
               const std::vector<Value>& values) {
  DecisionPlan plan = Grower(examples, candidates, /*by_request=*/false).Grow(rows, 0);
  if (examples.purpose() == Examples::Purpose::kOutcome) DoubtThinBranches(plan);
  if (examples.purpose() != Examples::Purpose::kDerived) Charge(plan, examples, values);
  std::map<const Candidate*, RowSet> reach;
  ForEachPlanLeaf(plan, [&](const DecisionPlan& leaf) {
    if (leaf.form == Node::Form::kValue && leaf.candidate->build)
      reach.try_emplace(leaf.candidate, examples.None()).first->second |=
          leaf.rows & leaf.candidate->cover;
  });
  std::map<const Candidate*, NodePtr> built;
  for (const auto& [candidate, reached] : reach)
    built[candidate] = candidate->build(reached.empty() ? candidate->cover : reached);
  return Realise(plan, built, values);
}

}  // namespace tracelore::state
