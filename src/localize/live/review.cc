#include "localize/live/review.h"

#include <algorithm>
#include <cmath>

#include "learn/search/tally.h"
#include "localize/diagnosis.h"
#include "localize/sharpen.h"

namespace tracelore {
namespace {

using ItemKind = Review::Item::Kind;

// Looks repeat, so each must be stricter than a single run.
constexpr double kAlphaOfLook = 1e-4;
// But where unexplained faults are few and rare, so are looks. This is for three of them.
constexpr double kAlphaOfFew = 5e-3;
constexpr double kRareFaults = 0.005;
constexpr double kClearLead = 3;
constexpr double kAmpleEvidence = 20;
constexpr double kLeastOutageFaults = 10;
constexpr double kSharp = 0.7;
constexpr double kLeastFaultsOfBlunt = 6;
// With fewer of its faults in view, a rule that began earlier is taken as given.
constexpr std::size_t kReviewableFaults = 10;
constexpr double kMost = 0.8;
// The nats by which a revision must fit better, if the learner saw only a part of the rule's life.
constexpr double kPartialViewMargin = 10;
// A rule whose faults are mostly another's stands alone if, apart from that one, its traces fail so
// many times as often as the rest, by so many nats.
constexpr double kOwnLift = 2;
constexpr double kOwnSurprise = 10;

RowSet RowsBetween(std::uint64_t first, std::uint64_t last, const Judged& judged) {
  return RowsDuring({first, last}, judged.table);
}

double Share(const RowSet& part, const RowSet& of) {
  return static_cast<double>(part.CountShared(of)) / std::max(1.0, static_cast<double>(of.Count()));
}

// Leaves out the faults of rules that are over, or too rare to be found again in these rows.
void DropExplained(const std::vector<TrackedRule>& known, Judged& judged) {
  RowSet kept = RowSet::Full(judged.table.row_count());
  const std::uint64_t start = judged.table.sequence(0);
  for (const TrackedRule& rule : known) {
    if (rule.end == TrackedRule::End::kSuperseded || rule.last_fault < start) continue;
    const RowSet faults = judged.Matching(rule.rule()) & judged.faults;
    if (!rule.is_live()) {
      kept -= faults & RowsBetween(rule.first_fault, rule.last_fault, judged);
    } else if (rule.first_fault < start && faults.Count() < kReviewableFaults) {
      kept -= faults;
    }
  }
  judged.Keep(kept);
}

double Alpha(const Judged& judged, const std::vector<TrackedRule>& known) {
  RowSet unexplained = judged.faults;
  for (const TrackedRule& rule : known) {
    if (rule.is_live() && !rule.is_outage()) unexplained -= judged.Matching(rule.rule());
  }
  const double faults = std::max(3.0, static_cast<double>(unexplained.Count()));
  if (faults > kRareFaults * static_cast<double>(judged.table.row_count())) return kAlphaOfLook;
  return std::max(kAlphaOfLook, kAlphaOfFew * std::pow(3 / faults, 2));
}

bool IsClear(const Finding& finding) {
  if (finding.kind == Finding::Kind::kOutage) return finding.inside.faults >= kLeastOutageFaults;
  // A few faults of a sharper cause may share one value by chance.
  if (finding.rule.rate < kSharp && finding.inside.faults < kLeastFaultsOfBlunt) return false;
  return finding.lead >= kClearLead || finding.evidence >= kAmpleEvidence;
}

class Reviewer {
 public:
  Reviewer(Judged judged, const std::vector<TrackedRule>& known, const StreamContext& context,
           const LocalizeOptions& options, double thinning)
      : thinning_(thinning), explained_(judged.table.row_count()) {
    // Preparation may take columns away that an announced rule names.
    for (const TrackedRule& rule : known) {
      if (!rule.is_live()) continue;
      RowSet cover = judged.Matching(rule.rule());
      if (rule.is_outage()) cover &= RowsDuring({rule.first_fault}, judged.table);
      live_.push_back({&rule, cover, cover & judged.faults});
    }
    diagnosis_ = DiagnoseBySearch(PrepareJudged(std::move(judged), options, context), options);
  }

