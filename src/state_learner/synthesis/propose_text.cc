// Text that is one input transformed, or several between fixed words.
#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <set>

#include "base/text.h"
#include "state_learner/prior.h"
#include "state_learner/synthesis/proposal.h"
#include "virtualize/lexicon.h"

namespace tracelore::state {
namespace {

constexpr std::size_t kMaxTemplateBytes = 2000;
constexpr std::size_t kMaxHoles = 10;
constexpr int kMaxTemplates = 6;

bool IsTextSource(const Input& input) {
  return input.variable.section <= Section::kFirst && !input.role().is(Role::kWas) &&
         !input.role().is(Role::kState);
}

// The calls that could cut `wanted` out of `text`.
void AddCuts(Pool& pool, const Expr& source, const std::string& text, const std::string& wanted,
             std::vector<Expr>& calls) {
  if (wanted.size() < 3 || wanted.size() >= text.size()) return;
  const auto number = [&](std::size_t n) { return Constant(pool.Number(static_cast<double>(n))); };
  const auto separator = [&](std::size_t at) {
    return absl::ascii_isalnum(text[at]) ? nullptr : pool.String(text.substr(at, 1));
  };
  if (EqualsIgnoringCase(text.substr(0, wanted.size()), wanted) && !text.starts_with(wanted) &&
      separator(wanted.size()) != nullptr) {
    calls.push_back(
        Call("capitalised", {Call("before", {source, Constant(separator(wanted.size()))})}));
  } else if (text.starts_with(wanted)) {
    if (separator(wanted.size()) != nullptr)
      calls.push_back(Call("before", {source, Constant(separator(wanted.size()))}));
    calls.push_back(Call("slice", {source, number(0), number(wanted.size())}));
  } else if (const std::size_t start = text.size() - wanted.size(); text.ends_with(wanted)) {
    if (separator(start - 1) != nullptr)
      calls.push_back(Call("after", {source, Constant(separator(start - 1))}));
    calls.push_back(Call("slice", {source, number(start)}));
  } else if (const std::size_t at = text.find(wanted);
             at != std::string::npos && wanted.size() > 5 && separator(at - 1) != nullptr &&
             separator(at + wanted.size()) != nullptr) {
    std::size_t label = at - 1;
    while (label > 0 && absl::ascii_isalpha(text[label - 1])) --label;
    const Expr rest =
        Call("after", {source, Constant(pool.String(text.substr(label, at - label)))});
    calls.push_back(Call("before", {rest, Constant(separator(at + wanted.size()))}));
  }
}

// The calls on `source` that could give `target`, judging cheaply.
std::vector<Expr> Transforms(Pool& pool, const Expr& source, const std::string& text,
                             Value target) {
  const std::string& wanted = target->text;
  std::vector<Expr> calls;
  const auto call = [&](std::string_view name, const std::vector<Value>& constants = {}) {
    calls.push_back(Call(name, {source}));
    for (const Value constant : constants) calls.back().arguments.push_back(Constant(constant));
  };
  if (target->has_number()) {
    if (target->number == static_cast<double>(text.size())) call("length");
    if (target->number == static_cast<double>(text.find(' '))) call("find", {pool.String(" ")});
  }
  if (EqualsIgnoringCase(text, wanted)) {
    for (const char* name : {"lower", "upper", "capitalised"}) call(name);
  }
  if (const auto [own, other] = std::ranges::mismatch(text, wanted);
      text.size() == wanted.size() && own != text.end() && !absl::ascii_isalnum(*own)) {
    call("replace", {pool.String(std::string(1, *own)), pool.String(std::string(1, *other))});
  }
  if (Trim(text) == wanted) call("trim");
  if (Contains(text, " ") && !wanted.empty() && absl::ascii_tolower(text[0]) == wanted[0])
    call("slug");
  if (Contains(wanted, "%")) call("urlencode");
  if (wanted.size() == (text.size() + 2) / 3 * 4) call("base64");
  if (text.size() == (wanted.size() + 2) / 3 * 4) call("unbase64");
  if (target->looks_generated && IsOneOf(std::to_string(wanted.size()), {"32", "40", "64"})) {
    call(wanted.size() == 32 ? "md5" : wanted.size() == 40 ? "sha1" : "sha256");
  }
  AddCuts(pool, source, text, wanted, calls);
  return calls;
}

// The fixed words of a text; a hole lies between each two.
struct Skeleton {
  std::vector<std::string> words;
  // For each hole, how often it contains the word after it, as a path contains slashes.
  std::vector<std::size_t> repeats;

