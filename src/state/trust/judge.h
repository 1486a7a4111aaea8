#pragma once

#include <optional>

#include "state/examples/nearest.h"
#include "state/trust/scores.h"
#include "virtualize/model.h"

namespace tracelore::state {

// What an answer rests on, beside the scores of its operation.
struct Grounds {
  const OperationScores& scores;
  bool reads = false;
  const examples::Likeness* example = nullptr;  // Null for an answer of a program.
  int tests = 0;                                // See Interpreter.
};

// Marks the answers of one session as learned or guessed, by a logistic regression whose weights
// are in weights.inc. docs/trust.md gives the method.
class Judge {
 public:
  explicit Judge(const Score& service) : service_(service) {}

  // On entry, the basis says whether the way that made the answer has doubts of its own.
  void Mark(const Grounds& grounds, bool shows_evidence, Answer& answer);
  // For a write that was not marked, as a recorded one or one by a like operation.
  void NoteWrite(double chance_of_error);
  // Whether enough answers were held out to say how often one is right.
  bool can_measure() const;
  // Whether any write so far was not that of a recorded test.
  bool has_left_recordings() const { return has_left_recordings_; }

 private:
  Score service_;
  double writes_ = 0;
  bool has_left_recordings_ = false;
  double state_doubt_ = 0;  // The chance that a recent write went wrong.
};

}  // namespace tracelore::state
