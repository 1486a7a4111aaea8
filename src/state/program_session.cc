#include "state/program_session.h"

#include <algorithm>

#include "base/text.h"
#include "state/store/failure.h"
#include "state/store/response.h"
#include "traffic/message/message.h"
#include "virtualize/unknown_request.h"

namespace tracelore::state {

Store ProgramSession::Seeded(const Program& program, Pool& pool) {
  return {pool, program.schema, MakeDeriver(program.derived), /*keeps_all=*/false};
}

ProgramSession::ProgramSession(const Program& program, const Pool& pool, Store seeded,
                               std::uint64_t seed)
    : program_(program),
      values_(std::make_shared<SharedPool>(pool, nullptr)),
      store_(std::move(seeded)),
      generator_{std::mt19937_64(seed)} {}

template <typename Act>
void ProgramSession::WithParsed(const tracelore::Call& call, std::size_t operation, Tree tree,
                                const Act& act) {
  const std::lock_guard lock(values_->mutex);
  Pool& pool = values_->pool;
  const std::uint32_t size_before = pool.size();
  ParsedRequest request =
      ParseRequest(pool, program_.schema, operation, call.request, std::move(tree), call.now);
  BindReferences(pool, program_.schema, request);
  generator_.now = request.time;
  generator_.was_used = false;
  act(request);
  // Reads must not use up memory.
  if (!store_.changed()) pool.Truncate(size_before);
}

Answer ProgramSession::Generate(const tracelore::Call& call, std::size_t operation, Tree tree) {
  Answer answer;
  WithParsed(call, operation, std::move(tree),
             [&](const ParsedRequest& request) { answer = Run(call, request); });
  answer.is_repeatable = !store_.changed() && !generator_.was_used;
  return answer;
}

bool ProgramSession::Follow(const tracelore::Call& call, std::size_t operation, Tree tree,
                            const Response& response) {
  WithParsed(call, operation, std::move(tree), [&](const ParsedRequest& request) {
    Pool& pool = values_->pool;
    const Environment before = store_.Look(pool, request);
    const Value value =
        ReadResponse(pool, ResponseTree(response, program_.repeated), ParseGraphql(call.request));
    Interpreter interpreter({pool, &generator_}, program_.views);
    const Outcome* outcome = Choose(request, before, interpreter);
    for (const auto& [name, other] : program_.behaviours[operation].outcomes) {
      const bool fits =
          outcome != nullptr && !outcome->failed && outcome->status == response.status;
      if (!fits && other.status == response.status) outcome = &other;
    }
    if (outcome != nullptr && !IsFailure(response.status, value))
      store_.Observe(pool, request, value, store_.Apply(pool, request, outcome->effects, before));
  });
  return store_.changed();
}

bool ProgramSession::WouldFail(const tracelore::Call& call, std::size_t operation, Tree tree) {
  bool fails = false;
  WithParsed(call, operation, std::move(tree), [&](const ParsedRequest& request) {
    Interpreter interpreter({values_->pool, &generator_}, program_.views);
    const Outcome* outcome = Choose(request, store_.Look(values_->pool, request), interpreter);
    fails = outcome != nullptr && outcome->failed;
  });
  return fails;
}

ProgramSession ProgramSession::Clone() const {
  ProgramSession clone = *this;
  const std::lock_guard lock(values_->mutex);
  if (HasNoValuesOfItsOwn())
    clone.values_ = std::make_shared<SharedPool>(values_->parent, values_->settled);
  return clone;
}

void ProgramSession::Settle() {
  // A pool that a clone still adds to cannot be a parent.
  if (values_.use_count() == 1 && !HasNoValuesOfItsOwn())
    values_ = std::make_shared<SharedPool>(values_->pool, values_);
}

void ProgramSession::VisitRecords(const HeaderNames& headers, const RecordVisitor& visit) const {
  const std::lock_guard lock(values_->mutex);
  VisitLiveRecords(store_.history(), program_.schema, headers, visit);
}

const Outcome* ProgramSession::Choose(const ParsedRequest& request, const Environment& before,
                                      Interpreter& interpreter) const {
  const Behaviour& behaviour = program_.behaviours[request.operation];
  if (behaviour.outcome == nullptr) return nullptr;
  const Value name = interpreter.Run(*behaviour.outcome, before);
  for (const Outcomes* outcomes : {&behaviour.outcomes, &program_.failures}) {
    const auto found = name != nullptr ? outcomes->find(name->text) : outcomes->end();
    if (found != outcomes->end()) return &found->second;
  }
  return nullptr;
}

// A body of another format than all recorded ones would be stored as nonsense.
bool ProgramSession::IsUnreadable(const ParsedRequest& request) const {
  const std::vector<Value>& required = program_.schema.operations[request.operation].required;
  return std::ranges::any_of(required, [&](Value name) {
    return !Contains(name->text, ".") && request.facts.Get(name) == nullptr;
  });
}

// Unless the choice of outcome looks at the body's format, it was learned from other faults.
bool ProgramSession::IsGuessedFailure(const ParsedRequest& request, const Outcome& outcome) const {
  if (!outcome.failed || !IsUnreadable(request)) return false;
  const std::vector<Value>& required = program_.schema.operations[request.operation].required;
  return !AnyExpr(*program_.behaviours[request.operation].outcome, [&](const Expr& part) {
    if (!part.is_variable() || !part.variable.role.is(Role::kRequest)) return false;
    const Value field = part.variable.field;
    return field->text == "lacks" ||
           (!Contains(field->text, ".") && std::ranges::count(required, field) > 0);
  });
}

// Whether the request gives a record the key of another, which most services refuse.
bool ProgramSession::TakesKey(const ParsedRequest& request, const Outcome& outcome,
                              const Environment& before) const {
  const OperationSchema& operation = program_.schema.operations[request.operation];
  return std::ranges::any_of(operation.key_sources, [&](const KeySource& source) {
    const auto gives_key = [&](const Effect& effect) {
      const Slot* slot = operation.FindSlot(effect.target);
      return effect.verb == Effect::Verb::kCreate
                 ? effect.kind == source.domain
                 : slot != nullptr && slot->domain == source.domain &&
                       slot->place != source.place && !effect.deletes();
    };
    const Value key = source.in_response ? nullptr : request.facts.Get(source.place.name());
    if (key == nullptr || std::ranges::none_of(outcome.effects, gives_key)) return false;
    const Record* holder = store_.Holder({source.domain, key}, request);
    return holder != nullptr && (before.focus() == nullptr || before.focus()->id != holder->id);
  });
}

Facts ProgramSession::UnrecordedParameters(const ParsedRequest& request) const {
  const std::vector<Value>& recorded = program_.schema.operations[request.operation].parameters;
  Facts unrecorded;
  for (std::size_t i = 0; request.query != nullptr && i < request.query->keys.size(); ++i) {
    if (std::ranges::count(recorded, request.query->keys[i]) == 0)
      unrecorded.Set(request.query->keys[i], request.query->items[i]);
  }
  return unrecorded;
}

Answer ProgramSession::Run(const tracelore::Call& call, const ParsedRequest& request) {
  Pool& pool = values_->pool;
  const Router& router = program_.schema.router;
  const std::vector<std::string> own_name = {router.operations()[request.operation].name()};
  Interpreter interpreter({pool, &generator_}, program_.views);
  const Environment before = store_.Look(pool, request);
  const Outcome* outcome = Choose(request, before, interpreter);
  if (outcome == nullptr) {
    return AnswerUnknown(call.request,
                         "the recordings do not show this case, such as a record that is missing",
                         own_name);
  }
  if (!outcome->failed && !outcome->effects.empty() && IsUnreadable(request)) {
    return AnswerUnknown(call.request, "the body is not in the format that was recorded", own_name);
  }
  Answer answer;
  const bool is_outcome_guessed = interpreter.guessed();
  interpreter.SetUnrecorded(UnrecordedParameters(request));
  if (call.explain) interpreter.Explain(&answer.provenance);
  const bool takes_key = TakesKey(request, *outcome, before);
  const Environment after = store_.Apply(pool, request, outcome->effects, before);
  const Value response = interpreter.Run(*outcome->response, after);
  if (!outcome->failed && response != nullptr && response->is_object())
    store_.Observe(pool, request, response, after);
  bool complete = true;
  answer.response = WriteResponse(outcome->status, response, ParseGraphql(call.request), complete);
  const bool doubts_status = is_outcome_guessed || takes_key || IsGuessedFailure(request, *outcome);
  answer.basis =
      interpreter.guessed() || !complete || doubts_status ? Basis::kGuessed : Basis::kLearned;
  answer.doubts = interpreter.doubts();
  if (doubts_status) answer.doubts.insert(answer.doubts.begin(), "status");
  tests_ = interpreter.tests();
  return answer;
}

}  // namespace tracelore::state
