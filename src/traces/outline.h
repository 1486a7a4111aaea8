#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/clock.h"

namespace tracelore {

class Blame;
class CallProfile;
class CallTree;

// Enough of a trace to draw it once its spans are gone.
struct Outline {
  struct Line {
    std::string service;
    std::string name;
    std::string message;
    std::size_t depth = 0;
    Duration start{};  // After that of the trace.
    Duration length{};
    bool failed = false;
    bool leads_to_failure = false;
    bool is_request = false;  // It is where a request enters its service.
    std::string callee;       // Of a call.
  };

  std::string trace_id;
  bool is_fault = false;
  std::vector<Line> lines;  // Each before its children.
  std::size_t spans = 0;    // A large trace has fewer lines.
};
using Outlines = std::vector<std::shared_ptr<const Outline>>;

Outline OutlineOf(std::string_view trace_id, const CallTree& tree, const Blame& blame,
                  CallProfile& profile);

}  // namespace tracelore
