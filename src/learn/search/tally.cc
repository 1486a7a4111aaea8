#include "learn/search/tally.h"

#include <cmath>

#include "learn/statistics.h"

namespace tracelore::search {
namespace {

constexpr int kTabulated = 1 << 15;

const std::vector<double> small_values = [] {
  std::vector<double> values(kTabulated);
  for (std::size_t i = 1; i < values.size(); ++i) values[i] = static_cast<double>(i) * std::log(i);
  return values;
}();

// Of a whole number.
double XLogX(double x) {
  return x < kTabulated ? small_values[static_cast<std::size_t>(x)] : x * std::log(x);
}

double Whole(double count) {
  return static_cast<double>(static_cast<std::int64_t>(2 * count + 1) >> 1);
}

double LogLikelihood(Tally tally) {
  return XLogX(tally.faults) + XLogX(tally.successes) - XLogX(tally.rows());
}

}  // namespace

Frame::Frame(Tally universe)
    : universe_{universe.faults, Whole(universe.successes)},
      log_likelihood_(LogLikelihood(universe_)) {}

double Frame::Gain(Tally part) const {
  // An estimate may exceed what there is.
  part = {std::clamp(part.faults, 0.0, universe_.faults),
          std::clamp(Whole(part.successes), 0.0, universe_.successes)};
  if (part.faults * universe_.successes <= part.successes * universe_.faults) return 0;
  return LogLikelihood(part) + LogLikelihood(universe_ - part) - log_likelihood_;
}

double Frame::Surprise(Tally part) const {
  if (part.faults * universe_.successes <= part.successes * universe_.faults) return 0;
  return -LogFisherTail(part.faults, part.rows(), universe_.faults, universe_.rows());
}

}  // namespace tracelore::search
