// Searches a tier of the memory after a surprise, and follows each announced rule on every trace.
#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "localize/live/review.h"
#include "localize/live/tracker.h"

namespace tracelore {
namespace {

using RuleEnd = TrackedRule::End;
using ItemKind = Review::Item::Kind;

// Among many unexplained faults, one more changes nothing. This share of them must be new.
constexpr double kQuickNovelty = 0.03;
constexpr double kDeepNovelty = 0.1;
// A deep look leaves quick ones this many traces in which to explain a fault.
constexpr std::uint64_t kHeadStart = 4000;
constexpr double kDeadlyTrackedRate = 0.9;
// While looks change nothing and surprises come at their usual rate, each waits twice as long as
// the last, up to this factor. So many standard deviations more are not usual.
constexpr double kMostPatience = 16;
constexpr double kUnusual = 3;
// Waiting for more traces than this would delay a weak cause that the noise hides.
constexpr std::uint64_t kLongestPatience = 400;

int Doublings(const TrackedRule& rule) {
  return std::bit_width(static_cast<std::uint64_t>(rule.finding.inside.faults));
}

class SearchTracker final : public Tracker {
 public:
  SearchTracker(const WatchOptions& options, Knowledge& knowledge)
      : options_(options), known_(knowledge), tiers_(knowledge.memory.tiers.size()) {
    for (Tier& tier : tiers_) tier.surprises = knowledge.totals.faults > 0 ? 1 : 0;
  }

  void Observe(const std::shared_ptr<const Judged>& judged, RowId first, RowId end,
               Time now) override {
    if (std::exchange(batch_, judged) != judged) covers_.clear();
    RowSet fresh = RowSet::Full(judged->table.row_count());
    fresh.KeepBetween(first, end);
    RowSet unexplained = fresh & judged->faults;
    std::size_t doubts = 0;
    for (TrackedRule& rule : known_.ledger.rules) {
      if (!rule.is_live() && rule.end != RuleEnd::kGone) continue;
      const auto [cover, is_new] = covers_.try_emplace({rule.rule().id, rule.ended});
      if (is_new) cover->second = judged->Matching(rule.rule());
      const RowSet matching = cover->second & fresh;
      if (!rule.is_live()) {
        rule.FollowReturn(*judged, matching);
        continue;
      }
      if (rule.rate() > kDeadlyTrackedRate) doubts += (matching - judged->faults).Count();
      if (!rule.is_outage()) unexplained -= matching;
      const int doublings = Doublings(rule);
      rule.Follow(judged->table, judged->faults, matching.ToVector(), now);
      // Nothing surprises a rule that is too wide, but twice the faults may show what it lacks.
      if (rule.rate() <= kDeadlyTrackedRate && Doublings(rule) > doublings) ++doubts;
    }
    for (Tier& tier : tiers_) {
      if (tier.surprises == 0) tier.surprised_at = known_.totals.judged;
      tier.surprises += unexplained.Count() + doubts;
      tier.is_stale = true;
    }
  }

  void Tick(Time now, bool is_idle) override {
    // Exporters send in batches, so for some seconds all traces may come from one replica.
    const bool is_batched = known_.context.kind == StreamContext::Kind::kSpans && !is_idle;
    for (TrackedRule& rule : known_.ledger.rules) {
      if (!rule.is_live()) continue;
      const RuleEnd end = rule.DueEnd(known_.totals.judged, now,
                                      is_batched ? options_.assembly.wait / 2 : Duration());
      if (end != RuleEnd::kNone) known_.ledger.Resolve(rule, end, now);
    }
  }

  bool WantsLook(Lane lane, bool is_idle) const override {
    return NextTier(lane, is_idle).has_value();
  }

  Look StartLook(Lane lane, bool is_idle) override {
    const std::size_t index = NextTier(lane, is_idle).value_or(0);
    tiers_[index].calm.surprises += static_cast<double>(tiers_[index].surprises);
    tiers_[index].calm.traces +=
        static_cast<double>(known_.totals.judged - tiers_[index].looked_at);
    tiers_[index].surprises = 0;
    tiers_[index].is_stale = false;
    tiers_[index].looked_at = known_.totals.judged;
    return [this, index, end = known_.totals.judged, version = version_,
            recollection = known_.memory.Recall(index), rules = known_.ledger.rules,
            context = known_.context] {
      return [=, this, review = ReviewRules(recollection, rules, context, options_.localize)](
                 Time now) { Apply(review, index, end, version, now); };
    };
  }

 private:
  // Since the rules last changed.
  struct Calm {
    double surprises = 0;
    double traces = 0;
    double patience = 1;
  };

  struct Tier {
    Calm calm;
    std::size_t surprises = 0;
    std::uint64_t surprised_at = 0;
    std::uint64_t looked_at = 0;
    bool is_stale = false;
    bool awaits_evidence = false;
    std::size_t unexplained = 0;
    Asides asides;
  };

  bool IsDistinct(std::size_t index) const {
    return index == 0 || known_.memory.tiers[index].seen() > known_.memory.tiers[index - 1].seen();
  }

  double Patience(const Tier& tier) const {
    if (known_.totals.judged > tier.looked_at + kLongestPatience) return 1;
    const double usual = tier.calm.surprises / std::max(tier.calm.traces, 1.0) *
                         static_cast<double>(known_.totals.judged - tier.looked_at);
    const bool is_unusual =
        static_cast<double>(tier.surprises) > usual + kUnusual * std::sqrt(usual);
    return is_unusual ? 1 : tier.calm.patience;
  }

