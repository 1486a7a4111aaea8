#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <span>
#include <vector>

#include "state/store/layered.h"
#include "state/store/record.h"

namespace tracelore::state {

// The versions of all records over time, which is counted in moments. Copies share their versions.
class History {
 public:
  using Versions = absl::InlinedVector<std::shared_ptr<const Record>, 1>;

  // Without `keeps_all`, only the last version of each write survives, and a pointer to a record
  // may dangle once the next request starts.
  explicit History(bool keeps_all) : keeps_all_(keeps_all), totals_({std::make_shared<Record>()}) {}

  int moment() const { return moment_; }
  void Advance() { ++moment_; }
  void Release() { replaced_.clear(); }

  // How many records existed.
  RecordId CountAt(int moment) const;
  // Null if the record did not exist yet.
  const Record* At(RecordId record, int moment) const;
  const Record& Latest(RecordId record) const { return *records_[record].back(); }
  const Versions& versions(RecordId record) const { return records_[record]; }
  // The counts and registers of the whole service.
  const Record& Totals(int moment) const;
  // In order of creation.
  std::span<const RecordId> OfKind(Value kind) const;

  // Likewise, those of any kind that have this value in the field, and perhaps some that had it.
  std::span<const RecordId> WithValue(Section section, Value field, Value value) const;
  bool keeps_all() const { return keeps_all_; }

  void Freeze();
  void Put(Record version);
  void PutTotals(Facts totals);

 private:
  using Index = absl::flat_hash_map<Value, absl::InlinedVector<RecordId, 2>>;

  static void AddTo(Index& index, Value value, RecordId record);
  void Append(Versions& versions, Record version);

  bool keeps_all_;
  int moment_ = 0;
  LayeredVector<Versions> records_;
  Versions totals_;
  Versions replaced_;
  LayeredMap<Value, std::vector<RecordId>> by_kind_;
  // For each field that WithValue() was asked about.
  mutable absl::node_hash_map<std::pair<Section, Value>, Index> indexes_;
};

}  // namespace tracelore::state
