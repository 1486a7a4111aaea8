#include "learn/lstm/head.h"

#include <algorithm>
#include <array>

namespace tracelore::lstm {
namespace {

constexpr float kNever = -1e9F;
constexpr int kLongestMatch = 255;

constexpr std::array<std::uint8_t, kLongestMatch + 1> kGrades = [] {
  constexpr std::array<int, kLanes - 1> kShortest = {1,  2,  3,  4,  5,  6,  8,  10,
                                                     13, 17, 23, 31, 45, 70, 120};
  std::array<std::uint8_t, kLongestMatch + 1> grades{};
  for (int length = 0; length <= kLongestMatch; ++length)
    grades.at(length) = std::ranges::upper_bound(kShortest, length) - kShortest.begin();
  return grades;
}();

void SoftmaxOfUsed(float* row, int used) {
  std::fill(row + used, row + Padded(used), kNever);
  Fastest().softmax(row, Padded(used));
}

}  // namespace

void Memory::Reset(const Network& network, int length) {
  symbols.clear();
  // A product reads whole vectors, and so past the end.
  states.Reset(length + kLanes, network.source_width());
  d_states.Reset(states.rows(), network.width());
  transposed.Reshape(states.columns(), states.rows());
}

void Memory::Seal() { Transpose(states, transposed); }

void Memory::Tag(int begin, int end, Tags tags) {
  for (int bit = 0; bit < kLanes; ++bit) {
    const int column = states.columns() - kLanes + bit;
    const auto value = static_cast<float>((tags >> bit) & 1);
    if (transposed[column][begin] == value && transposed[column][end - 1] == value) continue;
    std::fill(transposed[column] + begin, transposed[column] + end, value);
    for (int place = begin; place < end; ++place) states[place][column] = value;
  }
}

void Matches::Append(Symbol symbol) {
  std::uint8_t before = 0;
  for (std::size_t place = 0; place < source_.size(); ++place) {
    const int length = source_[place] == symbol ? std::min(before + 1, kLongestMatch) : 0;
    before = std::exchange(lengths_[place + 1], length);
    if (length > 0) matches_.push_back({static_cast<int>(place) + 1, kGrades.at(length)});
  }
  ends_.push_back(matches_.size());
}

View Head::Inputs(int steps) {
  const int width = network_.width();
  inputs_.Reshape(steps, network_.shape().attends ? width + network_.source_width() : width);
  return inputs_.Columns(0, width);
}

void Head::Apply(const Affine& layer, View inputs, Matrix& outputs) const {
  const Matrix& weights = network_.weights[layer.weights];
  outputs.Reshape(inputs.rows, weights.columns());
  Multiply(inputs.Columns(0, weights.rows()), weights, network_.weights[layer.bias][0], outputs);
}

void Head::Unapply(const Affine& layer, View inputs, View d_outputs, View d_inputs,
                   Weights& gradient) const {
  const Matrix& d_weights = gradient[layer.weights];
  AddTransposedProduct(inputs.Columns(0, d_weights.rows()), d_outputs, d_weights);
  AddRows(d_outputs, gradient[layer.bias][0]);
  AddProduct(d_outputs, network_.transposed(layer.weights),
             d_inputs.Columns(0, Padded(d_weights.rows())));
}

void Head::Attend(const Sight& sight, int first_step) {
  const int length = sight.end - sight.begin;
  const int width = network_.source_width();
  Apply(network_.query, inputs_, queries_);
  attention_.Reshape(inputs_.rows(), length);
  Multiply(queries_.Columns(0, width), sight.memory.transposed.Columns(sight.begin, length),
           nullptr, attention_);
  for (int step = 0; step < inputs_.rows(); ++step) {
    for (const auto& [place, grade] : sight.matches.After(first_step + step)) {
      if (place < length) attention_[step][place] += queries_[step][width + grade];
    }
    SoftmaxOfUsed(attention_[step], length);
  }
  Multiply(attention_.Columns(0, length), sight.memory.states.Rows(sight.begin, length), nullptr,
           inputs_.Columns(network_.width(), width));
}

void Head::Forward(const Sight& sight, int first_step) {
  const bool attends = network_.shape().attends;
  if (attends) {
    Attend(sight, first_step);
    Apply(network_.mix, inputs_, mixed_);
    Fastest().tanh(mixed_[0], mixed_.rows() * mixed_.columns());
  }
  Apply(network_.output, attends ? mixed_ : inputs_, odds_);
  for (int step = 0; step < odds_.rows(); ++step) SoftmaxOfUsed(odds_[step], network_.classes());
}

float Head::OddsOf(int step, Symbol symbol, const Sight& sight) const {
  float pointed = 0;
  if (network_.shape().attends) {
    for (const auto& match : sight.matches.After(step + 1))
      pointed += attention_[step][match.place - 1];
  }
  return odds_[step][network_.ClassOf(symbol)] + odds_[step][kCopyClass] * pointed;
}

void Head::Unattend(const Sight& sight, Weights& gradient) {
  const int length = sight.end - sight.begin;
  const int steps = inputs_.rows();
  const int units = network_.width();
  const int width = network_.source_width();
  const View d_read = d_inputs_.Columns(units, width);
  const View d_states = sight.memory.d_states.Rows(sight.begin, length);
  AddProduct(d_read, sight.memory.transposed.Columns(sight.begin, length), d_attention_);
  AddTransposedProduct(attention_.Columns(0, length), d_read, d_states);
  d_queries_.Reset(steps, queries_.columns());
  for (int step = 0; step < steps; ++step) {
    Fastest().unsoftmax(d_attention_[step], attention_[step], attention_.columns());
    for (const auto& [place, grade] : sight.matches.After(step)) {
      if (place < length) d_queries_[step][width + grade] += d_attention_[step][place];
    }
  }
  AddProduct(d_attention_.Columns(0, length), sight.memory.states.Rows(sight.begin, length),
             d_queries_.Columns(0, width));
  AddTransposedProduct(d_attention_.Columns(0, length), queries_, d_states);
  Unapply(network_.query, inputs_, d_queries_, d_inputs_, gradient);
}

View Head::Backward(const Symbols& response, const Sight& sight, Weights& gradient) {
  const int steps = inputs_.rows();
  const bool attends = network_.shape().attends;
  if (attends) d_attention_.Reset(steps, attention_.columns());
  // The odds become the gradient of their logits.
  for (int step = 0; step < steps; ++step) {
    const float total = OddsOf(step, response[step], sight);
    float& own = odds_[step][network_.ClassOf(response[step])];
    const float spelled = own / total;
    own -= spelled;
    if (!attends) continue;
    for (const auto& match : sight.matches.After(step + 1))
      d_attention_[step][match.place - 1] = -odds_[step][kCopyClass] / total;
    odds_[step][kCopyClass] -= 1 - spelled;
  }
  d_inputs_.Reset(steps, inputs_.columns());
  if (attends) {
    d_mixed_.Reset(steps, mixed_.columns());
    Unapply(network_.output, mixed_, odds_, d_mixed_, gradient);
    float* d_mixed = d_mixed_[0];
    for (const float mixed : mixed_.numbers()) *d_mixed++ *= 1 - mixed * mixed;
    Unapply(network_.mix, inputs_, d_mixed_, d_inputs_, gradient);
    Unattend(sight, gradient);
  } else {
    Unapply(network_.output, inputs_, odds_, d_inputs_, gradient);
  }
  return d_inputs_.Columns(0, network_.width());
}

}  // namespace tracelore::lstm
