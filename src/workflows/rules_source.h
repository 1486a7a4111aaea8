#pragma once

#include <map>
#include <string>
#include <vector>

#include "localize/known_rules.h"
#include "traffic/request_site.h"

namespace tracelore {

// A rules file, a JSON report, or the URL of a watch.
struct RulesSource {
  std::string place;
  std::string token;
  std::string trusted;  // A PEM file of authorities.
  bool failures_only = false;

  StatusOr<KnownRules> Read() const;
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
