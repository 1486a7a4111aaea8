#pragma once

#include <optional>
#include <string>
#include <vector>

#include "virtualize/engine.h"
#include "virtualize/model_file.h"

namespace tracelore {

// LearnModel(), through the user's cache. An entry is named by a hash of all that learning sees and
// of the program itself, so it cannot go stale. A cache that cannot be used only costs time.
class ModelCache {
 public:
  // The options must outlive it.
  explicit ModelCache(const EngineOptions& options) : options_(options) {}

  StatusOr<ModelFile> LearnOrRecall(std::vector<Session> sessions);

  // Notes that files with this fingerprint give the latest model, with these protocols and remarks.
  void NoteReading(const std::string& fingerprint, const Tree& protocols,
                   const std::vector<std::string>& remarks) const;
  // That model, without reading the files again. It adds their remarks.
  std::optional<ModelFile> RecallReading(const std::string& fingerprint,
                                         std::vector<std::string>& remarks) const;

 private:
  const EngineOptions& options_;
  std::string latest_entry_;
};

}  // namespace tracelore
