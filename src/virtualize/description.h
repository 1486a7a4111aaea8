#pragma once

#include <set>
#include <string>
#include <vector>

namespace tracelore {

// What a model says about itself.
struct ModelDescription {
  // A kind of record, with the names of the operations that act on it.
  struct Kind {
    std::string name;
    std::size_t initial_records = 0;
    std::set<std::string> created_by;
    std::set<std::string> read_by;
    std::set<std::string> updated_by;
    std::set<std::string> deleted_by;
  };

  // A field whose program gets only some of the recorded examples right.
  struct Guess {
    std::string owner;  // An operation, or a part of the model that operations share.
    std::string field;
    double right = 0;
  };

  std::vector<Kind> kinds;
  std::vector<Guess> guesses;  // The least often right first.
};

}  // namespace tracelore
