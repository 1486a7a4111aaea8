#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "traces/entries.h"
#include "traces/usual_times.h"

namespace tracelore {

// What a CallProfile holds, by text, so that it carries over from one part of a stream to the next.
struct CallNotes {
  using Key = std::vector<std::string>;
  using Answerer = std::pair<Key, std::string>;  // A peer, and the service that answered there.
  using Attributes = std::map<std::string, std::string>;

  std::map<Key, std::pair<std::size_t, std::size_t>> fates;  // Errors, and the fatal ones.
  std::map<Key, std::size_t> failures;
  std::map<Answerer, Attributes> answers;  // What all its resources share.

  void AddAnswer(const Answerer& answerer, const Attributes& attributes);
  std::size_t size() const { return fates.size() + failures.size() + answers.size(); }
};

// The notes of the latest traces, in bounded memory.
struct CallHistory {
  CallNotes older;
  CallNotes newer;
  std::uint64_t traces = 0;  // In `newer`.
  EntryCensus entries;       // It is not stored, since a few traces bring it back.
  UsualTimes usual;          // Likewise.

  void Add(const CallNotes& notes, std::size_t trace_count);
};

}  // namespace tracelore
