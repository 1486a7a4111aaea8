#include "learn/search/tally.h"

#include <cmath>

#include "learn/statistics.h"

namespace tracelore::search {
namespace {

double XLogX(double x) { return x > 0 ? x * std::log(x) : 0; }

double LogLikelihood(Tally tally) {
  return XLogX(tally.faults) + XLogX(tally.successes) - XLogX(tally.rows());
}

}  // namespace

Frame::Frame(Tally universe) : universe_(universe), log_likelihood_(LogLikelihood(universe)) {}

double Frame::Gain(Tally part) const {
  // An estimate may exceed what there is.
  part = {std::min(part.faults, universe_.faults),
          std::clamp(part.successes, 0.0, universe_.successes)};
  if (part.faults * universe_.successes <= part.successes * universe_.faults) return 0;
  return LogLikelihood(part) + LogLikelihood(universe_ - part) - log_likelihood_;
}

double Frame::Surprise(Tally part) const {
  if (part.faults * universe_.successes <= part.successes * universe_.faults) return 0;
  return -LogFisherTail(part.faults, part.rows(), universe_.faults, universe_.rows());
}

}  // namespace tracelore::search
