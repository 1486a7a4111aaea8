#include "evaluation/comparison/comparison.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/secrets/hiding.h"
#include "base/secrets/members.h"
#include "evaluation/comparison/differ.h"
#include "evaluation/comparison/triggers.h"
#include "evaluation/comparison/writes.h"
#include "evaluation/message_parts.h"
#include "evaluation/scripts.h"
#include "traffic/message/message.h"
#include "traffic/redaction/redaction.h"

namespace tracelore::comparison {
namespace {

using evaluation::Cue;
using evaluation::Referee;
using evaluation::Script;
using Sort = Mismatch::Sort;

struct Kind {
  std::vector<RowId> rows;
  std::vector<RowId> echoes;  // They could not have shown it.
  Example example;
};

// The target's own secrets stay out of reports.
Tree Shown(const std::string& name, Tree value) {
  const Secrecy secrecy = Surroundings::OfDottedName(name).secrecy();
  if (value.is_scalar() && (secrecy >= Secrecy::kToken || Contains(name, "cookie")))
    return "HIDDEN";
  if (const auto hidden = HideSecrets(value.text(), secrecy)) return *hidden;
  for (std::size_t i = 0; i < value.size(); ++i)
    value.items()[i] =
        Shown(value.is_object() ? name + "." + value.keys()[i] : name, std::move(value.items()[i]));
  return value;
}

// A stream that was left says nothing of what would have followed.
void CutLists(const Tree& left, Tree& other) {
  if (left.is_array() && other.is_array() && other.size() > left.size())
    other.items().resize(left.size());
  for (std::size_t i = 0; i < other.keys().size(); ++i)
    CutLists(left[other.keys()[i]], other.items()[i]);
}

class Comparer {
 public:
  Comparer(const RoutedTraffic& traffic, const Target& target, const Options& options)
      : traffic_(traffic),
        target_(target),
        options_(options),
        reader_(traffic.sessions(), traffic.repeated()),
        scripts_(evaluation::WriteScriptsForOtherRun(traffic, reader_)) {
    writes_ = FindWrites(scripts_);
    for (const Script& script : scripts_) NoteVarying(script);
    for (const std::string& field : options.ignored)
      ignored_.push_back(std::make_unique<RE2>(
          R"((?i)(.*\.)?)" + ReplaceAll(RE2::QuoteMeta(field), R"(\*)", ".*") + R"((\..*)?)"));
  }

  StatusOr<Compared> Run() {
    for (std::size_t session = 0; session < scripts_.size(); ++session) {
      RETURN_IF_ERROR(target_.begin(session));
      RETURN_IF_ERROR(Play(session));
    }
    compared_.sessions = scripts_.size();
    std::set<std::string> varying;
    for (const auto& [operation, field] : varying_) varying.insert(field);
    compared_.varying = {varying.begin(), varying.end()};
    Summarise();
    return std::move(compared_);
  }

 private:
  // What differs between two equal reads in a row is no difference between implementations.
  void NoteVarying(const Script& script) {
    std::map<std::string, const Cue*> reads;
    for (const Cue& cue : script.cues) {
      const Request& request = cue.exchange->request;
      if (writes_.contains(&cue)) {
        reads.clear();
        continue;
      }
      const Cue* earlier = std::exchange(reads[request.method + request.target], &cue);
      if (earlier == nullptr || earlier->exchange->request != request) continue;
      Referee referee(script, true);
      for (const Mismatch& mismatch : Differ(earlier->response, cue.response, referee)) {
        if (mismatch.sort == Sort::kValue || mismatch.sort == Sort::kOrder)
          varying_.insert({cue.operation, mismatch.field});
      }
    }
  }

  bool IsIgnored(const Mismatch& mismatch, const Cue& cue) const {
    if (mismatch.sort == Sort::kOrder && options_.ignores_order) return true;
    if ((mismatch.sort == Sort::kValue || mismatch.sort == Sort::kOrder) &&
        varying_.contains({cue.operation, mismatch.field}))
      return true;
    return std::ranges::any_of(
        ignored_, [&](const auto& pattern) { return RE2::FullMatch(mismatch.field, *pattern); });
  }

