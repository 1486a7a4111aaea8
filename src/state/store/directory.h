#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <span>
#include <vector>

#include "state/store/layered.h"
#include "state/store/parsed_request.h"

namespace tracelore::state {

using RecordId = std::uint32_t;
constexpr RecordId kNoRecord = ~RecordId{0};

// What an effect did to one record.
struct Change {
  enum class Type : std::uint8_t { kCreated, kReplaced, kUpdated, kUnlinked, kDeleted };

  Type type = Type::kUpdated;
  RecordId record = kNoRecord;
  const Reference* reference = nullptr;  // That named it, if one did.
  Value element = nullptr;               // The array element that describes it, if one does.
  int index = 0;
  RecordId source = kNoRecord;  // That it is a copy of.
  bool indirect = false;        // Deleted along with another.
  bool accumulates = false;
};

// Which records exist and what names them, without their content. Learning tries effects on a
// directory alone, which is why it is apart from the store.
class Directory {
 public:
  struct Key {
    Value domain;
    Value value;
  };
  struct Entry {
    Value kind = nullptr;
    Value scope = nullptr;
    bool alive = true;
    RecordId owner = kNoRecord;  // For a credential, its account.
    absl::InlinedVector<Key, 2> keys;
    absl::InlinedVector<RecordId, 2> children;    // Created under its path.
    absl::InlinedVector<RecordId, 2> dependants;  // Refer to it in a field.
  };

  // Starts with the seeds, in their order.
  explicit Directory(const Schema& schema);

  std::size_t size() const { return entries_.size(); }
  const Entry& operator[](RecordId record) const { return entries_[record]; }

  // The record, dead or alive, that a key names; kNoRecord if none ever did. Outside a path, the
  // scope only breaks ties. Records from `before` on are ignored.
  RecordId Find(Key key, Value scope, bool in_path, RecordId before = kNoRecord) const;
  RecordId Find(const Reference& reference) const;
  // The same, unless the record merely carries the key of another kind.
  RecordId FindOwn(const Reference& reference) const;
  // A live record that already joins the records that the request names, as a line joins an order
  // and a product.
  RecordId Twin(const ParsedRequest& request) const;
  RecordId AccountOf(RecordId login) const;
  // All records that have the key.
  std::span<const RecordId> Holders(Key key) const;
  bool IsChild(RecordId record, RecordId parent) const {
    return std::ranges::binary_search(entries_[parent].children, record);
  }

  // Appends the changes. `pool` is used only to decode keys.
  void Apply(Pool& pool, const Effect& effect, const ParsedRequest& request,
             std::vector<Change>& changes);
  // Gives the changed records the keys that the request or the response brings.
  void AdoptKeys(const ParsedRequest& request, const std::vector<Leaf>& leaves, bool in_response,
                 const std::vector<Change>& changes);
  void SetKey(RecordId record, Key key);

 private:
  Key KeyOf(const Reference& reference) const;
  void CreateEach(const Effect& effect, const ParsedRequest& request, std::vector<Change>& changes);
  void Adopt(const KeySource& source, const Leaf& leaf, const std::vector<Change>& changes);
  void Create(Value kind, const ParsedRequest& request, Change change,
              std::vector<Change>& changes);
  void ApplyToRecord(Pool& pool, const Effect& effect, const ParsedRequest& request,
                     const Reference& reference, std::vector<Change>& changes);
  void Delete(Change change, bool cascade, std::vector<Change>& changes);
  void DeletePrefixed(Pool& pool, const Reference& reference, std::vector<Change>& changes);
  void NoteDependence(const ParsedRequest& request, const Change& change);

  const Schema* schema_;
  LayeredVector<Entry> entries_;
  LayeredMap<std::pair<Value, Value>, absl::InlinedVector<RecordId, 2>> holders_;
};

// Whether a leaf describes the changed record: it is in the record's own element, or in none.
inline bool Describes(const Leaf& leaf, const Change& change) {
  return leaf.element == nullptr || change.element == nullptr || !change.element->is_container() ||
         leaf.index == change.index;
}

}  // namespace tracelore::state
