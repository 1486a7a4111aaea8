#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "learn/rule.h"
#include "localize/prepare/prepared_traces.h"

namespace tracelore::slow {

// The attributes by what they may say about time. A deployment is what serves a request: a version,
// a flag or a replica. It should make no difference. An input is what was asked, and may well.
class Attributes {
 public:
  // A column with its values in at most 256 groups.
  struct Groups {
    const Column* column = nullptr;
    std::vector<std::uint8_t> by_code;
    std::size_t count = 0;

    std::uint8_t operator[](RowId row) const { return by_code[(*column)[row]]; }
  };

  explicit Attributes(const PreparedTraces& traces);

  const std::vector<Groups>& deployments() const { return deployments_; }
  // Without those that only a call shows, where the number of calls is in question.
  std::vector<const Groups*> InputsOf(const TimePlace& place);
  // What a rule may name.
  std::vector<const Column*> ColumnsOf(const TimePlace& place);
  bool IsDeployed(const Condition& condition) const;

 private:
  struct Input {
    Groups groups;  // None of a deployment.
    bool only_tells_time = false;
  };

  const Input& Judged(const Column& column);
  bool FollowsCall(const Column& column, const TimePlace& place) const;

  const PreparedTraces& traces_;
  std::vector<const Column*> columns_;
  std::vector<Groups> deployments_;
  std::map<std::string, Input> inputs_;  // Made when first needed.
};

}  // namespace tracelore::slow
