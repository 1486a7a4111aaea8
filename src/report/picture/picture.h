#pragma once

#include <string>
#include <vector>

#include "base/tree.h"
#include "localize/finding.h"
#include "localize/prepare/prepared_traces.h"

// What the findings page draws, as JSON of a size that does not grow with the traces.
// docs/pages.md describes it.
namespace tracelore {

// A rule, and the traces that it is about.
struct Subject {
  Subject(const Rule& rule, const PreparedTraces& traces);

  Rule rule;
  RowSet at_risk;  // Those that reached its origin in its lifetime, without other origins' faults.
  RowSet faults;   // Those of them that match it and failed.
  bool is_tried = false;  // A user made it up, so it may well be healthy.
};

// A report's rules that get a picture: the list that holds them there, and the rules in its order.
using PicturedLists = std::vector<std::pair<std::string, std::vector<Rule>>>;

// Gives each of these findings a `picture`, and the report a `timeline`, `calls` and `attributes`.
void AddPictures(const PicturedLists& lists, const PreparedTraces& traces, Tree& report);
// Gives those of the listed slowdowns that are among these findings a `pair`.
void AddSlowPairs(const std::vector<Finding>& slowdowns, const PreparedTraces& traces,
                  Tree& listed);
Tree RulePicture(const Subject& subject, const PreparedTraces& traces);

// The parts.
Tree StepsJson(const Subject& subject, const PreparedTraces& traces);
Tree GridJson(const Subject& subject, const PreparedTraces& traces);
// Null without a fault, or where rows are counts.
Tree PairJson(const Subject& subject, const PreparedTraces& traces);
// A fault counts for the first subject that has it.
Tree TimelineJson(const std::vector<Subject>& subjects, const PreparedTraces& traces);

// As Cover(), but it knows the condition that a trace reached a service, whose column is set aside.
RowSet Meeting(const Condition& condition, const Table& table);
// As the page shows a cell, cut short if it is long.
std::string ShownValue(const Column& column, Code code);

}  // namespace tracelore
