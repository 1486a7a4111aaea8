// An operation first checks that the records which the request names exist. Where it was never
// recorded with one missing, it borrows the failure of an operation that was. The rest is a tree.
#include "state_learner/synthesis/outcomes.h"

#include <fmt/core.h>

#include <map>
#include <ranges>
#include "state_learner/prior.h"
#include "state_learner/synthesis/rewording.h"

namespace tracelore::state {
namespace {

using Purpose = Examples::Purpose;

constexpr std::size_t kMaxOutcomeExamples = 2000;
// That so few requests all failed does not mean that every request does.
constexpr std::size_t kFewFailures = 8;
// Which failure to borrow: the same kind outweighs a 404 and the same method together.
constexpr double kLentBySameKind = 8;
constexpr double kLentAsNotFound = 3;
constexpr double kLentBySameMethod = 2;
constexpr double kLentOnceMore = 1e-3;  // Breaks ties.

NodePtr LearnResponse(Synthesis& synthesis, const std::vector<const Step*>& steps) {
  std::vector<Examples::Row> rows;
  std::vector<Value> responses;
  for (const Step* step : steps) {
    rows.push_back({step, step->after});
    responses.push_back(step->response);
  }
  return synthesis.LearnFrom(std::move(rows), responses, Purpose::kResponse, {nullptr, "response"});
}

void LearnFailures(Corpus& corpus, Synthesis& synthesis) {
  std::map<Value, std::vector<Step*>, BySerial> by_shape;
  for (const std::vector<Step*>& steps : corpus.by_operation) {
    for (Step* step : steps) {
      if (step->failed) by_shape[step->shape].push_back(step);
    }
  }
  std::map<int, int> numbers;
  for (const auto& [shape, steps] : by_shape) {
    const int status = steps.front()->status;
    const int number = ++numbers[status];
    const std::string name =
        fmt::format("failure-{}{}", status, number > 1 ? fmt::format("-{}", number) : "");
    for (Step* step : steps) step->outcome = name;
    corpus.program.failures[name] = {
        status, true, {}, LearnResponse(synthesis, {steps.begin(), steps.end()})};
  }
}

class OutcomeLearner {
 public:
  explicit OutcomeLearner(Corpus& corpus)
      : corpus_(corpus), pool_(corpus.pool), missing_(pool_.String("missing")) {
    const Schema& schema = corpus.program.schema;
    for (const Seed& seed : schema.seeds) kinds_.push_back(seed.kind);
    for (std::size_t i = 0; i < schema.operations.size(); ++i) {
      for (const Slot& slot : schema.operations[i].slots) {
        if (slot.is_current()) kinds_.push_back(slot.domain);
      }
      for (const auto& [name, outcome] : corpus.program.behaviours[i].outcomes) {
        for (const Effect& effect : outcome.effects) kinds_.push_back(effect.kind);
      }
    }
    for (std::size_t i = 0; i < schema.operations.size(); ++i) {
      for (const Step* step : corpus.by_operation[i]) NotePrecedent(*step, i);
    }
  }

  NodePtr Learn(std::size_t operation) {
    const std::vector<Step*>& steps = corpus_.by_operation[operation];
    std::vector<Examples::Row> rows;
    for (const std::size_t i : Thinned(steps.size(), kMaxOutcomeExamples))
      rows.push_back({steps[i], steps[i]->before});
    Examples examples(corpus_, std::move(rows), Purpose::kOutcome);
    std::map<std::string, RowSet> covers;
    for (std::size_t row = 0; row < examples.size(); ++row) {
      covers.try_emplace(examples.row(row).step->outcome, examples.None()).first->second.Add(row);
    }

    std::vector<std::pair<Expr, NodePtr>> guards;
    RowSet open = examples.All();
    for (const Slot* slot : CheckingOrder(operation)) {
      const Variable variable{slot->role, Section::kOwn, missing_};
      const Input* input = examples.Find(variable);
      const RowSet lacking = input != nullptr ? input->defined & open : examples.None();
      const Expr test = Call("has", {Read(variable)});
      const auto sole = std::ranges::find_if(
          covers, [&](const auto& entry) { return (lacking - entry.second).empty(); });
      if (lacking.empty()) {
        if (NodePtr borrowed = Borrow(operation, *slot))
          guards.emplace_back(test, std::move(borrowed));
      } else if (sole != covers.end() && corpus_.program.failures.contains(sole->first) &&
                 IsKind(slot->domain) && (lacking != open || slot->role.is(Role::kIt))) {
        guards.emplace_back(test, Named(sole->first));
        open -= lacking;
      }
    }
    std::vector<Candidate> candidates;
    for (const auto& [name, cover] : covers)
      candidates.push_back({Constant(pool_.String(name)), cover,
                            corpus_.program.failures.contains(name) ? prior.failure : 0.0});
    NodePtr choice =
        open.empty() ? Named(std::string(kUnknownOutcome)) : Decide(examples, candidates, open);
    if (corpus_.program.behaviours[operation].outcomes.empty() && open.Count() < kFewFailures) {
      Node doubted = *choice;
      doubted.right = Node::kDoubted;
      choice = Share(std::move(doubted));
    }
    for (const auto& [test, outcome] : guards | std::views::reverse) {
      choice = Share(Node{Node::Form::kIf, test, {outcome, choice}});
    }
    return choice;
  }

 private:
  struct Precedent {
    std::size_t operation;
    const Slot* slot;
    std::string outcome;
  };

  bool IsKind(Value domain) const { return std::ranges::count(kinds_, domain) > 0; }

