#pragma once
#include <utility>

namespace tracelore {

// A prediction of one class against the truth, in weighted rows.
struct Confusion {
  double true_positives = 0;
  double false_positives = 0;
  double false_negatives = 0;

  // Each is 0 where its denominator is.
  double Precision() const;
  double Recall() const;
  double F1() const;
};

double LogChoose(double n, double k);

// ln of the one-sided Fisher exact test: the chance that `drawn` of `rows` rows, of which `marked`
// are marked, include `hits` or more marked ones.
double LogFisherTail(double hits, double drawn, double marked, double rows);

// Wilson's 95% interval for a share that was seen in `trials` independent trials.
std::pair<double, double> WilsonInterval(double share, double trials);

// The z with P(Z > z) = `tail` for a standard normal Z.
double NormalUpperQuantile(double tail);

}  // namespace tracelore
