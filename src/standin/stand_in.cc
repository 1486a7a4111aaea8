#include "standin/stand_in.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include "base/compression.h"
#include "base/grpc_frames.h"
#include "base/json.h"
#include "base/mix.h"
#include "base/url.h"
#include "standin/admin/admin.h"
#include "standin/manners.h"
#include "standin/protocols/calls.h"
#include "standin/protocols/sockets.h"
#include "traffic/message/events.h"
#include "traffic/rpc/reflection.h"
#include "virtualize/translation.h"
#include "virtualize/unknown_request.h"

namespace tracelore {
namespace {

// Reading or making a longer one takes milliseconds.
constexpr std::size_t kLongBody = 256 << 10;

constexpr std::size_t kMaxListedDoubts = 1000;
constexpr std::size_t kMaxSessionNameBytes = 512;
// Clients refuse very long headers.
constexpr std::size_t kMaxNamedDoubts = 10;
constexpr std::size_t kMaxFieldBytes = 120;
// A client must have its answer before it can make sense of the webhook.
constexpr std::chrono::milliseconds kLeastWebhookDelay(20);

bool PassesOn(const StandInOptions& options, const Call& call) {
  return call.is_proxied ? options.passes_on_proxied : options.passes_on_direct;
}

// The real service would answer for another state than the client has.
Response NotPassedOn(const Request& request, const Answer& answer) {
  const Tree body = Tree::Object(
      {{"error", fmt::format("this request is unknown, and was not passed on: it names '{}', which "
                             "only the stand-in has",
                             Abbreviated(answer.own_record))},
       {"request", request.method + " " + request.target},
       {"remedy", "record the whole test against the real service, and learn again"}});
  return {501, {{"Content-Type", "application/json"}}, ToJson(body) + "\n"};
}

// A field's name may hold anything, and a header may not.
std::string ListOfFields(const std::vector<std::string>& fields) {
  std::vector<std::string> safe;
  for (const std::string& field : fields) {
    if (safe.size() < kMaxNamedDoubts)
      safe.push_back(ReplaceAll(PercentEncode(field.substr(0, kMaxFieldBytes)), "%2A", "*"));
  }
  return Join(safe, ", ");
}

// Gives whether the same request would get the same answer.
bool AnswerByStub(const Stub& stub, const Call& call, std::uint64_t seed, State& state,
                  Verdict& verdict) {
  std::mt19937_64 random(stub.response.is_fixed() ? 0 : Mix(seed) + ++state.renderings);
  verdict.response = stub.response.To({call.request, call.base}, call.now, random);
  verdict.basis = Basis::kStub;
  verdict.is_passed_on = stub.response.is_proxy();
  if (!stub.learned_origin) return stub.response.is_fixed();
  if (!stub.learned_origin->empty()) Relink(verdict.response, *stub.learned_origin, call.base);
  // The model must have the same state when it takes over.
  return state.model->Respond(call).is_repeatable;
}

std::optional<Response> Decode(Request& request, std::size_t max_bytes) {
  const Status decoded = DecodeContent(request.headers, request.body, max_bytes);
  if (decoded.ok()) return std::nullopt;
  const int status = absl::IsUnimplemented(decoded)       ? 415
                     : absl::IsResourceExhausted(decoded) ? 413
                                                          : 400;
  return Refusal(status, "the body cannot be decompressed: " + std::string(decoded.message()));
}

}  // namespace

StandIn::StandIn(std::shared_ptr<const Model> model, StandInOptions options)
    : options_(std::move(options)),
      repertoire_(*options_.protocols, *model, options_.webhook_secret),
      sessions_(std::move(model), options_),
      journal_(options_.max_journal_entries, options_.max_journal_bytes) {}

Delivery StandIn::Handle(Request& request, const Envelope& envelope) {
  const bool is_other = !creates_.Has(request);
  others_under_way_ += is_other ? 1 : 0;
  const absl::Cleanup done = [&] { others_under_way_ -= is_other ? 1 : 0; };
  const SessionChoice choice = TakeSession(request);
  if (choice.name.size() > kMaxSessionNameBytes)
    return Deliver(
        Refusal(400, fmt::format("a session's name has at most {} bytes", kMaxSessionNameBytes)));
  std::optional<Request> decoded;
  if (FindHeader(request.headers, "content-encoding")) {
    if (std::optional<Response> refusal = Decode(decoded.emplace(request), options_.max_body_bytes))
      return Deliver(*std::move(refusal));
  }
  const Request& plain = decoded ? *decoded : request;
  if (IsAdminRequest(plain, envelope)) return Administer(plain, envelope, choice);
  auto [delivery, verdict, pace, now] = ServeOnWire(plain, envelope, choice);
  if (delivery.response && delivery.response->status == 201) creates_.Add(request);
  if (!delivery.response && verdict->stub)
    delivery.upstream = verdict->stub->response.Divert(request);
  if (!delivery.response) request.target.insert(0, choice.prefix);
  return std::move(delivery);
}

bool StandIn::MayTakeLong(const Request& request) const {
  if (request.body.size() > kLongBody || has_long_answers_ || Contains(request.path(), kAdminPath))
    return true;
  // A create costs the same in any state, unless it has to wait for its session.
  return sessions_.IsAnyLarge() && (!creates_.Has(request) || others_under_way_ > 0);
}

bool StandIn::IsDuplex(const Request& request) const {
  return !IsSafeMethod(request.method) &&
         (rpc::IsReflection(request.path()) || !ScriptsFor(repertoire_.scripts, request).empty());
}

StandIn::Served StandIn::ServeOnWire(const Request& request, const Envelope& envelope,
                                     const SessionChoice& choice) {
  const rpc::Codec& codec = options_.protocols->codec;
  const rpc::Dialect dialect = DialectFor(codec, request);
  if (dialect.kind == rpc::Dialect::Kind::kNone) {
    Served served = Serve(request, envelope, choice);
    Voice(request, nullptr, served);
    return served;
  }
  if (rpc::IsReflection(request.path()) && dialect.is_framed() && !options_.passes_on_direct)
    return {OfferReflection(repertoire_.reflected, dialect, request, options_.max_body_bytes)};
  const rpc::Translator translator(codec, request, dialect);
  const StatusOr<Request> plain =
      translator.Plain(request, options_.max_body_bytes, IsDuplex(request));
  if (!plain.ok()) return {RefuseCall(dialect, plain.status())};
  Served served = Serve(*plain, envelope, choice);
  Voice(request, dialect.is_call() ? &translator : nullptr, served);
  return served;
}

void StandIn::Voice(const Request& request, const rpc::Translator* translator,
                    Served& served) const {
  auto& [delivery, verdict, pace, now] = served;
  if (!delivery.response) return;
  const Response& response = *delivery.response;
  const bool converses = verdict && !verdict->scripts.empty();
  const bool is_stream = verdict && verdict->is_stream && request.method != "HEAD";
  if (!delivery.sequel && (converses || is_stream || translator != nullptr))
    delivery.sequel = std::make_shared<Sequel>();
  if (converses && translator != nullptr) {
    HoldInCall({verdict->scripts, request, now}, *translator, request, pace,
               options_.max_body_bytes, delivery);
  } else if (converses) {
    HoldOnSocket({verdict->scripts, request, now}, request, pace, options_.max_body_bytes,
                 delivery);
  } else if (translator != nullptr) {
    AnswerCall(*translator, request, pace, verdict && verdict->stub, delivery);
  } else if (is_stream) {
    const std::vector<std::string_view> events = SplitEvents(response.headers, response.body);
    delivery.sequel->speech = pace.Say({events.begin(), events.end()});
  } else if (!options_.protocols->codec.forms.empty() && !rpc::WireType(response.headers).empty()) {
    EncodeBody(options_.protocols->codec, request, delivery);
  }
}

Delivery StandIn::Administer(const Request& request, const Envelope& envelope,
                             const SessionChoice& choice) {
  const auto send = [&](const Request& own, std::shared_ptr<const Verdict>& verdict) {
    Served served = Serve(own, envelope, choice);
    verdict = served.verdict;
    return served.delivery;
  };
  return Deliver(tracelore::Administer({options_, sessions_, journal_, request, choice.name,
                                        BaseUrl(request, envelope, choice), send}));
}

StandIn::Served StandIn::Serve(const Request& request, const Envelope& envelope,
                               const SessionChoice& choice) {
  const Time real_time = options_.clock();
  const auto [session, shared] = sessions_.Open(choice.name, real_time);
  if (!session) return {Deliver(TooManySessions(options_))};
  thread_local std::string packed;
  Pack(request, envelope, choice.prefix, packed);

  const std::lock_guard lock(session->turn);
  if (const auto wanted = FindHeader(request.headers, kRecordingHeader);
      wanted && *wanted != session->state.recording) {
    const std::string name(*wanted);
    if (const Status known = sessions_.CheckRecording(name); !known.ok())
      return {Deliver(Refusal(400, std::string(known.message())))};
    session->state = sessions_.Fresh(name);
    session->cache.Clear();
  }
  const Time now = session->TimeIn(*shared).At(real_time);
  const Conditions& conditions = session->ConditionsIn(shared);
  Delivery delivery = session->weather.Obstruct(conditions, now).value_or(Delivery());
  if (options_.faults && !delivery.response)
    delivery = session->weather.Inject(*options_.faults, request, conditions.error_status)
                   .value_or(Delivery());
  Pace pace{conditions.latency_scale, session->weather.Breaks(conditions)};
  std::vector<Callback> callbacks;
  std::shared_ptr<const Verdict> verdict =
      delivery.response ? nullptr : session->cache.Find(packed, now, shared);
  if (!verdict) {
    const std::string base = BaseUrl(request, envelope, choice);
    Call call{request, now, !journal_.is_off(), base, !envelope.proxied_origin.empty()};
    // The real service knows better than a like operation.
    call.may_borrow =
        !PassesOn(options_, call) && (!rpc::IsPlainCall(request.headers) ||
                                      options_.protocols->codec.forms.contains(request.path()));
    call.shows_evidence = options_.shows_evidence;
    if (delivery.response) {
      Verdict failure{
          .response = *delivery.response, .basis = Basis::kStub, .fault = delivery.fault};
      Address(failure.response, call, options_.allows_other_origins);
      verdict = std::make_shared<const Verdict>(std::move(failure));
    } else {
      bool is_repeatable = false;
      verdict = Decide(*session, *shared, call, is_repeatable);
      callbacks = FollowUp(*session, call, *verdict, pace);
      is_repeatable &= callbacks.empty();
      is_repeatable ? session->cache.Add(packed, verdict) : session->cache.Clear();
    }
  }
  delivery.response = {verdict, &verdict->response};
  if (const auto& streams = repertoire_.streams;
      pace.scale > 0 && verdict->response.status < 300 &&
      (verdict->is_stream || rpc::IsPlainCall(request.headers))) {
    if (const auto found = streams.find(Heading(request, verdict->operation));
        found != streams.end())
      pace.streams = &found->second;
  }
  if (!callbacks.empty())
    delivery.sequel = std::make_shared<Sequel>(Sequel{.callbacks = std::move(callbacks)});
  delivery.delay =
      session->weather.Slow(conditions, pace.streams == nullptr ? verdict->latency : nullptr);
  if (options_.faults) delivery.delay += session->weather.Hold(*options_.faults, request);
  if (verdict->stub) {
    delivery.delay += session->weather.Draw(verdict->stub->delay);
    delivery.fault = verdict->stub->fault;
  }
  if (verdict->is_passed_on) delivery = {};
  if (verdict->basis == Basis::kUnknown && !verdict->is_passed_on)
    session->unknown.Add(request, verdict->response);
  Note(request, *verdict);
  journal_.Add(choice.name, packed, now, verdict, delivery.delay);
  return {std::move(delivery), std::move(verdict), pace, now};
}

std::vector<Callback> StandIn::FollowUp(LiveSession& session, const Call& call,
                                        const Verdict& verdict, const Pace& pace) const {
  std::vector<Callback> callbacks;
  if (verdict.stub && !verdict.stub->webhooks.empty()) {
    std::mt19937_64 random(Mix(options_.seed) + ++session.state.renderings);
    for (const StubWebhook& webhook : verdict.stub->webhooks) {
      if (auto callback = webhook.After({call.request, call.base}, call.now, random); callback.ok())
        callbacks.push_back(*std::move(callback));
    }
  }
  if (verdict.stub || repertoire_.webhooks.empty()) return callbacks;
  callbacks = repertoire_.webhooks.After(Heading(call.request, verdict.operation), call,
                                         verdict.response, session.state.subscriptions);
  for (Callback& callback : callbacks)
    callback.delay = std::max<Duration>(pace.Scaled(callback.delay), kLeastWebhookDelay);
  return callbacks;
}

std::shared_ptr<const Verdict> StandIn::Decide(LiveSession& session, const Scope& shared,
                                               const Call& call, bool& is_repeatable) {
  State& state = session.state;
  Verdict verdict{.stub = FindStub(session.own.stubs, {call.request, call.base}, state.scenarios)};
  if (!verdict.stub)
    verdict.stub = FindStub(shared.stubs, {call.request, call.base}, state.scenarios);
  const std::shared_ptr<const Stub> stub = verdict.stub;
  if (stub && stub->new_state) state.scenarios[stub->scenario] = *stub->new_state;
  if (stub && !(stub->learned_origin && state.has_left_stubs)) {
    is_repeatable = AnswerByStub(*stub, call, options_.seed, state, verdict);
  } else if (auto scripts = ScriptsFor(repertoire_.scripts, call.request);
             !scripts.empty() &&
             (scripts[0]->exchange->is_socket() || rpc::IsPlainCall(call.request.headers))) {
    std::ranges::rotate(scripts, scripts.begin() + static_cast<std::ptrdiff_t>(
                                                       state.conversations++ % scripts.size()));
    const Response& head = scripts[0]->exchange->response;
    verdict = {
        .response = {head.status, head.headers}, .basis = Basis::kRecorded, .scripts = scripts};
    TakeTrailers(verdict.response.headers);
  } else {
    std::unique_ptr<ModelSession> before = options_.is_strict ? state.model->Clone() : nullptr;
    Answer answer = Consult(*state.model, call, options_.allows_other_origins);
    const std::string doubts = answer.basis == Basis::kGuessed ? ListOfFields(answer.doubts) : "";
    if (before && answer.basis == Basis::kGuessed) {
      state.model = std::move(before);
      answer = AnswerUnknown(call.request, "the answer would be a guess, which --strict refuses",
                             {std::string(answer.operation)});
    }
    const bool passes_on = answer.basis == Basis::kUnknown && PassesOn(options_, call);
    if (passes_on && !answer.own_record.empty())
      answer.response = NotPassedOn(call.request, answer);
    if (!doubts.empty()) SetHeader(answer.response.headers, kDoubtsHeader, doubts);
    verdict = {std::move(answer.response), answer.basis};
    verdict.latency = answer.latency;
    verdict.operation = answer.operation;
    verdict.explanation = explanations_.Keep(answer.provenance);
    verdict.is_passed_on = passes_on && answer.own_record.empty();
    is_repeatable = answer.is_repeatable;
    const bool wrote = !IsSafeMethod(call.request.method) && verdict.response.status < 400;
    state.has_left_stubs |= wrote;
    // A remote call that only reads is a POST too.
    if (wrote && !is_repeatable) sessions_.CountWrites(state, 1);
    if (verdict.response.body.size() > kLongBody) has_long_answers_ = true;
  }
  is_repeatable &= !stub || !stub->new_state;
  Address(verdict.response, call, options_.allows_other_origins);
  const Headers& headers = verdict.response.headers;
  verdict.is_stream = IsEventStream(headers) && !FindHeader(headers, "content-encoding");
  EraseHeader(verdict.response.headers, kRepairHeader);
  SetHeader(verdict.response.headers, kBasisHeader, std::string(ToString(verdict.basis)));
  return std::make_shared<const Verdict>(std::move(verdict));
}

void StandIn::Note(const Request& request, const Verdict& verdict) {
  requests_.fetch_add(1, std::memory_order_relaxed);
  if (verdict.basis < Basis::kGuessed) return;
  const std::string line =
      fmt::format("{} {}", verdict.is_passed_on ? "passed on" : ToString(verdict.basis),
                  Abbreviated(Heading(request, verdict.operation), 200));
  const std::lock_guard lock(doubts_mutex_);
  ++(doubts_.listed.size() < kMaxListedDoubts || doubts_.listed.contains(line)
         ? doubts_.listed[line]
         : doubts_.unlisted);
}

Doubts StandIn::doubts() const {
  const std::lock_guard lock(doubts_mutex_);
  return {requests_, doubts_.listed, doubts_.unlisted};
}

}  // namespace tracelore
