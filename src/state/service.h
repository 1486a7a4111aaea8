#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "state/archive.h"
#include "state/program/program.h"
#include "state/store/listing.h"
#include "state/trust/scores.h"
#include "virtualize/model_file.h"

namespace tracelore::state {

// A loaded model of one service. Threads may share it.
class Service {
 public:
  static StatusOr<std::unique_ptr<Service>> Load(const ModelFile& file);

  // The recorded exchanges are read when first needed.
  const Archive& archive() const;

  Pool pool;
  Program program;
  bool has_programs = false;
  bool has_all_programs = true;
  std::optional<Store> seeded;  // If it has programs.
  std::size_t recorded_exchanges = 0;
  // A repair holds ids that the stand-in drew. Added to the seed, this keeps it from drawing them
  // again for other records.
  std::uint64_t salt = 0;
  // Whether programs answer all that is not a recorded request over again.
  bool examples_only_repeat = true;
  std::vector<bool> edited;  // By operation: whether an overrides file changes it.
  HeaderNames headers;
  // By operation. Empty for a model that was never scored, whose programs mark their own answers.
  std::vector<OperationScores> scores;
  Score total;

 private:
  mutable std::vector<std::string> bulk_;
  mutable std::once_flag read_;
  mutable std::unique_ptr<const Archive> archive_;
};

// Lets damage to the recorded exchanges be found without parsing them.
std::string BulkDigest(const std::vector<std::string>& bulk);

}  // namespace tracelore::state
