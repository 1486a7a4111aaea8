#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/tree.h"
#include "localize/known_rules.h"
#include "traffic/request_site.h"

namespace tracelore {

// A rules file, a JSON report, or the URL of a watch.
struct RulesSource {
  std::string place;
  std::string token;
  std::string trusted;  // A PEM file of authorities.
  bool failures_only = false;

  bool is_watch() const { return place.starts_with("http://") || place.starts_with("https://"); }
  StatusOr<KnownRules> Read() const;
  // With a question, it is posted.
  StatusOr<Tree> AskWatch(const std::string& route, const Tree& question = {}) const;
};

// Splits ATTRIBUTE=REST, and resolves the attribute. `form` says how to write it.
StatusOr<Field> ReadAssignment(const std::string& written, const KnownRules& known,
                               std::string_view form);
// From ATTRIBUTE=SITE.
StatusOr<std::map<std::string, RequestSite>> ReadSites(const std::vector<std::string>& written,
                                                       const KnownRules& known);

// Whether rules may be saved there.
Status CheckRulesPath(const std::string& rules_path);

}  // namespace tracelore
