#include "state/store/history.h"
#include <ranges>

namespace tracelore::state {
namespace {

const Record* VersionAt(const History::Versions& versions, int moment) {
  const auto later = std::ranges::upper_bound(versions, moment, {},
                                              [](const auto& version) { return version->moment; });
  return later == versions.begin() ? nullptr : std::prev(later)->get();
}

}  // namespace

RecordId History::CountAt(int moment) const {
  const auto ids = std::views::iota(RecordId{0}, static_cast<RecordId>(records_.size()));
  return static_cast<RecordId>(
      std::ranges::upper_bound(ids, moment, {},
                               [&](RecordId id) { return records_[id].front()->moment; }) -
      ids.begin());
}

const Record* History::At(RecordId record, int moment) const {
  return record < records_.size() ? VersionAt(records_[record], moment) : nullptr;
}

const Record& History::Totals(int moment) const {
  const Record* totals = VersionAt(totals_, moment);
  return totals != nullptr ? *totals : *totals_.front();
}

std::span<const RecordId> History::OfKind(Value kind) const { return by_kind_[kind]; }

void History::AddTo(Index& index, Value value, RecordId record) {
  if (value == nullptr) return;
  auto& holders = index[value->loose];
  const auto* const place = std::ranges::lower_bound(holders, record);
  if (place == holders.end() || *place != record) holders.insert(place, record);
}

std::span<const RecordId> History::WithValue(Section section, Value field, Value value) const {
  const auto [index, is_new] = indexes_.try_emplace({section, field});
  for (RecordId id = 0; is_new && id < records_.size(); ++id)
    AddTo(index->second, Latest(id)[section].Get(field), id);
  const auto holders = index->second.find(value->loose);
  return holders == index->second.end() ? std::span<const RecordId>() : holders->second;
}

void History::Freeze() {
  Release();
  records_.Freeze();
  by_kind_.Freeze();
}

void History::Put(Record version) {
  if (version.id == records_.size()) {
    records_.Add({});
    by_kind_.Edit(version.kind).push_back(version.id);
  }
  for (auto& [field, index] : indexes_)
    AddTo(index, version[field.first].Get(field.second), version.id);
  Versions& versions = records_.Edit(version.id);
  Append(versions, std::move(version));
}

void History::PutTotals(Facts totals) {
  Record version;
  version.Put(Section::kOwn, std::move(totals));
  Append(totals_, std::move(version));
}

void History::Append(Versions& versions, Record version) {
  version.moment = moment_;
  if (!versions.empty()) {
    const Record& last = *versions.back();
    if (last.moment == moment_ || (!keeps_all_ && last.written == version.written)) {
      version.moment = last.moment;
      replaced_.push_back(std::move(versions.back()));
      versions.pop_back();
    }
  }
  versions.push_back(std::make_shared<const Record>(std::move(version)));
}

}  // namespace tracelore::state
