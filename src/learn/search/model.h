#pragma once

#include <memory>
#include <vector>

#include "learn/search/index.h"

// The noisy-OR model: a request succeeds unless the background or one of the causes that cover it
// makes it fail, each independently at its own rate.
namespace tracelore::search {

struct Cause {
  Cause(const Index& index, Pattern from);

  Pattern pattern;
  std::shared_ptr<const Rows> cover;
  Tally tally;
  double rate = 0;  // At which it makes sampled rows fail.
};

struct Model {
  std::vector<Cause> causes;
  double background = 0;
  double score = 0;  // Log-likelihood less penalties.

  std::size_t groups = 1;  // Of rows that the same causes cover.

  // Whether many weak causes overlap. Each further one then doubles the cost of a fit, and says
  // less.
  bool is_crowded() const;
  // Sets the rates and the score.
  void Fit(const Index& index);
  Model Without(std::size_t cause) const;
  // The rows that no cause of at least `least_rate` covers, other than `except`.
  Rows Outside(const Index& index, double least_rate = 0, std::size_t except = -1) const;
};

// The rows, grouped by which causes cover them. It scores any further cause cheaply.
class Grouping {
 public:
  Grouping(const Index& index, const std::vector<Cause>& causes);

  // The score of the model with one more cause, or with none if that is null. If `rates` is given,
  // it receives the background's and then each cause's.
  double Score(const Cause* added, std::vector<double>* rates = nullptr) const;

  std::size_t size() const { return groups_.size(); }

  struct Group {
    std::vector<std::uint32_t> members;  // Places among the rates.
    Tally tally;
  };

 private:
  std::vector<Tally> Spread(const Cause& cause) const;

  std::vector<Group> groups_;
  Rows covered_;
  // Of the covered rows; only kept from the second cause on.
  std::vector<std::uint32_t> group_of_fault_;
  std::vector<std::uint32_t> group_of_success_;
  std::vector<Tally> tallies_;  // Of all rows, then of each cause.
  double penalty_ = 0;
};

}  // namespace tracelore::search
