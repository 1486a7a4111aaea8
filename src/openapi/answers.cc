#include "openapi/answers.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/url.h"
#include "base/yaml.h"
#include "openapi/listing.h"

namespace tracelore::openapi {
namespace {

Response WithBody(int status, const Tree& documented, const Tree& body) {
  const std::string& type = documented["type"].text();
  if (body.absent() || status == 204) return {status};
  if (body.is_string() && !Contains(type, "json"))
    return {status,
            {{"Content-Type", type.empty() || Contains(type, "*") ? "text/plain" : type}},
            body.text()};
  return {status,
          {{"Content-Type",
            Contains(type, "json") && !Contains(type, "*") ? type : "application/json"}},
          ToJson(body)};
}

// Absent if the document shows no body.
Tree ExampleOf(const Contract& contract, const Tree& documented, Maker& maker) {
  if (!documented["example"].absent() || documented["schema"].absent())
    return documented["example"];
  return Sample(contract.View(documented["schema"]), maker);
}

// The fields of a record that an answer of this schema has.
Tree ShownAs(const Tree& body, const SchemaView& schema, Maker& maker) {
  const std::vector<std::string> names = schema.FieldNames();
  if (names.empty()) return body;
  Tree shown = Tree::Object();
  for (const std::string& name : names) {
    const SchemaView field = schema.Field(name);
    if (field["writeOnly"].is_true()) continue;
    shown.Add(name,
              body[name].absent() && schema.Requires(name) ? Sample(field, maker) : body[name]);
  }
  const Tree& others = schema["additionalProperties"];
  for (const std::string& name :
       others.is_true() || others.is_object() ? body.keys() : std::vector<std::string>()) {
    if (schema.Field(name).identity() == nullptr) shown.Add(name, body[name]);
  }
  return shown;
}

class Clerk {
 public:
  Clerk(Visit& visit, Maker& maker)
      : visit_(visit),
        endpoint_(visit.endpoint),
        ledger_(visit.ledger),
        maker_(maker),
        whole_(ExampleOf(visit.contract, endpoint_.response(), maker)),
        status_(static_cast<int>(ParseInteger(endpoint_.success).value_or(200))) {}

  Response Run(std::string_view base) {
    using Role = Endpoint::Role;
    const Record* made = endpoint_.role == Role::kCreate ? &Create() : nullptr;
    if (made != nullptr) Show(made->body);
    if (endpoint_.role == Role::kList) List();
    if (endpoint_.role == Role::kMember || endpoint_.role == Role::kUpdateByBody) Member();
    if (endpoint_.role == Role::kOther) Other();
    Response response = WithBody(status_, endpoint_.response(), whole_);
    if (made != nullptr && (endpoint_.response()["location"].is_true() || status_ == 201))
      AddLocation(*made, base, response);
    return response;
  }

 private:
  const RecordKind& kind() const { return visit_.contract.kinds().at(endpoint_.kind); }

  void Put(Tree payload) {
    endpoint_.envelope.empty() || !whole_.is_object()
        ? void(whole_ = std::move(payload))
        : whole_.Set(endpoint_.envelope, std::move(payload));
  }

  void Show(const Tree& body) {
    const bool has_body = !endpoint_.response()["type"].absent() || endpoint_.method == "GET";
    if (has_body && IsOneOf(endpoint_.record.type(), {"object", ""}))
      Put(ShownAs(body, endpoint_.record, maker_));
  }

  const SchemaView& RecordSchema() const {
    return endpoint_.kind.empty() || kind().schema.type() != "object" ? endpoint_.record
                                                                      : kind().schema;
  }

