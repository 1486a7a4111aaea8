// Values that the service makes up: times from its clock, and ids and tokens.
#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <map>
#include <set>

#include "base/text.h"
#include "state/values/times.h"
#include "state_learner/prior.h"
#include "state_learner/synthesis/proposal.h"
#include "virtualize/lexicon.h"

namespace tracelore::state {
namespace {

// Between the recorder's clock and the service's, including the time that a request takes.
constexpr double kClockSlack = 2.5;
// Fewer numbers rise by chance too often.
constexpr std::size_t kLeastTestsOfCounter = 5;

bool IsClock(const Input& input) {
  const std::string& field = input.field();
  if (input.role().is(Role::kRequest)) return field == "time";
  return input.variable.section == Section::kOwn && !input.role().is(Role::kOut) &&
         !input.role().is(Role::kEach) &&
         (IsOneOf(field, {"created", "updated"}) || field.starts_with("when."));
}

double ClockPrice(const Input& input, const Goal& goal) {
  const bool wants_update = HasWord(goal.name, lexicon::kUpdateWords);
  const std::string& field = input.field();
  double price = field == "time"                                   ? prior.clock_now
                 : field == (wants_update ? "updated" : "created") ? prior.clock_of_its_name
                 : field == "when.any"                             ? prior.clock_any_event
                 : field.starts_with("when.")                      ? prior.clock_event
                                                                   : prior.clock_other_stamp;
  // As closed_at goes with an operation called close.
  for (const std::string& word : Words(goal.name)) {
    if (field.starts_with("when.") && word.size() > 3 && Contains(field, word.substr(0, 3)))
      price = prior.clock_event_of_its_name;
  }
  return price + (input.role().is(Role::kIt) || input.role().is(Role::kRequest)
                      ? 0
                      : prior.clock_of_other_record);
}

// The rows whose time is the clock's plus `offset`. One moment is always shown as one time.
RowSet OnTheClock(const Goal& goal, const RowSet& rows, const Input& clock,
                  const std::function<double(std::size_t)>& offset) {
  RowSet cover = goal.examples.None();
  absl::flat_hash_map<Value, Value> shown_as;
  absl::flat_hash_map<Value, Value> moment_of;
  (rows & clock.defined).ForEach([&](std::size_t row) {
    const Value target = goal.values[row];
    const Value moment = clock.cells[row];
    if (!(std::abs(target->time - moment->number - offset(row)) < kClockSlack)) return;
    const bool is_precise = target->time != std::floor(target->time);
    const bool is_own = clock.role().is(Role::kRequest) ||
                        shown_as.try_emplace(moment, target).first->second == target;
    if (is_own && (!is_precise || moment_of.try_emplace(target, moment).first->second == moment))
      cover.Add(row);
  });
  return cover;
}

double RoundOffset(double seconds) {
  for (const double unit : {3600.0, 60.0, 10.0}) {
    if (std::abs(seconds - unit * std::round(seconds / unit)) < kClockSlack)
      return unit * std::round(seconds / unit);
  }
  return std::round(seconds);
}

class TimeProposer {
 public:
  TimeProposer(const Goal& goal, const RowSet& rows, std::vector<Candidate>& candidates)
      : goal_(goal),
        rows_(rows),
        candidates_(candidates),
        example_(goal.values[rows.ToVector().front()]) {
    std::map<std::string, int> formats;
    for (const std::size_t row : SampleOf(rows, 20))
      ++formats[InstantFormat(goal.values[row]->text)];
    format_ = std::ranges::max_element(formats, {}, [](const auto& entry) {
                return entry.second;
              })->first;
  }

