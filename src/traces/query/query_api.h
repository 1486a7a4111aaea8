#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/status.h"

// The search APIs of trace servers, without the sockets.
namespace tracelore {

// The body at a path and query below the server's URL. NotFound for a 404.
using HttpGet = std::function<StatusOr<std::string>(const std::string& target)>;

struct TraceSearch {
  std::string service;  // Only where the API needs one.
  Time first;
  Time last;
  std::size_t limit = 0;
};

struct ListedTrace {
  std::string id;
  Time start;
  std::string json;  // One line in a format of spans. Empty if it must be fetched.
};

struct QueryApi {
  std::string_view name;
  Duration resolution;      // Of the times in a search.
  Duration longest_search;  // That servers take by default.
  // Each is null if the API has no such step. DataLoss means an answer of another kind.
  StatusOr<std::vector<std::string>> (*list_services)(const HttpGet& get);
  StatusOr<std::vector<ListedTrace>> (*search)(const HttpGet& get, const TraceSearch& search);
  StatusOr<std::string> (*fetch)(const HttpGet& get, const std::string& id);
};

extern const QueryApi kJaegerApi;
extern const QueryApi kTempoApi;
extern const QueryApi kZipkinApi;

}  // namespace tracelore
