#pragma once

#include <cstdint>

#include "learn/row_set.h"

// The vocabulary of the rule search. docs/rule-search.md gives the method.
//   cover:    the rows that a rule selects.
//   universe: the rows among which a rule is judged.
//   gain:     how much likelier the labels are with the rule than without, in nats.
namespace tracelore::search {

struct Tally {
  double faults = 0;
  double successes = 0;

  double rows() const { return faults + successes; }
  friend Tally operator+(Tally a, Tally b) {
    return {a.faults + b.faults, a.successes + b.successes};
  }
  friend Tally operator-(Tally a, Tally b) {
    return {a.faults - b.faults, a.successes - b.successes};
  }
};

// Judges parts of one universe.
class Frame {
 public:
  explicit Frame(Tally universe);

  const Tally& universe() const { return universe_; }
  // Zero unless the part fails more often than the rest.
  double Gain(Tally part) const;
  // -ln p, by Fisher's one-sided test.
  double Surprise(Tally part) const;

 private:
  Tally universe_;
  double log_likelihood_;
};

// Faults and successes are numbered apart, each in order of time.
struct Rows {
  RowSet faults;
  RowSet successes;

  Tally Count() const { return Shared(*this); }
  Tally Shared(const Rows& other) const {
    return {static_cast<double>(faults.CountShared(other.faults)),
            static_cast<double>(successes.CountShared(other.successes))};
  }
  void Unite(const Rows& other) {
    faults |= other.faults;
    successes |= other.successes;
  }
  void Subtract(const Rows& other) {
    faults -= other.faults;
    successes -= other.successes;
  }
};

}  // namespace tracelore::search
