#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/tree.h"
#include "localize/diagnosis.h"
#include "localize/known_rules.h"

// docs/formats.md describes rules files.
namespace tracelore {

Tree ConditionsJson(const std::vector<Condition>& conditions);
// `file` names them in errors.
StatusOr<std::vector<Condition>> ReadConditions(const Tree& json, std::string_view file);
Tree KnownRuleJson(const KnownRule& known);
Tree AttributesJson(const std::vector<SeenAttribute>& attributes);

// The findings that have conditions, and the slowdowns.
KnownRules KnownFrom(const Diagnosis& diagnosis);
std::string RulesFile(const KnownRules& known);
// Also reads any JSON report that has `rules`.
StatusOr<KnownRules> ReadRules(const Tree& document, std::string_view file);

}  // namespace tracelore