  Review Run() {
    std::vector<Finding> others;
    for (const Finding& finding : diagnosis_.findings) {
      if (Confirms(finding)) continue;
      const Sharpened sharpened = Sharpen(finding, traces());
      std::ranges::remove_copy_if(sharpened.findings, std::back_inserter(others),
                                  [&](const Finding& sharp) { return Confirms(sharp); });
      if (sharpened.awaits_evidence) Hold(finding);
    }
    for (Live& live : live_) {
      for (const std::vector<Finding>* lesser : {&diagnosis_.minor, &diagnosis_.ended}) {
        live.is_settled |= std::ranges::any_of(*lesser, [&](const Finding& finding) {
          return AreAlike(finding.rule, live.known->rule());
        });
      }
    }
    for (const Finding& finding : others) Consider(finding);
    FindSuperseded();
    for (const Finding& outage : diagnosis_.outages) {
      if (!Confirms(outage) && IsClear(outage)) AddUnlessRedundant(outage);
    }
    return Finish();
  }

 private:
  struct Live {
    const TrackedRule* known;
    RowSet cover;
    RowSet faults;
    bool is_settled = false;
    bool is_superseded = false;
  };

  const PreparedTraces& traces() const { return diagnosis_.traces; }
  const Table& table() const { return traces().table; }
  const RowSet& AtRisk(const Rule& rule) const {
    return std::ranges::find(traces().origins, rule.origin, &Origin::service)->at_risk;
  }
  RowSet CoverOf(const Rule& rule) const { return Cover(rule, table()) & AtRisk(rule); }

  void Add(ItemKind kind, const std::string& id, const Finding& finding) {
    const RowSet cover = CoverOf(finding.rule);
    explained_ |= cover;
    TrackedRule rule{.finding = InStream(finding, table()),
                     .learned_from = table().sequence(0),
                     .first_fault = table().sequence(finding.first_fault.row),
                     .last_fault = table().sequence(finding.last_fault.row)};
    rule.last_match = rule.first_fault;
    rule.next = rule.last_fault + 1;
    (cover & RowsDuring({rule.first_fault, rule.last_fault}, table())).ForEach([&](RowId row) {
      const std::uint64_t sequence = table().sequence(row);
      rule.longest_gap =
          std::max(rule.longest_gap, sequence - std::exchange(rule.last_match, sequence));
      rule.faults += traces().faults.Has(row) ? 1 : 0;
    });
    // A sample without a matching success may have missed as many as one stands for.
    rule.matches = rule.faults / finding.inside.rate() + std::max(0.0, thinning_ - 1);
    review_.items.push_back({kind, id, std::move(rule)});
  }

  void Hold(const Finding& finding) {
    review_.awaits_evidence = true;
    diagnosis_.suspects.push_back(finding);
  }

  bool Confirms(const Finding& finding) {
    for (Live& live : live_) {
      if (!AreAlike(finding.rule, live.known->rule())) continue;
      const bool is_worse = finding.kind == Finding::Kind::kWorse &&
                            finding.inside.low > 2 * live.known->rule().rate &&
                            finding.rule.lifetime.first > live.known->first_fault;
      if (!std::exchange(live.is_settled, true))
        Add(is_worse ? ItemKind::kRevises : ItemKind::kConfirms, live.known->rule().id, finding);
      return true;
    }
    return false;
  }

  search::Tally TallyOf(const RowSet& rows) const {
    const auto faults = static_cast<double>(rows.CountShared(traces().faults));
    return {faults, static_cast<double>(rows.Count()) - faults};
  }

  // As a weak canary does beside a route that fails far more.
  bool FailsApartFrom(const RowSet& known, const Rule& rule) const {
    const RowSet rows = (AtRisk(rule) & RowsDuring(rule.lifetime, table())) - known;
    const search::Tally all = TallyOf(rows);
    const search::Tally own = TallyOf(rows & CoverOf(rule));
    const search::Tally rest = all - own;
    return own.faults * rest.rows() > kOwnLift * rest.faults * own.rows() &&
           search::Frame(all).Surprise(own) > kOwnSurprise;
  }

