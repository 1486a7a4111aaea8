#pragma once

#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "traffic/message/json_schema.h"

namespace tracelore::openapi {

// A schema as one, with its references and allOf merged, and the first of its alternatives.
class SchemaView {
 public:
  SchemaView() = default;
  SchemaView(const SchemaSet& set, const Tree& schema);

  // The same for all references to one schema. Null if there is none.
  const Tree* identity() const { return identity_; }
  const Tree& operator[](std::string_view keyword) const;
  // Also where only its other keywords imply it. Empty if anything goes.
  std::string type() const;
  bool is_nullable() const;
  bool Requires(std::string_view name) const;

  std::vector<std::string> FieldNames() const;
  // Without an identity if there is no such field.
  SchemaView Field(std::string_view name) const;
  SchemaView Items() const;
  bool Allows(const Tree& value) const;

 private:
  void Add(const Tree& part);

  const SchemaSet* set_ = nullptr;
  const Tree* identity_ = nullptr;
  std::vector<const Tree*> parts_;
};

// What made-up values follow from.
struct Maker {
  Time now;
  std::mt19937_64& random;
};

// A value that fits: the default or the example if there is one, or else a plain one. A list is
// empty unless it must not be, and what is only ever sent is left out.
Tree Sample(const SchemaView& schema, Maker& maker);

std::string RandomUuid(std::mt19937_64& random);

}  // namespace tracelore::openapi
