// Nothing here may be shared with another file by the linker, since each copy needs another CPU.
// So the build renames Eigen's namespace in each, and the standard library stays out.

#include "learn/lstm/kernels.h"

#include <Eigen/Core>

#ifndef TRACELORE_KERNELS
#define TRACELORE_KERNELS kPlainKernels
#endif

namespace tracelore::lstm {
namespace {

// One vector register, and a tile of the product that fills most of them.
#if defined(__AVX512F__)
constexpr int kSize = 16, kTileRows = 6, kTileVectors = 4;
constexpr const char* kName = "AVX-512";
#elif defined(__AVX2__)
constexpr int kSize = 8, kTileRows = 6, kTileVectors = 2;
constexpr const char* kName = "AVX2";
#else
constexpr int kSize = 4, kTileRows = 3, kTileVectors = 4;
constexpr const char* kName = "plain";
#endif

using Vector = Eigen::Array<float, kSize, 1>;
using In = Eigen::Map<const Vector>;
using Out = Eigen::Map<Vector>;
using Row = Eigen::Map<Eigen::ArrayXf>;
using Index = std::ptrdiff_t;

// Eigen's own product repacks both operands on each call, which costs more than it saves at the few
// rows of one time step.
template <int kRows, int kVectors>
[[gnu::flatten]] void Tile(const Product& p, Index row, Index column) {
  Vector sums[kRows][kVectors];  // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 8
  for (Index i = 0; i < kRows; ++i) {
#pragma GCC unroll 4
    for (Index j = 0; j < kVectors; ++j) {
      sums[i][j].setZero();
      if (p.start != nullptr)
        sums[i][j] = In(p.start + (row + i) * p.start_stride + column + j * kSize);
    }
  }
  const float* a = p.a + row * p.a_stride;
  const float* b = p.b + column;
  for (int k = 0; k < p.depth; ++k, a += p.a_step, b += p.b_stride) {
#pragma GCC unroll 8
    for (Index i = 0; i < kRows; ++i) {
#pragma GCC unroll 4
      for (Index j = 0; j < kVectors; ++j) sums[i][j] += a[i * p.a_stride] * In(b + j * kSize);
    }
  }
  float* const c = p.c + row * p.c_stride + column;
  const Index stride = p.c_stride;
#pragma GCC unroll 8
  for (Index i = 0; i < kRows; ++i) {
#pragma GCC unroll 4
    for (Index j = 0; j < kVectors; ++j) Out(c + i * stride + j * kSize) = sums[i][j];
  }
}

template <int kRows, int kVectors>
void Panel(const Product& p, Index row, Index column) {
  for (; row + kRows <= p.rows; row += kRows) Tile<kRows, kVectors>(p, row, column);
  if constexpr (kRows > 1) Panel<kRows - 1, kVectors>(p, row, column);
}

template <int kVectors>
void Panels(const Product& p, Index column) {
  constexpr int kWidth = kVectors * kSize;
  for (; column + kWidth <= p.columns; column += kWidth) Panel<kTileRows, kVectors>(p, 0, column);
  if constexpr (kWidth > kLanes) Panels<kVectors - 1>(p, column);
}

void MultiplyProduct(const Product& p) { Panels<kTileVectors>(p, 0); }

Vector Sigmoid(const Vector& x) { return 0.5F + 0.5F * (0.5F * x).tanh(); }

[[gnu::flatten]] void Advance(const Step& s) {
  const Index width = s.width;
  for (Index row = 0; row < s.rows; ++row) {
    for (Index unit = 0; unit < width; unit += kSize) {
      float* gates = s.gates + 4 * row * width + unit;
      const Index at = row * width + unit;
      const Vector input = Sigmoid(In(gates));
      const Vector forget = Sigmoid(In(gates + width));
      const Vector candidate = In(gates + 2 * width).tanh();
      const Vector output = Sigmoid(In(gates + 3 * width));
      const Vector cell = forget * In(s.cells_before + at) + input * candidate;
      Out{gates} = input;
      Out(gates + width) = forget;
      Out(gates + 2 * width) = candidate;
      Out(gates + 3 * width) = output;
      Out(s.cells + at) = cell;
      Out(s.outputs + at) = output * cell.tanh();
    }
  }
}

[[gnu::flatten]] void Retreat(const Step& s, const StepGradient& d) {
  const Index width = s.width;
  for (Index row = 0; row < s.rows; ++row) {
    for (Index unit = 0; unit < width; unit += kSize) {
      float* gates = s.gates + 4 * row * width + unit;
      const Index at = row * width + unit;
      const Vector input = In(gates);
      const Vector forget = In(gates + width);
      const Vector candidate = In(gates + 2 * width);
      const Vector output = In(gates + 3 * width);
      const Vector squashed = In(s.cells + at).tanh();
      const Vector d_output = In(d.outputs + at);
      const Vector d_cell = In(d.cells + at) + d_output * output * (1 - squashed.square());
      Out{gates} = d_cell * candidate * input * (1 - input);
      Out(gates + width) = d_cell * In(s.cells_before + at) * forget * (1 - forget);
      Out(gates + 2 * width) = d_cell * input * (1 - candidate.square());
      Out(gates + 3 * width) = d_output * squashed * output * (1 - output);
      Out(d.cells_before + at) += d_cell * forget;
    }
  }
}

void Add(float* sum, const float* more, int width) {
  for (int i = 0; i < width; i += kSize) Out(sum + i) += In(more + i);
}

void Tanh(float* values, int width) {
  for (int i = 0; i < width; i += kSize) Out(values + i) = In(values + i).tanh();
}

void Softmax(float* values, int width) {
  // Smaller shares count for nothing, and their products would be slow denormal numbers.
  constexpr float kLowest = -40;
  Row row(values, width);
  row = (row - row.maxCoeff()).max(kLowest).exp();
  row *= 1 / row.sum();
}

void Unsoftmax(float* gradient, const float* result, int width) {
  Row row(gradient, width);
  const Eigen::Map<const Eigen::ArrayXf> shares(result, width);
  row = shares * (row - (row * shares).sum());
}

float SquaredNorm(const float* values, int width) {
  return Eigen::Map<const Eigen::ArrayXf>(values, width).square().sum();
}

void Adam(const AdamStep& s, const float* gradient, float* means, float* squares, float* weights,
          int width) {
  for (int i = 0; i < width; i += kSize) {
    const Vector slope = s.scale * In(gradient + i);
    const Vector mean = s.mean_decay * In(means + i) + (1 - s.mean_decay) * slope;
    const Vector square = s.square_decay * In(squares + i) + (1 - s.square_decay) * slope.square();
    Out(means + i) = mean;
    Out(squares + i) = square;
    Out(weights + i) -= s.rate * mean / ((s.square_correction * square).sqrt() + s.epsilon);
  }
}

}  // namespace

const Kernels TRACELORE_KERNELS{kName, MultiplyProduct, Advance,   Retreat,     Add,
                                Tanh,  Softmax,         Unsoftmax, SquaredNorm, Adam};

}  // namespace tracelore::lstm
