#pragma once

namespace tracelore {

struct C45Options {
  // Splits a text attribute into one value and the rest, instead of a branch for each value.
  bool binary_splits = true;
  // A split needs two branches with at least this weight of rows.
  double min_leaf_weight = 2;
  // Of the upper bound on a leaf's error rate, in (0, 0.5]. Lower prunes more.
  double confidence = 0.25;
  bool prune = true;
};

}  // namespace tracelore
