#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/tree.h"

// A protobuf message without its schema: {"1": "text", "2": 7, "3": {"1": 0}, "4_double": 0.5}.
// A key is a field's number, and may say how the value is stored or what it is for.
namespace tracelore::rpc {

// They end the key of a text that is taken for a secret.
constexpr const char* kPasswordMark = "_password";
constexpr const char* kTokenMark = "_token";

// Nothing if the bytes are no message.
std::optional<Tree> ByNumbers(std::string_view bytes);
// Leaves out the members that are not by number.
std::string FromNumbers(const Tree& message);

// 0 if the key has none.
std::uint32_t FieldNumber(std::string_view key);

}  // namespace tracelore::rpc
