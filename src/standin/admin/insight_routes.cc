// The routes that show what the stand-in does and holds. Its page reads them.

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "base/secrets/hiding.h"
#include "base/secrets/members.h"
#include "base/secrets/names.h"
#include "base/secrets/values.h"
#include "base/text.h"
#include "standin/admin/admin.h"
#include "standin/stubs/matcher.h"
#include "traffic/message/body.h"
#include "traffic/redaction/redaction.h"

namespace tracelore {
namespace {

constexpr std::int64_t kUsualPage = 100;
constexpr std::int64_t kLargestPage = 1000;
constexpr std::size_t kShownBodyBytes = 256 << 10;
constexpr std::size_t kShownTargetBytes = 500;

std::size_t PageSize(const AdminCall& call) {
  return std::clamp<std::int64_t>(ParseInteger(call.Parameter("limit")).value_or(kUsualPage), 0,
                                  kLargestPage);
}

std::string BasisName(const Verdict& verdict) {
  return verdict.is_passed_on ? "upstream" : std::string(ToString(verdict.basis));
}

Tree HeadJson(const Journal::Event& event) {
  constexpr std::array kFaults = {"", "reset", "close", "silence", "garbage", "broken body"};
  const Verdict& verdict = *event.verdict;
  const Fault fault = verdict.stub ? verdict.stub->fault : verdict.fault;
  return Tree::Object(
      {{"number", Tree::Int(event.number)},
       {"session", event.session},
       {"time", FormatTimestamp(event.time)},
       {"method", event.request.method},
       {"url",
        Abbreviated(WithoutSecrets({.target = event.request.target}).target, kShownTargetBytes)},
       {"status", verdict.is_passed_on ? Tree::Null() : Tree::Int(verdict.response.status)},
       {"fault",
        fault == Fault::kNone ? Tree::Null() : kFaults.at(static_cast<std::size_t>(fault))},
       {"basis", BasisName(verdict)},
       {"injected", Tree::Bool(verdict.basis == Basis::kStub && !verdict.stub)},
       {"delay_ms", Tree::Number(Milliseconds(event.delay))},
       {"repaired", Tree::Bool(event.correction != nullptr)}});
}

Tree ShownMessage(const Headers& headers, const std::string& body) {
  Tree list = Tree::Array();
  for (const auto& [name, value] : headers) list.Push(Tree::Strings({name, value}));
  Tree json =
      Tree::Object({{"headers", list},
                    {"bytes", Tree::Int(body.size())},
                    {"body", IsUtf8(body) ? Abbreviated(body, kShownBodyBytes) : Tree::Null()}});
  if (body.empty() || body.size() > kShownBodyBytes) return json;
  if (Body parsed = ParseBody(headers, body); parsed.tree.is_container()) {
    json.Add("format", parsed.format);
    json.Add("fields", std::move(parsed.tree));
  }
  return json;
}

Tree DetailJson(const Journal::Event& event) {
  const Verdict& verdict = *event.verdict;
  const Request request = WithoutSecrets(event.request);
  Tree json = HeadJson(event);
  json.Add("operation", verdict.operation.empty() ? Tree::Null() : std::string(verdict.operation));
  json.Add("stub", verdict.stub ? verdict.stub->id : Tree::Null());
  json.Add("request", ShownMessage(request.headers, request.body));
  const Response response = WithoutSecrets(verdict.response, event.request);
  json.Add("response",
           verdict.is_passed_on ? Tree::Null() : ShownMessage(response.headers, response.body));
  json.Add("sources", Explanations::Json(verdict.explanation));
  return json;
}

StatusOr<Response> ListHeads(const AdminCall& call) {
  const std::vector<Journal::Event> events = call.journal.Events(call.OnlySession(), false);
  const std::string basis = call.Parameter("basis");
  const std::string text = Lower(call.Parameter("text"));
  const std::uint64_t before = ParseInteger(call.Parameter("before")).value_or(-1);
  const std::size_t limit = PageSize(call);
  std::map<std::string, std::size_t> by_basis;
  std::size_t matching = 0;
  Tree list = Tree::Array();
  for (const Journal::Event& event : std::views::reverse(events)) {
    const std::string own = BasisName(*event.verdict);
    ++by_basis[own];
    if (event.number >= before || (!basis.empty() && own != basis)) continue;
    if (!text.empty() && !Contains(Lower(event.request.method + " " + event.request.target), text))
      continue;
    if (matching++ < limit) list.Push(HeadJson(event));
  }
  Tree counts = Tree::Object();
  for (const auto& [name, count] : by_basis) counts.Add(name, Tree::Int(count));
  return JsonResponse(
      Tree::Object({{"requests", list},
                    {"matching", Tree::Int(matching)},
                    {"by_basis", counts},
                    {"dropped", Tree::Int(call.journal.Dropped(call.OnlySession()))},
                    {"off", Tree::Bool(call.journal.is_off())}}));
}

StatusOr<Response> ShowDetail(const AdminCall& call) {
  const auto event = call.journal.Find(ParseInteger(call.argument).value_or(0));
  if (!event) return absl::NotFoundError("the journal has no request with this number");
  Tree json = DetailJson(*event);
  json.Add("keeps_repairs", Tree::Bool(call.options.keep_repair != nullptr));
  return JsonResponse(json);
}

StatusOr<Response> SendFromConsole(const AdminCall& call) {
  ASSIGN_OR_RETURN(Request request, ReadRequest(call.body, ""));
  // The journal ends each part of a head with a NUL.
  std::string head = request.method + request.target;
  for (const auto& [name, value] : request.headers) head += name.empty() ? "\n" : name + value;
  if (std::ranges::any_of(head, [](unsigned char byte) { return byte < ' ' && byte != '\t'; }))
    return BadStub("/url", "the method, URL and headers cannot hold control characters");
  if (!FindHeader(request.headers, "host"))
    SetHeader(request.headers, "Host", CalledHost(call.request));
  std::shared_ptr<const Verdict> verdict;
  const Delivery delivery = call.send(request, verdict);
  if (!verdict) return *delivery.response;
  Tree json = DetailJson({0,
                          call.session_name,
                          call.options.clock(),
                          request,
                          {},
                          {},
                          verdict,
                          nullptr,
                          delivery.delay});
  json.Erase("number");
  return JsonResponse(json);
}

Tree ShownFields(Tree tree, const Surroundings& around = {}) {
  if (tree.is_string() && IsSecretValue(tree.text(), around.secrecy())) return "HIDDEN";
  if (tree.is_string()) return WithSecretsHidden(tree.text());
  for (std::size_t i = 0; i < tree.size(); ++i)
    tree.items()[i] = ShownFields(tree.items()[i], around.OfChild(tree, i));
  return tree;
}

// What the session's client last got in with, since a read may need that.
Headers LatestCredentials(const AdminCall& call) {
  const std::vector<Journal::Event> events = call.journal.Events(call.session_name, false);
  for (const Journal::Event& head : std::views::reverse(events) | std::views::take(kUsualPage)) {
    if (head.verdict->response.status >= 400) continue;
    Headers headers = call.journal.Find(head.number).value_or(Journal::Event()).request.headers;
    std::erase_if(headers, [](const Field& header) {
      return !IsOneOf(Lower(header.name), {"authorization", "cookie"}) && !NamesSecret(header.name);
    });
    if (!headers.empty()) return headers;
  }
  return {};
}

// Takes a record out of an envelope such as {"data": {"id": 7}}.
const Tree& PartWithKey(const Tree& body, const std::string& key) {
  const auto has_key = [&](const Tree& part) {
    return part.is_object() && std::ranges::count(part.items(), key, &Tree::text) > 0;
  };
  const auto inner = std::ranges::find_if(body.items(), has_key);
  const bool is_envelope = !has_key(body) && inner != body.items().end() && inner->size() > 1;
  return is_envelope ? *inner : body;
}

// Absent unless a GET gives the record's fields.
Tree FieldsByRead(const StoredRecord& record, ModelSession& copy, const Call& like) {
  if (record.address.empty()) return {};
  const Request request{"GET", record.address, like.request.headers};
  const Response response = WithoutSecrets(copy.Respond(like.With(request)).response, request);
  if (response.status != 200 || response.body.size() > kShownBodyBytes) return {};
  const Tree body = ParseBody(response.headers, response.body).tree;
  return body.is_object() ? PartWithKey(body, record.key) : Tree();
}

Tree FieldsAsWritten(const StoredRecord& record) {
  const Tree& written = record.latest.absent() ? record.sent : record.latest;
  Tree fields = written.is_object() ? written : Tree::Object();
  if (!written.is_object() && written != Tree::Null()) fields.Add("body", written);
  for (const std::string& name : record.answered.keys()) {
    if (fields[name].absent()) fields.Add(name, record.answered[name]);
  }
  return fields;
}

Tree RecordJson(const StoredRecord& record, const Tree& read) {
  Tree links = Tree::Array();
  for (const auto& [kind, key] : record.links)
    links.Push(Tree::Object({{"kind", kind}, {"key", key}}));
  return Tree::Object({{"key", record.key},
                       {"url", read.absent() ? Tree::Null() : record.address},
                       {"fields", ShownFields(read.absent() ? FieldsAsWritten(record) : read)},
                       {"sent", ShownFields(record.sent)},
                       {"answered", ShownFields(record.answered)},
                       {"links", links}});
}

// Looking must neither open a session, nor keep one alive, nor change it as a read may.
std::pair<std::unique_ptr<ModelSession>, VirtualClock> CopyToLookAt(const AdminCall& call) {
  const std::shared_ptr<const Scope> shared = call.sessions.shared();
  const std::shared_ptr<LiveSession> session = call.sessions.Find(call.session_name);
  if (!session) return {call.sessions.Fresh("").model, *shared->time};
  const std::lock_guard lock(session->turn);
  return {session->state.model->Clone(), session->TimeIn(*shared)};
}

StatusOr<Response> ListRecords(const AdminCall& call) {
  const std::size_t limit = PageSize(call);
  const auto [copy, clock] = CopyToLookAt(call);
  std::map<std::string, std::pair<std::size_t, std::vector<StoredRecord>>> by_kind;
  copy->VisitRecords([&](std::string_view kind, const std::function<StoredRecord()>& read) {
    auto& [count, records] = by_kind[std::string(kind)];
    if (count++ < limit) records.push_back(read());
  });
  const Request signed_in{.headers = LatestCredentials(call)};
  const Call like{.request = signed_in,
                  .now = clock.At(call.options.clock()),
                  .base = call.base,
                  .may_borrow = false};
  Tree kinds = Tree::Array();
  for (const auto& [name, kind] : by_kind) {
    Tree records = Tree::Array();
    for (const StoredRecord& record : kind.second)
      records.Push(RecordJson(record, FieldsByRead(record, *copy, like)));
    kinds.Push(
        Tree::Object({{"name", name}, {"count", Tree::Int(kind.first)}, {"records", records}}));
  }
  return JsonResponse(Tree::Object({{"kinds", kinds}}));
}

}  // namespace

std::vector<AdminRoute> InsightRoutes() {
  return {{"GET", "/journal", ListHeads},
          {"GET", "/journal/*", ShowDetail},
          {"POST", "/send", SendFromConsole},
          {"GET", "/records", ListRecords},
          {"GET", "/model", [](const AdminCall& call) -> StatusOr<Response> {
             return JsonResponse(call.options.model_card());
           }}};
}

}  // namespace tracelore
