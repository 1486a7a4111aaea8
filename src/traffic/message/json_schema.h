#pragma once

#include <absl/container/flat_hash_map.h>
#include <re2/re2.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/tree.h"

namespace tracelore {

struct Violation {
  std::string place;    // As in body.items.*.name.
  std::string keyword;  // Of the schema, such as required or type.
  std::string cause;    // Completes a sentence about the place: "is required".
};

// What a JSON pointer leads to, or an absent tree.
const Tree& AtPointer(const Tree& root, std::string_view pointer);

// Checks values against the schemas in one document: those of drafts 4 to 2020-12, and OpenAPI's
// dialects of them. References lead within the document. What it does not know, it lets pass.
class SchemaSet {
 public:
  // What a value may lack, or hold as text.
  enum class Use : std::uint8_t { kPlain, kRequest, kResponse, kParameter };

  explicit SchemaSet(Tree root);
  SchemaSet(const SchemaSet&) = delete;
  SchemaSet& operator=(const SchemaSet&) = delete;

  const Tree& root() const { return root_; }
  // Follows references. An absent tree if they lead nowhere, or round in a circle.
  const Tree& Resolved(const Tree& schema) const;
  // The first reference or pattern that cannot be used; empty if there is none.
  const std::string& unusable() const { return unusable_; }

  // The first few. `schema` must lie within the document.
  std::vector<Violation> Check(const Tree& value, const Tree& schema, const std::string& place,
                               Use use = Use::kPlain) const;

 private:
  class Checker;

  void Index(const Tree& node);
  void AddPattern(const std::string& pattern);

  Tree root_;
  absl::flat_hash_map<std::string, const Tree*> targets_;
  absl::flat_hash_map<std::string, std::unique_ptr<RE2>> patterns_;
  std::string unusable_;
};

}  // namespace tracelore
