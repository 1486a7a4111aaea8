#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace tracelore {

// The records that a reader left out, by reason.
class Skipped {
 public:
  static constexpr std::size_t kMaxPlaces = 10;

  struct Tally {
    std::size_t count = 0;
    std::vector<std::string> places;  // The first few.
  };

  void Add(const std::string& reason, const std::string& place) {
    Tally& tally = reasons_[reason];
    if (tally.count++ < kMaxPlaces) tally.places.push_back(place);
    ++total_;
  }

  std::size_t total() const { return total_; }
  const std::map<std::string, Tally>& reasons() const { return reasons_; }

 private:
  std::map<std::string, Tally> reasons_;
  std::size_t total_ = 0;
};

}  // namespace tracelore
