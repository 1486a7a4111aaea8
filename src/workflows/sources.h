#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/input.h"
#include "localize/prepare/prepared_traces.h"
#include "traffic/recording.h"

namespace tracelore {

// The files that a command reads, one at a time.
class Sources {
 public:
  std::vector<std::string> paths;  // At least one file or folder; "-" is standard input.
  std::string encoding;            // Empty for UTF-8.

  // The first file, to see what kind it is. It stays open, because a pipe can be read only once.
  StatusOr<Input*> First();

  // `settings` is the path of a settings file; if empty, ./tracelore.yaml where that exists.
  StatusOr<PreparedTraces> ReadTraces(LocalizeOptions options, const std::string& settings);
  StatusOr<Recording> ReadTraffic();
  // The same, with an error if no exchange is usable.
  StatusOr<Recording> ReadUsableTraffic();

 private:
  // Replaces each folder by those of its files that are of its main kind.
  Status ExpandFolders(std::optional<bool> wants_traffic);
  void CountPassedOver(Skipped& skipped) const;
  StatusOr<Input> Take(std::size_t index);

  std::optional<Input> first_;
  std::vector<std::string> passed_over_;
};

}  // namespace tracelore
