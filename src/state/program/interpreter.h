#pragma once

#include <vector>

#include "base/http.h"
#include "state/program/node.h"
#include "state/program/ordering.h"
#include "state/program/query_plan.h"

namespace tracelore::state {

// The value of a variable in an environment, other than out.*.
Value ReadVariable(Pool& pool, const Environment& environment, const Variable& variable);

// Records what was made at `path`, so that later members can read it as out.PATH.
void Emit(Pool& pool, Value path, Value value, Facts& out);
// Where a query leaves the number of records that it had before paging.
Value TotalPath(Pool& pool, Value path);

// Whether the filter or the order of a query reads what its items show.
bool NeedsPreview(const Node& query);

// Runs the programs of one response.
class Interpreter {
 public:
  Interpreter(Machine machine, const Views& views) : machine_(machine), views_(views) {}

  // Undefined if the node leaves its place empty.
  Value Run(const Node& node, const Environment& environment);

  // The fields that a list would show for a record, which its filter and order read as out.NAME.
  Facts Preview(const Node& item, const Environment& inside) const;
  // Whether something was made by a program that is often wrong.
  bool guessed() const { return guessed_; }
  // The fields that such programs made.
  const std::vector<std::string>& doubts() const { return doubts_; }
  // How many conditions and filters the response has hung on.
  int tests() const { return tests_; }

  // Lists follow these query parameters by convention, which makes the response a guess.
  void SetUnrecorded(Facts parameters) {
    guessed_ |= !parameters.empty();
    unrecorded_ = std::move(parameters);
  }
  // From now on, notes the expression behind each field.
  void Explain(std::vector<Field>* provenance) { provenance_ = provenance; }

 private:
  struct Frame {
    const Environment& environment;
    const Environment& root;
    Facts out;
  };

  void Doubt();
  Value Compute(const Expr& expr, const Frame& frame);
  Value Make(const Node& node, Frame& frame, Value path);
  Value MakeIn(const Node& node, const Environment& environment, const Frame& around,
               std::string_view step);
  Value MakeObject(const Node& node, Frame& frame, Value path);
  Value MakeArray(const Node& node, Frame& frame, Value path);
  std::optional<QueryPlan> Plan(const Node& query, const Frame& frame);
  bool ReadsTotals() const;
  Value MakeQuery(const Node& node, Frame& frame, Value path);
  Value MakeMap(const Node& node, const Frame& frame);
  Value MakeView(const Node& node, const Frame& frame);
  Value Reshape(const Node& node, Value made, const Frame& frame);

  Machine machine_;
  const Views& views_;
  const Node* root_ = nullptr;
  bool is_preview_ = false;  // Previews within previews would multiply the cost at each level.
  bool guessed_ = false;
  std::vector<std::string> doubts_;
  int tests_ = 0;
  Facts unrecorded_;
  std::vector<std::pair<const Node*, RecordId>> open_views_;
  std::vector<Field>* provenance_ = nullptr;
  std::vector<std::string> steps_;
};

// The member names that a projection such as ["id", "name"] or "id,name" asks for.
std::vector<std::string> ProjectedNames(Value projection);

}  // namespace tracelore::state