  void FromClock(const Input& clock) {
    const RowSet rows = rows_ & clock.defined;
    if (rows.empty()) return;
    const double price = ClockPrice(clock, goal_);
    const RowSet cover = OnTheClock(goal_, rows, clock, [](std::size_t) { return 0; });
    if (!cover.empty()) candidates_.push_back({AsShown(clock, cover), cover, price, clock.defined});
    const std::size_t row = rows.ToVector().back();
    const double gap = goal_.values[row]->time - clock.cells[row]->number;
    if (std::abs(gap) < 2 * kClockSlack ||
        (!clock.role().is(Role::kIt) && !clock.role().is(Role::kRequest)))
      return;

    const bool is_deadline = NamesDeadline(goal_.name) || goal_.name.empty();
    const RowSet later =
        OnTheClock(goal_, rows, clock, [&](std::size_t) { return RoundOffset(gap); });
    if (2 * later.Count() > rows.Count() && (is_deadline || std::fmod(RoundOffset(gap), 60) == 0)) {
      Add(Call("+", {Read(clock.variable), Constant(pool().Number(RoundOffset(gap)))}), later,
          clock.defined, price + (is_deadline ? prior.deadline : prior.other_time_offset));
    }
    for (const Input& span : goal_.examples.inputs()) {
      if (span.cells[row] == nullptr || span.variable.section > Section::kFirst) continue;
      for (const double unit : {1.0, 0.001, 60.0, 3600.0, 86400.0}) {
        if (!(std::abs(span.cells[row]->number * unit - gap) < kClockSlack)) continue;
        const auto offset = [&](std::size_t r) {
          return span.cells[r] != nullptr ? span.cells[r]->number * unit : NAN;
        };
        const Expr seconds = unit == 1
                                 ? Read(span.variable)
                                 : Call("*", {Read(span.variable), Constant(pool().Number(unit))});
        Add(Call("+", {Read(clock.variable), seconds}), OnTheClock(goal_, rows, clock, offset),
            clock.defined & span.defined, price + 0.1 * std::min(Price(span, goal_), 1.9));
      }
    }
  }

  // A client's time in the service's format.
  void Reformat(const Input& input) {
    const bool agrees =
        std::ranges::any_of(SampleOf(rows_ & input.defined, 5), [&](std::size_t row) {
          return input.cells[row] != goal_.values[row] &&
                 std::abs(input.cells[row]->time - goal_.values[row]->time) < 1;
        });
    if (agrees)
      candidates_.push_back(
          goal_.Try(Spelled(Read(input.variable)), Price(input, goal_) + prior.time_format));
  }

 private:
  Pool& pool() const { return goal_.examples.pool(); }

  Expr Spelled(Expr instant) const {
    Expr call = Call("time", {std::move(instant), Constant(pool().String(format_))});
    return format_.starts_with("unix") && example_->is_string() ? Call("text", {std::move(call)})
                                                                : call;
  }

  // A stamp stays as it was first shown, although an example may have made that answer, by a clock
  // that was a moment ahead.
  Expr AsShown(const Input& clock, const RowSet& cover) const {
    Expr stamp = Spelled(Read(clock.variable));
    if (goal_.name.empty()) return stamp;
    const Section section = clock.field() == "created" ? Section::kShown : Section::kSince;
    const Input* shown = goal_.examples.Find({clock.role(), section, pool().String(goal_.name)});
    const auto agrees = [&](std::size_t row) { return shown->cells[row] == goal_.values[row]; };
    if (shown == nullptr || !std::ranges::all_of((cover & shown->defined).ToVector(), agrees))
      return stamp;
    return Call("??", {Read(shown->variable), std::move(stamp)});
  }

  void Add(Expr instant, const RowSet& cover, const RowSet& defined, double price) {
    if (!cover.empty()) candidates_.push_back({Spelled(std::move(instant)), cover, price, defined});
  }

