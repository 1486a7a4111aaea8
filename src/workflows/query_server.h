#pragma once

#include <string>
#include <vector>

#include "localize/options.h"
#include "traces/query/harvest.h"

namespace tracelore {

// A Jaeger, Tempo or Zipkin that traces are read from.
struct QueryServer {
  const QueryApi* api = nullptr;  // Null if files are read.
  std::string url;
  std::string token;
  std::vector<std::string> headers;  // "NAME: VALUE"
  std::string trusted;               // A PEM file of authorities.
  std::string since;                 // A time, or an age.
  std::string until;
  std::size_t max_traces = HarvestOptions().max_traces;
  Duration timeout = std::chrono::seconds(60);

  // No traces at all are an error.
  StatusOr<Harvest> Read(const LocalizeOptions& options,
                         const std::function<Status(Input&)>& read) const;
};

}  // namespace tracelore
