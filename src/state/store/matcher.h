#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <memory>
#include "state/store/history.h"

namespace tracelore::state {

struct Match {
  const Record* record = nullptr;
  double score = 0;
  int direct_fields = 0;  // How many of the node's own members the record accounts for.
};

// Kinds, each with a member under which responses show its key. Null stands for any kind.
using KeyMembers = absl::flat_hash_set<std::pair<Value, Value>>;

// Finds the record that a part of a response shows, by the values that they share.
class Matcher {
 public:
  Matcher(Pool& pool, const Schema& schema);

  // Makes the record findable by a value that a client gave it, or that identifies it.
  void Index(Pool& pool, RecordId record, Value value, bool is_key);

  // `likely` are versions that win ties: those of the request's subject and of the enclosing node.
  // So do records of the kind that the node's `name` suggests.
  Match Find(Pool& pool, const History& history, int moment, Value node,
             std::span<const Record* const> likely, std::string_view name) const;

  void Freeze() { holders_.Freeze(); }

 private:
  struct Holder {
    RecordId record;
    bool is_key;
  };

  void Vote(const History& history, int moment, Value node, int depth,
            absl::flat_hash_map<RecordId, double>& votes) const;

  LayeredMap<Value, absl::InlinedVector<Holder, 2>> holders_;
  std::shared_ptr<const KeyMembers> key_members_;
};

}  // namespace tracelore::state