  bool Improves(const Finding& finding, const Live& live) const {
    const RowSet during = AtRisk(finding.rule) & RowsDuring(finding.rule.lifetime, table());
    const RowSet own = CoverOf(finding.rule);
    const RowSet old = live.cover & during;
    const search::Frame frame(TallyOf(AtRisk(finding.rule)));
    if (table().sequence(0) > live.known->learned_from || thinning_ > 1)
      return frame.Gain(TallyOf(own)) > frame.Gain(TallyOf(old)) + kPartialViewMargin;
    return own != old || finding.rule.conditions.size() < live.known->rule().conditions.size();
  }

  // It revises the rule whose faults it takes over, if there is one.
  void Consider(const Finding& finding) {
    const RowSet faults = CoverOf(finding.rule) & traces().faults;
    Live* nearest = nullptr;
    double most = 0.5;
    for (Live& live : live_) {
      if (live.is_settled || live.known->is_outage() || Share(faults, live.faults) < most) continue;
      most = Share(faults, live.faults);
      nearest = &live;
    }
    if (nearest != nullptr) nearest->is_settled = true;
    if (nearest != nullptr && !Improves(finding, *nearest)) return;
    if (!IsClear(finding)) {
      Hold(finding);
    } else if (nearest != nullptr) {
      Add(ItemKind::kRevises, nearest->known->rule().id, finding);
      nearest->is_superseded = true;
    } else {
      AddUnlessRedundant(finding);
    }
  }

  // Where a rollout is complete, the same cause shows without its version.
  void AddUnlessRedundant(const Finding& finding) {
    RowSet known(table().row_count());
    for (const Live& live : live_) {
      const bool could_be_it = !live.known->is_outage() && !live.is_superseded &&
                               (live.is_settled || finding.rule.conditions.empty());
      if (could_be_it && live.known->rule().rate > kMost * finding.rule.rate) known |= live.cover;
    }
    if (Share(known, CoverOf(finding.rule) & traces().faults) < kMost ||
        FailsApartFrom(known, finding.rule))
      Add(ItemKind::kNew, "", finding);
  }

  void FindSuperseded() {
    for (Live& live : live_) {
      if (live.is_settled || Share(explained_, live.faults) < kMost) continue;
      live.is_superseded = true;
      review_.superseded.push_back(live.known->rule().id);
    }
  }

  Review Finish() {
    for (const Live& live : live_) explained_ |= live.faults;
    review_.unexplained = (traces().faults - explained_).Count();
    for (const Finding& finding : diagnosis_.suspects) {
      if (Share(explained_, Cover(finding.rule, table()) & traces().faults) < kMost)
        review_.asides.suspects.push_back(InStream(finding, table()));
    }
    for (const Finding& finding : diagnosis_.minor)
      review_.asides.minor.push_back(InStream(finding, table()));
    review_.asides.set_aside = traces().set_aside;
    review_.asides.warnings = traces().warnings;
    return std::move(review_);
  }

  double thinning_;  // Of successes, beside that of faults.
  std::vector<Live> live_;
  Diagnosis diagnosis_;
  RowSet explained_;
  Review review_;
};

}  // namespace

Review ReviewRules(const Recollection& recollection, const std::vector<TrackedRule>& known,
                   const StreamContext& context, LocalizeOptions options) {
  const Digest& digest = recollection.digest;
  if (digest.faults.rows.empty()) return {};
  Judged judged = recollection.Unpack();
  DropExplained(known, judged);
  if (judged.faults.empty()) return {};
  options.alpha = Alpha(judged, known);
  const double thinning = std::max(1.0, digest.successes.thinning() / digest.faults.thinning());
  return Reviewer(std::move(judged), known, context, options, thinning).Run();
}

}  // namespace tracelore
