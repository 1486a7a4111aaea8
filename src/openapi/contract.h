#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/http.h"
#include "openapi/schema_view.h"

namespace tracelore::openapi {

// A variable of a path, which names a record.
struct PathKey {
  std::string name;
  std::size_t segment = 0;
  std::string before;  // The text around it in its segment, as in {id}.json.
  std::string after;
  std::string kind;   // The path up to it, as in /repos/{}/{}; paths to the same records share one.
  std::string field;  // Of the record.
};

// One documented operation.
struct Endpoint {
  enum class Role : std::uint8_t {
    kOther,   // An action, or something of which there is only one.
    kMember,  // Its path ends in a key.
    kCreate,
    kList,
    kUpdateByBody,  // Its body holds the key.
  };

  const Tree* json = nullptr;
  std::string method;
  std::string path;
  std::vector<std::string> segments;  // "{}" for one with a variable.
  std::vector<PathKey> keys;
  std::string success;  // The key of its response.

  Role role = Role::kOther;
  std::string kind;      // Of the records that it makes, lists or names last.
  std::string envelope;  // The field of the answer that holds them, if any.
  bool shows_list = false;
  SchemaView record;  // One of them, as the answer shows it.

  std::string name() const { return method + " " + path; }
  const Tree& response() const { return (*json)["responses"][success]; }
  // By the status, its class or the default. Absent if the document has none of them.
  const Tree& ResponseFor(int status) const;
};

struct RecordKind {
  bool can_be_made = false;  // If not, any key names one.
  bool is_posted = false;    // If so, a PUT only changes one.
  std::set<std::string> key_fields;
  SchemaView schema;
  std::string main_key;
  std::string member_path;  // With "{}" for each key.
};

// A request, and the operation that it asks for.
struct Routed {
  const Endpoint* endpoint = nullptr;
  std::vector<std::string> keys;
  std::string base;
};

// What ReadContract() gives, ready for use. Immutable.
class Contract {
 public:
  explicit Contract(Tree json);

  const Tree& json() const { return schemas_.root(); }
  const std::vector<Endpoint>& endpoints() const { return endpoints_; }
  const std::map<std::string, RecordKind>& kinds() const { return kinds_; }
  SchemaView View(const Tree& schema) const { return {schemas_, schema}; }

  std::optional<Routed> Route(const Request& request) const;
  std::optional<Routed> RouteBelow(const std::string& base, const Request& request) const;

  std::vector<Violation> CheckRequest(const Routed& routed, const Request& request) const;
  std::vector<Violation> CheckResponse(const Endpoint& endpoint, const Response& response) const;

 private:
  SchemaSet schemas_;
  std::vector<Endpoint> endpoints_;
  std::map<std::pair<std::string, std::size_t>, std::vector<const Endpoint*>> by_length_;
  std::map<std::string, RecordKind> kinds_;
};

// JSON or the fields of a form. Absent for anything else.
Tree SentTree(const Request& request);

}  // namespace tracelore::openapi
