#include "state/examples/nearest.h"

#include <algorithm>
#include <limits>

#include "base/secrets/names.h"
#include "base/text.h"
#include "virtualize/operations/path_templates.h"

namespace tracelore::state::examples {
namespace {

// Success is the likelier case.
constexpr float kFailurePrice = 1;
// The nearest request is often a test of a failure, so a failure needs one of its causes.
constexpr float kUncausedPrice = 14;
constexpr float kIgnoredWarningPrice = 8;
// A test that names its recording gets that one's answers where it can.
constexpr float kUnselectedPrice = 8;
// A repair is an exception, so it says little about a request with other numbers.
constexpr float kOtherThanRepairPrice = 8;
// Among equals: the poll with the nearest number.
constexpr float kPollPrice = 0.01;
constexpr int kMaxPricedPolls = 20;
// The service may have changed between recordings that lie further apart.
constexpr std::chrono::hours kEra{1};
constexpr float kOutdatedPrice = 4;
// Between routes, for each way in which they differ.
constexpr float kOtherEndingPrice = 2;
constexpr float kOtherStartPrice = 2;
constexpr float kOtherNumberPrice =
    3;  // A plural is a collection, and a singular a part or an action.
constexpr float kOtherNestingPrice = 3;
constexpr float kOtherLevelPrice = 6;
constexpr float kOtherIntentPrice = 6;
// The features of two operations say less about each other.
constexpr float kBorrowedWeight = 0.25;
// Of a named recording, so many examples from where the client is are always compared.
constexpr std::size_t kSelectedWindow = 64;

constexpr std::size_t kLeastStemBytes = 4;
constexpr std::size_t kLeastDrawnBytes = 16;

bool Fails(const Example& example) { return example.status() >= 300 || example.answered->failed; }

bool IsAnyMissing(const Situation& situation) {
  return std::ranges::any_of(situation.chain,
                             [](const SharedRecord& record) { return !record->alive; });
}

// By HTTP's definition, whatever the recordings show.
bool AlwaysSelects(std::string_view header) {
  return header.starts_with("if-") || header.ends_with("range") ||
         IsOneOf(header, {"depth", "destination", "prefer"}) ||
         HasWord(header, {"source", "action", "soapaction", "target", "tenant"});
}

bool HeadersAgree(const Situation& live, const Situation& old, const Customs& customs,
                  bool may_rename) {
  const auto covers = [&](const Situation& one, const Situation& other) {
    return std::ranges::all_of(one.asked->data, [&](const Datum& datum) {
      if (datum.part != Datum::Part::kHeader || datum.is_per_call) return true;
      const Datum* twin = other.asked->At(datum.place);
      if (twin != nullptr && twin->text() == datum.text()) return true;
      const Standing standing = StandingOf(datum, one, customs);
      if (standing != (twin == nullptr ? Standing::kUnguarded : StandingOf(*twin, other, customs)))
        return false;
      if (twin != nullptr && one.MentionOf(datum).source != 0 && other.MentionOf(*twin).source != 0)
        return ConditionHolds(datum, one) == ConditionHolds(*twin, other);
      const Hash header = HashOf(one.route().hash, datum.field);
      if (AlwaysSelects(datum.name))
        return may_rename && twin != nullptr &&
               (Contains(datum.text(), "/") ||
                (ConditionHolds(datum, one) &&
                 ConditionHolds(datum, one) == ConditionHolds(*twin, other)));
      if (!customs.selectors.contains(header)) return true;
      // A value that no example had chooses nothing, unless it negotiates.
      const Datum* sent = &one == &live ? &datum : twin;
      return !datum.name.starts_with("accept") &&
             (sent == nullptr || !customs.vocabulary.contains(HashOf(one.route().hash, datum.field,
                                                                     StableHash(sent->text()))));
    });
  };
  return covers(live, old) && covers(old, live);
}

// Whether each text in which the requests differ is a name that the client was free to choose.
bool OnlyNamesDiffer(const Situation& live, const Example& example, const Customs& customs,
                     bool is_selected) {
  const Situation& old = example.situation;
  return std::ranges::all_of(live.asked->data, [&](const Datum& datum) {
    const Datum* twin = old.asked->At(datum.place);
    if (datum.part == Datum::Part::kHeader || datum.is_per_call || twin == nullptr ||
        twin->text() == datum.text() || IsPlaceholder(twin->text()))
      return true;
    const Mention& now = live.MentionOf(datum);
    const Mention& then = old.MentionOf(*twin);
    const auto is_own = [](const Mention& mention) {
      return mention.record && mention.record->alive && !mention.record->events.empty();
    };
    if (is_own(now) || is_own(then)) return is_own(now) && is_own(then);
    if (now.source != 0 && now.source == then.source && LooksMadeUp(datum.text())) return true;
    if (std::ranges::count(live.chain, now.record) > 0 && now.record->is_born)
      return then.record && then.record->is_born;
    // A record that was there before has data of its own, unless a step that was not recorded made
    // it for this test.
    if (is_selected && !live.asked->reads && std::ranges::count(old.chain, then.record) > 0 &&
        now.record && !now.record->merged && !then.record->merged)
      return true;
    if (std::ranges::count(old.chain, then.record) > 0)
      return !then.record->alive && now.record && !now.record->alive;
    if (customs.vocabulary.contains(
            HashOf(live.route().hash, datum.field, StableHash(datum.text()))))
      return NameRoleOf(datum.name) == NameRole::kName;
    return !live.asked->reads || Fails(example) || (now.is_own_value && then.is_own_value) ||
           (IsInstant(datum.text()) && IsInstant(twin->text()));
  });
}

bool AreDifferencesExplained(const Situation& live, const Example& example,
                             const Customs& customs) {
  if (Fails(example) || example.answered->body.size() == 0) return true;
  return std::ranges::all_of(example.asked().data, [&](const Datum& datum) {
    const Datum* twin = live.asked->At(datum.place);
    const std::string& text = datum.text();
    return twin == nullptr || twin->text() == text || datum.is_per_call ||
           datum.part == Datum::Part::kHeader || datum.part == Datum::Part::kPath ||
           example.situation.MentionOf(datum).record || LooksMadeUp(text) || IsInstant(text) ||
           IsPlaceholder(text) || NamesSecret(datum.name) ||
           customs.shown_texts.contains(StableHash(text)) ||
           Contains(example.exchange->response.body, text);
  });
}

bool HasSamePast(const Situation& live, const Situation& old) {
  return live.subject().lineage == old.subject().lineage &&
         (live.subject().is_born || live.asked->reads || !live.subject().keys.empty());
}

// As a test makes a name fresh: it keeps the start, or draws all of it.
bool IsAkin(std::string_view old, std::string_view now) {
  const std::size_t shared = std::ranges::mismatch(old, now).in1 - old.begin();
  return shared == old.size() || (shared >= kLeastStemBytes && 3 * shared >= old.size()) ||
         (old.size() == now.size() && old.size() >= kLeastDrawnBytes && LooksMadeUp(old) &&
          LooksMadeUp(now)) ||
         (IsInstant(old) && IsInstant(now)) || IsPlaceholder(old);
}

// Whether the names say that the client runs the recorded test. If the request brings none, those
// that came before it do.
Closeness ClosenessOfNames(const Situation& live, const Situation& old, const Customs& customs,
                           bool continues) {
  bool brings_name = false;
  for (const Datum& datum : live.asked->data) {
    const Datum* twin = old.asked->At(datum.place);
    const Mention& mention = live.MentionOf(datum);
    if (twin == nullptr || datum.is_per_call || datum.part == Datum::Part::kHeader ||
        mention.source != 0 || !datum.value->is_string() ||
        (mention.record && mention.record->alive && !mention.record->events.empty()))
      continue;
    if (!IsAkin(twin->text(), datum.text())) return Closeness::kAlike;
    brings_name |=
        IsTelling(twin->text()) && !customs.common_texts.contains(StableHash(twin->text()));
  }
  if (brings_name) return Closeness::kRepeated;
  if (!live.subject().events.empty() && !live.subject().keys.empty())
    return std::min(live.subject().closeness, Closeness::kAlike);
  return continues ? std::min(live.previous_closeness, Closeness::kAlike) : Closeness::kAlike;
}

Likeness Classify(const Situation& live, const Example& example, const Customs& customs,
                  bool is_selected) {
  const Situation& old = example.situation;
  Likeness match{&example};
  match.is_literal = live.literal == old.literal && HeadersAgree(live, old, customs, false);
  const bool is_renamed =
      match.is_literal || (live.form == old.form && HeadersAgree(live, old, customs, true) &&
                           OnlyNamesDiffer(live, example, customs, is_selected));
  if (!is_renamed) return match;
  match.is_explained = match.is_literal || AreDifferencesExplained(live, example, customs);
  const Record& trail = *live.Find(Records::kService);
  const Record& old_trail = *old.Find(Records::kService);
  const bool continues = live.previous != kNone && live.previous == old.previous;
  const bool starts = !live.asked->reads && live.chain.empty();
  if ((match.is_literal && trail.exact_lineage == old_trail.exact_lineage) ||
      (is_selected && trail.lineage == old_trail.lineage)) {
    match.closeness = Closeness::kSame;
  } else if (live.subject().alive == old.subject().alive &&
             (continues || starts || HasSamePast(live, old))) {
    match.closeness = std::max(match.is_literal ? Closeness::kRepeated : Closeness::kRenamed,
                               ClosenessOfNames(live, old, customs, continues));
  }
  return match;
}

bool HasSameAmounts(const Situation& live, const Situation& old) {
  return std::ranges::all_of(old.asked->data, [&](const Datum& datum) {
    const Datum* twin = live.asked->At(datum.place);
    return !datum.value->is_number() || datum.is_per_call || old.MentionOf(datum).record ||
           (twin != nullptr && twin->text() == datum.text());
  });
}

// The newest wins, and among those of one time the commonest.
bool WinsTie(const Example& a, const Example& b) {
  const bool is_counted = a.exchange->time == b.exchange->time && a.witnesses != b.witnesses;
  return is_counted ? a.witnesses > b.witnesses : a.number < b.number;
}

bool IsSelected(const Example& example, const NamedRecordings& selection) {
  return std::ranges::any_of(selection, [&](std::span<const Example> session) {
    return session.front().session == example.session;
  });
}

struct Priced {
  const Example* example;
  float cost;
};

Likeness Cheapest(const std::vector<Priced>& priced, const Situation& situation,
                  const Features& features, const Customs& customs,
                  const NamedRecordings& selection) {
  const auto [best, least] = std::ranges::min(priced, [](const Priced& a, const Priced& b) {
    return a.cost < b.cost || (a.cost == b.cost && WinsTie(*a.example, *b.example));
  });
  Likeness match = Classify(situation, *best, customs, IsSelected(*best, selection));
  match.is_caused = HasCause(best->causes, features);
  match.cost = least;
  match.lead = std::numeric_limits<float>::infinity();
  for (const auto& [example, cost] : priced) {
    if (example->outcome != best->outcome) match.lead = std::min(match.lead, cost - least);
  }
  return match;
}

void AddSelected(const Situation& situation, const NamedRecordings& selection,
                 std::vector<const Example*>& candidates) {
  for (std::span<const Example> session : selection) {
    const auto at = static_cast<std::size_t>(situation.previous + 1 - session.front().number);
    if (at < session.size()) session = session.subspan(at - std::min(at, kSelectedWindow / 2));
    for (const Example& example : session.first(std::min(session.size(), kSelectedWindow))) {
      if (example.situation.route().hash == situation.route().hash) candidates.push_back(&example);
    }
  }
}

// A test that names its recording and asks for its next step gets it.
const Example* NextSelected(const Library& library, const Situation& situation,
                            const NamedRecordings& selection) {
  for (const std::span<const Example> session : selection) {
    const ExampleNumber next =
        situation.previous == kNone ? session.front().number : situation.previous + 1;
    if (next < session.front().number || next > session.back().number) continue;
    const Example& example = library.examples()[next];
    if (example.situation.route().hash == situation.route().hash &&
        Classify(situation, example, library.customs(), true).closeness == Closeness::kSame)
      return &example;
  }
  return nullptr;
}

float RouteDistance(const Route& a, const Route& b) {
  const auto last_two = [](const Route& route) {
    return std::span(route.steps).last(std::min<std::size_t>(2, route.steps.size()));
  };
  const auto is_nested = [&](const Route& route) {
    return std::ranges::count(last_two(route), kAnyKey) > 0;
  };
  const bool has_same_start = a.steps.size() == b.steps.size() && !a.steps.empty() &&
                              std::equal(a.steps.begin(), a.steps.end() - 1, b.steps.begin());
  const bool has_same_ending =
      !a.steps.empty() && !b.steps.empty() && a.steps.back() == b.steps.back();
  return (has_same_ending ? 0 : kOtherEndingPrice) + (has_same_start ? 0 : kOtherStartPrice) +
         (is_nested(a) == is_nested(b) ? 0 : kOtherNestingPrice) +
         (a.ends_in_key() == b.ends_in_key() ? 0 : kOtherLevelPrice) +
         (a.collection().ends_with('s') == b.collection().ends_with('s') ? 0 : kOtherNumberPrice) +
         (a.reads == b.reads ? 0 : kOtherIntentPrice);
}

// Whether the path leads to a collection that was recorded, to a member of one, or to something of
// a record that the session made.
bool IsAboutKnownKind(const Routes& routes, const Situation& situation) {
  const Route& route = situation.route();
  const std::size_t unknown = route.steps.size() - routes.KnownSteps(route);
  const auto is_known = [](const SharedRecord& record) {
    return record->is_born || record->merged;
  };
  // Another procedure at a shared address may do anything.
  if (!route.operation && routes.HasProceduresAt(route)) return false;
  if (route.operation || std::ranges::any_of(situation.chain, is_known)) return true;
  const bool is_below_record = unknown == 1 && route.ends_in_key() && route.steps.size() > 1;
  return !route.steps.empty() && (is_below_record || (unknown == 0 && routes.IsCollection(route)));
}

// The refusal of a credential that the service does not know, or of none where it wants one.
const Example* RefusingExample(const Likeness& match, const Situation& situation,
                               const Customs& customs) {
  for (const Datum& datum : match.example->asked().data) {
    if (StandingOf(datum, match.example->situation, customs) != Standing::kKnown) continue;
    const Guard& guard = customs.guards.at(GuardOf(situation.route(), datum));
    const Datum* own = situation.asked->At(datum.place);
    if (own == nullptr) return guard.refusal_of_none;
    // A client may have another key than the recorded one, but not another token than it was given.
    if (StandingOf(*own, situation, customs) == Standing::kStrange && guard.takes_issued &&
        match.example->situation.MentionOf(datum).source != 0)
      return guard.refusal;
  }
  return nullptr;
}

// Lowers the match where the recordings give reason to doubt it, or puts a refusal in its place.
Likeness Qualified(Likeness match, const Situation& situation, const Library& library) {
  const Example& best = *match.example;
  // The name itself may be what failed.
  if (Fails(best) && !match.is_caused && !match.is_literal && !IsAnyMissing(situation) &&
      situation.previous != best.situation.previous)
    match.closeness = Closeness::kNear;
  // Where records were there before, a key that the recordings lack may well name one.
  if (IsAnyMissing(situation) && situation.subject().events.empty() && !match.is_literal &&
      library.naming().stocked_kinds.contains(situation.subject().kind))
    match.is_explained = false;
  if (match.closeness == Closeness::kNear && !Fails(best)) {
    if (const Example* refusal = RefusingExample(match, situation, library.customs()))
      return Likeness{refusal, refusal->situation.route().hash == situation.route().hash
                                   ? Closeness::kNear
                                   : Closeness::kBorrowed};
  }
  return match;
}

}  // namespace

std::optional<Likeness> FindNearest(const Library& library, const Situation& situation,
                                    const NamedRecordings& selection) {
  if (!situation.route().operation) return std::nullopt;
  const Customs& customs = library.customs();
  if (const Example* next = NextSelected(library, situation, selection))
    return Classify(situation, *next, customs, true);

  const Shelf& shelf = library.ShelfOf(*situation.route().operation);
  Features features = FeaturesOf(situation, customs);
  shelf.Reprice(features);
  std::vector<const Example*> candidates = shelf.Candidates(features);
  AddSelected(situation, selection, candidates);
  const bool is_warned = shelf.WarnsOfFailure(features);
  const bool wants_newest = selection.empty() && situation.asked->reads &&
                            situation.Find(Records::kService)->events.empty();
  Time newest;
  for (const Example* example : candidates) {
    if (example->situation.literal == situation.literal)
      newest = std::max(newest, example->exchange->time);
  }

  const auto cost = [&](const Example& example) {
    float sum =
        Distance(features, example.features) +
        kPollPrice * static_cast<float>(std::min(
                         std::abs(example.situation.polls() - situation.polls()), kMaxPricedPolls));
    if (!selection.empty() && !IsSelected(example, selection)) sum += kUnselectedPrice;
    if (example.is_repair && !IsSelected(example, selection) &&
        !HasSameAmounts(situation, example.situation))
      sum += kOtherThanRepairPrice;
    if (wants_newest && example.exchange->time + kEra < newest) sum += kOutdatedPrice;
    if (!Fails(example)) return is_warned ? sum + kIgnoredWarningPrice : sum;
    const bool is_literal = example.situation.literal == situation.literal;
    const bool is_caused = HasCause(example.causes, features) ||
                           (is_literal && example.situation.previous == situation.previous);
    if (IsAnyMissing(situation) && IsAnyMissing(example.situation)) return sum;
    return sum + (is_literal ? 0 : kFailurePrice) + (is_caused ? 0 : kUncausedPrice);
  };
  std::vector<Priced> priced;
  for (const Example* example : candidates) priced.push_back({example, cost(*example)});
  if (priced.empty()) return std::nullopt;
  Likeness match = Cheapest(priced, situation, features, customs, selection);
  // A record that was deleted differs in much from one that never was, but both are missing.
  const auto finds_all = [](const Priced& one) { return !IsAnyMissing(one.example->situation); };
  if (IsAnyMissing(situation) && IsUnfit(match, situation) &&
      !std::ranges::all_of(priced, finds_all)) {
    std::erase_if(priced, finds_all);
    match = Cheapest(priced, situation, features, customs, selection);
  }
  return Qualified(match, situation, library);
}

bool IsUnfit(const Likeness& match, const Situation& situation) {
  if (match.closeness != Closeness::kNear) return false;
  const Example& example = *match.example;
  if (example.status() == 401) return false;
  const bool makes_it = example.made != kNone && situation.route().ends_in_key();
  if (IsAnyMissing(situation) != IsAnyMissing(example.situation) && !makes_it) return true;
  return Fails(example) && !IsAnyMissing(situation) && !match.is_literal && !match.is_caused;
}

std::optional<Likeness> Borrow(const Library& library, const Situation& situation) {
  if (!IsAboutKnownKind(library.routes(), situation)) return std::nullopt;
  const Features features = FeaturesOf(situation, library.customs());
  const bool is_missing = IsAnyMissing(situation);
  const Example* best = nullptr;
  float least = std::numeric_limits<float>::infinity();
  for (const std::shared_ptr<const Route>& route : library.routes().all()) {
    const auto is_like = [](std::string_view a, std::string_view b) {
      return a == b || (IsOneOf(a, {"PUT", "PATCH"}) && IsOneOf(b, {"PUT", "PATCH"}));
    };
    const bool is_other_method = route->method != situation.route().method;
    if (route->hash == situation.route().hash ||
        (!is_missing && !is_like(route->method, situation.route().method)))
      continue;
    const float base =
        RouteDistance(*route, situation.route()) + (is_other_method ? kOtherLevelPrice : 0);
    if (base >= least) continue;
    for (const Example* example : library.ShelfOf(*route->operation).samples()) {
      if (IsAnyMissing(example->situation) != is_missing || (Fails(*example) && !is_missing) ||
          (is_other_method && is_missing && example->status() != 404))
        continue;
      const float cost = base + kBorrowedWeight * Distance(features, example->features);
      if (cost < least) std::tie(best, least) = std::pair(example, cost);
    }
  }
  if (best == nullptr) return std::nullopt;
  return Likeness{best, Closeness::kBorrowed};
}

}  // namespace tracelore::state::examples
