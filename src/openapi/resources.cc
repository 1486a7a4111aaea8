#include "openapi/resources.h"

#include <algorithm>

#include "base/text.h"

namespace tracelore::openapi {
namespace {

using Role = Endpoint::Role;

std::string FormOf(const Endpoint& endpoint) { return "/" + Join(endpoint.segments, "/"); }

bool EndsInKey(const Endpoint& endpoint) {
  return !endpoint.keys.empty() && endpoint.keys.back().segment + 1 == endpoint.segments.size();
}

// Finds the record or the list in the answer, which may wrap it.
void ReadAnswer(const SchemaSet& schemas, Endpoint& endpoint) {
  SchemaView shown(schemas, endpoint.response()["schema"]);
  const std::vector<std::string> names = shown.FieldNames();
  const bool may_list = endpoint.method == "GET" && !EndsInKey(endpoint);
  for (const std::string& name :
       shown.Field("id").identity() == nullptr ? names : std::vector<std::string>()) {
    const SchemaView field = shown.Field(name);
    const bool is_list = may_list && field.type() == "array" && field.Items().type() == "object" &&
                         !HasWord(name, {"errors", "links", "messages", "warnings", "included"});
    const bool is_record = field.type() == "object" &&
                           (names.size() == 1 || IsOneOf(name, {"data", "result", "item"}));
    if (!is_list && !is_record) continue;
    endpoint.envelope = name;
    shown = field;
    break;
  }
  endpoint.shows_list = shown.type() == "array";
  endpoint.record = endpoint.shows_list ? shown.Items() : shown;
}

// The field whose value stands for the variable.
std::string KeyField(const std::string& variable, bool is_number, const SchemaView& record) {
  const std::vector<std::string> names = record.FieldNames();
  const std::vector<std::string> words = Words(variable);
  const auto same = std::ranges::find(names, words, Words);
  if (same != names.end() && record.Field(*same).type() != "object") return *same;
  const std::string last = words.empty() ? "" : words.back();
  std::vector<std::string> choices = {last};
  if (IsOneOf(last, {"index", "number", "no", "iid"})) choices = {"number", "index", "iid"};
  if (!is_number && !IsOneOf(last, {"id", "uuid", "guid", "uid"}) &&
      record.Field("id").type() != "string")
    choices.insert(choices.end(), {"slug", "key", "code", "username", "login", "name"});
  choices.insert(choices.end(), {"id", "uuid", "_id"});
  const auto found = std::ranges::find_first_of(choices, names);
  return found != choices.end()                        ? *found
         : names.empty() && last != "id" && !is_number ? variable
                                                       : "id";
}

class ResourceFinder {
 public:
  ResourceFinder(const SchemaSet& schemas, std::vector<Endpoint>& endpoints)
      : schemas_(schemas), endpoints_(endpoints) {}

  std::map<std::string, RecordKind> Run() {
    for (Endpoint& endpoint : endpoints_) Survey(endpoint);
    for (Endpoint& endpoint : endpoints_) {
      if (endpoint.method == "POST" && !EndsInKey(endpoint) && !endpoint.shows_list)
        FindWhatItMakes(endpoint);
    }
    for (const Endpoint& endpoint : endpoints_) {
      // A PUT may also only change what is always there.
      if (endpoint.method == "PUT" && EndsInKey(endpoint) &&
          SharedKind(FormOf(endpoint)) == FormOf(endpoint) &&
          (!(*endpoint.json)["responses"]["201"].absent() || deleted_.contains(FormOf(endpoint))))
        NoteMade(FormOf(endpoint), endpoint.record);
    }
    for (Endpoint& endpoint : endpoints_) Assign(endpoint);
    for (auto& [name, kind] : kinds_) {
      kind.schema = shown_[name];
      if (kind.main_key.empty()) kind.key_fields.insert(kind.main_key = "id");
    }
    return std::move(kinds_);
  }

 private:
  void Survey(Endpoint& endpoint) {
    ReadAnswer(schemas_, endpoint);
    const std::string form = FormOf(endpoint);
    for (const PathKey& key : endpoint.keys) ++uses_[key.kind];
    if (endpoint.method == "GET" && endpoint.shows_list) listed_.insert(form);
    if (endpoint.method == "DELETE") deleted_.insert(form);
    if (!EndsInKey(endpoint) || endpoint.shows_list || endpoint.record.type() != "object") return;
    if (endpoint.method == "GET" || !shown_.contains(form)) shown_[form] = endpoint.record;
    if (endpoint.method == "GET") members_[endpoint.record.identity()].push_back(form);
  }

