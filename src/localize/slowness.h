#pragma once

#include <map>
#include <string>
#include <vector>

#include "traces/timing.h"

namespace tracelore {

// What a finding says about time. Its faults are then the traces that were slow at the place.
struct Slowness {
  TimePlace place;
  std::vector<TimePlace> other_places;  // Of the same origin, and slow in the same traces.
  std::string operation;                // The commonest of the slow ones there.
  int percentile = 50;                  // The first that grew enough.
  double from = 0;                      // Milliseconds, or calls, at that percentile.
  double to = 0;
  double added_ms = 0;       // To a slow request.
  double delayed = 1;        // The share of the matching requests that get it.
  std::string request;       // The commonest kind of slow request, if that is known.
  double request_share = 0;  // Of those requests since the start, how many are delayed.
  double harm = 0;           // Ranks it: delayed requests times the square of the added time.
  std::string fast_example;

  // Like and matching traces, as shares in bins whose bounds grow by one factor.
  double first_bound = 0;
  double bin_factor = 1;
  std::vector<double> before;
  std::vector<double> after;

  // A trace is slow if it takes over `cut` times the sum of the norms of the steps that it passes.
  std::map<StepId, double> norms;
  double cut = 0;
};

}  // namespace tracelore
