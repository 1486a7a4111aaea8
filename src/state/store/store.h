#pragma once

#include <absl/container/flat_hash_set.h>

#include <functional>
#include <vector>

#include "state/store/environment.h"
#include "state/store/history.h"
#include "state/store/matcher.h"

namespace tracelore::state {

// The state of one session. Each request takes three steps, alike for recorded and live traffic:
// Look() before its outcome is known, Apply() with the outcome's effects, and Observe() once the
// response exists. All values must come from one pool, or its parent.
class Store {
 public:
  // Computes the facts of a record that follow from its other facts, such as its state.
  using Deriver = std::function<Facts(Pool&, const Record&)>;

  // A part of a response that shows a record.
  struct Sighting {
    Place place;
    Value node;
    Match match;
    bool repeats_enclosing;  // An enclosing node shows the same record.
  };

  // `schema` must outlive the store. See History for `keeps_all`. Copies share the seeds.
  Store(Pool& pool, const Schema& schema, Deriver deriver, bool keeps_all);

  Environment Look(Pool& pool, const ParsedRequest& request);
  Environment Apply(Pool& pool, const ParsedRequest& request, const std::vector<Effect>& effects,
                    const Environment& before);
  // For a successful response. Returns the records that it shows.
  std::vector<Sighting> Observe(Pool& pool, const ParsedRequest& request, Value response,
                                const Environment& after);

  const History& history() const { return history_; }
  // Whether anything was stored since Look().
  bool changed() const { return changed_; }

  // The record that `node` shows in the environment.
  Match Identify(Pool& pool, Value node, std::string_view name, const Environment& environment,
                 const Record* enclosing = nullptr) const;
  // The record that a field refers to, judging by the field's name. Null if there is none.
  const Record* Referent(Value name, Value value, int moment) const;
  // The live record that has this as its main key, below the request's path. Null if none has.
  const Record* Holder(Directory::Key key, const ParsedRequest& request) const;

 private:
  void Plant(Pool& pool, const Seed& seed, RecordId id);
  const Record* Resolve(const Reference& reference, const ParsedRequest& request) const;
  void Write(Pool& pool, const ParsedRequest& request, const Change& change);
  Value NextNumber(Pool& pool, const Change& change, Facts& totals);
  void Relink(Pool& pool, const ParsedRequest& request, const Change& change, Record& record) const;

  void Mark(Pool& pool, const ParsedRequest& request, const Change& change);
  // Stores a version, and brings the counts that include the record up to date.
  void Commit(Pool& pool, Record version);
  void IndexKeys(Pool& pool, Record& record);
  void Sight(Pool& pool, Value node, Place place, const Environment& environment,
             const Record* enclosing, std::vector<Sighting>& sightings) const;
  void Show(Pool& pool, RecordId id, const Facts& fields, Value node);
  bool IsLatest(const Record* record) const;
  void ShowSubject(Pool& pool, Value response, const Record* subject,
                   const std::vector<Sighting>& sightings);
  void Take(Pool& pool, const ParsedRequest& request, const Sighting& sighting);
  void CountRead(Pool& pool, RecordId id);
  void Register(Pool& pool, const ParsedRequest& request, const std::vector<Leaf>& leaves);

  const Schema* schema_;
  Deriver deriver_;
  Directory directory_;
  History history_;
  Matcher matcher_;
  // The kind and key of each record that a client created under a number of its own choice.
  absl::flat_hash_set<std::pair<Value, Value>> claimed_;
  std::vector<Change> changes_;  // Of the current request.
  bool takes_ = false;
  bool changed_ = false;
};

}  // namespace tracelore::state