  // What the client sent that a record can hold. An id may stand where the record has an object.
  Tree Accepted() const {
    Tree fields = Tree::Object();
    for (std::size_t i = 0; i < visit_.sent.keys().size(); ++i) {
      const Tree& value = visit_.sent.items()[i];
      const SchemaView field = RecordSchema().Field(visit_.sent.keys()[i]);
      const Tree typed =
          field.Allows(value) || !value.is_string() ? value : FromPlainScalar(value.text());
      if (!field["readOnly"].is_true() &&
          (field.Allows(typed) || value.kind() == Tree::Kind::kNull))
        fields.Add(visit_.sent.keys()[i], typed);
    }
    return fields;
  }

  // The optional fields that the client could have set, and that nothing else gives a value.
  std::vector<std::string> Omitted() const {
    const SchemaView asked = visit_.contract.View((*endpoint_.json)["body"]["schema"]);
    std::vector<std::string> names = asked.FieldNames();
    std::erase_if(names, [&](const std::string& name) {
      const SchemaView field = RecordSchema().Field(name);
      const auto is_key = [&](const PathKey& key) { return Words(key.name) == Words(name); };
      return !visit_.sent[name].absent() || name == "id" || kind().key_fields.contains(name) ||
             std::ranges::any_of(endpoint_.keys, is_key) || RecordSchema().Requires(name) ||
             field["readOnly"].is_true() || field.is_nullable() || !field["default"].absent() ||
             !asked.Field(name)["default"].absent() || HasWord(name, {"created", "updated"}) ||
             // Where the two schemas differ, the answer's lists what the service always shows.
             (asked.identity() != RecordSchema().identity() && field.type() != "string");
    });
    return names;
  }

  Tree Fresh() {
    const Tree& example = visit_.PayloadOf(endpoint_.response()["example"]);
    Tree body = example.is_object() && RecordSchema().identity() == endpoint_.record.identity()
                    ? example
                    : Sample(RecordSchema(), maker_);
    if (!body.is_object()) body = Tree::Object();
    const SchemaView asked = visit_.contract.View((*endpoint_.json)["body"]["schema"]);
    for (const SchemaView* schema : {&RecordSchema(), &asked}) {
      for (const std::string& name : schema->FieldNames()) {
        if (const Tree& usual = schema->Field(name)["default"]; !usual.absent())
          body.Set(name, usual);
      }
    }
    // As a comment has the id of its post.
    for (std::size_t i = 0; i < endpoint_.keys.size(); ++i) {
      const PathKey& key = endpoint_.keys[i];
      const bool is_own_key =
          key.kind == endpoint_.kind && endpoint_.role != Endpoint::Role::kCreate;
      const auto same = std::ranges::find(body.keys(), Words(key.name), Words);
      const std::string name = is_own_key                                   ? key.field
                               : same != body.keys().end() && *same != "id" ? *same
                                                                            : "";
      if (!name.empty()) SetTyped(body, name, visit_.route.keys[i]);
    }
    return body;
  }

  void SetTyped(Tree& body, const std::string& name, const std::string& text) const {
    const std::string type = RecordSchema().Field(name).type();
    if (type != "object") body.Set(name, type == "string" ? Tree(text) : FromPlainScalar(text));
  }

  Record& Create() {
    Tree body = Fresh();
    const Tree accepted = Accepted();
    const bool has_id = !body["id"].absent();
    for (const std::string& name : Omitted()) body.Erase(name);
    std::set<std::string> generated = kind().key_fields;
    if (has_id) generated.insert("id");
    for (const std::string& name : generated) {
      const bool is_uuid = RecordSchema().Field(name)["format"].text() == "uuid";
      SetTyped(body, name,
               is_uuid ? RandomUuid(maker_.random)
                       : std::to_string(ledger_.NextNumber(endpoint_.kind, name, visit_.scope)));
    }
    for (const std::string& name : accepted.keys()) body.Set(name, accepted[name]);
    if (visit_.last != nullptr) ledger_.Remove(*visit_.last, true);
    Record& record = ledger_.Add(endpoint_.kind, visit_.scope);
    record.is_own = true;
    ledger_.own_kinds.insert(endpoint_.kind);
    ledger_.Write(record, body);
    return record;
  }

