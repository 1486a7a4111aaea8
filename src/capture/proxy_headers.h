#pragma once

#include <string>

#include "base/http.h"

// What a proxy changes in the headers that it passes on.
namespace tracelore {

void DropHopHeaders(Headers& headers);
// A service may check that these name its own address.
void LeadOn(Headers& headers, const std::string& ours, const std::string& real);
// Keeps a client of the reverse proxy from wandering off to the real service.
void LeadBack(Headers& headers, const std::string& real, const std::string& ours);

}  // namespace tracelore