  bool IsDue(std::size_t index, bool is_idle) const {
    const Tier& tier = tiers_[index];
    if (!IsDistinct(index)) return false;
    if (is_idle)
      return tier.surprises > 0 || (tier.is_stale && (index == 0 || tier.awaits_evidence));
    const double patience = Patience(tier);
    const double novelty = patience * (index == 0 ? kQuickNovelty : kDeepNovelty);
    if (static_cast<double>(tier.surprises) > novelty * static_cast<double>(tier.unexplained))
      return index == 0 || known_.totals.judged >= tier.surprised_at + kHeadStart;
    // Successes tell rival rules apart too.
    return tier.awaits_evidence &&
           static_cast<double>(known_.totals.judged - tier.looked_at) >
               patience * static_cast<double>(known_.memory.tiers[index].seen()) / 50;
  }

  // Of the deep tiers, the one that has waited longest.
  std::optional<std::size_t> NextTier(Lane lane, bool is_idle) const {
    std::optional<std::size_t> next;
    for (std::size_t i = 0; i < tiers_.size(); ++i) {
      if ((i == 0) == (lane == Lane::kQuick) && IsDue(i, is_idle) &&
          (!next || tiers_[i].looked_at < tiers_[*next].looked_at))
        next = i;
    }
    return next;
  }

  // Shows it the traces that its learner saw only a sample of, or that came during the look.
  TrackedRule CaughtUp(TrackedRule rule, std::uint64_t counted_from, Time now) const {
    const Judged latest = known_.memory.Recall(0).Unpack(rule.next);
    const std::vector<RowId> matching = latest.Matching(rule.rule()).ToVector();
    const std::uint64_t longest_gap = rule.longest_gap;
    rule.matched = now;
    rule.Follow(latest.table, latest.faults, matching, now, counted_from);
    rule.longest_gap = longest_gap;
    return rule;
  }

  void Add(const TrackedRule& found, std::uint64_t end, Time now) {
    const TrackedRule* like = known_.ledger.Like(found.rule());
    if (like != nullptr && (like->is_live() || like->last_fault >= found.last_fault)) return;
    TrackedRule rule = CaughtUp(found, end, now);
    // Only the latest tier can show that nothing matches.
    const std::uint64_t unseen = known_.totals.judged - known_.memory.tiers[0].seen();
    const RuleEnd over = rule.DueEnd(
        known_.totals.judged - (unseen - std::min(unseen, std::max(end, rule.last_match))), now,
        {});
    over == RuleEnd::kNone ? known_.ledger.Announce(std::move(rule), now)
                           : known_.ledger.File(std::move(rule), over, now);
  }

  // The counts are the ledger's own, since they are exact and go back further.
  static void Refresh(Finding& own, const Finding& found) {
    own.outside = found.outside;
    own.share = found.share;
    own.message = found.message;
    own.message_share = found.message_share;
    own.alternatives = found.alternatives;
    own.working = found.working;
    own.evidence = found.evidence;
    own.lead = found.lead;
  }

  void Apply(const Review& review, std::size_t index, std::uint64_t end, std::uint64_t version,
             Time now) {
    Tier& tier = tiers_[index];
    tier.unexplained = review.unexplained;
    tier.awaits_evidence = review.awaits_evidence;
    tier.asides = review.asides;
    for (std::size_t i = 0; i < tiers_.size() && IsDistinct(i); ++i) {
      if (i == 0 || tiers_[i].looked_at > 0) known_.asides = tiers_[i].asides;
    }
    // The other lane has changed the rules that this look was shown.
    if (version != version_) {
      tier.surprises += tier.unexplained + 1;
      return;
    }
    Ledger& ledger = known_.ledger;
    const std::size_t changes = ledger.changes.size();
    for (const Review::Item& item : review.items) {
      TrackedRule* own = ledger.Live(item.id);
      if (item.kind == ItemKind::kNew) {
        Add(item.rule, end, now);
      } else if (own != nullptr && item.kind == ItemKind::kRevises) {
        ledger.Revise(*own, CaughtUp(item.rule, end, now), now);
      } else if (own != nullptr) {
        Refresh(own->finding, item.rule.finding);
      }
    }
    for (const std::string& id : review.superseded) {
      if (TrackedRule* own = ledger.Live(id)) ledger.Resolve(*own, RuleEnd::kSuperseded, now);
    }
    tier.calm.patience = std::min(2 * tier.calm.patience, kMostPatience);
    if (ledger.changes.size() == changes) return;
    for (Tier& each : tiers_) each.calm = {};
    covers_.clear();
    ++version_;
  }

  const WatchOptions& options_;
  Knowledge& known_;
  std::vector<Tier> tiers_;
  std::uint64_t version_ = 0;  // Rises when a look changes the rules.
  // Of the rules that are followed, by id and end, on the latest batch.
  std::shared_ptr<const Judged> batch_;
  std::map<std::pair<std::string, Time>, RowSet> covers_;
};

}  // namespace

std::unique_ptr<Tracker> TrackBySearch(const WatchOptions& options, Knowledge& knowledge) {
  return std::make_unique<SearchTracker>(options, knowledge);
}

}  // namespace tracelore
