#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "virtualize/operations/interaction.h"
#include "virtualize/operations/operation.h"

namespace tracelore {

// The interactions under each path template, such as "/carts/{cart}/items".
std::map<std::string, std::vector<const Interaction*>> GroupByPathTemplate(
    const Dialogues& dialogues, const std::vector<std::string>& declared);

// A route as users declare it: a path template, with or without a method before it. Nothing if it
// is malformed.
std::optional<Operation> ReadRoute(const std::string& route);

// The path with a variable for each segment that looks generated.
std::string LikelyTemplate(std::string_view path);

// Whether it is a collection and a key, or several such pairs, as in shelves/1/books/a7f3.
bool IsResourceName(std::string_view text);

// Whether a recorder's filter wrote it in place of a real value, as <API_KEY>.
bool IsPlaceholder(std::string_view text);

}  // namespace tracelore
