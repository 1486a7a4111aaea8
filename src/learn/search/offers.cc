#include "learn/search/offers.h"

#include <cmath>
#include <numeric>

namespace tracelore::search {
namespace {

using Form = Test::Form;

constexpr std::size_t kMaxSetSize = 32;
constexpr double kMaxValuesForOther = 32;
// What a value must gain within the pattern to be tried in a set.
constexpr double kSetEntryGain = 1.5;

class Pricer {
 public:
  Pricer(const Feature& feature, const Histogram& histogram, const Terms& terms,
         std::vector<Offer>& offers)
      : feature_(feature),
        histogram_(histogram),
        terms_(terms),
        offers_(offers),
        least_gain_(terms.needs_gain ? terms.frame.Gain(terms.parent) + 1e-9 : -1) {
    present_.faults =
        std::accumulate(histogram.faults.begin() + kFirstValue, histogram.faults.end(), 0U);
    present_.successes =
        std::accumulate(histogram.successes.begin() + kFirstValue, histogram.successes.end(), 0U);
  }

  void Marks() {
    const Tally absent = Slot(kAbsent);
    if (absent.rows() == 0 || present_.rows() == 0) return;
    Consider(absent, Price(Form::kAbsent, 1), Form::kAbsent, {});
    Consider(present_, Price(Form::kPresent, 1), Form::kPresent, {});
  }

  void Values() {
    const double price = Price(Form::kAmong, 1);
    for (const Rank slot : histogram_.failing_slots)
      Consider(Slot(slot), price, Form::kAmong, {slot});
  }

  void AllButOne() {
    if (feature_.last_rank() <= kFirstValue + 1 || feature_.choices > kMaxValuesForOther) return;
    std::pair<double, Rank> best = {0, kUnknown};
    for (Rank slot = kFirstValue; slot <= feature_.last_rank(); ++slot) {
      const Tally left_out = Slot(slot);
      if (left_out.faults * present_.successes < left_out.successes * present_.faults)
        best = std::max(best, {Gain(present_ - left_out), slot});
    }
    if (best.second != kUnknown)
      Consider(present_ - Slot(best.second), Price(Form::kOther, 1), Form::kOther, {best.second});
  }

  // The best set is a prefix of the values, most suspicious first.
  void Sets() {
    const Frame within(terms_.parent);
    std::vector<std::pair<double, Rank>> suspicious;
    for (const Rank slot : histogram_.failing_slots) {
      if (histogram_.faults[slot] < 2 && !feature_.is_narrow()) continue;
      const double gain = within.Gain(Scaled(Slot(slot)));
      if (gain > kSetEntryGain) suspicious.emplace_back(-gain, slot);
    }
    // A set of all values but one is spelled with kOther.
    const std::size_t longest = std::min<std::size_t>(
        {suspicious.size(), kMaxSetSize, std::max(feature_.last_rank(), 3U) - 3});
    if (longest < 2) return;
    std::ranges::partial_sort(suspicious,
                              suspicious.begin() + static_cast<std::ptrdiff_t>(longest));
    std::vector<Rank> ranks;
    Tally tally;
    Offer best{.score = -HUGE_VAL};
    for (std::size_t i = 0; i < longest; ++i) {
      ranks.push_back(suspicious[i].second);
      tally = tally + Slot(ranks.back());
      const double score = Gain(tally) - Price(Form::kAmong, ranks.size());
      if (score > best.score) best = {{.ranks = ranks}, tally, score};
    }
    ranks = best.test.ranks;
    std::ranges::sort(ranks);
    if (ranks.size() > 1)
      Consider(best.tally, Price(Form::kAmong, ranks.size()), Form::kAmong, ranks);
  }

