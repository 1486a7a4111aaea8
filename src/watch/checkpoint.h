#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "localize/live/knowledge.h"

// The knowledge of a watch as a store keeps it. A change here needs a new version of the store.
namespace tracelore {

// Which batches the knowledge includes.
struct Position {
  std::uint64_t next_batch = 0;
  // The traces that were open, and the first batch with their spans.
  std::vector<std::uint64_t> open_traces;
  std::uint64_t first_open_batch = 0;
  Time time;
};

// All but the rules, which are saved more often.
std::string PackCheckpoint(const Knowledge& knowledge, const Position& position);
std::string PackRules(const Knowledge& knowledge);
// These two lie beside the others, and a store may lack them.
std::string PackTimings(const Knowledge& knowledge);
std::string PackSlowdowns(const Knowledge& knowledge);

// Each is false if the bytes are damaged.
bool UnpackCheckpoint(std::string_view bytes, Knowledge& knowledge, Position& position);
bool UnpackRules(std::string_view bytes, Knowledge& knowledge);

// After the checkpoint.
bool UnpackTimings(std::string_view bytes, Knowledge& knowledge);
bool UnpackSlowdowns(std::string_view bytes, Knowledge& knowledge);

}  // namespace tracelore