  const Goal& goal_;
  RowSet rows_;
  std::vector<Candidate>& candidates_;
  Value example_;
  std::string format_;
};

std::string_view AlphabetOf(std::string_view characters) {
  const auto within = [&](std::string_view allowed) {
    return characters.find_first_not_of(allowed) == std::string_view::npos;
  };
  if (within("0123456789")) return "digits";
  if (within("0123456789abcdef")) return "hex";
  if (within("0123456789ABCDEF")) return "HEX";
  if (std::ranges::none_of(characters, absl::ascii_isupper)) return "lower";
  return std::ranges::none_of(characters, absl::ascii_islower) ? "upper" : "alnum";
}

// What all examples share stays, as far as their number makes that telling.
std::string Pattern(const std::set<std::string>& examples) {
  static const RE2 uuid("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
  static const RE2 prefix(R"(([A-Za-z]+[_:-]+).*)");
  const std::string& like = *examples.begin();
  if (RE2::FullMatch(like, uuid)) return "{hex:8}-{hex:4}-4{hex:3}-a{hex:3}-{hex:12}";
  std::string word;
  RE2::FullMatch(like, prefix, &word);
  std::vector<bool> fixed(like.size());
  std::string varied;
  for (std::size_t i = 0; i < like.size(); ++i) {
    const bool shared = std::ranges::all_of(examples, [&](const std::string& other) {
      return i < other.size() && other[i] == like[i];
    });
    const bool is_mark = !absl::ascii_isalnum(like[i]) &&
                         (examples.size() > 1 || (like[i] != '+' && like[i] != '/'));
    fixed[i] =
        shared && (is_mark || i < word.size() || (examples.size() > 3 && (i == 0 || fixed[i - 1])));
  }
  // A closing quote or bracket stays, whatever the length of what it closes.
  const auto closes_alike = [&](const std::string& other) { return other.ends_with(like.back()); };
  if (!like.empty() && !absl::ascii_isalnum(like.back()) && examples.size() > 1 &&
      std::ranges::all_of(examples, closes_alike))
    fixed.back() = true;
  // Enough must vary for values not to repeat.
  for (std::size_t i = like.size(); i > word.size() && std::ranges::count(fixed, false) < 6; --i) {
    if (absl::ascii_isalnum(like[i - 1])) fixed[i - 1] = false;
  }
  for (const std::string& example : examples) {
    for (std::size_t i = 0; i < std::min(example.size(), like.size()); ++i) {
      if (!fixed[i] && absl::ascii_isalnum(example[i])) varied += example[i];
    }
  }
  std::string pattern;
  for (std::size_t i = 0; i < like.size();) {
    const std::size_t start = i;
    while (i < like.size() && fixed[i] == fixed[start]) ++i;
    pattern += fixed[start] ? like.substr(start, i - start)
                            : fmt::format("{{{}:{}}}", AlphabetOf(varied), i - start);
  }
  return pattern;
}

// A value that stays as long as what is shown beside it stays.
void ProposeDigest(const Goal& goal, const std::string& pattern,
                   std::vector<Candidate>& candidates) {
  Expr digest = Call("digest", {Constant(goal.examples.pool().String(pattern))});
  for (const Input& input : goal.examples.inputs()) {
    if (input.role().is(Role::kOut) && input.field().find_first_of(".|") == std::string::npos)
      digest.arguments.push_back(Read(input.variable));
  }
  absl::flat_hash_map<Value, Value> shown_for;
  absl::flat_hash_map<Value, Value> content_of;
  const RowSet rows = goal.Scalars();
  for (const std::size_t row : rows.ToVector()) {
    const Value content = goal.examples.Compute(digest, row);
    const Value shown = goal.values[row];
    if (shown_for.try_emplace(content, shown).first->second != shown ||
        content_of.try_emplace(shown, content).first->second != content)
      return;
  }
  if (shown_for.size() + 1 < rows.Count())
    candidates.push_back({std::move(digest), rows, prior.digest});
}

// A field such as cart_id names a record that is there, so a new value for it is a guess.
Candidate MadeUp(const Goal& goal, const Expr& expr, const RowSet& cover) {
  Candidate candidate{expr, cover, prior.fresh_value};
  if (goal.is_key || !NamesId(goal.name) || cover.empty()) return candidate;
  const Value kind = goal.examples.pool().String(Referent(goal.name));
  if (!goal.examples.row(cover.ToVector().front()).environment.RecordsOf({kind}).empty())
    candidate.build = [expr](const RowSet&) {
      return Share(Node{.expr = expr, .right = Node::kDoubted});
    };
  return candidate;
}

// Whether each test is given higher numbers than the one before, as by a counter of the service.
bool CountsUp(const Goal& goal, const RowSet& rows) {
  std::map<std::size_t, std::pair<double, double>> ranges;
  for (const std::size_t row : rows.ToVector()) {
    const Value value = goal.values[row];
    if (!value->is_small_integer()) return false;
    auto& [least, most] =
        ranges.try_emplace(goal.examples.row(row).step->test, value->number, value->number)
            .first->second;
    least = std::min(least, value->number);
    most = std::max(most, value->number);
  }
  const auto overlap = [](const auto& a, const auto& b) {
    return a.second.second >= b.second.first;
  };
  return ranges.size() >= kLeastTestsOfCounter &&
         std::ranges::adjacent_find(ranges, overlap) == ranges.end();
}

// Whether the number is mostly the last one of its name, or the next.
bool Repeats(const Goal& goal, const Input* last) {
  if (last == nullptr) return false;
  const std::vector<std::uint32_t> rows = (goal.Scalars() & last->defined).ToVector();
  const auto follows = [&](std::size_t row) {
    const double step = goal.values[row]->number - last->cells[row]->number;
    return step == 0 || step == 1;
  };
  return 10 * std::ranges::count_if(rows, follows) >= 9 * std::ssize(rows);
}

// A counter of the whole service stands anywhere when a session first sees it. Null if the goal is
// none.
const Input* ServiceCounter(const Goal& goal, bool counts_up) {
  const Input* last = goal.examples.Find(
      {{Role::kState}, Section::kOwn, goal.examples.pool().String("last." + goal.name)});
  return HasWord(goal.name, lexicon::kServiceCounterWords) || (counts_up && Repeats(goal, last))
             ? last
             : nullptr;
}

bool IsCopied(Value value, std::size_t row, const RowSet& open,
              const std::vector<Candidate>& candidates) {
  return std::ranges::any_of(candidates, [&](const Candidate& copy) {
    const bool is_copy = copy.expr.is_variable() ||
                         (copy.expr.arguments.size() == 1 && copy.expr.arguments[0].is_variable());
    return is_copy && copy.cover.Has(row) &&
           (!value->is_small_integer() ||
            (copy.price < 1.2 && (copy.defined - copy.cover).CountShared(open) == 0));
  });
}

}  // namespace

bool NamesDeadline(std::string_view name) { return HasWord(name, lexicon::kDeadlineWords); }

void ProposeTimes(const Goal& goal, const RowSet& /*open*/, std::vector<Candidate>& candidates) {
  RowSet rows = goal.examples.None();
  goal.Scalars().ForEach([&](std::size_t row) {
    if (goal.values[row]->has_time()) rows.Add(row);
  });
  if (rows.empty()) return;
  TimeProposer proposer(goal, rows, candidates);
  for (const Input& input : goal.examples.inputs()) {
    if (IsClock(input)) {
      proposer.FromClock(input);
    } else if (input.sample->has_time() && input.variable.section <= Section::kFirst &&
               !input.role().is(Role::kOut)) {
      proposer.Reformat(input);
    }
  }
}

void ProposeFresh(const Goal& goal, const RowSet& open, std::vector<Candidate>& candidates) {
  const Corpus& corpus = goal.examples.corpus();
  Pool& pool = goal.examples.pool();
  const bool counts_up = CountsUp(goal, open);
  const Input* counter = ServiceCounter(goal, counts_up);
  const bool is_id = goal.is_key || NamesId(goal.name) || (counts_up && counter == nullptr);
  RowSet numbers = goal.examples.None();
  RowSet texts = goal.examples.None();
  std::set<std::string> examples;
  Value largest = nullptr;
  open.ForEach([&](std::size_t row) {
    const Value value = goal.values[row];
    // A value that is merely unexplained must not pass for a new one.
    if (IsCopied(value, row, open, candidates) || (value->has_time() && !is_id)) return;
    if (IsDigits(value->text) && value->text.size() < 20 && value->text[0] != '0' &&
        ParseInteger(value->text) &&
        ((is_id && (value->is_small_integer() || corpus.IsRare(value))) ||
         (value->text.size() > 9 && corpus.IsRare(value)) ||
         (counter != nullptr && counter->cells[row] == nullptr && value->number > 9))) {
      numbers.Add(row);
      if (largest == nullptr || value->number > largest->number) largest = value;
    } else if (value->is_string() && corpus.IsRare(value) && !Contains(value->text, " ") &&
               !Contains(value->text, "://") &&
               (value->looks_generated ||
                (is_id && value->text.size() > 4 && (value->has_digit || goal.is_key)))) {
      texts.Add(row);
      if (examples.size() < 40) examples.insert(value->text);
    }
  });
  // The same few numbers in every session are codes, such as the id of a status.
  if (largest != nullptr &&
      (largest->number > 9 || corpus.IsRare(largest) || goal.rows.Count() < 12)) {
    const Value start = pool.Scalar(Tree::Kind::kNumber, largest->text);
    candidates.push_back(
        MadeUp(goal, goal.Typed(Call("next", {Constant(start)}), start, largest), numbers));
  }
  const bool has_parts = std::ranges::any_of(candidates, [&](const Candidate& other) {
    return other.expr.Calls("concat") && 2 * other.cover.CountShared(texts) > texts.Count() &&
           AnyPart(other.expr, [](const Expr& part) { return part.is_variable(); });
  });
  if (!examples.empty() && !has_parts)
    candidates.push_back(
        MadeUp(goal, Call("fresh", {Constant(pool.String(Pattern(examples)))}), texts));
  if (!examples.empty() && !has_parts && HasWord(goal.name, lexicon::kDigestWords))
    ProposeDigest(goal, Pattern(examples), candidates);
}

}  // namespace tracelore::state
