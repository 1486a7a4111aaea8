#include "learn/search/extend.h"

#include <numeric>

namespace tracelore::search {
namespace {

constexpr std::size_t kSuccessesPerFault = 8;
constexpr std::size_t kEnoughSuccesses = 30'000;

// About `wanted` of the rows, from words that are scattered over all.
std::vector<RowId> Scattered(const RowSet& rows, std::size_t count, std::size_t wanted) {
  if (count <= wanted) return rows.ToVector();
  const std::span<const std::uint64_t> words = rows.words();
  auto stride = static_cast<std::size_t>(0.618 * static_cast<double>(words.size())) | 1;
  while (std::gcd(stride, words.size()) > 1) ++stride;
  std::vector<RowId> some;
  for (std::size_t i = 0; some.size() < wanted;) {
    for (std::uint64_t word = words[i]; word != 0; word &= word - 1)
      some.push_back(static_cast<RowId>(64 * i + std::countr_zero(word)));
    for (i += stride; i >= words.size();) i -= words.size();
  }
  return some;
}

template <typename Use>
void ForEachSlot(const Feature& feature, const Cells& cells, const std::vector<RowId>& rows,
                 Use use) {
  cells.Visit([&](const auto& ranks) {
    if (feature.slot_of_rank.empty()) {
      for (const RowId row : rows) use(ranks[row]);
    } else {
      for (const RowId row : rows) use(feature.slot_of_rank[ranks[row]]);
    }
  });
}

// Counts the faults of one feature after another, in time that does not grow with their slots.
class FaultCounter {
 public:
  explicit FaultCounter(std::vector<RowId> faults)
      : faults_(std::move(faults)), failing_(faults_.size() + 1) {}

  // The histogram is valid until the next call.
  Histogram Count(const Feature& feature) {
    for (std::size_t i = 0; i < failing_count_; ++i) counts_[failing_[i]] = 0;
    const std::size_t slots = feature.slot_count();
    if (counts_.size() < slots) counts_.resize(slots);
    std::uint32_t* counts = counts_.data();
    std::uint32_t* failing = failing_.data();
    // The marks start at one, so that they never count as newly failing.
    counts[kUnknown] = counts[kAbsent] = 1;
    std::size_t found = 0;
    if (slots > faults_.size()) {
      ForEachSlot(feature, feature.faults, faults_, [&](std::uint32_t slot) {
        failing[found] = slot;
        found += counts[slot]++ == 0 ? 1 : 0;
      });
    } else {
      ForEachSlot(feature, feature.faults, faults_, [&](std::uint32_t slot) { ++counts[slot]; });
      for (std::uint32_t slot = kFirstValue; slot < slots; ++slot) {
        failing[found] = slot;
        found += counts[slot] > 0 ? 1 : 0;
      }
    }
    --counts[kUnknown];
    --counts[kAbsent];
    failing_count_ = found;
    return {.faults = {counts, slots}, .failing_slots = {failing, found}};
  }

 private:
  std::vector<RowId> faults_;
  std::vector<std::uint32_t> counts_;
  std::vector<std::uint32_t> failing_;
  std::size_t failing_count_ = 0;
};

}  // namespace

LazyCover::LazyCover(const Pattern& pattern, const Rows& universe)
    : pattern_(pattern), universe_(universe), faults_(universe.faults) {
  for (const Test& test : pattern.tests) KeepPassing(test, test.feature->faults, faults_);
  fault_count_ = static_cast<double>(faults_.Count());
}

const RowSet& LazyCover::successes() {
  if (successes_) return *successes_;
  successes_ = universe_.successes;
  for (const Test& test : pattern_.tests) KeepPassing(test, test.feature->successes, *successes_);
  return *successes_;
}

std::vector<Offer> Extend(const Index& index, LazyCover& cover, const Frame& frame,
                          const Effort& effort) {
  Terms terms{.frame = frame,
              .parent = {cover.fault_count(), effort.screen.value_or(Tally()).successes},
              .paid = cover.pattern().PenaltyBeforeTest(),
              .floor = effort.floor,
              .needs_gain = effort.needs_gain};
  const double estimated_gain = frame.Gain(terms.parent);
  FaultCounter counter(cover.faults().ToVector());
  std::optional<std::vector<RowId>> successes;
  std::vector<std::uint32_t> success_counts;
  std::vector<Offer> offers;
  for (const Feature& feature : index.features()) {
    if (cover.pattern().Uses(&feature)) continue;
    Histogram histogram = counter.Count(feature);
    if (effort.screen && !IsPromising(feature, histogram, terms, estimated_gain)) continue;
    if (!successes) {
      terms.parent = cover.Count();
      const auto faults = static_cast<std::size_t>(terms.parent.faults);
      successes = Scattered(
          cover.successes(), static_cast<std::size_t>(terms.parent.successes),
          std::max(effort.successes, std::min(kSuccessesPerFault * faults, kEnoughSuccesses)));
      if (!successes->empty())
        terms.success_scale = terms.parent.successes / static_cast<double>(successes->size());
    }
    success_counts.assign(feature.slot_count(), 0);
    std::uint32_t* counts = success_counts.data();
    ForEachSlot(feature, feature.successes, *successes,
                [&](std::uint32_t slot) { ++counts[slot]; });
    histogram.successes = success_counts;
    AddOffers(feature, histogram, terms, offers);
  }
  return offers;
}

void KeepBest(std::vector<Offer>& offers, std::size_t count) {
  const auto end = offers.begin() + static_cast<std::ptrdiff_t>(std::min(count, offers.size()));
  std::ranges::partial_sort(offers, end, std::greater(), &Offer::score);
  offers.erase(end, offers.end());
}

}  // namespace tracelore::search