  void Ranges() {
    const auto top = static_cast<Rank>(feature_.slot_count() - 1);
    Stretch best_below;
    Stretch best_above;
    Tally below;
    for (Rank slot = kFirstValue; slot < top; ++slot) {
      below = below + Slot(slot);
      if (feature_.has_upper_bounds() && histogram_.faults[slot] > 0)
        TryOpen({kFirstValue, slot, below}, slot, best_below);
      if (feature_.has_lower_bounds() && histogram_.faults[slot + 1] > 0)
        TryOpen({slot + 1, top, present_ - below}, slot, best_above);
    }
    ConsiderRange(best_below, 1);
    ConsiderRange(best_above, 1);
    if (feature_.has_lower_bounds() && feature_.has_upper_bounds())
      ConsiderRange(BestClosed(top), 2);
  }

 private:
  struct Stretch {
    Rank low = 0;
    Rank high = 0;
    Tally tally;
    double gain = 0;
  };

  void TryOpen(Stretch stretch, Rank cut, Stretch& best) {
    if (!IsSharper(stretch.tally)) return;
    stretch.gain = Gain(stretch.tally);
    if (stretch.gain > best.gain) best = stretch;
    // A bound that gains nothing alone may gain with a second test.
    if (!terms_.needs_gain && cut % 4 == 0) ConsiderRange(stretch, 1);
  }

  // Gain is convex, so the best stretch has the most faults less some multiple of its successes.
  // Kadane's algorithm finds that stretch for each of a few multiples.
  Stretch BestClosed(Rank top) const {
    Stretch best;
    for (const double lift : {1.2, 2.0, 4.0, 10.0, 40.0}) {
      const double weight = lift * present_.faults / std::max(present_.successes, 1.0);
      const auto worth = [&](const Stretch& stretch) {
        return stretch.tally.faults - weight * stretch.tally.successes;
      };
      Stretch running;
      Stretch found;
      for (Rank slot = kFirstValue + 1; slot < top; ++slot) {
        if (worth(running) <= 0) running = {.low = slot};
        running = {running.low, slot, running.tally + Slot(slot)};
        if (worth(running) > worth(found)) found = running;
      }
      found.gain = Gain(found.tally);
      if (found.gain > best.gain) best = found;
    }
    return best;
  }

  void ConsiderRange(const Stretch& stretch, std::size_t bounds) {
    if (stretch.tally.faults < 2) return;
    Consider(stretch.tally, Price(Form::kRange, bounds), Form::kRange,
             {feature_.slot_starts[stretch.low], feature_.slot_starts[stretch.high + 1] - 1});
  }

  // A part can only gain more than the pattern if it fails more often.
  bool IsSharper(Tally counted) const {
    return !terms_.needs_gain || counted.faults * terms_.parent.successes >
                                     Scaled(counted).successes * terms_.parent.faults;
  }

  Tally Slot(Rank slot) const {
    return {static_cast<double>(histogram_.faults[slot]),
            static_cast<double>(histogram_.successes[slot])};
  }

  // A slot that a sample finds empty is not known to be.
  Tally Scaled(Tally counted) const {
    if (terms_.success_scale <= 1) return counted;
    return {counted.faults, (counted.successes + 0.5) * terms_.success_scale};
  }

  double Gain(Tally counted) const { return terms_.frame.Gain(Scaled(counted)); }
  double Price(Form form, std::size_t atoms) const {
    return terms_.paid + TestPenalty(feature_, form, atoms);
  }

  template <typename Ranks = std::initializer_list<Rank>>
  void Consider(Tally counted, double price, Form form, const Ranks& ranks) {
    if (counted.faults < 2 || !IsSharper(counted)) return;
    const double gain = Gain(counted);
    if (gain > least_gain_ && gain - price > terms_.floor)
      offers_.push_back({{&feature_, form, ranks}, Scaled(counted), gain - price});
  }

  const Feature& feature_;
  const Histogram& histogram_;
  const Terms& terms_;
  std::vector<Offer>& offers_;
  double least_gain_;
  Tally present_;
};

}  // namespace

void AddOffers(const Feature& feature, const Histogram& histogram, const Terms& terms,
               std::vector<Offer>& offers) {
  Pricer pricer(feature, histogram, terms, offers);
  pricer.Marks();
  if (feature.has_equality()) {
    pricer.Values();
    pricer.AllButOne();
    pricer.Sets();
  }
  if (feature.is_numeric()) pricer.Ranges();
}

}  // namespace tracelore::search