  void AddLocation(const Record& made, std::string_view base, Response& response) const {
    const std::string path(visit_.request.path());
    if (kind().member_path != "/" + Join(endpoint_.segments, "/") + "/{}" ||
        !made.keys.contains(kind().main_key))
      return;
    response.headers.push_back(
        {"Location", fmt::format("{}{}{}{}", base, path, path.ends_with('/') ? "" : "/",
                                 PercentEncode(made.keys.at(kind().main_key)))});
  }

  void Change(Record& record, Tree changes) {
    for (const std::string& name : record.body.keys()) {
      if (HasWord(name, {"updated", "modified"}) && changes[name].absent() &&
          RecordSchema().Field(name)["format"].text() == "date-time")
        changes.Add(name, FormatTimestamp(std::chrono::floor<std::chrono::seconds>(maker_.now)));
    }
    // The path says which record it is.
    if (!record.body["id"].absent()) changes.Erase("id");
    ledger_.Write(record, changes);
    if (record.own_changes.absent()) record.own_changes = Tree::Object();
    for (const std::string& name : changes.keys()) record.own_changes.Set(name, changes[name]);
    ledger_.own_kinds.insert(record.kind);
  }

  void Member() {
    Record* record = visit_.last;
    const bool is_read = IsSafeMethod(endpoint_.method);
    if (record == nullptr && is_read) return Show(Fresh());
    if (record == nullptr) {
      record = &ledger_.Add(endpoint_.kind, visit_.scope);
      record->is_own = kind().can_be_made;
      ledger_.SetKey(*record, endpoint_.keys.back().field, visit_.route.keys.back());
      if (record->is_own && !(*endpoint_.json)["responses"]["201"].absent()) status_ = 201;
    }
    if (record->body.size() == 0) ledger_.Write(*record, Fresh());
    for (const std::string& name :
         endpoint_.method == "PUT" ? Omitted() : std::vector<std::string>())
      record->body.Erase(name);
    if (!is_read && endpoint_.method != "DELETE") Change(*record, Accepted());
    Show(record->body);
    if (endpoint_.method == "DELETE") ledger_.Remove(*record, true);
  }

  void List() {
    const Page page = PageOf(visit_);
    Tree items = Tree::Array();
    for (const Record* record : page.records)
      items.Push(ShownAs(record->body, endpoint_.record, maker_));
    Put(std::move(items));
    if (!endpoint_.envelope.empty()) DescribePage(page, whole_);
  }

  // An action on a record shows that record. Anything else remembers what was last put there.
  void Other() {
    Record* const parent = visit_.last;
    const bool is_read = IsSafeMethod(endpoint_.method);
    if (parent != nullptr && endpoint_.record.identity() != nullptr && !endpoint_.shows_list &&
        endpoint_.record.identity() == visit_.contract.kinds().at(parent->kind).schema.identity()) {
      if (!is_read) Change(*parent, Accepted());
      return Show(parent->body);
    }
    const std::string path =
        std::string(visit_.request.path()) + (parent != nullptr ? ScopeName(*parent) : "");
    if (endpoint_.method == "DELETE") ledger_.settings.erase(path);
    const auto known = ledger_.settings.find(path);
    Tree value = known != ledger_.settings.end() ? known->second : visit_.PayloadOf(whole_);
    if (!is_read && visit_.sent.is_object() && !endpoint_.shows_list) {
      if (!value.is_object()) value = Tree::Object();
      const Tree accepted = Accepted();
      for (const std::string& name : accepted.keys()) value.Set(name, accepted[name]);
      if (endpoint_.method != "POST") ledger_.settings[path] = value;
    }
    if (value.is_object()) Show(value);
    // Nothing can add to this list, so an empty one would show nothing.
    if (is_read && endpoint_.shows_list && value == Tree::Array() && endpoint_.keys.empty())
      Put(Tree::Array({Sample(endpoint_.record, maker_)}));
  }