  void NoteMade(const std::string& kind, const SchemaView& record) {
    kinds_[kind].can_be_made = true;
    if (record.type() == "object") shown_.try_emplace(kind, record);
    if (shown_.contains(kind)) made_[shown_[kind].identity()].insert(kind);
  }

  void FindWhatItMakes(Endpoint& endpoint) {
    const std::string form = FormOf(endpoint);
    std::string kind = (form == "/" ? "" : form) + "/{}";
    const std::vector<std::string>& alike = members_[endpoint.record.identity()];
    const bool shows_own =
        !endpoint.keys.empty() && std::ranges::count(alike, endpoint.keys.back().kind) > 0;
    const bool creates = endpoint.success == "201" || listed_.contains(form);
    if (!uses_.contains(kind) && !alike.empty() && creates &&
        (!shows_own || listed_.contains(form))) {
      kind = std::ranges::max(alike, {}, [&](const std::string& it) { return uses_[it]; });
    } else if (!uses_.contains(kind) && !creates) {
      return;
    }
    endpoint.role = Role::kCreate;
    makers_[form] = endpoint.kind = kind;
    NoteMade(kind, endpoint.record);
    kinds_[kind].is_posted = true;
  }

  // Of the kinds that can be made and have this schema, that with the nearest path.
  std::string MadeKind(const Tree* schema, const std::string& form) const {
    const auto found = made_.find(schema);
    if (schema == nullptr || found == made_.end()) return "";
    return std::ranges::max(found->second, {}, [&](const std::string& it) {
      return std::ranges::mismatch(it, form).in1 - it.begin();
    });
  }

  std::string SharedKind(const std::string& form) const {
    if ((kinds_.contains(form) && kinds_.at(form).can_be_made) || !shown_.contains(form))
      return form;
    const std::string other = MadeKind(shown_.at(form).identity(), form);
    return other.empty() ? form : other;
  }

  void Assign(Endpoint& endpoint) {
    for (PathKey& key : endpoint.keys) {
      const std::string form = std::exchange(key.kind, SharedKind(key.kind));
      const auto is_number = [&](const Tree& parameter) {
        return parameter["name"].text() == key.name &&
               SchemaView(schemas_, parameter["schema"]).type() == "integer";
      };
      // Paths may spell one variable in several ways.
      const auto [field, is_new] = fields_.try_emplace(form);
      if (is_new)
        field->second = KeyField(
            key.name, std::ranges::any_of((*endpoint.json)["parameters"].items(), is_number),
            shown_.contains(key.kind) ? shown_[key.kind] : SchemaView());
      RecordKind& kind = kinds_[key.kind];
      kind.key_fields.insert(key.field = field->second);
      if (form == key.kind) std::tie(kind.main_key, kind.member_path) = std::pair(key.field, form);
    }
    if (endpoint.role == Role::kCreate) return;
    const std::string form = FormOf(endpoint);
    const std::string made = makers_.contains(form) ? makers_[form] : "";
    if (EndsInKey(endpoint) && !endpoint.shows_list) {
      std::tie(endpoint.role, endpoint.kind) = std::pair(Role::kMember, endpoint.keys.back().kind);
    } else if (endpoint.method == "GET" &&
               (endpoint.shows_list || (!made.empty() && endpoint.record.identity() == nullptr))) {
      const bool has_members = kinds_.contains(form + "/{}") && kinds_[form + "/{}"].can_be_made;
      endpoint.kind = !made.empty() ? made
                      : has_members ? form + "/{}"
                                    : MadeKind(endpoint.record.identity(), form);
      if (!endpoint.kind.empty()) endpoint.role = Role::kList;
    } else if (IsOneOf(endpoint.method, {"PUT", "PATCH"}) && !made.empty() &&
               !endpoint.shows_list) {
      std::tie(endpoint.role, endpoint.kind) = std::pair(Role::kUpdateByBody, made);
    }
  }

  const SchemaSet& schemas_;
  std::vector<Endpoint>& endpoints_;
  // These go by the forms of paths.
  std::map<std::string, RecordKind> kinds_;
  std::map<std::string, int> uses_;
  std::map<std::string, SchemaView> shown_;
  std::map<std::string, std::string> fields_;
  std::map<std::string, std::string> makers_;
  std::set<std::string> listed_;
  std::set<std::string> deleted_;
  // And these by schemas.
  std::map<const Tree*, std::vector<std::string>> members_;
  std::map<const Tree*, std::set<std::string>> made_;
};

}  // namespace

std::map<std::string, RecordKind> FindResources(const SchemaSet& schemas,
                                                std::vector<Endpoint>& endpoints) {
  return ResourceFinder(schemas, endpoints).Run();
}

}  // namespace tracelore::openapi