  bool IsMissing(const Step& step, const Slot& slot) const {
    const Record* record = step.before.Find(slot.role);
    return record != nullptr && (*record)[Section::kOwn].Get(missing_) != nullptr;
  }

  // Credentials, then the path from the outside in, then the rest.
  std::vector<const Slot*> CheckingOrder(std::size_t operation) const {
    std::vector<const Slot*> slots;
    for (const Slot& slot : corpus_.program.schema.operations[operation].slots)
      slots.push_back(&slot);
    const auto in_path = [](const Slot* slot) { return slot->place.in_path(); };
    std::reverse(slots.begin(), std::ranges::find_if_not(slots, in_path));
    std::ranges::stable_partition(slots, &Slot::is_credential);
    return slots;
  }

  bool MayCreate(std::size_t operation, const Slot& slot) const {
    return std::ranges::any_of(
        corpus_.program.behaviours[operation].outcomes, [&](const auto& entry) {
          return std::ranges::any_of(entry.second.effects, [&](const Effect& effect) {
            return effect.may_create() &&
                   (effect.target == slot.place ||
                    (effect.verb == Effect::Verb::kCreate && effect.kind == slot.domain));
          });
        });
  }

  void NotePrecedent(const Step& step, std::size_t operation) {
    for (const Slot* slot : CheckingOrder(operation)) {
      if (!IsKind(slot->domain) || MayCreate(operation, *slot) || !IsMissing(step, *slot)) continue;
      if (step.failed) precedents_.push_back({operation, slot, step.outcome});
      return;
    }
  }

  NodePtr Named(const std::string& outcome, double right = 1) const {
    return Share(Node{.expr = Constant(pool_.String(outcome)), .right = right});
  }

  // Null if a missing record need not be a failure.
  NodePtr Borrow(std::size_t operation, const Slot& slot) const {
    if (!IsKind(slot.domain) || MayCreate(operation, slot)) return nullptr;
    const bool in_path = slot.place.in_path();
    const bool is_filter = slot.place.in_query();
    const bool is_essential =
        in_path || (slot.role.is(Role::kIt) && !is_filter && !ListsOthers(operation));
    const std::vector<Operation>& operations = corpus_.operations();
    std::map<std::string, double> votes;
    for (const Precedent& precedent : precedents_) {
      const bool same_domain = precedent.slot->domain == slot.domain;
      const bool same_use = precedent.slot->is_credential
                                ? slot.is_credential
                                : is_essential && (in_path == precedent.slot->place.in_path());
      const int status = corpus_.program.failures.at(precedent.outcome).status;
      if (!same_use || (!same_domain && (status != 404 || slot.is_credential))) continue;
      // An answer to HEAD has no body to lend.
      const std::string& method = operations[precedent.operation].method();
      const bool is_bodiless = method == "HEAD" && operations[operation].method() != method;
      double& vote = votes[precedent.outcome];
      const double merit = (same_domain ? kLentBySameKind : 0) +
                           (method == operations[operation].method() ? kLentBySameMethod : 0) +
                           (status == 404 ? kLentAsNotFound : 0);
      vote = std::max(vote, is_bodiless ? 0 : merit) + kLentOnceMore;
    }
    if (votes.empty())
      return is_essential && (slot.role.is(Role::kIt) || in_path)
                 ? Named(std::string(kUnknownOutcome))
                 : nullptr;
    const std::string& chosen =
        std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
    return Named(Reworded(chosen, slot.domain), Node::kDoubted);
  }

  // "No such cart" becomes "No such item" when an operation on items borrows it.
  std::string Reworded(const std::string& failure, Value kind) const {
    Value lender = nullptr;
    for (const Precedent& precedent : precedents_) {
      if (precedent.outcome != failure) continue;
      if (precedent.slot->domain == kind) return failure;
      lender = precedent.slot->domain;
    }
    Outcome outcome = corpus_.program.failures.at(failure);
    const NodePtr original = outcome.response;
    outcome.response = WithNoun(pool_, original, lender->text, kind->text);
    if (outcome.response == original) return failure;
    std::string name = fmt::format("{}-{}", failure, kind->text);
    corpus_.program.failures[name] = std::move(outcome);
    return name;
  }

  // A list can be empty, so it need not fail for lack of a record.
  bool ListsOthers(std::size_t operation) const {
    return corpus_.program.schema.operations[operation].only_reads &&
           std::ranges::any_of(
               corpus_.program.behaviours[operation].outcomes, [](const auto& entry) {
                 return AnyNode(*entry.second.response,
                                [](const Node& node) { return node.form == Node::Form::kQuery; });
               });
  }

  Corpus& corpus_;
  Pool& pool_;
  Value missing_;
  std::vector<Value> kinds_;
  std::vector<Precedent> precedents_;
};

}  // namespace

void LearnBehaviours(Corpus& corpus, Synthesis& synthesis, const std::vector<bool>& is_wanted) {
  LearnFailures(corpus, synthesis);
  std::vector<Behaviour>& behaviours = corpus.program.behaviours;
  for (std::size_t i = 0; i < behaviours.size(); ++i) {
    if (!is_wanted[i]) continue;
    for (auto& [name, outcome] : behaviours[i].outcomes) {
      std::vector<const Step*> steps;
      for (const Step* step : corpus.by_operation[i]) {
        if (step->outcome == name) steps.push_back(step);
      }
      outcome.response = LearnResponse(synthesis, steps);
    }
  }
  OutcomeLearner learner(corpus);
  for (std::size_t i = 0; i < behaviours.size(); ++i) {
    if (is_wanted[i] && !corpus.by_operation[i].empty()) behaviours[i].outcome = learner.Learn(i);
  }
}

}  // namespace tracelore::state
