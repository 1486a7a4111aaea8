#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <string>
#include <string_view>
#include <vector>

#include "virtualize/evaluation/script.h"

namespace tracelore::evaluation {

// A leaf that the recorded response or the answer has.
struct Output {
  std::string path;  // "json.items.0.name"
  // "json.items.*.name"; where a whole part is missing or extra, the path of that part.
  std::string field;
  const Tree* recorded = nullptr;  // Null if absent.
  const Tree* answered = nullptr;
  bool generated = false;
  bool right = false;
};

// Follows one play of a script, and remembers what the stand-in answered for each generated value.
class Referee {
 public:
  explicit Referee(const Script& script) : script_(script) {}

  // The recorded request, with the stand-in's values for those that the service generated.
  Request Rebind(const Cue& cue) const;
  // The outputs point into the cue and into `answer`, which is as ResponseReader gives it.
  std::vector<Output> Compare(const Cue& cue, const Tree& answer);

 private:
  struct Position {
    std::string path;
    std::string field;
  };

  const std::string* Bound(const Mark& mark, std::string_view recorded) const;
  bool Bind(const Mark& mark, std::string_view recorded, std::string_view answered);
  void Rewrite(const Tree& recorded, Tree& copy) const;

  bool SameLeaf(const Tree& recorded, const Tree& answered);
  void CompareNodes(const Tree& recorded, const Tree& answered, const Position& at);
  void CompareMembers(const Tree& recorded, const Tree& answered, const Position& at);
  void AddUnmatched(const Tree& part, bool is_recorded, const Position& at);

  const Script& script_;
  absl::flat_hash_map<std::string, std::string> answers_;
  absl::flat_hash_set<std::string> taken_;
  std::vector<Output> outputs_;
};

}  // namespace tracelore::evaluation
