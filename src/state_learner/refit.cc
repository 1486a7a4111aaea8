#include "state_learner/refit.h"

#include <set>

#include "state_learner/programs.h"
#include "state_learner/structure/effects.h"
#include "state_learner/synthesis/outcomes.h"

namespace tracelore::state {
namespace {

std::string StartOf(const Corpus& fit) {
  return std::to_string(fit.program.schema.seeds.size()) + " " +
         std::to_string(fit.sessions.size());
}

std::string StoreOfOperation(const Corpus& fit, std::size_t operation) {
  std::string store;
  const OperationSchema& schema = fit.program.schema.operations[operation];
  for (const Slot& slot : schema.slots) store += slot.place.text() + slot.domain->text;
  for (const KeySource& source : schema.key_sources) store += source.place.text();
  for (const auto& [name, outcome] : fit.program.behaviours[operation].outcomes)
    store += name + Describe(outcome.effects);
  for (const Step* step : fit.by_operation[operation])
    store += step->failed ? '!' : step->is_safe ? '?' : '.';
  return store;
}

// By name, since each fit has its own values.
using KindNames = std::set<std::string>;

void AddWrittenKinds(const Corpus& fit, std::size_t operation, KindNames& kinds) {
  for (const auto& [name, outcome] : fit.program.behaviours[operation].outcomes) {
    for (const Effect& effect : outcome.effects) {
      if (effect.kind != nullptr) kinds.insert(effect.kind->text);
      for (const Slot& slot : fit.program.schema.operations[operation].slots) {
        if (effect.has_slot() && slot.place == effect.target) kinds.insert(slot.domain->text);
      }
    }
  }
}

bool Meets(const Corpus& fit, std::size_t operation, const KindNames& kinds) {
  const auto is_one = [&](Value kind) { return kind != nullptr && kinds.contains(kind->text); };
  const auto shows_one = [&](const Step* step) {
    return std::ranges::any_of(step->sightings, [&](const Store::Sighting& sighting) {
      return sighting.match.record != nullptr && is_one(sighting.match.record->kind);
    });
  };
  KindNames written;
  AddWrittenKinds(fit, operation, written);
  return std::ranges::find_first_of(written, kinds) != written.end() ||
         std::ranges::any_of(fit.program.schema.operations[operation].slots, is_one,
                             &Slot::domain) ||
         std::ranges::any_of(fit.by_operation[operation], shows_one);
}

}  // namespace

std::string StoreOf(const Corpus& fit) {
  std::string store = StartOf(fit);
  for (std::size_t i = 0; i < fit.operations().size(); ++i) store += StoreOfOperation(fit, i);
  return store;
}

void RefitTouched(Corpus& edited, const Corpus& finished) {
  ReplayWithDerivedFacts(edited);
  std::vector<bool> is_touched(edited.operations().size(), StartOf(edited) != StartOf(finished));
  KindNames changed;
  for (std::size_t i = 0; i < is_touched.size(); ++i) {
    if (StoreOfOperation(edited, i) == StoreOfOperation(finished, i)) continue;
    is_touched[i] = true;
    AddWrittenKinds(edited, i, changed);
    AddWrittenKinds(finished, i, changed);
  }
  for (std::size_t i = 0; i < is_touched.size(); ++i)
    is_touched[i] = is_touched[i] || Meets(edited, i, changed) || Meets(finished, i, changed);

  Synthesis synthesis(edited);
  LearnBehaviours(edited, synthesis, is_touched);
  for (std::size_t i = 0; i < is_touched.size(); ++i) {
    if (is_touched[i]) continue;
    edited.program_bits[i] = finished.program_bits[i];
    edited.unexplained_bits[i] = finished.unexplained_bits[i];
  }
}

}  // namespace tracelore::state
