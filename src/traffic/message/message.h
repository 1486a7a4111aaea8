#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/http.h"
#include "base/tree.h"
#include "traffic/message/xml.h"
#include "traffic/recording.h"

// Whole messages as trees. A request has `query`, `headers` and its body; a response has `headers`
// and its body. The body stands under the name of its format: {headers: {...}, json: {...}}.
// A request's may also be `graphql` or `multipart`.
namespace tracelore {

RepeatedElements FindRepeatedElements(const std::vector<Session>& sessions);

// Without the headers that say only which client sent it.
Tree RequestTree(const Request& request, const RepeatedElements& repeated);
Tree ResponseTree(const Response& response, const RepeatedElements& repeated);
Response BuildResponse(int status, const Tree& tree);

// "json.items.0.name". A dot within a key is written "\.".
std::string ChildPath(std::string_view parent, std::string_view key);

// Visits each scalar and each empty container.
void ForEachLeaf(const Tree& tree, const std::string& path,
                 const std::function<void(const std::string& path, const Tree& leaf)>& visit);

// The last step of a path that names something: "name" in "json.name.0".
std::string LastName(std::string_view path);

}  // namespace tracelore
