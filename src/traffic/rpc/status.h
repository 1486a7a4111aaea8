#pragma once

#include "base/http.h"
#include "base/status.h"
#include "base/tree.h"

// A call's status as trailers, and as the JSON of Connect: {"code": "not_found", "message": "...",
// "details": [{"type": "google.rpc.ErrorInfo", "value": BASE64}]}.
namespace tracelore::rpc {

absl::StatusCode CodeIn(const Headers& trailers);
// Removes it from the trailers. With `by_numbers`, each detail's value is a tree.
Tree TakeStatus(Headers& trailers, bool by_numbers);
// A failure without a code, such as our own refusals, gets the one that fits its HTTP status.
Headers StatusTrailers(const Tree& failure, int http_status);

int HttpStatusOf(absl::StatusCode code);

}  // namespace tracelore::rpc
