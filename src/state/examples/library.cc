#include "state/examples/library.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "base/text.h"
#include "base/url.h"
#include "state/examples/naming.h"
#include "traffic/control.h"
#include "traffic/message/message.h"
#include "traffic/redaction/pseudonyms.h"
#include "virtualize/lexicon.h"
#include "virtualize/operations/path_templates.h"

namespace tracelore::state::examples {
namespace {

Hash OutcomeOf(const Answered& answered) {
  const Tree& core = Core(answered.body);
  Hash outline = HashOf(core.kind(), core.size() > 0, answered.failed);
  for (std::size_t i = 0; i < core.keys().size(); ++i) {
    if (!core.items()[i].is_array() || core.items()[i].size() > 0)
      outline += HashOf(core.keys()[i]);
  }
  return HashOf(answered.status, outline);
}

bool MayBeDrawn(const Datum& datum) {
  const std::string& text = datum.text();
  const bool is_id =
      NameRoleOf(datum.name) == NameRole::kId || NameRoleOf(datum.name) == NameRole::kReference;
  // The name of a type may hold a version, as in "api.v20120810#NotFound".
  if (!is_id && HasWord(datum.name, lexicon::kErrorTypeWords)) return false;
  return IsKey(*datum.value) && (is_id || datum.value->is_string()) &&
         (LooksMadeUp(text) || (is_id && text.size() > 4 && !Contains(text, " "))) &&
         !Mask::Parse(text) && !datum.name.starts_with("@xmlns");
}

bool IsNewResourceName(const std::string& text, const Asked& asked) {
  return IsResourceName(text) &&
         std::ranges::count(asked.data, text.substr(text.rfind('/') + 1), &Datum::text) == 0;
}

// Null once a value has turned out to last: it shows in two sessions, or in two new records.
using FirstShown = absl::flat_hash_map<std::string_view, Example*>;

void AddSentValues(const Asked& asked, absl::flat_hash_set<Hash>& sent) {
  for (const Datum& datum : asked.data) {
    sent.insert(StableHash(datum.text()));
    if (!datum.name.empty()) continue;
    for (const std::string_view part : Stretches(datum.text())) sent.insert(StableHash(part));
  }
}

// The key of a new record is fresh at once. Other values wait in `first_shown`.
void NoteShownValues(Example& example, const absl::flat_hash_set<Hash>& sent,
                     const absl::flat_hash_set<Hash>& shown, FirstShown& first_shown) {
  const Record* made = example.After(example.made);
  for (const Datum& datum : example.answered->data) {
    const std::string& text = datum.text();
    const bool is_key = made != nullptr && made->HasKey(text) &&
                        (!IsTelling(text) || !shown.contains(StableHash(text)));
    if (is_key &&
        (IsDigits(text) || MayBeDrawn(datum) || IsNewResourceName(text, example.asked())) &&
        std::ranges::count(example.fresh, text) == 0 &&
        std::ranges::none_of(example.asked().data, [&](const Datum& own) {
          return own.text() == text && (IsTelling(text) || own.name == datum.name);
        }))
      example.fresh.push_back(text);
    if (!MayBeDrawn(datum) || sent.contains(StableHash(text))) continue;
    const bool is_new_here = !example.asked().reads || example.situation.subject().is_born;
    Example*& first =
        first_shown.try_emplace(text, is_new_here && !is_key ? &example : nullptr).first->second;
    if (first != nullptr && first != &example &&
        (first->session != example.session || made != nullptr))
      first = nullptr;
  }
}

}  // namespace

Library::Library(const std::vector<Session>& sessions, Routes routes, RepeatedElements repeated)
    : sessions_(sessions), repeated_(std::move(repeated)), routes_(std::move(routes)) {
  Read();
  FindKeyMembers(examples_, naming_);
  naming_.is_tentative = true;
  Replay();
  FindNaming(examples_, naming_);
  Replay();
  customs_ = LearnCustoms(examples_);
  FindFreshValues();

  std::vector<std::vector<Example*>> by_operation(routes_.all().size());
  for (Example& example : examples_) {
    example.features = FeaturesOf(example.situation, customs_);
    by_operation[*example.situation.route().operation].push_back(&example);
  }
  for (std::vector<Example*>& examples : by_operation) shelves_.emplace_back(std::move(examples));
}

void Library::Read() {
  std::vector<std::pair<Tree, std::size_t>> requests;
  std::vector<std::size_t> ends;
  for (const Session& session : sessions_) {
    for (const Exchange& exchange : session.exchanges) {
      const Request& request = exchange.request;
      Tree tree = RequestTree(request, repeated_);
      const auto operation =
          routes_.router().Route(request.method, PathSegments(request.path()), tree);
      if (!operation) continue;
      Example& example = examples_.emplace_back(
          Example{static_cast<ExampleNumber>(examples_.size()), &session, &exchange});
      example.answered = ReadAnswered(exchange.response, repeated_);
      example.is_repair = FindHeader(exchange.response.headers, kRepairHeader) == kRepaired;
      example.outcome = OutcomeOf(*example.answered);
      if (const Tree& core = Core(example.answered->body); !OwnKeys(core).empty())
        routes_.NoteShown(*operation, core);
      requests.emplace_back(std::move(tree), *operation);
    }
    ends.push_back(examples_.size());
  }
  for (Example& example : examples_) {
    auto& [tree, operation] = requests[example.number];
    example.situation.asked =
        routes_.Read(example.exchange->request, std::move(tree), operation, example.exchange->time);
  }
  for (std::size_t i = 0, start = 0; i < ends.size(); start = ends[i++])
    by_session_.emplace_back(examples_.data() + start, ends[i] - start);
}

void Library::Replay() {
  worlds_.clear();
  const Session* session = nullptr;
  for (Example& example : examples_) {
    if (std::exchange(session, example.session) != example.session)
      worlds_.emplace_back(naming_, /*keeps_all=*/true);
    example.situation = worlds_.back().Look(example.situation.asked);
    example.made = worlds_.back().Apply(example.situation, example.answered, example.number);
  }
}

void Library::FindFreshValues() {
  FirstShown first_shown;
  absl::flat_hash_set<Hash> sent;
  absl::flat_hash_set<Hash> shown;
  for (Example& example : examples_) {
    if (example.situation.moment == 0) sent = shown = {};
    AddSentValues(example.asked(), sent);
    NoteShownValues(example, sent, shown, first_shown);
    for (const Datum& datum : example.answered->data) {
      if (LooksMadeUp(datum.text())) shown.insert(StableHash(datum.text()));
    }
  }
  for (Example& example : examples_) {
    for (const Datum& datum : example.answered->data) {
      const auto first = first_shown.find(datum.text());
      if (first == first_shown.end() || first->second != &example) continue;
      std::string_view bare = datum.text();
      if (bare.size() > 2 && bare.starts_with('"')) bare = bare.substr(1, bare.size() - 2);
      if (!customs_.digests.contains(StableHash(bare))) example.fresh.push_back(datum.text());
      first->second = nullptr;
    }
  }
}

std::vector<std::span<const Example>> Library::Select(std::string_view recording) const {
  std::vector<std::span<const Example>> selected;
  for (std::size_t i = 0; i < sessions_.size(); ++i) {
    if (SelectsSession(recording, sessions_[i].name) && !by_session_[i].empty())
      selected.push_back(by_session_[i]);
  }
  return selected;
}

}  // namespace tracelore::state::examples
