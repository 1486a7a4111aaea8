#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/tree.h"

namespace tracelore::openapi {

// Finds a schema that all the values fit, and that claims only what many of them show.
class SchemaInference {
 public:
  void Add(const Tree& value);
  Tree Schema() const;

 private:
  void Absorb(const SchemaInference& other);
  bool HasFreeKeys() const;

  std::size_t count_ = 0;
  std::size_t objects_ = 0;
  std::size_t times_ = 0;  // Among the texts.
  std::size_t texts_ = 0;
  std::set<std::string> types_;
  std::map<std::string, SchemaInference> fields_;
  std::vector<SchemaInference> items_;  // One at most.
};

}  // namespace tracelore::openapi
