#include "evaluation/comparison/rerun.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/text.h"
#include "base/url.h"
#include "evaluation/message_parts.h"
#include "evaluation/referee.h"
#include "evaluation/scripts.h"
#include "traffic/redaction/pseudonyms.h"
#include "virtualize/operations/routed_traffic.h"

namespace tracelore::comparison {
namespace {

// Two runs of a test reach a step after about the same time. A longer or shorter life of a token
// shows as more than this.
constexpr double kMostDriftSeconds = 60;
// "item-2" and "item-3" were typed, and "item-4821" and "item-907" were drawn.
constexpr std::size_t kLeastDrawnChars = 3;
// So long a part does not stand elsewhere by chance, and no one counts that far in a test.
constexpr std::size_t kLeastUniqueChars = 6;

class RerunJudge {
 public:
  explicit RerunJudge(const evaluation::Script& script) : referee_(script) {}

  bool IsSame(const evaluation::Cue& cue, const Exchange& fresh, Tree answered) {
    shift_ = std::chrono::duration<double>(fresh.time - cue.exchange->time).count();
    if (cue.exchange->request.method != fresh.request.method ||
        !AskAlike(evaluation::RequestParts(referee_.Rebind(cue)),
                  evaluation::RequestParts(fresh.request)))
      return false;
    RenameLeaves(answered);
    return std::ranges::all_of(referee_.Compare(cue, answered),
                               [&](const evaluation::Output& leaf) {
                                 return leaf.right && (!leaf.generated || IsMadeAlike(leaf));
                               });
  }

 private:
  std::string WithOldNames(const std::string& text) const {
    return absl::StrReplaceAll(text, old_names_);
  }

  void RenameLeaves(Tree& tree) const {
    if (tree.is_scalar()) tree = Tree(tree.kind(), WithOldNames(tree.text()));
    for (std::size_t i = 0; i < tree.keys().size(); ++i)
      tree.Rename(i, WithOldNames(tree.keys()[i]));
    for (Tree& item : tree.items()) RenameLeaves(item);
  }

  // Whether a generated value has its old form, and a time changes at the steps where it did.
  bool IsMadeAlike(const evaluation::Output& leaf) {
    static const RE2 digits(R"(\d+)");
    static const RE2 prefix("([a-z]{2,10})_.*");
    std::array<std::string, 2> texts = {leaf.recorded->text(), leaf.answered->text()};
    auto& [old, fresh] = texts;
    const std::vector<evaluation::Instant> instants = evaluation::FindInstants(old);
    if (instants.empty() || instants[0].span.In(old) != old) {
      std::array<std::string, 2> starts;
      const bool have_prefixes =
          RE2::FullMatch(old, prefix, starts.data()) && RE2::FullMatch(fresh, prefix, &starts[1]);
      return TimesMoveWithRun(old, fresh) && (!have_prefixes || starts[0] == starts[1]) &&
             evaluation::StartsWithUuid(old) == evaluation::StartsWithUuid(fresh);
    }
    const bool is_paired = old_times_.try_emplace({leaf.field, fresh}, old).first->second == old &&
                           TimesMoveWithRun(old, fresh);
    for (std::string& text : texts) RE2::GlobalReplace(&text, digits, "0");
    return is_paired && old == fresh;
  }

  bool TimesMoveWithRun(const std::string& old, const std::string& fresh) const {
    return old == fresh ||
           std::ranges::equal(evaluation::FindInstants(old), evaluation::FindInstants(fresh),
                              [&](const evaluation::Instant& a, const evaluation::Instant& b) {
                                return a.seconds == b.seconds ||
                                       std::abs(b.seconds - a.seconds - shift_) < kMostDriftSeconds;
                              });
  }

  // Notes the names that the client drew.
  bool AskAlike(const Tree& old, const Tree& fresh) {
    if (old.kind() != fresh.kind() || old.size() != fresh.size()) return false;
    if (old.is_scalar()) return AreNamesAlike(old.text(), fresh.text());
    for (std::size_t i = 0; i < old.size(); ++i) {
      if ((old.is_object() && old.keys()[i] != WithOldNames(fresh.keys()[i])) ||
          !AskAlike(old.items()[i], fresh.items()[i]))
        return false;
    }
    return true;
  }

  bool AreNamesAlike(const std::string& old, const std::string& fresh) {
    if (old == fresh || old == WithOldNames(fresh)) return true;
    // The stand-in knows a password by its mask.
    if (Mask::Find(old, 0) || !TimesMoveWithRun(old, fresh)) return false;
    const auto [was, is] = DifferingWords(old, fresh);
    if (evaluation::FindInstants(old).empty() && (!LooksDrawn(was, old) || !LooksDrawn(is, fresh)))
      return false;
    if (is.size() >= kLeastUniqueChars) old_names_[std::string(is)] = was;
    old_names_[fresh] = old;
    return true;
  }

  // From the first word that differs to the last.
  static std::pair<std::string_view, std::string_view> DifferingWords(std::string_view a,
                                                                      std::string_view b) {
    std::size_t start = std::ranges::mismatch(a, b).in1 - a.begin();
    while (start > 0 && absl::ascii_isalnum(a[start - 1])) --start;
    a.remove_prefix(start);
    b.remove_prefix(start);
    std::size_t end = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
    while (end > 0 && absl::ascii_isalnum(a[a.size() - end])) --end;
    return {a.substr(0, a.size() - end), b.substr(0, b.size() - end)};
  }

  static bool LooksDrawn(std::string_view part, std::string_view whole) {
    const auto is_of_name = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
    const std::size_t least = ParseNumber(whole) ? kLeastUniqueChars : kLeastDrawnChars;
    return part.size() >= least && std::ranges::all_of(part, is_of_name) &&
           (std::ranges::any_of(part, absl::ascii_isdigit) || evaluation::LooksRandom(part) ||
            (part.size() >= kLeastUniqueChars && evaluation::IsHex(part)));
  }

  evaluation::Referee referee_;
  std::map<std::string, std::string> old_names_;
  std::map<std::pair<std::string, std::string>, std::string> old_times_;  // By field and new time.
  double shift_ = 0;
};

}  // namespace

bool IsSameRun(Session old, Session fresh) {
  // A service that a test run starts gets another port each time.
  const auto host = [](const Exchange& exchange) {
    return std::string(HostOf(SplitUrl(exchange.origin).authority));
  };
  if (!std::ranges::equal(old.exchanges, fresh.exchanges, {}, host, host)) return false;
  // Only the two together show that a counted id varies.
  const RoutedTraffic traffic({std::move(old), std::move(fresh)});
  const evaluation::ResponseReader reader(traffic.sessions(), traffic.repeated());
  const std::vector<evaluation::Script> scripts =
      evaluation::WriteScriptsForOtherRun(traffic, reader);
  RerunJudge judge(scripts[0]);
  return std::ranges::equal(scripts[0].cues, scripts[1].cues,
                            [&](const evaluation::Cue& before, const evaluation::Cue& after) {
                              return judge.IsSame(before, *after.exchange, after.response);
                            });
}

}  // namespace tracelore::comparison
