// The route that takes the right answer to a request of the journal.
#include <fmt/core.h>

#include <mutex>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "standin/admin/admin.h"
#include "standin/stubs/matcher.h"
#include "traffic/formats/entry.h"
#include "traffic/message/body.h"
#include "traffic/message/message.h"
#include "traffic/redaction/redaction.h"

namespace tracelore {
namespace {

// The journal shows no secrets, so a body that was edited from it has none either.
void RestoreHidden(Tree& given, const Tree& shown, const Tree& real) {
  if (given.is_scalar() && given == shown && real.is_scalar()) given = real;
  if (given.kind() != shown.kind() || shown.size() != real.size()) return;
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given.is_object()) {
      RestoreHidden(given.items()[i], shown[given.keys()[i]], real[given.keys()[i]]);
    } else if (i < shown.size()) {
      RestoreHidden(given.items()[i], shown.items()[i], real.items()[i]);
    }
  }
}

// `path` is as in "lines.0.price". Only its last step may be new.
Status SetField(Tree& body, const std::string& path, const Tree& value) {
  Tree* part = &body;
  const std::vector<std::string> steps = Split(path, ".");
  for (const std::string& step : steps) {
    const auto index = static_cast<std::size_t>(ParseInteger(step).value_or(-1));
    if (part->is_object() && &step == &steps.back() && (*part)[step].absent())
      part->Add(step, Tree::Null());
    part = part->is_array() && index < part->size() ? &part->items()[index] : part->Find(step);
    if (part == nullptr)
      return BadStub("/set", fmt::format("the answer has no '{}' on the way to '{}'", step, path));
  }
  *part = value;
  return OkStatus();
}

Status CorrectBody(const Journal::Event& event, const Tree& json, Response& right) {
  const Body real = ParseBody(right.headers, right.body);
  const Body shown = ParseBody(right.headers, WithoutSecrets(right, event.request).body);
  if (const Tree& given = json["body"]; !given.absent()) {
    const std::string text = given.is_string() ? given.text() : ToJson(given);
    if (real.format == "json" && json["headers"].absent() && !text.empty() && !ParseJson(text))
      return BadStub("/body", std::string(ExplainBadJson(text, "the body").message()));
    right.body = text;
  }
  Body body = ParseBody(right.headers, right.body);
  const Tree as_given = body.tree;
  if (body.tree.is_container()) RestoreHidden(body.tree, shown.tree, real.tree);
  const Tree& fields = json["set"];
  for (std::size_t i = 0; i < fields.keys().size(); ++i)
    RETURN_IF_ERROR(SetField(body.tree, fields.keys()[i], fields.items()[i]));
  if (body.tree != as_given) right.body = FormatBody(body.format, body.tree);
  return OkStatus();
}

StatusOr<Response> Corrected(const Journal::Event& event, const Tree& json) {
  RETURN_IF_ERROR(RefuseOthers(json, "", {"status", "headers", "body", "set"}));
  const Response& wrong = event.verdict->response;
  const bool was_unknown = event.verdict->basis == Basis::kUnknown;
  Response right = event.correction ? *event.correction
                   : was_unknown    ? Response{200, {{"Content-Type", "application/json"}}}
                                    : wrong;
  const std::int64_t status = ParseInteger(json["status"].text()).value_or(0);
  if (!json["status"].absent() && (status < 200 || status > 599))
    return BadStub("/status", "this must be a number from 200 to 599");
  if (status != 0) right.status = static_cast<int>(status);
  for (const auto& [name, value] : HeadersOf(json["headers"])) {
    if (name.empty() || (name + value).find_first_of("\r\n") != std::string::npos)
      return BadStub("/headers", "each header needs a name, and must fit on one line");
    SetHeader(right.headers, name, value);
  }
  RETURN_IF_ERROR(CorrectBody(event, json, right));
  if (right == wrong || json.size() == 0)
    return BadStub("/body",
                   "this is the answer that was given; change its status, headers or body");
  return right;
}

// A new name may be a slip of the hand.
Tree NewFields(const Response& wrong, const Tree& json) {
  std::set<std::string> known;
  const Tree body = ParseBody(wrong.headers, wrong.body).tree;
  ForEachLeaf(body, "",
              [&](const std::string& path, const Tree& /*leaf*/) { known.insert(path + "."); });
  Tree fields = Tree::Array();
  for (const std::string& path : json["set"].keys()) {
    const auto below = known.lower_bound(path + ".");
    if (below == known.end() || !below->starts_with(path + ".")) fields.Push(path);
  }
  return fields;
}

Exchange AsExample(const Journal::Event& event, const Response* right, Time time) {
  Exchange exchange{event.base, event.request, right ? *right : event.verdict->response, time};
  for (Headers* headers : {&exchange.request.headers, &exchange.response.headers}) {
    std::erase_if(*headers, [](const Field& header) {
      const std::string name = Lower(header.name);
      return name.starts_with("x-tracelore-") || IsTransferHeader(name);
    });
  }
  SetHeader(exchange.response.headers, kRepairHeader,
            std::string(right ? kRepaired : ToString(event.verdict->basis)));
  return exchange;
}

// An answer is right only after the writes that led to it.
Session WithItsPast(const AdminCall& call, const Journal::Event& event, const Response& right) {
  Session repair{event.session.empty() ? "repair" : event.session};
  // The newest recording wins, whatever the stand-in's own clock says.
  const Time now = SystemTime();
  for (const Journal::Event& earlier : call.journal.Events(event.session)) {
    const bool is_models =
        earlier.verdict->basis != Basis::kStub && earlier.verdict->basis != Basis::kUnknown;
    if (earlier.number < event.number &&
        (earlier.correction || (is_models && !IsSafeMethod(earlier.request.method))))
      repair.exchanges.push_back(AsExample(earlier, earlier.correction.get(), now));
  }
  repair.exchanges.push_back(AsExample(event, &right, now));
  return repair;
}

StatusOr<Response> Repair(const AdminCall& call) {
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  const auto event = call.journal.Find(ParseInteger(call.argument).value_or(0));
  if (!event) return absl::NotFoundError("the journal has no request with this number");
  if (!call.options.keep_repair)
    return absl::FailedPreconditionError(
        "a repair is kept with the recordings, so serve those in place of the model");
  const Verdict& verdict = *event->verdict;
  if (verdict.basis == Basis::kStub || verdict.is_passed_on || !verdict.scripts.empty())
    return absl::FailedPreconditionError(
        "this answer came from a stub, a fault, a conversation or the real service; change that");
  if (call.journal.Dropped(event->session) > 0)
    return absl::FailedPreconditionError(
        "the journal has lost earlier requests of this session; run the one test again");
  ASSIGN_OR_RETURN(const Response right, Corrected(*event, call.body));
  Session repair = WithItsPast(call, *event, right);
  const std::size_t earlier = repair.exchanges.size() - 1;
  StatusOr<Relearned> relearned = call.options.keep_repair(std::move(repair));
  if (!relearned.ok()) return absl::FailedPreconditionError(relearned.status().message());
  call.sessions.Adopt(std::move(relearned->model));
  call.journal.Correct(event->number, right);
  return JsonResponse(Tree::Object({{"file", relearned->file},
                                    {"earlier_requests", Tree::Int(earlier)},
                                    {"new_fields", NewFields(verdict.response, call.body)}}));
}

}  // namespace

std::vector<AdminRoute> RepairRoutes() { return {{"POST", "/journal/*/repair", Repair}}; }

}  // namespace tracelore
