#pragma once

#include <string>

#include "base/clock.h"
#include "base/http.h"

// The signatures of webhooks: those of Standard Webhooks, "t=TIME,v1=", and an HMAC of the body in
// hexadecimal or base64, with or without a prefix such as "sha256=".
namespace tracelore {

// Keeps only the form of each, since its value is a secret and fits no other call.
void ReduceSignatures(Request& request);
// Fills the forms in.
void Sign(const std::string& secret, Time now, Request& request);

}  // namespace tracelore
