#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace tracelore {

using absl::OkStatus;
using absl::Status;
using absl::StatusOr;

// "WHERE: CAUSE; REMEDY" on one line. Control characters from the input are escaped.
Status BadInput(std::string_view where, std::string_view cause, std::string_view remedy);

// "FILE:LINE", or only the file if the line is 0.
std::string AtLine(std::string_view file, std::size_t line);

}  // namespace tracelore

#define RETURN_IF_ERROR(expression)                                           \
  do {                                                                        \
    if (::absl::Status checked = (expression); !checked.ok()) return checked; \
  } while (false)

#define TRACELORE_JOIN_EXPANDED(a, b) a##b
#define TRACELORE_JOIN(a, b) TRACELORE_JOIN_EXPANDED(a, b)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define TRACELORE_ASSIGN_VIA(result, target, ...) \
  auto result = (__VA_ARGS__);                    \
  if (!result.ok()) return result.status();       \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define ASSIGN_OR_RETURN(target, ...) \
  TRACELORE_ASSIGN_VIA(TRACELORE_JOIN(result_at_, __LINE__), target, __VA_ARGS__)
