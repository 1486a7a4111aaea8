#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace tracelore {

// The records that a reader left out, by reason.
class Skipped {
 public:
  struct Tally {
    std::size_t count = 0;
    std::string first_place;
  };

  void Add(const std::string& reason, const std::string& place) {
    Tally& tally = reasons_[reason];
    if (tally.count++ == 0) tally.first_place = place;
    ++total_;
  }

  std::size_t total() const { return total_; }
  const std::map<std::string, Tally>& reasons() const { return reasons_; }

 private:
  std::map<std::string, Tally> reasons_;
  std::size_t total_ = 0;
};

}  // namespace tracelore
