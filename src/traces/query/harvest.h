#pragma once

#include <optional>

#include "base/input.h"
#include "traces/query/query_api.h"

namespace tracelore {

struct HarvestOptions {
  std::string name;     // Of the server, for messages.
  std::string service;  // If only its traces are wanted.
  std::optional<Time>
      since;  // Without it, the last hour, or else the latest longer period with traces.
  Time until;
  std::size_t max_traces = 200'000;
  std::function<void(std::size_t traces)> progress;
};

struct Harvest {
  std::size_t traces = 0;
  Time since;
  std::string gap;  // Why these are only some of the period's traces. Empty if they are all.
};

// Hands each trace of the period to `read` once, some at a time, the newest periods first. These
// APIs cut their answers without saying so, and so each period is split until none is cut.
StatusOr<Harvest> HarvestTraces(const QueryApi& api, const HttpGet& get,
                                const HarvestOptions& options,
                                const std::function<Status(Input&)>& read);

}  // namespace tracelore
