#include "state/examples/session.h"

#include <algorithm>

#include "base/text.h"
#include "state/examples/adaptation.h"
#include "state/values/fields.h"

namespace tracelore::state::examples {
namespace {

// "item" for /carts/*/items/*.
std::string NameOfKind(const Record& record) {
  const Route& route = *record.events.front()->asked->route;
  const std::vector<std::string> words =
      Words(route.is_procedure ? route.name : route.collection());
  return words.empty() ? "record" : Referent(words.back());
}

}  // namespace

Situation ExampleSession::Look(const Request& request, Tree tree,
                               std::optional<std::size_t> operation, Time now) const {
  return world_.Look(
      library_->routes().Read(request, std::move(tree), operation, now, &world_.records()));
}

Response ExampleSession::Adapt(const Likeness& match, const Situation& situation, bool remembers) {
  std::optional<Memory> copy;
  return Adaptation(library_->customs(), match, situation, world_,
                    remembers ? memory_ : copy.emplace(memory_))
      .Respond();
}

bool ExampleSession::Observe(const Situation& situation, const Response& response,
                             const std::optional<Likeness>& match) {
  const ExampleNumber example = match ? match->example->number : kNone;
  const bool is_settled =
      situation.asked->reads && situation.polls() >= world_.PollLimit(situation);
  world_.Apply(situation, ReadAnswered(response, library_->repeated()), example,
               match ? match->closeness : Closeness::kBorrowed);
  return is_settled;
}

void ExampleSession::VisitRecords(const RecordVisitor& visit) const {
  const Records& records = world_.records();
  for (auto number = static_cast<RecordNumber>(records.size()); number-- > 0;) {
    const Record& record = *records.Latest(number);
    if (!record.is_born || !record.alive || record.events.empty() ||
        record.events.front()->made != number || record.events.front()->asked->route->signs_in)
      continue;
    const std::string kind = NameOfKind(record);
    visit(kind, [&] {
      StoredRecord stored{kind, record.keys.front().value,
                          record.sent ? *record.sent : Tree::Null(), Tree::Object()};
      if (!record.events.front()->asked->route->is_procedure) stored.address = record.address;
      stored.latest = record.Visible();
      const Tree& document = record.document();
      for (std::size_t i = 0; i < document.keys().size(); ++i) {
        if (document.items()[i].is_scalar() && stored.sent[document.keys()[i]].absent())
          stored.answered.Add(document.keys()[i], document.items()[i]);
      }
      std::vector<RecordNumber> others = record.links;
      others.push_back(record.parent);
      for (const RecordNumber other : others) {
        const SharedRecord& linked = records.Latest(other);
        if (linked && linked->is_born && other < number && !linked->events.empty())
          stored.links.push_back({NameOfKind(*linked), linked->keys.front().value});
      }
      return stored;
    });
  }
}

std::string OwnRecordIn(const Situation& situation) {
  for (const Datum& datum : situation.asked->data) {
    const SharedRecord& record = situation.MentionOf(datum).record;
    const bool is_name = datum.part == Datum::Part::kPath ||
                         NameRoleOf(datum.name) != NameRole::kNone || LooksMadeUp(datum.text());
    if (record && record->is_born && record->alive && is_name && !datum.is_per_call)
      return datum.text();
  }
  return "";
}

}  // namespace tracelore::state::examples
