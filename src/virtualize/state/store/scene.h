#pragma once

#include <absl/container/inlined_vector.h>

#include <memory>

#include "virtualize/state/store/record.h"

namespace tracelore::state {

class Store;

// What a program reads: ROLE.FIELD, or ROLE.SECTION.FIELD of a record.
struct Variable {
  Value role = nullptr;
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
//   request  the request            state   counts and registers of the whole service
//   it       the record in focus    was     that record before this request
//   it/NAME  one that it refers to  @NAME   another that the request names
//   effect   how many records this request changed
//   outer    the focus outside the current list        each  the current element of an array
class Scene {
 public:
  struct Role {
    Value name;
    const Record* record;
  };

  Scene() = default;
  Scene(const Store& store, int moment) : store_(&store), moment_(moment) {}

  const Store& store() const { return *store_; }
  int moment() const { return moment_; }
  const absl::InlinedVector<Role, 8>& roles() const { return roles_; }

  // A copy at another moment.
  Scene At(int moment) const {
    Scene later = *this;
    later.moment_ = moment;
    return later;
  }

  // Null if nothing has the role.
  const Record* Find(Value role) const;
  const Record* focus() const { return focus_; }
  // In order of creation, with the deleted ones. The one in focus keeps the version that it has.
  std::vector<const Record*> RecordsOf(const std::vector<Value>& kinds) const;

  void Cast(Value role, const Record* record);
  void Cast(Value role, Facts facts);
  // Makes `record` "it", and casts what it refers to.
  void Focus(Pool& pool, const Record* record);
  // The same in a copy, where the present focus becomes "outer".
  Scene Inside(Pool& pool, const Record* record) const;
  // A copy in which a view shows `record`.
  Scene Viewing(Pool& pool, const Record* record) const;
  // A copy where `element` is "each", and a record that it names is "each/NAME".
  Scene AtElement(Pool& pool, Value element, std::size_t index) const;

 private:
  const Store* store_ = nullptr;
  int moment_ = 0;
  const Record* focus_ = nullptr;
  absl::InlinedVector<Role, 8> roles_;
  absl::InlinedVector<std::shared_ptr<const Record>, 2> owned_;
};

}  // namespace tracelore::state
