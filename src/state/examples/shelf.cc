#include "state/examples/shelf.h"

#include <algorithm>
#include <map>

namespace tracelore::state::examples {
namespace {

// Added to the price of a feature that wholly decides the outcome.
constexpr float kRelevancePrice = 6;
// A feature with more values is a name or an id, and groups nothing.
constexpr std::size_t kMaxGroups = 30;
// So many examples are compared with a request, whatever the size of the recordings.
constexpr std::size_t kMaxCandidates = 48;
constexpr std::size_t kMaxExamplesOfFeature = 16;
constexpr std::size_t kSamplesOfOutcome = 2;
constexpr std::size_t kMaxSamples = 24;

constexpr std::size_t kMostCausesPerShared = 3;

using OutcomeWeights = std::map<Hash, double>;

struct Pairs {
  double all = 0;
  double alike = 0;  // In their outcome.

  void Add(const OutcomeWeights& outcomes) {
    double total = 0;
    for (const auto& [outcome, count] : outcomes) {
      total += count;
      alike += count * (count - 1);
    }
    all += total * (total - 1);
  }
};

// How much likelier two examples are to end alike if they agree in a feature. The added counts keep
// a few examples from deciding.
double Gain(const std::map<Hash, OutcomeWeights>& by_value, const OutcomeWeights& all) {
  Pairs every;
  every.Add(all);
  Pairs agreeing;
  OutcomeWeights without = all;
  for (const auto& [value, outcomes] : by_value) {
    agreeing.Add(outcomes);
    for (const auto& [outcome, count] : outcomes) without[outcome] -= count;
  }
  agreeing.Add(without);
  if (agreeing.all == 0 || agreeing.all == every.all) return 0;
  return std::max(0.0, agreeing.alike / (agreeing.all + 4) -
                           (every.alike - agreeing.alike + 1) / (every.all - agreeing.all + 2));
}

// Visits the features of each name in either list, with null for one that lacks it.
template <typename Visit>
void ForEachName(const Features& a, const Features& b, const Visit& visit) {
  for (auto x = a.begin(), y = b.begin(); x != a.end() || y != b.end();) {
    const bool in_a = x != a.end() && (y == b.end() || x->name <= y->name);
    const bool in_b = y != b.end() && (x == a.end() || y->name <= x->name);
    visit(in_a ? &*x++ : nullptr, in_b ? &*y++ : nullptr);
  }
}

}  // namespace

float Distance(const Features& a, const Features& b) {
  float distance = 0;
  ForEachName(a, b, [&](const Feature* x, const Feature* y) {
    if (x == nullptr || y == nullptr || x->value != y->value)
      distance += x != nullptr ? x->price : y->price;
  });
  return distance;
}

bool HasCause(const Features& causes, const Features& features) {
  const auto is_grave = [](const Feature& cause) {
    using enum Feature::Sort;
    return cause.sort == kExists || cause.sort == kCredential || cause.sort == kRange ||
           cause.sort == kMatches || cause.sort == kSelector ||
           (cause.sort == kOrigin && cause.is_plain);
  };
  std::size_t shared = 0;
  bool shares_grave = false;
  ForEachName(causes, features, [&](const Feature* cause, const Feature* feature) {
    if (cause == nullptr || feature == nullptr || cause->value != feature->value) return;
    ++shared;
    shares_grave |= is_grave(*cause);
  });
  // Of many mere values, the request may have one by chance.
  return std::ranges::any_of(causes, is_grave) ? shares_grave
                                               : kMostCausesPerShared * shared >= causes.size();
}

Shelf::Shelf(std::vector<Example*> examples) : examples_(examples.begin(), examples.end()) {
  FindSurcharges();
  FindCauses(examples);
  const auto whole = [](const Example* example) {
    return HashOf(example->situation.literal, example->exchange->response.body);
  };
  absl::flat_hash_map<Hash, int> witnesses;
  for (const Example* example : examples) ++witnesses[whole(example)];
  std::map<Hash, std::size_t> sampled;
  for (Example* example : examples) {
    example->witnesses = witnesses[whole(example)];
    Reprice(example->features);
    if (samples_.size() < kMaxSamples &&
        ++sampled[HashOf(example->outcome, example->situation.subject().alive)] <=
            kSamplesOfOutcome)
      samples_.push_back(example);
    if (examples.size() <= kMaxCandidates) continue;
    for (const Feature& feature : example->features) having_[feature.both()].push_back(example);
  }
}

void Shelf::FindSurcharges() {
  OutcomeWeights all;
  absl::flat_hash_map<Hash, std::map<Hash, OutcomeWeights>> groups;
  absl::flat_hash_set<Hash> seen;
  for (const Example* example : examples_) {
    // A client that polls gives many equal examples, which count once.
    const Situation& situation = example->situation;
    if (!seen.insert(HashOf(example->session->name, example->outcome, situation.literal,
                            situation.subject().address, situation.subject().lineage))
             .second)
      continue;
    ++all[example->outcome];
    for (const Feature& feature : example->features) {
      if (IsPositional(feature.sort)) continue;
      std::map<Hash, OutcomeWeights>& by_value = groups[feature.name];
      if (by_value.size() < kMaxGroups) ++by_value[feature.value][example->outcome];
    }
  }
  for (const auto& [name, by_value] : groups) {
    const double gain = all.size() > 1 && by_value.size() < kMaxGroups ? Gain(by_value, all) : 0;
    if (gain > 0) surcharges_[name] = kRelevancePrice * static_cast<float>(gain * gain);
  }
}

void Shelf::FindCauses(const std::vector<Example*>& examples) {
  const auto succeeded = [](const Example* example) {
    return example->status() < 300 && !example->answered->failed;
  };
  if (std::ranges::all_of(examples, succeeded)) return;
  absl::flat_hash_set<Hash> innocent;
  for (const Example* example : examples) {
    if (!succeeded(example)) continue;
    for (const Feature& feature : example->features) innocent.insert(feature.both());
  }
  for (Example* example : examples) {
    if (succeeded(example)) continue;
    for (const Feature& feature : example->features) {
      if (feature.may_cause && (feature.is_plain || !innocent.empty()) &&
          !innocent.contains(feature.both()))
        example->causes.push_back(feature);
    }
    // The likeliest cause is one that has no rival, or that is a fault on its face.
    for (const Feature& cause : example->causes) {
      const bool is_fault =
          cause.sort == Feature::Sort::kRange || cause.sort == Feature::Sort::kCredential;
      if (!innocent.empty() && (is_fault || example->causes.size() == 1))
        warnings_.insert(cause.both());
    }
  }
}

void Shelf::Reprice(Features& features) const {
  if (surcharges_.empty()) return;
  for (Feature& feature : features) {
    if (const auto found = surcharges_.find(feature.name); found != surcharges_.end())
      feature.price += found->second;
  }
}

bool Shelf::WarnsOfFailure(const Features& features) const {
  return !warnings_.empty() && std::ranges::any_of(features, [&](const Feature& feature) {
    return warnings_.contains(feature.both());
  });
}

std::vector<const Example*> Shelf::Candidates(const Features& features) const {
  if (having_.empty()) return examples_;
  std::vector<const std::vector<const Example*>*> lists;
  for (const Feature& feature : features) {
    if (const auto found = having_.find(feature.both()); found != having_.end())
      lists.push_back(&found->second);
  }
  std::ranges::stable_sort(lists, {}, [](const auto* list) { return list->size(); });
  std::vector<const Example*> candidates = samples_;
  for (const std::vector<const Example*>* list : lists) {
    if (candidates.size() >= samples_.size() + kMaxCandidates) break;
    for (std::size_t i = 0; i < std::min(list->size(), kMaxExamplesOfFeature); ++i) {
      if (std::ranges::count(candidates, (*list)[i]) == 0) candidates.push_back((*list)[i]);
    }
  }
  return candidates;
}

}  // namespace tracelore::state::examples
