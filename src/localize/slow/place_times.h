#pragma once

#include <map>
#include <vector>

#include "localize/prepare/prepared_traces.h"

namespace tracelore::slow {

// A low quantile is the norm, since most of a file may be slow.
constexpr double kNormQuantile = 0.15;
// Less than this is within the rounding of many logs, and nobody notices it.
constexpr double kLeastAddedMs = 2;

// One successful trace at one place.
struct Timed {
  RowId row = 0;
  StepId step = 0;  // That took most.
  StepId request = 0;
  float weight = 1;
  float count = 0;  // As in Timing::Part, over all steps of the place.
  float amount = 0;
  float waited = 0;
  float total = 0;        // Of the request.
  float usual_total = 0;  // The norm of such requests.
  float ratio = 1;        // The amount, against the norms of its steps.
  float adjusted = 1;     // And against like requests.
};

struct PlaceTimes {
  TimePlace place;
  std::vector<Timed> traces;  // Oldest first.
  std::map<StepId, double> norms;
};

// Positions in PlaceTimes::traces, ascending.
using Picked = std::vector<std::uint32_t>;

struct AllTimes {
  std::vector<PlaceTimes> places;  // Those that enough traces pass.
  std::vector<Timed> requests;     // Each as a whole.
};

// Sampled traces are evened out, so that counts can be tested.
AllTimes GatherTimes(const PreparedTraces& traces);

// The amount of a step that was passed `count` times, as it is compared. It is never zero.
double Floored(TimePlace::Kind kind, double amount, double count);

// There must be one.
double QuantileAmong(const PlaceTimes& times, const Picked& picked, float Timed::*measure,
                     double share);
double WeightOf(const PlaceTimes& times, const Picked& picked);

}  // namespace tracelore::slow