  auto operator<=>(const Skeleton&) const = default;
};

bool AtWordBoundary(const std::string& text, std::size_t at) {
  return at == 0 || at == text.size() || !absl::ascii_isalnum(text[at - 1]) ||
         !absl::ascii_isalnum(text[at]);
}

Skeleton Around(const std::string& text,
                const std::set<std::pair<std::size_t, std::size_t>>& holes) {
  Skeleton skeleton;
  std::size_t done = 0;
  std::size_t hole_start = 0;
  for (const auto& [start, end] : holes) {
    const std::string& word = skeleton.words.emplace_back(text.substr(done, start - done));
    if (done > 0) {
      std::size_t& repeats = skeleton.repeats.emplace_back();
      for (std::size_t at = text.find(word, hole_start + 1); at < done;
           at = text.find(word, at + 1))
        ++repeats;
    }
    std::tie(hole_start, done) = std::pair(start, end);
  }
  skeleton.words.push_back(text.substr(done));
  return skeleton;
}

Skeleton FindSkeleton(const Goal& goal, std::size_t row, bool keep_short_numbers) {
  const std::string& text = goal.values[row]->text;
  const Corpus& corpus = goal.examples.corpus();
  std::set<std::pair<std::ptrdiff_t, std::string_view>> known;
  for (const Input& input : goal.examples.inputs()) {
    const Value cell = input.cells[row];
    if (cell == nullptr || !cell->is_text_or_number() || cell->text.size() < 2 ||
        cell->text.size() >= text.size() || cell->has_number())
      continue;
    const bool is_data = corpus.IsToken(cell) || cell->looks_generated ||
                         (input.varies && IsTextSource(input) && !input.role().is(Role::kOut) &&
                          cell->text.size() > 2) ||
                         input.field() == "lacks" || input.field().starts_with("path.");
    // A link is better built from its keys than from a shorter link.
    if (is_data && !cell->text.starts_with("http") && Contains(text, cell->text))
      known.emplace(-std::ssize(cell->text), cell->text);
  }
  std::vector<bool> in_hole(text.size());
  std::set<std::pair<std::size_t, std::size_t>> holes;
  const auto claim = [&](std::size_t start, std::size_t end) {
    const auto first = in_hole.begin() + static_cast<std::ptrdiff_t>(start > 0 ? start - 1 : 0);
    const auto last = in_hole.begin() + static_cast<std::ptrdiff_t>(std::min(end + 1, text.size()));
    if (std::find(first, last, true) != last || !AtWordBoundary(text, start) ||
        !AtWordBoundary(text, end))
      return;
    std::fill(in_hole.begin() + static_cast<std::ptrdiff_t>(start),
              in_hole.begin() + static_cast<std::ptrdiff_t>(end), true);
    holes.emplace(start, end);
  };
  for (const auto& [length, part] : known) {
    for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
      claim(at, at + part.size());
  }
  static const RE2 variable(
      R"((\w{3}, \d\d.\w{3}.\d{4} [\d:]+ GMT|\d{4}-\d\d-\d\dT[\d:.]+Z?|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+\.\d\d\b|[A-Za-z0-9]*\d[A-Za-z0-9]*))");
  re2::StringPiece rest(text);
  for (re2::StringPiece word; RE2::FindAndConsume(&rest, variable, &word);) {
    const std::string_view found(word.data(), word.size());
    const bool is_data =
        ParseNumber(found) ? !keep_short_numbers || found.size() > 4 : found.size() >= 8;
    if (is_data) claim(word.data() - text.data(), word.data() - text.data() + word.size());
  }
  return Around(text, holes);
}

// A link whose last segment is made from other values.
Skeleton LastSegment(const std::string& text) {
  const std::size_t slash = text.rfind('/');
  return slash == std::string::npos || Contains(text, " ")
             ? Skeleton()
             : Skeleton{{text.substr(0, slash + 1), ""}};
}

// The content of each hole; empty if the text does not fit.
std::vector<std::string_view> Fill(const Skeleton& skeleton, std::string_view text) {
  const std::vector<std::string>& words = skeleton.words;
  if (!text.starts_with(words.front())) return {};
  text.remove_prefix(words.front().size());
  if (!text.ends_with(words.back())) return {};
  text.remove_suffix(words.back().size());
  std::vector<std::string_view> holes;
  for (std::size_t i = 1; i + 1 < words.size(); ++i) {
    std::size_t at = text.find(words[i], 1);
    for (std::size_t n = 0; n < skeleton.repeats[i - 1] && at != std::string_view::npos; ++n)
      at = text.find(words[i], at + 1);
    if (at == std::string_view::npos) return {};
    holes.push_back(text.substr(0, at));
    text.remove_prefix(at + words[i].size());
  }
  holes.push_back(text);
  return holes;
}

void AppendPart(Pool& pool, Expr part, std::vector<Expr>& parts) {
  if (part.constant != nullptr && part.constant->text.empty()) return;
  if (part.constant != nullptr && !parts.empty() && parts.back().constant != nullptr) {
    parts.back().constant = pool.String(parts.back().constant->text + part.constant->text);
  } else {
    parts.push_back(std::move(part));
  }
}

std::optional<Candidate> Solve(const Goal& goal, const Skeleton& skeleton) {
  Pool& pool = goal.examples.pool();
  std::vector<Goal> holes(
      skeleton.words.size() - 1,
      Goal{goal.examples, std::vector<Value>(goal.examples.size()), goal.examples.None()});
  RowSet cover = goal.examples.None();
  goal.Scalars().ForEach([&](std::size_t row) {
    const std::vector<std::string_view> contents = Fill(skeleton, goal.values[row]->text);
    if (!contents.empty()) cover.Add(row);
    for (std::size_t i = 0; i < contents.size(); ++i)
      holes[i].values[row] = pool.String(contents[i]);
  });
  if (cover.empty()) return std::nullopt;
  std::vector<Expr> parts;
  double price = prior.text_template;
  for (std::size_t i = 0; i < holes.size(); ++i) {
    holes[i].rows = cover;
    holes[i].is_key = goal.name == "location" && i + 1 == holes.size();
    const std::vector<Candidate> fillers = Propose(holes[i]);
    const Candidate& best = *std::ranges::max_element(fillers, {}, [&](const Candidate& filler) {
      return static_cast<double>(filler.cover.CountShared(cover)) - 0.1 * filler.price -
             (filler.is_guess ? 1e6 : 0);
    });
    cover &= best.cover;
    if (cover.empty() || best.is_guess) return std::nullopt;
    AppendPart(pool, Constant(pool.String(skeleton.words[i])), parts);
    AppendPart(pool, best.expr, parts);
    if (best.expr.constant == nullptr) price += prior.hole_share * best.price - prior.hole_discount;
  }
  AppendPart(pool, Constant(pool.String(skeleton.words.back())), parts);
  if (parts.size() < 2) return std::nullopt;
  return Candidate{Call("concat", std::move(parts)), cover, price};
}

// A text that ends in two inputs with no word between them, as a folder and a name do.
std::optional<Candidate> Abutting(const Goal& goal, std::size_t row) {
  std::string_view text = goal.values[row]->text;
  std::vector<Expr> parts;
  double price = prior.text_template;
  for (int i = 0; i < 2; ++i) {
    const Input* last = nullptr;
    for (const Input& input : goal.examples.inputs()) {
      const Value cell = input.cells[row];
      const bool fits = cell != nullptr && cell->is_string() && cell->text.size() > 3 &&
                        cell->text.size() < text.size() && text.ends_with(cell->text) &&
                        input.varies && IsTextSource(input) && !input.role().is(Role::kOut);
      if (fits && (last == nullptr || Price(input, goal) < Price(*last, goal))) last = &input;
    }
    if (last == nullptr) return std::nullopt;
    parts.insert(parts.begin(), Read(last->variable));
    text.remove_suffix(last->cells[row]->text.size());
    price += 0.1;
  }
  parts.insert(parts.begin(), Constant(goal.examples.pool().String(text)));
  return goal.Try(Call("concat", std::move(parts)), price);
}

double TransformPrice(const Goal& goal, const Input& input, const Expr& call, Value target) {
  const bool by_chance = target->has_number() && !HasWord(goal.name, lexicon::kSizeWords);
  return std::min(Price(input, goal), prior.max_transformed) +
         (Contains(input.field(), "content-type") ? 1 : 0) +
         (by_chance              ? prior.chance_length
          : call.Calls("slice")  ? prior.slice
          : call.Calls("length") ? prior.text_length
                                 : prior.transform);
}

}  // namespace

void ProposeTransforms(const Goal& goal, const RowSet& open, std::vector<Candidate>& candidates) {
  std::vector<Expr> tried;
  for (const std::size_t row : SampleOf(open, 4)) {
    const Value target = goal.values[row];
    for (const Input& input : goal.examples.inputs()) {
      const Value cell = input.cells[row];
      if (cell == nullptr || !cell->is_string() || cell->loose == target->loose ||
          cell->text.empty() || !IsTextSource(input))
        continue;
      for (const Expr& call :
           Transforms(goal.examples.pool(), Read(input.variable), cell->text, target)) {
        const Value made =
            std::ranges::count(tried, call) == 0 ? goal.examples.Compute(call, row) : nullptr;
        if (made == nullptr || made->loose != target->loose || tried.size() > 30) continue;
        tried.push_back(call);
        const double price = TransformPrice(goal, input, call, target);
        Candidate candidate = goal.Try(goal.Typed(call, made, target), price);
        if (!target->has_number() ||
            2 * candidate.cover.Count() > (candidate.defined & goal.rows).Count())
          candidates.push_back(std::move(candidate));
      }
    }
  }
}

void ProposeTemplates(const Goal& goal, const RowSet& open, std::vector<Candidate>& candidates) {
  if (goal.name.empty()) return;
  RowSet left = open;
  std::set<Skeleton> tried;
  for (int attempt = 0; attempt < kMaxTemplates && !left.empty(); ++attempt) {
    const std::size_t row = SampleOf(left, 3).back();
    const Value target = goal.values[row];
    RowSet settled = goal.examples.None();
    settled.Add(row);
    const bool may_have_parts = target->is_string() && !target->has_number() &&
                                !target->has_time() && target->text.size() <= kMaxTemplateBytes;
    for (const Skeleton& skeleton :
         may_have_parts ? std::vector{FindSkeleton(goal, row, false), FindSkeleton(goal, row, true),
                                      LastSegment(target->text)}
                        : std::vector<Skeleton>()) {
      const bool is_whole = skeleton.words == std::vector<std::string>{"", ""};
      if (skeleton.words.size() < 2 || is_whole || skeleton.words.size() > kMaxHoles ||
          !tried.insert(skeleton).second)
        continue;
      if (std::optional<Candidate> solved = Solve(goal, skeleton)) {
        settled |= solved->cover;
        candidates.push_back(std::move(*solved));
        if ((left - settled).empty()) break;
      }
    }
    if (std::optional<Candidate> joined =
            may_have_parts && attempt < 2 ? Abutting(goal, row) : std::nullopt;
        joined && joined->cover.Count() > 2) {
      settled |= joined->cover;
      candidates.push_back(std::move(*joined));
    }
    left -= settled;
  }
}

}  // namespace tracelore::state
