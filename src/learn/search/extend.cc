#include "learn/search/extend.h"
#include "learn/search/screen.h"

#include "base/mix.h"
#include "base/work.h"

namespace tracelore::search {
namespace {

constexpr std::size_t kWorkPerRow = 3;
constexpr std::size_t kWorkPerFeature = 100;
constexpr std::size_t kWorkPerSlot = 80;
constexpr std::size_t kTriedSuccessesPerFault = 4;
constexpr std::size_t kEnoughSuccesses = 6000;
// Words of a bitmap whose cells share a few lines of the cache.
constexpr std::size_t kRun = 4;

// The rows in one of every `step` runs of words.
RowSet Thinned(const RowSet& rows, std::size_t step) {
  RowSet some(64 * rows.words().size());
  for (std::size_t block = 0; block * step * kRun < rows.words().size(); ++block) {
    const std::size_t first = (block * step + Mix(block) % step) * kRun;
    for (std::size_t i = first; i < std::min(first + kRun, rows.words().size()); ++i)
      some.words()[i] = rows.words()[i];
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

// Gives the faults' histogram of one feature after another. Each is valid until the next.
class FaultCounter {
 public:
  FaultCounter(const Index& index, std::vector<RowId> faults, std::size_t first_feature)
      : index_(index),
        faults_(std::move(faults)),
        narrow_(index.CountNarrow(faults_, first_feature)) {}

  // For a narrow feature, without the failing slots.
  Histogram Count(std::size_t place) {
    const Feature& feature = index_.features()[place];
    if (feature.is_narrow())
      return {std::span(narrow_).subspan(index_.NarrowOffset(place), feature.slot_count())};
    for (const std::uint32_t slot : wide_failing_) wide_[slot] = 0;
    if (wide_.size() < feature.slot_count()) wide_.resize(feature.slot_count());
    // The marks start at one, so that they never count as newly failing.
    wide_[kUnknown] = wide_[kAbsent] = 1;
    std::size_t found = 0;
    wide_failing_.resize(faults_.size() + 1);
    ForEachSlot(feature, feature.faults, faults_,
                [&, counts = wide_.data(), failing = wide_failing_.data()](std::uint32_t slot) {
                  failing[found] = slot;
                  found += counts[slot]++ == 0 ? 1 : 0;
                });
    --wide_[kUnknown];
    --wide_[kAbsent];
    wide_failing_.resize(found);
    return {.faults = std::span(wide_).first(feature.slot_count()), .failing_slots = wide_failing_};
  }

  const std::vector<std::uint32_t>& narrow() const { return narrow_; }

  void ListFailingSlots(Histogram& histogram) {
    failing_.clear();
    for (std::uint32_t slot = kFirstValue; slot < histogram.faults.size(); ++slot) {
      if (histogram.faults[slot] > 0) failing_.push_back(slot);
    }
    histogram.failing_slots = failing_;
  }

 private:
  const Index& index_;
  std::vector<RowId> faults_;
  std::vector<std::uint32_t> narrow_;
  std::vector<std::uint32_t> failing_;
  std::vector<std::uint32_t> wide_;
  std::vector<std::uint32_t> wide_failing_;
};

}  // namespace

LazyCover::LazyCover(const Pattern& pattern, const Rows& universe)
    : pattern_(pattern), universe_(universe), faults_(universe.faults) {
  for (const Test& test : pattern.tests) KeepPassing(test, test.feature->faults, faults_);
  fault_count_ = static_cast<double>(faults_.Count());
}

LazyCover::LazyCover(const Pattern& pattern, const Rows& universe, Rows rows)
    : pattern_(pattern),
      universe_(universe),
      faults_(std::move(rows.faults) & universe.faults),
      fault_count_(static_cast<double>(faults_.Count())),
      successes_(std::move(rows.successes) & universe.successes) {}

const RowSet& LazyCover::successes() {
  if (successes_) return *successes_;
  successes_ = universe_.successes;
  for (const Test& test : pattern_.tests) KeepPassing(test, test.feature->successes, *successes_);
  return *successes_;
}

std::pair<std::vector<RowId>, double> LazyCover::SomeSuccesses(std::size_t wanted,
                                                               double estimate) {
  if (const std::size_t step = static_cast<std::size_t>(estimate) / wanted;
      !successes_ && step > 1) {
    RowSet some = Thinned(universe_.successes, step);
    for (const Test& test : pattern_.tests) KeepPassing(test, test.feature->successes, some);
    std::vector<RowId> rows = some.ToVector();
    if (2 * rows.size() > wanted) return {std::move(rows), static_cast<double>(step)};
  }
  const std::size_t count = successes().Count();
  std::vector<RowId> rows =
      count >= 2 * wanted ? Thinned(*successes_, count / wanted).ToVector() : std::vector<RowId>();
  if (2 * rows.size() <= wanted) return {successes_->ToVector(), 1};
  const double scale = static_cast<double>(count) / static_cast<double>(rows.size());
  return {std::move(rows), scale};
}

std::vector<Offer> Extend(const Index& index, LazyCover& cover, const Frame& frame,
                          const Effort& effort) {
  Terms terms{.frame = frame,
              .parent = {cover.fault_count(), effort.screen.value_or(Tally()).successes},
              .paid = cover.pattern().PenaltyBeforeTest(),
              .floor = effort.floor,
              .needs_gain = effort.needs_gain};
  std::optional<Screen> screen;
  if (effort.screen)
    screen.emplace(static_cast<std::size_t>(cover.fault_count()),
                   terms.floor + terms.paid - frame.Gain(terms.parent));
  FaultCounter counter(index, cover.faults().ToVector(), effort.first_feature);
  counted_work +=
      (kWorkPerRow * cover.faults().Count() + kWorkPerFeature) * index.features().size();
  std::optional<std::vector<RowId>> successes;
  std::vector<std::uint32_t> success_counts;
  std::vector<Offer> offers;
  std::vector<char> has_outlier(index.features().size(), 1);
  if (screen) screen->FindOutliers(index, counter.narrow(), effort.first_feature, has_outlier);
  for (std::size_t i = 0; i < index.features().size(); ++i) {
    const Feature& feature = index.features()[i];
    if (has_outlier[i] == 0 && (i < effort.first_feature || !feature.is_numeric()) &&
        feature.is_narrow())
      continue;
    Histogram histogram = counter.Count(i);
    if ((screen && !screen->Passes(feature, histogram)) || cover.pattern().Uses(&feature)) continue;
    if (feature.is_narrow()) counter.ListFailingSlots(histogram);
    if (!successes) {
      const auto faults = static_cast<std::size_t>(terms.parent.faults);
      std::tie(successes, terms.success_scale) = cover.SomeSuccesses(
          std::max(effort.successes, std::min(kTriedSuccessesPerFault * faults, kEnoughSuccesses)),
          terms.parent.successes);
      terms.parent.successes = terms.success_scale * static_cast<double>(successes->size());
    }
    success_counts.assign(feature.slot_count(), 0);
    std::uint32_t* counts = success_counts.data();
    ForEachSlot(feature, feature.successes, *successes,
                [&](std::uint32_t slot) { ++counts[slot]; });
    histogram.successes = success_counts;
    counted_work += kWorkPerRow * successes->size() + kWorkPerSlot * feature.slot_count();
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