  Visit& visit_;
  const Endpoint& endpoint_;
  Ledger& ledger_;
  Maker& maker_;
  Tree whole_;
  int status_;
};

int RefusalStatus(const Visit& visit) {
  const Tree& listed = (*visit.endpoint.json)["responses"];
  const bool is_malformed = !visit.violations.empty() && visit.violations[0].keyword == "syntax";
  std::vector<int> choices = {404};
  if (visit.verdict == Verdict::kTaken) choices = {409, 422, 400};
  if (visit.verdict == Verdict::kInvalid)
    choices = is_malformed ? std::vector{400, 422} : std::vector{422, 400, 405};
  const auto found =
      std::ranges::find_if(choices, [&](int it) { return !listed[std::to_string(it)].absent(); });
  return found != choices.end() ? *found : visit.verdict == Verdict::kInvalid ? 400 : choices[0];
}

// Puts the cause and the status into the fields that are meant for them.
void Explain(Tree& error, int status, const std::string& cause) {
  for (std::size_t i = 0; i < error.size(); ++i) {
    Tree& item = error.items()[i];
    const std::string name = error.is_object() ? Lower(error.keys()[i]) : "";
    if (item.text() == "string" &&
        HasWord(name, {"message", "detail", "error", "msg", "description", "title"}))
      item = cause;
    if (item == Tree::Int(0) && IsOneOf(name, {"status", "code", "statuscode", "status_code"}))
      item = Tree::Int(status);
    Explain(item, status, cause);
  }
}

}  // namespace

Response Carry(Visit& visit, Maker& maker, std::string_view base) {
  return Clerk(visit, maker).Run(base);
}

std::string CauseOf(const Visit& visit) {
  if (visit.verdict != Verdict::kInvalid)
    return visit.verdict == Verdict::kTaken ? "it exists already" : "not found";
  std::vector<std::string> causes;
  causes.reserve(visit.violations.size());
  for (const Violation& it : visit.violations)
    causes.push_back(Abbreviated(it.place, 200) + " " + it.cause);
  return Join(causes, "; ");
}

Response Refuse(const Visit& visit, Maker& maker) {
  const int status = RefusalStatus(visit);
  const Tree& documented = visit.endpoint.ResponseFor(status);
  Tree error = &documented == &visit.endpoint.response()
                   ? Tree()
                   : ExampleOf(visit.contract, documented, maker);
  if (error.absent()) error = Tree::Object({{"message", "string"}});
  Explain(error, status, CauseOf(visit));
  return WithBody(status, documented, error);
}

void Amend(Visit& visit, Response& response) {
  const Endpoint& endpoint = visit.endpoint;
  if (response.status / 100 != 2 || !visit.ledger.own_kinds.contains(endpoint.kind)) return;
  Tree answer = ParseJson(response.body).value_or(Tree());
  Tree* const payload = endpoint.envelope.empty() ? &answer : answer.Find(endpoint.envelope);
  if (payload == nullptr || !payload->is_container()) return;
  const auto is_gone_else_amend = [&](Tree& shown) {
    Record* const record = visit.ledger.FindShown(endpoint.kind, shown, visit.scope);
    if (record == nullptr || record->is_gone) return record != nullptr && record->is_own_removal;
    for (const std::string& name :
         record == visit.last ? visit.sent.keys() : std::vector<std::string>())
      record->own_changes.Erase(name);
    for (const std::string& name : record->own_changes.keys()) {
      if (!shown[name].absent()) shown.Set(name, record->own_changes[name]);
    }
    return false;
  };
  const Tree before = *payload;
  if (payload->is_object()) is_gone_else_amend(*payload);
  if (payload->is_array()) {
    std::erase_if(payload->items(), is_gone_else_amend);
    for (const Record* record : PageOf(visit).records) {
      if (record->is_own) payload->Push(record->body);
    }
  }
  if (*payload != before) response.body = ToJson(answer);
}

}  // namespace tracelore::openapi
