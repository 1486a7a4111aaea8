#pragma once

#include <absl/container/inlined_vector.h>

#include <memory>

#include "state/store/record.h"
#include "state/store/role.h"

namespace tracelore::state {

class Store;

// What a program reads: ROLE.FIELD, or ROLE.SECTION.FIELD of a record.
struct Variable {
  Role role;
  Section section = Section::kOwn;
  Value field = nullptr;

  // Counts and sums are 0 until something adds to them.
  bool starts_at_zero() const;

  bool operator==(const Variable&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Variable& variable) {
    return Hash::combine(std::move(hash), variable.role, variable.section, variable.field);
  }
};

// The records that a program can see at one moment, by role.
class Environment {
 public:
  struct Binding {
    Role role;
    const Record* record;
  };

  Environment() = default;
  Environment(const Store& store, int moment) : store_(&store), moment_(moment) {}

  bool has_store() const { return store_ != nullptr; }
  const Store& store() const { return *store_; }
  int moment() const { return moment_; }
  const absl::InlinedVector<Binding, 8>& bindings() const { return bindings_; }

  // A copy at another moment.
  Environment At(int moment) const {
    Environment later = *this;
    later.moment_ = moment;
    return later;
  }

  // Null if nothing has the role.
  const Record* Find(Role role) const;
  const Record* focus() const { return focus_; }
  // In order of creation, with the deleted ones. The one in focus keeps the version that it has.
  std::vector<const Record*> RecordsOf(const std::vector<Value>& kinds) const;

  void Cast(Role role, const Record* record);
  void Cast(Role role, Facts facts);
  // Makes `record` "it", and casts what it refers to.
  void Focus(const Record* record);
  // The same in a copy, where the present focus becomes "outer".
  Environment Inside(const Record* record) const;
  // A copy in which a view shows `record`.
  Environment Viewing(const Record* record) const;
  // A copy where `element` is "each", and a record that it names is "each/NAME".
  Environment AtElement(Pool& pool, Value element, std::size_t index) const;

 private:
  const Store* store_ = nullptr;
  int moment_ = 0;
  const Record* focus_ = nullptr;
  absl::InlinedVector<Binding, 8> bindings_;
  absl::InlinedVector<std::shared_ptr<const Record>, 2> owned_;
};

}  // namespace tracelore::state
