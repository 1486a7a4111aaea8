#include "state_learner/synthesis/derived.h"

#include <absl/container/flat_hash_set.h>

#include <map>

#include "base/text.h"
#include "state_learner/synthesis/proposal.h"

namespace tracelore::state {
namespace {

constexpr std::size_t kMaxDerivedExamples = 900;
constexpr std::size_t kMaxDerivedStates = 8;

struct Shown {
  std::vector<Examples::Row> rows;
  std::vector<Value> nodes;
};

// The members of the node, and those of its parts, which are often no more than a grouping.
Facts ShownFields(Pool& pool, Value node) {
  Facts fields = ByShortName(pool, node, /*enter_arrays=*/false);
  fields.EraseIf([](const Facts::Fact& fact) {
    return fact.value->is_container() || fact.value->has_time() || fact.value->text.size() > 30 ||
           Contains(fact.name->text, ".") || NamesKey(fact.name->text);
  });
  return fields;
}

NodePtr LearnFact(const Goal& goal) {
  absl::flat_hash_set<Value> distinct;
  bool all_numbers = true;
  bool has_token = false;
  goal.rows.ForEach([&](std::size_t row) {
    distinct.insert(goal.values[row]);
    all_numbers &= goal.values[row]->has_number();
    has_token |=
        goal.examples.corpus().IsToken(goal.values[row]) && !goal.values[row]->has_number();
  });
  if (distinct.size() < 2 || has_token || (!all_numbers && distinct.size() > kMaxDerivedStates))
    return nullptr;
  NodePtr node = Decide(goal.examples, Propose(goal), goal.rows);
  // A table ends in a guess for the codes that it lacks.
  const bool is_table = node->form == Node::Form::kFallback &&
                        AnyPart(node->expr, [](const Expr& part) { return part.Calls("case"); });
  const bool is_sound = !AnyNode(
      *node, [&](const Node& part) { return part.right < 0.9 && (!is_table || part.right != 0); });
  const bool is_made_up =
      AnyExpr(*node, [](const Expr& part) { return part.Calls("next") || part.Calls("fresh"); });
  const bool is_computed = AnyExpr(*node, [](const Expr& part) {
    return part.Calls("+") || part.Calls("-") || part.Calls("*") || part.Calls("sum");
  });
  return is_sound && !is_made_up && (!all_numbers || is_computed) ? node : nullptr;
}

}  // namespace

void LearnDerivedFacts(Corpus& corpus) {
  Pool& pool = corpus.pool;
  std::map<Value, Shown, BySerial> by_kind;
  absl::flat_hash_set<std::tuple<std::size_t, RecordId, int, Value>> seen;
  for (const std::vector<Step>& steps : corpus.sessions) {
    for (const Step& step : steps) {
      for (const Store::Sighting& sighting : step.sightings) {
        const Record* record = sighting.match.record;
        if (sighting.match.direct_fields == 0 ||
            !seen.emplace(step.session, record->id, record->written, sighting.node).second)
          continue;
        Environment environment = step.after;
        environment.Focus(record);
        by_kind[record->kind].rows.push_back({&step, std::move(environment)});
        by_kind[record->kind].nodes.push_back(sighting.node);
      }
    }
  }
  for (auto& [kind, shown] : by_kind) {
    std::vector<Examples::Row> rows;
    std::map<Value, std::vector<Value>, BySerial> fields;
    const std::vector<std::size_t> kept = Thinned(shown.rows.size(), kMaxDerivedExamples);
    for (const std::size_t i : kept) {
      for (const auto& [name, value] : ShownFields(pool, shown.nodes[i]))
        fields.try_emplace(name, kept.size()).first->second[rows.size()] = value;
      rows.push_back(std::move(shown.rows[i]));
    }
    Examples examples(corpus, std::move(rows), Examples::Purpose::kDerived);
    for (const auto& [name, values] : fields) {
      Goal goal{examples, values, examples.None(), name->text};
      for (std::size_t row = 0; row < values.size(); ++row) {
        if (values[row] != nullptr) goal.rows.Add(row);
      }
      if (NodePtr node = LearnFact(goal)) corpus.program.derived[kind][name] = std::move(node);
    }
  }
}

}  // namespace tracelore::state
