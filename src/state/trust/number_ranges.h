#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/tree.h"

namespace tracelore::state {

// The numbers in one operation's recorded requests and answers. A fee that was the same for one
// item and for two says little about twelve.
class NumberRanges {
 public:
  // Both are as RequestTree() and ResponseTree() give them.
  void Add(const Tree& request, const Tree& response);
  bool IsFarOutside(const Tree& request) const;
  // The fields of answers that only ever had one number.
  std::vector<std::string> Constants() const;

 private:
  struct Range {
    double least = 0;
    double most = 0;
  };
  using Ranges = std::map<std::string, Range>;

  static void Widen(Ranges& ranges, const Tree& message);

  Ranges sent_;
  Ranges answered_;
};

}  // namespace tracelore::state
