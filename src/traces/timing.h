#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// Where the time of one request went. docs/slowness.md describes the places.
namespace tracelore {

struct TimePlace {
  enum class Kind : std::uint8_t {
    kOwn,      // In `service`, apart from its calls.
    kWay,      // Between `service` and `callee`: the call, less the callee's span.
    kSilent,   // In a `callee` that exports no span. Without its name, a call of `service`.
    kCalls,    // How often `service` calls `callee`.
    kRequest,  // All of the request.
  };

  Kind kind = Kind::kRequest;
  std::string service;
  std::string callee;

  // For a way, the likelier of its ends.
  const std::string& origin() const {
    return kind == Kind::kCalls || callee.empty() ? service : callee;
  }
  auto operator<=>(const TimePlace&) const = default;
};

// As reports and digests spell the kinds.
inline constexpr std::array kPlaceNames = {"own", "way", "silent", "calls", "request"};

// One operation at one place. Times of the same step can be compared.
struct TimeStep {
  TimePlace place;
  std::string operation;

  auto operator<=>(const TimeStep&) const = default;
};
// A hash, so timings from different files and runs agree without a shared numbering.
using StepId = std::uint32_t;

struct TimeSteps {
  // A stream keeps no more. Span names that hold free text could make any number.
  static constexpr std::size_t kMaxKept = 20'000;

  std::map<StepId, TimeStep> by_id;

  StepId Add(const TimeStep& step);
  // The result does not depend on the order of merges.
  void Merge(const TimeSteps& other);
};

struct Timing {
  struct Part {
    StepId step = 0;
    std::uint32_t count = 1;  // How often the trace passed the step.
    float amount = 0;         // Milliseconds, or calls, in all.
    float waited = 0;         // The milliseconds that the request waited for.
  };

  StepId request = 0;
  float total = 0;               // Milliseconds.
  std::uint32_t stands_for = 1;  // Of many traces, only some are timed.
  std::vector<Part> parts;       // At most one for each step.

  // Digests and stores keep these bytes, so they must not change.
  std::string Packed() const;
  // Keeps its memory. False if there are no bytes, or damaged ones.
  bool Unpack(std::string_view bytes);
};

// Beyond some hundred thousand traces, more add time and little evidence. How many traces the row
// stands for if it is to be timed, or else 0. The latest all are, so that a fresh slowdown shows.
std::uint32_t TimingWeight(std::size_t row, std::size_t rows);

}  // namespace tracelore
