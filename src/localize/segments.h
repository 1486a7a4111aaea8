#pragma once

#include <vector>

#include "learn/rule.h"
#include "localize/prepare/prepared_traces.h"

namespace tracelore {

// The rows that agree in every attribute with few values. Real users of one such segment fail
// together, so a large segment says much less than its size suggests.
class Segments {
 public:
  struct Segment {
    RowId row = 0;  // One of its rows.
    double traces = 0;
    double faults = 0;
    double usual_rate = 0;  // In the earlier rows; 0 if none were given.
  };
  struct Choice {
    std::vector<Condition> conditions;
    double gain = 0;
  };

  // The columns that `named` rules name come first. `earlier` may be empty.
  Segments(const PreparedTraces& traces, const RowSet& rows, const RowSet& earlier,
           const std::vector<Rule>& named);

  bool Spans(const Rule& rule) const;
  // Whether the segments under the same of these rules differ much more than chance allows.
  bool AreOverdispersed(const std::vector<Rule>& rules) const;
  // In nats, with each segment's counts damped. Beside earlier rows, for a rise against those.
  double Gain(const Rule& rule) const;
  // The best conjunction of up to three equalities.
  Choice Best() const;
  void Remove(const Rule& rule);

 private:
  struct Damped {
    double faults = 0;
    double exposure = 0;

    void Add(const Segment& segment);
  };

  double GainOf(Damped part, Damped all) const;
  Damped All() const;
  void Improve(const std::vector<std::size_t>& chosen, Damped all, Choice& best) const;

  const Table& table_;
  std::vector<const Column*> columns_;
  std::vector<Segment> segments_;
  bool has_history_ = false;
};

}  // namespace tracelore
