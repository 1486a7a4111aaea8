#include "state/state_session.h"

#include <fmt/core.h>

#include <ranges>

#include "base/text.h"
#include "base/text_hash.h"
#include "base/url.h"
#include "state/examples/conditions.h"
#include "traffic/control.h"
#include "traffic/message/message.h"
#include "virtualize/http_rules.h"
#include "virtualize/unknown_request.h"

namespace tracelore::state {
namespace {

using examples::Closeness;
using examples::Likeness;

// Examples that wake late need only the latest exchanges, for a guess about a recent record.
constexpr std::size_t kMaxBacklog = 256;
// A session with so many writes, and with this many for each recorded exchange, is no run of the
// recorded tests. If programs can answer everything, examples would only slow it down.
constexpr std::size_t kLeastWritesOfLoad = 1000;
constexpr std::size_t kWritesOfLoadForExchange = 4;
// More than a client polls in turn.
constexpr std::size_t kMaxIdleReads = 1000;

// A body of another format than the example's would be stored as nonsense.
bool IsReadable(const Likeness& match, const examples::Situation& situation) {
  const examples::Asked& old = match.example->asked();
  const bool stores_bytes =
      situation.route().method == "PUT" && !match.example->answered->body.is_object();
  const bool is_like = situation.asked->body.is_object() &&
                       (situation.asked->format == "xml") == (old.format == "xml");
  return !old.body.is_object() || is_like || situation.asked->format.empty() || stores_bytes ||
         match.example->answered->failed;
}

std::string_view RepairNote(const Likeness& match) {
  return FindHeader(match.example->exchange->response.headers, kRepairHeader).value_or("");
}

// Without what differs on every call, such as the id of a trace.
examples::Hash HashOfRead(const examples::Asked& asked, const Likeness& match,
                          const Response& response) {
  examples::Hash hash =
      examples::HashOf(match.example->number, response.status, HashOfText(response.body));
  for (const examples::Datum& datum : asked.data) {
    if (!datum.is_per_call) hash = examples::HashOf(hash, datum.place, datum.text());
  }
  for (const auto& [name, value] : response.headers) {
    if (!examples::NamesPerCallValue(name) && !EqualsIgnoringCase(name, "date"))
      hash = examples::HashOf(hash, name, value);
  }
  return hash;
}

}  // namespace

struct StateSession::Question {
  const tracelore::Call& call;
  std::optional<std::size_t> operation;
  Tree tree;  // For the programs, if there are any.
  examples::Situation situation;
  std::optional<Likeness> match;
};

StateSession::StateSession(const Service& service, std::uint64_t seed)
    : service_(service), seed_(seed), judge_(service.total) {
  if (service.has_programs) programs_.emplace(service.program, service.pool, *service.seeded, seed);
  if (!programs_ || !service.examples_only_repeat) Wake();
}

StateSession::StateSession(const StateSession& other)
    : service_(other.service_),
      seed_(other.seed_),
      judge_(other.judge_),
      examples_(other.examples_),
      backlog_(other.backlog_),
      unfollowed_(other.unfollowed_),
      rewritten_(other.rewritten_),
      has_written_(other.has_written_),
      holds_far_number_(other.holds_far_number_),
      writes_while_awake_(other.writes_while_awake_) {
  if (other.programs_) programs_.emplace(other.programs_->Clone());
}

void StateSession::Wake() {
  if (examples_) return;
  examples_.emplace(service_.archive().library(), seed_);
  for (const std::shared_ptr<const Exchange>& exchange : std::exchange(backlog_, {})) {
    const tracelore::Call call{exchange->request, exchange->time};
    Note(Read(call), exchange->response);
  }
}

void StateSession::Select(std::string_view recording) {
  Wake();
  idle_reads_.clear();
  examples_->Select(recording);
}

std::unique_ptr<ModelSession> StateSession::Clone() const {
  return std::unique_ptr<ModelSession>(new StateSession(*this));
}

void StateSession::Settle() {
  if (programs_) programs_->Settle();
}

void StateSession::VisitRecords(const RecordVisitor& visit) const {
  programs_ ? programs_->VisitRecords(service_.headers, visit) : examples_->VisitRecords(visit);
}

StateSession::Question StateSession::Read(const tracelore::Call& call) const {
  const Request& request = call.request;
  Question question{call};
  Tree tree = RequestTree(request, service_.program.repeated);
  question.operation =
      service_.program.schema.router.Route(request.method, PathSegments(request.path()), tree);
  if (programs_) question.tree = tree;
  question.situation = examples_->Look(request, std::move(tree), question.operation, call.now);
  question.match = examples_->Nearest(question.situation);
  return question;
}

bool StateSession::IsForExample(const Question& question) {
  const std::optional<Likeness>& match = question.match;
  if (!match || service_.edited[*question.operation] || IsUnfit(*match, question.situation))
    return false;
  const Behaviour& behaviour = service_.program.behaviours[*question.operation];
  if (question.situation.asked->reads && rewritten_.contains(question.situation.target->address))
    return true;
  // Programs know nothing of writes that are tried again.
  if (question.situation.is_retry() && match->example->situation.is_retry()) return true;
  // The program gave the answer that had to be put right.
  if (match->closeness <= Closeness::kAlike && match->example->is_repair) return true;
  // A program may know what follows from a value that the example's answer does not show.
  bool is_for_program = match->closeness == Closeness::kAlike && !match->is_explained;
  // The same request means another thing once the record that the client works on, such as its
  // cart, has gone another way.
  is_for_program |=
      match->closeness != Closeness::kSame && judge_.has_left_recordings() &&
      std::ranges::any_of(service_.program.schema.operations[*question.operation].slots,
                          &Slot::is_current);
  if (behaviour.outcome == nullptr ||
      (match->closeness <= behaviour.examples_up_to && !is_for_program))
    return true;
  // No write affects such a read, but the client may have signed out.
  return behaviour.replays && match->is_literal && !match->example->answered->failed &&
         !programs_->WouldFail(question.call, *question.operation, question.tree);
}

// Where neither a program nor a fitting example of the operation has an answer.
std::optional<Likeness> StateSession::Fallback(const Question& question) const {
  if (!question.call.may_borrow) return std::nullopt;
  if (question.operation && question.match && !IsUnfit(*question.match, question.situation))
    return IsReadable(*question.match, question.situation) ? question.match : std::nullopt;
  return Borrow(examples_->library(), question.situation);
}

void StateSession::Mark(const tracelore::Call& call, std::size_t operation, const Likeness* example,
                        Answer& answer) {
  // The scores are those of the model without the edits.
  if (service_.scores.empty() || service_.edited[operation]) return;
  judge_.Mark({service_.scores[operation], service_.program.schema.operations[operation].only_reads,
               example, example != nullptr ? 0 : programs_->tests()},
              call.shows_evidence, answer);
}

// Such an answer needs no judgement. Once the session has made other writes, only a request about
// a record can be known to be unaffected by them.
bool StateSession::FollowsRecordedTest(const Likeness& match,
                                       const examples::Situation& situation) const {
  if (match.closeness == Closeness::kSame) return true;
  const std::size_t operation = *situation.route().operation;
  // No write affects such a read. But a list that was only seen empty has not shown what fills it.
  const bool is_empty = IsOneOf(Trim(match.example->exchange->response.body), {"[]", "{}"});
  if (match.is_literal && service_.program.behaviours[operation].replays && !is_empty) return true;
  if (!judge_.has_left_recordings()) {
    const bool is_erratic = !service_.scores.empty() && service_.scores[operation].is_erratic;
    return match.is_literal || (match.closeness <= Closeness::kRenamed && !is_erratic);
  }
  return match.closeness == Closeness::kRepeated &&
         (situation.subject().is_born || match.example->made != examples::kNone);
}

bool StateSession::TakeIn(Question& question, const Likeness& match, const Response& response) {
  const examples::Situation& situation = question.situation;
  const examples::Hash hash = HashOfRead(*situation.asked, match, response);
  // Parsing an answer and noting its values is most of the work, and has been done.
  if (idle_reads_.contains(hash)) return examples_->Observe(situation, {response.status}, match);
  const bool has_changed =
      programs_ && question.operation &&
      programs_->Follow(question.call, *question.operation, std::move(question.tree), response);
  const bool is_settled = examples_->Observe(situation, response, match);
  if (has_changed || !is_settled || idle_reads_.size() == kMaxIdleReads) {
    idle_reads_.clear();
  } else if (!match.example->answered->failed) {
    idle_reads_.insert(hash);
  }
  return is_settled;
}

Answer StateSession::ByExample(Question& question, const Likeness& match) {
  const tracelore::Call& call = question.call;
  Answer answer{examples_->Adapt(match, question.situation), Basis::kGuessed};
  const bool is_repeated = match.is_literal && match.closeness <= Closeness::kAlike;
  const Behaviour* behaviour =
      question.operation ? &service_.program.behaviours[*question.operation] : nullptr;
  if (is_repeated || (match.is_literal && behaviour->replays)) {
    answer.basis = Basis::kRecorded;
  } else if (match.closeness <= Closeness::kAlike && match.is_explained) {
    answer.basis = Basis::kLearned;
  }
  if (match.example->is_repair) answer.basis = std::max(answer.basis, Basis::kLearned);
  // Writing the stand-in's own answer down has made it no surer.
  for (const Basis own : {Basis::kLearned, Basis::kGuessed}) {
    if (RepairNote(match) == ToString(own)) answer.basis = std::max(answer.basis, own);
  }
  const bool is_trusted =
      answer.basis != Basis::kGuessed && FollowsRecordedTest(match, question.situation);
  const bool is_untouched = match.is_literal && answer.response.status == match.example->status() &&
                            answer.response.body == match.example->exchange->response.body;
  if (!is_untouched && !FitToBody(call.request, answer.response))
    return Unknown(question, "the recordings hold only another part of this body");
  if (call.explain) {
    const examples::Example& example = *match.example;
    answer.provenance.push_back(
        {"", answer.basis == Basis::kRecorded
                 ? "the recording"
                 : fmt::format("exchange {} of the recording {}, adapted",
                               example.exchange - example.session->exchanges.data() + 1,
                               example.session->name)});
  }
  answer.is_repeatable = TakeIn(question, match, answer.response) && match.example->fresh.empty();
  if (!is_trusted && match.closeness != Closeness::kBorrowed) {
    Mark(call, *question.operation, &match, answer);
  } else if (!question.situation.asked->reads && answer.response.status < 400) {
    judge_.NoteWrite(is_trusted ? 0 : 1);
  }
  if (RepairNote(match) == ToString(Basis::kGuessed)) answer.basis = Basis::kGuessed;
  return answer;
}

Answer StateSession::Generate(const tracelore::Call& call, std::size_t operation, Tree tree) {
  const bool is_unmeasured =
      !service_.scores.empty() && !judge_.can_measure() && !service_.edited[operation];
  const bool is_far = is_unmeasured && service_.archive().NumbersOf(operation).IsFarOutside(tree);
  Answer answer = programs_->Generate(call, operation, std::move(tree));
  if (answer.basis == Basis::kUnknown) return answer;
  if (is_unmeasured && (is_far || holds_far_number_) && answer.response.status < 400) {
    holds_far_number_ |= !service_.program.schema.operations[operation].only_reads;
    for (std::string& field : service_.archive().NumbersOf(operation).Constants()) {
      answer.basis = Basis::kGuessed;
      if (std::ranges::count(answer.doubts, field) == 0) answer.doubts.push_back(std::move(field));
    }
  }
  service_.archive().Respell(answer.response.headers);
  if (!FitToBody(call.request, answer.response)) answer.basis = Basis::kGuessed;
  Mark(call, operation, nullptr, answer);
  return answer;
}

// Shows the examples an answer that a program made.
bool StateSession::Note(const Question& question, const Response& response) {
  const bool is_settled = examples_->Observe(question.situation, response, question.match);
  idle_reads_.clear();
  // Later answers must show what the edit has made, and not the recording.
  if (service_.edited[*question.operation]) examples_->Depart();
  return is_settled;
}

Answer StateSession::ByProgram(Question& question) {
  Answer answer = Generate(question.call, *question.operation, question.tree);
  if (answer.basis != Basis::kUnknown) answer.is_repeatable &= Note(question, answer.response);
  return answer;
}

// Nothing if the examples may have a say.
std::optional<Answer> StateSession::ByProgramAlone(const tracelore::Call& call) {
  const Request& request = call.request;
  const Program& program = service_.program;
  Tree tree = RequestTree(request, program.repeated);
  const auto operation =
      program.schema.router.Route(request.method, PathSegments(request.path()), tree);
  const auto is_retry_key = [](const Field& header) {
    return examples::NamesRetryKey(header.name);
  };
  if (!operation || IsConditional(request) ||
      (!IsSafeMethod(request.method) && std::ranges::any_of(request.headers, is_retry_key)))
    return std::nullopt;
  const bool reads = program.schema.operations[*operation].only_reads;
  // A recorded test may start at any write.
  const bool may_repeat = !reads || !has_written_ || program.behaviours[*operation].replays;
  if (may_repeat && service_.archive().Holds(request, tree, *operation)) return std::nullopt;

  Answer answer = Generate(call, *operation, std::move(tree));
  if (answer.basis == Basis::kUnknown) return std::nullopt;
  answer.operation = program.schema.router.operations()[*operation].name();
  has_written_ |= !reads && answer.response.status < 400;
  if (reads && backlog_.size() == kMaxBacklog) return answer;
  if (backlog_.size() == kMaxBacklog) backlog_.pop_front();
  backlog_.push_back(std::make_shared<const Exchange>(
      Exchange{.request = request, .response = answer.response, .time = call.now}));
  return answer;
}

Answer StateSession::Unknown(const Question& question, std::string_view reason) const {
  const Router& router = service_.program.schema.router;
  return AnswerUnknown(question.call.request, reason,
                       question.operation
                           ? std::vector{router.operations()[*question.operation].name()}
                           : router.Names());
}

Response StateSession::RefuseCondition(const Question& question) {
  const std::optional<Likeness> refusal =
      RefusalOfCondition(question.situation, examples_->library().customs());
  return refusal ? examples_->Adapt(*refusal, question.situation, /*remembers=*/false)
                 : Response{412};
}

Answer StateSession::Decide(Question& question) {
  const std::optional<Likeness>& match = question.match;
  const bool is_for_example = IsForExample(question);
  if (match && FailsPrecondition(question.situation, examples_->library().customs())) {
    const bool is_foreseen =
        is_for_example
            ? match->closeness <= Closeness::kAlike || match->example->status() >= 400
            : programs_ && programs_->WouldFail(question.call, *question.operation, question.tree);
    if (!is_foreseen) return {RefuseCondition(question), Basis::kGuessed};
  }
  if (is_for_example) {
    if (match->closeness <= Closeness::kAlike || question.situation.asked->reads ||
        IsReadable(*match, question.situation))
      return ByExample(question, *match);
    return Unknown(question, "the body is not in the format that was recorded");
  }
  const bool has_program =
      question.operation && service_.program.behaviours[*question.operation].outcome != nullptr;
  Answer answer =
      has_program ? ByProgram(question)
      : question.operation
          ? Unknown(question,
                    "the recordings do not show this case, such as a record that is missing")
          : Unknown(question, "no such operation was recorded");
  if (answer.basis != Basis::kUnknown ||
      (question.operation && service_.edited[*question.operation]))
    return answer;
  const std::optional<Likeness> fallback = Fallback(question);
  return fallback ? ByExample(question, *fallback) : answer;
}

bool StateSession::IsUnfollowed(const examples::Situation& situation) const {
  return unfollowed_.contains(situation.subject().address) ||
         unfollowed_.contains(situation.target->address);
}

void StateSession::NoteUnfollowed(const examples::Situation& write) {
  unfollowed_.insert(write.target->address);
  if (write.route().ends_in_key()) rewritten_.insert(write.target->address);
  for (const examples::SharedRecord& record : std::views::reverse(write.chain)) {
    if (record->keys.empty()) continue;
    unfollowed_.insert({record->address, record->home});
    return;
  }
}

Answer StateSession::Respond(const tracelore::Call& call) {
  if (!examples_) {
    if (std::optional<Answer> answer = ByProgramAlone(call)) return *std::move(answer);
    Wake();
  }

  Question question = Read(call);
  const bool is_download = IsOneOf(call.request.method, {"GET", "HEAD"});
  if (is_download && IsConditional(call.request) &&
      (!IsForExample(question) || question.match->closeness > Closeness::kAlike)) {
    const Response refusal = RefuseCondition(question);
    const examples::Example* model = question.match ? question.match->example : nullptr;
    const Request plain = WithoutConditions(call.request);
    Answer answer = Respond(call.With(plain));
    ApplyConditions(call.request, call.now, answer.response);
    if (answer.response.status == 412) answer.response = refusal;
    if (answer.response.status == 304 && model != nullptr && model->status() == 304) {
      std::erase_if(answer.response.headers, [&](const Field& header) {
        return !FindHeader(model->exchange->response.headers, header.name);
      });
    }
    return answer;
  }
  const std::string own_record = OwnRecordIn(question.situation);
  Answer answer = Decide(question);
  if (answer.basis == Basis::kUnknown) answer.own_record = own_record;
  if (IsUnfollowed(question.situation)) answer.basis = std::max(answer.basis, Basis::kGuessed);
  if (!question.operation && !question.situation.asked->reads && answer.response.status < 400)
    NoteUnfollowed(question.situation);
  if (question.operation)
    answer.operation = service_.program.schema.router.operations()[*question.operation].name();
  if (!question.situation.asked->reads && service_.has_all_programs &&
      ++writes_while_awake_ >
          std::max(kLeastWritesOfLoad, kWritesOfLoadForExchange * service_.recorded_exchanges)) {
    examples_.reset();
    idle_reads_.clear();
    writes_while_awake_ = 0;
    has_written_ = true;
  }
  return answer;
}

std::optional<StateSession::Rivals> StateSession::Rehearse(const tracelore::Call& call,
                                                           const Response& recorded) {
  Wake();
  Question question = Read(call);
  std::optional<Rivals> rivals;
  if (question.match) {
    const std::optional<Likeness> match = IsUnfit(*question.match, question.situation)
                                              ? Borrow(examples_->library(), question.situation)
                                              : question.match;
    rivals = {
        std::min(question.match->closeness, Closeness::kNear),
        match ? examples_->Adapt(*match, question.situation, /*remembers=*/false) : Response{501},
        programs_->Clone().Generate(call, *question.operation, question.tree)};
    programs_->Follow(call, *question.operation, std::move(question.tree), recorded);
  }
  examples_->Observe(question.situation, recorded, question.match);
  return rivals;
}

}  // namespace tracelore::state
