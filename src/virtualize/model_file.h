#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <map>
#include "base/status.h"
#include "base/tree.h"
#include "traffic/redaction/known_secrets.h"
#include "virtualize/latency.h"

namespace tracelore {

// A model as it is stored; docs/formats.md describes the text.
struct ModelFile {
  std::string engine;
  KnownSecrets secrets;
  std::vector<std::string> origins;                     // Where the service was recorded.
  std::map<std::string, Latency, std::less<>> latency;  // By operation.
  bool allows_other_origins = false;  // The service answers the pages of other sites (CORS).
  Tree program;
  std::vector<std::string> bulk;  // Lines of JSON, which only the engine parses.
  Tree measured;                  // What `learn` found out about it. No answer depends on this.
  std::vector<Tree> contracts;    // From OpenAPI documents. With them, there may be no program.
  Tree protocols;                 // As in protocols.h. With them too, there may be no program.
  std::vector<ModelFile> others;  // The services at other hosts.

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
// Writes that text as WriteWholeFile() does, without a copy of it in memory.
Status WriteModelFile(const std::string& path, const ModelFile& model);

bool IsModelFile(std::string_view start);
StatusOr<ModelFile> ParseModelFile(std::string_view text, const std::string& name);

}  // namespace tracelore
