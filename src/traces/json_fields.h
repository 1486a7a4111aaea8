#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace tracelore {

class JsonView;

// Takes a dotted name and a value. The items of an array share a name.
using FieldVisit = std::function<void(std::string_view name, std::string_view value)>;

inline bool MayHoldJsonFields(std::string_view text) {
  return text.size() > 2 && (text[0] == '{' || (text[0] == '[' && text[1] == '{'));
}

// Visits the first fields of the JSON in `text`, each under a name that starts with `name`. False
// if it is not JSON.
bool ForEachJsonField(std::string_view name, std::string_view text, const FieldVisit& visit);

// Visits all fields of an object.
void ForEachJsonField(const JsonView& object, const FieldVisit& visit);

}  // namespace tracelore
