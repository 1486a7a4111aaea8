#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/http.h"
#include "base/tree.h"

namespace tracelore {

// A field that a GraphQL request asks for. Fragments are expanded and variables filled in.
struct Selection {
  std::string name;
  std::string alias;  // The name, if it has no alias.
  Tree arguments = Tree::Object();
  bool depends_on_type = false;  // It stands in a fragment, so some objects do not have it.
  std::vector<Selection> fields;
};

struct GraphqlRequest {
  bool mutates = false;
  std::vector<Selection> selection;

  // The arguments under the name of each root field, and of each nested field that has any.
  Tree Arguments() const;
};

// Nothing unless the body is JSON whose `query` is a GraphQL query or mutation.
std::optional<GraphqlRequest> ParseGraphql(const Request& request);

// Response data under the names of its fields.
Tree WithoutAliases(const Tree& data, const std::vector<Selection>& selection);
// The inverse, and only the fields selected. One that `data` lacks is null, and clears `complete`.
Tree Select(const Tree& data, const std::vector<Selection>& selection, bool& complete);

}  // namespace tracelore