  Status Play(std::size_t session) {
    const Script& script = scripts_[session];
    Referee referee(script, true);
    std::vector<Request> writes;
    bool lacks_write = false;
    bool has_diverged = false;
    for (const Cue& cue : script.cues) {
      const bool is_write = writes_.contains(&cue);
      const bool is_withheld = is_write && !options_.allows_writes;
      // Its recorded id could be someone else's here.
      if (is_withheld || ((lacks_write || has_diverged) && referee.LacksValues(cue.request))) {
        ++(is_withheld ? compared_.unsent_writes : compared_.dependent);
        lacks_write |= is_write;
        continue;
      }
      const Request request = referee.Rebind(cue);
      ASSIGN_OR_RETURN(const Response response, target_.send(request));
      Tree answered = reader_.Parts(response);
      if (FindHeader(cue.exchange->response.headers, kUnendedHeader))
        CutLists(cue.response, answered);
      std::vector<Mismatch> mismatches = Differ(cue.response, answered, referee);
      std::erase_if(mismatches, [&](const Mismatch& mismatch) { return IsIgnored(mismatch, cue); });
      if (lacks_write && !has_diverged && !mismatches.empty()) {
        ++compared_.dependent;
        continue;
      }
      ++compared_.exchanges;
      compared_.differing += mismatches.empty() ? 0 : 1;
      const bool is_echo = has_diverged || std::ranges::all_of(mismatches, &Mismatch::is_echo);
      compared_.echoes += is_echo && !mismatches.empty() ? 1 : 0;
      if (!has_diverged) {
        const std::size_t step = &cue - script.cues.data() + 1;
        Note(cue, mismatches, {traffic_.sessions()[session].name, step}, writes,
             {.request = request, .response = response});
      }
      has_diverged |= !std::ranges::all_of(mismatches, &Mismatch::is_of_shape);
      if (is_write) writes.push_back(request);
    }
    return OkStatus();
  }

  void Note(const Cue& cue, const std::vector<Mismatch>& mismatches, const Example& place,
            const std::vector<Request>& writes, const Exchange& played) {
    const auto row = static_cast<RowId>(played_.size());
    played_.push_back(&cue);
    const int status = played.response.status;
    compared_.lacks_credentials |=
        (status == 401 || status == 403) && status != cue.exchange->response.status;
    for (const Mismatch& mismatch : mismatches) {
      Kind& kind = kinds_[mismatch.Title()];
      std::vector<RowId>& rows = mismatch.is_echo ? kind.echoes : kind.rows;
      if (!rows.empty() && rows.back() == row) continue;
      rows.push_back(row);
      if (mismatch.is_echo ||
          (rows.size() > 1 && writes.size() + 1 >= kind.example.requests.size()))
        continue;
      static const RE2 positions(R"(\.(\d+|\*|#text)\b|\.\*)");
      std::string name = mismatch.field;
      RE2::GlobalReplace(&name, positions, "");
      kind.example = {place.session,
                      place.step,
                      mismatch.field,
                      Shown(name, mismatch.recorded),
                      Shown(name, mismatch.answered),
                      writes,
                      cue.exchange->response,
                      WithoutSecrets(played.response, played.request.path())};
      kind.example.requests.push_back(played.request);
      for (Request& request : kind.example.requests) request = WithoutSecrets(request);
    }
  }

  void Summarise() {
    const RequestTable table(played_, traffic_.operations());
    std::set<std::size_t> alike;
    for (const Cue* cue : played_) alike.insert(cue->operation);
    std::map<std::vector<RowId>, Difference> by_rows;
    for (const auto& [title, kind] : kinds_) {
      if (kind.rows.empty()) continue;
      for (const RowId row : kind.rows) alike.erase(played_[row]->operation);
      Difference& difference = by_rows[kind.rows];
      if (difference.titles.empty())
        difference = {{}, kind.rows.size(), table.Triggers(kind.rows, kind.echoes), kind.example};
      difference.titles.push_back(title);
    }
    for (auto& [rows, difference] : by_rows) compared_.differences.push_back(std::move(difference));
    std::ranges::stable_sort(compared_.differences, std::greater(), &Difference::exchanges);
    for (const std::size_t operation : alike)
      compared_.operations.push_back(traffic_.operations()[operation]);
  }

  const RoutedTraffic& traffic_;
  const Target& target_;
  const Options& options_;
  evaluation::ResponseReader reader_;
  std::vector<Script> scripts_;
  std::set<const Cue*> writes_;
  std::set<std::pair<std::size_t, std::string>> varying_;
  std::vector<std::unique_ptr<RE2>> ignored_;

  std::vector<const Cue*> played_;  // Up to the first divergence of each session.
  std::map<std::string, Kind> kinds_;
  Compared compared_;
};

}  // namespace

StatusOr<Compared> Compare(const RoutedTraffic& traffic, const Target& target,
                           const Options& options) {
  return Comparer(traffic, target, options).Run();
}

}  // namespace tracelore::comparison
