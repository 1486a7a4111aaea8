#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>

#include "base/delivery.h"
#include "base/status.h"
#include "base/tree.h"
#include "standin/known_faults.h"
#include "virtualize/latency.h"

// How well the stand-in performs. By default it is perfect.
namespace tracelore {

// In milliseconds. The parts add up.
struct Delay {
  double fixed = 0;
  double lower = 0;  // Of a uniform part.
  double upper = 0;
  double median = 0;  // Of a log-normal part.
  double sigma = 0;
  double most = 0;  // 0 for no limit on that part.

  Duration Draw(std::mt19937_64& random) const;
};

// From WireMock's JSON.
StatusOr<Delay> ReadDelay(const Tree& fixed, const Tree& distribution, const std::string& pointer);

struct RateLimit {
  std::int64_t requests = 0;
  Duration window{};
};

// "10/s", "100/5m"
std::optional<RateLimit> ParseRateLimit(std::string_view text);

struct Conditions {
  Delay delay;
  double latency_scale = 0;  // Of the recorded latency.
  // Shares of the requests, which then do not reach the model.
  double error_rate = 0;
  double timeout_rate = 0;
  double reset_rate = 0;
  double break_rate = 0;  // The share of the streams that break off midway.
  int error_status = 503;
  std::optional<RateLimit> rate_limit;
  Tree json = Tree::Object();  // The settings that they were read from.
};

// `settings` holds the members that change; null turns one off.
StatusOr<Conditions> Changed(const Conditions& conditions, const Tree& settings);

// What the conditions do to the requests of one session.
class Weather {
 public:
  explicit Weather(std::uint64_t seed) : random_(seed) {}

  // The failure that takes the place of an answer, if any.
  std::optional<Delivery> Obstruct(const Conditions& conditions, Time now);
  std::optional<Delivery> Inject(const KnownFaults& faults, const Request& request, int status);
  Duration Hold(const KnownFaults& faults, const Request& request);
  // `latency` may be null.
  Duration Slow(const Conditions& conditions, const Latency* latency);
  bool Breaks(const Conditions& conditions);
  Duration Draw(const Delay& delay) { return delay.Draw(random_); }

 private:
  std::mt19937_64 random_;
  Time window_start_;
  std::int64_t in_window_ = 0;
};

// The stand-in's time: the real one moved by some amount, or one that stands still.
struct VirtualClock {
  Duration offset{};
  std::optional<Time> stopped_at;

  Time At(Time real) const { return stopped_at.value_or(real + offset); }
};

}  // namespace tracelore
