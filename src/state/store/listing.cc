#include "state/store/listing.h"

#include "base/text.h"
#include "base/url.h"

namespace tracelore::state {
namespace {

Value OwnFact(const Record& record, std::string_view name) {
  for (const auto& [known, value] : record[Section::kOwn]) {
    if (known->text == name) return value;
  }
  return nullptr;
}

bool IsCredential(const Record& record) { return record.kind->text.starts_with(kLoginKind); }

std::string ShownKey(const Record& record) {
  const Value key = OwnFact(record, "key");
  return key != nullptr ? key->text : "";
}

// The record itself, or one that it refers to. Null if none is of this kind.
const Record* RelativeOfKind(const Record& record, Value kind, const History& history) {
  if (record.kind == kind) return &record;
  for (const Record::Link& link : record.links) {
    if (history.Latest(link.target).kind == kind) return &history.Latest(link.target);
  }
  return nullptr;
}

// Empty unless the operation's path ends in the record's key, and its other keys are known.
std::string PathToRecord(const Record& record, const Operation& operation,
                         const std::vector<Slot>& slots, const History& history) {
  std::string path;
  const Record* named = nullptr;
  for (const std::string& segment : operation.segments()) {
    named = nullptr;
    if (!segment.starts_with('{')) {
      path += "/" + segment;
      continue;
    }
    const std::string place = "path." + segment.substr(1, segment.find_first_of("*}") - 1);
    const auto slot =
        std::ranges::find_if(slots, [&](const Slot& own) { return own.place.text() == place; });
    if (slot != slots.end()) named = RelativeOfKind(record, slot->domain, history);
    if (named == nullptr || ShownKey(*named).empty()) return "";
    const std::string key = PercentEncode(ShownKey(*named));
    path += "/" + (Contains(segment, "*}") ? ReplaceAll(key, "%2F", "/") : key) +
            segment.substr(segment.find('}') + 1);
  }
  return named == &record ? path : "";
}

std::string AddressOfRecord(const Record& record, const Schema& schema, const History& history) {
  for (std::size_t i = 0; i < schema.operations.size(); ++i) {
    const Operation& operation = schema.router.operations()[i];
    if (operation.method() != "GET" || !operation.qualifiers().empty()) continue;
    std::string path = PathToRecord(record, operation, schema.operations[i].slots, history);
    if (!path.empty()) return path;
  }
  return "";
}

// An answer counts for more than what was sent, unless a later write has changed the field.
Tree LatestFields(const Record& record, Tree document) {
  for (const auto& [name, value] : record[Section::kAnswered]) {
    const bool is_current = record[Section::kSince].Get(name) != nullptr ||
                            record[Section::kSent].Get(name) == record[Section::kFirst].Get(name);
    if (is_current && !value->is_container() && document[name->text].is_scalar())
      document.Set(name->text, ToTree(value));
  }
  return document;
}

StoredRecord Listed(const Record& record, const History& history, const Schema& schema,
                    const HeaderNames& headers) {
  const Value document = OwnFact(record, "document");
  StoredRecord stored{record.kind->text, ShownKey(record),
                      document != nullptr ? ToTree(document) : Tree::Null(), Tree::Object()};
  for (const auto& [name, value] : record[Section::kAnswered]) {
    if (!value->is_container() && !headers.contains(name->text) && !Contains(name->text, ".") &&
        record[Section::kSent].Get(name) == nullptr)
      stored.answered.Add(name->text, ToTree(value));
  }
  stored.address = AddressOfRecord(record, schema, history);
  stored.latest = LatestFields(record, stored.sent);
  for (const Record::Link& link : record.links) {
    const Record& target = history.Latest(link.target);
    const Field named{target.kind->text, ShownKey(target)};
    if (!IsCredential(target) && std::ranges::count(stored.links, named) == 0)
      stored.links.push_back(named);
  }
  return stored;
}

}  // namespace

void CollectHeaderNames(const Tree& program, HeaderNames& names) {
  for (const std::string& name : program["response"]["headers"].keys()) names.insert(name);
  for (const Tree& part : program.items()) CollectHeaderNames(part, names);
}

void VisitLiveRecords(const History& history, const Schema& schema, const HeaderNames& headers,
                      const RecordVisitor& visit) {
  for (RecordId id = history.CountAt(history.moment()); id-- > 0;) {
    const Record& record = history.Latest(id);
    if (record.alive && !IsCredential(record))
      visit(record.kind->text, [&] { return Listed(record, history, schema, headers); });
  }
}

}  // namespace tracelore::state
