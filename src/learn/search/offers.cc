#include "learn/search/offers.h"

#include <array>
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
    std::array<Stretch, 3> best;  // Open below, open above, and closed.
    const auto top = static_cast<Rank>(feature_.slot_count() - 1);
    for (Rank low = kFirstValue; low <= top; ++low) {
      if (low > kFirstValue && (histogram_.faults[low] == 0 || !feature_.has_lower_bounds()))
        continue;
      Stretch stretch{.low = low};
      for (stretch.high = low; stretch.high <= top; ++stretch.high) {
        stretch.tally = stretch.tally + Slot(stretch.high);
        const bool is_bounded = stretch.high < top;
        if (is_bounded ? histogram_.faults[stretch.high] > 0 && feature_.has_upper_bounds()
                       : low > kFirstValue)
          Try(stretch,
              best.at(low == kFirstValue ? 0
                      : is_bounded       ? 2
                                         : 1),
              low == kFirstValue || !is_bounded);
      }
    }
    for (std::size_t i = 0; i < best.size(); ++i) {
      if (best.at(i).gain > 0) ConsiderRange(best.at(i), i == 2 ? 2 : 1);
    }
  }

 private:
  struct Stretch {
    Rank low = 0;
    Rank high = 0;
    Tally tally;
    double gain = 0;
  };

  void Try(Stretch stretch, Stretch& best, bool is_open) {
    stretch.gain = Gain(stretch.tally);
    if (stretch.gain > best.gain) best = stretch;
    // A bound that gains nothing alone may gain with a second test.
    if (!terms_.needs_gain && is_open &&
        (stretch.low == kFirstValue ? stretch.high : stretch.low) % 4 == 0)
      ConsiderRange(stretch, 1);
  }

  void ConsiderRange(const Stretch& stretch, std::size_t bounds) {
    Consider(
        stretch.tally, Price(Form::kRange, bounds), Form::kRange,
        std::vector{feature_.slot_starts[stretch.low], feature_.slot_starts[stretch.high + 1] - 1});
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
    if (counted.faults < 2) return;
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

// Whether `hits` of `faults`, where successes have the given share, could gain `needed` within the
// pattern. The divergence bounds that gain, and chi-squared bounds the divergence without logs.
bool Exceeds(double hits, double faults, double share, double needed) {
  share = std::clamp(share, 1e-7, 1 - 1e-7);
  const double expected = faults * share;
  const double excess = hits - expected;
  if (hits < 2 || excess <= 0 || excess * excess <= needed * expected * (1 - share)) return false;
  const double misses = faults - hits;
  return hits * std::log(hits / expected) +
             (misses > 0 ? misses * std::log(misses / (faults - expected)) : 0) >
         needed;
}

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

bool IsPromising(const Feature& feature, const Histogram& histogram, const Terms& terms,
                 double parent_gain) {
  const double faults = terms.parent.faults;
  const double needed =
      std::max(1.0, terms.floor + terms.paid + feature.least_penalty - parent_gain);
  const auto exceeds = [&](double hits, double share, double more) {
    return Exceeds(hits, faults, share, needed + more);
  };
  const std::vector<float>& shares = feature.success_shares;
  const double present = faults - histogram.faults[kUnknown] - histogram.faults[kAbsent];
  const double present_share = 1 - shares[kUnknown] - shares[kAbsent];
  if (shares[kAbsent] > 0 && (exceeds(histogram.faults[kAbsent], shares[kAbsent], 0) ||
                              exceeds(present, present_share, 0)))
    return true;

  Tally set;  // With shares for successes.
  double set_size = 0;
  for (const Rank slot : histogram.failing_slots) {
    const double hits = histogram.faults[slot];
    const double expected = faults * shares[slot];
    if (hits < 2 || hits <= expected) continue;
    if (exceeds(hits, shares[slot], 0)) return true;
    if ((hits - expected) * (hits - expected) < 4 * expected) continue;
    set = set + Tally{hits, shares[slot]};
    ++set_size;
  }
  if (set_size > 1 && exceeds(set.faults, set.successes, (set_size - 1) * (kAtomMargin + 1)))
    return true;

  if (!feature.is_numeric() && feature.choices > kMaxValuesForOther) return false;
  Tally below;
  for (Rank slot = kFirstValue; slot < feature.slot_count(); ++slot) {
    // Without order, this is the one value that a test leaves out.
    below = (feature.is_numeric() ? below : Tally()) +
            Tally{static_cast<double>(histogram.faults[slot]), shares[slot]};
    if (exceeds(present - below.faults, present_share - below.successes, 0) ||
        (feature.is_numeric() && exceeds(below.faults, below.successes, 0)))
      return true;
  }
  return false;
}

}  // namespace tracelore::search
