#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "state/program/interpreter.h"
#include "state/program/program.h"
#include "state/store/listing.h"
#include "virtualize/model.h"

namespace tracelore::state {

// One client's state, as programs need it. The program and its pool must outlive it.
class ProgramSession {
 public:
  // The store with the seeds, which all sessions start from.
  static Store Seeded(const Program& program, Pool& pool);

  ProgramSession(const Program& program, const Pool& pool, Store seeded, std::uint64_t seed);

  // In both, `tree` and `operation` are as the router leaves and gives them.
  // The basis is kUnknown, and nothing changes, where the program does not cover the case.
  Answer Generate(const tracelore::Call& call, std::size_t operation, Tree tree);
  // Keeps the store in step with an answer that no program made.
  // Returns whether that changed the store.
  bool Follow(const tracelore::Call& call, std::size_t operation, Tree tree,
              const Response& response);

  // How many conditions and filters the last generated answer hung on.
  int tests() const { return tests_; }
  bool WouldFail(const tracelore::Call& call, std::size_t operation, Tree tree);

  ProgramSession Clone() const;
  // See ModelSession.
  void Settle();
  void VisitRecords(const HeaderNames& headers, const RecordVisitor& visit) const;

 private:
  // A session and its clones share their values.
  struct SharedPool {
    SharedPool(const Pool& below, std::shared_ptr<const SharedPool> owner)
        : settled(std::move(owner)), parent(below), pool(&below) {}

    std::shared_ptr<const SharedPool> settled;  // Holds the parent, unless the service does.
    const Pool& parent;
    std::mutex mutex;
    Pool pool;
  };

  template <typename Act>
  void WithParsed(const tracelore::Call& call, std::size_t operation, Tree tree, const Act& act);
  bool HasNoValuesOfItsOwn() const { return values_->pool.size() == values_->parent.size(); }
  const Outcome* Choose(const ParsedRequest& request, const Environment& before,
                        Interpreter& interpreter) const;
  bool IsUnreadable(const ParsedRequest& request) const;
  bool IsGuessedFailure(const ParsedRequest& request, const Outcome& outcome) const;
  bool TakesKey(const ParsedRequest& request, const Outcome& outcome,
                const Environment& before) const;
  Facts UnrecordedParameters(const ParsedRequest& request) const;
  Answer Run(const tracelore::Call& call, const ParsedRequest& request);

  const Program& program_;
  std::shared_ptr<SharedPool> values_;
  Store store_;
  Generator generator_;
  int tests_ = 0;
};

}  // namespace tracelore::state
