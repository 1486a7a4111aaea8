#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/tree.h"

// XML as a tree. An element with only text is a string. Any other is an object, with its attributes
// under "@NAME", its text under "#text" and its children under their names. Children that share a
// name form an array. Names keep their prefixes, and namespace declarations are attributes.
namespace tracelore {

// "PARENT/CHILD", by local names, for the elements that may occur more than once.
using RepeatedElements = std::set<std::string, std::less<>>;

// An object whose one member is the root. Elements in `repeated` are arrays even when alone.
// Nothing if the text is not well formed, or nests too deeply.
std::optional<Tree> ParseXml(std::string_view text, const RepeatedElements& repeated = {});
std::string ToXml(const Tree& document);

void CollectRepeated(const Tree& document, RepeatedElements& repeated);

// Without prefixes and namespace declarations, which each client chooses in its own way.
Tree WithLocalNames(const Tree& document);

}  // namespace tracelore
