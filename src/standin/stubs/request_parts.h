#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/http.h"

// The parts of a request as WireMock shows them to patterns and templates.
namespace tracelore {

// A request with the URL that its client has for the server.
struct Addressed {
  const Request& request;
  std::string_view base;
};

std::vector<Field> StubQuery(const Request& request);
std::vector<Field> StubCookies(const Request& request);
// One of method, body, scheme, host and port. None for an empty body.
std::vector<std::string> PartOf(const Addressed& asked, const std::string& part);
// Nothing if the path does not fit the template.
std::optional<std::vector<Field>> PathVariables(std::string_view pattern, std::string_view path);

}  // namespace tracelore
