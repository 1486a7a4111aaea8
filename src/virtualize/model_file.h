#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "base/tree.h"

namespace tracelore {

// A model as it is stored; docs/formats.md describes the text.
struct ModelFile {
  std::string engine;
  std::set<std::string> secrets;  // Pseudonyms of the secrets that recorded clients sent.
  Tree program;
  std::vector<std::string> bulk;  // Lines of JSON, which only the engine parses.

  // For errors.
  std::string name = "the model";
  std::string overrides_name;
  std::size_t bulk_line = 1;

  // A value from an overrides file has the negative of its line.
  static bool IsOverride(const Tree& value) { return value.line() < 0; }
  static bool HasOverride(const Tree& tree) {
    return IsOverride(tree) || std::ranges::any_of(tree.items(), HasOverride);
  }
  Status Flaw(const Tree& at, std::string_view cause) const;
};

std::string FormatModelFile(const ModelFile& model);

bool IsModelFile(std::string_view start);
StatusOr<ModelFile> ParseModelFile(std::string_view text, const std::string& name);

}  // namespace tracelore
