#pragma once

#include <absl/container/flat_hash_set.h>

#include <deque>
#include <optional>
#include <set>

#include "state/examples/session.h"
#include "state/program_session.h"
#include "state/service.h"
#include "state/trust/judge.h"
#include "virtualize/model.h"

namespace tracelore::state {

// Answers each request by its nearest example or by its operation's program, and keeps the records
// of both in step with the answer. The service must outlive it.
class StateSession final : public ModelSession {
 public:
  // What each would answer.
  struct Rivals {
    examples::Closeness closeness;
    Response by_example;
    Answer by_program;
  };

  StateSession(const Service& service, std::uint64_t seed);

  Answer Respond(const tracelore::Call& call) override;
  std::unique_ptr<ModelSession> Clone() const override;
  void Select(std::string_view recording) override;
  void Settle() override;
  void VisitRecords(const RecordVisitor& visit) const override;

  // Asks both, and then goes on as if the answer had been `recorded`. Nothing if the operation is
  // unknown.
  std::optional<Rivals> Rehearse(const tracelore::Call& call, const Response& recorded);

 private:
  struct Question;

  StateSession(const StateSession& other);

  void Wake();
  Question Read(const tracelore::Call& call) const;
  bool IsForExample(const Question& question);
  std::optional<examples::Likeness> Fallback(const Question& question) const;
  bool FollowsRecordedTest(const examples::Likeness& match,
                           const examples::Situation& situation) const;
  Answer ByExample(Question& question, const examples::Likeness& match);
  // Shows both ways an example's answer. Returns whether it is a read that polls no more.
  bool TakeIn(Question& question, const examples::Likeness& match, const Response& response);
  void Mark(const tracelore::Call& call, std::size_t operation, const examples::Likeness* example,
            Answer& answer);
  Answer Generate(const tracelore::Call& call, std::size_t operation, Tree tree);
  bool Note(const Question& question, const Response& response);
  Answer ByProgram(Question& question);
  std::optional<Answer> ByProgramAlone(const tracelore::Call& call);
  Answer Unknown(const Question& question, std::string_view reason) const;
  Response RefuseCondition(const Question& question);
  Answer Decide(Question& question);
  bool IsUnfollowed(const examples::Situation& situation) const;
  void NoteUnfollowed(const examples::Situation& write);

  const Service& service_;
  std::uint64_t seed_;
  Judge judge_;
  // Where programs answer nearly all, the examples sleep until a request needs them. Then they
  // catch up on the backlog.
  std::optional<examples::ExampleSession> examples_;
  std::deque<std::shared_ptr<const Exchange>> backlog_;
  // The addresses of records and lists that a write of an unrecorded operation has touched. Only
  // the examples have followed it.
  std::set<std::string> unfollowed_;
  std::set<std::string> rewritten_;  // Of those, the records that it was sent to.
  // Hashes of the reads that have been answered alike since anything last changed.
  absl::flat_hash_set<examples::Hash> idle_reads_;
  bool has_written_ = false;
  bool holds_far_number_ = false;  // See NumberRanges.
  std::size_t writes_while_awake_ = 0;
  std::optional<ProgramSession> programs_;  // Unless the model has none.
};

}  // namespace tracelore::state
