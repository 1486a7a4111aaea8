#pragma once

#include <string>
#include <vector>

#include "learn/c45/options.h"

namespace tracelore {

// Attribute names match whatever their case. In `ignore` and `keep`, * stands for any text.
struct LocalizeOptions {
  std::string method = "tree";
  std::string label;                // The outcome column; empty to work it out.
  std::vector<std::string> faults;  // Its failing values; empty to work them out.
  std::vector<std::string> ignore;
  std::vector<std::string> keep;        // Never set aside automatically.
  std::vector<std::string> partitions;  // "ATTRIBUTE=sign" or "ATTRIBUTE=10,40".
  // Learns the outcome's own values as classes, instead of fault and success.
  bool keep_classes = false;
  C45Options tree;
};

}  // namespace tracelore
