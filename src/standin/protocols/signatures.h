#pragma once

#include <string>

#include "base/clock.h"
#include "base/http.h"

namespace tracelore {

// Signs a webhook anew, in each way that its headers show: that of Standard Webhooks, "t=TIME,v1=",
// or an HMAC of the body in hexadecimal or base64, with or without "sha256=" before it.
void SignWebhook(const std::string& secret, Time now, Request& request);

}  // namespace tracelore
